"""The map of a fictional town, in metres: its coast, river, park, neighbourhoods and streets."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike
from scipy.interpolate import make_interp_spline
from shapely import LineString, Point, Polygon, affinity

SITE_SPACING = 12
"""Metres between the places along a street where a report can lie."""


@dataclass(frozen=True)
class District:
    """A neighbourhood, and how its streets are laid out."""

    name: str
    centre: tuple[int, int]
    population: int
    angle: int
    block: tuple[int, int]
    bend: int = 0
    """How far its streets wander from straight lines."""


@dataclass(frozen=True)
class Town:
    neighbourhoods: pd.DataFrame
    """``name``, ``population`` and ``geometry``."""
    streets: pd.DataFrame
    """``name``, ``kind`` (arterial, street or path) and ``geometry``."""
    sites: pd.DataFrame
    """Places along the streets: ``x``, ``y``, ``address``, ``kind`` and ``residents``."""


DISTRICTS = (
    District("Old Harbour", (4950, 1950), 7400, 38, (85, 110), 14),
    District("Downtown", (4750, 3150), 11800, 12, (105, 105)),
    District("University Hill", (4500, 4850), 12600, -14, (115, 175), 10),
    District("Northgate", (6200, 4850), 9100, 28, (210, 130), 45),
    District("Lantern Point", (6750, 3200), 8300, -24, (110, 200), 16),
    District("The Tanneries", (3050, 1350), 5200, -28, (160, 230)),
    District("Millrace", (2800, 2900), 13900, 0, (95, 165)),
    District("Saltmarsh", (1350, 1350), 6700, 18, (200, 135), 50),
    District("Westfold", (1150, 3100), 10400, -9, (185, 110), 8),
    District("Orchard Heights", (1900, 4750), 7600, 42, (140, 215), 60),
)
LIMITS = (
    (900, 250), (330, 900), (380, 1900), (60, 2500), (140, 3900), (700, 4300), (820, 5250),
    (2100, 5750), (3300, 5620), (4300, 6000), (5500, 5800), (6900, 5650), (7350, 4700),
    (7900, 4250),
)  # fmt: skip
COAST = (
    (7900, 4250), (7800, 3500), (8000, 2700), (7750, 2050), (7200, 2150), (6600, 2550),
    (6050, 2350), (5850, 1650), (5350, 1150), (4700, 1150), (4150, 850), (3600, 350),
    (2800, 300), (2200, 520), (1550, 120), (900, 250),
)  # fmt: skip
RIVER = (
    (2750, 6200), (3150, 5300), (2900, 4500), (3350, 3850), (3850, 3250), (3700, 2450),
    (4100, 1700), (4400, 700),
)  # fmt: skip
PARK = Polygon(((5450, 3480), (6100, 3420), (6420, 3900), (6200, 4330), (5350, 4250)))
PARK_PATHS = {
    "Pond Walk": ((5300, 3600), (5650, 3700), (5800, 3980), (6100, 4080), (6300, 4350)),
    "Bandstand Walk": ((5500, 4350), (5600, 4050), (5950, 3800), (5950, 3350)),
}
THROUGH_ROADS = {
    "Market Street": ((100, 2750), (2300, 2850), (4700, 3130), (6400, 3050), (7900, 3300)),
    "College Avenue": ((5150, 1100), (4850, 2300), (4700, 3300), (4500, 4700), (4650, 6000)),
    "Foundry Road": ((400, 1100), (1700, 1500), (3000, 1450), (4050, 1750), (5900, 2100)),
    "Ridge Road": ((700, 4450), (2500, 4780), (4500, 4900), (6000, 4800), (7300, 5000)),
    "Canal Street": ((2950, 250), (2750, 1700), (2650, 3100), (2100, 4400), (1800, 5700)),
}  # fmt: skip
NAMES = """
    Alder Amber Anchor Apple Aspen Barley Beacon Birch Bluff Bramble Brick Brook Cable Cedar Chapel
    Cherry Chestnut Cliff Clover Cobble Compass Copper Coral Cove Crane Cypress Dock Dune Elm Falcon
    Fern Ferry Finch Flint Forge Garden Granite Grove Gull Hawthorn Hazel Heather Heron Hickory
    Holly Iron Ivy Juniper Keel Kiln Larch Laurel Lilac Linden Locust Magnolia Maple Marble Mast
    Meadow Mulberry Myrtle Oak Osprey Oyster Pearl Pebble Pine Plover Poplar Quarry Reed Rope Rowan
    Sail Slate Sparrow Spring Spruce Summit Sycamore Thistle Tide Timber Valley Vine Walnut Wharf
    Willow Wren
