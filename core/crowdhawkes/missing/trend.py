"""How the default background varies over time.

Its log is the sum of a level, a drift over years, swings of a week or two, the season and the
weekday. Each step (a day, as a rule) then has its own gamma-distributed factor, so counts are
overdispersed. The size of each part is sampled too.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from crowdhawkes.missing.compiled import compiled
from crowdhawkes.missing.gaussian import Columns, factorise, solve_lower, solve_upper, times_upper
from crowdhawkes.missing.overdispersion import draw_overdispersion, random_stride
from crowdhawkes.missing.region import Floats

SIZES = ("swing_sd", "drift_sd", "season_sd", "step_sd")
SWING, DRIFT, SEASON, STEP = range(4)
FIXED = -1
TYPICAL_SIZE = 0.1
"""Each size is log-normal about this, within a factor of e."""
WEEKDAY_SD = 0.3
YEAR = 365.25
MAX_SWINGS = 600


class Basis(NamedTuple):
    """A sparse design, with a Markov prior on its coefficients. The last of them is log μ."""

    columns: Columns
    weights: Floats
    """Step ``d``'s log rate is ``weights[d] @ coefficients[columns[d]]``."""
    first: Columns
    previous: Columns
    carry: Floats
    scale: Floats
    size: Columns
    """Coefficient ``j`` is normal about ``carry × previous``, with sd ``scale × sizes[size]``."""


@dataclass(frozen=True)
class _Term:
    columns: Columns
    weights: Floats
    knots: Floats
    """Where each coefficient acts; infinite if throughout."""
    size: int
    scale: Floats | float
    carry: float = 0.0


def basis_for(edges: Floats, day: float | None) -> Basis:
    """The basis for steps with these edges. Without the length of a day there are no cycles."""
    lengths = np.diff(edges)
    time = (edges[:-1] + lengths / 2 - edges[0]) / (day or lengths.mean())
    spacing = max(7, time[-1] / min(MAX_SWINGS, len(time)))
    terms = [_wave(time, spacing, 2 * spacing, SWING), _wave(time, 4 * spacing, YEAR, DRIFT)]
    if day and time[-1] > YEAR:
        angle = 2 * np.pi / YEAR * np.outer(time, [1, 2, 3])
        harmonics = np.hstack([np.sin(angle), np.cos(angle)])
        columns = np.tile(np.arange(6), (len(time), 1))
        terms.append(_Term(columns, harmonics, np.full(6, np.inf), SEASON, 1 / np.r_[1:4, 1:4]))
    ones = np.ones((len(time), 1))
    if day and lengths.max() < 1.5 * day:
        weekday = time.astype(int)[:, None] % 7
        terms.append(_Term(weekday, ones, np.full(7, np.inf), FIXED, WEEKDAY_SD))
    terms.append(_Term(np.zeros_like(ones, int), ones, np.full(1, np.inf), FIXED, np.inf))

    # In time order, the precision matrix is banded but for its last few rows.
    order = np.argsort(np.concatenate([term.knots for term in terms]), kind="stable")
    rank, count = np.argsort(order), len(order)
    previous, size, carry, scale = np.arange(count), np.zeros(count, int), *np.zeros((2, count))
    used = []
    for term, own in zip(
        terms, np.split(rank, np.cumsum([len(t.knots) for t in terms])), strict=False
    ):
        used.append(own[term.columns])
        size[own], scale[own] = term.size, term.scale
        if term.carry:
            previous[own[1:]], carry[own[1:]] = own[:-1], term.carry
            scale[own[1:]] *= np.sqrt(1 - term.carry**2)
    columns, first = np.hstack(used), previous.copy()
    np.minimum.at(first, columns, columns.min(axis=1, keepdims=True))
    weights = np.hstack([term.weights for term in terms])
    return Basis(columns, weights, first, previous, carry, scale, size)


def _wave(time: Floats, spacing: float, memory: float, size: int) -> _Term:
    """An Ornstein–Uhlenbeck process at evenly spaced knots, joined by straight lines."""
    along, knot = np.modf(time / spacing)
    columns, weights = knot.astype(int)[:, None] + [0, 1], np.column_stack([1 - along, along])
    knots = spacing * np.arange(columns.max() + 1)
    return _Term(columns, weights, knots, size, 1.0, np.exp(-spacing / memory))


