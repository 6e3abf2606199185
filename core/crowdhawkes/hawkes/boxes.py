"""Patrol boxes: the size of a cell, but free to slide off the grid lines in steps of a third.

Placement stands apart from the forecasters. It takes any model's expected counts and divides each
cell's among its nine spots, so every model can be given boxes on the same terms.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.tally import SIDE, SPOTS, pools, spot_of
from crowdhawkes.space.grid import OUTSIDE, Grid

Floats = NDArray[np.float64]

HALF_LIFE = 1200.0
TOPIC_PRIOR = 4.0
"""A topic's reports in a cell that count as much as where all reports in it fall."""
EVEN_PRIOR = 2.0
"""All topics' reports in a cell that count as much as an even spread."""
MOST_DOUBLINGS = 60
OVERLAPPING = (2 * SIDE - 1) ** 2
"""The positions that one box rules out."""


class FineLattice:
    """Where in each cell a topic's reports fall, from decayed counts for each spot."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.day = self._epoch = domain.first_day
        self._pools = pools(domain)
        self._counts = np.zeros((len(self._pools), domain.grid.n_cells, SPOTS), np.float32)

    def learn(self, events: Events, until: int) -> None:
        """Count the events before ``until``, and move on to that day."""
        self.day = max(self.day, until)
        if self.day - self._epoch > MOST_DOUBLINGS * HALF_LIFE:
            self._counts *= self._worth()
            self._epoch = self.day
        events = events[(events.cell != OUTSIDE) & (events.time < until)]
        size = (2 ** ((np.floor(events.time) - self._epoch) / HALF_LIFE)).astype(np.float32)
        spot = spot_of(events.x, events.y)
        np.add.at(self._counts, (events.topic, events.cell, spot), size)
        for pool in range(self.domain.n_topics, len(self._pools)):
            counted = self._pools[events.topic] <= pool
            np.add.at(self._counts[pool], (events.cell, spot), size * counted)

    def refine(self, expected: Floats, topics: Iterable[int] | None = None) -> Floats:
        """Some topics' ``expected`` counts, by default all, summed and shaped (cells, spots)."""
        if expected.shape != (self.domain.n_topics, self.domain.grid.n_cells):
            raise InputError("This forecast was made for another grid or other topics.")
        refined = np.zeros(self._counts.shape[1:])
        priors = TOPIC_PRIOR / self._worth(), EVEN_PRIOR / self._worth()
        for topic in range(len(expected)) if topics is None else topics:
            own, every = self._counts[topic], self._counts[self._pools[topic]]
            _divide(expected[topic], own, every, *priors, refined)
        return refined

    def _worth(self) -> float:
        return 0.5 ** ((self.day - self._epoch) / HALF_LIFE)


@dataclass(frozen=True, eq=False)
class Boxes:
    """Boxes that do not overlap, best first."""

    x: Floats
    """With ``y``, each south-west corner in cells, as ``Grid.rectangles`` takes them."""
    y: Floats
    expected: Floats

    def __len__(self) -> int:
        return len(self.x)

    def locate(self, x: Floats, y: Floats) -> NDArray[np.int64]:
        """The box that holds each position, or ``OUTSIDE``."""
        return _locate(np.rint(self.x * SIDE), np.rint(self.y * SIDE), x * SIDE, y * SIDE)


def place_boxes(
    grid: Grid,
    refined: Floats,
    n: int,
    cells: ArrayLike | None = None,
    struck: tuple[ArrayLike, ArrayLike] | None = None,
) -> Boxes:
    """Up to ``n`` boxes that hold as much of the ``refined`` forecast as they can.

    They lie wholly within the study area, or within ``cells`` if given, and keep clear of the boxes
    whose corners are ``struck``, as ``(x, y)``. They never hold less than the best cells would.
    """
    if n < 0 or refined.shape != (grid.n_cells, SPOTS):
        raise InputError("Ask for 0 or more boxes, from a forecast that was made for this grid.")
    if cells is not None or struck is not None:
        refined = np.where(_open_spots(grid, cells, struck), refined, -np.inf)
    numbers = np.pad(grid.numbers, (0, 1), constant_values=OUTSIDE)
    held = _box_sums(refined, numbers, grid.rows, grid.columns).ravel()
    sliding = _best_first(held, n * OVERLAPPING)
    sliding = _keep_apart(sliding, n, numbers, grid.rows, grid.columns)
    # Greedy sliding wastes room between boxes, which can outweigh the gain when they are many.
    aligned = _best_first(held[::SPOTS], n) * SPOTS
    chosen = max(aligned, sliding, key=lambda boxes: held[boxes].sum())
    cell, (up, across) = chosen // SPOTS, np.divmod(chosen % SPOTS, SIDE)
    return Boxes(grid.columns[cell] + across / SIDE, grid.rows[cell] + up / SIDE, held[chosen])


