"""How the default background varies over space.

A smooth map of the events gives each cell's prior mean, and a gamma factor lets the cell depart
from it. A corner that is always busy is then background, and is not mistaken for triggering.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from crowdhawkes.missing.overdispersion import draw_overdispersion
from crowdhawkes.missing.region import Floats, Region

BANDWIDTHS = (1, 1.5, 2.5, 4, 7, 12, 20)
"""In cells."""
EVEN_SHARE = 0.02
"""Of the smooth map, so that no part of the region is ruled out."""


class Drag(NamedTuple):
    stretch: Floats
    """What each cell's factor is multiplied by."""
    log_density: float
    score: Floats
    information: Floats
    """With the two before it, what that adds to the posterior apart from the events' terms."""


def smooth_shares(region: Region, counts: NDArray) -> Floats:
    """Each cell's share of the events as the cells around it predict, at the best bandwidth.

    A cell's own events are left out, as they are the data that its factor is fitted to.
    """
    from scipy.ndimage import gaussian_filter

    def around(values: NDArray, bandwidth: float) -> Floats:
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
    best = max(maps, key=lambda shares: counts @ np.log(shares))
    # A shopping centre can have a hundred times its surroundings, far out in a gamma's tail.
    return np.maximum(best, (counts - 5) / counts.sum() / 2)


class Surface:
    """One chain's state of the variation over space.

    In a busy cell, more triggering means less background, so neither can move far while the other
    is held. A step of the parameters therefore drags each cell's factor along: its log changes by
    ``slopes`` times the step, which is a shear and so needs no Jacobian.
    """

    def __init__(self, prior_shares: Floats, rng: Generator) -> None:
        self.prior_shares = prior_shares
        self.factors = np.ones(len(prior_shares))
        self.spread = np.exp(rng.normal(0, 0.5))
        self.slopes = np.zeros((4, len(prior_shares)))

    @property
    def weights(self) -> Floats:
        """The background in each cell, as a multiple of μ. They sum to about 1."""
        return self.prior_shares * self.factors

    def update(self, counts: NDArray, total: float, rng: Generator) -> None:
        """Draw the factors, given background counts and their expected sum for weights of sum 1."""
        expected = total * self.prior_shares
        self.spread = draw_overdispersion(self.spread, 1.0, counts, expected, rng)
        steadiness = self.spread**-2
        factors = rng.standard_gamma(steadiness + counts) / (steadiness + expected)
        self.factors = np.maximum(factors, 1e-100)

    def adapt(self, cells: NDArray[np.int32], scores: Floats) -> None:
        """Move the slopes towards those at which each cell's own events are fitted no worse.

        ``scores`` are the derivatives of each event's log intensity; the first is also its cell's.
        """
        shared = np.array(
            [np.bincount(cells, scores[0] * row, len(self.factors)) for row in scores]
        )
        self.slopes += 0.3 * (-shared / (shared[0] + self.spread**-2) - self.slopes)

    def drag(self, change: Floats, total: float) -> Drag:
        """What follows from a step of the parameters, after which ``total`` is expected."""
        steadiness, log_stretch = self.spread**-2, change @ self.slopes
        stretch = np.exp(log_stretch)
        more_events = total * self.weights @ (stretch - 1)
        density = steadiness * (log_stretch.sum() - self.factors @ stretch) - more_events
        pull = steadiness - (steadiness * self.factors + total * self.weights) * stretch
        score = self.slopes @ pull
        score[0] -= more_events
        information = steadiness * self.slopes @ self.slopes.T
        # Busy cells have both large factors and steep slopes, which curves μ more than on average.
        information[0, 0] += max(
            steadiness * (1 - self.factors * stretch) @ (1 + 2 * self.slopes[0]), 0
        )
        return Drag(stretch, density, score, information)
