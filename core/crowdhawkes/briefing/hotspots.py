"""Hotspots classed as new, persistent or fading.

Comparing this month's top cells with last month's would mostly list luck, since a cell tops a list
by having a bad month. So a cell is held against its own last half year, and is only called new or
fading if the difference is more than noise.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.briefing.noise import tail_chance
from crowdhawkes.briefing.shares import flag_count
from crowdhawkes.briefing.windows import Window, Windows
from crowdhawkes.hawkes.events import Events
from crowdhawkes.space.grid import Grid

STATUSES = ("new", "persistent", "fading")
MIN_REPORTS = 3
MIN_USUAL_DAYS = 28
NEW_CHANCE = 0.002
"""The one-sided level for a rise. It is strict, since any cell of the map could have one."""
FADING_CHANCE = 0.02


def can_class(windows: Windows) -> bool:
    return windows.recent.is_usable and windows.usual.days >= MIN_USUAL_DAYS


def class_hotspots(events: Events, grid: Grid, windows: Windows) -> pd.DataFrame:
    """Each hotspot's status and cell, its recent ``reports``, and what is ``usual`` in as long."""

    def count(window: Window) -> NDArray[np.intp]:
        return np.bincount(events.cell[window.rows(events)], minlength=grid.n_cells)

    now, before = count(windows.recent), count(windows.usual)
    ratio = windows.recent.days / max(windows.usual.days, 1)
    was_hot, is_hot = _hot(before, grid), _hot(now, grid)
    cells = np.flatnonzero((was_hot | is_hot) & can_class(windows))
    now, before, was_hot = now[cells], before[cells], was_hot[cells]
    usual, bunch = before * ratio, _bunching(events, windows, grid.n_cells)[cells]
    chance = tail_chance(now / bunch, before / bunch, ratio)
    status = np.select(
        [
            ~was_hot & (now >= 2 * usual) & (chance < NEW_CHANCE),
            was_hot & (2 * now <= usual) & (chance < FADING_CHANCE),
            was_hot & (is_hot[cells] | (2 * now > usual)),
        ],
        [0, 2, 1],
        default=-1,
    )
    order = np.lexsort((-np.where(status == 1, now, np.abs(now - usual)), status))
    order = order[status[order] >= 0]
    table = {"status": np.array(STATUSES)[status], "cell": cells, "reports": now, "usual": usual}
    spots = pd.DataFrame(table).iloc[order].reset_index(drop=True)
    return spots.join(grid.rectangles(grid.columns[cells[order]], grid.rows[cells[order]]))


def _hot(counts: NDArray[np.intp], grid: Grid) -> NDArray[np.bool_]:
    """The busiest cells, as many as are flagged, if no merely lucky cell would match them."""
    from scipy.special import pdtrik

    cut = np.partition(counts, -flag_count(grid))[-flag_count(grid)]
    # The best that luck gives any cell, if all had twice the average rate.
    lucky = np.ceil(pdtrik(1 - 1 / (grid.n_cells + 1), 2 * counts.mean() + 1e-9))
    return counts >= max(cut, MIN_REPORTS, lucky + 1)


def _bunching(events: Events, windows: Windows, n_cells: int) -> NDArray[np.float64]:
    """Each cell's dispersion from reports that share a day, as several rows of one incident do."""
    # Where a whole month shares one date, any rise in the last would pass for a bunch.
    spans = [windows.usual] if windows.monthly else [windows.usual, windows.recent]
    known = events[np.concatenate([span.rows(events) for span in spans])]
    day = (known.time - windows.usual.start).astype(np.int64)
    slots, sizes = np.unique(day * n_cells + known.cell, return_counts=True)
    total, squares = (np.bincount(slots % n_cells, sizes**power, n_cells) for power in (1, 2))
    steps = max(len(np.unique(day)), 1)
    return np.maximum((squares - total**2 / steps) / np.maximum(total, 1), 1)
