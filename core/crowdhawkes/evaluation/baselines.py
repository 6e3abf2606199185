"""The maps that analysts draw today: past counts per cell, and kernel density."""

from collections.abc import Sequence
from math import ceil, erf, sqrt

import numpy as np
from numba import njit
from numpy.typing import NDArray

from crowdhawkes.evaluation.measures import COVERAGE, cells_flagged, chance_flagged
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.refitted import UNSEEN, Refitted, even_share
from crowdhawkes.periods import Gap

HALF_LIVES = np.array([10_000, 730, 365, 180, 90, 30])
"""Of a report's weight on the map, in days. The first is plain counts, ties to the newest."""
LEVEL_HALF_LIVES = np.array([10_000, 365, 90, 30, 14, 7, 3])
"""Of its weight in the citywide level."""
HELD_OUT_DAYS = 365
HELD_OUT_PERIODS = 12


class Counts(Refitted):
    """The recent citywide level, shared out by each cell's past reports, older ones counting less.

    Each topic gets the map that would have caught most in the year before, at about this
    ``coverage``, and the level that would have been likeliest.
    """

    bandwidths: tuple[float, ...] = (0,)

    def __init__(self, domain: Domain, coverage: float = COVERAGE) -> None:
        super().__init__(domain)
        self.coverage = coverage
        self.bandwidth = np.zeros(domain.n_topics)
        """Each topic's, in cells."""
        self.level_retention = np.ones(domain.n_topics)
        self._totals = np.zeros((domain.n_topics, 0))

    def learn(self, events: Events, until: int, gaps: Sequence[Gap] = ()) -> None:
        super().learn(events, until, gaps)
        counted = self._history[-1]
        self._totals = np.pad(self._totals, ((0, 0), (0, self.n_steps - self._totals.shape[1])))
        np.add.at(self._totals, (counted.topic, counted.time.astype(np.intp)), 1)

    def _refit_interval(self) -> float:
        return min(HELD_OUT_DAYS, (self.day - self.domain.first_day) / 2)

    def _add(self, events: Events, weights: NDArray[np.float64]) -> None:
        _spread(
            self._faded[:, :, None], self.domain.grid.numbers, events.topic.astype(np.int64),
            events.x, events.y, self.bandwidth[events.topic], weights[:, None],
        )  # fmt: skip

    def _expect(self, start: float, end: float) -> NDArray[np.float64]:
        weights = self.level_retention[:, None] ** np.arange(self.n_steps)[::-1]
        level = ((self._totals * weights).sum(axis=1) + UNSEEN) / np.maximum(weights.sum(axis=1), 1)
        return _shares(self._faded) * (level * (end - start))[:, None]

    def _refit(self, topic: int, events: Events) -> None:
        held_out = min(round(HELD_OUT_DAYS / self.step_days), self.n_steps // 2)
        origins = np.linspace(self.n_steps - held_out, self.n_steps, HELD_OUT_PERIODS + 1)
        origins = np.unique(origins.round())
        events = events[np.argsort(events.time, kind="stable")]
        retentions = 0.5 ** (self.step_days / HALF_LIVES)
        tried = [self._rehearse(events, origins, width, retentions) for width in self.bandwidths]
        caught, shares = np.stack(tried, axis=1)
        width, fading = np.unravel_index(np.argmax(caught.sum(axis=2)), caught.shape[:2])
        self.bandwidth[topic], self.retention[topic] = self.bandwidths[width], retentions[fading]
        self.even_share[topic] = even_share(shares[width, fading], self.domain.grid.n_cells)
        retentions = 0.5 ** (self.step_days / LEVEL_HALF_LIVES)
        likelihoods = _level_likelihoods(self._totals[topic], retentions, self.n_steps - held_out)
        self.level_retention[topic] = retentions[np.argmax(likelihoods)]

    def _rehearse(
        self,
        events: Events,
        origins: NDArray[np.float64],
        bandwidth: float,
        retentions: NDArray[np.float64],
    ) -> NDArray[np.float64]:
        """Forecast each period between origins from the events before it.

        Gives how often each later event was caught, and its cell's share of the map, in an array
        shaped (2, retentions, events).
        """
        grid = self.domain.grid
        # Neighbouring coverages steady the choice where hits are few.
        flags = cells_flagged(grid.n_cells, self.coverage * np.array([0.5, 1, 2]))
        faded = np.zeros((1, grid.n_cells, len(retentions)))
        results = [np.empty((2, len(retentions), 0))]
        for previous, origin, end in zip(np.append(0, origins), origins, origins[1:], strict=False):
            past, future = events.between(previous, origin), events.between(origin, end)
            faded *= retentions ** (origin - previous)
            _spread(
                faded, grid.numbers, np.zeros(len(past), np.int64), past.x, past.y,
                np.full(len(past), float(bandwidth)), retentions ** (origin - past.time[:, None]),
            )  # fmt: skip
            if len(future):
                maps = _shares(faded[0].T.copy())
                caught = [chance_flagged(one, future.cell, flags).mean(axis=1) for one in maps]
                results.append(np.array([caught, maps[:, future.cell]]))
        return np.concatenate(results, axis=2)


class KernelDensity(Counts):
    """Counts with each report blurred by a Gaussian, whose width is chosen like the fading."""

    bandwidths = (0.1, 0.25, 0.5, 1, 2, 4)


def _shares(maps: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each row scaled to sum to one; an empty one is even."""
    maps = maps + 1e-200
    maps /= maps.sum(axis=1, keepdims=True)
    return maps


@njit(cache=True, nogil=True)
def _level_likelihoods(
    totals: NDArray[np.float64], retentions: NDArray[np.float64], first: int
) -> NDArray[np.float64]:
    """The Poisson log-likelihood of the totals from ``first`` on, under each fading mean."""
    likelihoods = np.zeros(len(retentions))
    for choice, retention in enumerate(retentions):
        faded = weight = 0.0
        for step, total in enumerate(totals):
            if step >= first:
                level = (faded + UNSEEN) / max(weight, 1.0)
                likelihoods[choice] += total * np.log(level) - level
            faded, weight = retention * faded + total, retention * weight + 1
    return likelihoods


@njit(cache=True, nogil=True)
def _spread(
    maps: NDArray[np.float64],
    numbers: NDArray[np.int32],
    layer: NDArray[np.int64],
    x: NDArray[np.float64],
    y: NDArray[np.float64],
    bandwidth: NDArray[np.float64],
    weights: NDArray[np.float64],
) -> None:
    """Add to ``maps`` (layers, cells, weights) the mass of each event's Gaussian in each cell."""
    across, up = np.empty(numbers.shape[1]), np.empty(numbers.shape[0])
    for i in range(len(x)):
        west, east = _masses(x[i], bandwidth[i], across)
        south, north = _masses(y[i], bandwidth[i], up)
        for row in range(south, north):
            for column in range(west, east):
                cell = numbers[row, column]
                if cell >= 0:
                    for k in range(weights.shape[1]):
                        maps[layer[i], cell, k] += up[row] * across[column] * weights[i, k]


@njit(cache=True, nogil=True)
def _masses(centre: float, bandwidth: float, masses: NDArray[np.float64]) -> tuple[int, int]:
    """Fill in a Gaussian's mass along one axis, and give the range of cells that it reaches."""
    if bandwidth == 0:
        masses[int(centre)] = 1
        return int(centre), int(centre) + 1
    reach = ceil(3 * bandwidth)
    first, end = max(int(centre) - reach, 0), min(int(centre) + reach + 1, len(masses))
    below = erf((first - centre) / (bandwidth * sqrt(2)))
    for cell in range(first, end):
        up_to = erf((cell + 1 - centre) / (bandwidth * sqrt(2)))
        masses[cell], below = (up_to - below) / 2, up_to
    return first, end
