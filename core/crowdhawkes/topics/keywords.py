"""Which words each topic uses, over any run of reports."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.topics.tokens import Bags
from crowdhawkes.topics.words import WordTable

Ranking = Literal["frequency", "distinctiveness"]

FALSE_ALARM_RATE = 0.05
"""The chance that any word at all is called rising when nothing has changed."""
LEAST_RISE = 2
LEAST_REPORTS = 4


def top_words(counts: NDArray, count: int, ranking: Ranking) -> list[NDArray[np.int64]]:
    """Each topic's best columns of a (topic, word) table of counts, whatever model made it.

    Distinctiveness is p·log(p/q), for a word's share p of its topic and q of all topics.
    """
    if ranking not in ("frequency", "distinctiveness"):
        raise ValueError(f"Keywords are ranked by frequency or distinctiveness, not {ranking!r}.")
    everywhere = counts.sum(axis=0) / max(counts.sum(), 1)
    best = []
    for own in counts:
        used = np.flatnonzero(own)
        score = own[used] / own.sum()
        if ranking == "distinctiveness":
            # The tolerance lets a lone topic, whose p is q, fall back on frequency.
            score = score * (np.log(score / everywhere[used]) + 1e-9)
        best.append(used[np.argsort(-score, kind="stable")[:count]])
    return best


class WordCounts:
    """How many reports of each topic use each word, between any two positions in time order."""

    def __init__(self, bags: Bags, labels: NDArray[np.int32], topics: int, table: WordTable):
        bags = bags.distinct()
        is_used = np.bincount(bags.words, minlength=len(table.words)) > 0
        self.rows = np.flatnonzero(is_used)
        """The table's row for each column of the counts."""
        self.words = np.array([table.words[row] for row in self.rows], dtype=object)
        self._shape = (topics, len(self.rows))
        self._starts = bags.starts
        columns = (is_used.cumsum(dtype=np.int32) - 1)[bags.words]
        self._cells = np.repeat(labels * len(self.rows), bags.lengths) + columns
        # Running totals keep a query's cost flat, in less memory than the words themselves take.
        self._stride = max(1 << 19, 4 * topics * len(self.rows))
        self._totals = [self._count(0, 0)]
        for end in range(self._stride, len(self._cells) + 1, self._stride):
            self._totals.append(self._totals[-1] + self._count(end - self._stride, end))

    def between(self, first: int, end: int) -> NDArray[np.int64]:
        """(topic, word) counts over the reports ``first`` to ``end``, exclusive."""
        start, stop = self._starts[first], self._starts[end]
        if stop - start <= self._stride:
            return self._count(start, stop)
        return self._before(stop) - self._before(start)

    def _before(self, position: int) -> NDArray[np.int64]:
        strides = position // self._stride
        return self._totals[strides] + self._count(strides * self._stride, position)

    def _count(self, start: int, stop: int) -> NDArray[np.int64]:
        cells = self._shape[0] * self._shape[1]
        return np.bincount(self._cells[start:stop], minlength=cells).reshape(self._shape)


def rising(recent: NDArray, earlier: NDArray, words: NDArray[np.object_]) -> pd.DataFrame:
    """Words whose share of all words has at least doubled, and by more than chance explains.

    Given a word's total, its recent count is binomial if nothing has changed. ``p`` is that test's,
    multiplied by the number of words tested. ``topic`` is the one that now uses the word most.
    """
    from scipy.special import bdtrc

    now, before = recent.sum(axis=0), earlier.sum(axis=0)
    scale = now.sum() / max(before.sum(), 1)
    tested = np.count_nonzero(now + before >= LEAST_REPORTS)
    up = np.flatnonzero(now >= np.maximum(LEAST_RISE * scale * before, LEAST_REPORTS))
    up = up if before.any() else up[:0]
    found = pd.DataFrame(
        {
            "word": pd.array(words[up], dtype="str"),
            "topic": recent[:, up].argmax(axis=0),
            "recent": now[up],
            "expected": scale * before[up],
            # Half a report stands in for none, so that a new word's ratio is finite.
            "ratio": now[up] / (scale * np.maximum(before[up], 0.5)),
            "p": tested * bdtrc(now[up] - 1, (now + before)[up], scale / (1 + scale)),
        }
    )
    found = found[found["p"] < FALSE_ALARM_RATE]
    return found.sort_values(["p", "recent"], ascending=[True, False], ignore_index=True)
