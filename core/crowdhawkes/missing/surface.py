"""How the default background varies over space.

A smooth map of the events gives each cell's prior mean, and a gamma factor lets the cell depart
from it. A corner that is always busy is then background, and is not mistaken for triggering.
"""

import numpy as np
from numpy.random import Generator

from crowdhawkes.missing.overdispersion import draw_overdispersion
from crowdhawkes.missing.region import Floats, Region

BANDWIDTHS = (1, 1.5, 2.5, 4, 7, 12, 20)
"""In cells."""
EVEN_SHARE = 0.02
"""Of the smooth map, so that no part of the region is ruled out."""


def smooth_shares(region: Region, counts: Floats) -> Floats:
    """Each cell's share of the events as the cells around it predict, at the best bandwidth.

    A cell's own events are left out, as they are the data that its factor is fitted to.
    """
    from scipy.ndimage import gaussian_filter

    def around(values: Floats, bandwidth: float) -> Floats:
        raster = np.zeros(region.cells.shape)
        raster.flat[region.squares] = values
        own_weight = gaussian_filter(np.ones((1, 1)), bandwidth, mode="constant").item()
        blurred = gaussian_filter(raster, bandwidth, mode="constant").flat[region.squares]
        return np.maximum(blurred - own_weight * values, 0)

    even = region.area / region.area.sum()
    maps = [even]
    for bandwidth in BANDWIDTHS:
        shares = even * around(counts, bandwidth) / (around(even, bandwidth) + 1e-12) + 1e-9 * even
        maps.append((1 - EVEN_SHARE) * shares / shares.sum() + EVEN_SHARE * even)
    return max(maps, key=lambda shares: counts @ np.log(shares))


class Surface:
    """One chain's state of the variation over space."""

    def __init__(self, prior_shares: Floats, rng: Generator) -> None:
        self.prior_shares = prior_shares
        self.weights = prior_shares
        """The background in each cell, as a multiple of μ. They sum to about 1."""
        self.spread = np.exp(rng.normal(0, 0.5))

    def update(self, counts: Floats, total: float, rng: Generator) -> None:
        """Draw the weights, given background counts and their expected sum for weights of sum 1."""
        expected = total * self.prior_shares
        self.spread = draw_overdispersion(self.spread, 1.0, counts, expected, rng)
        steadiness = self.spread**-2
        factors = rng.standard_gamma(steadiness + counts) / (steadiness + expected)
        self.weights = self.prior_shares * np.maximum(factors, 1e-100)
