"""The ``online`` rule: decayed counts, mixed by weights that are learned as reports arrive."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.hawkes import tempo
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.historyless import Historyless
from crowdhawkes.periods import Gap, observed_share

Floats = NDArray[np.float64]


class OnlineHawkes(Historyless):
    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self._held = np.empty((0, 4), np.int64)
        self._tempo = tempo.Tempo.blank(domain.n_topics)
        self._counts = np.zeros((domain.n_topics, domain.grid.n_cells, 24), np.float32)

    def learn(
        self, events: Events, until: int, gaps: Sequence[Gap] = (), watch: int | None = None
    ) -> Floats:
        events, until = self._inside(events), max(int(until), self.day)
        hour = (events.time % 1 * 24).astype(int) * self.domain.has_hours
        new = np.column_stack([np.floor(events.time).astype(int), events.topic, events.cell, hour])
        rows = np.vstack([self._held, new])
        day, topic, cell, hour = rows[rows[:, 0] < until].T
        counts, late = np.zeros((until - self.day, self.domain.n_topics)), day < self.day
        np.add.at(counts, (day[~late] - self.day, topic[~late]), 1)
        self._tempo.add_late(topic[late], self.day - 1 - day[late])
        np.add.at(self._counts, (topic, cell, hour), 1)
        observed = observed_share(self.day, until, gaps)
        curve = tempo.learn(self._tempo, np.arange(self.day, until + 1), counts, observed)
        self.day, self._held = until, rows[rows[:, 0] >= until]
        return curve if watch is None else curve * self._shares(np.ones(24))[:, watch]

    def _shares(self, hours: Floats) -> Floats:
        if not self.domain.has_hours:
            hours = np.full(24, hours.mean())
        mass = self._counts.sum(axis=(1, 2), dtype=float)[:, None] + 10
        return (self._counts @ hours + 10 * hours.mean() / self._counts.shape[1]) / mass

    def predict(self, start: float, end: float, shift: int | None = None) -> Floats:
        hours = self._hours(start, end, shift)
        totals = self._tempo.ahead(self.day, len(hours))
        return (hours.sum(1) @ totals)[:, None] * self._shares(hours.sum(0) / (hours.sum() + 1e-12))

    def explain(self, start: float, end: float, cell: int, shift: int | None = None) -> Floats:
        return self.predict(start, end, shift)[:, [cell]] * [1.0, 0, 0]

    def _arrays(self) -> dict[str, NDArray]:
        return {"counts": self._counts, **self._tempo._asdict()}
