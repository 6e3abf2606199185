"""Fitting a Hawkes process to one series of times, and checking how well it fits."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from crowdhawkes.errors import InputError
from crowdhawkes.hawkes.likelihood import Array, intensity_terms, maximise
from crowdhawkes.hawkes.refitted import whole_steps
from crowdhawkes.periods import Gap, observed_share, step_edges, to_days
from crowdhawkes.reports.table import Reports

MIN_EVENTS = 10
MAX_BASIS = 20
COARSE = 200
"""Whole numbers count as rounded if events are on average fewer than this many apart."""
SHORTEST_TIMESCALE = 1e-6
"""Of the kernel, in mean intervals between events."""


@dataclass(frozen=True, eq=False)
class HawkesFit:
    """λ(t) = μ + Σ θ·ω·exp(−ωΔt) (M&B Eq. 1 and 3), in the unit of the times."""

    background_rate: float
    """μ."""
    branching: Array
    """θ, for each decay: how many events one event directly sets off."""
    decay: Array
    """ω."""
    log_likelihood: float
    free_decay: bool
    intervals: Array = field(repr=False)
    """From the start to the first event, between events, and on to the end."""

    @cached_property
    def rescaled_intervals(self) -> Array:
        """The intensity's integral between events: unit exponentials, if the model is right."""
        sums = intensity_terms(self.intervals, self.decay)[1:, :-1] / self.decay[:, None]
        # Each earlier event has spent all of its kernel but what is still in the sum.
        moved_on = self.intervals[:-1] > 0
        earlier = np.maximum.accumulate(np.arange(len(moved_on)) * moved_on)
        spent = np.diff(self.branching @ (earlier - sums), prepend=0)
        return self.background_rate * self.intervals[:-1] + spent

    @cached_property
    def p_value(self) -> float:
        """Kolmogorov–Smirnov, on the rescaled intervals. Fitting first makes it lenient."""
        from scipy import stats  # Slow to import.

        return float(stats.kstest(self.rescaled_intervals, "expon").pvalue)

    def parameters(self) -> pd.DataFrame:
        """Each fitted parameter with its standard error, from the Fisher information."""
        slopes = intensity_terms(self.intervals, self.decay)[:, :-1]
        estimates = np.append(self.background_rate, self.branching)
        intensity = estimates @ slopes
        names = ["background_rate", *(f"branching at decay {rate:g}" for rate in self.decay)]
        if self.free_decay:
            nudged = intensity_terms(self.intervals, self.decay * (1 + 1e-6))[1:, :-1]
            slopes = np.vstack(
                [slopes, self.branching * (nudged - slopes[1]) / (1e-6 * self.decay)]
            )
            names, estimates = [names[0], "branching", "decay"], np.append(estimates, self.decay)
        slopes /= intensity
        information = slopes @ slopes.T
        # A weight on its bound has no ordinary error, and neither has a decay that nothing uses.
        free = (estimates > 0) & (np.diag(information) > 0)
        scale = np.sqrt(np.diag(information)[free])
        inverse = np.linalg.pinv(information[np.ix_(free, free)] / np.outer(scale, scale))
        errors = np.full(len(names), np.nan)
        errors[free] = np.sqrt(np.diag(inverse)) / scale
        return pd.DataFrame({"parameter": names, "estimate": estimates, "standard_error": errors})


def fit_hawkes(
    times: ArrayLike,
    duration: float | None = None,
    decay: ArrayLike | None = None,
    resolution: float | None = None,
    seed: int = 0,
) -> HawkesFit:
    """The maximum-likelihood Hawkes process for times in ``[0, duration]``.

    Without ``duration`` the window runs from the first event to the last. Dates count as days since
    the first midnight. ``decay`` fixes ω, or a basis of several; by default one is fitted.

    Tied events do not excite each other. If times were rounded down to multiples of ``resolution``,
    each is put at random within its interval instead. Dates and whole numbers get that unasked.
    """
    days = _numbers(times)
    _check(days, duration, resolution)
    if resolution is None and (days == np.floor(days)).all() and np.ptp(days) < COARSE * len(days):
        resolution = 1
    intervals = _intervals(days, duration, resolution, seed)
    # Counting time in mean intervals makes the fit the same in any unit.
    n_events = len(intervals) - 1
    unit = intervals.sum() / n_events
    if decay is None:
        shortest = resolution or intervals.min(where=intervals > 0, initial=unit)
        decays, weights, likelihood = _fit_decay(intervals / unit, shortest / unit)
    else:
        decays = np.atleast_1d(np.asarray(decay, np.float64)) * unit
        usable = (decays > 0) & (decays <= 1 / SHORTEST_TIMESCALE)
        if decays.ndim != 1 or not 0 < len(decays) <= MAX_BASIS or not usable.all():
            raise InputError(
                f"Give from 1 to {MAX_BASIS} decays, each above zero and at most "
                f"{1 / SHORTEST_TIMESCALE / unit:.3g}."
            )
        guess = np.append(0.5, np.full(len(decays), 0.5 / len(decays)))
        weights, likelihood = maximise(intervals / unit, decays, guess)
    likelihood -= n_events * np.log(unit)
    rate, free = float(weights[0] / unit), decay is None
    return HawkesFit(rate, weights[1:], decays / unit, float(likelihood), free, intervals)


