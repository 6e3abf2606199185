"""Time as the engine counts it: days on the city's wall clock since 1 January 1970.

A day's number is the floor of its times, so ``19723.5`` is noon on day 19723, 1 January 2024.
"""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict, Field, NaiveDatetime, model_validator

from crowdhawkes.errors import InputError

SECONDS_PER_DAY = 86_400

Moment = str | date | datetime | np.datetime64
Resolution = Literal["minute", "hour", "day", "month"]


def to_days(times: ArrayLike) -> NDArray[np.float64]:
    """Wall-clock times as days."""
    return np.asarray(times, dtype="datetime64[s]").astype(np.int64) / SECONDS_PER_DAY


def to_day(moment: Moment) -> float:
    """One wall-clock time as days."""
    try:
        return float(to_days(np.datetime64(moment)))
    except ValueError:
        raise InputError(f"{moment!r} is not a date. Write it like 2024-03-31.") from None


def to_times(days: ArrayLike) -> NDArray[np.datetime64]:
    """Days as wall-clock times, to the second."""
    return np.rint(np.asarray(days) * SECONDS_PER_DAY).astype(np.int64).astype("datetime64[s]")


def to_date(day: float) -> date:
    """The calendar date that a time in days falls on."""
    return np.datetime64(int(np.floor(day)), "D").item()


def step_start(day: ArrayLike, resolution: Resolution) -> NDArray[np.int64]:
    """The first day of each day's step. A step is a day, or a month if only months are known."""
    days = np.asarray(day, np.int64)
    if resolution != "month":
        return days
    return days.astype("M8[D]").astype("M8[M]").astype("M8[D]").astype(np.int64)


def step_edges(first_day: int, end_day: int, resolution: Resolution) -> NDArray[np.int64]:
    """The days in ``[first_day, end_day]`` on which a step begins."""
    days = np.arange(first_day, end_day + 1)
    return days[step_start(days, resolution) == days]


class Gap(BaseModel):
    """A period whose records are missing. ``end`` is exclusive."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    start: NaiveDatetime
    end: NaiveDatetime

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.end <= self.start:
            raise ValueError("a gap must end after it starts")
        return self

    def overlaps(self, others: Iterable["Gap"]) -> bool:
        return any(other.start < self.end and self.start < other.end for other in others)

    @classmethod
    def from_days(cls, start: float, end: float) -> Self:
        first, last = to_times([start, end]).tolist()
        return cls(start=first, end=last)


class Shift(BaseModel):
    """A named part of the day, from ``start_hour`` until the next shift starts."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(min_length=1)
    start_hour: int = Field(ge=0, le=23)


DEFAULT_SHIFTS = (
    Shift(name="Day", start_hour=7),
    Shift(name="Evening", start_hour=15),
    Shift(name="Night", start_hour=23),
)


def shift_of_hour(shifts: Iterable[Shift]) -> NDArray[np.int64]:
    """For each of the day's 24 hours, the index of the shift that covers it."""
    starts = np.array([shift.start_hour for shift in shifts])
    return np.argmin((np.arange(24)[:, None] - starts) % 24, axis=1)


def gap_spans(gaps: Iterable[Gap]) -> NDArray[np.float64]:
    """Gaps as sorted, disjoint ``(start, end)`` rows in days; those that touch are merged."""
    spans: list[list[float]] = []
    for start, end in sorted((to_day(gap.start), to_day(gap.end)) for gap in gaps):
        if spans and start <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    return np.array(spans, dtype=np.float64).reshape(-1, 2)


def observed_share(first_day: int, end_day: int, gaps: Iterable[Gap]) -> NDArray[np.float64]:
    """For each day in ``[first_day, end_day)``, the share of it that lies in no gap."""
    days = np.arange(first_day, end_day)
    share = np.ones(len(days))
    for start, end in gap_spans(gaps):
        share -= np.clip(np.minimum(days + 1, end) - np.maximum(days, start), 0, 1)
    return share
