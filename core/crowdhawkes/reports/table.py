"""The checked table of reports that every reader produces and every model consumes."""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.periods import Gap, Resolution, to_date, to_day, to_days
from crowdhawkes.settings import Columns


@dataclass(frozen=True, eq=False)
class Reports:
    """Reports in time order, with an account of how they were read.

    ``table`` always has ``row`` (the 0-based data row of the file) and ``time`` (wall clock,
    ``datetime64[s]``). It has ``lon`` and ``lat`` (never empty), ``text`` (``""`` where empty),
    and ``category`` and ``address`` (categoricals, which may be empty) only if the file does.
    """

    table: pd.DataFrame
    resolution: Resolution = "minute"
    """How finely the times are known."""
    name: str = "reports"
    rows_read: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    """Reason → the number of rows left out for it."""
    columns: Columns = field(default_factory=Columns)
    """The file's columns that were used."""
    header: tuple[str, ...] = ()
    """The file's columns that could be."""
    timezone: str | None = None
    unobserved: tuple[Gap, ...] = ()
    """Stretches at either end that hold only stray or late reports, and are not calm."""
    notes: tuple[str, ...] = ()
    """What was decided in reading that the user should know, such as a change of time zone."""

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def days(self) -> NDArray[np.float64]:
        """Each report's time, in days."""
        return to_days(self.table["time"])

    @property
    def first_day(self) -> int:
        return int(np.floor(self.days[0]))

    @property
    def end_day(self) -> int:
        """The first day after the data."""
        if self.resolution == "month":
            return int(to_days(self.table["time"].to_numpy()[-1].astype("datetime64[M]") + 1))
        return int(np.floor(self.days[-1])) + 1

    @property
    def through(self) -> date:
        """The last day whose reports are all in, as far as can be told."""
        thinned = [gap.start for gap in self.unobserved if to_day(gap.end) >= self.end_day]
        return to_date(min(map(to_day, thinned), default=self.end_day) - 1)

    @property
    def has_places(self) -> bool:
        return "lon" in self.table

    @property
    def has_hours(self) -> bool:
        return self.resolution in ("minute", "hour")

    @property
    def has_text(self) -> bool:
        return "text" in self.table

    @property
    def has_categories(self) -> bool:
        return "category" in self.table

    def take(self, which: slice | NDArray[np.bool_]) -> Self:
        """Some of the reports."""
        return replace(self, table=self.table.iloc[which].reset_index(drop=True))

    def between(self, start: float = -np.inf, end: float = np.inf) -> Self:
        """The reports in ``[start, end)``, in days."""
        return self.take(slice(*np.searchsorted(self.days, [start, end])))
