"""Going back in time with a forecaster that keeps no history."""

import copy
import threading
from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import OnlineForecaster
from crowdhawkes.periods import Gap

MEMORY_BUDGET = 192 * 2**20
MAX_CHECKPOINTS = 16
RECENT = 2
"""How many of the days last asked for are kept too, so that stepping forward is cheap."""


class Checkpoints:
    """One run over all the events, with copies of the forecaster kept along the way."""

    def __init__(
        self, hawkes: OnlineForecaster, events: Events, end_day: int, gaps: Sequence[Gap]
    ) -> None:
        self._events, self._gaps = events, gaps
        self._kept = [hawkes]
        self._recent: deque[OnlineForecaster] = deque(maxlen=RECENT)
        self._lock = threading.Lock()
        count = int(np.clip(MEMORY_BUDGET // hawkes.nbytes, 1, MAX_CHECKPOINTS))
        stretches = []
        for day in np.unique(np.ceil(np.linspace(hawkes.day, end_day, count + 1)[1:])):
            hawkes = copy.deepcopy(hawkes)
            stretches.append(self._teach(hawkes, int(day)))
            self._kept.append(hawkes)
        self.expected = np.concatenate(stretches)
        """The citywide forecast for each day, made that morning; shaped (days, topics)."""

    def at(self, day: int) -> OnlineForecaster:
        """The forecaster on the morning of ``day``, or after the last event if that is sooner."""
        day = int(np.clip(day, self._kept[0].day, self._kept[-1].day))
        with self._lock:
            hawkes = self._latest(day)
            if hawkes.day < day:
                hawkes = copy.deepcopy(hawkes)
                self._teach(hawkes, day)
                self._recent.append(hawkes)
        return hawkes

    def expected_in(self, cell: int, start: int, end: int) -> NDArray[np.float64]:
        """Like ``expected``, for one cell and the days in ``[start, end)``."""
        with self._lock:
            hawkes = copy.deepcopy(self._latest(start))
        skipped = start - hawkes.day
        return self._teach(hawkes, end, watch=cell)[skipped:]

    def _latest(self, day: int) -> OnlineForecaster:
        earlier = (hawkes for hawkes in (*self._kept, *self._recent) if hawkes.day <= day)
        return max(earlier, key=lambda hawkes: hawkes.day)

    def _teach(
        self, hawkes: OnlineForecaster, until: int, watch: int | None = None
    ) -> NDArray[np.float64]:
        return hawkes.learn(self._events.between(hawkes.day, until), until, self._gaps, watch)
