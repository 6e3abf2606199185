"""Updating μ, α, β and 1/σ² together, with the branching structure summed out.

Given the branching structure they barely move from one sweep to the next. Without it, a step of
Fisher scoring with noise proposes nearly independent values, and needs no tuning. Steps are taken
in log μ, α, log β and log 1/σ², where the posterior is closest to a Gaussian.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from crowdhawkes.missing.bounded import NewtonStep
from crowdhawkes.missing.compiled import compiled, vectorised
from crowdhawkes.missing.excitation import Excitation, InSpace, InTime, half_square
from crowdhawkes.missing.process import EventArray
from crowdhawkes.missing.region import Floats
from crowdhawkes.missing.surface import Surface

RATE, OFFSPRING, DECAY, PRECISION = range(4)

# Each proposal moves μ and α freely, and the kernel along one line: so that its bounds are an
# interval. The last line keeps β/σ² as it is, and can slide along the bound on that.
_IN_TIME = [np.eye(3)] * 2
_IN_SPACE = [
    np.array([[1, 0, 0], [0, 1, 0], [0, 0, decay], [0, 0, precision]], float)
    for decay, precision in ((1, 0), (0, 1), (1, 0), (1, -1))
]


class Prior(NamedTuple):
    """Independent gamma densities, cut off at bounds on each coordinate."""

    shape: Floats
    rate: Floats
    low: Floats
    high: Floats
    lowest_peak: float
    """A bound on log(β/σ²), which limits how many earlier events can reach each one."""


@dataclass(frozen=True)
class Backcloth:
    """The background that the parameters are fitted against, for μ = 1."""

    intensity: Floats
    """At each event."""
    cells: NDArray[np.int32]
    duration: float
    """Its integral over time."""
    surface: Surface | None


@dataclass(slots=True)
class _Point:
    """The conditional posterior around one position."""

    position: Floats
    log_density: float
    gradient: Floats
    information: Floats
    excitation: Excitation
    scores: Floats
    stretch: Floats | float


class Parameters:
    """The parameters' values, in the order of ``RATE`` to ``PRECISION``, and their update."""

    def __init__(self, prior: Prior, start: Floats) -> None:
        self.prior = prior
        self.spatial = len(start) > PRECISION
        self.pair_count = 0
        margin = (prior.high - prior.low) / 50
        position = np.clip(_to_position(start), prior.low + margin, prior.high - margin)
        if self.spatial and (short := prior.lowest_peak - position[DECAY:].sum()) > 0:
            room = (prior.high - position)[DECAY:]
            position[DECAY:] += room * (0.1 + 0.9 * short / room.sum())
        self.values = _to_values(position)

    def update(
        self,
        events: EventArray,
        alive: int,
        background: Backcloth,
        rng: Generator,
        climb: bool,
        adapt: bool,
    ) -> None:
        """Draw new values, and then every event's parent.

        With ``climb``, any step uphill is taken, which finds the posterior's bulk quickly.
        """
        surface, prior = background.surface, self.prior
        exposure = background.duration * (surface.weights.sum() if surface else 1)
        gammas = _with_lost_offspring(prior.shape, prior.rate, events, alive, exposure)
        events = events[:alive]
        here = self._point(_to_position(self.values), events, background, gammas, None)
        for lines in _IN_SPACE if self.spatial else _IN_TIME:
            # Mostly a fresh draw; now and then a short step, where a Gaussian fits badly.
            stride = 1.0 if rng.random() < 0.85 else 0.02 ** rng.random()
            step, forward = self._step_from(here, lines, stride).draw(rng)
            if np.isnan(forward):
                continue
            if climb:
                step /= max(1, np.abs(step).max())
            there = self._point(here.position + lines @ step, events, background, gammas, here)
            gain = there.log_density - here.log_density
            backward = self._step_from(there, lines, stride).log_density(-step)
            if (climb and gain > 0) or gain + backward - forward > -rng.standard_exponential():
                here = there

        self.values, self.pair_count = _to_values(here.position), here.excitation.pair_count
        if surface:
            surface.factors *= here.stretch
            if adapt:
                surface.adapt(background.cells, here.scores)
        here.excitation.draw_parents(1 - here.scores[RATE], rng)

    def _step_from(self, point: _Point, lines: Floats, stride: float) -> NewtonStep:
        low = (self.prior.low - point.position).tolist()
        high = (self.prior.high - point.position).tolist()
        if self.spatial:
            decay, precision = lines[DECAY:, DECAY]
            wall = self.prior.lowest_peak - point.position[DECAY:].sum()
            if not precision or not decay:
                moving = DECAY if decay else PRECISION
                low[DECAY:], high[DECAY:] = [max(low[moving], wall)], [high[moving]]
            else:
                limits = max(low[DECAY], -high[PRECISION]), min(high[DECAY], -low[PRECISION])
                low[DECAY:], high[DECAY:] = limits[:1], limits[1:]
        information = lines.T @ point.information @ lines
        return NewtonStep(point.gradient @ lines, information, low, high, stride)

    def _point(
        self,
        position: Floats,
        events: EventArray,
        background: Backcloth,
        gammas: Floats,
        near: _Point | None,
    ) -> _Point:
        values = _to_values(position)
        excitation: Excitation
        if self.spatial:
            earlier = near.excitation if near else None
            excitation = InSpace(events, values[DECAY], values[PRECISION], earlier, self.pair_count)
        else:
            excitation = InTime(events, values[DECAY])

        density, gradient, information = _expand_prior(values, gammas)
        shape, stretch, surface = background.intensity, 1.0, background.surface
        if surface:
            change = position - _to_position(self.values)
            stretch, *terms = surface.drag(change, values[RATE] * background.duration)
            density, gradient, information = map(np.add, (density, gradient, information), terms)
            shape = shape * stretch.take(background.cells)
        intensity, scores = _scores(values, shape, excitation.sums)
        moved = (
            scores + scores[RATE] * surface.slopes.take(background.cells, 1) if surface else scores
        )
        _add_scores(moved, gradient, information)
        density += np.log(intensity).sum()
        return _Point(position, density, gradient, information, excitation, scores, stretch)


