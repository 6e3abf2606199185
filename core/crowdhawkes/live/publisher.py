"""Counting towards releases, and drawing each one once."""

import logging
from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.live import privacy
from crowdhawkes.live.checkout import Checkout
from crowdhawkes.live.database import Database
from crowdhawkes.live.plan import ORIGINS, Plan
from crowdhawkes.live.releases import Releases
from crowdhawkes.live.schedule import WEEK, quarter_of, week_of
from crowdhawkes.periods import to_date, to_day

LATEST_PUBLISHED = 35
"""Days. A report later than this teaches the model, but would be a false spike in public."""
LEARNED_QUARTERS = 8

AREA_COUNTERS, WORD_COUNTERS = "area counters", "word counters"
WEEKLY, QUARTERLY = "weekly release", "quarterly release"


class Publisher:
    """The public half of the live model, inside one transaction.

    A release is stored, and its counters erased, in the transaction that draws it. So a draw that
    a crash interrupts was never seen, and one that was seen cannot be made again.
    """

    def __init__(self, database: Database) -> None:
        self.database = database
        self.plan = Plan.of(database)

    def begin(self, day: int) -> None:
        self.database["next week"] = week_of(day)
        self.database["next quarter"] = quarter_of(day, later=1)
        self.database["published from"] = week_of(day) - LATEST_PUBLISHED
        self._store(Checkout.issue(self.plan, week_of(day)))

    @cached_property
    def packed_checkouts(self) -> list[bytes]:
        """The current checkout, and then the previous one, which is still valid."""
        query = "SELECT body FROM checkouts ORDER BY issued DESC"
        return [body for (body,) in self.database.execute(query)]

    @property
    def checkouts(self) -> list[Checkout]:
        return [Checkout.unpack(packed) for packed in self.packed_checkouts]

    @property
    def word_counters(self) -> dict[tuple[int, str], int]:
        """The counter of each topic and word. It starts in the order of the current ``listed``."""
        return _word_counters(*self.packed_checkouts)

    @property
    def earliest_day(self) -> int:
        """Reports dated before this are left out of releases."""
        return max(self.database["published from"], self.database["next week"] - LATEST_PUBLISHED)

    def count_reports(self, origin: str, day: NDArray, cell: NDArray, topic: NDArray) -> None:
        """Count each report in its own week, or in the next to be released if that has passed."""
        weeks = np.maximum(week_of(day), self.database["next week"])
        counters = self.plan.map.cell_areas[cell] * len(self.plan.topics) + topic
        for week in np.unique(weeks).tolist():
            self._add(AREA_COUNTERS, origin, week, counters[weeks == week], self._area_counters)

    def count_words(self, origin: str, counters: ArrayLike) -> None:
        self._add(WORD_COUNTERS, origin, 0, counters, len(self.word_counters))

    def forget(self, origin: str) -> None:
        """Erase what an origin has counted towards releases to come."""
        query = "DELETE FROM arrays WHERE kind IN (?, ?) AND owner = ?"
        self.database.execute(query, [AREA_COUNTERS, WORD_COUNTERS, origin])

    def release_weeks(self, today: int, withheld: Iterable[int] = ()) -> None:
        for week in self._take_due_weeks(today):
            counts = self._take(AREA_COUNTERS, week, self._area_counters)
            if week not in withheld:
                noisy = privacy.noisy_counts(counts).reshape(-1, len(self.plan.topics))
                self.database.put(WEEKLY, "", week, {"counts": noisy})

    def release_words(self, today: int) -> None:
        if today < self.database["next quarter"]:
            return
        listed, day = self.word_counters, quarter_of(today)
        noisy = privacy.noisy_words(self._take(WORD_COUNTERS, 0, len(listed)))
        arrays = {
            "topics": np.array([topic for topic, _ in listed], np.int32),
            "words": np.array([word for _, word in listed], str),
            "counts": noisy,
            "threshold": privacy.word_threshold(len(listed)),
        }
        self.database.put(QUARTERLY, "", day, arrays)
        self.database["next quarter"] = quarter_of(today, later=1)
        self._issue(day)

    def pass_over(self, today: int) -> None:
        """Move the calendar to today, leaving blank the weeks that are due."""
        self.release_weeks(today, withheld=range(self.database["next week"], today))
        self.database["next quarter"] = max(self.database["next quarter"], quarter_of(today, 1))

    def close_past(self, today: int) -> None:
        """Keep out of releases any record that may have been in one, should it be added again."""
        self.database["published from"] = max(self.database["next week"], quarter_of(today))

    def releases(self) -> Releases:
        weeks, word_days = self.database.days(WEEKLY), self.database.days(QUARTERLY)
        counts = [arrays["counts"] for w in weeks if (arrays := self.database.get(WEEKLY, "", w))]
        shape = (len(weeks), len(self.plan.map.areas), len(self.plan.topics))
        return Releases(
            self.plan,
            np.array(weeks, np.int64),
            np.array(counts, np.int64).reshape(shape),
            self._surfaced(word_days),
            word_days,
            self.database["next week"] + WEEK + self.plan.delay,
        )

    @property
    def _area_counters(self) -> int:
        return len(self.plan.map.areas) * len(self.plan.topics)

    def _take_due_weeks(self, today: int) -> range:
        first = self.database["next week"]
        self.database["next week"] = end = max(first, week_of(today - self.plan.delay))
        return range(first, end, WEEK)

    def _add(self, kind: str, origin: str, day: int, counters: ArrayLike, size: int) -> None:
        counts = np.bincount(np.asarray(counters, np.int64), minlength=size)
        earlier = self.database.get(kind, origin, day)
        self.database.put(
            kind, origin, day, {"counts": counts + (earlier["counts"] if earlier else 0)}
        )

    def _take(self, kind: str, day: int, size: int) -> NDArray[np.int64]:
        taken = (self.database.pop(kind, origin, day) for origin in ORIGINS)
        return sum((arrays["counts"] for arrays in taken if arrays), np.zeros(size, np.int64))

    def _surfaced(self, days: list[int]) -> pd.DataFrame:
        rows = []
        for day in days:
            if drawn := self.database.get(QUARTERLY, "", day):
                shown = drawn["counts"] >= drawn["threshold"]
                columns = (drawn[name][shown].tolist() for name in ("topics", "words", "counts"))
                rows += [(day, *row) for row in zip(*columns, strict=True)]
        return pd.DataFrame(rows, columns=["day", "topic", "word", "count"])

    def _issue(self, day: int) -> None:
        surfaced = self._surfaced(self.database.days(QUARTERLY)[-LEARNED_QUARTERS:])
        released = [
            (int(words["topic"].iloc[0]), dict(zip(words["word"], words["count"], strict=True)))
            for _, words in surfaced.groupby(["day", "topic"])
        ]
        try:
            checkout = Checkout.issue(self.plan, day, released)
        except InputError as error:  # The word vectors are gone, and reporting must carry on.
            logging.getLogger(__name__).warning("The checkout stays as it was. %s", error)
            checkout = self.checkouts[0].model_copy(update={"issued": to_date(day)})
        self._store(checkout)

    def _store(self, checkout: Checkout) -> None:
        self.database.execute(
            "DELETE FROM checkouts WHERE issued < (SELECT max(issued) FROM checkouts)"
        )
        row = [int(to_day(checkout.issued)), checkout.pack()]
        self.database.execute("INSERT INTO checkouts VALUES (?, ?)", row)
        vars(self).pop("packed_checkouts", None)


@lru_cache(maxsize=4)
def _word_counters(*packed: bytes) -> dict[tuple[int, str], int]:
    listed = dict.fromkeys(pair for body in packed for pair in Checkout.unpack(body).listed)
    return {pair: counter for counter, pair in enumerate(listed)}
