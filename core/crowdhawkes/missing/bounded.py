"""Proposals from a Gaussian that is cut off at bounds, however far in its tail they lie."""

from dataclasses import dataclass
from math import expm1, log, log1p, tau

import numpy as np
from numpy.random import Generator
from scipy.special import log_ndtr, ndtri_exp

from crowdhawkes.missing.gaussian import factorise, solve_lower
from crowdhawkes.missing.region import Floats


@dataclass(slots=True)
class NewtonStep:
    """A step to the top of a quadratic, plus noise of its width; or ``stride`` of such a step.

    Coordinates are drawn from last to first, each given those before it and within its bounds.
    """

    gradient: Floats
    information: Floats
    low: list[float]
    high: list[float]
    stride: float

    def draw(self, rng: Generator) -> tuple[Floats, float]:
        """A step and its log density."""
        step = [0.0] * len(self.low)
        density = self._walk(step, rng)
        return np.array(step), density

    def log_density(self, step: Floats) -> float:
        return self._walk(step.tolist(), None)

    def _walk(self, step: list[float], rng: Generator | None) -> float:
        factor, dense = self.information.copy(), np.zeros(len(step), np.int64)
        factorise(factor, dense)
        pull, rows = solve_lower(factor, dense, self.gradient).tolist(), factor.tolist()
        density = 0.0
        for i in reversed(range(len(step))):
            others = sum(rows[k][i] * step[k] for k in range(i + 1, len(step)))
            mean = (self.stride * pull[i] - others) / rows[i][i]
            sd = (self.stride * (2 - self.stride)) ** 0.5 / rows[i][i]
            low, high = (self.low[i] - mean) / sd, (self.high[i] - mean) / sd
            if low > 0:  # The lower tail is the one that floats can resolve.
                low, high, sd = -high, -low, -sd
            top = log_ndtr(high)
            share = -expm1(log_ndtr(low) - top)
            if not share > 0:
                return np.nan
            if rng:
                step[i] = mean + sd * ndtri_exp(top + log1p(-share * rng.random()))
            density -= ((step[i] - mean) / sd) ** 2 / 2 + log(abs(sd) * share * tau**0.5) + top
        return density
