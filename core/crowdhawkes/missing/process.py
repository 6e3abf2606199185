"""What the sampler's kernels share: the array of events, and the process that they come from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.missing.compiled import compiled, inlined
from crowdhawkes.missing.region import Floats, Region, cell_at

EVENT = np.dtype([("time", "f8"), ("x", "f8"), ("y", "f8"), ("source", "i4"), ("parent", "i4")])
"""``source`` is a known event's index, or one of the three values below."""
MISSING = -1
"""It happened in a gap and was not recorded."""
LOST = -2
"""An offspring that fell outside the region or after the end, and so has none of its own.

Sampling these spares the likelihood an integral over the polygon, and is exact at any edge.
"""
DROPPED = -3
"""No longer part of the state."""
BACKGROUND = -1
"""The ``parent`` of an event that nothing triggered."""

EventArray = NDArray[np.void]


class Process(NamedTuple):
    """A Hawkes process, with time cut into pieces at every step of its background and gap's edge.

    Its intensity is Lewis's Eq. 2, with ``rate × density`` for μ, ``offspring`` for α, ``decay``
    for β and ``spread`` for σ. A temporal model has no spread, and one cell of area 1.
    """

    cuts: Floats
    rate: Floats
    """Background events per unit of time, in each piece."""
    recorded: Floats
    """The chance that an event is recorded, in each piece: 1, except in a gap."""
    density: Floats
    """Of background events per unit of area, in each cell. It integrates to 1."""
    offspring: float
    decay: float
    spread: float


@inlined
def piece_at(cuts: Floats, time: float) -> int:
    """The piece that holds a time, or the nearer end's."""
    piece, size = 0, len(cuts) - 1
    even = int(size * (time - cuts[0]) / (cuts[-1] - cuts[0]))  # Right whenever pieces are days.
    if 0 <= even < size and cuts[even] <= time < cuts[even + 1]:
        return even
    while size > 1:
        half = size // 2
        piece += half * (cuts[piece + half] <= time)
        size -= half
    return piece


@inlined
def background_at(process: Process, region: Region, time: float, x: float, y: float) -> float:
    return process.rate[piece_at(process.cuts, time)] * process.density[cell_at(region, x, y)]


@compiled
def background_of(
    events: EventArray, process: Process, region: Region
) -> tuple[Floats, NDArray[np.int32]]:
    """The background's intensity at each event, and its cell. The events must be in order."""
    intensity, cells, piece = np.empty(len(events)), np.empty(len(events), np.int32), 0
    for i, event in enumerate(events):
        while piece < len(process.rate) - 1 and process.cuts[piece + 1] <= event["time"]:
            piece += 1
        cells[i] = cell_at(region, event["x"], event["y"])
        intensity[i] = process.rate[piece] * process.density[cells[i]]
    return intensity, cells


@compiled
def count_by_piece(events: EventArray, cuts: Floats) -> Floats:
    """Rows of known, missing and background events in each piece."""
    counts = np.zeros((3, len(cuts) - 1))
    for event in events:
        if event["source"] >= MISSING:
            piece = piece_at(cuts, event["time"])
            counts[int(event["source"] == MISSING), piece] += 1
            counts[2, piece] += event["parent"] == BACKGROUND
    return counts


@compiled
def tally_background(events: EventArray, tally: Floats) -> None:
    """Add one for each known event that has no parent."""
    for event in events:
        if event["source"] >= 0:
            tally[event["source"]] += event["parent"] == BACKGROUND


def in_order(events: EventArray) -> tuple[EventArray, int]:
    """Known and missing events by time, then the lost ones; and how many come before the lost."""
    key, alive, kept = _sort_key(events)
    return _gather(events, key.argsort(kind="stable")[:kept]), alive


@compiled
def _sort_key(events: EventArray) -> tuple[Floats, int, int]:
    key, lost, dropped = np.empty(len(events)), 0, 0
    for i, event in enumerate(events):
        is_lost, is_dropped = event["source"] == LOST, event["source"] == DROPPED
        key[i] = np.inf if is_dropped else 1e308 if is_lost else event["time"]
        lost, dropped = lost + is_lost, dropped + is_dropped
    return key, len(events) - lost - dropped, len(events) - dropped


@compiled
def _gather(events: EventArray, order: NDArray[np.intp]) -> EventArray:
    position = np.empty(len(events) + 1, np.int32)
    position[BACKGROUND] = BACKGROUND
    for new, old in enumerate(order):
        position[old] = new
    gathered = np.empty(len(order), EVENT)
    for new, old in enumerate(order):
        gathered[new] = events[old]
        gathered[new]["parent"] = position[events[old]["parent"]]
    return gathered
