"""How a topic's reports divide among the hours of the day, and a cell's among the shifts."""

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.hawkes.kernels import kernel
from crowdhawkes.hawkes.tally import Tally, worth

Floats = NDArray[np.float64]

HOUR_PRIOR = 50.0
TOPIC_PRIOR = 25.0
CELL_PRIOR = 40.0
"""How many reports it takes to outweigh the broader pattern: for a topic's hours, for its shifts in
a cell, and for all topics' shifts in a cell."""


def hour_profiles(tally: Tally, day: int) -> Floats:
    """Each hour's share of a day's reports; shaped (topics + pools, 24)."""
    counts = tally.by_hour * worth(tally, day)[-1]
    sizes = counts.sum(axis=1, keepdims=True) + HOUR_PRIOR
    overall = ((counts + HOUR_PRIOR / 24) / sizes)[tally.pools]
    return (counts + HOUR_PRIOR * overall) / sizes


@kernel
def shift_shares(
    by_shift: NDArray, left: float, profiles: Floats, topic: int, pool: int, shift: int
) -> Floats:
    """The share of a topic's reports that fall in a shift, in each cell of ``by_shift``.

    The cell's own counts, each worth ``left``, are shrunk towards the topic's ``profiles`` over
    the shifts, tilted as its ``pool`` is in that cell.
    """
    shares = np.empty(by_shift.shape[1])
    for cell in range(len(shares)):
        count = tilted = wanted = 0.0
        for other in range(by_shift.shape[2]):
            tilt = CELL_PRIOR * profiles[topic, other]
            tilt += (
                profiles[topic, other] / profiles[pool, other] * left * by_shift[pool, cell, other]
            )
            count += left * by_shift[topic, cell, other]
            tilted += tilt
            wanted += tilt * (other == shift)
        own = left * by_shift[topic, cell, shift]
        shares[cell] = (own * tilted + TOPIC_PRIOR * wanted) / (tilted * (count + TOPIC_PRIOR))
    return shares
