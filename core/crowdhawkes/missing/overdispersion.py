"""How much more than Poisson counts vary about what was expected of them."""

import numpy as np
from numpy.random import Generator

from crowdhawkes.missing.region import Floats


def random_stride(rng: Generator, shortest: float, longest: float) -> float:
    """A random-walk step whose length is log-uniform, so that it suits posteriors of any width."""
    draw = rng.uniform(-1, 1)
    return float(np.sign(draw) * shortest * (longest / shortest) ** abs(draw))


def draw_overdispersion(
    spread: float, typical: float, counts: Floats, expected: Floats, rng: Generator
) -> float:
    """Update the sd of gamma factors of mean 1, one to each count, with the factors summed out.

    Its prior is log-normal about ``typical``, within a factor of e.
    """
    # Γ(k + n) / Γ(k) is a product of n terms, and many counts share each of them.
    at_least = np.bincount(counts.astype(np.intp))[:0:-1].cumsum()[::-1]
    ranks = np.arange(len(at_least))

    def log_posterior(spread: float) -> float:
        variance = spread**2
        fit = at_least @ np.log1p(ranks * variance)
        fit -= (counts + 1 / variance) @ np.log1p(expected * variance)
        return fit - np.log(spread / typical) ** 2 / 2

    current = log_posterior(spread)
    for _ in range(6):
        proposal = spread * np.exp(random_stride(rng, 0.02, 2))
        if (new := log_posterior(proposal)) - current > -rng.standard_exponential():
            spread, current = proposal, new
    return spread
