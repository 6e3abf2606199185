"""The briefing: how often it cries wolf, what it catches, and how long it takes."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
import shapely

from benchmarks.measure import city, real_data, show, timed
from crowdhawkes.briefing.changes import compare
from crowdhawkes.briefing.hotspots import class_hotspots
from crowdhawkes.briefing.noise import tail_chance
from crowdhawkes.briefing.week import brief
from crowdhawkes.briefing.windows import Windows
from crowdhawkes.figures.briefing import briefing_html
from crowdhawkes.hawkes.events import Events
from crowdhawkes.replay import Replay
from crowdhawkes.reports.read import read_reports
from crowdhawkes.settings import Area, Settings
from crowdhawkes.space.areas import read_areas

TRIALS = 100
SIDE = 6
"""Where a city's beats are not at hand, it is cut into this many by this many."""


def shuffled_weeks(replay: Replay, random: np.random.Generator) -> tuple[Events, np.ndarray]:
    """Whole weeks in a random order, so that nothing changes but clusters and weather remain."""
    weeks = (replay.end_day - replay.first_day) // 7
    start = replay.end_day - 7 * weeks
    rows = np.flatnonzero(replay.events.time >= start)
    week, within = np.divmod(replay.events.time[rows] - start, 7)
    time = start + 7 * random.permutation(weeks)[week.astype(int)] + within
    order = np.argsort(time)
    return replace(replay.events[rows[order]], time=time[order]), rows[order]


def blocks(events: Events) -> np.ndarray:
    x, y = (pd.qcut(np.nan_to_num(along), SIDE, labels=False) for along in (events.x, events.y))
    return x * SIDE + y


def false_alarms(name: str, replay: Replay) -> None:
    random, area = np.random.default_rng(0), blocks(replay.events)
    names = [str(number) for number in range(SIDE**2)]
    windows = Windows.ending(replay.end_day, replay.first_day + 6, ())
    ours, possible, poisson, caught, spots = [], [], [], [], []
    for _ in range(TRIALS):
        events, rows = shuffled_weeks(replay, random)
        table = compare(events, area[rows], windows, names, replay.names)
        ours.append(table["previous_verdict"].isin(["up", "down"]).sum())
        possible.append(table["previous_verdict"].str.startswith("possibly").sum())
        poisson.append((2 * tail_chance(table["reports"], table["previous"], 1) < 0.05).sum())
        spots.append(class_hotspots(events, replay.grid, windows)["status"].value_counts())

        # Plant a doubling, by halving one series in all but its last 28 days.
        busy = table[(table["scope"] == "area and topic") & (table["reports"] >= 60)]
        if len(busy):
            row = busy.iloc[random.integers(len(busy))]
            lost = (area[rows] == int(row["area"])) & (
                events.topic == replay.names.index(row.topic)
            )
            lost &= (events.time < windows.recent.start) & (random.random(len(events)) < 0.5)
            planted = compare(events[~lost], area[rows][~lost], windows, names, replay.names)
            caught.append(planted.loc[row.name, "previous_verdict"])
    show(
        f"{name}, weeks shuffled: false clear changes per briefing ({len(table)} counts)",
        np.mean(ours),
    )
    show("  briefings with any", 100 * np.mean(np.array(ours) > 0), "%")
    show("  false possible changes", np.mean(possible))
    show("  false marks from a Poisson test at 5%", np.mean(poisson))
    if caught:
        for verdict in ("up", "possibly up"):
            share = caught.count(verdict) / len(caught)
            show(f"  planted doublings to 60 or more that are marked {verdict!r}", 100 * share, "%")
    for status in ("new", "fading"):
        show(f"  false {status} hotspots", np.mean([found.get(status, 0) for found in spots]))


def what_came_next(name: str, replay: Replay) -> None:
    """Whether the classes hold up in the 28 days after the briefing."""
    found, ends = [], range(replay.end_day - 28, replay.first_day + 112, -28)[:12]
    for end in ends:
        spots = class_hotspots(
            replay.events, replay.grid, Windows.ending(end, replay.first_day, ())
        )
        later = replay.events.between(end, end + 28).cell
        found.append(spots.assign(next=[(later == cell).sum() for cell in spots["cell"]]))
    classed = pd.concat(found)
    for status, spots in classed.groupby("status"):
        label = f"{name}: {len(spots) / len(ends):.1f} {status} a briefing; next 28 days ÷ usual"
        show(label, spots["next"].sum() / spots["usual"].sum())


def with_geopandas(reports: pd.DataFrame, areas: tuple[Area, ...]) -> pd.DataFrame:
    """The comparison alone, as an analyst would script it: a spatial join and a pivot table."""
    import geopandas as gpd
    from scipy.stats import binomtest

    age = (reports["time"].max().normalize() - reports["time"].dt.normalize()).dt.days
    last = reports.assign(window=age // 28)[age < 56]
    points = gpd.GeoDataFrame(last, geometry=gpd.points_from_xy(last.lon, last.lat), crs=4326)
    beats = gpd.GeoDataFrame(geometry=shapely.from_wkt([a.outline for a in areas]), crs=4326)
    joined = points.sjoin(beats)
    counts = pd.crosstab([joined["index_right"], joined["category"]], joined["window"])
    return counts.assign(p=[binomtest(a, a + b).pvalue for a, b in counts.to_numpy()])


def timings() -> None:
    areas = read_areas(real_data() / "boundaries" / "portland_police_districts.zip")
    portland = read_reports(city("portland"))
    random = np.random.default_rng(0)
    large = portland.table.iloc[np.sort(random.integers(len(portland), size=2_000_000))]
    large = large.assign(
        time=np.sort(
            large["time"] + pd.to_timedelta(random.integers(86_400, size=len(large)), "s")
        ),
        lon=large["lon"] + random.normal(0, 1e-4, len(large)),
    ).reset_index(drop=True)
    for label, reports in [
        ("Portland, 60 districts", portland),
        ("2 million reports, 3 shifts", replace(portland, table=large, resolution="minute")),
    ]:
        replay = Replay(reports, Settings(areas=areas))
        week = brief(replay)
        show(
            f"{label}: all four tables", timed(lambda r=replay: brief(r), 3, time.process_time), "s"
        )
        show("  the page", timed(lambda w=week: briefing_html(w), 3, time.process_time), "s")
        peer = timed(lambda r=reports: with_geopandas(r.table, areas), 3, time.process_time)
        show("  GeoPandas and SciPy, one Poisson comparison only", peer, "s")


if __name__ == "__main__":
    timings()
    for name in ("st_louis", "portland", "west_los_angeles", "new_york_vehicle_theft"):
        replay = Replay(read_reports(city(name)))
        false_alarms(name, replay)
        what_came_next(name, replay)
