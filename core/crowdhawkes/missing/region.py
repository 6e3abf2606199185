"""Where events can be recorded: any polygon, cut into square cells for quick look-ups."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.missing.compiled import compiled, inlined
from crowdhawkes.space.grid import OUTSIDE

Floats = NDArray[np.float64]


class Region(NamedTuple):
    """A polygon as arrays. Only a point in a cell that its outline crosses needs an exact test."""

    west: float
    south: float
    side: float
    cells: NDArray[np.int32]
    """Each square's cell, or ``OUTSIDE``; row 0 is the southernmost."""
    squares: NDArray[np.int64]
    """Each cell's position in the flattened ``cells``."""
    area: Floats
    """How much of each cell is inside."""
    outline: Floats
    """The ends of every edge, as rows of ``x0, y0, x1, y1``."""


def region_of_mask(mask: NDArray[np.bool_], side: float) -> Region:
    """Whole squares, with their south-west corner at the origin."""
    return _region(0, 0, side, np.where(mask, float(side) ** 2, 0), np.empty((0, 4)))


def region_of_polygon(polygon: shapely.Geometry, side: float) -> Region:
    """Any polygon or multipolygon, with or without holes, wound either way."""
    parts = shapely.get_parts(shapely.make_valid(polygon, method="structure", keep_collapsed=False))
    polygon = shapely.multipolygons(parts[shapely.area(parts) > 0])
    if not polygon.area > 0:
        raise InputError("The region has no area. Give a polygon that holds the events.")
    west, south, east, north = polygon.bounds
    x, y = np.meshgrid(*(np.arange(a, b + side, side) for a, b in ((west, east), (south, north))))
    boxes = shapely.box(x, y, x + side, y + side)
    shapely.prepare(polygon)
    area = shapely.contains_properly(polygon, boxes) * float(side) ** 2
    crossed = (area == 0) & shapely.intersects(polygon, boxes)
    inside = shapely.area(shapely.intersection(polygon, boxes[crossed]))
    area[crossed] = np.clip(inside / side**2, 1e-9, 1 - 1e-9) * side**2
    rings = map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(polygon)))
    outline = np.vstack([np.hstack([ring[:-1], ring[1:]]) for ring in rings])
    return _region(west, south, side, area, outline)


def cell_middles(region: Region, places: Floats) -> Floats:
    """The middle of the square that holds each row of ``x, y``."""
    corner = np.array([region.west, region.south])
    return corner + ((places - corner) // region.side + 0.5) * region.side


def _region(west: float, south: float, side: float, area: Floats, outline: Floats) -> Region:
    squares = np.flatnonzero(area)
    cells = np.full(area.shape, OUTSIDE, np.int32)
    cells.flat[squares] = np.arange(len(squares))
    return Region(
        float(west), float(south), float(side), cells, squares, area.flat[squares], outline
    )


@inlined
def cell_at(region: Region, x: float, y: float) -> int:
    """The cell whose square holds a point, or ``OUTSIDE``."""
    row, column = (y - region.south) / region.side, (x - region.west) / region.side
    if 0 <= row < region.cells.shape[0] and 0 <= column < region.cells.shape[1]:
        return region.cells[int(row), int(column)]
    return OUTSIDE


@compiled
def cells_at(region: Region, x: Floats, y: Floats) -> NDArray[np.int32]:
    cells = np.empty(len(x), np.int32)
    for i in range(len(x)):
        cells[i] = cell_at(region, x[i], y[i])
    return cells


@inlined
def contains(region: Region, x: float, y: float) -> bool:
    cell = cell_at(region, x, y)
    if cell == OUTSIDE:
        return False
    return region.area[cell] >= (1 - 1e-10) * region.side**2 or _encloses(region.outline, x, y)


@inlined
def _encloses(outline: Floats, x: float, y: float) -> bool:
    """The even-odd rule, which does not care which way a ring is wound."""
    inside = False
    for k in range(len(outline)):
        x0, y0, x1, y1 = outline[k, 0], outline[k, 1], outline[k, 2], outline[k, 3]
        if (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0):
            inside = not inside
    return inside
