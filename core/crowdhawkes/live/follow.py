"""Keeping the live model fed, with each report counted once however often it is restarted."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import IO

import pandas as pd

from crowdhawkes.errors import InputError
from crowdhawkes.live import agency
from crowdhawkes.live.agency import WINDOW, Added
from crowdhawkes.live.feeds.feed import Batch, Cursor, Feed
from crowdhawkes.live.feeds.folder import FolderFeed
from crowdhawkes.live.feeds.lines import LinesFeed
from crowdhawkes.live.feeds.portal import PortalFeed
from crowdhawkes.live.store import Store
from crowdhawkes.periods import to_day
from crowdhawkes.reports.portals.connection import Unavailable
from crowdhawkes.reports.portals.portal import connect
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Settings


@dataclass(frozen=True)
class Update:
    """What one batch did to the model."""

    added: Added = field(default_factory=Added)
    skipped: dict[str, int] = field(default_factory=dict)
    problems: tuple[str, ...] = ()
    """Files that could not be read, or a portal that could not be reached."""

    def sentence(self) -> str:
        reasons = "; ".join(f"{count:,} with {why}" for why, count in self.skipped.items())
        skipped = [f"Skipped rows: {reasons}."] if reasons else []
        return " ".join([self.added.sentence(), *skipped, *self.problems])


@contextmanager
def open_feed(
    store: Store,
    source: str | Path | IO[bytes],
    settings: Settings,
    window: int = WINDOW,
    start: date | None = None,
    token: str | None = None,
) -> Iterator[Feed]:
    """A folder, a portal by its address or preset, or an unbuffered stream of JSON Lines.

    A new portal feed starts on ``start``, or else where the model's own dataset ended, or else
    ``window`` days ago.
    """
    if isinstance(source, Path):
        yield FolderFeed(source, settings, store.plan)
    elif isinstance(source, str):
        with connect(source, settings, token) as portal:
            asked = int(to_day(start)) if start else None
            starts = (asked, agency.first_open_day(store, portal.identity))
            first = max((day for day in starts if day is not None), default=store.today() - window)
            yield PortalFeed(portal, first, window, store.today)
    else:
        yield LinesFeed(source, settings, store.plan.map.grid.has_places)


def catch_up(
    store: Store, feed: Feed, window: int = WINDOW, id_column: str | None = None
) -> Iterator[Update]:
    """Add what a feed has now. Reports, ids and cursor are stored together or not at all."""
    cursor = Cursor.model_validate_json(agency.cursor_of(store, feed.name) or "{}")
    if cursor.id_column is None:
        cursor = cursor.model_copy(update={"id_column": id_column})
    elif id_column not in (None, cursor.id_column):
        raise InputError(
            f"This feed has been followed with --id '{cursor.id_column}'. Under other ids, its "
            "reports would be counted again."
        )
    for batch in feed.batches(cursor):
        reports = _joined(batch)
        ids = reports.table["id"].tolist() if reports else []
        # An id column that has not yet worked is not binding.
        is_used = bool(reports) or batch.cursor.edge is not None or bool(batch.cursor.files)
        saved = batch.cursor.model_dump_json() if is_used else None
        added = agency.add_records(store, reports, feed.name, ids, saved, window)
        yield Update(added + Added(too_late=batch.too_late), +batch.skipped, tuple(batch.problems))


def follow(
    store: Store, feed: Feed, every: float, window: int = WINDOW, id_column: str | None = None
) -> Iterator[Update]:
    """Catch up every so many seconds, for ever. A portal that is down is waited for."""
    while True:
        try:
            yield from catch_up(store, feed, window, id_column)
        except Unavailable as error:
            yield Update(problems=(str(error),))
        time.sleep(every)


def _joined(batch: Batch) -> Reports | None:
    if not batch.parts:
        return None
    table = pd.concat(part.table for part in batch.parts)
    table = table.fillna({"text": ""}).astype(
        {"category": "category"} if "category" in table else {}
    )
    return replace(
        batch.parts[0], table=table.sort_values("time", kind="stable", ignore_index=True)
    )
