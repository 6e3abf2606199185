"""The columns that say when something happened."""

from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from crowdhawkes.periods import SECONDS_PER_DAY
from crowdhawkes.reports import names
from crowdhawkes.reports.cells import as_numbers
from crowdhawkes.reports.columns.trial import best, share, trial
from crowdhawkes.reports.names import says, sibling, stem, weigh
from crowdhawkes.reports.stamps import read_stamp
from crowdhawkes.reports.times import Times, join_parts, read_clock, read_times

_SPELLED = r"\d[-/:]|\d\.\d+\.\d|\d.* .*\d|\d\pL+\d|\pL \d{4}"
_IDENTIFIER = r"\b(id|no|num|number|key|code)\b"
_PARTS = f"{names.CLOCK}|{names.DATE}|{names.YEAR}|of|day"


def find_time(sample: pd.DataFrame) -> str | None:
    """Of the columns of dates that are nearly full, the one nearest to when it happened."""
    scores, typical = {}, {}
    for name, values in sample.items():
        tried, named = trial(values), says(name, names.WHEN)
        # A bare number is a time only if its name says so: any case number could pass for one.
        if says(name, _IDENTIFIER) or not (named or share(tried.str.contains(_SPELLED)) > 0.3):
            continue
        times = try_dates(sample, name)
        readable = share(~np.isnan(times.seconds))
        if readable < (0.3 if named else 0.8):
            continue
        fullness = round(5 * readable * share(values != "")) / 5
        detail = 0.4 * _has_hours(times) - 0.2 * says(name, names.YEAR) - 9 * times.months_only
        # Times of day are often saved with one dummy date.
        first, last = np.nanquantile(times.seconds, [0, 1]) // SECONDS_PER_DAY
        dummy = (first == last) * (2 if last <= 0 else 1)
        scores[name] = weigh(name, names.STAGE) + named + 8 * fullness + detail - dummy
        typical[name] = np.nanmedian(times.seconds)
    lateness = pd.Series(typical, dtype=float).rank()
    found = best({name: score - 0.001 * lateness[name] for name, score in scores.items()})
    # A column plainly meant for times is taken even so, for the refusal to say what is wrong.
    return found or best({name: 0 for name in sample if says(name, "^(date|time| |stamp)+$")})


def find_clock(sample: pd.DataFrame, time: str, dates: Times) -> str | None:
    """The time of day that goes with a column of bare dates: of the same moment, by its name."""
    if _has_hours(dates) or dates.months_only:
        return None
    subject, stage = stem(time, _PARTS), weigh(time, names.STAGE)
    scores = {}
    for name, values in sample.items():
        tried, own_stage = trial(values), weigh(name, names.STAGE)
        likeness = SequenceMatcher(None, subject, stem(name, _PARTS)).ratio()
        related = likeness > 0.6 or not stem(name, _PARTS) or (own_stage and not subject)
        punctuated = share(tried.str.contains(r"^\d\d?:\d\d")) > 0.5
        if own_stage < min(-3, stage) or not (punctuated or (related and says(name, names.CLOCK))):
            continue
        # Spreadsheets date a lone time of day long ago. A real date is another moment's.
        dated = share([read_stamp(value).year > 1970 for value in tried[:20]]) > 0.5
        if share(~np.isnan(read_clock(tried))) > 0.5 and (likeness == 1 or not dated):
            detail = 0.1 * punctuated - 0.05 * says(name, names.HOUR)
            scores[name] = likeness - 0.2 * abs(own_stage - stage) + detail
    return best(scores, least=-0.9)


def date_parts(time: str, sample: pd.DataFrame) -> list[str]:
    """The year, month and perhaps day columns, if ``time`` is a year; or else just ``time``."""
    if not (says(time, names.YEAR) and (as_numbers(trial(sample[time])) < 3000).any()):
        return [time]
    month, day = (sibling(time, names.YEAR, part, sample) for part in (names.MONTH, names.DAY))
    if day and not (as_numbers(trial(sample[day])) <= 31).any():  # A weekday's name.
        day = None
    return [name for name in (time, month, day) if name] if month else [time]


def dates_in(cells: pd.DataFrame, parts: list[str], day_first: bool | None) -> Times:
    if len(parts) == 1:
        return read_times(cells[parts[0]], day_first)
    return join_parts(*(cells[part] for part in parts))


def try_dates(sample: pd.DataFrame, name: str) -> Times:
    """Some of a column's dates, in whichever order of day and month reads more of them."""
    parts = date_parts(name, sample)
    rows = sample.loc[trial(sample[name]).index, parts]
    readings = (dates_in(rows, parts, order) for order in (False, True))
    return min(readings, key=lambda times: np.isnan(times.seconds).sum())


def _has_hours(times: Times) -> bool:
    """Bare dates may be stamped with local midnight in UTC, which is two hours in a year."""
    clocks = pd.Series(times.seconds % SECONDS_PER_DAY).dropna()
    usual = clocks.isin(clocks.value_counts().index[:2]) & (clocks % 1800 == 0)
    return share(~usual) > 0.1
