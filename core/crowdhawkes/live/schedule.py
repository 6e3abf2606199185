"""The fixed calendar of releases: weeks from Monday, and calendar quarters. All are day numbers."""

from datetime import datetime
from typing import TypeVar
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.periods import to_day

WEEK = 7

Days = TypeVar("Days", int, NDArray[np.int64])


def today_in(timezone: str | None) -> int:
    """Today on a city's clock, or on this computer's."""
    try:
        zone = ZoneInfo(timezone) if timezone else None
    except (LookupError, ValueError, OSError):
        raise InputError(f"{timezone!r} is not a time zone such as America/Chicago.") from None
    return int(to_day(datetime.now(zone).date()))


def week_of(day: Days) -> Days:
    """The Monday on or before a day."""
    return day - (day + 3) % WEEK


def quarter_of(day: int, later: int = 0) -> int:
    """The first day of a day's quarter, or of a later one."""
    month = int(np.datetime64(day, "D").astype("datetime64[M]").astype(int))
    return int(to_day(np.datetime64(month - month % 3 + 3 * later, "M")))