class Trend:
    """One chain's state of the variation over time."""

    def __init__(self, basis: Basis, rng: Generator) -> None:
        self.basis = basis
        self.sizes = np.append(TYPICAL_SIZE * np.exp(rng.normal(0, 0.5, len(SIZES))), 1.0)
        self.shape = np.ones(len(basis.columns))
        """The background in each step, as a multiple of μ."""
        self.sampled = [size for size in (SWING, DRIFT, SEASON) if size in basis.size]
        self._coefficients = np.zeros(len(basis.first))
        self._reference = np.zeros(len(basis.columns))
        self._information, self._factor = np.zeros((2, len(basis.first), len(basis.first)))

    def update(
        self,
        counts: np.ndarray,
        exposure: Floats,
        rate: float,
        rate_prior: tuple[float, float],
        rng: Generator,
        adapt: bool = False,
    ) -> float:
        """Draw the shape and μ, which is returned, given each step's background count.

        Sizes and coefficients move together, by way of a Gaussian approximation to the latter's
        posterior. With ``adapt``, the point where that is taken moves towards the mode.
        """
        basis, factor = self.basis, self._factor
        self._coefficients[-1] = np.log(rate)
        expected = exposure * np.exp(_log_rates(basis, self._coefficients))
        self.sizes[STEP] = draw_overdispersion(
            self.sizes[STEP], TYPICAL_SIZE, counts, expected, rng
        )
        steadiness = self.sizes[STEP] ** -2
        level = np.log((counts.sum() + 0.5) / (exposure @ np.exp(self._reference)))
        target = _normal_equations(
            basis, counts, exposure, self._reference + level, steadiness, self._information
        )
        self._information[-1, -1] += rate_prior[0]
        target[-1] += rate_prior[0] * (1 + level) - rate_prior[1] * np.exp(level)

        def log_posterior(coefficients: Floats, sizes: Floats) -> float:
            log_rate = _log_rates(basis, coefficients)
            fit = counts @ log_rate
            fit -= (counts + steadiness) @ np.log(steadiness + exposure * np.exp(log_rate))
            fit += rate_prior[0] * coefficients[-1] - rate_prior[1] * np.exp(coefficients[-1])
            return fit + _log_prior(basis, coefficients, sizes)

        log_determinant, centre = _approximate(basis, self._information, target, self.sizes, factor)
        if adapt:
            self._coefficients = solve_upper(factor, basis.first, centre)
            mode = _log_rates(basis, self._coefficients) - self._coefficients[-1]
            self._reference += np.clip(mode - self._reference, -1, 1) * 0.7
        noise = times_upper(factor, basis.first, self._coefficients) - centre
        odds = log_posterior(self._coefficients, self.sizes) - log_determinant + noise @ noise / 2
        for size in 3 * self.sampled:
            sizes, stride = self.sizes.copy(), 0.01 ** rng.random() if rng.random() < 0.5 else 1
            sizes[size] *= np.exp(random_stride(rng, 0.12, 1.6))
            new_noise = np.sqrt(1 - stride) * noise + np.sqrt(stride) * rng.standard_normal(
                len(noise)
            )
            log_determinant, centre = _approximate(basis, self._information, target, sizes, factor)
            coefficients = solve_upper(factor, basis.first, centre + new_noise)
            new_odds = (
                log_posterior(coefficients, sizes) - log_determinant + new_noise @ new_noise / 2
            )
            if new_odds - odds > -rng.standard_exponential():
                self._coefficients, self.sizes, noise, odds = (
                    coefficients,
                    sizes,
                    new_noise,
                    new_odds,
                )

        rate, smooth = np.exp(self._coefficients[-1]), np.exp(_log_rates(basis, self._coefficients))
        own = rng.standard_gamma(steadiness + counts) / (steadiness + exposure * smooth)
        self.shape = smooth * np.maximum(own, 1e-100) / rate
        return float(rate)


@compiled
def _log_rates(basis: Basis, coefficients: Floats) -> Floats:
    log_rates = np.zeros(len(basis.columns))
    for step in range(len(log_rates)):
        for k in range(basis.columns.shape[1]):
            log_rates[step] += basis.weights[step, k] * coefficients[basis.columns[step, k]]
    return log_rates


@compiled
def _log_prior(basis: Basis, coefficients: Floats, sizes: Floats) -> float:
    total = 0.0
    for size in sizes[:STEP]:
        total -= np.log(size / TYPICAL_SIZE) ** 2 / 2
    for j in range(len(coefficients) - 1):
        sd = basis.scale[j] * sizes[basis.size[j]]
        change = coefficients[j] - basis.carry[j] * coefficients[basis.previous[j]]
        total -= (change / sd) ** 2 / 2 + np.log(sd)
    return total


@compiled
def _normal_equations(
    basis: Basis,
    counts: Floats,
    exposure: Floats,
    log_rates: Floats,
    steadiness: float,
    out: Floats,
) -> Floats:
    """The negative binomial likelihood, expanded at ``log_rates``: its matrix goes in ``out``."""
    target = np.zeros(len(basis.first))
    for j in range(len(target)):
        out[j, basis.first[j] : j + 1] = 0
    for step in range(len(counts)):
        expected = exposure[step] * np.exp(log_rates[step])
        damping = steadiness / (steadiness + expected)
        response = damping * (counts[step] - expected + expected * log_rates[step])
        for a in range(basis.columns.shape[1]):
            i, weight = basis.columns[step, a], basis.weights[step, a]
            target[i] += weight * response
            for b in range(a + 1):
                j = basis.columns[step, b]
                out[max(i, j), min(i, j)] += damping * expected * weight * basis.weights[step, b]
    return target


@compiled
def _approximate(
    basis: Basis, information: Floats, target: Floats, sizes: Floats, factor: Floats
) -> tuple[float, Floats]:
    """Add the prior and factorise. Returns log det L and the mean in whitened units."""
    for j in range(len(target)):
        for k in range(basis.first[j], j + 1):
            factor[j, k] = information[j, k]
        precision, before = 1 / (basis.scale[j] * sizes[basis.size[j]]) ** 2, basis.previous[j]
        factor[j, j] += precision
        factor[j, before] -= precision * basis.carry[j]
        factor[before, before] += precision * basis.carry[j] ** 2
    return factorise(factor, basis.first), solve_lower(factor, basis.first, target)
