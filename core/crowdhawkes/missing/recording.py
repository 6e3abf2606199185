"""From a file's reports to a series for the sampler, and from its units back to the city's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike

from crowdhawkes.errors import InputError
from crowdhawkes.missing.gaps import find_gaps, gap_in_words
from crowdhawkes.missing.region import Floats, cell_middles, region_of_mask, region_of_polygon
from crowdhawkes.missing.resolution import place_resolution_of, repeats_of
from crowdhawkes.missing.series import MAX_STEPS, Series
from crowdhawkes.periods import (
    SECONDS_PER_DAY,
    Gap,
    gap_spans,
    step_edges,
    to_date,
    to_days,
    to_times,
)
from crowdhawkes.phrases import counted
from crowdhawkes.replay import Replay
from crowdhawkes.reports.table import Reports
from crowdhawkes.space.areas import polygon
from crowdhawkes.space.earth import Projection
from crowdhawkes.space.grid import Grid
from crowdhawkes.space.study_area import grid_around

HEAPED_SHARE = 0.1
"""Once this share of times fall on the hour, none is trusted to be finer than an hour."""
FEWEST_PLACES = 5


@dataclass(frozen=True, eq=False)
class Clock:
    """Days in which each hour is as long as it is busy, so that no daily cycle is left in them.

    Otherwise every evening would look like a burst of offspring.
    """

    hours: Floats
    """Where each of the day's hours starts, and the last one ends, from 0 to 1."""

    @classmethod
    def even(cls) -> "Clock":
        return cls(np.linspace(0, 1, 25))

    @classmethod
    def fitted_to(cls, days: Floats) -> "Clock":
        counts = np.bincount((days % 1 * 24 + 1e-6).astype(int), minlength=24)[:24] + 5
        return cls(np.append(0, counts.cumsum() / counts.sum()))

    def read(self, days: ArrayLike) -> Floats:
        day, time = np.divmod(days, 1)
        return day + np.interp(time, np.linspace(0, 1, 25), self.hours)

    def wall_days(self, readings: ArrayLike) -> Floats:
        day, time = np.divmod(readings, 1)
        return day + np.interp(time, self.hours, np.linspace(0, 1, 25))


