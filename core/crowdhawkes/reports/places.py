"""Coordinates, in whatever form and system, as longitude and latitude."""

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from crowdhawkes.reports.cells import Floats, as_arrow, as_numbers, as_text
from crowdhawkes.reports.errors import SettingNeeded
from crowdhawkes.reports.names import says

if TYPE_CHECKING:
    from pyproj import CRS

NO_PLACE = "empty coordinates"
NEAR = 2.0
"""Points within this many degrees of each other may be in one city."""
INHABITED = (-60, 80)
"""The latitudes between which anyone reports anything."""

_N = r"[-−+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_COMMA_N = r"[-−]?\d+,\d+"
_POINTS = (
    rf"(?i)POINT ?Z?M? ?\(+ ?(?P<x>{_N})\s+(?P<y>{_N})",
    rf"coordinates\W+?(?:array\W+?)?(?P<x>{_N})[,\s]+(?P<y>{_N})",
    rf"(?s)lat[a-z]*\W+?(?P<y>{_N}).*lo?n[a-z]*\W+?(?P<x>{_N})",
    rf"(?s)lo?n[a-z]*\W+?(?P<x>{_N}).*lat[a-z]*\W+?(?P<y>{_N})",
    r"^\(?(?P<y>\d[^NS]*[NS])[,;\s]+(?P<x>\d[^EW]*[EW])\)?$",
)
"""Ways to write a point in one cell that say which axis is which."""
_PAIRS = (
    rf"^\(?(?P<y>{_COMMA_N})(?:[;,]?\s+|[;,])(?P<x>{_COMMA_N})\)?$",
    rf"(?:^|[(\[])\s*(?P<y>{_N})°?(?:\s*[,;]\s*|\s+)(?P<x>{_N})°?\s*[)\]]?$",
)
"""Bare pairs have the latitude first, unless they are projected or their name says otherwise."""


@dataclass(frozen=True)
class Places:
    """Degrees, with NaN where a row has no usable place."""

    lon: Floats
    lat: Floats
    problems: dict[str, NDArray[np.bool_]]
    """Reason → the rows that have no place because of it."""
    swapped: bool = False
    """Whether the axes were the wrong way round."""


def read_points(cells: pd.Series) -> tuple[Floats, Floats]:
    """``x`` and ``y`` from geometries, WKT, GeoJSON, or pairs such as ``(lat, lon)``."""
    if cells.dtype.name == "geometry":
        import shapely

        centres = shapely.centroid(cells.to_numpy())
        centres[shapely.is_empty(centres)] = None
        return shapely.get_x(centres), shapely.get_y(centres)
    codes, spellings = pd.factorize(as_text(cells))
    text = as_arrow(pd.Series(spellings, dtype="str"))
    x, y = np.full((2, len(text)), np.nan)
    lon_first = says(str(cells.name), r"(lon[a-z]*|lng) ?lat|\bx ?y\b")
    for pattern in (*_POINTS, *_PAIRS):
        if len(left := np.flatnonzero(np.isnan(x))):
            found = pc.extract_regex(text.take(left), pattern)
            a, b = (as_numbers(pc.struct_field(found, axis).to_pandas()) for axis in "xy")
            turn = (pattern in _PAIRS) & (lon_first | (np.abs(b) > 360))
            x[left], y[left] = np.where(turn, b, a), np.where(turn, a, b)
    return x[codes], y[codes]


def read_places(
    first: pd.Series, second: pd.Series | None, crs: str | None, *, trust_axes: bool
) -> Places:
    """Places from a column each for x and y, or from one column of points.

    Axes are swapped back where they put the city nowhere on the inhabited Earth, and, unless
    ``trust_axes``, where they put it at sea and the other way round it is on land.
    """
    x, y = read_points(first) if second is None else (as_numbers(first), as_numbers(second))
    missing = ~(np.isfinite(x) & np.isfinite(y))
    empty = missing.copy()
    if first.dtype.name != "geometry":
        columns = [first] if second is None else [first, second]
        empty[missing] = np.any([as_text(cells[missing]) == "" for cells in columns], axis=0)
    x[missing] = y[missing] = np.nan
    placeholder = _placeholders(x, y)
    x[placeholder] = y[placeholder] = np.nan
    swapped = False
    if not np.isnan(x).all():
        system = _system(crs, getattr(first.array, "crs", None), x, y)
        if system is not None:
            x, y = _to_degrees(x, y, system)
        elif swapped := _are_swapped(x, y, trust_axes):
            x, y = y, x
        x = np.where((x > 180) & (x <= 360), x - 360, x)
    impossible = ~((np.abs(x) <= 180) & (np.abs(y) < 90))
    problems = {
        NO_PLACE: empty,
        "unreadable coordinates": missing,
        "placeholder coordinates, such as 0/0": placeholder,
        "coordinates off the map": impossible,
    }
    return Places(
        np.where(impossible, np.nan, x), np.where(impossible, np.nan, y), problems, swapped
    )


