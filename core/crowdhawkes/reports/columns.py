"""Which column holds what, judged from its name and a sample of its values."""

import difflib
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np
import pandas as pd

from crowdhawkes.periods import SECONDS_PER_DAY
from crowdhawkes.reports import names
from crowdhawkes.reports.cells import as_numbers
from crowdhawkes.reports.names import says, stem, weigh
from crowdhawkes.reports.places import read_points
from crowdhawkes.reports.stamps import read_stamp
from crowdhawkes.reports.times import Times, join_parts, read_clock, read_times
from crowdhawkes.settings import Columns

TRIAL_ROWS = 200
"""A column is tried as times or places on this many of its values."""

_OFFENCES = (
    r"(?i)theft|larcen|burglar|robber|assault|batter|vandal|fraud|stolen|homicide|drug|narcot|"
    r"trespass|disturb|disorder|arson|mischief|weapon|violen|shoplift|noise|graffiti|pothole|"
    r"\brobo|hurto|furto|roubo|lesion|\bvol\b|diebstahl|einbruch|diefstal|inbraak"
)
_PROSE = r"(?i)\b(?:the|an|was|were|is|my|his|her|they|he|she|that|there|had|has|el|une?|der|het)\b"
_STREET = (
    r"(?i)\b(?:st|street|ave?|avenue|rd|road|bl|blvd|dr|drive|ln|lane|way|pl|ct|hwy|block|blk|"
    r"calle|rua|rue|via|on or near)\b|stra(?:ss|ß)e"
)


def find_columns(sample: pd.DataFrame, given: Columns) -> Columns:
    """The given columns, with those left open filled in where one fits. None is ``None``."""
    roles: dict[str, str | None] = dict(given)

    def fill(role: str, find: Callable[[pd.DataFrame], str | None]) -> None:
        if roles[role] is None:
            roles[role] = find(sample.drop(columns=[name for name in roles.values() if name]))

    fill("time", _time)
    if time := roles["time"]:
        fill("clock", lambda free: _clock(free, time, sample))
    if "" in (given.lon, given.lat):
        roles["lon"] = roles["lat"] = ""
    elif not (given.lon and given.lat):
        free = sample.drop(columns=[name for name in (roles["time"], roles["clock"]) if name])
        roles["lon"], roles["lat"] = _place(free, given.lon, given.lat)
    fill("text", _text)
    fill("category", _category)
    fill("address", _address)
    return Columns(**{role: name or None for role, name in roles.items()})


def date_parts(time: str, sample: pd.DataFrame) -> list[str]:
    """The year, month and perhaps day columns, if ``time`` is a year; or else just ``time``."""
    years = as_numbers(_trial(sample[time]))
    if not (says(time, names.YEAR) and (years < 3000).any()):
        return [time]
    month, day = (sibling(time, names.YEAR, part, sample) for part in (names.MONTH, names.DAY))
    if day and not (as_numbers(_trial(sample[day])) <= 31).any():  # A weekday's name.
        day = None
    return [name for name in (time, month, day) if name] if month else [time]


def dates_in(cells: pd.DataFrame, parts: list[str], day_first: bool | None) -> Times:
    if len(parts) == 1:
        return read_times(cells[parts[0]], day_first)
    return join_parts(cells[parts[0]], cells[parts[1]], cells[parts[2]] if parts[2:] else None)


def sibling(name: str, own: str, other: str, header: Iterable[str]) -> str | None:
    """The column named as this one is, but for its part: ``occ_month`` beside ``occ_year``."""
    shared = stem(name, own)
    alike = (c for c in header if says(c, other) and stem(c, f"of (the )?month|{other}") == shared)
    return next((column for column in alike if column != name), None)


