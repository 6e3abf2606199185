"""Proposals from a Gaussian that is cut off at bounds, however far in its tail they lie."""

from math import erfc, exp, expm1, log, log1p, tau
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from crowdhawkes.missing.compiled import compiled
from crowdhawkes.missing.gaussian import factorise, solve_lower
from crowdhawkes.missing.region import Floats


class NewtonStep(NamedTuple):
    """A step to the top of a quadratic, plus noise of its width; or ``stride`` of such a step.

    Coordinates are drawn from last to first, each given those before it and within its bounds.
    """

    gradient: Floats
    information: Floats
    low: Floats
    high: Floats
    stride: float

    def draw(self, rng: Generator) -> tuple[Floats, float]:
        """A step and its log density, which is NaN if the bounds leave no room."""
        step = rng.random(len(self.gradient))
        return step, _walk(*self, step, True)

    def log_density(self, step: Floats) -> float:
        return _walk(*self, step, False)


@compiled
def _walk(
    gradient: Floats,
    information: Floats,
    lows: Floats,
    highs: Floats,
    stride: float,
    step: Floats,
    drawing: bool,
) -> float:
    """When ``drawing``, ``step`` comes in as uniform numbers and is overwritten."""
    factor, dense = information.copy(), np.zeros(len(step), np.int64)
    factorise(factor, dense)
    pull, density = solve_lower(factor, dense, gradient), 0.0
    for i in range(len(step) - 1, -1, -1):
        mean, sd = stride * pull[i] / factor[i, i], (stride * (2 - stride)) ** 0.5 / factor[i, i]
        for k in range(i + 1, len(step)):
            mean -= factor[k, i] * step[k] / factor[i, i]
        low, high = (lows[i] - mean) / sd, (highs[i] - mean) / sd
        if low > 0:  # The lower tail is the one that floats can resolve.
            low, high, sd = -high, -low, -sd
        top = _log_cdf(high)
        share = -expm1(_log_cdf(low) - top)
        if not share > 0:
            return np.nan
        if drawing:
            step[i] = mean + sd * _quantile(top + log1p(-share * step[i]))
        density += _log_pdf((step[i] - mean) / sd) - log(abs(sd) * share) - top
    return density


@compiled
def _log_pdf(z: float) -> float:
    return -(z * z + log(tau)) / 2


@compiled
def _log_cdf(z: float) -> float:
    if z > -35:
        return log(erfc(-z / 2**0.5) / 2)
    return _log_pdf(z) - log(-z) + log1p(-1 / z**2 + 3 / z**4)


@compiled
def _quantile(log_chance: float) -> float:
    """By Newton's method, which rises to the root of a concave function from below it."""
    z, rise = -((-2 * log_chance) ** 0.5), 1.0
    while rise > 1e-10 * max(1, -z):
        below = _log_cdf(z)
        rise = (log_chance - below) * exp(below - _log_pdf(z))
        z += rise
    return z
