"""Adding an agency's own records, each of them once, without keeping any."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.hawkes.events import Events
from crowdhawkes.live import ids as record_ids
from crowdhawkes.live.checkout import Checkout, Reading
from crowdhawkes.live.database import Database
from crowdhawkes.live.learner import Learner
from crowdhawkes.live.plan import AGENCY, Plan
from crowdhawkes.live.publisher import Publisher
from crowdhawkes.live.store import DAY_TOTALS, Store
from crowdhawkes.phrases import counted
from crowdhawkes.reports.table import Reports
from crowdhawkes.space.grid import OUTSIDE
from crowdhawkes.topics.categories import CategoryTopics

FILES = "files"
"""The feed that the first dataset, and any file without a feed of its own, belongs to."""
WINDOW = 30
MAX_WINDOW = 400
BARELY_COVERED = 0.25
WITHDRAWN = 0.03
"""The share of a day's records that may be gone from a later export."""

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Added:
    """What became of some records."""

    added: int = 0
    repeated: int = 0
    too_late: int = 0
    """Dated in a period that is closed, where a new record cannot be told from an old one."""
    outside: int = 0
    future: int = 0

    def __add__(self, other: "Added") -> "Added":
        return Added(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def sentence(self) -> str:
        reasons = {
            "already added": self.repeated,
            "too late to be told from those already added": self.too_late,
            "outside the study area": self.outside,
            "dated in the future": self.future,
        }
        left_out = "; ".join(f"{count:,} {why}" for why, count in reasons.items() if count)
        return f"Added {counted(self.added, 'report')}." + (left_out and f" Left out: {left_out}.")


def add_file(store: Store, reports: Reports, feed: str = FILES) -> Added:
    """Add rows that have no record ids. Exports may overlap, or be added twice.

    Only each day's total is remembered. A day that the feed has covered is passed over, unless it
    was the last or barely covered: then its rows beyond the total are taken, in time order.
    """
    _check(feed)
    with store.writing() as database:
        cells, usable, left_out = locate(reports, store.plan, database["today"])
        new, too_late = beyond_totals(database, feed, day_numbers(reports)[usable])
        usable[usable] = new
        _take(database, reports.take(usable), cells[usable])
    added = int(new.sum())
    return left_out + Added(added, len(new) - added - too_late, too_late)


def add_records(
    store: Store,
    reports: Reports | None,
    feed: str,
    ids: Sequence[str],
    cursor: str | None = None,
    window: int = WINDOW,
) -> Added:
    """Add a feed's records, their ids and its cursor, in one transaction.

    A record is too late if it is dated over ``window`` days before the newest that earlier calls
    brought. Ids are kept for that long, and all are dropped once the feed has been idle as long.
    """
    _check(feed)
    if not 1 <= window <= MAX_WINDOW:
        raise InputError(f"The window for late records must be from 1 to {MAX_WINDOW} days.")
    with store.writing() as database:
        database.execute(
            "INSERT OR IGNORE INTO feeds (name, open_from) VALUES (?, ?)",
            [feed, _first_open_day(database, feed)],
        )
        database.execute(
            "UPDATE feeds SET cursor = coalesce(?, cursor) WHERE name = ?", [cursor, feed]
        )
        if reports is None or not len(reports):
            return Added()
        cells, usable, left_out = locate(reports, store.plan, database["today"])
        days, open_from = day_numbers(reports), _first_open_day(database, feed)
        taken = usable & (days >= (-np.inf if open_from is None else open_from))
        timely = int(taken.sum())
        names = np.asarray(ids, dtype=object)[taken]
        taken[taken] = record_ids.note_new(database, feed, map(str, names), days[taken].tolist())
        _take(database, reports.take(taken), cells[taken])
        if taken.any():
            database.execute(
                """UPDATE feeds SET newest = max(coalesce(newest, :day), :day), idle_from = :idle,
                open_from = max(coalesce(open_from, :open), :open) WHERE name = :feed""",
                {
                    "feed": feed,
                    "day": (newest := int(days[taken].max())),
                    "open": newest - window,
                    "idle": database["today"] + window + 1,
                },
            )
            record_ids.expire(database, feed, newest - window)
    added = int(taken.sum())
    return left_out + Added(added, timely - added, int(usable.sum()) - timely)


def cursor_of(store: Store, feed: str) -> str | None:
    with store.reading() as database:
        row = database.execute("SELECT cursor FROM feeds WHERE name = ?", [feed]).fetchone()
    return row[0] if row else None


def first_open_day(store: Store, feed: str) -> int | None:
    """Records dated before this would be too late. A new feed starts where the files ended."""
    with store.reading() as database:
        return _first_open_day(database, feed)


def day_numbers(reports: Reports) -> NDArray[np.int64]:
    return np.floor(reports.days).astype(np.int64)


def locate(reports: Reports, plan: Plan, today: int) -> tuple[NDArray[np.int32], Mask, Added]:
    """Each report's cell, which of them can be used, and an account of the rest."""
    if reports.resolution == "month":
        raise InputError("The live model needs each report's date, and these have only a month.")
    if plan.map.grid.has_places and not reports.has_places:
        raise InputError("The live model has a map, so its reports need coordinates.")
    cells = Events.of(reports, np.zeros(len(reports)), plan.map.grid).cell
    outside = cells == OUTSIDE
    future = ~outside & (day_numbers(reports) > today)
    return cells, ~outside & ~future, Added(outside=int(outside.sum()), future=int(future.sum()))


def label(reports: Reports, plan: Plan, checkout: Checkout) -> Reading:
    """Topics and words, as a resident's device would choose them, or by category if planned so."""
    topics: NDArray | None = None
    if plan.categories and reports.has_categories:
        topics = CategoryTopics(plan.topics, plan.categories).predict(reports)
    elif reports.has_categories and not reports.has_text:
        topics = checkout.read(reports.table["category"]).topics
    return checkout.read(reports.table["text"] if reports.has_text else [""] * len(reports), topics)


def beyond_totals(database: Database, feed: str, days: NDArray[np.int64]) -> tuple[Mask, int]:
    """Which rows of these sorted days are new to a feed, and how many are too late to tell."""
    stored = database.get(DAY_TOTALS, feed)
    totals = dict(stored["totals"].tolist()) if stored else {}
    last, new, too_late = max(totals, default=-np.inf), np.zeros(len(days), bool), 0
    found = np.unique(days, return_index=True, return_counts=True)
    _refuse_other_records(found[2][1:-1], np.array([totals.get(day, 0) for day in found[0][1:-1]]))
    for day, first, count in np.column_stack(found).tolist():
        if count > (had := totals.get(day, 0)):
            if day >= last or had <= BARELY_COVERED * count:
                new[first + had : first + count], totals[day] = True, count
            else:
                too_late += count - had
    if new.any():
        database.put(DAY_TOTALS, feed, 0, {"totals": np.array(sorted(totals.items()))})
    return new, too_late


def teach(database: Database, reports: Reports, cells: NDArray, topics: NDArray) -> None:
    """Learn past days' reports at once; today's wait in the counters."""
    learner, days, today = Learner(database, AGENCY), day_numbers(reports), database["today"]
    past = days < today
    events = Events.in_cells(days[past], topics[past], cells[past], learner.plan.map.grid)
    learner.learn(events, gaps=reports.unobserved)
    database[f"{AGENCY} reports"] += len(events)
    if not past.all():
        learner.count(today, cells[~past], topics[~past])


def _refuse_other_records(counts: NDArray[np.int64], had: NDArray[np.int64]) -> None:
    """A later export has at least the rows of an earlier one on nearly every day they share."""
    short = counts < (1 - WITHDRAWN) * had
    if short.sum() >= 3 and counts[short].sum() > 0.15 * counts.sum():
        raise InputError(
            f"On {short.sum():,} days these records are fewer than those already added, so they "
            "are not a later export of the same ones. Nothing was added. If they are other "
            "records, such as another agency's, give them their own feed name (--feed)."
        )


def _take(database: Database, reports: Reports, cells: NDArray) -> None:
    if not len(reports):
        return
    publisher, days = Publisher(database), day_numbers(reports)
    reading = label(reports, publisher.plan, publisher.checkouts[0])
    public = days >= publisher.earliest_day
    publisher.count_reports(AGENCY, days[public], cells[public], reading.topics[public])
    publisher.count_words(AGENCY, reading.words[public[reading.owners]])
    teach(database, reports, cells, reading.topics)


def _first_open_day(database: Database, feed: str) -> int | None:
    if row := database.execute("SELECT open_from FROM feeds WHERE name = ?", [feed]).fetchone():
        return row[0]
    files = database.get(DAY_TOTALS, FILES)
    return int(files["totals"][-1, 0]) + 1 if files else None


def _check(feed: str) -> None:
    if not feed.strip():
        raise InputError("A feed needs a name.")
