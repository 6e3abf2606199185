"""When and where things happen in the simulated town."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from crowdhawkes.periods import to_day, to_times

DAYS = np.arange(to_day("2024-01-01"), to_day("2026-01-01"))
OUTAGE = (to_day("2025-02-10"), to_day("2025-03-03"))
REPEAT_DAYS = 5
REPEAT_METRES = 70


@dataclass(frozen=True)
class Hotspot:
    x: int
    y: int
    radius: int
    drift: tuple[int, int] = (0, 0)
    """How far it moves over the two years."""


@dataclass(frozen=True)
class Pattern:
    """One kind of incident. ``story`` names its narratives."""

    category: str
    story: str
    per_day: float
    """On average, near-repeats included."""
    hour: tuple[float, float]
    """The busiest hour, and how tightly the others gather round it."""
    hotspots: dict[Hotspot, float]
    """Each one's share. What is left is spread over the town."""
    weekend: float = 1.0
    """The rate from Friday evening to Sunday evening, as a multiple of the rest of the week's."""
    season: tuple[int, float] = (200, 0.18)
    """The busiest day of the year, and how tightly the others gather round it."""
    repeats: float = 0.15
    """The mean number of near-repeats that one incident sets off."""
    flare_ups: float = 0.0
    """The share that falls in hotspots which last a couple of months."""
    on_arterials: bool = False
    emerges: str | None = None


BARS = Hotspot(5000, 1750, 120)
HIGH_STREET = Hotspot(4730, 3130, 130)
STATION = Hotspot(2680, 2880, 110)
MALL = Hotspot(6350, 4850, 90)
SUPERMARKET = Hotspot(1150, 2800, 60)
CAMPUS = Hotspot(4450, 4800, 190)
PARK = Hotspot(5800, 3950, 150)
BEACH = Hotspot(7550, 2300, 140)
DEPOTS = Hotspot(3100, 1250, 210)
FLATS = Hotspot(2350, 3450, 170)
CORNER = Hotspot(2500, 2350, 100, drift=(900, -1100))
PROWLER = Hotspot(900, 3600, 200, drift=(1500, 1400))
CREW = Hotspot(1200, 1100, 230, drift=(700, 900))

PATTERNS = (
    Pattern("Theft from Vehicle", "car_break_in", 3.6, (14, 1.2),
            {MALL: 0.25, HIGH_STREET: 0.2, BEACH: 0.2, PARK: 0.1}, weekend=1.2),
    Pattern("Theft from Vehicle", "car_break_in", 3.2, (1, 1.4),
            {BARS: 0.12, CAMPUS: 0.15, PROWLER: 0.15}, repeats=0.35, flare_ups=0.2),
    Pattern("Theft from Vehicle", "converter", 1.2, (3, 2.0), {CREW: 0.4, DEPOTS: 0.2},
            season=(0, 0), repeats=0.3, emerges="2025-01-01"),
    Pattern("Vehicle Theft", "stolen_car", 2.9, (0, 0.9),
            {STATION: 0.12, FLATS: 0.15, DEPOTS: 0.12}, season=(330, 0.1), repeats=0.25,
            flare_ups=0.2),
    Pattern("Burglary", "home_burglary", 2.9, (13, 0.8), {PROWLER: 0.2, CAMPUS: 0.12, FLATS: 0.1},
            weekend=0.75, season=(345, 0.18), repeats=0.4, flare_ups=0.25),
    Pattern("Burglary", "shop_burglary", 1.2, (3, 2.0), {DEPOTS: 0.45, HIGH_STREET: 0.15},
            weekend=1.3, repeats=0.3, on_arterials=True),
    Pattern("Shoplifting", "shoplifting", 5.0, (15, 2.6),
            {MALL: 0.36, HIGH_STREET: 0.3, SUPERMARKET: 0.18}, season=(350, 0.12), repeats=0.08,
            on_arterials=True),
    Pattern("Assault", "bar_fight", 1.9, (0.5, 3.5), {BARS: 0.72, CAMPUS: 0.14}, weekend=2.8,
            on_arterials=True),
    Pattern("Assault", "assault", 2.6, (18, 0.8), {STATION: 0.2, FLATS: 0.18, CORNER: 0.1},
            repeats=0.2),
    Pattern("Robbery", "robbery", 1.8, (22, 1.2),
            {STATION: 0.25, BARS: 0.2, PARK: 0.1, CORNER: 0.12}, weekend=1.3, repeats=0.25,
            flare_ups=0.1),
    Pattern("Vandalism", "vandalism", 4.2, (22, 0.9),
            {PARK: 0.12, STATION: 0.1, DEPOTS: 0.12, BARS: 0.08}, weekend=1.4, repeats=0.3,
            flare_ups=0.25),
    Pattern("Drugs", "drugs", 2.6, (18, 0.9), {CORNER: 0.42, STATION: 0.18, PARK: 0.14},
            weekend=0.85),
    Pattern("Noise", "noise", 4.0, (23.5, 2.2), {CAMPUS: 0.3, BARS: 0.2, FLATS: 0.1}, weekend=2.2,
            season=(195, 0.35), repeats=0.2, flare_ups=0.1),
    Pattern("Noise", "fireworks", 0.3, (22.5, 5.0), {BEACH: 0.35, PARK: 0.25}, season=(186, 14)),
    Pattern("Traffic Collision", "collision", 4.8, (15, 1.0),
            {HIGH_STREET: 0.1, STATION: 0.08, MALL: 0.06}, weekend=0.7, season=(15, 0.15),
            repeats=0, on_arterials=True),
)  # fmt: skip


