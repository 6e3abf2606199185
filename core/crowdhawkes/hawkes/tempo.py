"""How many reports each topic has a day over the whole area: the ``online`` rule's time half.

The level is a weighted mean of the long-run rate and of recent rates at a few timescales. The
weights are fitted by recursive least squares, since these rates are too alike for EM to part them.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.hawkes.kernels import inner, kernel

Floats = NDArray[np.float64]

HALF_LIVES = np.array([2.0, 10.0, 45.0, 730.0])
"""In days. The last gives the long-run rate."""
KEPT = 0.5 ** (1 / HALF_LIVES)
RECENT = len(HALF_LIVES) - 1
FIRST_WEIGHTS = np.array([0.05, 0.35, 0.35])
FIRMNESS = 30.0
"""The precision of the prior on each weight."""
MOST_RECENT = 0.98
WEEKDAY_PRIOR = 60.0
"""Reports on each weekday that count as much as the assumption of a flat week."""


class Tempo(NamedTuple):
    """Every mean here fades with age. The first axis is the topic, except in ``observed``."""

    rates: Floats
    """Mean reports a day at each timescale, counting unobserved days as none."""
    observed: Floats
    """The share of each timescale's memory that was observed."""
    weights: Floats
    moments: Floats
    """The normal equations for the weights, with the right-hand side as the last column."""
    weekdays: Floats
    """Reports seen, and reports that a flat week would have had; shaped (topics, 2, 7)."""

    @classmethod
    def blank(cls, n_topics: int) -> Self:
        rates, observed = np.zeros((n_topics, RECENT + 1)), np.zeros(RECENT + 1)
        # A hundredth of a report in a tenth of a day keeps the rate of an unseen topic positive.
        rates[:, -1], observed[-1] = 0.01 * (1 - KEPT[-1]), 0.1 * (1 - KEPT[-1])
        weights = np.tile(FIRST_WEIGHTS, (n_topics, 1))
        moments = np.zeros((n_topics, RECENT, RECENT + 1))
        return cls(rates, observed, weights, moments, np.zeros((n_topics, 2, 7)))

    def add_late(self, topic: NDArray, age: NDArray) -> None:
        """Count reports from ``age`` days before the last day learned."""
        np.add.at(self.rates, topic, (1 - KEPT) * KEPT ** age[:, None])

    def ahead(self, first_day: int, n_days: int) -> Floats:
        """Expected reports on each coming day, offspring included; shaped (days, topics)."""
        return _ahead(self, first_day, n_days)

    def recent_share(self, topic: int, n_days: int) -> Floats:
        """How much of each coming day's level is due to the reports of the last few weeks."""
        fading = KEPT[:-1] ** np.arange(n_days)[:, None]
        _, level = _level(self, topic, np.empty(RECENT))
        return fading[:, :-1] @ (self.weights[topic] * self.rates[topic, :-1])[:-1] / level


@kernel
def learn(tempo: Tempo, edges: NDArray[np.int64], counts: Floats, observed: Floats) -> Floats:
    """Learn each step's ``counts``, and give the reports a day that were expected of it."""
    expected = np.empty(counts.shape)
    excess, kept = np.empty(RECENT + 1), np.empty(RECENT + 1)
    for step, share in enumerate(observed):
        length = edges[step + 1] - edges[step]
        weekday = edges[step] % 7
        for k in range(RECENT + 1):
            kept[k] = np.exp2(-length / HALF_LIVES[k])
        for topic in range(len(tempo.rates)):
            long_run, level = _level(tempo, topic, excess)
            lift = _lift(tempo, topic, weekday)
            expected[step, topic] = level * lift
            count = counts[step, topic] if share > 0 else 0.0
            if share > 0 and tempo.observed[1] > 0.25:  # Before that, the level is a guess.
                exposure = share * length * lift
                usual = min(count, 5 + 4 * exposure * level)  # A bulk entry teaches no pattern.
                excess[RECENT] = usual / exposure - long_run
                _refit(tempo, topic, excess, exposure / max(level, 0.02), kept[-1])
                if length == 1:
                    tempo.weekdays[topic, 0, weekday] *= KEPT[-1] ** 7
                    tempo.weekdays[topic, 1, weekday] *= KEPT[-1] ** 7
                    tempo.weekdays[topic, 0, weekday] += usual
                    tempo.weekdays[topic, 1, weekday] += share * level
            for k in range(RECENT + 1):
                tempo.rates[topic, k] += (1 - kept[k]) * (
                    count / (length * lift) - tempo.rates[topic, k]
                )
        for k in range(RECENT + 1):
            tempo.observed[k] += (1 - kept[k]) * (share - tempo.observed[k])
    return expected


@kernel
def _level(tempo: Tempo, topic: int, excess: Floats) -> tuple[float, float]:
    """The long-run rate and the level. ``excess`` gets each recent rate less the long-run one."""
    level = long_run = tempo.rates[topic, -1] / tempo.observed[-1] + 1e-9
    for k in range(RECENT):
        excess[k] = tempo.rates[topic, k] - tempo.observed[k] * long_run
        level += tempo.weights[topic, k] * excess[k]
    return long_run, level


@inner
def _lift(tempo: Tempo, topic: int, weekday: int) -> float:
    """A weekday's reports relative to the mean day's."""
    own = total = 0.0
    for day in range(7):
        seen, flat = tempo.weekdays[topic, 0, day], tempo.weekdays[topic, 1, day]
        ratio = (seen + WEEKDAY_PRIOR) / (flat + WEEKDAY_PRIOR)
        total += ratio
        own += ratio * (day == weekday)
    return 7 * own / total


@inner
def _refit(tempo: Tempo, topic: int, row: Floats, precision: float, kept: float) -> None:
    """Add a row to the normal equations, and sweep the weights towards their solution."""
    moments, weights = tempo.moments[topic], tempo.weights[topic]
    for k in range(RECENT):
        for j in range(RECENT + 1):
            moments[k, j] = kept * moments[k, j] + precision * row[k] * row[j]
    total = 0.0
    for k in range(RECENT):
        pull = moments[k, RECENT] + FIRMNESS * FIRST_WEIGHTS[k]
        for j in range(RECENT):
            pull -= moments[k, j] * weights[j] * (j != k)
        weights[k] = max(0.0, pull / (moments[k, k] + FIRMNESS))
        total += weights[k]
    for k in range(RECENT):
        weights[k] *= MOST_RECENT / max(total, MOST_RECENT)


@kernel
def _ahead(tempo: Tempo, first_day: int, n_days: int) -> Floats:
    expected = np.empty((n_days, len(tempo.rates)))
    excess = np.empty(RECENT)
    for topic in range(len(tempo.rates)):
        long_run, level = _level(tempo, topic, excess)
        for day in range(n_days):
            expected[day, topic] = level * _lift(tempo, topic, (first_day + day) % 7)
            surplus, level = level - long_run, long_run
            for k in range(RECENT):
                excess[k] += (1 - KEPT[k]) * (surplus - excess[k])
                level += tempo.weights[topic, k] * excess[k]
    return expected
