"""Updating μ, α, β and 1/σ² together, with the branching structure summed out.

Given the branching structure they barely move from one sweep to the next. Without it, a step of
Fisher scoring with noise proposes nearly independent values, and needs no tuning.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.random import Generator

from crowdhawkes.missing import excitation
from crowdhawkes.missing.gaussian import factorise, solve_lower, solve_upper, times_upper
from crowdhawkes.missing.process import EventArray
from crowdhawkes.missing.region import Floats

RATE, OFFSPRING, DECAY, PRECISION = range(4)
SLACK = 1.1
"""Pairs are listed for a kernel this much wider, so that most proposals can use the same list."""


class Prior(NamedTuple):
    """Independent gamma densities, cut off at bounds on each parameter's log."""

    shape: Floats
    rate: Floats
    low: Floats
    high: Floats
    lowest_peak: float
    """A bound on log(β/σ²), which limits how many earlier events can reach each one."""


@dataclass(slots=True)
class _Point:
    """The conditional posterior at one position, and the Gaussian that fits it there."""

    position: Floats
    log_density: float
    log_determinant: float
    factor: Floats
    pull: Floats
    """The way to the Gaussian's mean, in whitened units."""
    sums: Floats
    kernel: np.ndarray
    pairs: excitation.Pairs
    chance: Floats


class Parameters:
    """The parameters' values, in the order of ``RATE`` to ``PRECISION``, and their update."""

    def __init__(self, prior: Prior, start: Floats) -> None:
        self.prior = prior
        self.values = start
        self.pair_count = 0
        self._dense = np.zeros(len(start), np.int64)

    @property
    def spatial(self) -> bool:
        return len(self.values) > PRECISION

    def update(
        self,
        events: EventArray,
        alive: int,
        shape: Floats,
        exposure: float,
        rng: Generator,
        climb: bool = False,
    ) -> None:
        """Draw new values, and then every event's parent.

        ``shape`` is the background at each event and ``exposure`` its integral, both for μ = 1.
        With ``climb``, any step uphill is taken, which finds the posterior's bulk quickly.
        """
        prior = _with_lost_offspring(self.prior, events, alive, exposure)
        events = events[:alive]
        start = _to_position(self.values, prior)
        here = self._point(start, events, shape, prior, excitation.NO_PAIRS)
        for _ in range(2):
            # Mostly a fresh draw; now and then a short step, where a Gaussian fits badly.
            stride = 1.0 if rng.random() < 0.6 else 0.02 ** rng.random()
            scale = np.sqrt(stride * (2 - stride))
            noise = rng.standard_normal(len(start))
            step = solve_upper(here.factor, self._dense, stride * here.pull + scale * noise)
            longest = np.abs(step).max()
            if climb:
                step /= max(1, longest)
            elif not longest < 10:
                continue
            there = self._point(here.position + step, events, shape, prior, here.pairs)
            gain = there.log_density - here.log_density
            back = (times_upper(there.factor, self._dense, step) + stride * there.pull) / scale
            odds = there.log_determinant - here.log_determinant + (noise @ noise - back @ back) / 2
            if (climb and gain > 0) or gain + odds > -rng.standard_exponential():
                here = there
        self.values, self.pair_count = _to_values(here.position, prior)[0], len(here.kernel)
        if self.spatial:
            excitation.draw_parents_in_space(events, here.chance, here.pairs, here.kernel, rng)
        else:
            excitation.draw_parents_in_time(events, here.chance, here.sums, self.values[DECAY], rng)

    def _point(
        self,
        position: Floats,
        events: EventArray,
        shape: Floats,
        prior: Prior,
        pairs: excitation.Pairs,
    ) -> _Point:
        values, kernel = _to_values(position, prior)[0], pairs.apart
        if self.spatial:
            decay, precision = values[DECAY], values[PRECISION]
            if not (0 < pairs.decay <= decay and pairs.precision <= precision):
                room = 2 * self.pair_count + len(events)
                pairs = excitation.close_pairs(events, decay / SLACK, precision / SLACK, room)
            kernel = excitation.kernel_of(pairs, decay, precision)
            sums = excitation.excitation_in_space(pairs, kernel, decay, precision)
        else:
            sums = excitation.excitation_in_time(events, values[DECAY])
        intensity, scores = _scores(values, shape, sums)
        density, log_determinant, factor, pull = _fit_gaussian(
            position, prior, scores.sum(axis=1), scores @ scores.T
        )
        density += np.log(intensity).sum()
        chance = scores[OFFSPRING]
        return _Point(position, density, log_determinant, factor, pull, sums, kernel, pairs, chance)


