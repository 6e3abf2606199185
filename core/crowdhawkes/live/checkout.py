"""The checkout: all that a device needs to turn a story into a message, and nothing private.

``web/form/message.js`` reads text by the same rules as ``Checkout.read``.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from crowdhawkes.live.city_map import CityMap
from crowdhawkes.live.plan import Plan
from crowdhawkes.live.privacy import MAX_WORDS
from crowdhawkes.live.stored import Stored
from crowdhawkes.live.word_lists import word_lists
from crowdhawkes.periods import to_date
from crowdhawkes.topics.sowmd import Sowmd
from crowdhawkes.topics.tokens import Texts, encode
from crowdhawkes.topics.words import WordTable, load_table

STEP = 0.01
"""Distances are rounded to this. Any coarser, and a text that fits no topic would tie with all."""
MAX_BYTES = 440_000
"""Compressed. The rarest words are left out until a checkout fits."""
FEWEST_WORDS, MOST_WORDS = 3_000, 30_000

_ZERO, _LEVELS = ord("#"), ord("~") - ord("#")
_NAMES = r"([^.!?\n ])( +[A-Z][a-z]+)+"
"""Capitalised words inside a sentence. Rob, Hunter and Park are ordinary words in lower case."""

SeedWords = tuple[tuple[str, ...], ...]
WordCounts = Sequence[tuple[int, Mapping[str, float]]]


class Topic(Stored):
    name: str
    words: tuple[str, ...] = Field(
        description="The only words that may be sent with it, the most telling first."
    )


@dataclass(frozen=True, eq=False)
class Reading:
    """Each text's topic, and the words that go with it."""

    topics: NDArray[np.int64]
    owners: NDArray[np.int64]
    """For each of ``words``, the text that it is from."""
    words: NDArray[np.int64]
    """Indices into ``Checkout.listed``."""


class Checkout(Stored):
    id: str = Field(description="To send with each message.")
    issued: date
    name: str
    topics: tuple[Topic, ...] = Field(description="The last takes a text with no known word.")
    vocabulary: str = Field(description="The known words, with a space between them.")
    distances: str = Field(
        description="A character per known word and topic, word by word. A text's topic is the "
        "first with the least sum of character codes over the text's words."
    )
    map: CityMap

    @classmethod
    def issue(cls, plan: Plan, day: int, released: WordCounts = ()) -> Self:
        """Made from the plan and from released word counts, oldest first, and from nothing else."""
        table = load_table(plan.vectors)
        levels, lists = (
            _topics(plan.seed_words, table, released)
            if released
            else _seeded(plan.seed_words, table)
        )
        topics = [Topic(name=n, words=tuple(w)) for n, w in zip(plan.topics, lists, strict=True)]
        needed = [table.index[word] for words in lists for word in words]
        count = min(len(table.words), MOST_WORDS)
        while True:
            rows = sorted({*range(count), *needed}, key=table.words.__getitem__)
            checkout = cls(
                id="",
                issued=to_date(day),
                name=plan.name,
                topics=tuple(topics),
                vocabulary=" ".join(table.words[row] for row in rows),
                distances=(levels[rows] + _ZERO).tobytes().decode(),
                map=plan.map,
            )
            packed = checkout.pack()
            if len(packed) <= MAX_BYTES or count <= FEWEST_WORDS:
                return checkout.model_copy(update={"id": hashlib.sha256(packed).hexdigest()[:12]})
            count = max(int(count * 0.95 * MAX_BYTES / len(packed)), FEWEST_WORDS)

    @cached_property
    def listed(self) -> list[tuple[int, str]]:
        """Every topic and word that may be sent together."""
        return [(at, word) for at, topic in enumerate(self.topics) for word in topic.words]

    def read(self, texts: Texts, topics: NDArray | None = None) -> Reading:
        """Each text's topic by Eq. 9, unless given, and the first three of that list in it."""
        column = pd.Series(texts, dtype="str").fillna("")
        topics = self._classify(column) if topics is None else np.asarray(topics, np.int64)
        bags = encode(column.str.replace(_NAMES, r"\1 ", regex=True), self._table)
        words = self._positions[topics[bags.owners], bags.words]
        pairs = np.unique((bags.owners << 32 | words)[words >= 0])
        rank = np.arange(len(pairs)) - np.searchsorted(pairs >> 32, pairs >> 32)
        chosen = pairs[rank < MAX_WORDS]
        return Reading(topics, chosen >> 32, chosen & 0xFFFFFFFF)

    def _classify(self, texts: pd.Series) -> NDArray[np.int64]:
        bags = encode(texts, self._table)
        owners = bags.owners
        sums = [
            np.bincount(owners, terms[bags.words], len(bags)) for terms in self._table.vectors.T
        ]
        return np.where(bags.lengths > 0, np.argmin(sums, axis=0), len(self.topics) - 1)

    @cached_property
    def _table(self) -> WordTable:
        """A word's vector here is its distance to each topic."""
        codes = np.frombuffer(self.distances.encode(), np.uint8).reshape(-1, len(self.topics))
        return WordTable(tuple(self.vocabulary.split()), codes.astype(np.float32), np.empty(0, int))

    @cached_property
    def _positions(self) -> NDArray[np.int32]:
        """Where each (topic, word of the vocabulary) is in ``listed``, or -1."""
        positions = np.full((len(self.topics), len(self._table.words)), -1, np.int32)
        for position, (topic, word) in enumerate(self.listed):
            positions[topic, self._table.index[word]] = position
        return positions


@lru_cache(maxsize=1)
def _seeded(seed_words: SeedWords, table: WordTable) -> tuple[NDArray[np.uint8], list[list[str]]]:
    """Until a word surfaces, each quarter's checkout has the same topics."""
    return _topics(seed_words, table, ())


def _topics(
    seed_words: SeedWords, table: WordTable, released: WordCounts
) -> tuple[NDArray[np.uint8], list[list[str]]]:
    """The word-by-topic table and each topic's list. A topic with no seeds is never the nearest."""
    levels = np.full((len(table.words), len(seed_words)), _LEVELS, np.uint8)
    lists: list[list[str]] = [[] for _ in seed_words]
    seeded = [at for at, words in enumerate(seed_words) if words]
    if not seeded:
        levels[:, -1] = 0
        return levels, lists
    model = Sowmd.from_words({str(at): seed_words[at] for at in seeded}, table)
    for topic, counts in released:
        model.learn_words(seeded.index(topic), counts)
    # Taking the same amount from all of a word's distances changes no text's topic.
    rows = np.union1d(np.arange(min(len(levels), MOST_WORDS)), table.everyday)
    distances = model.distances(rows)
    distances -= distances.min(axis=1, keepdims=True)
    levels[rows[:, None], np.array([*seeded, -1])] = np.minimum(np.rint(distances / STEP), _LEVELS)
    surfaced = [[w for of, counts in released[::-1] if of == at for w in counts] for at in seeded]
    for topic, words in zip(seeded, word_lists(model, surfaced), strict=True):
        lists[topic] = words
    return levels, lists
