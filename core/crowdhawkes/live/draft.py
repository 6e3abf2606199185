"""A live model before it is created: held in memory, so that what it makes public can be seen."""

import secrets
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.live import agency, privacy
from crowdhawkes.live.checkout import Checkout
from crowdhawkes.live.database import Database, StoreError, file_in, write_new
from crowdhawkes.live.plan import AGENCY, Plan
from crowdhawkes.live.planning import make_plan
from crowdhawkes.live.publisher import Publisher
from crowdhawkes.live.releases import Releases
from crowdhawkes.live.schedule import WEEK, quarter_of, today_in, week_of
from crowdhawkes.live.store import Clock, Store
from crowdhawkes.model import gaps_of
from crowdhawkes.periods import gap_spans, observed_share
from crowdhawkes.phrases import counted, listed, long_date
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Settings

NAME = "Community reports"
PUBLISHED_QUARTERS = 8
"""How much of a dataset's past is released, at most, besides the quarter that it ends in."""


@dataclass(frozen=True, eq=False)
class Draft:
    plan: Plan
    database: Database
    """It holds the releases, but nothing has been learned yet."""
    reports: Reports | None
    """Those of the dataset that can be used."""
    topics: NDArray[np.int64]
    from_dataset: list[str]
    """The public parts that were taken from the dataset, and so lie outside ε."""
    clock: Clock | None

    @classmethod
    def of(
        cls,
        settings: Settings,
        reports: Reports | None = None,
        *,
        name: str = NAME,
        cap: int | None = None,
        delay: int = 0,
        clock: Clock | None = None,
    ) -> Self:
        """From a boundary and seed topics in ``settings``, or from a dataset as well."""
        plan, from_dataset = make_plan(settings, reports, name.strip(), cap, delay)
        database, topics = Database.blank(), np.empty(0, np.int64)
        database.execute("INSERT INTO plan VALUES (?)", [plan.pack()])
        database["key"] = secrets.token_bytes(32)
        database["today"] = today = clock() if clock else today_in(plan.timezone)
        if reports is None:
            Publisher(database).begin(today)
        else:
            usable = agency.locate(reports, plan, today)[1]
            if not usable.any():
                raise InputError("No report is both inside the study area and dated up to today.")
            reports = replace(reports.take(usable), unobserved=gaps_of(reports, settings))
            topics = _publish_past(Publisher(database), reports, today)
        return cls(plan, database, reports, topics, from_dataset, clock)

    @cached_property
    def releases(self) -> Releases:
        return Publisher(self.database).releases()

    @property
    def checkout(self) -> Checkout:
        return Publisher(self.database).checkouts[0]

    def preview(self) -> list[str]:
        """All that becomes public, in plain sentences. ``public_words`` is the rest of it."""
        plan, grid, releases = self.plan, self.plan.map.grid, self.releases
        lines = [f"The name: {plan.name}."]
        if grid.has_places:
            cells = f"{counted(grid.n_cells, 'cell')} of {grid.cell_size:,.0f} m"
            lines.append(
                f"The study area, as {cells}, and its parts: {listed(plan.map.area_names)}."
            )
        lines.append(f"The {counted(len(plan.topics), 'topic')} below, with their words.")
        if len(releases.weeks):
            lines.append(
                f"Noisy counts by area and topic for {counted(len(releases.weeks), 'past week')}, "
                f"through {long_date(releases.through)}."
            )
        lines.append(
            "From now on, noisy counts by area and topic each week, and noisy counts of words each "
            f"quarter. Together they cost one report at most ε = {privacy.epsilon():g}."
        )
        return lines

    def public_words(self) -> pd.DataFrame:
        """By topic's name, its ``seed words`` and its ``released words``."""
        released = self.releases.words.groupby("topic")["word"].unique()
        words = [(seeds, released.get(n, ())) for n, seeds in enumerate(self.plan.seed_words)]
        columns = ["seed words", "released words"]
        return pd.DataFrame(words, list(self.plan.topics), columns).map(", ".join)

    def caution(self) -> str | None:
        """What the privacy guarantee does not cover, if anything."""
        if not self.from_dataset:
            return None
        return (
            f"Taken from the dataset with no noise, so outside ε: {'; '.join(self.from_dataset)}. "
            "Check that these give nobody away, or use a public boundary and your own seed words."
        )

    def create(self, home: str | Path | None = None) -> Store:
        """Learn the dataset, and write the file. It holds no text, coordinates or times of day."""
        refuse_if_present(home)
        database = Database.blank()
        self.database.connection.backup(database.connection)
        if self.reports is not None:
            cells = agency.locate(self.reports, self.plan, database["today"])[0]
            agency.beyond_totals(database, agency.FILES, agency.day_numbers(self.reports))
            agency.teach(database, self.reports, cells, self.topics)
        database.execute("VACUUM")
        write_new(file_in(home), database.to_bytes())
        return Store.open(home, self.clock)


def refuse_if_present(home: str | Path | None) -> None:
    if (file := file_in(home)).exists():
        raise StoreError(
            f"There is already a live model in {file.parent}. To start again, move {file.name} "
            "away, or choose another folder with --home."
        )


def _publish_past(publisher: Publisher, reports: Reports, today: int) -> NDArray[np.int64]:
    """Run the dataset through the calendar, as if it had arrived live. Returns its topics."""
    plan, end = publisher.plan, min(reports.end_day, today)
    spans = gap_spans(reports.unobserved)
    first = (
        int(spans[0, 1])
        if len(spans) and spans[0, 0] < reports.first_day + 1
        else reports.first_day
    )
    first = min(max(first, quarter_of(end, -PUBLISHED_QUARTERS)), end)
    # A week that the dataset covers in part would look like a fall.
    weeks = range(week_of(first), end, WEEK)
    withheld = {
        w
        for w in weeks
        if w < first or observed_share(w, w + WEEK, reports.unobserved).mean() < 0.9
    }
    publisher.begin(first)
    earlier = reports.between(end=first)
    topics = [agency.label(earlier, plan, publisher.checkouts[0]).topics]
    while first < reports.end_day:
        part = reports.between(first, first := quarter_of(first, later=1))
        reading = agency.label(part, plan, publisher.checkouts[0])
        cells = agency.locate(part, plan, today)[0]
        publisher.count_reports(AGENCY, agency.day_numbers(part), cells, reading.topics)
        publisher.count_words(AGENCY, reading.words)
        publisher.release_words(min(first, today))
        topics.append(reading.topics)
    publisher.release_weeks(min(end + plan.delay, today), withheld)
    publisher.pass_over(today)
    return np.concatenate(topics)
