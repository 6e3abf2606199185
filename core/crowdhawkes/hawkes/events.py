"""Reports as forecasters see them: a time, a topic and a place on the grid."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crowdhawkes.reports.table import Reports
from crowdhawkes.space.grid import Grid


@dataclass(frozen=True, eq=False)
class Events:
    """Parallel arrays, one entry per report."""

    time: NDArray[np.float64]
    """In days; see ``crowdhawkes.periods``."""
    topic: NDArray[np.int32]
    cell: NDArray[np.int32]
    """``OUTSIDE`` for a report beyond the study area."""
    x: NDArray[np.float64]
    """With ``y``, the position in cells from the grid's south-west corner."""
    y: NDArray[np.float64]

    @classmethod
    def of(cls, reports: Reports, topic: ArrayLike, grid: Grid) -> Self:
        if not grid.has_places:
            return cls.in_cells(reports.days, topic, np.zeros(len(reports)), grid)
        x, y = grid.x(reports.table["lon"]), grid.y(reports.table["lat"])
        return cls(reports.days, np.asarray(topic, np.int32), grid.cell_at(x, y), x, y)

    @classmethod
    def in_cells(cls, time: ArrayLike, topic: ArrayLike, cell: ArrayLike, grid: Grid) -> Self:
        """Events known only to their cell, placed at its middle."""
        cells = np.asarray(cell, np.int32)
        x, y = np.add([grid.columns[cells], grid.rows[cells]], 0.5)
        return cls(np.asarray(time, np.float64), np.asarray(topic, np.int32), cells, x, y)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, which: slice | NDArray) -> Self:
        return type(self)(*(getattr(self, column.name)[which] for column in fields(self)))

    def between(self, start: float = -np.inf, end: float = np.inf) -> Self:
        """Those in ``[start, end)``. The events must be in time order."""
        return self[slice(*np.searchsorted(self.time, [start, end]))]
