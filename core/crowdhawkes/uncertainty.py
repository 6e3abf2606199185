"""How far a real count may fall from an expected one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

LOOKBACK = 180
MIN_WINDOWS = 14


@dataclass(frozen=True)
class CountRange:
    low: int
    high: int

    def __str__(self) -> str:
        return f"{self.low:,}" if self.low == self.high else f"{self.low:,}–{self.high:,}"


def likely_range(expected: float, dispersion: float = 1) -> CountRange:
    """The middle 90% of a negative binomial whose variance is ``dispersion`` times its mean."""
    from scipy.special import betainc

    excess = max(dispersion - 1, 1e-6)
    counts = np.arange(expected + 6 * np.sqrt(expected * (1 + excess)) + 2)
    below = betainc(max(expected, 1e-12) / excess, counts + 1, 1 / (1 + excess))
    low, high = np.searchsorted(below, [0.05, 0.95])
    return CountRange(int(low), int(high))


def past_dispersion(expected: pd.Series, reported: pd.Series, days: int) -> float:
    """Variance ÷ mean of recent forecasts' errors over windows of ``days``.

    It is at least that of Poisson counts whose steady rate is known only from the days so far.
    ``expected`` holds each morning's forecast for that day, and ``reported`` is NaN in gaps.
    """
    least = 1 + days / max(reported.count(), 1)
    # The forecast for a longer window is not kept; the week's level as it began stands in for it.
    forecast = expected if days == 1 else (expected.rolling(7).mean() * days).shift(days - 1)
    error = (reported.rolling(days).sum() - forecast).tail(LOOKBACK).dropna()
    total = forecast[error.index].sum()
    return max(least, (error**2).sum() / total if len(error) >= MIN_WINDOWS and total > 0 else 0)
