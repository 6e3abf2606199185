"""Named areas, boundaries and streets, from the user's own map files."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike, NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.settings import Area
from crowdhawkes.space.grid import OUTSIDE, Grid
from crowdhawkes.space.map_file import MapFile, is_in_degrees, read_shapes

MAX_AREAS = 2_000
PRECISION = 6
"""Decimal places kept of a degree: about 10 cm."""

_NAME_HINTS = ("name", "beat", "neighbo", "district", "precinct", "ward", "sector", "zone", "area")
_MEASURES = re.compile(r"shape|acre|sq_?(mi|km|ft)|objectid|^fid$", re.IGNORECASE)
_POPULATION = re.compile(r"^(total_?)?pop(ulation)?_?\d*$|^residents$", re.IGNORECASE)


def read_areas(file: MapFile, name_column: str | None = None) -> tuple[Area, ...]:
    """Beats or neighbourhoods. Polygons with the same name are one area."""
    shapes = read_shapes(file, "polygons")
    fields = shapes.drop(columns=shapes.geometry.name)
    if name_column is not None and name_column not in fields:
        raise InputError(f"That map has no column {name_column!r}. It has: {', '.join(fields)}.")
    column = name_column or _name_column(fields)
    names = _as_names(fields[column]) if column else pd.Series(pd.NA, fields.index, dtype="string")
    names = names.fillna(pd.Series([f"Area {n + 1}" for n in range(len(names))], names.index))
    if names.nunique() > MAX_AREAS:
        raise InputError(f"That map has {names.nunique():,} areas; the limit is {MAX_AREAS:,}.")
    people = next((fields[c] for c in fields if _POPULATION.match(c)), pd.Series(index=names.index))
    people = pd.to_numeric(people.astype("string").str.replace(",", ""), errors="coerce")
    population = people.where(people >= 0).groupby(names).sum(min_count=1).dropna()
    areas = [
        Area(name=name, outline=_as_text(parts.to_numpy()), population=population.get(name))
        for name, parts in shapes.geometry.groupby(names)
    ]
    return tuple(sorted(areas, key=lambda area: re.sub(r"\d+", _padded, area.name)))


def column_names(file: MapFile) -> list[str]:
    """The columns that could name a file's areas."""
    shapes = read_shapes(file, "polygons")
    return [column for column in shapes if column != shapes.geometry.name]


def read_boundary(file: MapFile) -> str:
    """All of a file's polygons as one outline."""
    return _as_text(read_shapes(file, "polygons").geometry.to_numpy())


def read_streets(file: MapFile) -> NDArray[np.object_]:
    return street_lines(read_shapes(file, "lines").geometry.to_numpy())


def street_lines(streets: NDArray[np.object_]) -> NDArray[np.object_]:
    """Lines joined end to end, and thinned for drawing."""
    joined = shapely.line_merge(shapely.multilinestrings(shapely.get_parts(streets)))
    return shapely.simplify(shapely.get_parts(joined), 3e-5)


def outline(areas: Sequence[Area]) -> str:
    """The outline of several areas together."""
    return _as_text([polygon(area.outline) for area in areas])


@lru_cache(maxsize=MAX_AREAS)
def polygon(text: str) -> shapely.Geometry:
    """An outline from the settings, as a shape."""
    shape = shapely.from_wkt(text, on_invalid="ignore")
    if shape is None or not shape.area > 0 or not is_in_degrees(shape.bounds):
        raise InputError("An outline in the settings is not a polygon in longitude and latitude.")
    return shape


def locate_areas(areas: Sequence[Area], lon: ArrayLike, lat: ArrayLike) -> NDArray[np.intp]:
    """The first area that holds each point, border included, or ``OUTSIDE``."""
    x, y = np.atleast_1d(lon), np.atleast_1d(lat)
    found = np.full(len(x), OUTSIDE)
    for index, area in enumerate(areas):
        shape = shapely.from_wkb(polygon(area.outline).wkb)  # Prepared shapes are not thread-safe.
        west, south, east, north = shape.bounds
        near = np.flatnonzero((x >= west) & (x <= east) & (y >= south) & (y <= north) & (found < 0))
        found[near[shapely.intersects_xy(shape, x[near], y[near])]] = index
    return found


def cell_areas(grid: Grid, areas: Sequence[Area]) -> NDArray[np.intp]:
    """The area that holds the middle of each cell, or ``OUTSIDE``."""
    centres = grid.centres()
    return locate_areas(areas, centres["lon"], centres["lat"])


def _name_column(fields: pd.DataFrame) -> str | None:
    """The column that best tells the areas apart, among those named like a name."""
    usable = [c for c in fields if not _MEASURES.search(c) and not _POPULATION.match(c)]
    distinct = {c: fields[c].astype("string").nunique() for c in usable if _is_label(fields[c])}
    hinted = [c for hint in _NAME_HINTS for c in distinct if hint in c.lower()]
    return max(hinted or distinct, key=distinct.__getitem__, default=None)


def _is_label(column: pd.Series) -> bool:
    return column.dtype.kind != "f" or bool((column.dropna() % 1 == 0).all())


def _as_names(column: pd.Series) -> pd.Series:
    return column.convert_dtypes().astype("string").str.strip().replace("", pd.NA)


def _padded(number: re.Match[str]) -> str:
    return number[0].zfill(12)


def _as_text(polygons: ArrayLike) -> str:
    valid = shapely.make_valid(polygons, method="structure", keep_collapsed=False)
    return shapely.to_wkt(shapely.union_all(valid, grid_size=10.0**-PRECISION), PRECISION)
