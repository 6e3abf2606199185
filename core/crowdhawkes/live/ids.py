"""One-time ids and record ids: kept as keyed digests, apart from counters, until they expire."""

import hashlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.live.database import Database
from crowdhawkes.live.schedule import WEEK, week_of

ONE_TIME = ""
"""The feed that residents' one-time ids are filed under."""


def note_new(
    database: Database, feed: str, ids: Iterable[str], days: Iterable[int]
) -> NDArray[np.bool_]:
    """Remember these ids, and say which were new. Of their days, only the week is kept."""
    key = database["key"]
    rows = [
        (hashlib.blake2b(repr((feed, name)).encode(), key=key, digest_size=12).digest(), feed, week)
        for name, week in zip(ids, map(week_of, days), strict=True)
    ]
    new = np.zeros(len(rows), bool)
    for at in sorted(range(len(rows)), key=lambda at: rows[at][0]):
        new[at] = database.execute("INSERT OR IGNORE INTO ids VALUES (?, ?, ?)", rows[at]).rowcount
    # A record whose date is corrected forwards must not outlive its id.
    redated = [(rows[at][2], rows[at][0], rows[at][2]) for at in np.flatnonzero(~new)]
    database.connection.executemany(
        "UPDATE ids SET week = ? WHERE digest = ? AND week < ?", redated
    )
    return new


def expire(database: Database, feed: str, before: int) -> None:
    """Forget the ids of each week that ended before a day."""
    database.execute("DELETE FROM ids WHERE feed = ? AND week <= ?", [feed, before - WEEK])


def expire_idle(database: Database, today: int) -> None:
    """Forget old one-time ids, and all those of a feed that has stopped, closing its past."""
    expire(database, ONE_TIME, today - WEEK)
    idle = "SELECT name FROM feeds WHERE idle_from <= ?"
    database.execute(f"DELETE FROM ids WHERE feed IN ({idle})", [today])
    closing = "UPDATE feeds SET open_from = newest + 1, idle_from = NULL WHERE idle_from <= ?"
    database.execute(closing, [today])
