"""The posterior of μ, α, β and 1/σ² given all events, with the branching structure summed out.

A position is (log μ, α, log β, log 1/σ²), in which that posterior is closest to a Gaussian.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.missing.compiled import compiled, vectorised
from crowdhawkes.missing.excitation import Excitation, InSpace, InTime, half_square
from crowdhawkes.missing.priors import DECAY, OFFSPRING, PRECISION, RATE, Prior
from crowdhawkes.missing.process import EventArray
from crowdhawkes.missing.region import Floats
from crowdhawkes.missing.surface import Surface


@dataclass(frozen=True)
class UnitBackground:
    """The background that the parameters are fitted against, for μ = 1."""

    intensity: Floats
    """At each event."""
    cells: NDArray[np.int32]
    duration: float
    """Its integral over time."""
    surface: Surface | None


@dataclass(slots=True)
class Point:
    """The conditional posterior around one position."""

    position: Floats
    log_density: float
    gradient: Floats
    information: Floats
    excitation: Excitation
    scores: Floats
    stretch: Floats


class Conditional:
    def __init__(
        self,
        prior: Prior,
        events: EventArray,
        alive: int,
        background: UnitBackground,
        origin: Floats,
    ) -> None:
        """``origin`` is the position at which the background's surface stands as it is."""
        self.events, self.background, self.origin = events[:alive], background, origin
        surface = background.surface
        exposure = background.duration * (surface.weights.sum() if surface else 1)
        self._gammas = _with_lost_offspring(prior.shape, prior.rate, events, alive, exposure)

    def excite(self, position: Floats, near: Excitation | int) -> Excitation:
        """``near`` is another kernel's excitation, or else a guess at the number of pairs."""
        if len(position) > PRECISION:
            decay, precision = np.exp(position[DECAY:])
            return InSpace(self.events, decay, precision, near)
        return InTime(self.events, np.exp(position[DECAY]))

    def at(self, position: Floats, excitation: Excitation) -> Point:
        values, background = to_values(position), self.background
        density, gradient, information = _expand_prior(values, self._gammas)
        shape, stretch, surface = background.intensity, np.ones(1), background.surface
        if surface:
            drag = surface.drag(position - self.origin, values[RATE] * background.duration)
            density += drag.log_density
            gradient += drag.score
            information += drag.information
            shape, stretch = shape * drag.stretch.take(background.cells), drag.stretch
        intensity, scores = _scores(values, shape, excitation.sums)
        dragged = scores[RATE] * surface.slopes.take(background.cells, 1) if surface else None
        _add_scores(scores if dragged is None else scores + dragged, gradient, information)
        density += np.log(intensity).sum()
        return Point(position, density, gradient, information, excitation, scores, stretch)


def to_position(values: Floats) -> Floats:
    position = np.log(values)
    position[OFFSPRING] = values[OFFSPRING]
    return position


def to_values(position: Floats) -> Floats:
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
