"""Files and data frames in, one checked table of reports out."""

import zoneinfo
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.periods import SECONDS_PER_DAY, Resolution
from crowdhawkes.reports import coverage, limits
from crowdhawkes.reports.cells import as_labels
from crowdhawkes.reports.choice import Choice, choose, open_inputs
from crowdhawkes.reports.errors import NoUsableRows, SettingNeeded
from crowdhawkes.reports.files import Input, naming
from crowdhawkes.reports.overlap import COPY, copies
from crowdhawkes.reports.part import Part, read_part
from crowdhawkes.reports.places import centre, near
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Columns, Settings
from crowdhawkes.space.earth import strays

STRAY_MARGIN = 50_000
"""In metres. Generous, because a stray row is dropped and not only left off the grid."""
PREVIEW_ROWS = 20
_DEFAULTS = Settings()


def read_reports(
    source: Input | Sequence[Input],
    settings: Settings = _DEFAULTS,
    *,
    name: str | None = None,
    outliers: bool = True,
) -> Reports:
    """Read reports from one or several files, uploads or data frames.

    With several, ``row`` counts on through them in order. Turn ``outliers`` off for a batch
    from a feed, so that no row is judged by the rows that came with it.
    """
    _check_timezone(settings.timezone)
    with ExitStack() as closing:
        files = open_inputs(source, closing)
        tables, notes = choose(files, settings)
        parts = _read(tables, settings)
    name = name or files[0][0] + (f" and {len(files) - 1} more" if files[1:] else "")
    skipped: Counter[str] = sum((part.skipped for part in parts), Counter())
    table = _join(parts)
    rows_read = len(table) + skipped.total()
    if table.empty:
        raise _nothing_usable(name, skipped, parts)
    notes += [note for part in parts for note in part.notes]
    if outliers and parts[1:]:
        part_of_row = np.cumsum([part.length for part in parts]).searchsorted(table["row"], "right")
        table = _without(table, copies(table, part_of_row), COPY, skipped)
    if outliers and "lon" in table:
        notes += _unswap_rows(table)
        table = _without(table, _far_away(table), "coordinates far from the rest", skipped)
    if outliers:
        typos = coverage.mistyped(table["time"].to_numpy() / SECONDS_PER_DAY)
        table = _without(table, typos, "a date far from the rest", skipped)
    seconds = table["time"].to_numpy(np.int64)
    resolution = _resolution(seconds, all(part.months_only for part in parts))
    gaps = coverage.unobserved(seconds / SECONDS_PER_DAY, resolution == "month") if outliers else ()
    used = {role: name for part in parts[::-1] for role, name in part.columns if name}
    return Reports(
        table.assign(time=seconds.astype("datetime64[s]")),
        resolution,
        name,
        rows_read,
        dict(skipped.most_common()),
        Columns(**used),
        header=tuple(dict.fromkeys(name for table in tables for name in table.sheet.sample)),
        timezone=next((part.timezone for part in parts if part.timezone), None),
        unobserved=gaps,
        notes=tuple(dict.fromkeys(notes)),
    )


def preview(source: Input | Sequence[Input]) -> pd.DataFrame:
    """The first rows as text, without demographic columns, even if they cannot be used."""
    with ExitStack() as closing:
        samples = [
            max((sheet.sample for sheet in sheets), key=lambda sample: sample.size)
            for _, sheets in open_inputs(source, closing)
        ]
    return pd.concat(samples, ignore_index=True).head(PREVIEW_ROWS).fillna("")


def _check_timezone(timezone: str | None) -> None:
    try:
        zoneinfo.ZoneInfo(timezone or "UTC")
    except (KeyError, ValueError, OSError):
        raise SettingNeeded(
            f'"{timezone}" is not a time zone. Give one as in --timezone America/Chicago.',
            "timezone",
        ) from None


