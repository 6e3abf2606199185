"""Exact simulation of a Hawkes process, one generation of offspring at a time."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crowdhawkes.errors import InputError

MAX_EVENTS = 100_000_000


def simulate_hawkes(
    background_rate: float,
    branching: ArrayLike,
    decay: ArrayLike,
    duration: float,
    seed: int | np.random.Generator = 0,
) -> NDArray[np.float64]:
    """Sorted times in ``[0, duration)`` with intensity μ + Σ θ·ω·exp(−ωΔt) (M&B Eq. 1 and 3).

    ``background_rate`` is μ. ``branching`` (θ) and ``decay`` (ω) are numbers, or sequences of one
    length for a sum of exponentials. The process starts with no history.
    """
    branchings, decays = np.atleast_1d(branching).astype(float), np.atleast_1d(decay).astype(float)
    _check(background_rate, branchings, decays, duration)
    rng = np.random.default_rng(seed)
    generations = [rng.uniform(0, duration, rng.poisson(background_rate * duration))]
    while len(parents := generations[-1]):
        # Poisson broods are one Poisson total, shared out among the parents at random.
        born = np.concatenate(
            [
                parents[rng.integers(len(parents), size=size)] + rng.exponential(1 / rate, size)
                for size, rate in zip(rng.poisson(branchings * len(parents)), decays, strict=True)
            ]
        )
        generations.append(born[born < duration])
    times = np.concatenate(generations)
    times.sort()
    return times


def _check(
    rate: float, branchings: NDArray[np.float64], decays: NDArray[np.float64], duration: float
) -> None:
    if branchings.shape != decays.shape or decays.ndim != 1 or not len(decays):
        raise InputError("Give one decay for each branching ratio.")
    if not (rate >= 0 and duration >= 0 and (branchings >= 0).all()):
        raise InputError("The background rate, branching and duration must be zero or more.")
    if not (np.isfinite(decays) & (decays > 0)).all():
        raise InputError("Each decay must be a number above zero.")
    if branchings.sum() >= 1:
        raise InputError("The branching ratios must sum to less than 1, or the process explodes.")
    if not rate * duration / (1 - branchings.sum()) <= MAX_EVENTS:
        raise InputError(
            f"That would simulate more than {MAX_EVENTS:,} events. "
            "Lower the background rate or the duration."
        )
