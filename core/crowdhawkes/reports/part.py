"""One sheet's cells as reports, before it is joined with others and judged as a whole."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.periods import SECONDS_PER_DAY
from crowdhawkes.reports import names
from crowdhawkes.reports.cells import as_numbers, as_text
from crowdhawkes.reports.columns import date_parts, dates_in, sibling
from crowdhawkes.reports.errors import SettingNeeded
from crowdhawkes.reports.places import Places, centre, read_places, timezone_at
from crowdhawkes.reports.sheet import Rows, Sheet
from crowdhawkes.reports.times import read_clock
from crowdhawkes.settings import Columns, Settings

NO_TIME = "no time"
UNREADABLE_TIME = "an unreadable time"
PLACEHOLDER_DATES = (-25_569, -25_568, -25_567, -24_107, 0)
"""What databases and spreadsheets write for no date: around 1 January 1900, 1904 and 1970."""


@dataclass
class Part:
    """The usable rows of one sheet, with ``time`` in seconds, and an account of the others."""

    table: pd.DataFrame
    columns: Columns
    length: int
    skipped: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    """Reason → a cell that was skipped for it."""
    notes: list[str] = field(default_factory=list)
    timezone: str | None = None
    day_first: bool | None = None
    months_only: bool = False


def read_part(sheet: Sheet, columns: Columns, settings: Settings, needs_places: bool) -> Part:
    """Read the given columns. Rows with no place are kept only if ``needs_places`` is false."""
    assert columns.time
    dates = date_parts(columns.time, sheet.sample)
    minute = columns.clock and sibling(columns.clock, names.HOUR, names.MINUTE, sheet.sample)
    wanted = [name for name in (*dict(columns).values(), *dates, minute) if name]
    rows = sheet.load(list(dict.fromkeys(wanted)))
    cells = rows.cells
    part = Part(pd.DataFrame({"row": cells.index}), columns, rows.length)
    part.skipped["more cells than the header"] = rows.broken

    times = dates_in(cells, dates, settings.day_first)
    part.day_first, part.months_only, part.timezone = (
        times.day_first,
        times.months_only,
        settings.timezone,
    )
    places = _places(rows, part, settings, needs_places, bool(times.zoned.any()))
    if times.zoned.any() and not part.timezone and places and not np.isnan(places.lon).all():
        part.timezone = timezone_at(*centre(places.lon, places.lat))
        part.notes.append(
            f"Times were converted to {part.timezone}, where the reports are. If that is wrong, give the time zone."
        )
    seconds = times.wall_clock(part.timezone or ("UTC" if needs_places else None))
    unreadable = np.isnan(seconds)
    empty = np.isin(times.seconds / SECONDS_PER_DAY, PLACEHOLDER_DATES)
    empty[unreadable] = as_text(cells[columns.time][unreadable]) == ""
    if columns.clock:
        clock = read_clock(cells[columns.clock])
        clock += 60 * np.nan_to_num(as_numbers(cells[minute])) if minute else 0
        seconds = np.where(np.isnan(clock), seconds, seconds - seconds % SECONDS_PER_DAY + clock)
        if unknown := np.isnan(clock[~unreadable]).sum():
            part.notes.append(
                f'In {unknown:,} of the rows "{columns.clock}" gives no time of day, so they count as midnight.'
            )
    part.table["time"] = seconds

    problems = {NO_TIME: (empty, None), UNREADABLE_TIME: (unreadable, columns.time)}
    if needs_places and places:
        part.table["lon"], part.table["lat"] = places.lon, places.lat
        problems |= {reason: (which, columns.lon) for reason, which in places.problems.items()}
    elif needs_places:
        problems["empty coordinates"] = (np.ones(len(cells), dtype=bool), None)
    else:
        part.columns = part.columns.model_copy(update={"lon": None, "lat": None})
    for role in ("text", "category", "address"):
        if name := getattr(columns, role):
            part.table[role] = as_text(cells[name]).array
    _leave_out(part, problems, cells)
    return part


def _places(rows: Rows, part: Part, settings: Settings, needed: bool, zoned: bool) -> Places | None:
    """The places, if the model needs them or they can tell the time zone."""
    lon, lat = part.columns.lon, part.columns.lat
    if not (lon and lat and (needed or (zoned and not settings.timezone))):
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
        if lon != lat and names.says(lon, f"{names.LONGITUDE}|{names.EASTING}"):
            part.notes.append(
                f'"{lon}" was read as latitude and "{lat}" as longitude, because the other way '
                "round the reports lie where nobody lives."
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
