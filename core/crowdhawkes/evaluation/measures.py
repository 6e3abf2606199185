"""How good one day's forecast was, and what the days add up to."""

from dataclasses import dataclass
from math import lgamma

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from crowdhawkes.space.grid import OUTSIDE

COVERAGE = 0.01
"""The share of the study area that is flagged, unless the user says otherwise."""
CURVE = np.array([0.001, 0.0025, 0.005, 0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2])
"""The coverages at which hit rate is drawn against area."""
LEAST_EXPECTED = 1e-12
"""What a forecast of zero counts as, so that log-likelihoods stay finite."""


@dataclass(frozen=True)
class DayScore:
    """One day's results, with an entry per topic. Tied cells score their expected value."""

    reports: NDArray[np.int64]
    """All of them: those outside the study area are misses."""
    hits: NDArray[np.float64]
    """Reports in flagged cells."""
    best: NDArray[np.float64]
    """The most that as many cells could have caught."""
    struck: NDArray[np.float64]
    """Flagged cells that saw a report."""
    log_likelihood: NDArray[np.float64]
    """Poisson, of the counts in the study area's cells."""
    expected: NDArray[np.float64]
    """The forecast's total."""
    curve: NDArray[np.float64]
    """Hits at each coverage in ``CURVE``; shaped (topics, coverages)."""
    area: float
    """The share of cells flagged: the coverage, rounded to whole cells."""


def cells_flagged(n_cells: int, coverage: ArrayLike) -> NDArray[np.int64]:
    """How many whole cells a coverage comes to; at least one."""
    return np.clip(np.rint(np.multiply(coverage, n_cells)), 1, n_cells).astype(np.int64)


def chance_flagged(
    scores: NDArray[np.float64], cells: NDArray[np.integer], flags: NDArray[np.int64]
) -> NDArray[np.float64]:
    """The chance that each cell is among the top ``flags``, were ties broken at random.

    It is shaped (cells, flags).
    """
    ranked = np.sort(scores)
    below = np.searchsorted(ranked, scores[cells], side="left")[:, None]
    up_to = np.searchsorted(ranked, scores[cells], side="right")[:, None]
    return np.clip((flags - (len(scores) - up_to)) / (up_to - below), 0, 1)


def score_day(
    expected: NDArray[np.float64],
    topic: NDArray[np.integer],
    cell: NDArray[np.integer],
    coverage: float = COVERAGE,
) -> DayScore:
    """Score expected counts, shaped (topics, cells), against the day's reports."""
    n_topics, n_cells = expected.shape
    flags = cells_flagged(n_cells, np.append(coverage, CURVE))
    hits, (best, struck) = np.zeros((n_topics, len(flags))), np.zeros((2, n_topics))
    totals = expected.sum(axis=1, dtype=np.float64)
    log_likelihood = -totals
    inside = cell != OUTSIDE
    for k in np.unique(topic[inside]):
        cells, counts = np.unique(cell[inside & (topic == k)], return_counts=True)
        chances = chance_flagged(expected[k], cells, flags)
        hits[k], struck[k] = counts @ chances, chances[:, 0].sum()
        best[k] = np.sort(counts)[-flags[0] :].sum()
        log_likelihood[k] += counts @ np.log(np.maximum(expected[k, cells], LEAST_EXPECTED))
        log_likelihood[k] -= sum(lgamma(count + 1) for count in counts[counts > 1])
    reports = np.bincount(topic, minlength=n_topics)
    area = float(flags[0] / n_cells)
    return DayScore(reports, hits[:, 0], best, struck, log_likelihood, totals, hits[:, 1:], area)


def pai(hits: ArrayLike, reports: ArrayLike, area: float) -> NDArray[np.float64]:
    """The Predictive Accuracy Index: hit rate ÷ share of area. NaN where there were no reports."""
    with np.errstate(invalid="ignore"):
        return np.divide(hits, reports) / area


def totals(days: pd.DataFrame, area: float, by: str | list[str] = "topic") -> pd.DataFrame:
    """Every measure, from rows of daily scores that also say how many cells were ``flagged``."""
    columns = ["reports", "hits", "best", "struck", "flagged", "log_likelihood", "expected"]
    sums = days.groupby(by, observed=True)[columns].sum(min_count=1)
    return sums[["reports", "expected", "hits"]].assign(
        pai=pai(sums["hits"], sums["reports"], area),
        hit_rate=sums["hits"] / sums["reports"],
        pei=sums["hits"] / sums["best"],
        precision=sums["struck"] / sums["flagged"],
        log_likelihood=sums["log_likelihood"],
    )
