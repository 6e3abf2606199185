"""The ``paper`` rule: Mohler and Brantingham's Eq. 6–8, one event at a time."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.historyless import Historyless
from crowdhawkes.periods import Gap, observed_share

Floats = NDArray[np.float64]

DECAYS = (0.5, 0.1, 0.05)
FIRST_BACKGROUND = 0.25
"""Each topic's reports a day over the whole area, before any is seen. The paper gives no start."""
FIRST_BRANCHING = 0.3


class _State(NamedTuple):
    background_rate: Floats
    weights: Floats
    decays: Floats
    learning_rate: Floats
    excitation: Floats
    """F just after each cell's last event; shaped (topics, cells, decays)."""
    last_event: Floats
    """What ``clock`` read at that event."""
    clock: Floats
    """The days observed so far."""
    city: Floats
    """Per topic, μ and then each F on ``day``, summed over cells."""


class PaperHawkes(Historyless):
    """λ = μ + Σₖ Fₖ in each topic and cell, with μ and the weights θ stepped at every event.

    ``decays`` are the ωₖ, per day, and ``learning_rate`` is dt. Eq. 7 can make μ negative after a
    quiet spell of more than 1/dt days; μ then becomes one event in that spell. Tied events all
    see the intensity from before the tie, and time stands still in a gap.
    """

    def __init__(
        self, domain: Domain, decays: Sequence[float] = DECAYS, learning_rate: float = 0.01
    ) -> None:
        if not (len(decays) and min(decays) > 0 and 0 < learning_rate < 1):
            raise InputError("Decays must be above 0, and the learning rate between 0 and 1.")
        super().__init__(domain)
        shape = (domain.n_topics, domain.grid.n_cells)
        self._held = np.empty((0, 3))
        self._state = _State(
            background_rate=np.full(shape, FIRST_BACKGROUND / shape[1]),
            weights=np.full((shape[0], len(decays)), FIRST_BRANCHING / len(decays)),
            decays=np.array(decays, dtype=np.float64),
            learning_rate=np.array([learning_rate]),
            excitation=np.zeros((*shape, len(decays))),
            last_event=np.zeros(shape),
            clock=np.zeros(1),
            city=np.tile([FIRST_BACKGROUND] + [0.0] * len(decays), (shape[0], 1)),
        )

    @property
    def background_rate(self) -> Floats:
        """μ, in reports a day; shaped (topics, cells)."""
        return self._state.background_rate.copy()

    @property
    def weights(self) -> Floats:
        """θ; shaped (topics, decays)."""
        return self._state.weights.copy()

    @property
    def decays(self) -> Floats:
        return self._state.decays.copy()

    @property
    def learning_rate(self) -> float:
        return float(self._state.learning_rate[0])

    def learn(
        self, events: Events, until: int, gaps: Sequence[Gap] = (), watch: int | None = None
    ) -> Floats:
        self._check_cell(watch)
        events, until = self._inside(events), self._until(until)
        time = events.time if self.domain.has_hours else np.floor(events.time)
        rows = np.vstack([self._held, np.column_stack([time, events.topic, events.cell])])
        rows = rows[np.lexsort(rows.T[::-1])]
        due = np.searchsorted(rows[:, 0], until)
        observed = observed_share(self.day, until, gaps)
        curve = _learn(self._state, rows[:due], self.day, observed, -1 if watch is None else watch)
        self.day, self._held = until, rows[due:].copy()
        return curve

    def predict(self, start: float, end: float, shift: int | None = None) -> Floats:
        return _predict(self._state, self._hours(start, end, shift).ravel())

    def explain(self, start: float, end: float, cell: int, shift: int | None = None) -> Floats:
        self._check_cell(cell)
        state, hours = self._state, self._hours(start, end, shift).ravel()
        parts = np.zeros((self.domain.n_topics, 3))  # Nothing comes from nearby under this rule.
        for topic, weights in enumerate(state.weights):
            worth = _worth(weights, state.decays, hours)
            parts[topic, 0] = worth[0] * state.background_rate[topic, cell]
            parts[topic, 1] = _triggered(state, topic, cell, worth)
        return parts

    def _arrays(self) -> dict[str, NDArray]:
        return self._state._asdict()

    @classmethod
    def _blank(cls, domain: Domain, state: Mapping[str, NDArray]) -> Self:
        return cls(domain, list(state.get("decays", DECAYS)))


