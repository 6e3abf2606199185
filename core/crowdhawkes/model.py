"""Topics and a Hawkes process together (M&B Algorithm 1): learn from reports, keep none."""

import copy
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecast import Forecast
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.rules import make_hawkes
from crowdhawkes.periods import Gap, Moment, to_date, to_day
from crowdhawkes.police_found import is_police_found
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Settings
from crowdhawkes.space.areas import polygon
from crowdhawkes.space.grid import OUTSIDE, Grid
from crowdhawkes.space.study_area import grid_around, grid_within
from crowdhawkes.topics.seeding import seed_topics

MAX_HORIZON = 3_660
"""How many days past the last report a forecast may reach."""


def lay_grid(reports: Reports, settings: Settings) -> Grid:
    """The study area: the boundary if there is one, else the cells near these reports."""
    if settings.time_only or not reports.has_places:
        return Grid.time_only()
    lon, lat = reports.table["lon"].to_numpy(), reports.table["lat"].to_numpy()
    if settings.boundary is None:
        return grid_around(lon, lat, settings.cell_size)
    grid = grid_within(polygon(settings.boundary), settings.cell_size)
    if (grid.locate(lon, lat) == OUTSIDE).all():
        raise InputError("No report lies inside the boundary. Remove it, or use this city's own.")
    return grid


def domain_of(reports: Reports, settings: Settings, grid: Grid, names: Sequence[str]) -> Domain:
    """``names`` are the topics' own. Those that police find do not steer the others' forecasts."""
    found = tuple(topic for topic, name in enumerate(names) if is_police_found(name))
    return Domain(grid, len(names), reports.first_day, reports.resolution, settings.shifts, found)


def gaps_of(reports: Reports, settings: Settings) -> tuple[Gap, ...]:
    """Every period that must not be read as calm: those confirmed, and the file's ragged ends."""
    return (*settings.gaps, *reports.unobserved)


class Model:
    """An online model, set up from some first reports and taught with ``learn``.

    The first reports fix the study area and seed the topics; they are not learned until they are
    passed to ``learn``. The model's size does not depend on how many reports it has seen.
    """

    def __init__(self, first_reports: Reports, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.grid = lay_grid(first_reports, self.settings)
        self.topics = seed_topics(first_reports, self.settings)
        self.names = self.settings.shown_names(self.topics.names)
        domain = domain_of(first_reports, self.settings, self.grid, self.topics.names)
        self.hawkes = make_hawkes(self.settings.rule, domain)
        self.day = first_reports.first_day
        """The first day after all that has been learned."""
        self._gaps = self.settings.gaps

    @classmethod
    def fit(cls, reports: Reports, settings: Settings | None = None) -> Self:
        """A model that is set up from these reports and has learned them."""
        model = cls(reports, settings)
        model.learn(reports)
        return model

    def learn(self, reports: Reports, until: Moment | None = None) -> NDArray[np.int32]:
        """Take in reports and return each one's topic, as an index into ``names``.

        Batches may split a day. Give the date ``until`` to say that it was calm from the last
        report up to then.
        """
        if self.grid.has_places and not reports.has_places:
            raise InputError("This model has a map, so its reports need coordinates.")
        topics = self.topics.learn(reports)
        self._gaps = gaps_of(reports, self.settings)
        complete = self.hawkes.day if until is None else int(to_day(until) // 1)
        if len(reports):
            complete = max(complete, int(reports.days[-1] // 1))
            self.day = max(self.day, reports.end_day)
        self.day = max(self.day, complete)
        self.hawkes.learn(Events.of(reports, topics, self.grid), complete, self._gaps)
        return topics

    def forecast(self, start: Moment | None = None, days: float = 1) -> Forecast:
        """Expected counts for ``days`` from ``start``, by default the day after the reports."""
        first = self.day if start is None else to_day(start)
        if first < self.day:
            raise InputError(
                f"The model has learned up to {to_date(self.day)} and keeps no history, "
                "so a forecast cannot start earlier."
            )
        if not 0 < days <= MAX_HORIZON - (first - self.day):
            raise InputError(
                f"A forecast must cover some time, and end within {MAX_HORIZON:,} days of "
                f"{to_date(self.day)}, where the reports end."
            )
        hawkes = self.hawkes
        if hawkes.day < self.day:  # The last day stays open for the next batch, so close a copy.
            hawkes = copy.deepcopy(hawkes)
            hawkes.learn(Events.in_cells([], [], [], self.grid), self.day, self._gaps)
        return Forecast(
            hawkes.predict(first, first + days), self.names, self.grid, first, first + days
        )


def forecast(
    reports: Reports, settings: Settings | None = None, start: Moment | None = None, days: float = 1
) -> Forecast:
    """Forecast ``days`` from ``start``, using nothing from that date on, not even for the grid."""
    day = reports.end_day if start is None else min(reports.end_day, int(to_day(start) // 1))
    earlier = reports.between(end=day)
    if not len(earlier):
        raise InputError(
            f"There is nothing to learn from before {to_date(day)}: "
            f"the first report is on {to_date(reports.first_day)}."
        )
    model = Model(earlier, settings)
    model.learn(earlier, until=to_date(day))
    return model.forecast(start, days)
