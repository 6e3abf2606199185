"""The stretches of the past that a briefing compares, and how much of each was recorded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.hawkes.events import Events
from crowdhawkes.periods import Gap, observed_share, to_date, to_day, to_days, to_times

WINDOW_WEEKS = 4
HISTORY_WEEKS = 108
HISTORY_MONTHS = 37
USUAL_WINDOWS = 6
"""How many windows before the recent one make up a place's usual level."""


@dataclass(frozen=True, eq=False)
class Window:
    """The days in ``[start, end)``. One that a gap touches is set aside whole."""

    start: int
    recorded: NDArray[np.bool_]
    """For each day, whether it has all its records."""

    @property
    def end(self) -> int:
        return self.start + len(self.recorded)

    @property
    def days(self) -> int:
        """How many were recorded."""
        return int(self.recorded.sum())

    @property
    def is_whole(self) -> bool:
        return bool(self.recorded.all())

    @property
    def is_usable(self) -> bool:
        """Whether enough of it was recorded to stand for the rest."""
        return 2 * self.days >= len(self.recorded)

    @property
    def weekdays(self) -> NDArray[np.intp]:
        """How many of each day of the week were recorded, by day number modulo 7."""
        return np.bincount((self.start + np.flatnonzero(self.recorded)) % 7, minlength=7)

    def rows(self, events: Events) -> NDArray[np.intp]:
        """Which events lie on its recorded days and in the study area."""
        first, last = np.searchsorted(events.time, [self.start, self.end])
        day = (events.time[first:last] - self.start).astype(np.intp)
        return first + np.flatnonzero(self.recorded[day] & (events.cell[first:last] >= 0))


@dataclass(frozen=True, eq=False)
class Windows:
    """The last 28 days and what they are held against; months, where only months are known."""

    year: tuple[Window, ...]
    """Back-to-back windows that cover a year, ending with ``previous`` and ``recent``."""
    last_year: Window
    usual: Window
    history: tuple[Window, ...]
    """The weeks (or months) before ``recent``, oldest first."""
    monthly: bool

    @classmethod
    def ending(cls, end: int, first_day: int, gaps: Sequence[Gap], monthly: bool = False) -> Self:
        """Windows up to the day ``end``, exclusive, of records that begin on ``first_day``."""
        if monthly:
            month = to_times(end).astype("datetime64[M]")
            edges = to_days(month + np.arange(-HISTORY_MONTHS, 1)).astype(int)
            width, year_ago = 1, edges[-14:-12]
        else:
            edges = end + 7 * np.arange(-HISTORY_WEEKS, 1)
            # The same dates, so that holidays line up. Any 28 days hold four of each weekday.
            last = int(to_day(pd.Timestamp(to_date(end)) - pd.DateOffset(years=1)))
            width, year_ago = WINDOW_WEEKS, np.array([last - 7 * WINDOW_WEEKS, last])
        recorded = observed_share(edges[0], edges[-1], gaps) > 1 - 1e-9
        recorded &= np.arange(edges[0], edges[-1]) >= first_day

        def window(start: int, end: int) -> Window:
            return Window(int(start), recorded[start - edges[0] : end - edges[0]])

        back = edges[::-width]
        return cls(
            year=tuple(window(back[n + 1], back[n]) for n in range(13, -1, -1)),
            last_year=window(*year_ago),
            usual=window(back[1 + USUAL_WINDOWS], back[1]),
            history=tuple(map(window, edges[: -width - 1], edges[1:-width])),
            monthly=monthly,
        )

    @property
    def recent(self) -> Window:
        return self.year[-1]

    @property
    def previous(self) -> Window:
        return self.year[-2]

    @property
    def width(self) -> int:
        """How many steps of ``history`` are as long as ``recent``."""
        return 1 if self.monthly else WINDOW_WEEKS