@dataclass(frozen=True, eq=False)
class Recording:
    """A series in days and metres, and how to read it."""

    series: Series
    reports: Reports
    """Those in the series, in its order."""
    hidden: Reports | None
    clock: Clock
    grid: Grid
    notes: tuple[str, ...]
    """What the user should know of how the reports were treated."""

    def in_city_terms(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Wall-clock times, ``lon`` and ``lat``, and ``topic``, in place of the series' columns."""
        frame = frame.copy()
        for column in {"start", "end"} & set(frame):
            frame[column] = to_times(self.clock.wall_days(frame[column]))
        if "time" in frame:  # Rounded down, so that it stays inside its gap.
            frame["time"] = to_times(self.clock.wall_days(frame["time"]) - 0.499 / SECONDS_PER_DAY)
        if "x" in frame:
            frame["x"] = self.grid.lon(frame["x"] / self.grid.cell_size)
            frame["y"] = self.grid.lat(frame["y"] / self.grid.cell_size)
        return frame.rename(columns={"x": "lon", "y": "lat", "mark": "topic"})


def record(
    replay: Replay, gaps: Sequence[Gap], hide: Sequence[Gap], topic: str | None, daily_cycle: bool
) -> Recording:
    """The replay's reports, or one topic's, with these gaps and without those to ``hide``."""
    spans = gap_spans([*gaps, *hide])
    period = _period(replay.reports, spans)
    kept, notes = _usable(replay, period, topic)
    hidden = None
    if hide:
        to_hide = _to_hide(replay.reports, hide, gaps)
        hidden, kept = replay.reports.take(kept & to_hide), kept & ~to_hide
        if not len(hidden):
            raise InputError("That period has no reports to hide. Choose another.")
    if not kept.any():
        raise InputError("No reports are left to learn from. Choose another topic or a wider area.")

    reports = replay.reports.take(kept)
    grid, layout = _lay_out(reports, replay.grid, replay.settings.boundary)
    clock = Clock.fitted_to(reports.days) if daily_cycle and reports.has_hours else Clock.even()
    earliest, latest = map(clock.read, _time_bounds(reports))
    places = reports.table[["lon", "lat"]].to_numpy() if reports.has_places else None
    topics = pd.Categorical.from_codes(replay.topics.labels[kept], replay.names)
    topics = topics.remove_unused_categories()
    series = Series(
        earliest,
        clock.read(period),
        clock.read(spans),
        marks=topics if len(topics.categories) > 1 else None,
        time_resolution=latest - earliest,
        event=repeats_of(reports.days, places, np.mean(latest - earliest) / np.ptp(period)),
        day=1,
        steps=step_edges(int(period[0]), int(period[1]), reports.resolution),
        **layout,
    )
    notes += _cautions(replay, series, [*gaps, *hide])
    return Recording(series, reports, hidden, clock, grid, tuple(notes))


def _usable(
    replay: Replay, period: tuple[float, float], topic: str | None
) -> tuple[np.ndarray, list[str]]:
    """Which reports are of the topic, period and study area, and notes on the rest."""
    reports, notes = replay.reports, []
    if topic is not None and topic not in replay.names:
        raise InputError(f"No topic is named {topic}. Choose from: {', '.join(replay.names)}.")
    kept = (
        np.ones(len(reports), bool)
        if topic is None
        else replay.topics.labels == replay.names.index(topic)
    )
    in_area = replay.events.cell >= 0
    if replay.grid.has_places and (boundary := replay.settings.boundary):
        lon, lat = reports.table["lon"], reports.table["lat"]
        in_area &= shapely.intersects_xy(polygon(boundary), lon, lat)
    in_period = (reports.days >= period[0]) & (reports.days < period[1])
    for usable, where in (
        (in_period, "in the file's ragged ends"),
        (in_area, "outside the study area"),
    ):
        if left_out := int(np.sum(kept & ~usable)):
            notes.append(f"{counted(left_out, 'report')} {where} took no part.")
        kept &= usable
    return kept, notes


def _cautions(replay: Replay, series: Series, gaps: Sequence[Gap]) -> Iterator[str]:
    if replay.grid.has_places and series.places is None:
        yield "The reports have too few different places for a map, so only their times count."
    if repeats := len(series) - series.event.max() - 1:
        yield (
            f"{counted(repeats, 'report')} had the same time and place as another. Such a group "
            "counts as one event, and missing events repeat as often."
        )
    if unnamed := [gap for gap in find_gaps(replay.reports) if not gap.overlaps(gaps)]:
        yield (
            f"{gap_in_words(unnamed[0])} also has implausibly few reports, but was not named as a "
            "gap and so counted as quiet."
        )
    if recovered := series.recovered.sum():
        yield (
            f"{counted(recovered, 'report')} inside the gaps counted as known; the estimate is of "
            "those missing besides."
        )


def _to_hide(reports: Reports, hide: Sequence[Gap], gaps: Sequence[Gap]) -> np.ndarray:
    spans = gap_spans(hide)
    apart = len(gap_spans([*hide, *gaps])) == len(spans) + len(gap_spans(gaps))
    if not apart or not np.array_equal(_period(reports, spans), _period(reports, spans[:0])):
        raise InputError("Hide a period that lies within the records and touches no gap.")
    return np.searchsorted(spans.ravel(), reports.days, "right") % 2 == 1


def _period(reports: Reports, spans: Floats) -> tuple[float, float]:
    """The file's span without its ragged ends, and with any gaps that extend it."""
    start, end = float(reports.first_day), float(reports.end_day)
    for ragged_start, ragged_end in gap_spans(reports.unobserved):
        if ragged_start <= start:
            start = max(start, ragged_end)
        elif ragged_end >= end:
            end = min(end, ragged_start)
    for gap_start, gap_end in spans:
        if gap_start > reports.end_day or gap_end < reports.first_day:
            raise InputError(
                f"The gap from {to_date(gap_start)} lies outside the reports, which run from "
                f"{to_date(reports.first_day)} to {to_date(reports.end_day - 1)}. "
                "A gap must touch that period."
            )
        start, end = min(start, gap_start), max(end, gap_end)
    if end - start > MAX_STEPS:
        raise InputError(f"The reports and gaps may span at most {MAX_STEPS:,} days.")
    if not reports.has_hours:
        unit = "M" if reports.resolution == "month" else "D"
        if (to_days(to_times(spans).astype(f"datetime64[{unit}]")) != spans).any():
            raise InputError(
                f"These reports give only the {reports.resolution}, so a gap must be of whole "
                f"{reports.resolution}s. Move its start and end to the start of one."
            )
    return start, end


def _time_bounds(reports: Reports) -> tuple[Floats, Floats]:
    """The minute, hour, day or month that each report fell in."""
    times = reports.table["time"].to_numpy()
    heaped = np.mean(times == times.astype("datetime64[h]")) >= HEAPED_SHARE
    units = {"minute": "h" if heaped else "m", "hour": "h", "day": "D", "month": "M"}
    earliest = times.astype(f"datetime64[{units[reports.resolution]}]")
    return to_days(earliest), to_days(earliest + 1)


def _lay_out(reports: Reports, grid: Grid, boundary: str | None) -> tuple[Grid, dict]:
    """The grid to work on, and the series' arguments that describe places."""
    if not grid.has_places:
        return grid, {}
    lon, lat = reports.table["lon"].to_numpy(), reports.table["lat"].to_numpy()
    if len(np.unique(lon + 1j * lat)) < FEWEST_PLACES:
        return Grid.time_only(), {}
    projection = Projection.around(lat)
    resolution = place_resolution_of(reports.days, np.c_[projection.x(lon), projection.y(lat)])
    if resolution > grid.cell_size and boundary is None:  # Towns, say: widen the study area to fit.
        wider = grid_around(lon, lat, resolution)
        grid = wider if (wider.locate(lon, lat) >= 0).all() else grid

    def in_metres(points: Floats) -> Floats:
        return grid.cell_size * np.c_[grid.x(points[:, 0]), grid.y(points[:, 1])]

    if boundary is None:
        region = region_of_mask(grid.mask, grid.cell_size)
    else:
        outline = shapely.transform(polygon(boundary), in_metres)
        region = region_of_polygon(outline.buffer(0.01, 1), max(grid.cell_size, resolution))
    places = in_metres(np.c_[lon, lat])
    if not resolution:
        return grid, {"places": places, "region": region, "place_resolution": 0}
    # Snapped places are trusted only to their cell, which is as fine as the background is.
    # Otherwise an address that is always busy would seem to trigger itself.
    middles = cell_middles(region, places)
    return grid, {"places": middles, "region": region, "place_resolution": region.side}