def _open_spots(
    grid: Grid, cells: ArrayLike | None, struck: tuple[ArrayLike, ArrayLike] | None
) -> NDArray[np.bool_]:
    is_open = np.full((grid.n_cells, SPOTS), cells is None)
    if cells is not None:
        is_open[np.isin(np.arange(grid.n_cells), cells)] = True
    if struck is not None:
        up, across = (np.array(np.divmod(np.arange(SPOTS), SIDE)) + 0.5) / SIDE
        x, y = np.add.outer(struck[0], across).ravel(), np.add.outer(struck[1], up).ravel()
        cell = grid.cell_at(x, y)
        inside = cell != OUTSIDE
        is_open[cell[inside], spot_of(x[inside], y[inside])] = False
    return is_open


def _best_first(values: Floats, n: int) -> NDArray[np.intp]:
    """Where the ``n`` highest values are, leaving out those below zero."""
    least = np.partition(values, -n)[-n] if 0 < n < len(values) else 0.0
    best = np.flatnonzero(values >= max(least, 0.0))
    return best[np.argsort(-values[best], kind="stable")][:n]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _divide(
    expected: Floats, own: NDArray, every: NDArray, by_topic: float, even: float, refined: Floats
) -> None:
    for cell in range(len(expected)):
        own_total = every_total = 0.0
        for spot in range(SPOTS):
            own_total += own[cell, spot]
            every_total += every[cell, spot]
        each, borrowed = expected[cell] / (own_total + by_topic), by_topic / (every_total + even)
        for spot in range(SPOTS):
            prior = borrowed * (every[cell, spot] + even / SPOTS)
            refined[cell, spot] += each * (own[cell, spot] + prior)


@njit(cache=True, nogil=True)
def _box_sums(refined: Floats, numbers: NDArray, rows: NDArray, columns: NDArray) -> Floats:
    """What the box with its corner at each spot holds; −∞ if part of it is outside."""
    sums, strips = np.empty_like(refined), np.empty((2 * SIDE, SIDE))
    for cell in range(len(refined)):
        for above in range(2):
            west = numbers[rows[cell] + above, columns[cell]]
            east = numbers[rows[cell] + above, columns[cell] + 1]
            for up in range(SIDE):
                for across in range(SIDE):
                    strip = 0.0
                    for step in range(across, across + SIDE):
                        part = west if step < SIDE else east
                        strip += refined[part, up * SIDE + step % SIDE] if part >= 0 else -np.inf
                    strips[above * SIDE + up, across] = strip
        for up in range(SIDE):
            for across in range(SIDE):
                total = 0.0
                for step in range(SIDE):
                    total += strips[up + step, across]
                sums[cell, up * SIDE + across] = total
    return sums


@njit(cache=True, nogil=True)
def _keep_apart(
    ranked: NDArray[np.intp], n: int, numbers: NDArray, rows: NDArray, columns: NDArray
) -> NDArray[np.intp]:
    """The first ``n`` of the ``ranked`` boxes that overlap none before them."""
    taken = np.zeros(len(rows) * SPOTS, np.bool_)
    kept, spots, count = np.empty_like(ranked), np.empty(SPOTS, np.intp), 0
    for box in ranked:
        cell, free = box // SPOTS, count < n
        for spot in range(SPOTS):
            up, across = box % SPOTS // SIDE + spot // SIDE, box % SIDE + spot % SIDE
            part = numbers[rows[cell] + up // SIDE, columns[cell] + across // SIDE]
            spots[spot] = part * SPOTS + up % SIDE * SIDE + across % SIDE
            free = free and not taken[spots[spot]]
        if free:
            for spot in range(SPOTS):
                taken[spots[spot]] = True
            kept[count] = box
            count += 1
    return kept[:count]


@njit(cache=True, nogil=True)
def _locate(wests: Floats, souths: Floats, x: Floats, y: Floats) -> NDArray[np.int64]:
    found = np.empty(len(x), np.int64)
    for at in range(len(x)):
        found[at] = OUTSIDE
        for box in range(len(wests)):
            if 0 <= x[at] - wests[box] < SIDE and 0 <= y[at] - souths[box] < SIDE:
                found[at] = box
                break
    return found
