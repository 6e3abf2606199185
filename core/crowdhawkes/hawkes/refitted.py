"""What forecasters that keep every event have in common.

They count time in whole steps (days, or months where the data is no finer), so tied times cannot
mislead them. Steps that a gap touches are cut out of that clock, and so are never read as calm.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.periods import Gap, observed_share, step_edges
from crowdhawkes.space.grid import OUTSIDE

DAYS_PER_MONTH = 365.25 / 12
UNSEEN = 0.5
"""Reports credited to every topic beforehand, so that none is ever called impossible."""


def whole_steps(edges: NDArray[np.int64], observed: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which steps no gap touches. ``edges`` index into each day's ``observed`` share."""
    return np.diff(np.append(0, np.cumsum(observed < 1))[edges]) == 0


def even_share(shares: NDArray[np.float64], n_cells: int) -> float:
    """How much of a map to spread evenly, given the shares that it gave to held-out events.

    This changes no ranking. It keeps a report in a never-seen cell from being infinitely unlikely.
    """
    choices = 1 / (1 + np.geomspace(1e-3, 1e4, 50))
    values, counts = np.unique(shares, return_counts=True)
    fit = counts @ np.log(np.outer(values, 1 - choices) + choices / n_cells)
    return float(choices[np.argmax(fit + np.log(choices * (1 - choices)))])


class Refitted(ABC):
    """A forecaster built on fading counts, whose parameters are refitted to the whole history."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.day = domain.first_day
        self.step_days = DAYS_PER_MONTH if domain.resolution == "month" else 1.0
        self.n_steps = 0
        """How many steps were observed in full."""
        self.retention = np.ones(domain.n_topics)
        """The share of each topic's fading counts that is left after a step."""
        self.even_share = np.ones(domain.n_topics)
        self._faded = np.zeros((domain.n_topics, domain.grid.n_cells))
        self._observed = np.empty(0)
        self._waiting = Events.in_cells([], [], [], domain.grid)
        self._history = [self._waiting]
        self._refit_at = 0.0

    def learn(self, events: Events, until: int, gaps: Sequence[Gap] = ()) -> None:
        self._observed = np.append(self._observed, observed_share(self.day, until, gaps))
        self.day = max(self.day, until)
        events = _joined([self._waiting, events[events.cell != OUTSIDE]])
        edges = step_edges(self.domain.first_day, self.day, self.domain.resolution)
        whole = whole_steps(edges - self.domain.first_day, self._observed)
        # Steps' places on the clock: -1 for a cut one, and before the first and after the last.
        clock = np.concatenate([[-1], np.where(whole, np.cumsum(whole) - 1, -1), [-1]])
        after = np.searchsorted(edges, events.time, side="right")
        self._waiting = events[after == len(edges)]
        counted = replace(events, time=clock[after].astype(np.float64))[clock[after] >= 0]
        self._history.append(counted)
        self._faded *= self.retention[:, None] ** (whole.sum() - self.n_steps)
        self.n_steps = int(whole.sum())
        if self.day < self._refit_at:  # Otherwise the refit will count them afresh.
            self._count(counted)

    def predict(self, start: float, end: float) -> NDArray[np.float64]:
        if self.day >= self._refit_at:
            history = _joined(self._history)
            self._history = [history]
            for topic in range(self.domain.n_topics):
                self._refit(topic, history[history.topic == topic])
            self._faded[:] = 0
            self._count(history)
            self._refit_at = self.day + self._refit_interval()
        expected = self._expect(*(np.array([start, end]) - self.day) / self.step_days)
        even = self.even_share[:, None]
        return (1 - even) * expected + even * expected.mean(axis=1, keepdims=True)

    def _count(self, events: Events) -> None:
        self._add(events, self.retention[events.topic] ** (self.n_steps - 1 - events.time))

    @abstractmethod
    def _add(self, events: Events, weights: NDArray[np.float64]) -> None:
        """Add events, faded to these weights, to the counts."""

    @abstractmethod
    def _refit(self, topic: int, events: Events) -> None:
        """Set a topic's parameters from its events, whose times are step numbers."""

    @abstractmethod
    def _refit_interval(self) -> float:
        """How many days a fit lasts."""

    @abstractmethod
    def _expect(self, start: float, end: float) -> NDArray[np.float64]:
        """Expected counts between two times, given in steps from now."""


def _joined(parts: Sequence[Events]) -> Events:
    return Events(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(Events)))
