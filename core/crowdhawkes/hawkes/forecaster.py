"""The interface that every forecaster has, so that no caller asks which one it holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.hawkes.events import Events
from crowdhawkes.periods import DEFAULT_SHIFTS, Gap, Resolution, Shift
from crowdhawkes.space.grid import Grid

CAUSES = ("chronic", "recent", "nearby")
"""The parts that ``explain`` splits an expected count into."""


@dataclass(frozen=True, eq=False)
class Domain:
    """What a forecaster is built for. Each takes one as its first argument."""

    grid: Grid
    n_topics: int
    first_day: int
    """When observation began."""
    resolution: Resolution = "minute"
    shifts: tuple[Shift, ...] = DEFAULT_SHIFTS
    unshared: tuple[int, ...] = ()
    """Topics whose reports must not shape the forecasts of the rest, such as those police find."""

    @property
    def has_hours(self) -> bool:
        return self.resolution in ("minute", "hour")

    def __deepcopy__(self, memo: dict) -> Self:
        return self


class Forecaster(Protocol):
    domain: Domain
    day: int
    """The first day that has not been learned in full."""

    def learn(self, events: Events, until: int, gaps: Sequence[Gap] = ()) -> object:
        """Take in new events and move on to day ``until``.

        Days passed without events were calm, except as far as ``gaps`` cover them. Events outside
        the study area are ignored.
        """

    def predict(self, start: float, end: float) -> NDArray[np.float64]:
        """Expected counts in ``[start, end)``, no earlier than ``day``; shaped (topics, cells)."""


class OnlineForecaster(Forecaster, Protocol):
    """A forecaster that keeps no history, so that it is cheap to copy and safe to store."""

    def learn(
        self, events: Events, until: int, gaps: Sequence[Gap] = (), watch: int | None = None
    ) -> NDArray[np.float64]:
        """Also give what was expected of each day passed, the day before; shaped (days, topics).

        That is for the whole study area, or else for the cell ``watch``. Events may come in any
        order. Those before ``day`` are added with their decay, and those from ``until`` on are
        held until their day is passed.
        """

    def predict(self, start: float, end: float, shift: int | None = None) -> NDArray[np.float64]:
        """``shift``, an index into ``domain.shifts``, keeps only those hours of the window."""

    def explain(
        self, start: float, end: float, cell: int, shift: int | None = None
    ) -> NDArray[np.float64]:
        """One cell's expected counts split by ``CAUSES``; shaped (topics, 3)."""

    @property
    def nbytes(self) -> int:
        """The memory that one more copy takes."""

    def state(self) -> dict[str, NDArray]:
        """All that has been learned, as plain arrays."""

    @classmethod
    def from_state(cls, domain: Domain, state: Mapping[str, NDArray]) -> Self:
        """The forecaster that gave this ``state()``."""
