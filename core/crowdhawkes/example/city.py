"""The shipped example: Port Averly, a fictional town whose reports are all simulated."""

import json
from functools import cache

import numpy as np
import shapely
from numpy.typing import NDArray

from crowdhawkes.bundled import DATA
from crowdhawkes.reports.read import read_reports
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Area, Columns, Settings
from crowdhawkes.space.areas import outline, street_lines

NAME = "Port Averly (simulated)"
FOLDER = DATA / "example_city"
REPORTS = FOLDER / "reports.parquet"
NEIGHBOURHOODS = FOLDER / "neighbourhoods.geojson"
STREETS = FOLDER / "streets.geojson"


def example_city() -> Reports:
    """Two years of simulated reports, with narratives, from a fictional town."""
    named = Columns(
        time="time",
        clock="",
        lon="lon",
        lat="lat",
        text="text",
        category="category",
        address="address",
    )
    # Naming the columns spares every start-up the search for them.
    return read_reports(REPORTS, Settings(columns=named), name=NAME)


def example_settings() -> Settings:
    """The town's boundary and neighbourhoods. Its records outage is left for users to find."""
    features = json.loads(NEIGHBOURHOODS.read_bytes())["features"]
    areas = tuple(
        Area(outline=shapely.geometry.shape(feature["geometry"]).wkt, **feature["properties"])
        for feature in features
    )
    return Settings(boundary=outline(areas), areas=areas)


@cache
def example_streets() -> NDArray[np.object_]:
    return street_lines(shapely.get_parts(shapely.from_geojson(STREETS.read_bytes())))
