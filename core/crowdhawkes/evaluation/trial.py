"""A test period and the one loop that every model goes through: forecast, score, then learn."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.evaluation.measures import COVERAGE, cells_flagged, score_day
from crowdhawkes.hawkes.boxes import Boxes, FineLattice, place_boxes
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain, Forecaster
from crowdhawkes.hawkes.refitted import whole_steps
from crowdhawkes.model import domain_of, gaps_of, lay_grid
from crowdhawkes.periods import Gap, observed_share, step_edges, to_date, to_times
from crowdhawkes.phrases import listed
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Settings
from crowdhawkes.space.grid import OUTSIDE
from crowdhawkes.topics.seeding import seed_topics

TEST_DAYS = 180
MAX_TEST_DAYS = 3_660
MAX_COVERAGE = 0.5

Scores = dict[str, Any]
"""One step's columns, each with a value per topic."""


@dataclass(frozen=True, eq=False)
class Trial:
    """Labelled events, and the steps (days, or months for monthly data) on which to test."""

    domain: Domain
    names: list[str]
    events: Events
    gaps: tuple[Gap, ...]
    steps: NDArray[np.int64]
    """A ``(start, end)`` row in days for each. Those that a gap touches are left out."""
    coverage: float = COVERAGE

    @classmethod
    def of(
        cls,
        reports: Reports,
        settings: Settings | None = None,
        test_days: int | None = None,
        coverage: float = COVERAGE,
    ) -> Self:
        """Test on the last ``test_days``: by default 180, or the later half of a shorter file.

        The study area and the topics come from the reports before then.
        """
        settings = settings or Settings()
        if not 0 < coverage <= MAX_COVERAGE:
            raise InputError(
                f"Coverage is the share of the area to flag: above 0 and at most {MAX_COVERAGE}. "
                "For 1%, use 0.01."
            )
        gaps = gaps_of(reports, settings)
        steps = _test_steps(reports, gaps, test_days)
        training = reports.between(end=steps[0, 0])
        if not len(training):
            raise InputError(f"No report comes before {to_date(steps[0, 0])}. Test on fewer days.")
        grid, topics = lay_grid(training, settings), seed_topics(training, settings)
        events = Events.of(reports, topics.learn(reports), grid)
        domain = domain_of(training, settings, grid, topics.names)
        return cls(domain, settings.shown_names(topics.names), events, gaps, steps, coverage)

    @property
    def flagged(self) -> int:
        """How many cells, or boxes, each topic may flag."""
        return int(cells_flagged(self.domain.grid.n_cells, self.coverage))

    @property
    def area(self) -> float:
        """The share of the study area that they cover."""
        return self.flagged / self.domain.grid.n_cells

    def forecasts(self, forecaster: Forecaster) -> Iterator[NDArray[np.float64]]:
        """A new forecaster's expected counts for each step, made from the events before it."""
        for start, end in self.steps.tolist():
            forecaster.learn(self.events.between(forecaster.day, start), start, self.gaps)
            yield forecaster.predict(start, end)

    def scores(self, forecaster: Forecaster, boxes: bool = False) -> Iterator[Scores]:
        """Each step's scores. With ``boxes``, also the hits of as many freely placed boxes."""
        lattices = self._lattices()
        for step, expected in zip(self.steps, self.forecasts(forecaster), strict=True):
            events = self.events.between(*step)
            scores = dict(vars(score_day(expected, events.topic, events.cell, self.coverage)))
            if boxes:
                scores["box_hits"] = self._box_hits(next(lattices), expected, events)
            yield scores

    def flags(self, forecaster: Forecaster, topic: int, boxes: bool = False) -> Iterator[Boxes]:
        """Each step's flagged cells or boxes, for a map. Of tied cells, the first are taken."""
        grid, lattices = self.domain.grid, self._lattices()
        for expected in self.forecasts(forecaster):
            if boxes:
                yield self._place(next(lattices), expected, topic)
            else:
                top = np.argsort(-expected[topic], kind="stable")[: self.flagged]
                x, y = np.array([grid.columns[top], grid.rows[top]], np.float64)
                yield Boxes(x, y, expected[topic, top])

    def table(self, scores: Iterable[Scores]) -> pd.DataFrame:
        """The first steps' scores, with a row per date and topic."""
        scores = list(scores)
        topics = np.tile(range(len(self.names)), len(scores))
        columns = [name for name, value in scores[0].items() if np.ndim(value) == 1]
        return pd.DataFrame(
            {
                "date": to_times(self.steps[: len(scores), 0]).repeat(len(self.names)),
                "topic": pd.Categorical.from_codes(topics, self.names),
                "flagged": self.flagged,
                **{name: np.concatenate([step[name] for step in scores]) for name in columns},
            }
        )

    def score(self, forecaster: Forecaster, boxes: bool = False) -> pd.DataFrame:
        return self.table(self.scores(forecaster, boxes))

    def topic_number(self, name: str) -> int:
        if name not in self.names:
            raise InputError(f"There is no topic {name!r}. Choose among {listed(self.names)}.")
        return self.names.index(name)

    def _lattices(self) -> Iterator[FineLattice]:
        """Where within their cells the events before each step fell."""
        lattice, learned = FineLattice(self.domain), self.domain.first_day
        for start, _ in self.steps.tolist():
            lattice.learn(self.events.between(learned, start), start)
            learned = start
            yield lattice

    def _box_hits(
        self, lattice: FineLattice, expected: NDArray[np.float64], events: Events
    ) -> NDArray[np.float64]:
        hits = np.zeros(len(self.names))
        for topic in np.unique(events.topic):
            placed = self._place(lattice, expected, topic)
            hits[topic] = caught(placed, events[events.topic == topic]).sum()
        return hits

    def _place(self, lattice: FineLattice, expected: NDArray[np.float64], topic: int) -> Boxes:
        return place_boxes(self.domain.grid, lattice.refine(expected, [topic]), self.flagged)


def caught(flags: Boxes, events: Events) -> NDArray[np.bool_]:
    """Which events lie under a flag, and within the study area."""
    return (flags.locate(events.x, events.y) != OUTSIDE) & (events.cell != OUTSIDE)


def _test_steps(
    reports: Reports, gaps: tuple[Gap, ...], test_days: int | None
) -> NDArray[np.int64]:
    edges = step_edges(reports.first_day, reports.end_day, reports.resolution)
    observed = observed_share(reports.first_day, reports.end_day, gaps)
    whole = whole_steps(edges - reports.first_day, observed)
    steps = np.column_stack([edges[:-1], edges[1:]])[whole]
    unit = "month" if reports.resolution == "month" else "day"
    if len(steps) < 2:
        raise InputError(
            f"A backtest needs at least one {unit} of reports to learn from and another to test "
            "on, outside any gaps. Use a file that covers more time."
        )
    end = steps[-1, 1]
    if test_days is None:
        test_days = min(TEST_DAYS, end - steps[(len(steps) + 1) // 2, 0])
    if not 1 <= test_days <= MAX_TEST_DAYS:
        raise InputError(f"The test period must be from 1 to {MAX_TEST_DAYS:,} days.")
    # A month is tested if most of it is in the period; the last step always is.
    tested = steps.mean(axis=1) > min(end - test_days, steps[-1, 0])
    if tested[0]:
        raise InputError(
            f"The reports cover {end - steps[0, 0]:,} days, so testing on the last {test_days:,} "
            f"leaves nothing to learn from. Test on {(end - steps[0, 0]) // 2:,} days or fewer."
        )
    return steps[tested]