def fit_reports(
    reports: Reports, chosen: ArrayLike, gaps: Sequence[Gap], decay: ArrayLike | None = None
) -> HawkesFit:
    """Fit the ``chosen`` reports, per day (or month, for monthly data), with the gaps cut out.

    Only their dates are used: the daily rhythm and stamps on the hour would pass for contagion.
    """
    first, end = reports.first_day, reports.end_day
    edges = step_edges(first, end, reports.resolution)
    whole = whole_steps(edges - first, observed_share(first, end, gaps))
    counts = np.diff(np.searchsorted(reports.days[np.asarray(chosen)], edges))[whole]
    return fit_hawkes(np.arange(len(counts)).repeat(counts), len(counts), decay, resolution=1)


def _numbers(times: ArrayLike) -> Array:
    values = np.asarray(times)
    if values.dtype.kind in "iuf" or not values.size:
        return values.astype(np.float64, copy=False)
    try:
        stamps = pd.DatetimeIndex(values).tz_localize(None)
    except (TypeError, ValueError):
        raise InputError("The times must be numbers or dates.") from None
    days = np.where(stamps.isna(), np.nan, to_days(stamps))
    return days - np.floor(days.min())


def _check(times: Array, duration: float | None, resolution: float | None) -> None:
    if times.ndim != 1 or len(times) < MIN_EVENTS:
        raise InputError(f"A fit needs a series of at least {MIN_EVENTS} events.")
    if not np.isfinite(times).all():
        raise InputError("Every event needs a time. Leave out those that have none.")
    if duration is not None and not 0 <= times.min() <= times.max() <= duration < np.inf:
        raise InputError(f"The times must lie between 0 and the duration, {duration:g}.")
    if resolution is not None and not 0 < resolution < np.inf:
        raise InputError("The resolution must be above zero.")
    if np.ptp(times) == 0:
        raise InputError("All the events are at one time, so there is no rate to fit.")


def _intervals(times: Array, duration: float | None, resolution: float | None, seed: int) -> Array:
    if resolution is not None:
        floors = np.floor(times / resolution + 1e-9)
        times = (floors + np.random.default_rng(seed).random(len(times))) * resolution
    if (times[1:] < times[:-1]).any():
        times = np.sort(times)
    start, end = (times[0], times[-1]) if duration is None else (0, max(duration, times[-1]))
    return np.diff(times, prepend=start, append=end)


def _fit_decay(intervals: Array, shortest: float) -> tuple[Array, Array, float]:
    """Scan every timescale that the data could show, as there may be several peaks; then refine."""
    from scipy.optimize import minimize_scalar  # Slow to import.

    out, guess = np.ones((2, len(intervals))), np.array([0.5, 0.5])

    def loss(log_decay: float) -> float:
        nonlocal guess
        guess, likelihood = maximise(intervals, np.exp([log_decay]), guess, out)
        return -likelihood

    slowest = -np.log(len(intervals))
    fastest = max(-np.log(max(shortest / 2, SHORTEST_TIMESCALE)), slowest + 1)
    scan = np.linspace(slowest, fastest, int((fastest - slowest) / 2) + 3)
    best = int(np.argmin([loss(point) for point in scan]))
    around = scan[max(best - 1, 0) : best + 2]
    search = minimize_scalar(loss, bounds=around[[0, -1]], options={"xatol": 1e-4})
    likelihood = -loss(search.x)
    return np.exp([search.x]), guess, likelihood
