"""The interface that every forecaster has, so that no caller asks which one it holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.hawkes.events import Events
from crowdhawkes.periods import DEFAULT_SHIFTS, Gap, Shift
from crowdhawkes.reports.table import Resolution
from crowdhawkes.space.grid import Grid


@dataclass(frozen=True, eq=False)
class Domain:
    """What a forecaster is built for. Each takes one as its first argument."""

    grid: Grid
    n_topics: int
    first_day: int
    """When observation began."""
    resolution: Resolution = "minute"
    shifts: tuple[Shift, ...] = DEFAULT_SHIFTS


class Forecaster(Protocol):
    domain: Domain
    day: int
    """The first day that has not been learned in full."""

    def learn(self, events: Events, until: int, gaps: Sequence[Gap] = ()) -> None:
        """Take in new events and move on to day ``until``.

        Days passed without events were calm, except as far as ``gaps`` cover them. Events outside
        the study area are ignored.
        """

    def predict(self, start: float, end: float) -> NDArray[np.float64]:
        """Expected counts in ``[start, end)``, no earlier than ``day``; shaped (topics, cells)."""