def centre(x: Floats, y: Floats) -> tuple[float, float]:
    """One of the points, in the thick of them."""
    points = _some(x, y)
    spread = np.abs(points[:, None] - points).sum(axis=(1, 2))
    return tuple(points[spread.argmin()])


def near(x: Floats, y: Floats, point: tuple[float, float]) -> NDArray[np.bool_]:
    return (np.abs(x - point[0]) < NEAR) & (np.abs(y - point[1]) < NEAR)


@cache
def timezone_at(lon: float, lat: float) -> str:
    """The zone's name, which starts with ``Etc/`` on the high seas."""
    import tzfpy

    return tzfpy.get_tz(lon, lat) or "Etc/UTC"


def _some(x: Floats, y: Floats) -> Floats:
    """A few hundred of the known points, evenly spaced through the file."""
    known = np.flatnonzero(~np.isnan(x))
    chosen = known[:: len(known) // 300 + 1]
    return np.column_stack([x[chosen], y[chosen]])


def _in_one_city(x: Floats, y: Floats) -> bool:
    some_x, some_y = _some(x, y).T
    return bool(near(some_x, some_y, centre(x, y)).mean() > 0.5)


def _placeholders(x: Floats, y: Floats) -> NDArray[np.bool_]:
    """0/0 always. Other round numbers (-1/-1, 0/41.8, 999/999) where far from one city's points."""
    never_real = np.isin(np.abs(x), [0, 1, 999, 9999, 99999, 999999, 9999999]) & (x == y)
    round_ = (x == 0) | (y == 0) | ((x == y) & (x == np.floor(x))) | (np.abs(y) == 90)
    real_x = np.where(round_, np.nan, x)
    if not round_.any() or np.isnan(real_x).all():
        return never_real
    if _are_projected(real_x, y):
        return round_
    if _in_one_city(real_x, y):
        return never_real | (round_ & ~near(x, y, centre(real_x, y)))
    return never_real


def _are_projected(x: Floats, y: Floats) -> bool:
    return bool(np.abs(centre(x, y)).max() > 360)


def _system(given: str | None, own: "CRS | None", x: Floats, y: Floats) -> "CRS | None":
    """The system to convert from, or ``None`` for degrees, which are never taken for metres."""
    named = parse_crs(given) if given else None
    if not _are_projected(x, y):
        return None
    if system := next((crs for crs in (own, named) if crs and crs.is_projected), None):
        return system
    raise SettingNeeded(
        "The coordinates, such as {:.0f}, {:.0f}, are not longitude and latitude. If they are "
        "projected, give their coordinate system (CRS), as in --crs EPSG:2263; the file's "
        "publisher can tell you which.".format(*centre(x, y)),
        "crs",
    )


def parse_crs(name: str) -> "CRS":
    import pyproj

    try:
        return pyproj.CRS(re.sub(r"^\s*(?=\d+\s*$)", "EPSG:", name))
    except pyproj.exceptions.CRSError:
        raise SettingNeeded(
            f'"{name}" is not a known coordinate system. Give a code, as in --crs EPSG:2263.', "crs"
        ) from None


def _to_degrees(x: Floats, y: Floats, system: "CRS") -> tuple[Floats, Floats]:
    import pyproj

    convert = pyproj.Transformer.from_crs(system, "EPSG:4326", always_xy=True).transform
    west, south, east, north = (
        system.area_of_use.bounds if system.area_of_use else (-180, -90, 180, 90)
    )
    width = (east - west) % 360 or 360
    for easting, northing in ((x, y), (y, x)):
        lon, lat = convert(*centre(easting, northing))
        if (lon - west + NEAR) % 360 <= width + 2 * NEAR and south - NEAR <= lat <= north + NEAR:
            return convert(easting, northing)
    raise SettingNeeded(
        f"The coordinates lie outside the region that {system.name} covers, so it cannot be "
        "their coordinate system. Give the right one with --crs.",
        "crs",
    )


def _are_swapped(x: Floats, y: Floats, trust_axes: bool) -> bool:
    lon, lat = centre(x, y)
    south, north = INHABITED
    x_beyond_pole, y_beyond_pole = np.mean(np.abs(_some(x, y)) > 90, axis=0)
    if y_beyond_pole > x_beyond_pole + 0.1:
        return True
    if not south < lon < north:
        return False
    if not south < lat < north:
        return True
    if trust_axes or not _in_one_city(x, y):
        return False
    at_sea, still_at_sea = (timezone_at(*p).startswith("Etc/") for p in ((lon, lat), (lat, lon)))
    return at_sea and not still_at_sea
