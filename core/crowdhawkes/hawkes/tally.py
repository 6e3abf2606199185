"""Decayed counts of reports by place and topic: all that the ``online`` rule keeps of them.

A report counts partly as a *first* and partly as a *repeat*, by how many of its topic its spot has
had. Repeats mark an address that will go on producing reports, and firsts mark a risky area. Kept
together, one busy address would make all its neighbours look hot.
"""

from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.kernels import inner, kernel
from crowdhawkes.space.grid import Grid

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]

SIDE = 3
"""A cell is ``SIDE`` × ``SIDE`` spots."""
SPOTS = SIDE * SIDE
SCALES = 4
LAYERS = 2 * SCALES
"""Firsts at each timescale, fastest first, and then repeats."""
SLOW_FIRSTS, SLOW_REPEATS = SCALES - 1, LAYERS - 1
MOST_DOUBLINGS = 80


class Neighbourhoods(NamedTuple):
    """Coarse lattices of nodes. A cell is shared bilinearly among the four nodes around it."""

    nodes: NDArray[np.int32]
    """Shaped (cells, lattices, 4), and numbered on from the last cell."""
    shares: Singles
    area: Floats
    """In cells, for each cell and then each node."""

    def __deepcopy__(self, memo: dict) -> "Neighbourhoods":
        return self


@lru_cache(maxsize=4)
def neighbourhoods(grid: Grid, spacings: tuple[float, ...]) -> Neighbourhoods:
    spacing = np.array(spacings)[:, None]
    x, y = ((line[:, None, None] + 0.5) / spacing for line in (grid.columns, grid.rows))
    column, row = np.floor(x) + np.array([0, 1, 0, 1]), np.floor(y) + np.array([0, 0, 1, 1])
    shares = ((1 - abs(x - column)) * (1 - abs(y - row))).astype(np.float32)
    lattice = np.arange(len(spacings))[:, None]
    labels = (lattice * (row.max() + 1) + row) * (column.max() + 1) + column
    nodes = grid.n_cells + np.unique(labels, return_inverse=True)[1].astype(np.int32)
    area = np.bincount(nodes.ravel(), shares.ravel()).astype(np.float64) + 1e-30
    area[: grid.n_cells] = 1
    return Neighbourhoods(nodes, shares, area)


def pools(domain: Domain) -> NDArray:
    """For each topic, the row that stands for all topics in its forecast; then those rows.

    The first such row leaves out the unshared topics. If there are any, a second counts everything
    and serves them. So a report is added to its topic's row, its pool's and any after that.
    """
    unshared = np.isin(np.arange(domain.n_topics), domain.unshared)
    return domain.n_topics + np.concatenate([unshared, np.arange(1 + unshared.any())])


def spot_of(x: Floats, y: Floats, side: int = SIDE) -> NDArray[np.int64]:
    """Where in its cell each position is, counted row by row from the south-west."""
    column, row = (((along - np.floor(along)) * side).astype(np.int64) for along in (x, y))
    return row * side + column


class Tally(NamedTuple):
    """Counts as they were worth on day ``epoch``.

    Each new report is inflated to make up for the time since, so a passing day costs nothing.
    """

    counts: Singles
    """Shaped (topics + pools, cells + nodes, ``LAYERS``)."""
    totals: Floats
    """Over all cells; shaped (topics + pools, ``LAYERS``)."""
    by_spot: Singles
    """Shaped (pools, cells, ``SPOTS``). This and the next two fade at the slowest scale."""
    by_shift: Singles
    """Shaped (topics + pools, cells, shifts), with no shifts if the data has no hours."""
    by_hour: Floats
    """Shaped (topics + pools, 24)."""
    exposure: Floats
    """The observed days in each layer's memory, as of the last step."""
    epoch: NDArray[np.int64]
    half_lives: Floats
    pools: NDArray[np.int64]

    @classmethod
    def blank(cls, domain: Domain, places: int, half_lives: tuple[float, ...]) -> Self:
        rows, cells = len(pools(domain)), domain.grid.n_cells
        return cls(
            counts=np.zeros((rows, places, LAYERS), np.float32),
            totals=np.zeros((rows, LAYERS)),
            by_spot=np.zeros((rows - domain.n_topics, cells, SPOTS), np.float32),
            by_shift=np.zeros((rows, cells, len(domain.shifts) * domain.has_hours), np.float32),
            by_hour=np.zeros((rows, 24)),
            exposure=np.zeros(LAYERS),
            epoch=np.array([domain.first_day]),
            half_lives=np.array(half_lives * 2, np.float64),
            pools=pools(domain),
        )


