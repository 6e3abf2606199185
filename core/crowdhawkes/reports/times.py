"""A column of times, in whatever spellings, as the city's wall clock."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from crowdhawkes.periods import SECONDS_PER_DAY
from crowdhawkes.reports.cells import Floats, as_arrow, as_numbers, as_text
from crowdhawkes.reports.errors import SettingNeeded
from crowdhawkes.reports.stamps import Stamp, month_number, read_stamp

YEARS = (1678, 2261)
"""Those that pandas can put in a time zone."""
SPREADSHEET_EPOCH = 25_569
"""1 January 1970 as a spreadsheet's day number."""
TYPO_SHARE = 0.02
"""Up to this share of a column's dates may contradict its day and month order."""
_CLOCK_AT_END = r"[T ]\d\d?:\d\d(:\d\d)?[ .a-zA-Z]{0,8}([-+]\d\d:?(\d\d)?)?$"


@dataclass(frozen=True)
class Times:
    """Times as written, in seconds since 1970, with NaN where there is none."""

    seconds: Floats
    offsets: Floats
    """Seconds ahead of UTC, where a stamp says."""
    months_only: bool = False
    day_first: bool | None = None
    """The order of day and month, if the column needed one."""

    @property
    def zoned(self) -> NDArray[np.bool_]:
        """Which stamps mark an instant. A column of UTC midnights is plain dates."""
        zoned = ~np.isnan(self.offsets + self.seconds)
        if self.offsets[zoned].any() or (self.seconds[zoned] % SECONDS_PER_DAY).any():
            return zoned
        return np.zeros_like(zoned)

    def wall_clock(self, timezone: str | None) -> Floats:
        """Stamps with an offset are converted. With no zone, they are taken to be local."""
        zoned, seconds = self.zoned, self.seconds.copy()
        if zoned.any() and timezone:
            utc = pd.DatetimeIndex(
                (seconds - self.offsets)[zoned].astype("datetime64[s]"), tz="UTC"
            )
            seconds[zoned] = utc.tz_convert(timezone).tz_localize(None).asi8
        elif zoned.any() and not self.offsets[zoned].any():
            raise SettingNeeded(
                "The times are in UTC, and there are no coordinates to tell the local time from. "
                "Give the time zone, as in --timezone America/Chicago.",
                "timezone",
            )
        return seconds

    def within_years(self) -> Self:
        low, high = (_seconds(np.array([year]), 1, 1)[0] for year in YEARS)
        possible = (self.seconds >= low) & (self.seconds < high)
        return replace(self, seconds=np.where(possible, self.seconds, np.nan))


