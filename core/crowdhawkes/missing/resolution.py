"""What tied times and places say about how finely they were recorded."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.missing.region import Floats

SNAPPED_SHARE = 0.05
"""Places count as snapped once this share of events repeat an earlier event's place."""
BEYOND_CHANCE = 3
"""Identical rows are one event once they are this many times commoner than chance allows."""


def time_resolution_of(time: Floats, duration: float) -> float:
    """The least step between times if any are tied, and otherwise 0."""
    distinct = np.unique(time)
    return float(np.diff(distinct).min(initial=duration)) if len(distinct) < len(time) else 0.0


def place_resolution_of(time: Floats, places: Floats) -> float:
    """The usual distance between neighbouring places if they recur, and otherwise 0."""
    distinct = pd.DataFrame(places).drop_duplicates().to_numpy()
    if len(distinct) > (1 - SNAPPED_SHARE) * (_group(time, places).max() + 1) or len(distinct) < 2:
        return 0.0
    from scipy.spatial import KDTree

    return float(np.median(KDTree(distinct).query(distinct, k=[2])[0]))


def repeats_of(time: Floats, places: Floats | None, share_of_period: float) -> NDArray[np.intp]:
    """Each row's event, where rows that are one event filed several times have the same number.

    Fitted as offspring, such rows would drive the delay and the spread to zero. Where times and
    places are so coarse that rows coincide by chance, each is its own event.
    """
    event = _group(time, places)
    sizes = np.bincount(event)
    by_place = np.bincount(_group(np.zeros(len(time)), places))
    by_chance = share_of_period * (by_place @ (by_place - 1.0))
    return event if sizes @ (sizes - 1.0) > BEYOND_CHANCE * by_chance else np.arange(len(time))


def _group(time: Floats, places: Floats | None) -> NDArray[np.intp]:
    rows = pd.DataFrame(time if places is None else np.column_stack([time, places]))
    return rows.groupby(list(rows), sort=False).ngroup().to_numpy()
