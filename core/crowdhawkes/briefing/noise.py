"""Whether a count has changed by more than it ordinarily does.

Given their sum, the first of two Poisson counts is binomial. Reports come in clusters and with the
weather, so counts are first divided by their series' *dispersion*: how many times the binomial's
variance its own past changes had.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

FALSE_DISCOVERIES = 0.05
"""The expected share of a table's marked changes that are only noise."""
WORTH_WATCHING = 0.01
"""A change this rare is pointed out, though among so many counts it may be chance."""
MIN_PAIRS = 3
"""With fewer past steps than this to learn from, nothing is tested."""
PRIOR_PAIRS = 10
"""What a series borrows from others like it counts for this many past changes of its own."""
OUTLIER = 3.0
"""A past change counts for at most this many standard deviations."""

_OVERLAP = 0.75  # Successive changes share a count, so each is worth less than one observation.
_MEDIAN_OF_CHI_SQUARE = 0.455

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Noise:
    """Each series' dispersion, and each area's degrees of freedom; NaN where unknown."""

    dispersion: Floats
    freedom: Floats

    @classmethod
    def learned(cls, counts: NDArray, days: NDArray, width: int) -> Self:
        """From past ``counts`` (steps, areas, topics), for windows of ``width`` steps.

        Area 0 is the whole city. ``days`` has each step's length, or 0 if it was not all recorded.
        """
        short, long = _Changes.of(counts, days, 1), _Changes.of(counts, days, width)
        if short.pairs < MIN_PAIRS:
            return cls(np.full(counts.shape[1:], np.nan), np.full((counts.shape[1], 1), np.nan))
        # Step-to-step changes are many, but miss slow swings. Pooled over a topic's areas, the
        # two widths show how much those add.
        is_area = (np.arange(counts.shape[1]) > 0)[:, None]
        pooled = short.pooled(1.0)
        stepwise = np.where(is_area, short.shrunk(pooled, PRIOR_PAIRS), short.shrunk(1.0, 0.1))
        growth = np.where(is_area, np.maximum(long.pooled(pooled) / pooled, 1), 1)
        dispersion = long.shrunk(stepwise * growth, PRIOR_PAIRS) if width > 1 else stepwise
        freedom = min(_OVERLAP * short.pairs, _OVERLAP * long.pairs / width + PRIOR_PAIRS)
        borrowed = min(PRIOR_PAIRS, freedom * (counts.shape[1] - 1))
        return cls(np.maximum(dispersion, 1), freedom + is_area * borrowed)

    def p_values(self, now: NDArray, before: NDArray, ratio: ArrayLike) -> Floats:
        """Two-sided, where with no change ``now`` would be ``ratio`` times ``before``."""
        from scipy.special import ndtri, stdtr

        tail = tail_chance(now / self.dispersion, before / self.dispersion, ratio)
        return 2 * stdtr(self.freedom, ndtri(tail))  # Student's t: the dispersion is an estimate.

    def swing(self, now: NDArray, before: NDArray, ratio: ArrayLike) -> Floats:
        """About how far apart, in reports, noise alone keeps the two counts 19 times in 20."""
        from scipy.special import stdtrit

        return stdtrit(self.freedom, 0.975) * np.sqrt(self.dispersion * (now + before) * ratio)


def tail_chance(now: NDArray, before: NDArray, ratio: ArrayLike) -> Floats:
    """The smaller tail of the exact binomial test, at most ½. Counts need not be whole."""
    from scipy.special import betainc

    share = np.divide(ratio, np.add(ratio, 1))
    rise, fall = (
        betainc(now + 1e-12, before + 1, share),
        betainc(before + 1e-12, now + 1, 1 - share),
    )
    return np.minimum(np.minimum(rise, fall), 0.5)


def adjusted(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's adjustment for making all these tests at once. NaN is no test."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    q_values = np.full(len(p_values), np.nan)
    q_values[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q_values


@dataclass(frozen=True, eq=False)
class _Changes:
    """Each series' past changes between neighbouring windows, as a sum of Pearson's χ²."""

    total: Floats
    weight: Floats
    pairs: int

    @classmethod
    def of(cls, counts: NDArray, days: NDArray, width: int) -> Self:
        total, weight = np.zeros((2, *counts.shape[1:]))
        starts = [s for s in range(len(days) - 2 * width + 1) if days[s : s + 2 * width].all()]
        if not starts:
            return cls(total, weight, 0)
        edges = np.add.outer([0, width, 2 * width], starts)
        lengths = np.diff(np.append(0, days.cumsum())[edges], axis=0)
        share = (lengths[0] / lengths.sum(axis=0))[:, None]
        for topic in range(counts.shape[2]):  # One at a time, to bound the memory.
            running = np.pad(counts[..., topic].cumsum(axis=0), ((1, 0), (0, 0)))
            first, second = np.diff(running[edges], axis=0)
            both = np.maximum(first + second, 1)
            pearson = (first - share * (first + second)) ** 2 / (both * share * (1 - share))
            # A past spree must not hide the next one.
            typical = np.maximum(np.median(pearson, axis=0) / _MEDIAN_OF_CHI_SQUARE, 1)
            worth = (1 - 1 / both) * _OVERLAP / width  # A lone report says nothing of spread.
            total[:, topic] = (worth * np.minimum(pearson, OUTLIER**2 * typical)).sum(axis=0)
            weight[:, topic] = worth.sum(axis=0)
        return cls(total, weight, len(starts))

    def shrunk(self, prior: Floats | float, strength: float) -> Floats:
        return (self.total + strength * prior) / (self.weight + strength)

    def pooled(self, prior: Floats | float) -> Floats:
        """Each topic's dispersion over all of its areas."""
        return (self.total[1:].sum(axis=0) + prior) / (self.weight[1:].sum(axis=0) + 1)
