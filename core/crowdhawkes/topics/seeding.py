"""Where topics start: from categories, the user's words, the first reports, or a built-in set."""

import json
import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.bundled import DATA
from crowdhawkes.errors import InputError
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Settings
from crowdhawkes.topics.categories import CategoryTopics
from crowdhawkes.topics.sowmd import Sowmd
from crowdhawkes.topics.tokens import Bags, encode, tokenise
from crowdhawkes.topics.words import WordTable, load_table

TopicModel = Sowmd | CategoryTopics
Seeds = dict[str, dict[int, float]]

SEED_REPORTS = 1000
TOPICS_BY_TEXT = 10
TOPICS_BY_CATEGORY = 20
SEED_WORDS = {"paper": 10, "online": 72}
"""How many of its commonest words a topic starts from."""


def seed_topics(reports: Reports | None, settings: Settings) -> TopicModel:
    """The topic model that ``settings`` ask for, before it has learned anything."""
    if reports is None:
        return _by_text(None, settings)
    if settings.by == "text" or (settings.by is None and _prefers_text(reports, settings)):
        if not reports.has_text:
            raise InputError("Topics by text need a text column. Name one, or go by category.")
        return _by_text(reports.take(slice(SEED_REPORTS)), settings)
    if reports.has_categories:
        count = settings.topics or TOPICS_BY_CATEGORY
        return CategoryTopics.commonest(reports, count, settings.groups)
    if settings.by == "category":
        raise InputError("Topics by category need a category column. Name one, or go by text.")
    return CategoryTopics.single()


def topics_from_state(state: Mapping[str, NDArray]) -> TopicModel:
    return Sowmd.from_state(state) if "rule" in state else CategoryTopics.from_state(state)


def builtin_topics() -> dict[str, tuple[str, ...]]:
    """Public-safety topics with their seed words."""
    topics = json.loads((DATA / "topics.json").read_text(encoding="utf-8"))
    return {name: tuple(words.split()) for name, words in topics.items()}


def parse_seed_words(text: str) -> dict[str, tuple[str, ...]]:
    """Read ``Bikes: bicycle lock; Noise: loud, music``, or the same with a topic on each line.

    A topic with no name takes its first word's.
    """
    topics: dict[str, tuple[str, ...]] = {}
    for line in filter(str.strip, re.split(r"[;\n]", text)):
        name, _, listed = line.rpartition(":")
        words = tuple(tokenise(listed))
        if not words:
            raise InputError(
                f'"{line.strip()[:60]}" has no seed words. Write each topic as Bikes: bicycle lock.'
            )
        name = name.strip() or words[0].capitalize()
        topics[name] = topics.get(name, ()) + words
    return topics


def _prefers_text(reports: Reports, settings: Settings) -> bool:
    if settings.seed_words or settings.seed_from or settings.vectors:
        return True
    if not (reports.has_text and reports.has_categories):
        return reports.has_text
    # A column of codes, or one that is mostly empty, would send most reports to Other.
    sample = reports.table["text"].iloc[:SEED_REPORTS:5]
    bags = encode(sample, load_table())
    return bool(2 * np.count_nonzero(bags.lengths) >= len(bags))


def _by_text(first: Reports | None, settings: Settings) -> Sowmd:
    table = load_table(settings.vectors)
    source = settings.seed_from or ("words" if settings.seed_words else None)
    if source == "words":
        if not settings.seed_words:
            raise InputError("Seeding from your own words needs some. Give a name and words each.")
        return Sowmd.from_words(settings.seed_words, table, settings.rule)
    seeds: Seeds = {}
    if first is not None and source != "builtin":
        seeder = _from_first_reports if source == "first_reports" else _from_categories
        seeds = seeder(first, encode(first.table["text"], table), table, settings)
    if seeds:
        return Sowmd.from_counts(seeds, table, settings.rule)
    if source in ("categories", "first_reports"):
        needed = "categories and known words" if source == "categories" else "known words"
        raise InputError(
            f"The first reports have no {needed} to seed topics from. "
            "Use the built-in topics or your own seed words."
        )
    known = [topic for topic in builtin_topics().items() if table.index.keys() & topic[1]]
    if not known:
        raise InputError("These word vectors lack the built-in topics' words. Give seed words.")
    return Sowmd.from_words(dict(known[: settings.topics]), table, settings.rule)


def _from_categories(first: Reports, bags: Bags, table: WordTable, settings: Settings) -> Seeds:
    """M&B §III-B: the commonest words of each of the commonest categories."""
    if not first.has_categories:
        return {}
    count = settings.topics or TOPICS_BY_TEXT
    categories = CategoryTopics.commonest(first.take(bags.lengths > 0), count, settings.groups)
    labels = np.where(first.table["category"].isna(), -1, categories.predict(first))
    sizes = np.bincount(labels[(labels >= 0) & (bags.lengths > 0)], minlength=len(categories.names))
    # Seeding Other from the remaining categories keeps their like out of the named topics.
    seeds_other = settings.rule == "online" and len(sizes) > 1 and sizes[-1] >= sizes[:-1].min()
    return {
        name: _commonest(bags.words[labels[bags.owners] == topic], settings)
        for topic, name in enumerate(categories.names if seeds_other else categories.names[:-1])
    }


def _from_first_reports(first: Reports, bags: Bags, table: WordTable, settings: Settings) -> Seeds:
    """M&B §III-D: each of the first reports is a topic, named after its rarest words."""
    seeds: Seeds = {}
    for report in np.flatnonzero(bags.lengths):
        seed = _commonest(bags[report : report + 1].words, settings)
        # The table lists words commonest first, so the last rows are the most telling.
        telling = sorted(sorted(seed, reverse=True)[:3], key=list(seed).index)
        seeds.setdefault(", ".join(table.words[row] for row in telling).capitalize(), seed)
        if len(seeds) == (settings.topics or TOPICS_BY_TEXT):
            break
    return seeds


def _commonest(words: NDArray[np.int32], settings: Settings) -> dict[int, float]:
    return dict(Counter(words.tolist()).most_common(SEED_WORDS[settings.rule]))
