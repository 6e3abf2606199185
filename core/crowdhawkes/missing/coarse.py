"""Moving each known event within what its record leaves open: a day, an hour, a block, a town."""

import numpy as np
from numpy.random import Generator

from crowdhawkes.missing.compiled import compiled
from crowdhawkes.missing.process import BACKGROUND, EventArray, Process, piece_at
from crowdhawkes.missing.region import Floats, Region, cell_at, contains


@compiled
def move_times(
    events: EventArray, known: EventArray, width: Floats, process: Process, rng: Generator
) -> None:
    """A Metropolis step for each time, given its relatives. Parents come first in ``events``."""
    children, first_child = np.zeros(len(events) + 1), np.full(len(events) + 1, process.cuts[-1])
    for event in events:
        children[event["parent"]] += 1
        first_child[event["parent"]] = min(first_child[event["parent"]], event["time"])
    for i, event in enumerate(events):
        source, parent = event["source"], event["parent"]
        if source < 0:
            continue
        time = known[source]["time"] + rng.random() * width[source]
        if time >= first_child[i] or (parent != BACKGROUND and time <= events[parent]["time"]):
            continue
        old, new = piece_at(process.cuts, event["time"]), piece_at(process.cuts, time)
        before, after = process.recorded[old], process.recorded[new]
        if parent == BACKGROUND:
            before, after = before * process.rate[old], after * process.rate[new]
        pull = children[i] - (parent != BACKGROUND)
        if rng.random() * before < after * np.exp(process.decay * pull * (time - event["time"])):
            event["time"] = time


@compiled
def move_places(
    events: EventArray,
    known: EventArray,
    width: float,
    process: Process,
    region: Region,
    rng: Generator,
) -> None:
    """The same for each place, within a square around the recorded one."""
    children = np.zeros((len(events) + 1, 3))  # Their number, and the sums of their x and y.
    for event in events:
        children[event["parent"], 0] += 1
        children[event["parent"], 1] += event["x"]
        children[event["parent"], 2] += event["y"]
    for i, event in enumerate(events):
        source, parent = event["source"], event["parent"]
        if source < 0:
            continue
        x = known[source]["x"] + (rng.random() - 0.5) * width
        y = known[source]["y"] + (rng.random() - 0.5) * width
        if not contains(region, x, y):
            continue
        relatives, sum_x, sum_y = children[i, 0], children[i, 1], children[i, 2]
        before = after = 1.0
        if parent == BACKGROUND:
            before = process.density[cell_at(region, event["x"], event["y"])]
            after = process.density[cell_at(region, x, y)]
        else:
            relatives += 1
            sum_x, sum_y = sum_x + events[parent]["x"], sum_y + events[parent]["y"]
        closer = (x - event["x"]) * (sum_x - relatives * (x + event["x"]) / 2)
        closer += (y - event["y"]) * (sum_y - relatives * (y + event["y"]) / 2)
        if rng.random() * before < after * np.exp(closer / process.spread**2):
            event["x"], event["y"] = x, y
