"""What both online rules share: storage as plain arrays, and checks on what they are asked."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Self

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.periods import shift_of_hour, to_date

MAX_DAYS_AHEAD = 36_525
MAX_DAYS_LEARNED = 10 * MAX_DAYS_AHEAD
LAST_TIME = 3e6
"""In days: the year 10,000."""


class Historyless(ABC):
    """A forecaster whose whole state is a day, some fixed-size arrays and the events on hold."""

    _held: NDArray
    """Events whose day is not over yet, one to a row."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.day = domain.first_day

    @abstractmethod
    def _arrays(self) -> dict[str, NDArray]:
        """The fixed-size arrays themselves, by name."""

    @property
    def nbytes(self) -> int:
        return self._held.nbytes + sum(array.nbytes for array in self._arrays().values())

    def state(self) -> dict[str, NDArray]:
        arrays = {"day": self.day, "held": self._held, **self._arrays()}
        return {name: np.array(array) for name, array in arrays.items()}

    @classmethod
    def from_state(cls, domain: Domain, state: Mapping[str, NDArray]) -> Self:
        model = cls._blank(domain, state)
        for name, array in model._arrays().items():
            stored = state.get(name)
            if stored is None or stored.shape != array.shape:
                raise InputError(
                    "The stored model was made for another grid, other topics, another rule or "
                    "another version of crowdhawkes. Open it as it was made, or start a new one."
                )
            array[...] = stored
        model.day, model._held = int(state["day"]), np.array(state["held"])
        return model

    @classmethod
    def _blank(cls, domain: Domain, state: Mapping[str, NDArray]) -> Self:
        return cls(domain)

    def _inside(self, events: Events) -> Events:
        """The events in the study area. Kernels check no bounds, so strange ones stop here."""
        if len(events) and events.cell.min() < 0:
            events = events[events.cell >= 0]
        if len(events):
            self._check_cell(events.cell.max())
            if events.topic.min() < 0 or events.topic.max() >= self.domain.n_topics:
                raise InputError(f"Topics must be numbered from 0 to {self.domain.n_topics - 1}.")
            if not (abs(events.time) < LAST_TIME).all():
                raise InputError("Every event needs a time on the calendar.")
        return events

    def _until(self, until: int) -> int:
        """The day that learning will end on; it never goes back."""
        if until - self.day > MAX_DAYS_LEARNED:
            raise InputError("A model can learn 1,000 years at most. Check the earliest dates.")
        return max(int(until), self.day)

    def _check_cell(self, cell: int | None) -> None:
        if cell is not None and not 0 <= cell < self.domain.grid.n_cells:
            last = self.domain.grid.n_cells - 1
            raise InputError(f"There is no cell {cell}: they are numbered from 0 to {last}.")

    def _hours(self, start: float, end: float, shift: int | None) -> NDArray[np.float64]:
        """How much of each hour from ``day`` on is in a window; shaped (days, 24)."""
        if not self.day <= start <= end:
            raise InputError(
                f"A forecast must start on {to_date(self.day)} or later, as earlier days have "
                "been learned, and cannot end before it starts."
            )
        if end - self.day > MAX_DAYS_AHEAD:
            raise InputError("A forecast can reach 100 years ahead at most. Choose an earlier end.")
        if shift is not None and not 0 <= shift < len(self.domain.shifts):
            raise InputError(f"Shifts are numbered from 0 to {len(self.domain.shifts) - 1}.")
        hour = np.arange(24 * max(1, int(np.ceil(end - self.day)))).reshape(-1, 24)
        first, last = 24 * (start - self.day), 24 * (end - self.day)
        covered = np.clip(np.minimum(hour + 1, last) - np.maximum(hour, first), 0, 1.0)
        return covered if shift is None else covered * (shift_of_hour(self.domain.shifts) == shift)
