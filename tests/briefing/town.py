"""A small simulated town, about 2 km square, whose truths the tests set."""

import numpy as np
import pandas as pd
import shapely

from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Area

END = pd.Timestamp("2025-07-01")
WEST, SOUTH, SIDE = 10.0, 0.5, 0.02
MARKUP = '<img src="http://127.0.0.1:9/x.png" onerror="document.title=1">**b**{{7*7}}'
FORMULA = "=SUM(1,2)"


def stream(per_day, days=(500, 0), at=None, category="Theft", seed=0):
    """Poisson reports from ``days[0]`` to ``days[1]`` days before the end, everywhere or ``at``."""
    random = np.random.default_rng(seed)
    count = random.poisson(per_day * (days[0] - days[1]))
    x, y = random.random((2, count)) if at is None else at
    ago = pd.to_timedelta(random.uniform(days[1], days[0], count), "D")
    place = {"lon": WEST + SIDE * x, "lat": SOUTH + SIDE * y}
    return pd.DataFrame({"time": END - ago, **place, "category": category})


def reports(*streams, **facts):
    table = pd.concat(streams).sort_values("time", ignore_index=True)
    table = table.astype({"time": "datetime64[s]", "category": "category"})
    return Reports(table.reset_index(names="row"), **facts)


def strips(*names, people=None):
    """Areas side by side, from west to east."""
    edges = WEST + np.linspace(0, SIDE, len(names) + 1)
    outlines = shapely.box(edges[:-1], SOUTH, edges[1:], SOUTH + SIDE)
    return tuple(
        Area(name=name, outline=outline.wkt, population=people and people[position])
        for position, (name, outline) in enumerate(zip(names, outlines, strict=True))
    )


def holds(boxes, at):
    """Which rows cover a point, given as shares of the town's side."""
    lon, lat = WEST + SIDE * at[0], SOUTH + SIDE * at[1]
    return (boxes.west <= lon) & (lon < boxes.east) & (boxes.south <= lat) & (lat < boxes.north)
