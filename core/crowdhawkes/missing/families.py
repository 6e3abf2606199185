"""Updating the events that nobody recorded, one family at a time.

Lewis simulates a whole gap forwards and tests it against the later records. The more of those
have a parent in the gap, the fewer proposals pass. Here each simulated family has its own test:
it stands unless one of its members would have been recorded. By Poisson thinning that is an exact
draw of every family with no known descendant. The ancestors of known events change as those events
choose new parents, and by a Metropolis–Hastings move of their own.
"""

import numpy as np
from numpy.random import Generator

from crowdhawkes.missing.compiled import compiled, inlined
from crowdhawkes.missing.process import (
    BACKGROUND,
    DROPPED,
    EVENT,
    LOST,
    MISSING,
    EventArray,
    Process,
    background_at,
    piece_at,
)
from crowdhawkes.missing.region import Floats, Region, contains


@compiled
def drop_unanchored(events: EventArray) -> None:
    """Keep only the known events and their ancestors."""
    anchored = np.zeros(len(events), np.bool_)
    for i in range(len(events)):
        if events[i]["source"] >= 0:
            while i != BACKGROUND and not anchored[i]:
                anchored[i] = True
                i = events[i]["parent"]
    for i in range(len(events)):
        if not anchored[i]:
            events[i]["source"] = DROPPED


@compiled
def add_families(
    events: EventArray, process: Process, region: Region, rng: Generator
) -> EventArray:
    """Add the unrecorded families that start from the background or from any of ``events``."""
    first_new, start = len(events), 0
    cumulative = np.cumsum(process.density) * region.side**2
    counts = np.zeros(len(process.rate), np.int64)
    for piece in range(len(counts)):
        if process.recorded[piece] < 1:
            length = process.cuts[piece + 1] - process.cuts[piece]
            counts[piece] = rng.poisson(process.rate[piece] * length * cumulative[-1])
    events = _with_room(events, first_new, counts.sum())
    size = first_new
    for piece in range(len(counts)):
        for _ in range(counts[piece]):
            earliest, latest = process.cuts[piece], process.cuts[piece + 1]
            time, x, y = earliest + rng.random() * (latest - earliest), 0.0, 0.0
            if process.spread:
                square = region.squares[np.searchsorted(cumulative, rng.random() * cumulative[-1])]
                row, column = divmod(square, region.cells.shape[1])
                x = region.west + (column + rng.random()) * region.side
                y = region.south + (row + rng.random()) * region.side
            if time < latest and rng.random() >= process.recorded[piece] and contains(region, x, y):
                _set(events[size], time, x, y, MISSING, BACKGROUND)
                size += 1

    while start < size:  # One generation each time round, until one is empty.
        end, births = size, rng.poisson(process.offspring * (size - start))
        events = _with_room(events, size, births)
        for _ in range(births):
            parent = start + int(rng.random() * (end - start))
            if events[parent]["source"] < MISSING:
                continue
            time, x, y = _near(events[parent], 1 / process.decay, process.spread, rng)
            source = MISSING
            if time >= process.cuts[-1] or not contains(region, x, y):
                source = LOST
            else:
                recorded = process.recorded[piece_at(process.cuts, time)]
                if recorded == 1 or rng.random() < recorded:
                    if parent < first_new:
                        continue
                    source = DROPPED
            _set(events[size], time, x, y, source, parent)
            size += 1
        start = end
    _drop_whole_families(events[:size], first_new)
    return events[:size]


@compiled
def _drop_whole_families(events: EventArray, first_new: int) -> None:
    for i in range(len(events) - 1, first_new - 1, -1):
        if events[i]["source"] == DROPPED and events[i]["parent"] >= first_new:
            events[events[i]["parent"]]["source"] = DROPPED
    for event in events[first_new:]:
        if event["parent"] >= first_new and events[event["parent"]]["source"] == DROPPED:
            event["source"] = DROPPED


