"""Patrol boxes: the size of a cell, but free to slide off the grid lines in steps of a sixth.

Placement stands apart from the forecasters. It takes any model's expected counts and divides each
cell's among its spots, so every model can be given boxes on the same terms.
"""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.tally import pools, spot_of
from crowdhawkes.space.grid import OUTSIDE, Grid

Floats = NDArray[np.float64]

SIDE = 6
"""A cell is ``SIDE`` × ``SIDE`` spots."""
SPOTS = SIDE * SIDE
HALF_LIFE = 1200.0
TOPIC_PRIOR = 6.0
"""A topic's reports in a cell that count as much as where all reports in it fall."""
EVEN_PRIOR = 4.0
"""All topics' reports in a cell that count as much as an even spread."""


class FineLattice:
    """Where in each cell a topic's reports fall, from decayed counts for each spot."""

    def __init__(self, domain: Domain) -> None:
        from scipy.sparse import csr_array  # Slow to import, and only boxes need it.

        self.domain = domain
        self.day = domain.first_day
        self._pools = pools(domain)
        self._counts = csr_array((len(self._pools), domain.grid.n_cells * SPOTS))

    def learn(self, events: Events, until: int) -> None:
        """Count the events before ``until``, and move on to that day."""
        from scipy.sparse import csr_array

        passed, self.day = max(until - self.day, 0), max(until, self.day)
        events = events[(events.cell != OUTSIDE) & (events.time < until)]
        size = 0.5 ** ((self.day - np.floor(events.time)) / HALF_LIFE)
        spot = events.cell * SPOTS + spot_of(events.x, events.y, SIDE)
        own = csr_array((size, (events.topic, spot)), self._counts.shape)
        row = np.arange(len(self._pools))[:, None]
        feeds = csr_array((row == row.T) | (row >= self._pools))  # Its own row, and its pools'.
        self._counts = self._counts * 0.5 ** (passed / HALF_LIFE) + feeds @ own

    def refine(self, expected: Floats, topics: Iterable[int] | None = None) -> Floats:
        """Some topics' ``expected`` counts, by default all, summed and shaped (cells, spots).

        A cell's are divided like the topic's own reports there, shrunk towards all reports there,
        which are shrunk in turn towards an even spread.
        """
        n_topics, n_cells = self.domain.n_topics, self.domain.grid.n_cells
        if expected.shape != (n_topics, n_cells):
            raise InputError("This forecast was made for another grid or other topics.")
        refined = np.zeros((n_cells, SPOTS))
        pooled: dict[int, Floats] = {}
        for topic in range(n_topics) if topics is None else topics:
            rest = _divide(expected[topic], *self._row(topic), TOPIC_PRIOR, refined)
            pooled[self._pools[topic]] = pooled.get(self._pools[topic], 0) + rest
        for pool, rest in pooled.items():
            even = _divide(rest, *self._row(pool), EVEN_PRIOR, refined)
            refined += even[:, None] / SPOTS
        return refined

    def _row(self, row: int) -> tuple[NDArray[np.int64], Floats]:
        stored = slice(*self._counts.indptr[row : row + 2])
        return self._counts.indices[stored].astype(np.int64, copy=False), self._counts.data[stored]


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
    is_open, totals = _open_spots(grid, cells, struck), refined @ np.ones(SPOTS)
    whole = np.arange(len(totals))
    if cells is not None or struck is not None:
        whole = whole[is_open.all(axis=1)]
    if 0 < n < len(whole):
        whole = whole[np.argpartition(-totals[whole], n)[:n]]
    whole = whole[np.argsort(-totals[whole], kind="stable")][:n]
    aligned = Boxes(*np.array([grid.columns[whole], grid.rows[whole], totals[whole]]))

    numbers = np.pad(grid.numbers, (0, 1), constant_values=OUTSIDE)
    sliding = Boxes(*_slide(refined, totals, is_open, numbers, grid.rows, grid.columns, int(n)).T)
    # Greedy sliding wastes room between boxes, which can outweigh the gain when they are many.
    return max(aligned, sliding, key=lambda boxes: boxes.expected.sum())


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
        is_open[cell[inside], spot_of(x[inside], y[inside], SIDE)] = False
    return is_open