def simulate(sites: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Every recorded incident in time order: ``time``, ``site``, ``category`` and ``story``."""
    streets = KDTree(sites[["x", "y"]])
    # Weather and events make whole days busier or quieter, and some blocks always see more.
    busyness = rng.gamma(120, 1 / 120, len(DAYS))
    block, blocks = pd.factorize(sites["address"])
    risk = sites["residents"].to_numpy() * rng.gamma(0.8, size=len(blocks))[block]
    arterial = (sites["kind"] == "arterial").to_numpy()

    parts = []
    for pattern in PATTERNS:
        time = _times(pattern, busyness, rng)
        weight = risk * arterial if pattern.on_arterials else risk
        site = _places(pattern, time, weight / weight.sum(), streets, rng)
        while len(time):
            labels = {"category": pattern.category, "story": pattern.story}
            parts.append(pd.DataFrame({"time": time, "site": site, **labels}))
            parent = np.repeat(np.arange(len(time)), rng.poisson(pattern.repeats, len(time)))
            wait = rng.geometric(1 / REPEAT_DAYS, len(parent))
            time = np.floor(time[parent]) + wait + _times_of_day(pattern, len(parent), rng)
            site = streets.query(rng.normal(streets.data[site[parent]], REPEAT_METRES))[1]

    incidents = pd.concat(parts).sort_values("time", kind="stable")
    lost = incidents["time"].between(*OUTAGE, inclusive="left")
    recorded = incidents[~lost & (incidents["time"] < DAYS[-1] + 1)].reset_index(drop=True)
    return recorded.assign(time=to_times(recorded["time"]).astype("datetime64[m]"))


def _times_of_day(pattern: Pattern, count: int, rng: np.random.Generator) -> NDArray[np.float64]:
    peak, tightness = pattern.hour
    return (peak / 24 + rng.vonmises(0, tightness, count) / (2 * np.pi)) % 1


def _times(
    pattern: Pattern, busyness: NDArray[np.float64], rng: np.random.Generator
) -> NDArray[np.float64]:
    """The times of the incidents that are no other's repeat."""
    peak, tightness = pattern.season
    rate = busyness * np.exp(tightness * np.cos(2 * np.pi * (DAYS - DAYS[0] - peak) / 365.25))
    if pattern.emerges:
        rate *= np.maximum(DAYS - to_day(pattern.emerges), 0) ** 1.5
    rate *= pattern.per_day * (1 - pattern.repeats) / rate.mean()

    most = max(pattern.weekend, 1)
    days = np.repeat(DAYS, rng.poisson(rate * most * 7 / (5 + 2 * pattern.weekend)))
    time = days + _times_of_day(pattern, len(days), rng)
    weekend = (time - to_day("2024-01-05T18:00")) % 7 < 2
    return time[rng.uniform(0, most, len(time)) < np.where(weekend, pattern.weekend, 1)]


def _places(
    pattern: Pattern,
    time: NDArray[np.float64],
    chance: NDArray[np.float64],
    streets: KDTree,
    rng: np.random.Generator,
) -> NDArray[np.int64]:
    """A site for each time: in a hotspot, in a flare-up, or anywhere by ``chance``."""
    progress = (time - DAYS[0]) / len(DAYS)
    points = streets.data[rng.choice(len(chance), len(time), p=chance)]
    shares = [*pattern.hotspots.values(), pattern.flare_ups]
    source = np.searchsorted(np.cumsum(shares), rng.random(len(time)))
    for index, spot in enumerate(pattern.hotspots):
        here = source == index
        centre = np.add((spot.x, spot.y), np.outer(progress[here], spot.drift))
        points[here] = rng.normal(centre, spot.radius)

    flare_ups = streets.data[rng.choice(len(chance), 12, p=chance)]
    here = source == len(pattern.hotspots)
    turn = (progress[here] * len(flare_ups) + rng.random(here.sum())).astype(int) % len(flare_ups)
    points[here] = rng.normal(flare_ups[turn], 110)
    return streets.query(points)[1]
