"""Simulated weekly releases, for measuring how often a change is announced."""

from typing import NamedTuple

import numpy as np

from crowdhawkes.live.privacy import COUNT_SCALE, COUNT_VARIANCE
from crowdhawkes.live.trends import find_changes

BASELINE, WATCHED = 26, 6


class Shares(NamedTuple):
    first_topic: float
    any_topic: float


def released(rate, rng, dispersion=1):
    """Counts with the releases' noise, drawn here so that it can be seeded."""
    if dispersion > 1:
        rate = rng.gamma(rate / (dispersion - 1), dispersion - 1)
    up, down = rng.geometric(1 - np.exp(-1 / COUNT_SCALE), (2, *rate.shape))
    return (rng.poisson(rate) + up - down).astype(float)


def announced(runs, topics, later, rate=2, dispersion=1):
    """How often six weekly looks announce a change, once the first topic's rate is ``later``."""
    rng, rates = np.random.default_rng(0), np.full((BASELINE + WATCHED, topics), float(rate))
    rates[BASELINE:, 0] = later
    found = []
    for _ in range(runs):
        counts = released(rates, rng, dispersion)
        looks = (counts[: BASELINE + week + 1] for week in range(WATCHED))
        changes = [change for seen in looks for change in find_changes(seen, COUNT_VARIANCE)]
        first = any(c.series == 0 and (c.rising or later <= rate) for c in changes)
        found.append((first, bool(changes)))
    return Shares(*np.mean(found, axis=0))
