"""What a replay keeps of its topics: labels, word counts, and a few checkpoints of the centres."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.periods import to_times
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Settings
from crowdhawkes.topics.keywords import Ranking, WordCounts, rising, top_words
from crowdhawkes.topics.seeding import seed_topics
from crowdhawkes.topics.sowmd import Sowmd
from crowdhawkes.topics.tokens import Bags, encode
from crowdhawkes.topics.wordmap import WordMap, lay_out, place
from crowdhawkes.topics.words import WordTable, load_table

CHECKPOINTS = 24
CENTRES_KEPT = 12
"""A checkpoint holds this many of each topic's centres: the most used."""
MAPPED_WORDS = 130
REPORTS_A_PERIOD = 10
RISING_DAYS = 90
BASELINE_DAYS = 730


@dataclass(frozen=True, eq=False)
class _Checkpoint:
    reports: int
    topics: NDArray[np.int64]
    places: NDArray[np.int64]
    points: NDArray[np.float32]
    shares: NDArray[np.float64]


class TopicHistory:
    """Runs a dataset through its topic model once, and then answers for any date.

    Every ``day`` is in days and exclusive: only earlier reports are used.
    """

    def __init__(self, reports: Reports, settings: Settings) -> None:
        self.reports = reports
        self.settings = settings
        self.model = seed_topics(reports, settings)
        """As it stands after the last report."""
        self.names = self.model.names
        self.has_text = reports.has_text
        self.by_text = isinstance(self.model, Sowmd)
        self._checkpoints: list[_Checkpoint] = []
        self.labels = (
            self._learn(self.model) if isinstance(self.model, Sowmd) else self.model.learn(reports)
        )
        """Each report's topic on arrival."""

    @cached_property
    def table(self) -> WordTable:
        return load_table(self.settings.vectors)

    @cached_property
    def bags(self) -> Bags:
        if not self.has_text:
            return Bags(np.empty(0, np.int32), np.zeros(len(self.reports) + 1, np.int64))
        return encode(self.reports.table["text"], self.table)

    @cached_property
    def counts(self) -> WordCounts:
        return WordCounts(self.bags, self.labels, len(self.names), self.table)

    @property
    def has_words(self) -> bool:
        """Whether any report has a word that is in the table."""
        return len(self.bags.words) > 0

    def reports_before(self, day: float) -> int:
        return int(np.searchsorted(self.reports.days, day))

    def keywords(
        self,
        day: float = np.inf,
        count: int = 10,
        ranking: Ranking = "frequency",
        days: float | None = None,
    ) -> list[list[str]]:
        """Each topic's keywords, over the last ``days`` or else all the past."""
        if not self.has_text:
            return [[] for _ in self.names]
        first = self.reports_before(self._clip(day) - days) if days else 0
        counts = self.counts.between(first, self.reports_before(day))
        return [self.counts.words[best].tolist() for best in top_words(counts, count, ranking)]

    def summary(self, day: float = np.inf) -> pd.DataFrame:
        """Each topic's ``reports``, and the category most are ``filed_as`` with its ``share``.

        Topics drift from their seeds, and those two show when a name no longer fits.
        """
        labels = self.labels[: self.reports_before(day)]
        summary = pd.DataFrame({"reports": np.bincount(labels, minlength=len(self.names))})
        if not (self.by_text and self.reports.has_categories):
            return summary
        categories = self.reports.table["category"].iloc[: len(labels)]
        filed = pd.DataFrame({"topic": labels, "filed_as": categories.astype("str")}).value_counts()
        filed = filed.reset_index().drop_duplicates("topic").set_index("topic")
        return summary.assign(filed_as=filed["filed_as"], share=filed["count"] / summary["reports"])

    def drifted(self, summary: pd.DataFrame) -> list[int]:
        """The topics named after one category that are now led by another, with a third or more."""
        if "filed_as" not in summary:
            return []
        categories, groups = self.reports.table["category"].cat.categories, self.settings.groups
        return [
            topic
            for topic, filed_as in summary.iloc[:-1].query("share >= 1 / 3")["filed_as"].items()
            if self.names[topic] in categories
            and self.names[topic] not in groups.get(filed_as, filed_as)
        ]

    def keyword_change(self, day: float, topic: int, count: int = 16) -> pd.DataFrame:
        """The share of a topic's reports that use each word, in up to 16 equal periods.

        The words are its commonest and those that changed most, in the order of their heyday. The
        columns are ``word``, ``start``, ``end``, ``reports`` (the topic's) and ``share``.
        """
        day = max(self._clip(day), self.reports.first_day)
        size = np.count_nonzero(self.labels[: self.reports_before(day)] == topic)
        periods = np.clip(size // REPORTS_A_PERIOD, 2, 16)
        length = max(np.ceil((day - self.reports.first_day) / periods), 1)
        edges = np.unique(
            np.r_[self.reports.first_day, np.arange(day, self.reports.days[0], -length)]
        )
        spans = list(pairwise(np.searchsorted(self.reports.days, edges)))
        used = np.array([self.counts.between(*span)[topic] for span in spans], dtype=np.int64)
        used = used.reshape(len(spans), len(self.counts.words))
        sizes = np.array([np.count_nonzero(self.labels[a:b] == topic) for a, b in spans], dtype=int)
        totals = used.sum(axis=0)
        expected = np.outer(sizes, totals) / max(sizes.sum(), 1)
        change = ((used - expected) ** 2 / (expected + 1)).sum(axis=0)
        ranked = np.r_[np.argsort(-totals)[: count // 2], np.argsort(-change)[:count]]
        words = pd.unique(ranked[totals[ranked] > 0])[:count]
        shares = used[:, words] / np.maximum(sizes, 1)[:, None]
        order = np.argsort(np.arange(len(spans)) @ shares / shares.sum(axis=0), kind="stable")
        return pd.DataFrame(
            {
                "word": np.repeat(self.counts.words[words[order]], len(spans)),
                "start": np.tile(to_times(edges[:-1]), len(words)),
                "end": np.tile(to_times(edges[1:]), len(words)),
                "reports": np.tile(sizes, len(words)),
                "share": np.where(sizes > 0, shares[:, order].T, np.nan).ravel(),
            }
        )

    def rising_words(self, day: float = np.inf, days: float = RISING_DAYS) -> pd.DataFrame:
        """Words used far more in the last ``days`` than in the two years before them.

        The columns are ``word``, ``topic``, ``recent``, ``expected``, ``ratio`` and ``p``.
        """
        start = self._clip(day) - days
        first, middle, end = map(self.reports_before, (start - BASELINE_DAYS, start, day))
        recent, earlier = self.counts.between(middle, end), self.counts.between(first, middle)
        return rising(recent, earlier, self.counts.words)

    def word_map(self, day: float = np.inf) -> WordMap | None:
        """The centres at each checkpoint so far, among the words nearest them; by text only."""
        past = [kept for kept in self._checkpoints if kept.reports <= self.reports_before(day)]
        if not past:
            return None
        points = np.concatenate([kept.points for kept in past])
        centres = pd.DataFrame(
            {
                "time": np.repeat(
                    [self._time_after(kept.reports) for kept in past],
                    [len(kept.points) for kept in past],
                ),
                "topic": np.concatenate([kept.topics for kept in past]),
                "centre": np.concatenate([kept.places for kept in past]),
                "share": np.concatenate([kept.shares for kept in past]),
            }
        )
        rows = self._words_to_map(points, centres["share"].to_numpy(), day)
        vectors, words = self.table.vectors[rows], np.array([self.table.words[r] for r in rows])
        positions = lay_out(vectors)
        spots, nearest = place(points, vectors, positions)
        return WordMap(
            pd.DataFrame({"word": words, "x": positions[:, 0], "y": positions[:, 1]}),
            centres.assign(x=spots[:, 0], y=spots[:, 1], word=words[nearest]),
        )

    def _words_to_map(
        self, points: NDArray[np.float32], shares: NDArray[np.float64], day: float
    ) -> NDArray[np.int64]:
        """The words that the centres have stood nearest to, then the commonest."""
        assert isinstance(self.model, Sowmd)
        used = self.counts.between(0, self.reports_before(day)).sum(axis=0)
        commonest = self.counts.rows[np.argsort(-used)[: min(np.count_nonzero(used), 500)]]
        seeds = [self.table.index[word] for words in self.model.seed_words for word in words]
        rows = pd.unique(np.r_[commonest, seeds])
        nearest = (points @ self.table.vectors[rows].T).argmax(axis=1)
        standing = np.bincount(nearest, weights=shares, minlength=len(rows))
        return rows[np.argsort(-standing, kind="stable")[:MAPPED_WORDS]]

    def _learn(self, model: Sowmd) -> NDArray[np.int32]:
        # Centres move fastest at first, so that is where the checkpoints are closest.
        ends = np.unique((np.linspace(0, 1, CHECKPOINTS) ** 1.5 * len(self.reports)).astype(int))
        labels = []
        for first, end in pairwise([0, *ends.tolist()]):
            labels.append(model.learn_bags(self.bags[first:end]))
            weights = model.centres.weights
            is_kept = np.argsort(np.argsort(-weights, kind="stable")) < CENTRES_KEPT
            at = np.nonzero(is_kept & (weights > 0))
            points = model.centres.points[at]
            shares = (weights / weights.sum(axis=1, keepdims=True))[at]
            self._checkpoints.append(_Checkpoint(end, at[0], at[1], points, shares))
        return np.concatenate(labels)

    def _time_after(self, reports: int) -> np.datetime64:
        return self.reports.table["time"].to_numpy()[max(reports - 1, 0)]

    def _clip(self, day: float) -> float:
        return min(day, self.reports.end_day)


def find_topics(reports: Reports, settings: Settings | None = None) -> TopicHistory:
    """Give each report a topic, from its text if there is any and else from its category."""
    return TopicHistory(reports, settings or Settings())
