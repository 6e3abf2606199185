"""Write the example city's files: ``python -m crowdhawkes.example.build [FOLDER]``."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from crowdhawkes.example import city
from crowdhawkes.example.incidents import simulate
from crowdhawkes.example.narratives import narrate
from crowdhawkes.example.town import lay_out
from crowdhawkes.space.earth import Projection

SEED = 1
WEST, SOUTH = -40.05, 37.97
"""In the open Atlantic, so that no real street is given a simulated report."""


def build(folder: Path) -> None:
    """Simulate the town and its reports, and write them to ``folder``."""
    rng = np.random.default_rng(SEED)
    town = lay_out(rng)
    incidents = simulate(town.sites, rng)
    sites = town.sites.iloc[incidents["site"]].reset_index(drop=True)
    lon, lat = _to_degrees(sites[["x", "y"]].to_numpy()).T
    reports = pd.DataFrame(
        {
            "time": incidents["time"],
            "lon": lon,
            "lat": lat,
            "category": incidents["category"],
            "text": narrate(incidents["story"], SEED),
            "address": sites["address"],
        }
    )
    folder.mkdir(parents=True, exist_ok=True)
    reports.to_parquet(folder / city.REPORTS.name, compression="zstd", compression_level=19)
    _write_geojson(town.neighbourhoods, folder / city.NEIGHBOURHOODS.name)
    _write_geojson(town.streets, folder / city.STREETS.name)


def _to_degrees(metres: NDArray[np.float64]) -> NDArray[np.float64]:
    projection = Projection(SOUTH)
    lon = projection.lon(projection.x(WEST) + metres[:, 0])
    lat = projection.lat(projection.y(SOUTH) + metres[:, 1])
    return np.column_stack([lon, lat]).round(5)


def _write_geojson(shapes: pd.DataFrame, path: Path) -> None:
    geometries = shapely.transform(shapely.orient_polygons(shapes["geometry"]), _to_degrees)
    rows = shapes.drop(columns="geometry").to_dict("records")
    features = [
        {"type": "Feature", "properties": row, "geometry": geometry.__geo_interface__}
        for row, geometry in zip(rows, geometries, strict=True)
    ]
    collection = {"type": "FeatureCollection", "name": city.NAME, "features": features}
    path.write_text(json.dumps(collection, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else city.FOLDER)