@compiled
def move_founders(
    events: EventArray, process: Process, region: Region, rng: Generator
) -> EventArray:
    """For each family, propose a missing parent for its founder, or to do without the founder.

    A forward simulation seldom lands close enough to a known event to become its parent.
    """
    children, heir = np.zeros(len(events) + 1, np.int32), np.zeros(len(events) + 1, np.int32)
    for i, event in enumerate(events):
        children[event["parent"]] += 1
        heir[event["parent"]] = i
    one_child = process.offspring * np.exp(-process.offspring)
    size = len(events)
    first_gap = process.cuts[np.argmax(process.recorded < 1)]
    founders = [
        i
        for i, event in enumerate(events)
        if event["parent"] == BACKGROUND and event["time"] >= first_gap
    ]
    events = _with_room(events, size, len(founders))
    for i in founders:
        adding = rng.random() < 0.5
        if adding:
            child = events[i]
            time, x, y = _near(child, -1 / process.decay, process.spread, rng)
        elif events[i]["source"] == MISSING and children[i] == 1:
            child = events[heir[i]]
            time, x, y = events[i]["time"], events[i]["x"], events[i]["y"]
        else:
            continue
        unseen = 1 - process.recorded[piece_at(process.cuts, time)]
        if not unseen or child["source"] == LOST or time < process.cuts[0]:
            continue
        if not contains(region, x, y):
            continue
        with_parent = one_child * unseen * background_at(process, region, time, x, y)
        without = background_at(process, region, child["time"], child["x"], child["y"])
        if adding and rng.random() * without < with_parent:
            _set(events[size], time, x, y, MISSING, BACKGROUND)
            child["parent"] = size
            size += 1
        elif not adding and rng.random() * with_parent < without:
            events[i]["source"], child["parent"] = DROPPED, BACKGROUND
    return events[:size]


@compiled
def share_inside(events: EventArray, end: float) -> float:
    """The share of offspring before the end that fell inside the region."""
    inside = outside = 0
    for event in events:
        inside += event["source"] >= MISSING and event["parent"] != BACKGROUND
        outside += event["source"] == LOST and event["time"] < end
    return (inside + 1) / (inside + outside + 1)


@compiled
def anchored_time(process: Process, offspring: float) -> Floats:
    """For each piece, the integral of the chance that a family founded then has a known member.

    That chance is q = 1 − (1 − recorded)·exp(−αu), where u is its mean over the delay to an
    offspring. Backwards in time u′ = β(q − u), which the midpoint rule solves.
    """
    total, u = np.zeros(len(process.rate)), 0.0
    for piece in range(len(total) - 1, -1, -1):
        left, unseen = process.cuts[piece + 1] - process.cuts[piece], 1 - process.recorded[piece]
        while left > 0:
            q = 1 - unseen * np.exp(-offspring * u)
            step = min(left, 0.1 / process.decay) if unseen and abs(q - u) > 1e-9 else left
            halfway = q + (u - q) * np.exp(-process.decay * step / 2)
            q = 1 - unseen * np.exp(-offspring * halfway)
            u = q + (u - q) * np.exp(-process.decay * step)
            total[piece] += q * step
            left -= step
    return total


@compiled
def _near(
    event: np.void, delay: float, spread: float, rng: Generator
) -> tuple[float, float, float]:
    time = event["time"] + delay * rng.standard_exponential()
    if not spread:
        return time, 0.0, 0.0
    east, north = rng.standard_normal(), rng.standard_normal()
    return time, event["x"] + spread * east, event["y"] + spread * north


@inlined
def _set(event: np.void, time: float, x: float, y: float, source: int, parent: int) -> None:
    event["time"], event["x"], event["y"] = time, x, y
    event["source"], event["parent"] = source, parent


@compiled
def _with_room(events: EventArray, size: int, more: int) -> EventArray:
    if size + more <= len(events):
        return events
    roomier = np.empty(2 * (size + more), EVENT)
    for i in range(size):
        roomier[i] = events[i]
    return roomier