class Batch(NamedTuple):
    """Reports, sorted by these columns in turn."""

    day: NDArray[np.int64]
    """The day that each one's step starts on."""
    topic: NDArray[np.int64]
    cell: NDArray[np.int64]
    spot: NDArray[np.int64]
    hour: NDArray[np.int64]
    shift: NDArray[np.int64]


@kernel
def worth(tally: Tally, day: int) -> Floats:
    """What a stored count in each layer is worth on a day."""
    left = np.empty(LAYERS)
    for layer in range(LAYERS):
        left[layer] = np.exp2((tally.epoch[0] - day) / tally.half_lives[layer])
    return left


@inner
def observe(tally: Tally, days: int, share: float) -> None:
    """Let days pass, of which a ``share`` was observed."""
    for layer in range(LAYERS):
        kept = np.exp2(-1 / tally.half_lives[layer])
        for _ in range(days):
            tally.exposure[layer] = kept * (tally.exposure[layer] + share)


@inner
def add(
    tally: Tally,
    around: Neighbourhoods,
    batch: Batch,
    start: int,
    credit: Floats,
    familiar: float,
) -> None:
    """Count reports of one step, from ``start`` on, each for its ``credit``.

    A report is half a repeat once its spot has had ``familiar`` others.
    """
    day = batch.day[start]
    if day - tally.epoch[0] > MOST_DOUBLINGS * tally.half_lives[0]:
        _move_epoch(tally, day)
    counts, totals, by_spot, by_shift, by_hour, _, _, _, pool_of = tally
    n_topics = len(counts) - len(by_spot)
    nodes, shares = around.nodes, around.shares
    unit = worth(tally, 2 * tally.epoch[0] - day)  # The reciprocal of its worth on that day.
    added = np.empty(LAYERS, np.float32)
    for at in range(start, start + len(credit)):
        topic, cell, spot, size = (
            batch.topic[at],
            batch.cell[at],
            batch.spot[at],
            credit[at - start],
        )
        pool = pool_of[topic]
        # Spots are not counted by topic, so the topic is taken to be spread like all the rest.
        own = counts[topic, cell, SLOW_FIRSTS] + counts[topic, cell, SLOW_REPEATS]
        every = counts[pool, cell, SLOW_FIRSTS] + counts[pool, cell, SLOW_REPEATS]
        earlier = (
            own * (by_spot[pool - n_topics, cell, spot] / (every + 1e-30)) / (unit[-1] + 1e-30)
        )
        first = size * familiar / (familiar + earlier + size / 2)
        for k in range(SCALES):
            added[k], added[SCALES + k] = first * unit[k], (size - first) * unit[k]
        for row in range(pool - 1, len(counts)):
            if row < pool:
                row = topic
            else:
                by_spot[row - n_topics, cell, spot] += size * unit[-1]
            for layer in range(LAYERS):
                counts[row, cell, layer] += added[layer]
                totals[row, layer] += added[layer]
            for lattice in range(nodes.shape[1]):
                for corner in range(4):
                    node, share = nodes[cell, lattice, corner], shares[cell, lattice, corner]
                    for layer in range(LAYERS):
                        counts[row, node, layer] += share * added[layer]
            if by_shift.shape[2]:
                by_shift[row, cell, batch.shift[at]] += size * unit[-1]
                by_hour[row, batch.hour[at]] += size * unit[-1]


@inner
def _move_epoch(tally: Tally, day: int) -> None:
    """Apply the decay so far, before new reports are inflated past what a float can hold."""
    left = worth(tally, day)
    tally.epoch[0] = day
    for row in range(len(tally.counts)):
        for place in range(tally.counts.shape[1]):
            for layer in range(LAYERS):
                count = tally.counts[row, place, layer] * left[layer]
                tally.counts[row, place, layer] = count * (count > 1e-20)  # Subnormals are slow.
        for layer in range(LAYERS):
            tally.totals[row, layer] *= left[layer]
    _fade(tally.by_spot, left[-1])
    _fade(tally.by_shift, left[-1])
    _fade(tally.by_hour, left[-1])


@inner
def _fade(counts: NDArray, left: float) -> None:
    flat = counts.flat
    for at in range(counts.size):
        flat[at] *= left
