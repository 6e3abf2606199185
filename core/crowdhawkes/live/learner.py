"""One origin's Hawkes state, and the counters of the day that it has yet to learn."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.evaluation.measures import score_day
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import OnlineForecaster
from crowdhawkes.hawkes.rules import RULES
from crowdhawkes.live.database import Arrays, Database, StoreError
from crowdhawkes.live.plan import RESIDENT, Plan
from crowdhawkes.periods import Gap

SCORED_DAYS = 180
"""Of a long file, only this many of the last days are scored."""
OUTAGE_REPORTS = 10
"""Two or more silent days in which this many reports were expected are an outage, and not calm."""
QUIET_START = 28
"""Residents' state starts this many empty days early, or a first report would set a daily rate."""

CELL_COUNTERS, STATE, SCORES = "cell counters", "state", "scores"

# The paper's rule keeps the time of each cell's last report, so the live model never uses it.
_Hawkes = RULES["online"]


class Learner:
    """The staff's half of the live model, for one origin, inside one transaction."""

    def __init__(self, database: Database, origin: str) -> None:
        self.database, self.origin = database, origin
        self.plan = Plan.of(database)

    def count(
        self, day: int, cell: NDArray, topic: NDArray, cap: float = np.inf
    ) -> NDArray[np.bool_]:
        """Add reports to a day's counters, and say which of them were under the cap."""
        earlier, keys = self._keys(day), cell * len(self.plan.topics) + topic
        order = np.argsort(keys, kind="stable")
        held = np.searchsorted(earlier, keys, "right") - np.searchsorted(earlier, keys)
        held[order] += np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
        counted = held < cap
        merged = np.sort(np.r_[earlier, keys[counted]].astype(np.int32), kind="stable")
        self.database.put(CELL_COUNTERS, self.origin, day, {"keys": merged})
        self.database[f"{self.origin} reports"] += int(counted.sum())
        return counted

    def waiting(self) -> int:
        """How many reports are in the counters."""
        return sum(len(self._keys(day)) for day in self.database.days(CELL_COUNTERS, self.origin))

    def fold(self, today: int) -> None:
        """Learn the counters of days that are over, and erase them."""
        over = [day for day in self.database.days(CELL_COUNTERS, self.origin) if day < today]
        events = self._events(over)
        for day in over:
            self.database.pop(CELL_COUNTERS, self.origin, day)
        # Residents report at once, so a day without them was calm. An agency may just be behind.
        self.learn(events, until=today if self.origin == RESIDENT else None)

    def learn(self, events: Events, until: int | None = None, gaps: Sequence[Gap] = ()) -> None:
        """Score the forecast of each new day against its events, and only then learn them."""
        if not len(events) and (until is None or not self.database.days(STATE, self.origin)):
            return
        days = np.unique(events.time).astype(int).tolist()
        stored = self._stored()
        hawkes = stored or self._blank(days[0])
        until = max(hawkes.day, until or days[-1] + 1)
        first_new = next((day for day in days if day >= hawkes.day), until)
        if (
            first_new - hawkes.day > 1
            and hawkes.predict(hawkes.day, first_new).sum() > OUTAGE_REPORTS
        ):
            gaps = [*gaps, Gap.from_days(hawkes.day, first_new)]
        start = max(hawkes.day, until - SCORED_DAYS) if stored else until
        learned = -np.inf
        for day in (day for day in days if day >= start and self.plan.map.grid.has_places):
            hawkes.learn(events.between(learned, day), day, gaps)
            self._score(hawkes.predict(day, day + 1), events.between(day, day + 1))
            learned = day
        hawkes.learn(events.between(learned), until, gaps)
        self.database.put(STATE, self.origin, 0, hawkes.state())
        self.database[f"{self.origin} learned until"] = until

    def present(self, today: int) -> OnlineForecaster | None:
        """A forecaster for today that knows today's reports too. It is never stored."""
        hawkes, events = (
            self._stored(),
            self._events(self.database.days(CELL_COUNTERS, self.origin)),
        )
        if hawkes is None and not len(events):
            return None
        hawkes = hawkes or self._blank(today - 1)
        behind = [Gap.from_days(hawkes.day, today)] if self.learned_until in range(1, today) else []
        events.time[:] = np.minimum(events.time, today - 1)
        hawkes.learn(events, today, behind)
        return hawkes

    @property
    def learned_until(self) -> int:
        """The first day that is not in the state; 0 if there is no state."""
        return self.database[f"{self.origin} learned until"]

    def scores(self) -> Arrays | None:
        """Running sums: ``days``, and each topic's ``reports`` and ``hits``, with the ``area``."""
        return self.database.get(SCORES, self.origin)

    def forget(self) -> None:
        query = "DELETE FROM arrays WHERE kind IN (?, ?, ?) AND owner = ?"
        self.database.execute(query, [CELL_COUNTERS, STATE, SCORES, self.origin])
        self.database[f"{self.origin} reports"] = self.database[f"{self.origin} learned until"] = 0

    def _blank(self, first_day: int) -> OnlineForecaster:
        hawkes = _Hawkes(self.plan.domain(first_day - QUIET_START * (self.origin == RESIDENT)))
        hawkes.learn(self._events([]), first_day)
        return hawkes

    def _stored(self) -> OnlineForecaster | None:
        state = self.database.get(STATE, self.origin)
        try:
            return _Hawkes.from_state(self.plan.domain(int(state["day"])), state) if state else None
        except InputError:
            raise StoreError(
                f"The {self.origin} state was made by another version of crowdhawkes. Use that "
                f"version, or start it afresh with `crowdhawkes live reset {self.origin}`."
            ) from None

    def _keys(self, day: int) -> NDArray[np.int32]:
        """A day's counters, as sorted ``cell × topics + topic``, repeated for each report."""
        counters = self.database.get(CELL_COUNTERS, self.origin, day)
        return counters["keys"] if counters else np.empty(0, np.int32)

    def _events(self, days: list[int]) -> Events:
        keys = [self._keys(day) for day in days]
        cell, topic = np.divmod(np.concatenate([np.empty(0, int), *keys]), len(self.plan.topics))
        time = np.repeat(days, [len(of_day) for of_day in keys])
        return Events.in_cells(time, topic, cell, self.plan.map.grid)

    def _score(self, expected: NDArray[np.float64], events: Events) -> None:
        score = score_day(expected, events.topic, events.cell)
        sums = {"days": 1, "reports": score.reports, "hits": score.hits}
        if earlier := self.scores():
            sums = {name: earlier[name] + value for name, value in sums.items()}
        self.database.put(SCORES, self.origin, 0, {**sums, "area": score.area})
