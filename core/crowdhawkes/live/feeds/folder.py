"""A watched folder as a feed: each file is read when it appears, and again when it changes."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from crowdhawkes.errors import InputError
from crowdhawkes.live.agency import locate
from crowdhawkes.live.feeds.feed import Batch, Cursor, find_id_column, numbered
from crowdhawkes.live.plan import Plan
from crowdhawkes.reports.cells import as_text
from crowdhawkes.reports.choice import choose, open_inputs
from crowdhawkes.reports.files import EXTENSIONS, naming
from crowdhawkes.settings import Settings

SETTLE_SECONDS = 2.0
"""A file that changes within this time is still being written."""


class FolderFeed:
    def __init__(self, folder: Path, settings: Settings, plan: Plan) -> None:
        self.folder, self.settings, self.plan = folder, settings, plan
        self.name = str(folder.resolve())
        self._refused: set[str] = set()

    def batches(self, cursor: Cursor) -> Iterator[Batch]:
        """One batch of all new files, so that their order cannot make any of them late."""
        found, done = self._versions(), set(cursor.files)
        waiting = found.keys() - done - self._refused
        if not waiting:
            return
        time.sleep(SETTLE_SECONDS)
        batch = Batch(cursor)
        for version in sorted(waiting & self._versions().keys(), key=found.__getitem__):
            try:
                self._read(found[version], batch)
                done.add(version)
            except InputError as error:
                self._refused.add(version)
                batch.problems.append(str(error))
        batch.cursor = batch.cursor.model_copy(update={"files": tuple(sorted(done & found.keys()))})
        yield batch

    def _versions(self) -> dict[str, Path]:
        versions = {}
        for path in self.folder.iterdir():
            is_table = path.suffix.lower()[1:] in EXTENSIONS and path.name[0] not in ".~"
            with suppress(FileNotFoundError):
                if is_table and path.is_file():
                    about = repr((path.name, path.stat().st_size, path.stat().st_mtime_ns))
                    versions[hashlib.blake2b(about.encode(), digest_size=8).hexdigest()] = path
        return versions

    def _read(self, path: Path, batch: Batch) -> None:
        with ExitStack() as closing:
            tables, _ = choose(open_inputs(path, closing), self.settings)
            with naming(path.name):
                column, cells = batch.cursor.id_column, []
                for table in tables:
                    if column := find_id_column(table.sheet.sample, column):
                        rows = table.sheet.load([column])
                        cells.append(as_text(rows.cells[column]).reindex(range(rows.length)))
        # Skips are kept apart until the file is known to be good.
        own = Batch(batch.cursor)
        reports = own.read(path, self.settings, numbered(pd.concat(cells)) if column else None)
        if reports is None:
            raise InputError(f"{path.name}: no row can be used ({', '.join(own.skipped)}).")
        with naming(path.name):
            locate(reports, self.plan, today=0)
        if not column:
            # A file that grows, or is written over, keeps its earlier rows' place in their day.
            in_order = reports.table.sort_values("row")
            ids = numbered(f"{path.name} " + in_order["time"].dt.date.astype(str))
            reports = replace(reports, table=reports.table.assign(id=ids.set_axis(in_order.index)))
        batch.parts.append(reports)
        batch.skipped += own.skipped
        batch.cursor = batch.cursor.model_copy(update={"id_column": column})
