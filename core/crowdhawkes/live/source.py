"""The live model as the staff's pages read it: the present, the forecast and released history."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.hawkes.forecaster import CAUSES, Domain, OnlineForecaster
from crowdhawkes.live.learner import Learner
from crowdhawkes.live.plan import ORIGINS
from crowdhawkes.live.publisher import Publisher
from crowdhawkes.live.schedule import WEEK
from crowdhawkes.live.store import Store
from crowdhawkes.periods import to_date, to_times
from crowdhawkes.source import Source


class LiveSource(Source):
    """A snapshot of some origins' state. Its history is the public's, which mixes all origins."""

    has_past = has_hours = False
    has_text = True
    gaps = ()

    def __init__(self, store: Store, origins: Sequence[str] = ORIGINS) -> None:
        self.store = store
        self.name, self.settings, self.grid = (
            store.plan.name,
            store.plan.settings,
            store.plan.map.grid,
        )
        with store.reading() as database:
            self.revision, self.end_day = database["revision"], database["today"]
            self.releases = Publisher(database).releases()
            learners = [Learner(database, origin) for origin in origins]
            parts = [part for each in learners if (part := each.present(self.end_day))]
            self.reports = sum(database[f"{origin} reports"] for origin in origins)
            ends = [self.end_day + 1 if each.waiting() else each.learned_until for each in learners]
        self.first_day = int(min(self.releases.weeks, default=self.end_day - 1))
        self._last_day = (max(ends) or self.end_day) - 1
        self._hawkes = _Sum(store.plan.domain(self.first_day), self.end_day, parts)

    @property
    def own_names(self) -> Sequence[str]:
        return self.store.plan.topics

    def hawkes_at(self, day: int) -> OnlineForecaster:
        return cast(OnlineForecaster, self._hawkes)

    def through(self, day: int) -> date:
        return to_date(self._last_day)

    def keywords(self, day: int) -> list[list[str]]:
        return [self.releases.keywords(topic).words for topic in range(len(self.own_names))]

    def intensity(self, day: int) -> pd.DataFrame:
        weekly = self.releases.table(None)["rate"].to_numpy().reshape(-1, len(self.names))
        end = int(max(self.releases.weeks + WEEK, default=day))
        daily = np.full((end - self.first_day, len(self.names)), np.nan)
        daily[self.releases.weeks[:, None] - self.first_day + np.arange(WEEK)] = (
            weekly[:, None] / WEEK
        )
        dates = pd.Index(to_times(np.arange(self.first_day, end)), name="date")
        return pd.DataFrame(daily, dates, self.names)


@dataclass(frozen=True)
class _Sum:
    """Independent processes together. It forecasts, and cannot be taught."""

    domain: Domain
    day: int
    parts: Sequence[OnlineForecaster]

    def predict(self, start: float, end: float, shift: int | None = None) -> NDArray[np.float64]:
        nothing = np.zeros((self.domain.n_topics, self.domain.grid.n_cells))
        return sum((part.predict(start, end, shift) for part in self.parts), nothing)

    def explain(
        self, start: float, end: float, cell: int, shift: int | None = None
    ) -> NDArray[np.float64]:
        nothing = np.zeros((self.domain.n_topics, len(CAUSES)))
        return sum((part.explain(start, end, cell, shift) for part in self.parts), nothing)
