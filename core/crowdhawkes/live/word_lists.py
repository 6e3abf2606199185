"""The public lists of words that may be sent, one for each topic."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.topics.seeding import builtin_topics
from crowdhawkes.topics.sowmd import Sowmd
from crowdhawkes.topics.words import WordTable

LIST_LENGTH = 400
KINDRED_TOPICS = 2

UNLISTED = frozenset(
    """
    black blacks white whites brown asian asians hispanic hispanics latino latinos latina african
    caucasian negro colored ethnic ethnicity native natives tribal gypsy gypsies foreigner
    foreigners immigrant immigrants migrant migrants refugee refugees alien aliens illegals
    jew jews jewish muslim muslims gay gays lesbian lesbians queer homosexual bisexual transgender
    retard retarded crazy insane lunatic psycho junkie junkies thug thugs bum bums scum idiot idiots
    bastard bitch bitches whore whores slut hooker hookers ass asshole shit crap fuck fucked fucking
    dick cock pussy piss pissed fag faggot dyke orgasm
    """.split()  # noqa: SIM905
)
"""Keywords stand beside an offence on a public page: none may brand a group, or be abuse."""


def word_lists(model: Sowmd, surfaced: Sequence[Sequence[str]]) -> list[list[str]]:
    """For each topic but the last, everyday words near it, rarest first.

    Seeds describe what a topic has been. So that something new can surface, a list also takes in
    the seeds of the built-in topics that are most like it.
    """
    table = model.table
    everyday = [table.words[row] for row in table.everyday]
    allowed, vectors = set(everyday) - UNLISTED, table.vectors[table.everyday]
    builtin = list(builtin_topics().values())
    builtin_themes = np.array([_theme(words, table) for words in builtin])
    lists = []
    nearest = model.nearest_words(LIST_LENGTH)
    for seeds, released, near_a_centre in zip(model.seed_words, surfaced, nearest, strict=False):
        theme = _theme([*seeds, *released], table)
        kindred = [builtin[at] for at in np.argsort(-builtin_themes @ theme)[:KINDRED_TOPICS]]
        on_theme = [everyday[at] for at in np.argsort(-vectors @ theme)[:LIST_LENGTH]]
        near = [word for pair in zip(on_theme, near_a_centre, strict=True) for word in pair]
        ranked = dict.fromkeys([*seeds, *released, *(w for ws in kindred for w in ws), *near])
        chosen = [word for word in ranked if word in allowed][:LIST_LENGTH]
        lists.append(sorted(chosen, key=table.index.__getitem__, reverse=True))
    return lists


def _theme(words: Sequence[str], table: WordTable) -> NDArray[np.float32]:
    total = table.vectors[[table.index[word] for word in words if word in table.index]].sum(axis=0)
    return total / max(np.linalg.norm(total), 1e-9)
