"""What the Topics and Hotspots pages read: a replay of a dataset, or the live model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.hawkes.forecast import Forecast
from crowdhawkes.hawkes.forecaster import OnlineForecaster
from crowdhawkes.periods import Gap, observed_share, to_date
from crowdhawkes.police_found import is_police_found
from crowdhawkes.settings import Settings
from crowdhawkes.space.areas import cell_areas
from crowdhawkes.space.grid import Grid
from crowdhawkes.uncertainty import past_dispersion


class Source(ABC):
    """A model as it stood on the morning of a day, and what is known of the time before."""

    name: str
    settings: Settings
    grid: Grid
    gaps: tuple[Gap, ...]
    first_day: int
    end_day: int
    """The present: the first day that has not been learned."""
    has_past: bool
    """Whether days before ``end_day`` can be viewed."""
    has_hours: bool
    has_text: bool

    @property
    @abstractmethod
    def own_names(self) -> Sequence[str]:
        """The topics' names before any renaming."""

    @abstractmethod
    def hawkes_at(self, day: int) -> OnlineForecaster:
        """The forecaster that knows only reports before ``day``. It is shared: do not teach it."""

    @abstractmethod
    def intensity(self, day: int) -> pd.DataFrame:
        """Each topic's reports per day up to ``day``: dates down, topics' shown names across."""

    @abstractmethod
    def keywords(self, day: int) -> list[list[str]]:
        """Each topic's keywords; empty lists where there is no text."""

    def counts(self, day: int) -> pd.DataFrame | None:
        """What was reported, laid out like ``intensity``, if that is known."""
        return None

    def cell_intensity(self, day: int, cell: int) -> pd.DataFrame | None:
        """One cell's recent intensity, laid out like ``intensity``, if its past is known."""
        return None

    def addresses(self, cells: Sequence[int], day: int) -> list[str]:
        """Each cell's commonest block address, or ``""``."""
        return [""] * len(cells)

    @property
    def names(self) -> list[str]:
        """The topics' names as shown."""
        return self.settings.shown_names(self.own_names)

    @property
    def police_found(self) -> list[int]:
        """The topics that a combined map leaves out by default, unless that would leave none."""
        both = enumerate(zip(self.own_names, self.names, strict=True))
        found = [topic for topic, names in both if any(map(is_police_found, names))]
        return found if len(found) < len(self.names) - 1 else []

    @property
    def combined_topics(self) -> list[int]:
        """The topics that a combined map shows by default."""
        return sorted(set(range(len(self.names))) - set(self.police_found))

    @cached_property
    def cell_areas(self) -> NDArray[np.intp]:
        """Each cell's index in ``settings.areas``, or ``OUTSIDE``."""
        return cell_areas(self.grid, self.settings.areas)

    def through(self, day: int) -> date:
        """The last date whose reports a view on ``day`` has in full."""
        return to_date(min(day, self.end_day) - 1)

    def forecast(self, day: int, days: float = 1, shift: int | None = None) -> Forecast:
        """Expected counts from ``day`` on, in all hours or in one of ``settings.shifts``."""
        expected = self.hawkes_at(day).predict(day, day + days, shift)
        return Forecast(expected, self.names, self.grid, day, day + days)

    def dispersion(self, day: int, days: int, topics: Sequence[int]) -> float:
        """How much more than Poisson noise these topics' total has strayed from its forecasts."""
        counts = self.counts(day)
        if counts is None:
            return 1
        observed = observed_share(day - len(counts), day, self.gaps) == 1
        reported = counts.iloc[:, list(topics)].sum(axis=1).where(observed)
        return past_dispersion(
            self.intensity(day).iloc[:, list(topics)].sum(axis=1), reported, days
        )

    def top_cells(
        self, forecast: Forecast, count: int = 20, topics: Sequence[int] | None = None
    ) -> pd.DataFrame:
        """A forecast's top cells, each with a ``place`` and an ``area`` that people would know."""
        return self.with_places(forecast.top_cells(count, topics), int(forecast.start))

    def with_places(self, top: pd.DataFrame, day: int) -> pd.DataFrame:
        """Add a ``place`` and an ``area`` to a table that has ``cell`` and bounds."""
        middles = zip((top.south + top.north) / 2, (top.west + top.east) / 2, strict=True)
        addresses = self.addresses(top["cell"].to_list(), day)
        places = [a or "{:.4f}, {:.4f}".format(*m) for a, m in zip(addresses, middles, strict=True)]
        top.insert(1, "place", places)
        if self.settings.areas:
            area_names = [*(area.name for area in self.settings.areas), ""]
            top.insert(2, "area", [area_names[area] for area in self.cell_areas[top["cell"]]])
        return top
