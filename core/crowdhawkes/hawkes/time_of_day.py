"""How a topic's reports divide among the hours of the day, and a cell's among the shifts."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from crowdhawkes.hawkes.tally import ALL, Tally, worth

Floats = NDArray[np.float64]

HOUR_PRIOR = 50.0
TOPIC_PRIOR = 12.0
CELL_PRIOR = 15.0
"""How many reports it takes to outweigh the broader pattern: for a topic's hours, for its shifts in
a cell, and for all topics' shifts in a cell."""


def hour_profiles(tally: Tally, day: int) -> Floats:
    """Each hour's share of a day's reports; shaped (topics + 1, 24), with all topics last."""
    counts = tally.by_hour * worth(tally, day)[-1]
    overall = (counts[ALL] + HOUR_PRIOR / 24) / (counts[ALL].sum() + HOUR_PRIOR)
    return (counts + HOUR_PRIOR * overall) / (counts.sum(axis=1, keepdims=True) + HOUR_PRIOR)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def shift_shares(
    by_shift: NDArray, left: float, profiles: Floats, topic: int, shift: int
) -> Floats:
    """The share of a topic's reports that fall in a shift, in each cell of ``by_shift``.

    The cell's own counts, each worth ``left``, are shrunk towards the topic's ``profiles`` over
    the shifts, tilted as all reports in that cell are.
    """
    shares = np.empty(by_shift.shape[1])
    leaning = profiles[topic] / profiles[ALL]
    for cell in range(len(shares)):
        count = tilted = wanted = 0.0
        for other in range(by_shift.shape[2]):
            tilt = CELL_PRIOR * profiles[topic, other]
            tilt += leaning[other] * left * by_shift[ALL, cell, other]
            count += left * by_shift[topic, cell, other]
            tilted += tilt
            wanted += tilt * (other == shift)
        own = left * by_shift[topic, cell, shift]
        shares[cell] = (own * tilted + TOPIC_PRIOR * wanted) / (tilted * (count + TOPIC_PRIOR))
    return shares
