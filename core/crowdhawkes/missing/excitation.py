"""How strongly earlier events excite each event, and which of them was its parent.

Both cost the same per event however long the series: in time alone by a recursion, and in space
and time by listing only the pairs that are close in both.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.random import Generator
from numpy.typing import NDArray

from crowdhawkes.missing.process import BACKGROUND, EventArray
from crowdhawkes.missing.region import Floats

REACH = 9.0
"""Pairs are listed at least until the kernel has fallen by exp(−REACH): 99.9% of its mass."""


class Pairs(NamedTuple):
    """Event ``i``'s possible parents are entries ``first[i]`` to ``first[i + 1]``."""

    first: NDArray[np.int64]
    parent: NDArray[np.int32]
    apart: NDArray[np.float32]
    """Rows of the delay times ``decay``, and half the squared distance times ``precision``."""
    decay: float
    precision: float


NO_PAIRS = Pairs(
    np.empty(0, np.int64), np.empty(0, np.int32), np.empty((0, 2), np.float32), 0.0, 0.0
)


@njit(cache=True, nogil=True)
def close_pairs(events: EventArray, decay: float, precision: float, room: int) -> Pairs:
    """The pairs within reach of any kernel that is at least this tight. ``room`` is a guess."""
    west, east, south, north = np.inf, -np.inf, np.inf, -np.inf
    for event in events:
        west, east = min(west, event["x"]), max(east, event["x"])
        south, north = min(south, event["y"]), max(north, event["y"])
    side = max(
        np.sqrt(2 * REACH / precision), (east - west + north - south) / len(events) ** 0.5 / 4
    )
    columns = int((east - west) / side) + 3
    # Each bucket lists the events so far in it and on either side, so three cover a neighbourhood.
    bucket, ends = (
        np.empty(len(events), np.int64),
        np.zeros(columns * (int((north - south) / side) + 3) + 1, np.int64),
    )
    for i, event in enumerate(events):
        bucket[i] = int((event["y"] - south) / side + 1) * columns + int(
            (event["x"] - west) / side + 1
        )
        for column in range(-1, 2):
            ends[bucket[i] + column + 1] += 1
    ends = np.cumsum(ends)
    starts, listed = ends.copy(), np.empty(3 * len(events), np.int32)

    while True:
        first = np.zeros(len(events) + 1, np.int64)
        parent, apart, size = np.empty(room + 1, np.int32), np.empty((room + 1, 2), np.float32), 0
        for i, event in enumerate(events):
            for near in range(bucket[i] - columns, bucket[i] + columns + 1, columns):
                for k in range(ends[near] - 1, starts[near] - 1, -1):
                    other = events[listed[k]]
                    delay = decay * (event["time"] - other["time"])
                    if delay > REACH:
                        break
                    distance = half_square(event, other) * precision
                    slot = min(size, room)
                    parent[slot], apart[slot, 0], apart[slot, 1] = listed[k], delay, distance
                    size += delay + distance < REACH
            first[i + 1] = size
            for near in range(bucket[i] - 1, bucket[i] + 2):
                listed[ends[near]] = i
                ends[near] += 1
        if size <= room:
            return Pairs(first, parent[:size], apart[:size], decay, precision)
        room, ends = size, starts.copy()


@njit(cache=True, nogil=True)
def half_square(event: np.void, other: np.void) -> float:
    return ((event["x"] - other["x"]) ** 2 + (event["y"] - other["y"]) ** 2) / 2


@njit(cache=True, nogil=True)
def excitation_in_time(events: EventArray, decay: float) -> Floats:
    """Per event: the kernel summed over earlier events, and that sum's derivative in log β."""
    sums = np.zeros((len(events), 2))
    total = weighted = 0.0
    for i in range(1, len(events)):
        delay = decay * (events[i]["time"] - events[i - 1]["time"])
        fade = np.exp(-delay)
        total, weighted = fade * (total + decay), fade * (weighted + delay * (total + decay))
        sums[i, 0], sums[i, 1] = total, total - weighted
    return sums


def kernel_of(pairs: Pairs, decay: float, precision: float) -> NDArray[np.float32]:
    """The kernel at each pair, as a share of its peak. NumPy's ``exp`` is the faster by far."""
    exponent = pairs.apart @ np.float32([-decay / pairs.decay, -precision / pairs.precision])
    return np.exp(np.maximum(exponent, -60, out=exponent), out=exponent)


@njit(cache=True, nogil=True, fastmath=True)
def excitation_in_space(
    pairs: Pairs, kernel: NDArray[np.float32], decay: float, precision: float
) -> Floats:
    """As in time, and the derivative in the log of the precision 1/σ²."""
    sums = np.empty((len(pairs.first) - 1, 3))
    peak = decay * precision / (2 * np.pi)
    for i in range(len(sums)):
        total = delay = distance = 0.0
        for k in range(pairs.first[i], pairs.first[i + 1]):
            total += kernel[k]
            delay += kernel[k] * pairs.apart[k, 0]
            distance += kernel[k] * pairs.apart[k, 1]
        sums[i, 0] = peak * total
        sums[i, 1] = peak * (total - delay * decay / pairs.decay)
        sums[i, 2] = peak * (total - distance * precision / pairs.precision)
    return sums


@njit(cache=True, nogil=True)
def draw_parents_in_time(
    events: EventArray, chance: Floats, sums: Floats, decay: float, rng: Generator
) -> None:
    """Lewis's Gibbs step for Y, given each event's ``chance`` of being triggered.

    Event j and all before it add (sums[j] + β)·exp(−β(tᵢ − tⱼ)) to event i's sum. That rises
    with j, so the parent is found by a search that gallops backwards.
    """
    for i, event in enumerate(events):
        draw = rng.random()
        if draw >= chance[i]:
            event["parent"] = BACKGROUND
            continue
        target = sums[i, 0] * draw / chance[i]
        parent, too_early, stride = i - 1, -1, 1
        while parent - too_early > 1:
            j = max(parent - stride, (parent + too_early) // 2)
            if (sums[j, 0] + decay) * np.exp(decay * (events[j]["time"] - event["time"])) > target:
                parent, stride = j, 2 * stride
            else:
                too_early = j
        event["parent"] = parent


@njit(cache=True, nogil=True)
def draw_parents_in_space(
    events: EventArray, chance: Floats, pairs: Pairs, kernel: NDArray[np.float32], rng: Generator
) -> None:
    for i, event in enumerate(events):
        event["parent"], draw = BACKGROUND, rng.random()
        if draw < chance[i]:
            left = kernel[pairs.first[i] : pairs.first[i + 1]].sum() * draw / chance[i]
            for k in range(pairs.first[i], pairs.first[i + 1]):
                event["parent"] = pairs.parent[k]
                left -= kernel[k]
                if left < 0:
                    break