def _read(tables: list[Choice], settings: Settings) -> list[Part]:
    needs_places = not settings.time_only and any(t.columns.lon or t.columns.lat for t in tables)
    parts: dict[int, Part] = {}
    unsettled: dict[int, SettingNeeded] = {}

    def read(table: Choice, settings: Settings) -> Part:
        with naming(table.file):
            if needs_places and bool(table.columns.lon) != bool(table.columns.lat):
                role = "lat" if table.columns.lon else "lon"
                raise SettingNeeded(
                    f"Only one coordinate was found. Name the other with --{role}, or use "
                    "--time-only.",
                    role,
                )
            limits.check_rows(sum(part.length for part in parts.values()))
            return read_part(table.sheet, table.columns, settings, needs_places)

    for index, table in enumerate(tables):
        try:
            parts[index] = read(table, settings)
        except SettingNeeded as error:
            if error.setting != "day_first":
                raise
            unsettled[index] = error
    # A short file may not show its order of day and month, where the others of its kind do.
    for index, refusal in unsettled.items():
        kin = (part for part in parts.values() if part.columns.time == tables[index].columns.time)
        orders = {part.day_first for part in kin} - {None}
        if len(orders) != 1:
            raise refusal
        parts[index] = read(tables[index], settings.change(day_first=orders.pop()))
    limits.check_rows(sum(part.length for part in parts.values()))
    return [parts[index] for index in range(len(tables))]


def _join(parts: list[Part]) -> pd.DataFrame:
    """All usable rows in time order."""
    starts = np.cumsum([0, *(part.length for part in parts)])
    tables = [
        part.table.assign(row=part.table["row"] + start)
        for part, start in zip(parts, starts, strict=False)
    ]
    table = pd.concat(tables, ignore_index=True)
    for role in {"text", "category", "address"} & set(table):
        table[role] = table[role].fillna("") if role == "text" else as_labels(table[role])
    order = [
        role
        for role in ("row", "time", "lon", "lat", "text", "category", "address")
        if role in table
    ]
    return table[order].sort_values("time", kind="stable", ignore_index=True)


def _nothing_usable(name: str, skipped: Counter[str], parts: list[Part]) -> InputError:
    if not skipped:
        return InputError(f"{name} has no rows.")
    reason, count = skipped.most_common(1)[0]
    total = skipped.total()
    which = f"no row can be used, and {count:,} of {total:,} have"
    if count == total:
        which = "its one row has" if total == 1 else f"all {total:,} rows have"
    example = next((f" ({part.examples[reason]})" for part in parts if reason in part.examples), "")
    setting = "time_only" if "coordinates" in reason else "time"
    cure = {
        "time_only": "Use --time-only to model the times alone, or choose --lon and --lat.",
        "time": "Name the column of dates with --time, or write them as in 2024-01-31 14:30.",
    }[setting]
    return NoUsableRows(f"{name}: {which} {reason}{example}. {cure}", setting, dict(skipped))


def _unswap_rows(table: pd.DataFrame) -> list[str]:
    """Turn round the points that are far from the city as written, and in it the other way."""
    lon, lat = table["lon"].to_numpy(), table["lat"].to_numpy()
    city = centre(lon, lat)
    inside = near(lon, lat, city)
    swapped = near(lat, lon, city) & ~inside
    if not swapped.any() or (inside | swapped).mean() < 0.9:
        return []
    table["lon"], table["lat"] = np.where(swapped, lat, lon), np.where(swapped, lon, lat)
    return [
        f"Longitude and latitude were the wrong way round in {swapped.sum():,} of the rows, and "
        "were swapped back."
    ]


def _far_away(table: pd.DataFrame) -> NDArray[np.bool_]:
    """Strays, unless they are so many distinct places that they must be a second town."""
    far = strays(table["lon"].to_numpy(), table["lat"].to_numpy(), STRAY_MARGIN)
    places = len(table.loc[far, ["lon", "lat"]].drop_duplicates())
    return far & (places <= max(5, 0.02 * len(table)))


def _without(
    table: pd.DataFrame, which: NDArray[np.bool_], reason: str, skipped: Counter[str]
) -> pd.DataFrame:
    if not which.any():
        return table
    skipped[reason] += int(which.sum())
    table = table[~which].reset_index(drop=True)
    labels = table.select_dtypes("category")
    return table.assign(**{role: labels[role].cat.remove_unused_categories() for role in labels})


def _resolution(seconds: NDArray[np.int64], months_only: bool) -> Resolution:
    """Dates are often stamped with one time of day, and months with their first day."""
    clocks = seconds % SECONDS_PER_DAY
    if clocks.any() and (len(seconds) < 20 or np.ptp(clocks)):
        return "minute" if (clocks % 3600).any() else "hour"
    dates = np.unique(seconds // SECONDS_PER_DAY).astype("datetime64[D]")
    all_firsts = len(dates) > 1 and (dates == dates.astype("datetime64[M]")).all()
    return "month" if months_only or all_firsts else "day"
