"""The public map: cells for a device to find its own in, and the areas that releases count by."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import shapely
from numpy.typing import NDArray
from pydantic import Field

from crowdhawkes.live.stored import Stored
from crowdhawkes.settings import Area
from crowdhawkes.space.areas import PRECISION, cell_areas, polygon
from crowdhawkes.space.grid import OUTSIDE, Grid

WHOLE_AREA = "Whole area"
ELSEWHERE = "Elsewhere"
SMALLEST_DIVIDED = 25e6
"""In square metres. A larger study area with no named areas is divided by the compass."""
MAX_POINTS = 8_000

_COMPASS = (
    *("South-west", "South", "South-east"),
    *("West", "Centre", "East"),
    *("North-west", "North", "North-east"),
)

Ring = tuple[tuple[float, float], ...]


class DrawnArea(Stored):
    name: str
    rings: tuple[Ring, ...] = Field(description="Its outline, as longitudes and latitudes.")
    middle: tuple[float, float] | None = Field(description="Where its name is written.")


class CityMap(Stored):
    lon_edges: tuple[float, ...] = Field(description="A rectangle owns its west edge.")
    lat_edges: tuple[float, ...] = Field(description="A rectangle owns its south edge.")
    cell_size: float = Field(description="In metres; 0 if the model has one cell and no map.")
    runs: tuple[tuple[int, int], ...] = Field(
        description="Pairs of an area and how many rectangles in a row lie in it, from the "
        "south-west, row by row. Area -1 is outside; the other rectangles are the cells, from 0."
    )
    areas: tuple[DrawnArea, ...]

    @classmethod
    def of(cls, grid: Grid, areas: Sequence[Area]) -> Self:
        """Every cell gets an area, and every area that is kept has a cell."""
        if not grid.has_places:
            labels, drawn = np.zeros(1, int), [DrawnArea(name=WHOLE_AREA, rings=(), middle=None)]
        else:
            labels, names = _named(grid, areas) if areas else _by_compass(grid)
            used, labels = np.unique(labels, return_inverse=True)
            shapes = [
                polygon(areas[area].outline) if area < len(areas) else footprint(grid, labels == at)
                for at, area in enumerate(used)
            ]
            thinned = _thin(shapes, grid.lat_edges[1] - grid.lat_edges[0])
            drawn = [_drawn(names[area], shape) for area, shape in zip(used, thinned, strict=True)]
        flat = grid.raster(labels, OUTSIDE).ravel()
        starts = np.flatnonzero(np.diff(flat, prepend=OUTSIDE - 1))
        return cls(
            lon_edges=grid.lon_edges.tolist(),
            lat_edges=grid.lat_edges.tolist(),
            cell_size=grid.cell_size,
            runs=np.column_stack([flat[starts], np.diff(starts, append=len(flat))]).tolist(),
            areas=tuple(drawn),
        )

    @cached_property
    def grid(self) -> Grid:
        mask = (self._rectangle_areas != OUTSIDE).reshape(len(self.lat_edges) - 1, -1)
        return Grid(np.array(self.lon_edges), np.array(self.lat_edges), mask, self.cell_size)

    @cached_property
    def cell_areas(self) -> NDArray[np.int64]:
        return self._rectangle_areas[self._rectangle_areas != OUTSIDE]

    @property
    def area_names(self) -> list[str]:
        return [area.name for area in self.areas]

    @cached_property
    def _rectangle_areas(self) -> NDArray[np.int64]:
        areas, lengths = np.array(self.runs).T
        return np.repeat(areas, lengths)


def footprint(grid: Grid, cells: NDArray[np.bool_] | None = None) -> shapely.Geometry:
    """The outline of some cells, or of all."""
    mask = grid.mask if cells is None else grid.raster(cells, False)
    rows, columns = np.nonzero(np.diff(mask, prepend=False, append=False))
    west, east = grid.lon_edges[columns[::2]], grid.lon_edges[columns[1::2]]
    strips = shapely.box(west, grid.lat_edges[rows[::2]], east, grid.lat_edges[rows[::2] + 1])
    return shapely.union_all(strips, grid_size=10.0**-PRECISION).simplify(0)


def _named(grid: Grid, areas: Sequence[Area]) -> tuple[NDArray, list[str]]:
    from scipy import ndimage

    labels = grid.raster(cell_areas(grid, areas), OUTSIDE)
    if (labels == OUTSIDE).all():
        return np.full(grid.n_cells, len(areas)), [*(area.name for area in areas), WHOLE_AREA]
    # A cell on the shore may have its middle in no area, and belongs with its neighbours.
    distance, nearest = ndimage.distance_transform_edt(labels == OUTSIDE, return_indices=True)
    labels = np.where(distance < 2.5, labels[tuple(nearest)], len(areas))
    names = [area.name for area in areas]
    return labels[grid.mask], [
        *names,
        f"{ELSEWHERE} (unnamed)" if ELSEWHERE in names else ELSEWHERE,
    ]


def _by_compass(grid: Grid) -> tuple[NDArray, list[str]]:
    if grid.n_cells * grid.cell_size**2 < SMALLEST_DIVIDED:
        return np.zeros(grid.n_cells, int), [WHOLE_AREA]
    row, column = (
        np.digitize(at, np.quantile(at, [1 / 3, 2 / 3])) for at in (grid.rows, grid.columns)
    )
    return 3 * row + column, list(_COMPASS)


def _thin(shapes: Sequence[shapely.Geometry], cell_height: float) -> NDArray[np.object_]:
    """Outlines with few enough points for a phone."""
    for tolerance in cell_height * 2.0 ** np.arange(-4, 4):
        thinned = shapely.simplify(shapes, tolerance)
        if shapely.get_num_coordinates(thinned).sum() <= MAX_POINTS:
            break
    return thinned


def _drawn(name: str, shape: shapely.Geometry) -> DrawnArea:
    parts = shapely.get_parts(shape)
    rings = [shapely.get_coordinates(ring).round(5).tolist() for ring in shapely.get_rings(parts)]
    roomiest = shapely.maximum_inscribed_circle(max(parts, key=shapely.area))
    return DrawnArea(name=name, rings=tuple(rings), middle=np.round(roomiest.coords[0], 5).tolist())
