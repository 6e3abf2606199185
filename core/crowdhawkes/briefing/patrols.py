"""Patrol boxes for each beat and shift, clear of those that were struck out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.hawkes.boxes import place_boxes
from crowdhawkes.hawkes.forecast import ranked
from crowdhawkes.replay import Replay
from crowdhawkes.settings import Settings
from crowdhawkes.space.areas import PRECISION
from crowdhawkes.space.grid import OUTSIDE, Grid

DAYS_AHEAD = 7
ALL_HOURS = "All hours"


def boxes_per_area(settings: Settings) -> int:
    return settings.boxes or (3 if settings.areas else 20)


def patrol_topics(replay: Replay) -> list[int]:
    """The topics that the settings aim patrols at, or else those of the combined map."""
    chosen = replay.settings.patrol_topics
    return [
        t for t, name in enumerate(replay.own_names) if name in chosen
    ] or replay.combined_topics


def patrol_boxes(replay: Replay, day: int, topics: Sequence[int]) -> pd.DataFrame:
    """The best boxes of each area and shift in the week from ``day``, best first."""
    grid, settings = replay.grid, replay.settings
    names = [shift.name for shift in settings.shifts] if replay.has_hours else [ALL_HOURS]
    lattice = replay.lattice_at(day)
    refined = [
        lattice.refine(replay.forecast(day, DAYS_AHEAD, shift).expected, topics)
        for shift in (range(len(names)) if replay.has_hours else [None])
    ]
    lon, lat = np.reshape(settings.struck, (-1, 2)).T
    struck_x, struck_y = grid.x(lon) - 0.5, grid.y(lat) - 0.5

    beats = replay.cell_areas if settings.areas else np.zeros(grid.n_cells, np.intp)
    rows = []
    for beat in np.unique(beats[beats != OUTSIDE]):
        cells = np.flatnonzero(beats == beat)
        part, left, bottom = _cut_out(grid, cells)
        struck = struck_x - left, struck_y - bottom
        for shift, expected in enumerate(refined):
            boxes = place_boxes(part, expected[cells], boxes_per_area(settings), struck=struck)
            placed = zip(boxes.x + left, boxes.y + bottom, boxes.expected, strict=True)
            rows += [(shift, rank, *box) for rank, box in enumerate(placed, 1)]
    shifts, ranks, *corners_and_counts = np.reshape(rows, (-1, 5)).T
    table = ranked(grid, *corners_and_counts).assign(rank=ranks.astype(int))
    table.insert(0, "shift", pd.array(names, "str").take(shifts.astype(int)))
    return table


def middles(boxes: pd.DataFrame) -> tuple[tuple[float, float], ...]:
    """Boxes as ``Settings.struck`` holds them."""
    lon, lat = (boxes["west"] + boxes["east"]) / 2, (boxes["south"] + boxes["north"]) / 2
    return tuple(zip(lon.round(PRECISION + 2), lat.round(PRECISION + 2), strict=True))


def _cut_out(grid: Grid, cells: NDArray[np.intp]) -> tuple[Grid, int, int]:
    """A grid of one beat's cells, and its corner, so that no beat pays for the whole city."""
    rows, columns = grid.rows[cells], grid.columns[cells]
    left, right, bottom, top = columns.min(), columns.max() + 1, rows.min(), rows.max() + 1
    mask = np.zeros((top - bottom, right - left), dtype=bool)
    mask[rows - bottom, columns - left] = True
    edges = grid.lon_edges[left : right + 1], grid.lat_edges[bottom : top + 1]
    return Grid(*edges, mask, grid.cell_size), left, bottom
