"""Priors: the researcher's own, or defaults that follow the data's scale."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crowdhawkes.errors import InputError
from crowdhawkes.missing.pairs import REACH
from crowdhawkes.missing.region import Floats
from crowdhawkes.missing.series import Series

RATE, OFFSPRING, DECAY, PRECISION = range(4)

LONGEST_DELAY = 14
"""The longest mean delay to an offspring under a varying background, in days or else steps."""
MOST_PAIRS = 2_000_000
FEWEST_NEIGHBOURS = 15
"""By default a kernel may reach that many pairs in all, or this many for each event."""


@dataclass(frozen=True)
class Gamma:
    """A gamma density. Its mean is ``shape / rate``."""

    shape: float
    rate: float

    def __post_init__(self) -> None:
        if not (0 < self.shape < np.inf and 0 < self.rate < np.inf):
            raise InputError("A gamma prior needs a positive shape and a positive rate.")


@dataclass(frozen=True)
class Priors:
    """In the units of the data. ``None`` takes a weak default that no unit changes."""

    background_rate: Gamma | None = None
    """μ: background events per unit of time, in the whole region."""
    branching_ratio: Gamma | None = None
    """α: offspring per event. It is cut off at 1, beyond which the process explodes."""
    decay: Gamma | None = None
    """β: 1 / the mean delay to an offspring."""
    precision: Gamma | None = None
    """1/σ², so ``Gamma(a, b)`` here is the inverse-gamma IG(a, b) on σ²."""
    marks: float = 1.0
    """η: the Dirichlet weight of each mark."""

    def __post_init__(self) -> None:
        if not 0 < self.marks < np.inf:
            raise InputError("The marks' Dirichlet weight must be positive.")


LEWIS = Priors(Gamma(5, 10), Gamma(4.8, 12), Gamma(20, 10), Gamma(20, 0.19))
"""Those of Lewis's validation. The slides give none for σ²; this one has a mean of 0.01."""


class Prior(NamedTuple):
    """Independent gamma densities, cut off at bounds on log μ, α, log β and log 1/σ²."""

    shape: Floats
    rate: Floats
    low: Floats
    high: Floats
    lowest_peak: float
    """A bound on log(β/σ²), which limits how many earlier events can reach each one."""


def prior_for(series: Series, priors: Priors, varying: bool) -> Prior:
    """The priors as the sampler takes them.

    Defaults are nearly flat in each log (flat in α itself), between bounds that the data could not
    see past: no delay much shorter than the times' resolution, no spread finer than the places'.
    """
    duration, rate, region = series.end - series.start, series.mean_rate, series.region
    shortest = max(float(np.median(series.time_resolution)) / 4, 1e-4 / rate)
    longest = duration / 4
    if varying:  # Anything slower is the trend's to explain.
        longest = min(longest, LONGEST_DELAY * (series.day or series.steps[1] - series.start))
    longest = max(longest, 4 * shortest)
    rows = [
        (priors.background_rate, Gamma(0.5, 0.5 / rate), rate * 1e-5, rate * 1e3),
        (priors.branching_ratio, Gamma(1, 1e-9), 1e-6, 1.0),
        (priors.decay, Gamma(0.01, shortest / 100), 1 / longest, 1 / shortest),
    ]
    if series.places is not None:
        extent = np.sqrt(region.area.sum())
        finest = max(series.place_resolution / 2, extent * 1e-4)
        widest = max(extent / 8, 2 * finest)
        rows.append((priors.precision, Gamma(0.01, finest**2 / 100), widest**-2, finest**-2))
    shape, rates, low, high = np.array([_row(*row) for row in rows]).T.copy()
    low[OFFSPRING], high[OFFSPRING] = np.exp(low[OFFSPRING]), 1
    if not (low < high).all():
        raise InputError("The branching ratio's prior must allow values below 1.")
    if series.places is None or priors.decay or priors.precision:
        return Prior(shape, rates, low, high, -np.inf)

    # An event is within reach of πREACH²σ²/β times the density of events around it.
    counts = np.bincount(series.cells, minlength=len(region.area))
    density = counts @ (counts - 1) / region.side**2 / len(series) ** 2 * rate
    neighbours = max(FEWEST_NEIGHBOURS, MOST_PAIRS / len(series))
    lowest_peak = np.log(np.pi * REACH**2 * density / neighbours + 1e-300)
    low[DECAY] = max(low[DECAY], lowest_peak - high[PRECISION] + 0.5)
    high[DECAY] = max(high[DECAY], low[DECAY] + 1)
    return Prior(shape, rates, low, high, float(lowest_peak))


def at_limit(prior: Prior, draws: dict[str, Floats]) -> list[str]:
    """Which of the kernel's parameters are well determined, and within two sds of a bound."""
    logs = {"decay": np.log(draws["decay"])}
    if "spread" in draws:
        logs["spread"] = -2 * np.log(draws["spread"])
    slack = sum(log.mean() for log in logs.values()) - prior.lowest_peak
    return [
        name
        for (name, log), low, high in zip(
            logs.items(), prior.low[DECAY:], prior.high[DECAY:], strict=True
        )
        if log.std() < 0.5 and min(log.mean() - low, high - log.mean(), slack) < 2 * log.std()
    ]


def _row(own: Gamma | None, default: Gamma, low: float, high: float) -> tuple[float, ...]:
    if own is None:
        return default.shape, default.rate, np.log(low), np.log(high)
    from scipy.special import gammaincinv

    # The researcher's prior is cut off only where it has no mass, or floats would overflow.
    least, most = gammaincinv(own.shape, [1e-9, 1 - 1e-9]) / own.rate
    return own.shape, own.rate, np.log(max(least, min(low, most * 1e-3))), np.log(most)
