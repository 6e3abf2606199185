"""What noisy weekly counts can honestly say: a smooth rate, and changes beyond chance.

Counts are shaped (weeks, series). A week with rate m has variance φ·m + σ², where σ² is the
privacy noise and the dispersion φ ≥ 1 allows for reports that come in bursts.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

BASELINE_WEEKS = 26
RECENT_WEEKS = 6
FEWEST_WEEKS = 14
FALSE_ALARMS = 0.016
"""The chance of a false rise that one week's tests share out between all series."""
PER_SERIES = (0.0016, 0.004)
"""Bounds on a share: with less, tripling goes unseen; with few series, φ is poorly known."""
FALL_SHARE = 0.07
"""A fall is seldom urgent, so it gets only this much of a rise's share."""
DISPERSION_SPREAD = 0.2
"""How far one series' dispersion is believed to stray from the others', as a share of it."""
BANDWIDTHS = (1.5, 3.0, 6.0)
BAND_Z = 1.645


@dataclass(frozen=True)
class Change:
    """A series whose recent weekly rate differs from the rate before."""

    series: int
    before: float
    recent: float

    @property
    def rising(self) -> bool:
        return self.recent > self.before


@dataclass(frozen=True, eq=False)
class Curves:
    """Weekly rates with a 90% band, each shaped like the counts."""

    rate: Floats
    low: Floats
    high: Floats


def find_changes(counts: Floats, noise: float) -> list[Change]:
    """The series that rose or fell lately, clearest first, allowing for how many there are.

    The recent weeks are compared with those before by a quasi-likelihood ratio. ``noise`` is σ².
    """
    from scipy.special import stdtr

    if len(counts) < FEWEST_WEEKS:
        return []
    baseline, recent = (
        counts[-RECENT_WEEKS - BASELINE_WEEKS : -RECENT_WEEKS],
        counts[-RECENT_WEEKS:],
    )
    spread, freedom = dispersion(baseline, noise)
    z = _signed_deviance(baseline, recent, spread, noise)
    p = stdtr(freedom, -np.abs(z))
    before, after = np.maximum(baseline.mean(0), 0), np.maximum(recent.mean(0), 0)
    allowed = np.clip(FALSE_ALARMS / counts.shape[1], *PER_SERIES) * np.where(z > 0, 1, FALL_SHARE)
    clear = (p < allowed) & (z * (after - before) > 0)
    return [Change(int(s), float(before[s]), float(after[s])) for s in np.argsort(p) if clear[s]]


def smooth(weeks: NDArray[np.int64], counts: Floats, noise: float) -> Curves:
    """Gaussian smoothing over week numbers, as wide as best predicts each series' unseen weeks."""
    apart = weeks[:, None] - weeks
    spread, _ = dispersion(counts, noise)
    errors, rates, shares = [], [], []
    for bandwidth in BANDWIDTHS:
        weights = np.exp(-0.5 * (apart / bandwidth) ** 2)
        weights /= weights.sum(1, keepdims=True)
        rate = weights @ counts
        left_out = (counts - rate) / np.maximum(1 - np.diag(weights), 0.05)[:, None]
        errors.append((left_out**2).sum(0))
        rates.append(np.maximum(rate, 0))
        shares.append((weights**2).sum(1))
    # A narrower curve must do clearly better, or short series would wiggle with their noise.
    handicaps = (1 + len(weeks) ** -0.5) ** -np.arange(len(BANDWIDTHS))
    best = np.argmin(handicaps[:, None] * errors, axis=0)
    rate, share = np.array(rates)[best, :, np.arange(len(best))].T, np.array(shares)[best].T
    margin = BAND_Z * np.sqrt(share * (spread * rate + noise))
    return Curves(rate, np.maximum(rate - margin, 0), rate + margin)


def dispersion(counts: Floats, noise: float) -> tuple[Floats, Floats]:
    """Each series' φ, shrunk towards that of all, and the degrees of freedom behind it."""
    freedom = max(len(counts) - 1, 1)
    rate = np.maximum(counts.mean(0), 0.5)
    variance = np.square(counts - counts.mean(0)).sum(0) / freedom
    own = (variance - noise) / rate
    signal = rate / (rate + noise)
    shared = max(1.0, float(np.average(own, weights=signal**2)))
    error = 2 / freedom * (shared + noise / rate) ** 2
    trust = 1 / (1 + error / (DISPERSION_SPREAD * shared) ** 2)
    # A series that is plainly burstier than the rest is not talked down to their level.
    spread = np.maximum(shared + trust * (own - shared), own - 2 * np.sqrt(error))
    return np.maximum(spread, 1), freedom / trust


def _signed_deviance(baseline: Floats, recent: Floats, spread: Floats, noise: float) -> Floats:
    """Roughly a standard normal where both have one rate; positive where ``recent`` is higher."""
    # Counts under zero are pure noise, so raising them to zero sharpens the test. ``left``
    # approximates the noise variance that remains, erring high at low rates for its heavy tails.
    before, after = np.maximum(baseline, 0).mean(0), np.maximum(recent, 0).mean(0)
    left = noise * np.maximum(before / (before + 1.5 * np.sqrt(noise)), 0.45)
    # Shifted by σ²/φ, a count has variance φ times its mean, like an overdispersed Poisson's.
    before, after = before + left / spread, after + left / spread
    n, k = len(baseline), len(recent)
    pooled = (n * before + k * after) / (n + k)
    deviance = 2 * (n * before * np.log(before / pooled) + k * after * np.log(after / pooled))
    return np.sign(after - before) * np.sqrt(np.maximum(deviance, 0) / spread)