@njit(cache=True, nogil=True)
def _learn(state: _State, rows: Floats, first_day: int, observed: Floats, watch: int) -> Floats:
    curve = np.zeros((len(observed), len(state.weights)))
    whole_day = np.ones(24)
    end = 0
    for passed in range(-1, len(observed)):  # The round before the first day is for late events.
        now, pace = first_day + passed + 1, observed[passed] if passed >= 0 else 1.0
        for topic in range(len(state.weights) if passed >= 0 else 0):
            worth = _worth(state.weights[topic], state.decays, whole_day)
            if watch < 0:
                for k in range(len(worth)):
                    curve[passed, topic] += worth[k] * state.city[topic, k]
            else:
                chronic = worth[0] * state.background_rate[topic, watch]
                curve[passed, topic] = chronic + _triggered(state, topic, watch, worth)
            for k, decay in enumerate(state.decays):
                state.city[topic, 1 + k] *= np.exp(-decay * pace)
        state.clock[0] += pace * (passed >= 0)
        start = end
        while end < len(rows) and rows[end, 0] < now:
            end += 1
        if pace > 0:
            _take(state, rows[start:end], now, pace)
    return curve


@njit(cache=True, nogil=True)
def _take(state: _State, rows: Floats, now: int, pace: float) -> None:
    """Learn events from before ``now``, until when the clock ran at ``pace``."""
    rate, decays = state.learning_rate[0], state.decays
    before = np.zeros(len(decays))
    previous = -np.inf, -1, -1
    for at in range(len(rows)):
        event = time, topic, cell = rows[at, 0], int(rows[at, 1]), int(rows[at, 2])
        excitation, weights = state.excitation[topic, cell], state.weights[topic]
        age = pace * (now - time)
        quiet = state.clock[0] - age - state.last_event[topic, cell]
        if quiet > -1e-9:  # Or else it is late, and can only add what is left of its excitation.
            background = intensity = state.background_rate[topic, cell]
            for k, decay in enumerate(decays):
                if event != previous:
                    excitation[k] = before[k] = excitation[k] * np.exp(-decay * quiet)
                intensity += before[k]
            stepped = background + rate * (background / intensity - background * quiet)
            stepped = stepped if stepped > 0 else 1 / quiet
            for k in range(len(decays)):
                weights[k] += rate * (before[k] / intensity - weights[k])
            state.background_rate[topic, cell] = stepped
            state.city[topic, 0] += stepped - background
            state.last_event[topic, cell], previous = state.clock[0] - age, event
        for k, decay in enumerate(decays):
            excitation[k] += weights[k] * decay * np.exp(decay * min(quiet, 0.0))
            state.city[topic, 1 + k] += weights[k] * decay * np.exp(-decay * age)


@njit(cache=True, nogil=True)
def _worth(weights: Floats, decays: Floats, hours: Floats) -> Floats:
    """The events in these hours that one unit of μ, and then of each F, leads to.

    It works back from the last hour, so that every generation of offspring is counted.
    """
    worth = np.zeros(1 + len(decays))
    left = np.exp(-decays / 24)
    for covered in hours[::-1]:
        one_event, same_hour = covered, 0.0
        for k, decay in enumerate(decays):
            one_event += weights[k] * decay * np.sqrt(left[k]) * worth[1 + k]
            same_hour += weights[k] * (1 - np.sqrt(left[k]))
        one_event /= 1 - same_hour
        worth[0] += one_event / 24
        for k, decay in enumerate(decays):
            worth[1 + k] = worth[1 + k] * left[k] + one_event * (1 - left[k]) / decay
    return worth


@njit(cache=True, nogil=True, inline="always")
def _triggered(state: _State, topic: int, cell: int, worth: Floats) -> float:
    expected, elapsed = 0.0, state.clock[0] - state.last_event[topic, cell]
    for k in range(len(state.decays)):
        excitation = state.excitation[topic, cell, k]
        if excitation > 0 and state.decays[k] * elapsed < 50:
            expected += worth[1 + k] * excitation * np.exp(-state.decays[k] * elapsed)
    return expected


@njit(cache=True, nogil=True)
def _predict(state: _State, hours: Floats) -> Floats:
    expected = np.empty_like(state.background_rate)
    for topic in range(len(expected)):
        worth = _worth(state.weights[topic], state.decays, hours)
        for cell in range(expected.shape[1]):
            chronic = worth[0] * state.background_rate[topic, cell]
            expected[topic, cell] = chronic + _triggered(state, topic, cell, worth)
    return expected
