"""Choosing a grid: its extent, its cell size, and which of its cells count."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.space.earth import Projection, strays
from crowdhawkes.space.grid import Grid

REACH = 450
"""Without a boundary, the study area is the cells within this many metres of a report."""
STRAY_MARGIN = 5_000
MAX_CELLS = 250_000
COMFORTABLE_CELLS = 100_000
"""The default cell size grows until there are no more cells than this."""
RECTANGLES_PER_CELL = 10
"""How much larger than those limits the whole rectangle, masked or not, may be."""
CELL_SIZES = (150, 250, 500, 1_000, 2_000, 5_000, 10_000, 25_000, 50_000, 100_000)

Extent = tuple[float, float, float, float]
Masker = Callable[[Grid], NDArray[np.bool_]]


def grid_around(
    lon: NDArray[np.float64], lat: NDArray[np.float64], cell_size: float | None = None
) -> Grid:
    """The cells near these reports, strays aside."""
    kept = ~strays(lon, lat, STRAY_MARGIN)
    lon, lat = lon[kept], lat[kept]

    def near_a_report(grid: Grid) -> NDArray[np.bool_]:
        occupied = np.zeros(grid.mask.size, dtype=bool)
        occupied[grid.locate(lon, lat)] = True
        return _dilate(occupied.reshape(grid.mask.shape), _reach_in_cells(grid.cell_size))

    extent = (lon.min(), lat.min(), lon.max(), lat.max())
    return _workable(extent, Projection.around(lat), near_a_report, cell_size)


def grid_within(boundary: shapely.Geometry, cell_size: float | None = None) -> Grid:
    """The cells that touch a boundary, so that every point inside it has one."""
    shapely.prepare(boundary)

    def touching(grid: Grid) -> NDArray[np.bool_]:
        centres = grid.centres()
        inside = shapely.contains_xy(boundary, centres.to_numpy())
        step = np.diff(grid.lat_edges)[len(grid.lat_edges) // 2] / 2
        outline = shapely.get_coordinates(shapely.segmentize(boundary, step))
        crossed = np.zeros(grid.mask.size, dtype=bool)
        crossed[grid.locate(outline[:, 0], outline[:, 1])] = True
        doubtful = np.flatnonzero(_dilate(crossed.reshape(grid.mask.shape), 1))
        boxes = shapely.box(*grid.bounds().to_numpy()[doubtful].T)
        inside[doubtful] = shapely.intersects(boundary, boxes)
        return inside.reshape(grid.mask.shape)

    projection = Projection.around(boundary.centroid.y)
    return _workable(boundary.bounds, projection, touching, cell_size)


def _workable(extent: Extent, projection: Projection, masker: Masker, size: float | None) -> Grid:
    if size is None:
        grids = (_lay(extent, projection, masker, s, COMFORTABLE_CELLS) for s in CELL_SIZES)
        return next(grid for grid in grids if grid is not None)
    if grid := _lay(extent, projection, masker, size, MAX_CELLS):
        return grid
    suggestion = _workable(extent, projection, masker, None).cell_size
    raise InputError(
        f"Cells of {size:,.0f} m are too small for this area: the limit is {MAX_CELLS:,} cells. "
        f"Use a cell size of {suggestion:,.0f} m, or leave it unset."
    )


def _lay(
    extent: Extent, projection: Projection, masker: Masker, size: float, limit: int
) -> Grid | None:
    """A grid of this cell size, unless it would have more than ``limit`` cells."""
    west, south, east, north = extent
    padding = _reach_in_cells(size)
    left, right = projection.x([west, east]) // size + [-padding, padding + 1]
    bottom, top = projection.y([south, north]) // size + [-padding, padding + 1]
    if (right - left) * (top - bottom) > limit * RECTANGLES_PER_CELL:
        return None
    lon_edges = projection.lon(np.arange(left, right + 1) * size)
    lat_edges = np.unique(projection.lat(np.arange(bottom, top + 1) * size))  # Poles clip.
    everywhere = np.ones((len(lat_edges) - 1, len(lon_edges) - 1), dtype=bool)
    whole = Grid(lon_edges, lat_edges, everywhere, float(size))
    grid = replace(whole, mask=masker(whole))
    return grid if grid.n_cells <= limit else None


def _reach_in_cells(size: float) -> int:
    return max(1, round(REACH / size))


def _dilate(mask: NDArray[np.bool_], radius: int) -> NDArray[np.bool_]:
    """All within ``radius`` cells of the mask: a disc, laid down one row at a time."""
    rows, columns = mask.shape
    running = np.pad(mask, ((radius, radius), (radius + 1, radius))).cumsum(axis=1, dtype=np.int32)
    near = np.zeros_like(mask)
    for up in range(-radius, radius + 1):
        half, band = int(np.sqrt((radius + 0.5) ** 2 - up**2)), running[radius + up :][:rows]
        near |= band[:, radius + 1 + half :][:, :columns] > band[:, radius - half :][:, :columns]
    return near
