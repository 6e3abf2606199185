"""Copies of the live model, and putting one back without ever drawing a release twice."""

from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from crowdhawkes.live.database import Database, StoreError, file_in, transaction, write_new
from crowdhawkes.live.plan import ORIGINS
from crowdhawkes.live.publisher import QUARTERLY, WEEKLY, WORD_COUNTERS, Publisher
from crowdhawkes.live.store import Clock, Store


def copy_of(store: Store) -> bytes:
    """The whole file, checked, as it stood at one moment. The server may be running."""
    with store.reading() as database:
        database.check()
        return database.to_bytes()


def back_up(store: Store, target: Path) -> None:
    """Write a copy to a new file."""
    write_new(target, copy_of(store))


def restore(backup: Path, home: str | Path | None, clock: Clock | None = None) -> Path | None:
    """Put a backup in place. Returns where the file that it replaces was moved to, if any.

    Whatever fell due since the backup may have been published. Those releases are copied from the
    replaced file if that can be read, and otherwise stay blank.
    """
    if not backup.is_file():
        raise StoreError(f"There is no backup at {backup}.")
    file, today = file_in(home), Store(backup, clock).today()
    restored = Database.blank()
    with closing(restored.connection):
        with transaction(backup) as saved:
            saved.check()
            saved.connection.backup(restored.connection)
        with suppress(StoreError), transaction(file) as replaced:
            if replaced["key"] == restored["key"]:
                today = max(today, replaced["today"])
                _copy_releases(replaced, restored)
        if today >= restored["next quarter"]:
            for origin in ORIGINS:
                restored.pop(WORD_COUNTERS, origin)
        Publisher(restored).pass_over(today)
        Publisher(restored).close_past(today)
        content = restored.to_bytes()

    stamp = f"{datetime.now():%Y%m%d-%H%M%S-%f}"
    write_new(ready := file.with_name(f"restoring-{stamp}.sqlite"), content)
    aside = file.with_name(f"replaced-{stamp}.sqlite")
    for suffix in ("-journal", ""):
        with suppress(FileNotFoundError):
            Path(f"{file}{suffix}").rename(f"{aside}{suffix}")
    ready.rename(file)
    return aside if aside.exists() else None


def _copy_releases(source: Database, target: Database) -> None:
    for kind in (WEEKLY, QUARTERLY):
        for day in set(source.days(kind)) - set(target.days(kind)):
            target.put(kind, "", day, source.get(kind, "", day) or {})