@njit(cache=True, nogil=True, error_model="numpy")
def _divide(
    expected: Floats, spots: NDArray[np.int64], counts: Floats, prior: float, refined: Floats
) -> Floats:
    """Add to each spot its counts' share of ``expected``, and give each cell's ``prior`` share."""
    each = np.zeros(len(expected))
    for at, spot in enumerate(spots):
        each[spot // SPOTS] += counts[at]
    for cell in range(len(each)):
        each[cell] = expected[cell] / (each[cell] + prior)
    for at, spot in enumerate(spots):
        refined[spot // SPOTS, spot % SPOTS] += counts[at] * each[spot // SPOTS]
    return each * prior


@njit(cache=True, nogil=True)
def _slide(
    refined: Floats,
    totals: Floats,
    is_open: NDArray[np.bool_],
    numbers: NDArray[np.int32],
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    n: int,
) -> Floats:
    """Take the best open box, ``n`` times over. Gives a row of x, y and expected for each.

    A box with its corner in a cell holds no more than that cell's 2 × 2 block, and never gains as
    others are taken. So cells queue by the most that they could offer, and few are ever searched.
    """
    queue, forbidding = [], 1.0
    for cell in range(len(totals)):
        most = 0.0
        for part in range(4):
            other = numbers[rows[cell] + part // 2, columns[cell] + part % 2]
            most += totals[other] if other != OUTSIDE else 0.0
        queue.append((-most, cell))
        forbidding += 2 * totals[cell]
    heapq.heapify(queue)
    boxes, count = np.empty((min(n, len(totals)), 3)), 0
    sums = np.zeros((2 * SIDE, 2 * SIDE))
    while queue and count < n:
        cell = heapq.heappop(queue)[1]
        block = numbers[rows[cell] : rows[cell] + 2, columns[cell] : columns[cell] + 2]
        held, up, across = _best_box(refined, is_open, block, forbidding, sums)
        if held < -forbidding / 2:
            continue
        if queue and held < -queue[0][0]:
            heapq.heappush(queue, (-held, cell))
            continue
        for y in range(up, up + SIDE):
            for x in range(across, across + SIDE):
                is_open[block[y // SIDE, x // SIDE], y % SIDE * SIDE + x % SIDE] = False
        boxes[count, 0], boxes[count, 1] = columns[cell] + across / SIDE, rows[cell] + up / SIDE
        boxes[count, 2] = max(held, 0.0)
        count += 1
    return boxes[:count]


@njit(cache=True, nogil=True, inline="always")
def _best_box(
    refined: Floats, is_open: NDArray[np.bool_], block: NDArray, forbidding: float, sums: Floats
) -> tuple[float, int, int]:
    """The most that a box in a 2 × 2 block of cells holds, and its offset north and east in spots.

    ``sums`` is room for the block's running totals, in which closed spots cost ``forbidding``.
    """
    for y in range(2 * SIDE - 1):
        strip = 0.0
        for x in range(2 * SIDE - 1):
            cell, spot = block[y // SIDE, x // SIDE], y % SIDE * SIDE + x % SIDE
            strip += refined[cell, spot] if cell != OUTSIDE and is_open[cell, spot] else -forbidding
            sums[y + 1, x + 1] = sums[y, x + 1] + strip
    best = -np.inf, 0, 0
    for y in range(SIDE):
        for x in range(SIDE):
            held = sums[y + SIDE, x + SIDE] - sums[y, x + SIDE] - sums[y + SIDE, x] + sums[y, x]
            if held > best[0]:
                best = held, y, x
    return best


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
