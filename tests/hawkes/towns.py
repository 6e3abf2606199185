"""Small simulated inputs for the forecasters' tests."""

import numpy as np

from crowdhawkes.hawkes.events import Events
from crowdhawkes.space.grid import Grid

FIRST = 19_723
"""Monday 1 January 2024."""


def square(side=12, mask=None):
    edges = np.linspace(0, 0.01, side + 1)
    return Grid(edges, edges, np.ones((side, side), bool) if mask is None else mask, 150)


TOWN = square(mask=np.add.outer(np.arange(12), np.arange(12)) > 2)


def at(time, x, y, topic=0, grid=TOWN):
    time, x, y, topic = (np.array(a, float).ravel() for a in np.broadcast_arrays(time, x, y, topic))
    events = Events(FIRST + time, topic.astype(np.int32), grid.cell_at(x, y), x, y)
    return events[np.argsort(events.time, kind="stable")]


def scattered(n, days, seed=0, topics=2, grid=TOWN):
    """Half of them around one spot, and the rest anywhere, even outside the study area."""
    random = np.random.default_rng(seed)
    spread = np.where(random.random(n) < 0.5, 0.4, 4)
    x, y = random.normal(6.5, spread, (2, n))
    return at(random.uniform(0, days, n), x, y, random.integers(topics, size=n), grid)


def joined(*parts):
    events = Events(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))
    return events[np.argsort(events.time, kind="stable")]


NOTHING = scattered(0, 1)
