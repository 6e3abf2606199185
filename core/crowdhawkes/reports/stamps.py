"""One date or time of day as people write it, taken apart. Nothing here looks at other rows."""

import re
from typing import NamedTuple

from crowdhawkes.reports.names import words

_MONTHS = (
    "jan|ene|gen", "feb|fev", "mar|mrz|maa|mrt", "apr|abr|avr", "may|mai|mag|mei", "jun|juin|giu",
    "jul|juil|lug", "aug|ago|aou", "sep|set", "oct|okt|out|ott", "nov", "dec|dez|dic",
)  # fmt: skip
_ZONES = {
    "z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2,
    "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
}  # fmt: skip
_CLOCK = re.compile(
    r"(?:(?<![\d:+])(?P<hour>\d{1,2})(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"|(?=\s*[ap]\.?\s?m\b))\s*(?:(?P<half>[ap])\.?\s?m\b\.?|h(?:rs)?\b|uhr\b)?)"
    rf"\s*(?P<zone>(?:{'|'.join(_ZONES)})\b)?"
    r"\s*(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?![\d/.-]))?"
)
_UNPUNCTUATED = re.compile(r"([-/.\d]{6,10})(?:t|\s+)(\d\d?)\.?(\d\d)(?:\.?(\d\d))?(z?)")
_THREE = re.compile(r"(\d{1,4})\s?[-/. 年]\s?(\d{1,2})\s?[-/. 月]\s?(\d{1,4})[.日]?")
_FILLER = re.compile(r"st|nd|rd|th|of|de|at|er|t|(mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W*")


class Stamp(NamedTuple):
    """The parts of a date and time. Those not written are NaN."""

    year: float = float("nan")
    month: float = float("nan")
    day: float = float("nan")
    either_order: bool = False
    """Whether ``month`` and ``day`` are only the first and second numbers, as in 01/02/2024."""
    seconds: float = float("nan")
    """Since midnight."""
    offset: float = float("nan")
    """Seconds ahead of UTC."""


UNREADABLE = Stamp(month=-1)


def read_stamp(text: str) -> Stamp:
    """A date, a time of day, or both. Years stay as written, so 24 is not yet 2024."""
    if len(text) > 60:
        return UNREADABLE
    text = text.casefold()
    if parts := _UNPUNCTUATED.fullmatch(text):  # 2024-01-05 1430, 20240105T143000Z
        text = "{} {}:{}:{}{}".format(*parts.groups("00"))
    text = re.sub(r"(?<=\d{4}):(?=\d\d:\d\d:)", " ", text)  # 05JAN2024:14:30:00
    if not (clock := _CLOCK.search(text)):
        return _date(text)
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    seconds = hour * 3600 + minute * 60 + min(second, 59)
    if minute > 59 or second > 60 or seconds > 86_400:
        return UNREADABLE
    offset = _ZONES.get(clock["zone"], float("nan")) * 3600
    if clock["sign"]:
        size = int(clock["hours"]) * 3600 + int(clock["minutes"] or 0) * 60
        offset = size if clock["sign"] == "+" else -size
    rest = f"{text[: clock.start()].removesuffix('t')} {text[clock.end() :]}"
    return _date(rest)._replace(seconds=seconds, offset=offset)


def month_number(name: str) -> float:
    """Of a month's name in the main western European languages, or NaN."""
    found = (i for i, starts in enumerate(_MONTHS, 1) if re.match(starts, words(name)))
    return next(found, float("nan"))


def _date(text: str) -> Stamp:
    text = _WEEKDAY.sub("", text.strip(" ,-@\xa0"))
    if not text:
        return Stamp()
    if parts := _THREE.fullmatch(text) or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        first, second, third = map(int, parts.groups())
        if len(parts[1]) == 4:
            return Stamp(first, second, third)
        return Stamp(third, first, second, True) if len(parts[3]) in (2, 4) else UNREADABLE
    if parts := re.fullmatch(r"(?P<y>\d{4})[-/m](?P<m>\d\d?)", text) or re.fullmatch(
        r"(?P<m>\d\d?)[-/](?P<y>\d{4})", text
    ):
        return Stamp(int(parts["y"]), int(parts["m"]))
    return _date_in_words(text)


def _date_in_words(text: str) -> Stamp:
    names = [word for word in re.findall(r"[^\W\d]+", text) if not _FILLER.fullmatch(word)]
    numbers = re.findall(r"\d+", text)
    if len(names) != 1 or not (month := month_number(names[0])) > 0:
        return UNREADABLE
    match [len(number) for number in numbers]:
        case [4]:
            return Stamp(int(numbers[0]), month)
        case [4, 1 | 2]:
            return Stamp(int(numbers[0]), month, int(numbers[1]))
        case [1 | 2, 2 | 4]:
            return Stamp(int(numbers[1]), month, int(numbers[0]))
    return UNREADABLE
