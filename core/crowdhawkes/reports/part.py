"""One sheet's cells as reports, before it is joined with others and judged as a whole."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.periods import SECONDS_PER_DAY
from crowdhawkes.reports import names
from crowdhawkes.reports.cells import Floats, as_labels, as_numbers, as_prose, as_text
from crowdhawkes.reports.columns.when import date_parts, dates_in
from crowdhawkes.reports.errors import SettingNeeded
from crowdhawkes.reports.places import NO_PLACE, Places, centre, read_places, timezone_at
from crowdhawkes.reports.sheet import Rows, Sheet
from crowdhawkes.reports.times import read_clock
from crowdhawkes.settings import Columns, Settings

PLACEHOLDER_DATES = (-25_569, -25_568, -25_567, -24_107, 0)
"""What databases and spreadsheets write for no date: around 1 January 1900, 1904 and 1970."""


@dataclass
class Part:
    """The usable rows of one sheet, with ``time`` in seconds, and an account of the others."""

    table: pd.DataFrame
    columns: Columns
    length: int
    skipped: Counter[str]
    timezone: str | None
    day_first: bool | None
    months_only: bool
    examples: dict[str, str] = field(default_factory=dict)
    """Reason → a cell that was skipped for it."""
    notes: list[str] = field(default_factory=list)


def read_part(sheet: Sheet, columns: Columns, settings: Settings, needs_places: bool) -> Part:
    """Read the given columns. Rows with no place are kept only if ``needs_places`` is false."""
    assert columns.time
    dates = date_parts(columns.time, sheet.sample)
    minute = columns.clock and names.sibling(columns.clock, names.HOUR, names.MINUTE, sheet.sample)
    wanted = [name for name in (*dict(columns).values(), *dates, minute) if name]
    rows = sheet.load(list(dict.fromkeys(wanted)))
    cells = rows.cells
    times = dates_in(cells, dates, settings.day_first)
    part = Part(
        pd.DataFrame({"row": cells.index}), columns, rows.length, Counter(rows.broken),
        settings.timezone, times.day_first, times.months_only,
    )  # fmt: skip

    needs_zone = not settings.timezone and bool(times.zoned.any())
    places = _places(rows, part, settings, needs_places) if needs_places or needs_zone else None
    if needs_zone and places and not np.isnan(places.lon).all():
        part.timezone = timezone_at(*centre(places.lon, places.lat))
        part.notes.append(
            f"Times were converted to {part.timezone}, where the reports are. If that is wrong, "
            "give the time zone."
        )
    # Rows that need a place and have none are about to be skipped, so any zone will do for them.
    seconds = times.wall_clock(part.timezone or ("UTC" if needs_places else None))
    part.table["time"] = _with_clock(seconds, cells, part, minute) if columns.clock else seconds

    unreadable = np.isnan(seconds)
    empty = np.isin(times.seconds / SECONDS_PER_DAY, PLACEHOLDER_DATES)
    empty[unreadable] = as_text(cells[columns.time][unreadable]) == ""
    problems = {"no time": (empty, None), "an unreadable time": (unreadable, columns.time)}
    if not needs_places:
        part.columns = part.columns.model_copy(update={"lon": None, "lat": None})
    elif places:
        part.table["lon"], part.table["lat"] = places.lon, places.lat
        problems |= {reason: (which, columns.lon) for reason, which in places.problems.items()}
    else:
        problems[NO_PLACE] = (np.ones(len(cells), dtype=bool), None)
    if columns.text:
        part.table["text"] = as_prose(cells[columns.text]).array
    for role in ("category", "address"):
        if name := getattr(columns, role):
            part.table[role] = as_labels(cells[name])
    _leave_out(part, problems, cells)
    return part


def _with_clock(dates: Floats, cells: pd.DataFrame, part: Part, minute: str | None) -> Floats:
    clock = read_clock(cells[part.columns.clock])
    if minute:
        clock += 60 * np.nan_to_num(as_numbers(cells[minute]))
    if unknown := (np.isnan(clock) & ~np.isnan(dates)).sum():
        part.notes.append(
            f'"{part.columns.clock}" gives no time of day in {unknown:,} of the rows, so they '
            "count as midnight."
        )
    return np.where(np.isnan(clock), dates, dates - dates % SECONDS_PER_DAY + clock)


def _places(rows: Rows, part: Part, settings: Settings, needed: bool) -> Places | None:
    """The places, if any. Where they only tell the time zone, they are not worth a refusal."""
    lon, lat = part.columns.lon, part.columns.lat
    if not (lon and lat):
        return None
    chosen = (settings.columns.lon, settings.columns.lat) == (lon, lat) and lon != lat
    try:
        second = None if lon == lat else rows.cells[lat]
        places = read_places(rows.cells[lon], second, settings.crs or rows.crs, trust_axes=chosen)
    except SettingNeeded:
        if needed:
            raise
        return None
    if places.swapped:
        part.columns = part.columns.model_copy(update={"lon": lat, "lat": lon})
        if lon == lat or names.says(lon, f"{names.LONGITUDE}|{names.EASTING}"):
            part.notes.append(
                "Longitude and latitude were swapped, because as given they put the reports where "
                "nobody lives. If the reports really are at sea, choose both columns yourself."
            )
    return places


def _leave_out(
    part: Part, problems: dict[str, tuple[NDArray[np.bool_], str | None]], cells: pd.DataFrame
) -> None:
    """Count each row under the first of its problems."""
    kept = np.ones(len(cells), dtype=bool)
    for reason, (which, column) in problems.items():
        found = np.flatnonzero(which & kept)
        part.skipped[reason] = len(found)
        kept[found] = False
        if len(found) and column and (value := as_text(cells[column].iloc[found[:1]]).iloc[0]):
            part.examples[reason] = f'"{value[:60]}" in the column "{column}"'
    if not kept.all():
        part.table = part.table[kept]
