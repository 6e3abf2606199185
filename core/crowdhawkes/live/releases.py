"""Releases: the only figures that the public sees. Everything here is computed from them alone."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.live import trends
from crowdhawkes.live.plan import Plan
from crowdhawkes.live.privacy import COUNT_VARIANCE
from crowdhawkes.live.schedule import WEEK
from crowdhawkes.periods import to_date, to_times

KEYWORDS = 10
KEYWORD_QUARTERS = 2
THIN_SHARE = 0.4
THIN_SPREADS = 5
"""A week with under ``THIN_SHARE`` of the usual total, and this many standard deviations under it,
has lost records."""


@dataclass(frozen=True)
class Keywords:
    words: list[str]
    are_seeds: bool
    """Whether these only stand in, as no word of the topic has surfaced lately."""
    new: list[str]
    """Those of them that surfaced for the first time in the latest release."""


@dataclass(frozen=True, eq=False)
class Releases:
    """An ``area`` is a position in ``plan.map.areas``, or ``None`` for all of them together."""

    plan: Plan
    weeks: NDArray[np.int64]
    """The Monday of each week that was released."""
    counts: NDArray[np.int64]
    """Noisy and unclamped; shaped (weeks, areas, topics)."""
    words: pd.DataFrame
    """Those that surfaced, oldest first: ``day`` of release, ``topic``, ``word`` and ``count``."""
    word_days: list[int]
    """The day of every release of words, whether or not any surfaced."""
    next_day: int
    """When the next week will be released."""

    @property
    def through(self) -> date:
        """The last day of the last complete week."""
        return to_date(self.weeks[self.complete][-1] + WEEK - 1)

    @cached_property
    def complete(self) -> NDArray[np.bool_]:
        """Which weeks seem to hold their own records, not too few and not others' late ones."""
        totals = self.counts.sum(axis=(1, 2))
        usual = pd.Series(totals).rolling(trends.BASELINE_WEEKS, min_periods=1).median().to_numpy()
        spread = np.sqrt(np.maximum(usual, 0) + COUNT_VARIANCE * np.prod(self.counts.shape[1:]))
        thin = (totals < THIN_SHARE * usual) & (totals < usual - THIN_SPREADS * spread)
        after_a_hole = np.r_[False, thin[:-1] | (np.diff(self.weeks) > WEEK)][: len(thin)]
        return ~thin & ~(after_a_hole & (totals > usual + THIN_SPREADS * spread))

    @cached_property
    def unbroken(self) -> bool:
        """Whether the latest weeks are recent enough, and close enough together, to compare."""
        latest = self.weeks[self.complete][-trends.RECENT_WEEKS :]
        return len(latest) > 0 and self.weeks[-1] - latest[0] < 2 * trends.RECENT_WEEKS * WEEK

    @property
    def can_compare(self) -> bool:
        return self.complete.sum() >= trends.FEWEST_WEEKS and self.unbroken

    def changes(self, area: int | None) -> list[trends.Change]:
        """The topics that are rising or falling beyond noise."""
        counts, noise = self._series(area)
        return trends.find_changes(counts[self.complete], noise) if self.can_compare else []

    def table(self, area: int | None) -> pd.DataFrame:
        """Per week and topic: the ``released`` count, and a smooth ``rate`` in a 90% band."""
        counts, noise = self._series(area)
        curves = np.full((3, *counts.shape), np.nan)
        if self.complete.any():
            smoothed = trends.smooth(
                self.weeks[self.complete] // WEEK, counts[self.complete], noise
            )
            curves[:, self.complete] = smoothed.rate, smoothed.low, smoothed.high
        rate, low, high = curves.reshape(3, -1).round(2)
        return pd.DataFrame(
            {
                "week": np.repeat(to_times(self.weeks), len(self.plan.topics)),
                "topic": np.tile(self.plan.topics, len(self.weeks)),
                "released": counts.ravel().astype(int),
                "rate": rate,
                "low": low,
                "high": high,
            }
        )

    def all_counts(self) -> pd.DataFrame:
        """Every released count, by ``week``, ``area`` and ``topic``."""
        levels = [
            [to_date(week) for week in self.weeks],
            self.plan.map.area_names,
            self.plan.topics,
        ]
        index = pd.MultiIndex.from_product(levels, names=["week", "area", "topic"])
        return pd.Series(self.counts.ravel(), index, name="released").reset_index()

    def lately(self, topic: int | None, weeks: int = trends.RECENT_WEEKS) -> pd.DataFrame:
        """Each area's weekly ``rate`` of one topic or all, with its 90% ``margin``."""
        recent = self.counts[self.complete][-weeks:]
        chosen = recent if topic is None else recent[:, :, [topic]]
        rate = np.maximum(chosen.sum(axis=2).mean(axis=0), 0)
        margin = trends.BAND_Z * np.sqrt((rate + COUNT_VARIANCE * chosen.shape[2]) / len(recent))
        return pd.DataFrame({"area": self.plan.map.area_names, "rate": rate, "margin": margin})

    def keywords(self, topic: int) -> Keywords:
        """The words sent most with a topic lately, over the whole city."""
        own = self.words[self.words["topic"] == topic]
        recent = own[own["day"].isin(self.word_days[-KEYWORD_QUARTERS:])]
        if recent.empty:
            return Keywords(list(self.plan.seed_words[topic][:KEYWORDS]), True, [])
        ranked = recent.groupby("word")["count"].sum().sort_values(ascending=False, kind="stable")
        known = set(own.loc[own["day"] < self.word_days[-1], "word"])
        words = ranked.index[:KEYWORDS].to_list()
        return Keywords(words, False, [word for word in words if known and word not in known])

    def _series(self, area: int | None) -> tuple[NDArray[np.float64], float]:
        chosen = self.counts if area is None else self.counts[:, [area]]
        return chosen.sum(axis=1, dtype=float), COUNT_VARIANCE * chosen.shape[1]