def read_times(cells: pd.Series, day_first: bool | None = None) -> Times:
    """Dates with or without times of day: typed, spelled out, or as bare numbers."""
    nothing = np.full(len(cells), np.nan)
    if pd.api.types.is_datetime64_any_dtype(cells) and isinstance(
        cells.array, pd.arrays.DatetimeArray
    ):
        wall = cells.dt.tz_localize(None)
        offsets = _typed(wall) - _typed(cells.dt.tz_convert(None)) if cells.dt.tz else nothing
        return Times(_typed(wall), offsets).within_years()
    if pd.api.types.is_numeric_dtype(cells):
        return _from_numbers(as_numbers(cells)).within_years()
    text = as_text(cells)
    bare = text.str.fullmatch(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?").to_numpy()
    if not bare.any():
        return _from_text(text, day_first).within_years()
    spelled = _from_text(text.mask(bare, ""), day_first)
    counted = _from_numbers(as_numbers(text[bare].str.replace(",", ".")))
    spelled.seconds[bare], spelled.offsets[bare] = counted.seconds, counted.offsets
    return replace(spelled, months_only=spelled.months_only and counted.months_only).within_years()


def join_parts(year: pd.Series, month: pd.Series, day: pd.Series | None = None) -> Times:
    """Dates from a column each for the year, the month (number or name) and perhaps the day."""
    codes, names = pd.factorize(as_text(month))
    months = np.fmax(as_numbers(month), np.array([*map(month_number, names)])[codes])
    seconds = _seconds(_full_years(as_numbers(year)), months, 1 if day is None else as_numbers(day))
    return Times(seconds, np.full(len(year), np.nan), day is None).within_years()


def read_clock(cells: pd.Series) -> Floats:
    """Seconds since midnight from ``2:30 PM``, military ``1430``, hours, or fractions of a day."""
    if pd.api.types.is_timedelta64_dtype(cells):
        return cells.dt.total_seconds().to_numpy()
    codes, spellings = pd.factorize(as_text(cells))
    text = pd.Series(spellings)
    text = text.str.replace(r"(?i)\s*h(rs)?$", "", regex=True)
    if not text.str.match(r"0[.,]\d").any():  # A spreadsheet may write military time as 1,430.
        text = text.str.replace(r"^([12])[.,\pZ](\d{3})$", r"\1\2", regex=True)
    numbers = as_numbers(text)
    seconds = np.array([read_stamp(spelling).seconds for spelling in text], dtype=np.float64)
    if (bare := (numbers >= 0) & (numbers <= 240_000)).any():
        padded = bool(text[bare].str.fullmatch(r"\d{4}").any())
        seconds[bare] = _bare_clock(numbers[bare], np.bincount(codes)[bare], padded)
    return seconds[codes]


def _bare_clock(numbers: Floats, counts: NDArray[np.int64], padded: bool) -> Floats:
    """What a bare number means is settled by the whole column, since 5 may be 00:05 or 05:00."""
    high = np.quantile(numbers, 0.95, weights=counts, method="inverted_cdf")
    whole = (numbers % 1 == 0).all()
    if high < 1 and not whole:
        seconds = np.rint(numbers * SECONDS_PER_DAY)
    elif high <= 24 and not padded:
        # 14.30 is half past two, unless other rows (14.75) show that these are decimal hours.
        fraction = np.round(numbers % 1, 6)
        seconds = np.rint(
            numbers // 1 * 3600 + fraction * (3600 if fraction.max() > 0.59 else 6000)
        )
    else:
        seconds = _hhmmss(numbers if high > 9999 else numbers * 100)
    return np.where(seconds <= SECONDS_PER_DAY, seconds, np.nan)


def _hhmmss(numbers: Floats) -> Floats:
    hours, minutes, seconds = numbers // 10_000, numbers // 100 % 100, numbers % 100
    valid = (hours <= 24) & (minutes < 60) & (seconds < 60)
    return np.where(valid, hours * 3600 + minutes * 60 + seconds, np.nan)


def _typed(times: pd.Series) -> Floats:
    return np.where(times.isna(), np.nan, times.to_numpy("datetime64[s]").astype(np.int64))


def _from_numbers(numbers: Floats) -> Times:
    """Each kind of number has a range of its own, for dates between about 1977 and 2096."""
    seconds, offsets = np.full((2, len(numbers)), np.nan)
    serial = (numbers > 20_000) & (numbers < 80_000)
    seconds[serial] = np.rint((numbers[serial] - SPREADSHEET_EPOCH) * SECONDS_PER_DAY)
    for per_second in (1, 1e3, 1e6, 1e9):
        epoch = (numbers > 2.2e8 * per_second) & (numbers < 4e9 * per_second)
        seconds[epoch], offsets[epoch] = numbers[epoch] // per_second, 0
    for digits in (6, 8, 12, 14):  # 202401, 20240105, 202401051430, 20240105143000
        packed = (numbers >= 1900 * 10.0 ** (digits - 4)) & (numbers < 2100 * 10.0 ** (digits - 4))
        date, clock = np.divmod(numbers[packed] * 10.0 ** (14 - digits), 1e6)
        day = date % 100 + (digits == 6)
        seconds[packed] = _seconds(date // 10_000, date // 100 % 100, day) + _hhmmss(clock)
    found = numbers[~np.isnan(seconds)]
    return Times(seconds, offsets, months_only=bool(((found > 1e5) & (found < 1e6)).all()))


def _from_text(text: pd.Series, day_first: bool | None) -> Times:
    """Millions of stamps share a few thousand dates and times of day, so each is read once."""
    if text.str.contains(".", regex=False).any():
        text = text.str.replace(r"(:\d\d)\.\d+", r"\1", regex=True)
    pieces = pc.dictionary_encode(_cut_before_clock(as_arrow(text)))
    spellings = pieces.dictionary.to_pylist()
    stamps = pd.DataFrame(map(read_stamp, spellings), columns=Stamp._fields, dtype=np.float64)
    front, back = pieces.indices.to_numpy().reshape(-1, 2).T
    year, month, day, either_order, clock, offset = stamps.to_numpy(copy=True).T
    order = None
    if (unsure := either_order > 0).any():
        if _year_comes_first(month[unsure], day[unsure], year[unsure]):
            year[unsure], month[unsure], day[unsure] = month[unsure], day[unsure], year[unsure]
        else:
            counts = np.bincount(front, minlength=len(stamps)) * unsure
            order = (
                _settle_order(month, day, counts, spellings, text.name)
                if day_first is None
                else day_first
            )
            if order:
                month[unsure], day[unsure] = day[unsure], month[unsure]
    dates = _seconds(_full_years(year), month, np.nan_to_num(day, nan=1))
    clock = np.where(month < 0, np.nan, np.nan_to_num(clock))
    seconds = (dates + clock)[front] + clock[back]
    months_only = bool(np.isnan(day[~np.isnan(dates)]).all())
    return Times(seconds, np.fmax(offset[front], offset[back]), months_only, order)


def _cut_before_clock(text: pa.LargeStringArray) -> pa.LargeStringArray:
    """Each string as two, sharing its memory. The second is a final time of day, or empty."""
    _, offsets, characters = text.buffers()
    ends = np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset)
    cuts = pc.find_substring_regex(text, _CLOCK_AT_END).to_numpy()
    both = np.repeat(ends, 2)[:-1]
    both[1::2] = np.where(cuts < 0, ends[1:], ends[:-1] + cuts)
    return pa.LargeStringArray.from_buffers(2 * len(text), pa.py_buffer(both), characters)


def _year_comes_first(first: Floats, second: Floats, third: Floats) -> bool:
    """Whether 24-01-05 is in 2024: the last number then varies as days do, and the first hardly."""
    if third.max() > 31 or second.max() > 12 or first.min() <= 12:
        return False
    return len(set(third)) > max(3, 2 * len(set(first))) and bool(np.ptp(first) < np.ptp(third))


def _settle_order(
    first: Floats, second: Floats, counts: NDArray[np.int64], spellings: list[str], column: object
) -> bool | None:
    """Whether the day comes first, or ``None`` where it makes no difference."""
    day_first = counts * ((first > 12) & (first <= 31) & (second <= 12))
    month_first = counts * ((second > 12) & (second <= 31) & (first <= 12))
    fewer, more = sorted((day_first.sum(), month_first.sum()))
    if more and fewer <= TYPO_SHARE * more:
        return bool(day_first.sum() == more)
    if more:
        one, other = spellings[day_first.argmax()], spellings[month_first.argmax()]
        problem = f'has both "{one}" and "{other}", so its order of day and month is unclear'
    elif (differing := counts * (first != second)).any():
        example = spellings[differing.argmax()]
        problem = f'does not show whether "{example}" has the day or the month first'
    else:
        return None
    raise SettingNeeded(
        f'The column "{column}" {problem}. Say which with --day-first or --month-first.',
        "day_first",
    )


def _full_years(years: Floats) -> Floats:
    return years + np.select([years < 69, years < 100], [2000, 1900])


def _seconds(year: Floats, month: Floats | int, day: Floats | int) -> Floats:
    """The start of each date, or NaN where the calendar has no such date."""
    valid = (year > 0) & (year < 10_000) & (month >= 1) & (month <= 12) & (day >= 1)
    months = (
        np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64).astype("datetime64[M]")
    )
    start, end = (m.astype("datetime64[D]").astype(np.int64) for m in (months, months + 1))
    return np.where(valid & (day <= end - start), (start + day - 1.0) * SECONDS_PER_DAY, np.nan)
