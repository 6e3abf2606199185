"""Named areas, boundaries and streets, from the user's own map files."""

import io
import re
import zipfile
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike, NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.settings import Area
from crowdhawkes.space.grid import OUTSIDE, Grid

if TYPE_CHECKING:
    import geopandas as gpd

MapFile = str | Path | BinaryIO

EXTENSIONS = ("geojson", "json", "gpkg", "zip")
MAX_MEGABYTES = 500
MAX_AREAS = 2_000
MAX_FEATURES = 500_000
PRECISION = 6
"""Decimal places kept of a degree: about 10 cm."""

_NAME_HINTS = ("name", "beat", "neighbo", "district", "precinct", "ward", "sector", "zone", "area")
_MEASURES = re.compile(r"shape|acre|sq_?(mi|km|ft)|objectid|^fid$", re.IGNORECASE)
_POPULATION = re.compile(r"^(total_?)?pop(ulation)?_?\d*$|^residents$", re.IGNORECASE)


def read_areas(file: MapFile, name_column: str | None = None) -> tuple[Area, ...]:
    """Beats or neighbourhoods. Polygons with the same name are one area."""
    shapes = _read(file, dimension=2, what="polygons")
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
    shapes = _read(file, dimension=2, what="polygons")
    return [column for column in shapes if column != shapes.geometry.name]


def read_boundary(file: MapFile) -> str:
    """All of a file's polygons as one outline."""
    return _as_text(_read(file, dimension=2, what="polygons").geometry.to_numpy())


def read_streets(file: MapFile) -> NDArray[np.object_]:
    return street_lines(_read(file, dimension=1, what="lines").geometry.to_numpy())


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
    if shape is None or not shape.area > 0 or not _is_in_degrees(shape.bounds):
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


def _read(file: MapFile, dimension: int, what: str) -> "gpd.GeoDataFrame":
    import geopandas as gpd
    from pyogrio.errors import DataLayerError, DataSourceError

    name = Path(getattr(file, "name", str(file))).name
    if not isinstance(file, str | Path):
        file.seek(0)
        file = io.BytesIO(file.read())
    elif not Path(file).is_file():
        raise InputError(f"There is no file {str(file)!r}.")
    if _unpacked_size(file) > MAX_MEGABYTES * 1e6:
        raise InputError(f"Unpacked, {name} is over the limit of {MAX_MEGABYTES} MB for a map.")
    try:
        shapes = gpd.read_file(file, rows=MAX_FEATURES + 1)
    except (DataLayerError, DataSourceError, shapely.errors.GEOSException):
        raise InputError(
            f"{name} cannot be read as a map. Use GeoJSON, a GeoPackage or a zipped shapefile."
        ) from None
    if len(shapes) > MAX_FEATURES:
        raise InputError(f"{name} has more than {MAX_FEATURES:,} shapes, which is the limit.")
    if isinstance(shapes, gpd.GeoDataFrame):
        shapes = shapes[(shapely.get_dimensions(shapes.geometry) == dimension) & ~shapes.is_empty]
    if not isinstance(shapes, gpd.GeoDataFrame) or shapes.empty:
        raise InputError(f"{name} has no {what}.")
    shapes = shapes.to_crs(4326) if shapes.crs else shapes
    if not _is_in_degrees(shapes.total_bounds):
        raise InputError(
            f"{name} is not in longitude and latitude, and does not say what it is in. "
            "Export it again with its coordinate system (for a shapefile, the .prj file)."
        )
    return shapes.set_geometry(shapes.force_2d())


def _unpacked_size(file: str | Path | io.BytesIO) -> int:
    try:
        with zipfile.ZipFile(file) as archive:
            return sum(member.file_size for member in archive.infolist())
    except zipfile.BadZipFile:
        return len(file.getvalue()) if isinstance(file, io.BytesIO) else Path(file).stat().st_size
    finally:
        if isinstance(file, io.BytesIO):
            file.seek(0)


def _is_in_degrees(bounds: ArrayLike) -> bool:
    return bool(np.all(np.abs(bounds) <= [180, 90, 180, 90]))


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
