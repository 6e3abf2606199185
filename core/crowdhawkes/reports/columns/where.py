"""The columns that give a place: a pair of coordinates, or one column of points."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from crowdhawkes.reports import names
from crowdhawkes.reports.cells import Floats, as_numbers
from crowdhawkes.reports.columns.trial import share, trial
from crowdhawkes.reports.names import says, sibling
from crowdhawkes.reports.places import read_points

Option = tuple[float, str, str]
"""A score, and the columns of x and y."""

_POINT_LIKE = r"\d[.,]\d{3}.*\d[.,]\d{3}|(?i:point|polygon|linestring)|°|^\(\d{5}"
_ELSEWHERE = r"home|resid|\bend\b|dest|station|centroid|cent(er|re)"


def find_place(
    sample: pd.DataFrame, lon: str | None, lat: str | None
) -> tuple[str | None, str | None]:
    """The best way that the file gives places, among those that have a column already chosen."""
    options = [
        *_pairs(sample, names.LONGITUDE, names.LATITUDE, preference=0.5),
        *_pairs(sample, names.EASTING, names.NORTHING, preference=0.2),
        *_points(sample),
    ]
    if lon or lat:
        options = [(score, x, y) for score, x, y in options if x == lon or y == lat]
    if options:
        return max(options)[1:]
    return (lon, lat) if lon or lat else _unnamed_pair(sample)


def _worth(x: Floats, y: Floats, name: str) -> float:
    """Full columns beat patchy ones, and degrees beat what needs a coordinate system."""
    known = np.isfinite(x) & np.isfinite(y) & (x != 0)
    # A layer's own geometry knows its system.
    usable = share(np.fmax(abs(x), abs(y))[known] <= 360) > 0.5 or (name == "geometry")
    return known.any() * (2 + 3 * usable) + round(4 * share(known)) - 4 * says(name, _ELSEWHERE)


def _pairs(sample: pd.DataFrame, east: str, north: str, preference: float) -> Iterator[Option]:
    ys = [name for name in sample if says(name, north) and not says(name, east)]
    for x in (name for name in sample if says(name, east) and not says(name, north)):
        if y := ys[0] if len(ys) == 1 else sibling(x, east, north, ys):
            yield _worth(as_numbers(sample[x]), as_numbers(sample[y]), x) + preference, x, y


def _points(sample: pd.DataFrame) -> Iterator[Option]:
    for name, values in sample.items():
        tried = trial(values, 50)
        if name == "geometry" or share(tried.str.contains(_POINT_LIKE)) > 0.3:
            x, y = read_points(values)
            if name == "geometry" or share(~np.isnan(x[values != ""])) > 0.3:
                yield _worth(x, y, name) + 0.1 * says(name, names.POINT), name, name


def _unnamed_pair(sample: pd.DataFrame) -> tuple[str | None, str | None]:
    """Two neighbouring columns of finely given degrees that hardly vary. Latitude comes first."""
    for lat, lon in pairwise(sample):
        if _could_be_degrees(sample[lat]) and _could_be_degrees(sample[lon]):
            return lon, lat
    return None, None


def _could_be_degrees(values: pd.Series) -> bool:
    tried = trial(values)
    precise = tried[tried.str.fullmatch(r"-?\d{1,3}[.,]\d{3,}")]
    if len(precise) <= 0.5 * len(tried):
        return False
    low, high = np.quantile(as_numbers(precise), [0.2, 0.8])
    return bool(high - low < 1 and 0 < max(-low, high) <= 180)
