"""A dataset run through the model, so that it can be viewed as it stood on any date."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.hawkes.boxes import FineLattice, place_boxes
from crowdhawkes.hawkes.checkpoints import Checkpoints
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecast import Forecast, ranked
from crowdhawkes.hawkes.forecaster import Domain, OnlineForecaster
from crowdhawkes.hawkes.rules import make_hawkes
from crowdhawkes.model import domain_of, gaps_of, lay_grid
from crowdhawkes.periods import to_times
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Settings
from crowdhawkes.source import Source
from crowdhawkes.space.grid import Grid
from crowdhawkes.topics.history import TopicHistory

CELL_CURVE_DAYS = 180

_LOOKS = {"names", "areas", "boxes", "patrol_topics", "struck", "tile_style"}
_TIMING = {"gaps", "shifts"}
_SPACE = {"cell_size", "boundary", "time_only"}
_UNAFFECTED_BY = {
    "grid": set(Settings.model_fields) - _SPACE,
    "topics": _LOOKS | _TIMING | _SPACE,
    "events": _LOOKS | _TIMING,
    "checkpoints": _LOOKS,
}


class Replay(Source):
    """The reports, each one's topic on arrival, and checkpoints of the model.

    Each part is built when first needed. The study area and the list of topics are set once, from
    the whole dataset; all that is learned for a view on a day comes from earlier reports.
    """

    has_past = True

    def __init__(self, reports: Reports, settings: Settings | None = None) -> None:
        self.reports = reports
        self.settings = settings or Settings()
        self.name = reports.name
        self.gaps = gaps_of(reports, self.settings)
        self.first_day, self.end_day = reports.first_day, reports.end_day
        self.has_hours, self.has_text = reports.has_hours, reports.has_text

    def with_settings(self, settings: Settings) -> Self:
        """The same reports under other settings, reusing every part that they leave as it is."""
        changed = {name for name, value in settings if value != getattr(self.settings, name)}
        replay = type(self)(self.reports, settings)
        for part, harmless in _UNAFFECTED_BY.items():
            if part in vars(self) and changed <= harmless:
                setattr(replay, part, getattr(self, part))
        return replay

    @cached_property
    def grid(self) -> Grid:  # type: ignore[override]
        return lay_grid(self.reports, self.settings)

    @cached_property
    def topics(self) -> TopicHistory:
        return TopicHistory(self.reports, self.settings)

    @cached_property
    def events(self) -> Events:
        """In the same order as the reports."""
        return Events.of(self.reports, self.topics.labels, self.grid)

    @cached_property
    def domain(self) -> Domain:
        return domain_of(self.reports, self.settings, self.grid, self.own_names)

    @cached_property
    def checkpoints(self) -> Checkpoints:
        hawkes = make_hawkes(self.settings.rule, self.domain)
        return Checkpoints(hawkes, self.events, self.end_day, self.gaps)

    @property
    def own_names(self) -> Sequence[str]:
        return self.topics.names

    def hawkes_at(self, day: int) -> OnlineForecaster:
        return self.checkpoints.at(day)

    def lattice_at(self, day: int) -> FineLattice:
        """Where within each cell the reports before ``day`` fell."""
        lattice = FineLattice(self.domain)
        lattice.learn(self.events.between(end=day), day)
        return lattice

    def top_boxes(
        self, forecast: Forecast, count: int = 20, topics: Sequence[int] | None = None
    ) -> pd.DataFrame:
        """Like ``top_cells``, for boxes of the same size that need not sit on the grid lines."""
        day = int(forecast.start)
        boxes = place_boxes(
            self.grid, self.lattice_at(day).refine(forecast.expected, topics), count
        )
        return self.with_places(ranked(self.grid, boxes.x, boxes.y, boxes.expected), day)

    def through(self, day: int) -> date:
        return min(super().through(day), self.reports.through)

    def keywords(self, day: int) -> list[list[str]]:
        return self.topics.keywords(day)

    def intensity(self, day: int) -> pd.DataFrame:
        return self._by_date(self.checkpoints.expected[: day - self.first_day], self.first_day)

    def counts(self, day: int) -> pd.DataFrame:
        return self._by_date(self._daily_counts[: day - self.first_day], self.first_day)

    def cell_intensity(self, day: int, cell: int) -> pd.DataFrame:
        start = max(self.first_day, day - CELL_CURVE_DAYS)
        return self._by_date(self.checkpoints.expected_in(cell, start, day), start)

    def addresses(self, cells: Sequence[int], day: int) -> list[str]:
        if "address" not in self.reports.table:
            return super().addresses(cells, day)
        earlier = self.events.between(end=day).cell
        rows = np.flatnonzero(np.isin(earlier, np.asarray(cells, np.int32)))
        address = self.reports.table["address"].iloc[rows].cat.remove_unused_categories()
        seen = pd.DataFrame({"cell": earlier[rows], "address": address.array}).value_counts()
        commonest = (
            seen[seen > 0].reset_index().drop_duplicates("cell").set_index("cell")["address"]
        )
        return [str(commonest.get(cell, "")) for cell in cells]

    @cached_property
    def _daily_counts(self) -> NDArray[np.int64]:
        inside = self.events.between(self.first_day, self.end_day)
        inside = inside[inside.cell >= 0]
        shape = (self.end_day - self.first_day, len(self.own_names))
        slots = np.ravel_multi_index(
            ((inside.time - self.first_day).astype(int), inside.topic), shape
        )
        return np.bincount(slots, minlength=shape[0] * shape[1]).reshape(shape)

    def _by_date(self, values: NDArray, first_day: int) -> pd.DataFrame:
        dates = pd.Index(to_times(first_day + np.arange(len(values))), name="date")
        return pd.DataFrame(values, dates, self.names)
