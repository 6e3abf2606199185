"""JSON Lines as a feed: one report a line, read as they come."""

import json
import queue
import threading
import time
import uuid
from collections.abc import Iterator
from typing import IO, Any

import pandas as pd

from crowdhawkes.errors import InputError
from crowdhawkes.live.feeds.feed import Batch, Cursor
from crowdhawkes.reports.cells import as_text
from crowdhawkes.reports.limits import MAX_COLUMNS
from crowdhawkes.reports.portals.service import text_table
from crowdhawkes.reports.records import flatten
from crowdhawkes.settings import Settings

MAX_LINE_BYTES = 1_000_000
MAX_BATCH_BYTES = 64_000_000
GATHER_SECONDS = 1.0
"""Lines that come within this time of a batch's first are stored with it."""


class LinesFeed:
    name = "standard input"

    def __init__(self, stream: IO[bytes], settings: Settings, needs_places: bool) -> None:
        self.stream, self.settings, self.needs_places = stream, settings, needs_places

    def batches(self, cursor: Cursor) -> Iterator[Batch]:
        # A few lines are too few to recognise ids by, so only the plainest name is assumed.
        column = "id" if cursor.id_column is None else cursor.id_column
        is_proven = cursor.id_column is not None
        for lines in _gathered(self.stream):
            records = [record for record in map(_record, lines) if record]
            batch = Batch(cursor.model_copy(update={"id_column": column} if records else {}))
            batch.skipped["no JSON object"] = len(lines) - len(records)
            if records:
                if not (is_proven or any(column in record for record in records)):
                    raise InputError(
                        'The lines have no "id", so a new report cannot be told from a repeat. '
                        "Name their record id with --id, or give --id '' if none is ever repeated."
                    )
                is_proven = True
                self._read(records, column, batch)
            yield batch

    def _read(self, records: list[dict[str, Any]], column: str, batch: Batch) -> None:
        # A field that these lines leave out is empty, and not a missing column.
        known = filter(None, [column, *dict(self.settings.columns).values()])
        names = dict.fromkeys([*known, *(name for record in records for name in record)])
        rows = text_table(records, list(names)[:MAX_COLUMNS])
        ids = as_text(rows[column]) if column else pd.Series([uuid.uuid4().hex for _ in records])
        if not (reports := batch.read(rows, self.settings, ids)):
            return
        if self.needs_places and not reports.has_places:
            batch.skipped["no coordinates"] += len(reports)
            return
        self.settings = self.settings.change(**reports.columns.model_dump(exclude_none=True))
        batch.parts.append(reports)


def _record(line: bytes) -> dict[str, Any]:
    try:
        return flatten(json.loads(line))
    except (ValueError, RecursionError):
        return {}


def _gathered(stream: IO[bytes]) -> Iterator[list[bytes]]:
    """Whole lines, in batches that neither wait long for a slow stream nor split a quick one."""
    chunks: queue.Queue[bytes] = queue.Queue(maxsize=64)

    def pump() -> None:
        try:
            while chunk := stream.read(1 << 20):
                chunks.put(chunk)
        finally:
            chunks.put(b"")

    threading.Thread(target=pump, daemon=True).start()
    rest, chunk = b"", b"..."
    while chunk:
        data = bytearray(rest + (chunk := chunks.get()))
        deadline = time.monotonic() + GATHER_SECONDS
        try:
            while chunk and len(data) < MAX_BATCH_BYTES:
                data += (chunk := chunks.get(timeout=max(deadline - time.monotonic(), 0)))
        except queue.Empty:
            pass
        *lines, rest = bytes(data).split(b"\n")
        is_too_long = len(rest) > MAX_LINE_BYTES
        last = [] if chunk or is_too_long else [rest]
        if lines := [line for line in lines + last if line.strip()]:
            yield lines
        if is_too_long:
            raise InputError(f"A line is over {MAX_LINE_BYTES:,} bytes. Send one report a line.")
