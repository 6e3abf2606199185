"""Equal-area cells that line up with a web map."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

OUTSIDE = -1


@dataclass(frozen=True, eq=False)
class Grid:
    """Two sorted arrays of edges, and a mask of the rectangles that are in the study area.

    Cells are the masked rectangles, numbered from the south-west corner, row by row.
    """

    lon_edges: NDArray[np.float64]
    lat_edges: NDArray[np.float64]
    mask: NDArray[np.bool_]
    """Shaped (rows, columns); row 0 is the southernmost."""
    cell_size: float
    """The side of a cell in metres, or 0 for a time-only model."""

    @classmethod
    def time_only(cls) -> Self:
        """One cell that holds everything, so that a model without places needs no special case."""
        return cls(np.array([-180.0, 180.0]), np.array([-90.0, 90.0]), np.ones((1, 1), bool), 0)

    @property
    def has_places(self) -> bool:
        return self.cell_size > 0

    @cached_property
    def n_cells(self) -> int:
        return int(self.mask.sum())

    @cached_property
    def numbers(self) -> NDArray[np.int32]:
        """Each rectangle's cell, or ``OUTSIDE``; shaped like the mask."""
        return self.raster(np.arange(self.n_cells, dtype=np.int32), OUTSIDE)

    @cached_property
    def rows(self) -> NDArray[np.intp]:
        return np.nonzero(self.mask)[0]

    @cached_property
    def columns(self) -> NDArray[np.intp]:
        return np.nonzero(self.mask)[1]

    def raster(self, values: NDArray, fill: float = 0) -> NDArray:
        """Per-cell values (the last axis) laid out like the mask."""
        laid_out = np.full((*values.shape[:-1], *self.mask.shape), fill, dtype=values.dtype)
        laid_out[..., self.mask] = values
        return laid_out

    def x(self, lon: ArrayLike) -> NDArray[np.float64]:
        """Distance east of the grid's corner, in cells; NaN off the grid."""
        return _along(self.lon_edges, lon)

    def y(self, lat: ArrayLike) -> NDArray[np.float64]:
        """Distance north of the grid's corner, in cells; NaN off the grid."""
        return _along(self.lat_edges, lat)

    def lon(self, x: ArrayLike) -> NDArray[np.float64]:
        return np.interp(np.asarray(x), np.arange(len(self.lon_edges)), self.lon_edges)

    def lat(self, y: ArrayLike) -> NDArray[np.float64]:
        return np.interp(np.asarray(y), np.arange(len(self.lat_edges)), self.lat_edges)

    def cell_at(self, x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.int32]:
        """The cell at each position, or ``OUTSIDE``."""
        on_grid = (x >= 0) & (x < self.mask.shape[1]) & (y >= 0) & (y < self.mask.shape[0])
        cells = np.full(x.shape, OUTSIDE, dtype=np.int32)
        cells[on_grid] = self.numbers[y[on_grid].astype(np.intp), x[on_grid].astype(np.intp)]
        return cells

    def locate(self, lon: ArrayLike, lat: ArrayLike) -> NDArray[np.int32]:
        """The cell of each point, or ``OUTSIDE``. A cell owns its south and west edges."""
        return self.cell_at(self.x(lon), self.y(lat))

    def rectangles(self, x: ArrayLike, y: ArrayLike) -> pd.DataFrame:
        """West, south, east and north of cell-sized boxes with these south-west corners."""
        east, north = self.lon(np.add(x, 1)), self.lat(np.add(y, 1))
        return pd.DataFrame(
            {"west": self.lon(x), "south": self.lat(y), "east": east, "north": north}
        )

    def bounds(self) -> pd.DataFrame:
        """West, south, east and north of every cell."""
        return self.rectangles(self.columns, self.rows).rename_axis("cell")

    def centres(self) -> pd.DataFrame:
        """The ``lon`` and ``lat`` of the middle of every cell."""
        middles = {"lon": self.lon(self.columns + 0.5), "lat": self.lat(self.rows + 0.5)}
        return pd.DataFrame(middles).rename_axis("cell")


def _along(edges: NDArray[np.float64], degrees: ArrayLike) -> NDArray[np.float64]:
    steps = np.arange(len(edges))
    return np.interp(np.atleast_1d(degrees), edges, steps, left=np.nan, right=np.nan)
