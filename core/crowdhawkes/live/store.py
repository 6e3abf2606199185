"""The live model: residents' messages in, forecasts for staff and releases for the public out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from crowdhawkes.errors import InputError
from crowdhawkes.evaluation.measures import pai
from crowdhawkes.live import ids
from crowdhawkes.live.checkout import Checkout
from crowdhawkes.live.database import Database, file_in, transaction
from crowdhawkes.live.learner import Learner
from crowdhawkes.live.message import Message
from crowdhawkes.live.plan import AGENCY, ORIGINS, RESIDENT, Plan
from crowdhawkes.live.publisher import WEEKLY, Publisher
from crowdhawkes.live.releases import Releases
from crowdhawkes.live.schedule import WEEK, today_in
from crowdhawkes.periods import to_date
from crowdhawkes.phrases import counted, listed, long_date

Clock = Callable[[], int]
DAY_TOTALS = "day totals"


class StaleCheckout(InputError):
    """A message was made with a checkout that is no longer valid."""


@dataclass(frozen=True)
class Status:
    """Exact figures, for staff only."""

    name: str
    file: Path
    size: int
    today: date
    reports: dict[str, int]
    """Origin → all its reports that have counted."""
    today_reports: dict[str, int]
    learned_through: dict[str, date | None]
    releases: int
    next_release: date
    next_words: date
    feeds: list[str]

    def sentences(self) -> list[str]:
        agency, resident = (self.reports[origin] for origin in ORIGINS)
        through, today = self.learned_through[AGENCY], sum(self.today_reports.values())
        return [
            f"{self.name} has counted {counted(agency, 'agency record')} and "
            f"{counted(resident, 'resident report')}, with {today:,} today.",
            *([f"Agency records run through {long_date(through)}."] if through else []),
            f"Released so far: {counted(self.releases, 'week')}. The next counts come on "
            f"{long_date(self.next_release)}, and the next words on {long_date(self.next_words)}.",
            *([f"Feeds: {listed(self.feeds)}."] if self.feeds else []),
            f"It is stored in {self.file} ({self.size / 1e6:.1f} MB).",
        ]


class Store:
    """Each call is one transaction, so any number of threads and programs may share the file."""

    def __init__(self, file: Path, clock: Clock | None = None) -> None:
        self.file = file
        with transaction(file) as database:
            self.plan = Plan.of(database)
        self.today = clock or (lambda: today_in(self.plan.timezone))

    @classmethod
    def open(cls, home: str | Path | None = None, clock: Clock | None = None) -> Self:
        """The live model in a folder, by default the user's own."""
        return cls(file_in(home), clock)

    def receive(self, messages: Sequence[Message]) -> list[InputError | None]:
        """Count residents' messages durably. Each gets ``None``, or why it was refused.

        A repeat, and a report over the cap, get ``None`` like any other.
        """
        with self.writing() as database:
            publisher, today = Publisher(database), database["today"]
            valid = {checkout.id: checkout for checkout in publisher.checkouts}
            refusals = [_refusal(message, valid.get(message.checkout)) for message in messages]
            sound = [m for m, refusal in zip(messages, refusals, strict=True) if refusal is None]
            new = ids.note_new(database, ids.ONE_TIME, (m.id for m in sound), [today] * len(sound))
            if fresh := [message for message, is_new in zip(sound, new, strict=True) if is_new]:
                cell, topic = np.array([(message.cell, message.topic) for message in fresh]).T
                taken = Learner(database, RESIDENT).count(today, cell, topic, publisher.plan.cap)
                day = np.full(taken.sum(), today)
                publisher.count_reports(RESIDENT, day, cell[taken], topic[taken])
                # Words ignore the cap. Otherwise one report could displace another's words as
                # well as add its own, which would double its effect on a release, and so ε.
                counters = publisher.word_counters
                publisher.count_words(
                    RESIDENT, [counters[m.topic, w] for m in fresh for w in m.words]
                )
        return refusals

    def packed_checkout(self) -> bytes:
        """The current checkout, as gzipped JSON."""
        with self.reading() as database:
            return Publisher(database).packed_checkouts[0]

    def checkout(self) -> Checkout:
        return Checkout.unpack(self.packed_checkout())

    def releases(self) -> Releases:
        with self.reading() as database:
            return Publisher(database).releases()

    def revision(self) -> int:
        """A number that changes whenever anything does."""
        with self.reading() as database:
            return database["revision"]

    def status(self) -> Status:
        with self.reading() as database:
            learners = {origin: Learner(database, origin) for origin in ORIGINS}
            return Status(
                name=self.plan.name,
                file=self.file,
                size=self.file.stat().st_size,
                today=to_date(database["today"]),
                reports={origin: database[f"{origin} reports"] for origin in ORIGINS},
                today_reports={origin: each.waiting() for origin, each in learners.items()},
                learned_through={
                    origin: to_date(each.learned_until - 1) if each.learned_until else None
                    for origin, each in learners.items()
                },
                releases=len(database.days(WEEKLY)),
                next_release=to_date(database["next week"] + WEEK + self.plan.delay),
                next_words=to_date(database["next quarter"]),
                feeds=[
                    name for (name,) in database.execute("SELECT name FROM feeds ORDER BY name")
                ],
            )

    def running_pai(self) -> pd.DataFrame:
        """How each day's forecast did against that day's reports, before it learned them."""
        with self.reading() as database:
            scores = {origin: Learner(database, origin).scores() for origin in ORIGINS}
        rows = [
            (
                origin,
                name,
                int(sums["days"]),
                reports,
                hits,
                float(pai(hits, reports, sums["area"].item())),
            )
            for origin, sums in scores.items()
            if sums
            for name, reports, hits in zip(
                self.plan.topics, sums["reports"], sums["hits"], strict=True
            )
            if reports
        ]
        return pd.DataFrame(rows, columns=["origin", "topic", "days", "reports", "hits", "pai"])

    def reset(self, origin: str) -> None:
        """Forget all that one origin has taught the model. Releases already made stay public."""
        if origin not in ORIGINS:
            raise InputError(f"An origin is {' or '.join(ORIGINS)}, not {origin!r}.")
        # Not ``writing``, which would first publish whatever has fallen due.
        with transaction(self.file, write=True) as database:
            Learner(database, origin).forget()
            Publisher(database).forget(origin)
            if origin == AGENCY:
                database.execute("DELETE FROM arrays WHERE kind = ?", [DAY_TOTALS])
                database.execute("DELETE FROM ids WHERE feed != ?", [ids.ONE_TIME])
                database.execute("DELETE FROM feeds")
                Publisher(database).close_past(database["today"])

    def check(self) -> None:
        """Read the whole file, and raise ``StoreError`` if any of it is damaged."""
        with transaction(self.file) as database:
            database.check()

    def settle(self) -> None:
        """Do what the date calls for: learn and erase counters, draw releases, expire ids."""
        with transaction(self.file) as database:
            due = database["today"] < self.today()
        if due:
            with self.writing():
                pass

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with suppress(InputError):  # On a full disk, what is already there can still be read.
            self.settle()
        with transaction(self.file) as database:
            yield database

    @contextmanager
    def writing(self) -> Iterator[Database]:
        with transaction(self.file, write=True) as database:
            if (today := self.today()) > database["today"]:
                database["today"] = today
                for origin in ORIGINS:
                    Learner(database, origin).fold(today)
                publisher = Publisher(database)
                publisher.release_weeks(today)
                publisher.release_words(today)
                ids.expire_idle(database, today)
            yield database


def _refusal(message: Message, checkout: Checkout | None) -> InputError | None:
    if checkout is None:
        return StaleCheckout("That checkout is no longer valid. Fetch the current one, and resend.")
    if message.cell >= checkout.map.grid.n_cells:
        return InputError("There is no such cell.")
    if message.topic >= len(checkout.topics):
        return InputError("There is no such topic.")
    if len(set(message.words).intersection(checkout.topics[message.topic].words)) < len(
        message.words
    ):
        return InputError("Words must all be different, and on the topic's public list.")
    return None
