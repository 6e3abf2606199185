"""Opening a user's map file, and finding its one layer of polygons or of lines."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal

import numpy as np
import shapely
from numpy.typing import ArrayLike

from crowdhawkes.errors import InputError
from crowdhawkes.phrases import listed
from crowdhawkes.space.archive import members_of, shapefile_alone

if TYPE_CHECKING:
    import geopandas as gpd

MapFile = str | Path | BinaryIO
Kind = Literal["lines", "polygons"]

EXTENSIONS = ("geojson", "json", "gpkg", "zip")
MAX_MEGABYTES = 500
MAX_FEATURES = 500_000
MAX_LAYERS = 100

_DIMENSIONS = {"lines": 1, "polygons": 2}


def read_shapes(file: MapFile, kind: Kind) -> "gpd.GeoDataFrame":
    """The file's shapes of one kind with their fields, in longitude and latitude."""
    from pyogrio.errors import DataLayerError, DataSourceError

    name = Path(getattr(file, "name", str(file))).name
    try:
        # GDAL remarks on such things as a GeoPackage in memory having no extension.
        with warnings.catch_warnings(action="ignore"):
            layers = list(_layers(file, name, kind))
    except InputError:
        raise
    except (
        DataLayerError, DataSourceError, shapely.errors.GEOSException,
        zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError,
    ):  # fmt: skip
        raise InputError(
            f"{name} cannot be read as a map. Use GeoJSON, a GeoPackage or a zipped shapefile."
        ) from None
    if not layers:
        raise InputError(f"{name} has no {kind}.")
    if len(layers) > 1:
        raise InputError(
            f"{name} has several layers of {kind}: {listed([title for title, _ in layers])}. "
            "Save the one that you want as a file of its own."
        )
    [(_, shapes)] = layers
    if shapes.crs and shapes.crs.geodetic_crs:  # CAD programs state a "local" one, tied to nothing.
        shapes = shapes.to_crs(4326)
    if not is_in_degrees(shapes.total_bounds):
        raise InputError(
            f"{name} is not in longitude and latitude, and does not say what it is in. "
            "Export it again with its coordinate system (for a shapefile, the .prj file)."
        )
    return shapes.set_geometry(shapes.force_2d())


def is_in_degrees(bounds: ArrayLike) -> bool:
    return bool(np.all(np.abs(bounds) <= [180, 90, 180, 90]))


def _layers(file: MapFile, name: str, kind: Kind) -> Iterator[tuple[str, "gpd.GeoDataFrame"]]:
    """Each layer that has such shapes, by its title."""
    import pyogrio

    for member, source in _sources(file, name):
        layers = pyogrio.list_layers(source)
        _check(name, len(layers), MAX_LAYERS, "layers")
        # By number, since a GeoJSON file in memory gets a new layer name at each opening.
        for number, (title, geometry) in enumerate(layers):
            if geometry is None:
                continue
            shapes = pyogrio.read_dataframe(source, layer=number, max_features=MAX_FEATURES + 1)
            _check(name, len(shapes), MAX_FEATURES, "shapes")
            fits = (shapely.get_dimensions(shapes.geometry) == _DIMENSIONS[kind]) & ~shapes.is_empty
            if fits.any():
                yield title if len(layers) > 1 else member, shapes[fits]


def _sources(file: MapFile, name: str) -> Iterator[tuple[str, Path | bytes]]:
    """The file itself, or each map in an archive, as GDAL takes it."""
    source: Path | bytes
    if isinstance(file, str | Path):
        if not (source := Path(file)).is_file():
            raise InputError(f"There is no file {str(file)!r}.")
    else:
        file.seek(0)
        source = file.read()
    size = len(source) if isinstance(source, bytes) else source.stat().st_size
    _check(name, size / 1e6, MAX_MEGABYTES, "MB")
    opened = io.BytesIO(source) if isinstance(source, bytes) else source
    if not zipfile.is_zipfile(opened):
        yield name, source
        return
    with zipfile.ZipFile(opened) as archive:
        members = members_of(archive)
        _check(name, sum(m.file_size for m in members.values()) / 1e6, MAX_MEGABYTES, "MB unpacked")
        maps = [path for path in members if path.suffix.lower() in (".shp", ".geojson", ".gpkg")]
        # Beside one of those, a .json file is metadata.
        maps = maps or [path for path in members if path.suffix.lower() == ".json"]
        _check(name, len(maps), MAX_LAYERS, "layers")
        for path in maps:
            if path.suffix.lower() == ".shp":
                yield str(path), shapefile_alone(archive, path)
            else:
                yield str(path), archive.read(members[path])


def _check(name: str, amount: float, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(f"{name} has more than {limit:,} {unit}, which is the limit for a map.")
