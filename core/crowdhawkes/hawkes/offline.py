"""The offline Hawkes baseline (Mohler et al. 2015): maximum likelihood on the whole history."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.refitted import UNSEEN, Refitted, even_share

REFIT_DAYS = 30
MAX_BRANCHING = 0.99
RECENCY = 1e-3
"""A nudge that ranks the newest first among equal cells. θ is often zero, which leaves many."""
LOG_TIMESCALES = np.log(np.geomspace(0.25, 1024, 7))
"""Where the search for 1/ω starts, in steps: the likelihood can peak at both days and months."""


class OfflineHawkes(Refitted):
    """λ = μ_cell + Σ θ·ω·exp(−ωΔt) over a topic's earlier events in the same cell.

    Time is whole steps, so the kernel is θ(1 − r)r^(lag − 1) with r = exp(−ω), and events in one
    step do not excite each other. A topic's cells share θ (``branching``) and r (``retention``).
    """

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self.background_rate = np.zeros_like(self._faded)
        self.branching = np.zeros(domain.n_topics)
        self._last_seen = np.zeros_like(self._faded)

    def _add(self, events: Events, weights: NDArray[np.float64]) -> None:
        np.add.at(self._faded, (events.topic, events.cell), weights)
        np.maximum.at(self._last_seen, (events.topic, events.cell), events.time + 1)

    def _refit_interval(self) -> float:
        return min(REFIT_DAYS, self.day - self.domain.first_day)

    def _refit(self, topic: int, events: Events) -> None:
        n_cells = self.domain.grid.n_cells
        fit = fit_cells(events.cell, events.time.astype(np.int64), n_cells, self.n_steps)
        self.background_rate[topic] = fit.background_rate + UNSEEN / max(self.n_steps, 1) / n_cells
        self.branching[topic], self.retention[topic] = fit.branching, fit.retention
        others = np.bincount(events.cell)[events.cell] - 1  # Each event held out in turn.
        self.even_share[topic] = even_share(others / max(len(events) - 1, 1), n_cells)

    def _expect(self, start: float, end: float) -> NDArray[np.float64]:
        # Expected events excite in their turn. All is linear in the background and today's counts,
        # so it is enough to follow how much of each (rows 0 and 1) the future holds.
        gain = self.branching * (1 - self.retention)
        background = np.array([[1.0], [0.0]])
        faded, total = (1 - background) * np.ones_like(gain), np.zeros((2, len(gain)))
        for step in range(int(np.ceil(end))):
            rate = background + gain * faded
            total += rate * max(min(step + 1, end) - max(step, start), 0)
            faded = self.retention * faded + rate
        expected = total[0, :, None] * self.background_rate + total[1, :, None] * self._faded
        return expected * (1 + self._last_seen * (RECENCY / max(self.n_steps, 1)))


@dataclass(frozen=True)
class CellFit:
    background_rate: NDArray[np.float64]
    """Per cell and step."""
    branching: float
    retention: float
    log_likelihood: float


def fit_cells(
    cell: NDArray[np.int32], step: NDArray[np.int64], n_cells: int, n_steps: int
) -> CellFit:
    """The maximum-likelihood fit to events known by cell and step."""
    from scipy.optimize import minimize_scalar  # Slow to import.

    if not len(cell):
        return CellFit(np.zeros(n_cells), 0, 0, 0)
    keys, counts = np.unique(cell.astype(np.int64) * n_steps + step, return_counts=True)
    cells, steps = np.divmod(keys, n_steps)
    starts = np.searchsorted(cells, np.arange(n_cells + 1))

    def fit_at(log_timescale: float) -> CellFit:
        retention = np.exp(-np.exp(-log_timescale))
        powers = retention ** np.arange(n_steps)
        rates, branching, likelihood = _fit_given_decay(starts, steps, counts, powers)
        return CellFit(rates, branching, retention, likelihood)

    best = int(np.argmax([fit_at(point).log_likelihood for point in LOG_TIMESCALES]))
    around = LOG_TIMESCALES[max(best - 1, 0) : best + 2]
    search = minimize_scalar(
        lambda point: -fit_at(point).log_likelihood,
        bounds=(around[0], around[-1]),
        options={"xatol": 0.05},
    )
    return fit_at(search.x)


@njit(cache=True, nogil=True, error_model="numpy")
def _fit_given_decay(
    starts: NDArray[np.int64],
    steps: NDArray[np.int64],
    counts: NDArray[np.int64],
    powers: NDArray[np.float64],
) -> tuple[NDArray[np.float64], float, float]:
    """Each cell's μ, then θ and the log-likelihood, which is concave in them once r is fixed."""
    n_steps, n_cells = len(powers), len(starts) - 1
    retention = powers[min(1, n_steps - 1)]
    kernel, rates, mass = np.zeros(len(steps)), np.zeros(n_cells), 0.0
    for cell in range(n_cells):
        faded = 0.0
        for i in range(starts[cell], starts[cell + 1]):
            if i > starts[cell]:
                faded *= powers[steps[i] - steps[i - 1] - 1]
            kernel[i] = (1 - retention) * faded
            faded = retention * faded + counts[i]
            mass += counts[i] * (1 - powers[n_steps - 1 - steps[i]])
            rates[cell] += counts[i] / n_steps

    # Newton's method on θ, kept within a bracket, with every μ at its best for that θ.
    branching, low, high = 0.0, 0.0, MAX_BRANCHING
    for _ in range(50):
        slope, curvature = -mass, 1e-12
        for cell in range(n_cells):
            first, last = starts[cell], starts[cell + 1]
            if last - first < 2:
                continue
            for _ in range(50):
                by_rate = by_kernel = rate_rate = rate_kernel = kernel_kernel = 0.0
                for i in range(first, last):
                    inverse = 1 / (rates[cell] + branching * kernel[i])
                    once, twice = counts[i] * inverse, counts[i] * inverse * inverse
                    by_rate += once
                    by_kernel += once * kernel[i]
                    rate_rate += twice
                    rate_kernel += twice * kernel[i]
                    kernel_kernel += twice * kernel[i] * kernel[i]
                # The reciprocal of the slope is nearly linear in μ, so its root is found at once.
                change = (by_rate - n_steps) / rate_rate * by_rate / n_steps
                rates[cell] = max(rates[cell] + change, counts[first] / n_steps)
                if abs(change) < 1e-4 * rates[cell]:
                    break
            slope += by_kernel - rate_kernel * change
            curvature += kernel_kernel - rate_kernel * rate_kernel / rate_rate
        low, high = (branching, high) if slope > 0 else (low, branching)
        if min(abs(slope) / curvature, high - low) < 1e-5:
            break
        branching += slope / curvature
        if not low < branching < high:
            branching = (low + high) / 2

    likelihood = -branching * mass
    for cell in range(n_cells):
        likelihood -= rates[cell] * n_steps
        for i in range(starts[cell], starts[cell + 1]):
            likelihood += counts[i] * np.log(rates[cell] + branching * kernel[i])
    return rates, branching, likelihood