def _to_position(values: Floats) -> Floats:
    position = np.log(values)
    position[OFFSPRING] = values[OFFSPRING]
    return position


def _to_values(position: Floats) -> Floats:
    values = np.exp(position)
    values[OFFSPRING] = position[OFFSPRING]
    return values


@compiled
def _with_lost_offspring(
    shape: Floats, rate: Floats, events: EventArray, alive: int, exposure: float
) -> Floats:
    """Rows of shapes and rates: the likelihood's integral and lost offspring are gammas too."""
    gammas = np.empty((2, len(shape)))
    for k in range(len(shape)):
        gammas[0, k], gammas[1, k] = shape[k] + (k != RATE) * (len(events) - alive), rate[k]
    gammas[1, RATE] += exposure
    gammas[1, OFFSPRING] += alive
    for event in events[alive:]:
        gammas[1, DECAY] += event["time"] - events[event["parent"]]["time"]
        if len(rate) > PRECISION:
            gammas[1, PRECISION] += half_square(event, events[event["parent"]])
    return gammas


@compiled
def _expand_prior(values: Floats, gammas: Floats) -> tuple[float, Floats, Floats]:
    density, gradient, information = (
        0.0,
        np.empty(len(values)),
        np.zeros((len(values), len(values))),
    )
    for k, value in enumerate(values):
        power, per_unit = (gammas[0, k] - 1, 1 / value) if k == OFFSPRING else (gammas[0, k], 1.0)
        density += power * np.log(value) - gammas[1, k] * value
        gradient[k] = (power - gammas[1, k] * value) * per_unit
        information[k, k] = abs(power) * per_unit**2 + 0.3  # No step is very long.
    return density, gradient, information


@vectorised
def _scores(values: Floats, shape: Floats, sums: Floats) -> tuple[Floats, Floats]:
    """The intensity at each event, and its log's derivative in each coordinate."""
    intensity, scores = np.empty(len(shape)), np.empty((len(values), len(shape)))
    rate, offspring = values[RATE], values[OFFSPRING]
    for i in range(len(shape)):
        intensity[i] = rate * shape[i] + offspring * sums[0, i]
        scores[RATE, i] = rate * shape[i] / intensity[i]
    for k in range(OFFSPRING, len(values)):
        for i in range(len(shape)):
            scores[k, i] = (1 if k == OFFSPRING else offspring) * sums[k - 1, i] / intensity[i]
    return intensity, scores


@vectorised
def _add_scores(scores: Floats, gradient: Floats, information: Floats) -> None:
    for a in range(len(scores)):
        for b in range(a + 1):
            total = products = 0.0
            for i in range(scores.shape[1]):
                total += scores[a, i]
                products += scores[a, i] * scores[b, i]
            information[a, b] = information[b, a] = information[a, b] + products
        gradient[a] += total
