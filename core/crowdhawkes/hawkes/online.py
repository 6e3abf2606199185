"""The ``online`` rule: decayed counts, mixed by weights that are learned as reports arrive."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.hawkes import mixture, tempo, terms
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.historyless import Historyless
from crowdhawkes.hawkes.mixture import Mixture, Tuning
from crowdhawkes.hawkes.tally import SPOTS, Batch, Tally, neighbourhoods, spot_of, worth
from crowdhawkes.hawkes.terms import ANYWHERE, NEARBY, TERMS
from crowdhawkes.hawkes.time_of_day import hour_profiles, shift_shares
from crowdhawkes.periods import Gap, observed_share, shift_of_hour, step_start

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

RECENT_DAYS = 60
"""Counts with a shorter half-life than this are explained as recent, and the rest as chronic."""


class OnlineHawkes(Historyless):
    """Expected reports = the topic's total for the day × the cell's share × the hours' share.

    The three come from ``tempo``, ``mixture`` and ``time_of_day``. Time moves in steps of a day,
    or a month for data that has only months, and reports in one step do not excite each other.
    """

    def __init__(self, domain: Domain, tuning: Tuning | None = None) -> None:
        super().__init__(domain)
        self.tuning = tuning or Tuning()
        self._held = np.empty(0, np.int64)
        self._around = neighbourhoods(domain.grid, self.tuning.spacings)
        self._shift_of_hour = shift_of_hour(domain.shifts)
        self._tally = Tally.blank(domain, len(self._around.area), self.tuning.half_lives)
        self._mixture = Mixture.blank(domain.n_topics)
        self._tempo = tempo.Tempo.blank(domain.n_topics)

    def learn(
        self, events: Events, until: int, gaps: Sequence[Gap] = (), watch: int | None = None
    ) -> Floats:
        self._check_cell(watch)
        until = self._until(until)
        days = np.arange(int(self._step_start(self.day)), until + 1)
        edges = days[self._step_start(days) == days]
        share = observed_share(days[0], until + 1, gaps) * (days >= self.domain.first_day)
        observed = np.add.reduceat(share, edges - days[0])[:-1] / np.diff(edges)

        batch = self._due(self._inside(events), edges[-1])
        curve = self._learn_totals(batch, edges, observed, gaps)
        state = self._mixture, self._tally, self._around, self.tuning
        chances = mixture.learn(*state, batch, edges, observed, -1 if watch is None else watch)
        if watch is not None:
            curve *= chances

        passed, self.day = np.arange(self.day, until), until
        return curve[np.searchsorted(edges, passed, side="right") - 1]

    def predict(self, start: float, end: float, shift: int | None = None) -> Floats:
        expected = np.zeros((self.domain.n_topics, self.domain.grid.n_cells))
        painted = np.empty(self.domain.grid.n_cells)
        for topic, reports, share in self._parts(start, end, shift, slice(None)):
            terms.paint(self._tally, self._around, topic, *self._terms(topic, reports), painted)
            expected[topic] += painted * share
        return expected

    def explain(self, start: float, end: float, cell: int, shift: int | None = None) -> Floats:
        self._check_cell(cell)
        causes = np.zeros((self.domain.n_topics, 3))
        cause = np.full(TERMS, 2)
        cause[:NEARBY], cause[ANYWHERE] = self._tally.half_lives < RECENT_DAYS, 0
        found = np.empty(TERMS)
        for topic, reports, share in self._parts(start, end, shift, slice(cell, cell + 1)):
            if self.domain.grid.n_cells == 1:  # Then the total is all there is to explain.
                recent = self._tempo.recent_share(topic, len(reports))
                causes[topic, :2] += share * np.array([reports @ (1 - recent), reports @ recent])
                continue
            units, masses, weights = self._terms(topic, reports)
            terms.read(self._tally, self._around, topic, cell, units, masses, found)
            causes[topic] += share * np.bincount(cause.ravel(), (weights * found).ravel())
        return causes

    def _arrays(self) -> dict[str, NDArray]:
        parts: dict[str, Any] = {
            "tally": self._tally,
            "mixture": self._mixture,
            "tempo": self._tempo,
        }
        return {
            f"{part}.{name}": array
            for part, arrays in parts.items()
            for name, array in arrays._asdict().items()
        }

    def _learn_totals(
        self, batch: Batch, edges: Integers, observed: Floats, gaps: Sequence[Gap]
    ) -> Floats:
        """Give the reports a day that were expected at each edge, the last one included."""
        # A late report from a time that nobody observed says where reports fall, not how often.
        first = int(self._step_start(self.domain.first_day))
        late = slice(*np.searchsorted(batch.day, [first, edges[0]]))
        if late.start < late.stop:
            counted = observed_share(first, edges[0], gaps)[batch.day[late] - first] > 0
            age = edges[0] - 1 - batch.day[late]
            self._tempo.add_late(batch.topic[late][counted], age[counted])
        counts = np.zeros((len(observed), self.domain.n_topics))
        step = np.searchsorted(edges, batch.day[late.stop :])
        np.add.at(counts.ravel(), step * self.domain.n_topics + batch.topic[late.stop :], 1.0)
        curve = tempo.learn(self._tempo, edges, counts, observed)
        return np.vstack([curve, self._tempo.ahead(edges[-1], 1)])

    def _step_start(self, day: int | Integers) -> Integers:
        return step_start(day, self.domain.resolution)

    def _due(self, events: Events, before: int) -> Batch:
        """Hold these events, and give up all that are ``before`` a day.

        Each is packed into one number and those are sorted, which erases their order of arrival.
        """
        sizes = self.domain.n_topics, self.domain.grid.n_cells, SPOTS, 24
        day = np.floor(events.time)
        # Rounding leaves some times on the hour a hair short of it.
        hours = np.minimum((events.time - day) * 24 + 1e-6, 23) * self.domain.has_hours
        keys = self._step_start(day.astype(np.int64))
        spots = spot_of(events.x, events.y)
        columns: list[NDArray] = [events.topic, events.cell, spots, hours.astype(np.int64)]
        for size, column in zip(sizes, columns, strict=True):
            keys = keys * size + column
        keys = np.sort(np.concatenate([self._held, keys]))
        due = np.searchsorted(keys, before * np.prod(sizes))
        keys, self._held = keys[:due], keys[due:].copy()
        day = keys // np.prod(sizes)
        topic, cell, spot, hour = map(
            np.ascontiguousarray, np.unravel_index(keys - day * np.prod(sizes), sizes)
        )
        return Batch(day, topic, cell, spot, hour, self._shift_of_hour[hour])

    def _parts(
        self, start: float, end: float, shift: int | None, cells: slice
    ) -> Iterator[tuple[int, Floats, Floats | float]]:
        """A window as a sum of: a topic, its reports on each day, and what each cell keeps."""
        hours = self._hours(start, end, shift)
        daily = self._tempo.ahead(self.day, len(hours))
        if not self.domain.has_hours or (hours == hours[:, :1]).all():
            for topic in range(self.domain.n_topics):
                yield topic, daily[:, topic] * hours.mean(axis=1), 1.0
            return
        by_hour = hour_profiles(self._tally, self.day)
        by_shift = by_hour @ np.eye(len(self.domain.shifts))[self._shift_of_hour]
        counts = np.ascontiguousarray(self._tally.by_shift[:, cells])
        left = worth(self._tally, self.day)[-1]
        for part in np.unique(self._shift_of_hour[hours.any(axis=0)]):
            covered = (hours * (self._shift_of_hour == part)) @ by_hour.T / by_shift[:, part]
            for topic in range(self.domain.n_topics):
                share = shift_shares(counts, left, by_shift, topic, self._tally.pools[topic], part)
                yield topic, daily[:, topic] * covered[:, topic], share

    def _terms(self, topic: int, reports: Floats) -> tuple[Floats, Floats, Floats]:
        """The units, masses and weights that spread a topic's coming ``reports`` over the map."""
        now = int(self._step_start(self.day))
        units, masses = terms.measure(self._tally, topic, now)
        weights, half_lives = self._mixture.weights[topic], self._tally.half_lives
        return units, masses, mixture.weights_ahead(weights, masses, half_lives, reports)