"""


def lay_out(rng: np.random.Generator) -> Town:
    """Draw the town."""
    coast, park = _curve(COAST), PARK.buffer(-60).buffer(60)
    land = Polygon([*LIMITS[:-1], *coast.coords])
    river = _curve(RIVER).buffer(65)
    banks = shapely.get_parts(land - river)
    outlines = _share_out(banks)
    built = (land - river).buffer(-45)

    ring = built.boundary
    drives = {
        "Shore Drive": ring & coast.buffer(70),
        "Riverside Drive": (ring & river.buffer(50)) - coast.buffer(70),
        "Parkside Drive": park.boundary,
    }
    rows = [(name, "arterial", line) for name, line in drives.items()]
    rows += [
        (name, "arterial", _curve(way) & land.buffer(-45)) for name, way in THROUGH_ROADS.items()
    ]
    boulevards = _names(rng, "Boulevard")
    for one, other in combinations(outlines, 2):
        border = (one.boundary & other.buffer(0.01) & built) - park
        if border.length > 100:
            rows.append((next(boulevards), "arterial", border))
    names = _names(rng, "Street", "Avenue", "Lane", "Way", "Place", "Terrace")
    for district, outline in zip(DISTRICTS, outlines, strict=True):
        rows += [
            (next(names), "street", line)
            for line in _grid(district, (outline & built) - park, rng)
            if line.length > 60
        ]
    rows += [(name, "path", _curve(way) & park) for name, way in PARK_PATHS.items()]
    streets = pd.DataFrame(rows, columns=["name", "kind", "geometry"])
    streets["geometry"] = shapely.simplify(shapely.line_merge(streets["geometry"]), 1.5)
    neighbourhoods = pd.DataFrame(
        {
            "name": [district.name for district in DISTRICTS],
            "population": [district.population for district in DISTRICTS],
            "geometry": outlines,
        }
    )
    return Town(neighbourhoods, streets, _sites(streets, neighbourhoods))


def _curve(points: ArrayLike) -> LineString:
    through = np.asarray(points)
    spline = make_interp_spline(np.linspace(0, 1, len(through)), through, k=2)
    return LineString(spline(np.linspace(0, 1, 8 * len(through))))


def _share_out(banks: np.ndarray) -> list[Polygon]:
    """Each district's outline: the land on its bank of the river that is nearest its centre."""
    outlines: dict[District, Polygon] = {}
    for bank in banks:
        here = [district for district in DISTRICTS if bank.contains(Point(district.centre))]
        centres = shapely.MultiPoint([district.centre for district in here])
        cells = shapely.voronoi_polygons(centres, extend_to=bank, ordered=True)
        outlines.update(zip(here, shapely.get_parts(cells) & bank, strict=True))
    return [outlines[district] for district in DISTRICTS]


def _names(rng: np.random.Generator, *suffixes: str) -> Iterator[str]:
    return iter(rng.permutation([" ".join(pair) for pair in product(NAMES.split(), suffixes)]))


def _grid(district: District, within: Polygon, rng: np.random.Generator) -> Iterator[LineString]:
    """A district's streets: a turned and bent grid, in which some streets stop at a crossing."""
    crossings = [
        np.cumsum(rng.uniform(0.85, 1.15, 4600 // size) * size) - 2300 for size in district.block
    ]
    for axis in (0, 1):
        for offset in crossings[axis]:
            stops = crossings[1 - axis]
            cut = rng.choice(stops[np.abs(stops) < 800])
            start, end = rng.choice([(-2300, 2300), (-2300, cut), (cut, 2300)], p=[0.7, 0.15, 0.15])
            along = np.linspace(start, end, 120)
            points = np.column_stack([np.full_like(along, offset), along])[:, :: 1 - 2 * axis]
            line = LineString(points + district.bend * np.sin(points[:, ::-1] / 210))
            turned = affinity.rotate(line, district.angle, origin=(0, 0))
            yield affinity.translate(turned, *district.centre) & within


def _sites(streets: pd.DataFrame, neighbourhoods: pd.DataFrame) -> pd.DataFrame:
    parts = []
    for name, kind, line in streets.itertuples(index=False):
        along = np.arange(SITE_SPACING / 2, line.length, SITE_SPACING)
        x, y = shapely.get_coordinates(shapely.line_interpolate_point(line, along)).T
        address = [f"{100 * (int(metres) // 120 + 1)} block of {name}" for metres in along]
        parts.append(pd.DataFrame({"x": x, "y": y, "address": address, "kind": kind}))
    sites = pd.concat(parts, ignore_index=True).assign(residents=np.nan)
    for _, population, outline in neighbourhoods.itertuples(index=False):
        inside = shapely.contains_xy(outline, sites["x"], sites["y"])
        sites.loc[inside, "residents"] = population / inside.sum()
    # Bridges belong to no neighbourhood.
    return sites.dropna().reset_index(drop=True)
