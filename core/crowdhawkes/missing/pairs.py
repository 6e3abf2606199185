"""Listing the pairs of events that are close in both time and space."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.missing.compiled import compiled
from crowdhawkes.missing.process import EventArray
from crowdhawkes.missing.region import Floats

REACH = 9.0
"""Pairs are listed until the kernel has fallen by exp(−REACH), which leaves 0.1% of its mass."""

Singles = NDArray[np.float32]


class Pairs(NamedTuple):
    """Event ``i``'s possible parents are entries ``first[i]`` to ``first[i + 1]``."""

    first: NDArray[np.int64]
    parent: NDArray[np.int32]
    delay: Singles
    """Times ``decay``."""
    distance: Singles
    """Squared, halved, and times ``precision``."""
    decay: float
    precision: float


def close_pairs(events: EventArray, decay: float, precision: float, room: int) -> Pairs:
    """The pairs within reach of any kernel that is at least this tight. ``room`` is a guess."""
    scaled = _in_kernel_units(events, decay, precision)
    while True:
        # NumPy's arrays, unlike numba's, sit on huge pages and are quick to touch the first time.
        parent, apart = (
            np.empty(room + len(events), np.int32),
            np.empty((2, room + len(events)), np.float32),
        )
        first = _list_pairs(scaled, room, parent, apart[0], apart[1])
        if first[-1] <= room:
            return Pairs(
                first, parent, apart[0, : first[-1]], apart[1, : first[-1]], decay, precision
            )
        room = first[-1]


@compiled
def _in_kernel_units(events: EventArray, decay: float, precision: float) -> Floats:
    scaled, shrink = np.empty((3, len(events))), np.sqrt(precision / 2)
    for i, event in enumerate(events):
        scaled[0, i], scaled[1, i], scaled[2, i] = (
            decay * event["time"],
            shrink * event["x"],
            shrink * event["y"],
        )
    return scaled


@compiled
def _list_pairs(
    scaled: Floats, room: int, parent: NDArray[np.int32], delay: Singles, distance: Singles
) -> NDArray[np.int64]:
    """Fill in the pairs if there is room, and count them either way."""
    time, x, y = scaled[0], scaled[1], scaled[2]
    west, south, count = x.min(), y.min(), len(time)
    width, height = x.max() - west, y.max() - south
    side = max(np.sqrt(REACH), (width + height) / np.sqrt(count) / 4)
    columns, rows = int(width / side) + 3, int(height / side) + 3
    # Each bucket lists the events so far in it and on either side, so three cover a neighbourhood.
    bucket, ends = np.empty(count, np.int64), np.zeros(rows * columns + 1, np.int64)
    for i in range(count):
        bucket[i] = int((y[i] - south) / side + 1) * columns + int((x[i] - west) / side + 1)
        for near in range(bucket[i], bucket[i] + 3):
            ends[near] += 1
    ends = np.cumsum(ends)
    starts, listed = ends.copy(), np.empty((3 * count, 4))

    first = np.zeros(count + 1, np.int64)
    for i in range(count):
        start = min(first[i], room)
        slot, now, east, north = np.uint64(start), time[i], x[i], y[i]
        for near in range(bucket[i] - columns, bucket[i] + columns + 1, columns):
            while starts[near] < ends[near] and listed[starts[near], 0] < now - REACH:
                starts[near] += 1
            for k in range(np.uint64(starts[near]), np.uint64(ends[near])):
                wait, square = (
                    now - listed[k, 0],
                    (east - listed[k, 1]) ** 2 + (north - listed[k, 2]) ** 2,
                )
                # Written every time and kept only if close, as a branch here costs more.
                parent[slot], delay[slot], distance[slot] = listed[k, 3], wait, square
                slot += np.uint64(wait + square < REACH)
        first[i + 1] = first[i] + np.int64(slot) - start
        for near in range(bucket[i] - 1, bucket[i] + 2):
            k = ends[near]
            listed[k, 0], listed[k, 1], listed[k, 2], listed[k, 3] = now, east, north, i
            ends[near] += 1
    return first
