"""Everything in one week's briefing, worked out once for the page, the command and notebooks."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.briefing.changes import compare
from crowdhawkes.briefing.hotspots import class_hotspots
from crowdhawkes.briefing.patrols import DAYS_AHEAD, patrol_boxes, patrol_topics
from crowdhawkes.briefing.shares import flag_count, flag_shares
from crowdhawkes.briefing.windows import Windows
from crowdhawkes.errors import InputError
from crowdhawkes.hawkes.forecast import Forecast
from crowdhawkes.missing.gaps import find_gaps
from crowdhawkes.periods import Moment, to_date, to_day
from crowdhawkes.replay import Replay
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Settings
from crowdhawkes.space.areas import locate_areas, polygon
from crowdhawkes.space.grid import OUTSIDE
from crowdhawkes.tables import FORMATS

NO_AREA, WHOLE_CITY = "In no area", "Whole city"

Table = Literal["boxes", "changes", "hotspots", "shares"]


@dataclass(frozen=True, eq=False)
class Briefing:
    """The week ahead and the weeks behind. A table that the data cannot support is empty."""

    replay: Replay
    forecast: Forecast
    """For the week ahead, in all hours."""
    topics: list[int]
    """Those behind the boxes, hotspots and flags. ``changes`` has them all."""
    windows: Windows
    boxes: pd.DataFrame
    changes: pd.DataFrame
    hotspots: pd.DataFrame
    shares: pd.DataFrame

    @property
    def start(self) -> date:
        return to_date(self.forecast.start)

    @property
    def through(self) -> date:
        return to_date(self.windows.recent.end - 1)

    def changes_by(self, scope: str) -> pd.DataFrame:
        """The rows of ``changes`` for "city", "topic", "area" or "area and topic"."""
        return self.changes[self.changes["scope"] == scope]

    def export(self, table: Table, extension: str) -> bytes:
        """A table as a file. In a map format, rows about an area get its outline."""
        frame = getattr(self, table)
        if table != "changes" and not self.replay.grid.has_places:
            raise InputError(
                f"These reports have no places, so there are no {table}, only changes."
            )
        if table == "shares" and frame.empty:
            raise InputError("Shares of flags need beats or neighbourhoods. Add a map of them.")
        if extension in (".geojson", ".gpkg") and table in ("changes", "shares") and self.has_areas:
            outlines = {area.name: polygon(area.outline) for area in self.replay.settings.areas}
            frame = frame.assign(geometry=[outlines.get(name) for name in frame["area"]])
        return FORMATS[extension](frame.assign(data_through=self.through.isoformat()))

    @property
    def has_areas(self) -> bool:
        return not self.shares.empty


def brief(
    reports: Reports | Replay, settings: Settings | None = None, start: Moment | None = None
) -> Briefing:
    """The briefing for the week from ``start``, by default the day after the last report."""
    if isinstance(reports, Reports):
        replay = Replay(reports, settings)
    else:
        replay = reports if settings is None else reports.with_settings(settings)
    day = replay.end_day if start is None else int(to_day(start) // 1)
    if not replay.first_day < day <= replay.end_day:
        raise InputError(
            f"A briefing needs the reports just before it, so it can start from "
            f"{to_date(replay.first_day + 1)} to {to_date(replay.end_day)}."
        )
    # An outage that nobody has confirmed yet would otherwise be briefed as a fall, then as a rise.
    gaps = (*replay.gaps, *find_gaps(replay.reports))
    end, monthly = int(to_day(replay.through(day))) + 1, replay.reports.resolution == "month"
    windows = Windows.ending(end, replay.first_day, gaps, monthly)

    areas, area = _areas_of_reports(replay, windows)
    topics, nothing = patrol_topics(replay), pd.DataFrame()
    changes = compare(replay.events, area, windows, areas, replay.names)
    forecast = replay.forecast(day, DAYS_AHEAD)
    briefing = Briefing(replay, forecast, topics, windows, nothing, changes, nothing, nothing)
    if not replay.grid.has_places:
        return briefing

    mapped = np.isin(replay.events.topic, topics)
    hotspots = class_hotspots(replay.events[mapped], replay.grid, windows)
    recent = windows.recent.rows(replay.events)
    return replace(
        briefing,
        boxes=_with_places(patrol_boxes(replay, day, topics), replay, day),
        hotspots=_with_places(hotspots, replay, day),
        shares=_shares(briefing, areas, area[recent[mapped[recent]]]) if areas else nothing,
    )


def _areas_of_reports(replay: Replay, windows: Windows) -> tuple[list[str], NDArray[np.intp]]:
    """The areas' names, and each report's area by its own point, as a GIS would count it."""
    areas, table = replay.settings.areas, replay.reports.table
    found = np.zeros(len(table), np.intp)
    if not areas or not replay.grid.has_places:
        return [], found
    if (replay.cell_areas == OUTSIDE).all():
        raise InputError(
            "These beats or neighbourhoods miss the reports, or are all smaller than a cell. "
            "Use this city's own, or remove them."
        )
    used = slice(
        *np.searchsorted(replay.events.time, [windows.history[0].start, windows.recent.end])
    )
    # Geocoders put many reports on each point.
    which, points = pd.factorize(table["lon"].to_numpy()[used] + 1j * table["lat"].to_numpy()[used])
    found[used] = locate_areas(areas, points.real, points.imag)[which]
    found[found == OUTSIDE] = len(areas)
    stray = (found[replay.events.cell >= 0] == len(areas)).any()
    return [area.name for area in areas] + [NO_AREA] * bool(stray), found


def _shares(briefing: Briefing, areas: list[str], reported: NDArray[np.intp]) -> pd.DataFrame:
    replay = briefing.replay
    cells = briefing.forecast.top_cells(flag_count(replay.grid), briefing.topics)["cell"]
    named = replay.settings.areas
    flagged = np.where(replay.cell_areas[cells] == OUTSIDE, len(named), replay.cell_areas[cells])
    names = [*areas[: len(named)], NO_AREA]
    shares = flag_shares(flagged, reported, names, [area.population for area in named])
    return shares if shares.iloc[-1][["flags", "reports"]].any() else shares.iloc[:-1]


def _with_places(table: pd.DataFrame, replay: Replay, day: int) -> pd.DataFrame:
    """Lead with names that people would know: the area, and the commonest address."""
    if table.empty:
        return table.reindex(columns=["area", "place", *table])
    named = replay.with_places(table, day)
    area = named.pop("area").replace("", NO_AREA) if replay.settings.areas else WHOLE_CITY
    named.insert(0, "area", area)
    return named