def _trial(values: pd.Series) -> pd.Series:
    filled = values[values != ""]
    return filled.iloc[:: len(filled) // TRIAL_ROWS + 1]


def _share(matches: Iterable[bool] | pd.Series) -> float:
    matches = np.asarray(matches)
    return float(matches.mean()) if len(matches) else 0.0


def _best(scores: dict[str, float], least: float = -np.inf) -> str | None:
    """Ties go by name, so that the order of the columns makes no difference."""
    eligible = sorted((name for name, score in scores.items() if score >= least), key=names.words)
    return max(eligible, key=scores.__getitem__, default=None)


def _trial_dates(sample: pd.DataFrame, name: str) -> Times:
    rows = sample.loc[_trial(sample[name]).index]
    readings = (dates_in(rows, date_parts(name, sample), order) for order in (False, True))
    return min(readings, key=lambda times: np.isnan(times.seconds).sum())


def _has_hours(times: Times) -> bool:
    """Dates are often stamped midnight, or midnight in UTC, which has two hours in a year."""
    clocks = pd.Series(times.seconds % SECONDS_PER_DAY).dropna()
    if np.isnan(times.offsets).all():
        return _share(clocks % (SECONDS_PER_DAY / 2) != 0) > 0.1
    return bool((clocks % 1800).any() or clocks.nunique() > 2)


def _time(sample: pd.DataFrame) -> str | None:
    scores, typical = {}, {}
    for name, values in sample.items():
        trial = _trial(values)
        # A bare number is a time only if its name says so: any case number could pass for one.
        spelled = (
            _share(trial.str.contains(r"\d[-/:]|\d\.\d+\.\d|\d.* .*\d|\d\pL+\d|\pL \d{4}")) > 0.3
        )
        is_id = says(name, r"\b(id|no|num|number|key|code)\b")
        if trial.empty or is_id or not (says(name, names.WHEN) or spelled):
            continue
        times = _trial_dates(sample, name)
        found = times.seconds[~np.isnan(times.seconds)]
        if len(found) < (0.3 if says(name, names.WHEN) else 0.8) * len(trial):
            continue
        usable = len(found) / len(trial) * _share(values != "")
        scores[name] = (
            weigh(name, names.STAGE) + says(name, names.WHEN) + 8 * round(usable * 5) / 5
            + 0.4 * _has_hours(times) - 9 * times.months_only - 0.2 * says(name, names.YEAR)
        )  # fmt: skip
        typical[name] = np.median(found)
    # Between equals, the earlier is when it happened.
    ranks = pd.Series(typical, dtype=float).rank()
    best = _best({name: score - 0.001 * ranks[name] for name, score in scores.items()})
    return best or _best(
        {
            name: weigh(name, names.STAGE)
            for name in sample
            if says(name, r"^(date|time|date ?time|timestamp)$")
        }
    )


def _clock(sample: pd.DataFrame, time: str, whole: pd.DataFrame) -> str | None:
    dates = _trial_dates(whole, time)
    if _has_hours(dates) or dates.months_only:
        return None
    parts = f"{names.CLOCK}|{names.DATE}|{names.YEAR}|of|day"
    scores = {}
    for name, values in sample.items():
        trial = _trial(values)
        likeness = difflib.SequenceMatcher(None, stem(time, parts), stem(name, parts)).ratio()
        apart = abs(weigh(name, names.STAGE) - weigh(time, names.STAGE))
        punctuated = _share(trial.str.contains(r"^\d\d?:\d\d")) > 0.5
        named = says(name, names.CLOCK) and (likeness > 0.6 or not stem(name, parts))
        if not (named or punctuated) or weigh(name, names.STAGE) < min(
            -3, weigh(time, names.STAGE)
        ):
            continue
        # Spreadsheets give a lone time of day some date long ago.
        dated = _share([read_stamp(value).year > 1970 for value in trial[:20]]) > 0.5
        if _share(~np.isnan(read_clock(trial))) > 0.5 and not (dated and likeness < 1):
            scores[name] = (
                likeness - 0.2 * apart + 0.1 * punctuated + 0.05 * (not says(name, names.HOUR))
            )
    return _best(scores, least=-0.85)


def _place(sample: pd.DataFrame, lon: str | None, lat: str | None) -> tuple[str | None, str | None]:
    """The best of every way that the file gives places: fullest first, then in degrees."""

    @cache
    def numbers(name: str) -> np.ndarray:
        return as_numbers(sample[name])

    def worth(x: np.ndarray, y: np.ndarray, name: str) -> float:
        known = np.isfinite(x + y) & (x != 0)
        in_degrees = _share(np.fmax(abs(x), abs(y))[known] <= 360) > 0.5
        elsewhere = says(name, r"home|resid|\bend\b|dest|station|centroid|cent(er|re)")
        return 2 * known.any() + in_degrees * 3 + round(_share(known) * 4) - 4 * elsewhere

    options: dict[tuple[str, str], float] = {}
    for east, north, bonus in (
        (names.LONGITUDE, names.LATITUDE, 0.5),
        (names.EASTING, names.NORTHING, 0.2),
    ):
        northings = [name for name in sample if says(name, north) and not says(name, east)]
        for x in (name for name in sample if says(name, east) and not says(name, north)):
            if y := sibling(x, east, north, northings) or (
                northings[0] if len(northings) == 1 else None
            ):
                options[x, y] = worth(numbers(x), numbers(y), x) + bonus
    for name, values in sample.items():
        trial = _trial(values)[:50]
        shaped = trial.str.contains(r"\d[.,]\d{3}.*\d[.,]\d{3}|(?i:point|polygon|linestring)|°")
        if name == "geometry" or (
            _share(shaped) > 0.3 and _share(~np.isnan(read_points(trial)[0])) > 0.3
        ):
            x, y = read_points(values)
            # A layer's own geometry knows its coordinate system, so it is as good as degrees.
            own = name == "geometry" and _share(values != "")
            options[name, name] = (
                5.3 + round(own * 4) if own else worth(x, y, name) + 0.1 * says(name, names.POINT)
            )
    if lon or lat:
        options = {
            pair: score for pair, score in options.items() if pair[0] == lon or pair[1] == lat
        }
    if options:
        return max(sorted(options), key=options.__getitem__)
    return (lon, lat) if lon or lat else _unnamed_pair(sample)


def _unnamed_pair(sample: pd.DataFrame) -> tuple[str | None, str | None]:
    """Two neighbouring columns of finely given degrees that hardly vary. Latitude comes first."""

    def could_be_degrees(name: str) -> bool:
        trial = _trial(sample[name])
        precise = trial[trial.str.fullmatch(r"-?\d{1,3}[.,]\d{3,}")]
        if len(precise) <= 0.5 * len(trial):
            return False
        low, high = np.quantile(as_numbers(precise), [0.2, 0.8])
        return bool(high - low < 1 and 0 < max(-low, high) <= 180)

    header = list(sample)
    for lat, lon in zip(header, header[1:], strict=False):
        if could_be_degrees(lat) and could_be_degrees(lon):
            return lon, lat
    return None, None


def _words(values: pd.Series) -> float:
    """The mean number of words in the cells that have any."""
    return float(values.str.count(r"\pL{2,}").mean()) if len(values) else 0.0


def _one_offs(values: pd.Series) -> float:
    return _share(~values.duplicated(keep=False))


def _text(sample: pd.DataFrame) -> str | None:
    """Narratives are mostly told once, or in sentences. Coded descriptions are neither."""
    scores = {}
    for name, values in sample.items():
        filled = values[values != ""]
        clue, length = weigh(name, names.TEXT), _words(filled)
        if clue < 0 or length < 1 or (clue <= 0 and weigh(name, names.ADDRESS) > 0):
            continue
        in_sentences = length >= 5 and _share(filled.str.contains(_PROSE)) > 0.4
        # In a short file even coded descriptions are one-offs, so there they must also be long.
        enough = 2 if clue >= 2 else 3 if clue and len(filled) >= 200 else 6
        varied = _one_offs(filled) > 0.6 and length >= enough
        coded = filled.nunique() < 0.05 * len(filled) and _share(filled.str.isupper()) > 0.5
        seldom = len(filled) < 0.2 * len(values)
        if clue >= 3 or ((in_sentences or varied) and not coded and not seldom):
            scores[name] = clue + min(length, 20) / 10 + _share(values != "")
    return _best(scores)


def _category(sample: pd.DataFrame) -> str | None:
    """A name that says so, values that are offences, and about as many as a person would map."""
    scores = {}
    for name, values in sample.items():
        filled = values[values != ""]
        clue, kinds = weigh(name, names.CATEGORY), filled.nunique()
        offences = _share(filled.str.contains(_OFFENCES))
        if (
            filled.empty
            or (clue < 2 and offences < 0.15)
            or (clue < 10 and kinds > 50 and _one_offs(filled) > 0.8)
        ):
            continue
        is_flag = filled.str.fullmatch(r"(?i)[ynft01]|yes|no|true|false").all()
        scores[name] = (
            min(clue, 4) + 10 * (clue >= 10) + 3 * min(1, offences / 0.3) - 3 * (_words(filled) < 0.5)
            - 3 * (1 - _share(values != "")) - 0.4 * abs(np.log(kinds / 15)) - 6 * is_flag
        )  # fmt: skip
    return _best(scores, least=0)


def _address(sample: pd.DataFrame) -> str | None:
    scores = {}
    for name, values in sample.items():
        filled = values[values != ""]
        clue, streets = weigh(name, names.ADDRESS), _share(filled.str.contains(_STREET))
        numbered = _share(filled.str.contains(r"^\d+\w* +\pL"))
        if _words(filled) >= 0.5 and (
            clue >= 2 or (clue >= 0 and streets > (0.3 if clue else 0.7))
        ):
            scores[name] = clue + 2 * streets + numbered + 2 * _share(values != "")
    return _best(scores)