@njit(cache=True, nogil=True, error_model="numpy")
def _scores(values: Floats, shape: Floats, sums: Floats) -> tuple[Floats, Floats]:
    """The intensity at each event, and its log's derivative in each parameter's log."""
    intensity, scores = np.empty(len(shape)), np.empty((len(values), len(shape)))
    for i in range(len(shape)):
        intensity[i] = values[RATE] * shape[i] + values[OFFSPRING] * sums[i, 0]
        weight = values[OFFSPRING] / intensity[i]
        for k in range(OFFSPRING, len(values)):
            scores[k, i] = weight * sums[i, k - 1]
        scores[RATE, i] = 1 - scores[OFFSPRING, i]
    return intensity, scores


@njit(cache=True, nogil=True, error_model="numpy")
def _fit_gaussian(
    position: Floats, prior: Prior, score: Floats, information: Floats
) -> tuple[float, float, Floats, Floats]:
    """Add the prior to the events' score and information, and change from logs to logits."""
    values, jacobian, share = _to_values(position, prior)
    size = len(values)
    log_prior, gradient, factor = 0.0, np.zeros(size), np.zeros((size, size))
    for k in range(size):
        log_prior += prior.shape[k] * np.log(values[k]) - prior.rate[k] * values[k]
        log_prior += np.log(jacobian[k, k])
        information[k, k] += prior.shape[k]
        gradient[k] += 1 - 2 * share[k]
        factor[k, k] += 0.5  # The most that the logit's own density is curved.
        for a in range(size):
            gradient[a] += jacobian[k, a] * (score[k] + prior.shape[k] - prior.rate[k] * values[k])
            for m in range(size):
                for b in range(size):
                    factor[a, b] += jacobian[k, a] * information[k, m] * jacobian[m, b]
    dense = np.zeros(size, np.int64)
    log_determinant = factorise(factor, dense)
    return log_prior, log_determinant, factor, solve_lower(factor, dense, gradient)


@njit(cache=True, nogil=True)
def _with_lost_offspring(prior: Prior, events: EventArray, alive: int, exposure: float) -> Prior:
    """The likelihood's integral and its lost offspring have the form of the gamma priors."""
    shape, rate = prior.shape.copy(), prior.rate.copy()
    rate[RATE] += exposure
    rate[OFFSPRING] += alive
    for event in events[alive:]:
        parent = events[event["parent"]]
        for k in range(OFFSPRING, len(shape)):
            shape[k] += 1
        rate[DECAY] += event["time"] - parent["time"]
        if len(rate) > PRECISION:
            rate[PRECISION] += excitation.half_square(event, parent)
    return Prior(shape, rate, prior.low, prior.high, prior.lowest_peak)


@njit(cache=True, nogil=True)
def _low(prior: Prior, k: int, values: Floats) -> float:
    if k == PRECISION:
        return max(prior.low[k], prior.lowest_peak - np.log(values[DECAY]))
    return prior.low[k]


@njit(cache=True, nogil=True)
def _to_position(values: Floats, prior: Prior) -> Floats:
    """Each log's place between its bounds, as a logit. A value beyond them is brought inside."""
    position, values = np.empty(len(values)), values.copy()
    for k in range(len(values)):
        low = _low(prior, k, values)
        share = (np.log(values[k]) - low) / (prior.high[k] - low)
        share = 0.02 if share <= 0 else 0.98 if share >= 1 else share
        position[k] = np.log(share / (1 - share))
        values[k] = np.exp(low + share * (prior.high[k] - low))
    return position


@njit(cache=True, nogil=True)
def _to_values(position: Floats, prior: Prior) -> tuple[Floats, Floats, Floats]:
    """The values, the Jacobian of their logs, and how far each lies between its bounds."""
    size = len(position)
    values, jacobian, share = np.empty(size), np.zeros((size, size)), np.empty(size)
    for k in range(size):
        low, share[k] = _low(prior, k, values), 1 / (1 + np.exp(-position[k]))
        values[k] = np.exp(low + share[k] * (prior.high[k] - low))
        jacobian[k, k] = share[k] * (1 - share[k]) * (prior.high[k] - low)
        if low > prior.low[k]:
            jacobian[k, DECAY] = (share[k] - 1) * jacobian[DECAY, DECAY]
    return values, jacobian, share
