"""Updating μ, α, β and 1/σ² together.

Given the branching structure they barely move from one sweep to the next. With it summed out, a
step of Fisher scoring with noise proposes nearly independent values, and needs no tuning.
"""

import numpy as np
from numpy.random import Generator

from crowdhawkes.missing.bounded import NewtonStep
from crowdhawkes.missing.conditional import (
    Conditional,
    Point,
    UnitBackground,
    to_position,
    to_values,
)
from crowdhawkes.missing.priors import DECAY, OFFSPRING, PRECISION, RATE, Prior
from crowdhawkes.missing.process import EventArray
from crowdhawkes.missing.region import Floats

FAINT = 0.1
"""Below this α the data may say next to nothing of the kernel, which then has to leap."""

# Each proposal moves μ and α freely, and the kernel along one line: so that its bounds are an
# interval. The last line keeps β/σ² as it is, and can slide along the bound on that.
_IN_TIME = [np.eye(3)] * 2
_IN_SPACE = [
    np.array([[1, 0, 0], [0, 1, 0], [0, 0, decay], [0, 0, precision]], float)
    for decay, precision in ((1, 0), (0, 1), (1, 0), (1, -1))
]


class Parameters:
    """The parameters' values, in the order of ``RATE`` to ``PRECISION``, and their update."""

    def __init__(self, prior: Prior, start: Floats) -> None:
        self.prior = prior
        self.spatial = len(start) > PRECISION
        self.pair_count = 0
        margin = (prior.high - prior.low) / 50
        position = np.clip(to_position(start), prior.low + margin, prior.high - margin)
        if self.spatial and (short := prior.lowest_peak - position[DECAY:].sum()) > 0:
            room = (prior.high - position)[DECAY:]
            position[DECAY:] += room * (0.1 + 0.9 * short / room.sum())
        self.values = to_values(position)

    def update(
        self,
        events: EventArray,
        alive: int,
        background: UnitBackground,
        rng: Generator,
        climb: bool,
        adapt: bool,
    ) -> None:
        """Draw new values, and then every event's parent.

        With ``climb``, any step uphill is taken, which finds the posterior's bulk quickly.
        """
        start = to_position(self.values)
        posterior = Conditional(self.prior, events, alive, background, start)
        here = posterior.at(start, posterior.excite(start, self.pair_count))
        for lines in _IN_SPACE if self.spatial else _IN_TIME:
            here = self._step(posterior, here, lines, rng, climb)
        if not climb:
            here = self._leap(posterior, self._leap(posterior, here, rng), rng)

        self.values, self.pair_count = to_values(here.position), here.excitation.pair_count
        if surface := background.surface:
            surface.factors *= here.stretch
            if adapt:
                surface.adapt(background.cells, here.scores)
        here.excitation.draw_parents(1 - here.scores[RATE], rng)

    def _step(
        self, posterior: Conditional, here: Point, lines: Floats, rng: Generator, climb: bool
    ) -> Point:
        # Mostly a fresh draw; now and then a short step, where a Gaussian fits badly.
        stride = 1.0 if rng.random() < 0.85 else 0.02 ** rng.random()
        step, forward = self._newton(here, lines, stride).draw(rng)
        if np.isnan(forward):
            return here
        if climb:
            step /= max(1, np.abs(step).max())
        position = here.position + lines @ step
        there = posterior.at(position, posterior.excite(position, here.excitation))
        gain = there.log_density - here.log_density
        backward = self._newton(there, lines, stride).log_density(-step)
        taken = (climb and gain > 0) or gain + backward - forward > -rng.standard_exponential()
        return there if taken else here

    def _leap(self, posterior: Conditional, here: Point, rng: Generator) -> Point:
        """A long random step of the kernel, and then μ and α drawn to suit it."""
        if here.position[OFFSPRING] > FAINT:
            return here
        leap = np.append([0, 0], rng.normal(0, 2, len(here.position) - DECAY))
        position, prior = here.position + leap, self.prior
        beyond = (position < prior.low) | (position > prior.high)
        if beyond.any() or position[DECAY:].sum() < prior.lowest_peak:
            return here
        lines, excitation = np.eye(len(leap), DECAY), posterior.excite(position, here.excitation)
        step, forward = self._newton(posterior.at(position, excitation), lines, 1.0).draw(rng)
        position = position + lines @ step
        if np.isnan(forward) or position[OFFSPRING] > FAINT:
            return here
        there, back = (
            posterior.at(position, excitation),
            posterior.at(position - leap, here.excitation),
        )
        odds = there.log_density - here.log_density - forward
        odds += self._newton(back, lines, 1.0).log_density(-step)
        return there if odds > -rng.standard_exponential() else here

    def _newton(self, point: Point, lines: Floats, stride: float) -> NewtonStep:
        """The step from a point along ``lines``, with the prior's bounds in their terms."""
        low, high = self.prior.low - point.position, self.prior.high - point.position
        if self.spatial and lines.shape[1] > DECAY:
            decay, precision = lines[DECAY:, DECAY]
            if decay and precision:
                limits = max(low[DECAY], -high[PRECISION]), min(high[DECAY], -low[PRECISION])
            else:
                moving = DECAY if decay else PRECISION
                wall = self.prior.lowest_peak - point.position[DECAY:].sum()
                limits = max(low[moving], wall), high[moving]
            low[DECAY], high[DECAY] = limits
        information = lines.T @ point.information @ lines
        return NewtonStep(point.gradient @ lines, information, low, high, stride)
