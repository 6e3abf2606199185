"""The live model's one file: its format, its transactions, and what to say when it fails.

Nothing in it is a pickle. Values are integers, JSON or NumPy ``.npz`` archives of plain arrays.
"""

import io
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from gzip import BadGzipFile
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from crowdhawkes.errors import InputError

FILE_NAME = "live.sqlite"
APPLICATION_ID = int.from_bytes(b"CHwk")
FORMAT_VERSION = 1
PATIENCE = 120
"""Seconds to wait for another process to finish writing."""

# A page of an ordinary table shows the order in which its rows were added, and that would link a
# report's cell to its words. So each set of counters is one array, which is rewritten whole.
_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE facts (name TEXT PRIMARY KEY, value ANY) STRICT, WITHOUT ROWID;
CREATE TABLE plan (body BLOB NOT NULL) STRICT;
CREATE TABLE checkouts (issued INTEGER PRIMARY KEY, body BLOB NOT NULL) STRICT;
CREATE TABLE arrays (
    kind TEXT, owner TEXT, day INTEGER, body BLOB NOT NULL, PRIMARY KEY (kind, owner, day)
) STRICT;
CREATE TABLE feeds (
    name TEXT PRIMARY KEY, cursor TEXT, open_from INTEGER, newest INTEGER, idle_from INTEGER
) STRICT;
CREATE TABLE ids (digest BLOB PRIMARY KEY, feed TEXT, week INTEGER) STRICT, WITHOUT ROWID;
"""
# A write-ahead log would keep old pages; a rollback journal is gone once a transaction ends.
_PRAGMAS = """
PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;
PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF;
"""

Arrays = dict[str, NDArray]


class StoreError(InputError):
    """The live model's file is missing or cannot be used. Nothing in it was changed."""


def default_home() -> Path:
    chosen = os.environ.get("CROWDHAWKES_HOME")
    return (
        Path(chosen).expanduser() if chosen else platformdirs.user_data_path("crowdhawkes", False)
    )


def file_in(home: str | Path | None) -> Path:
    return Path(home or default_home()).expanduser().absolute() / FILE_NAME


def exists(home: str | Path | None = None) -> bool:
    return file_in(home).is_file()


class Database:
    """The tables, inside one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.execute = connection.execute

    @classmethod
    def blank(cls) -> "Database":
        """Empty tables in memory."""
        connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        connection.executescript(_PRAGMAS + _SCHEMA)
        return cls(connection)

    def __getitem__(self, name: str) -> Any:
        row = self.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return row[0] if row else 0

    def __setitem__(self, name: str, value: int | bytes) -> None:
        self.execute("REPLACE INTO facts VALUES (?, ?)", [name, value])

    def get(self, kind: str, owner: str = "", day: int = 0) -> Arrays | None:
        query = "SELECT body FROM arrays WHERE kind = ? AND owner = ? AND day = ?"
        row = self.execute(query, [kind, owner, int(day)]).fetchone()
        if row is None:
            return None
        try:
            with np.lib.npyio.NpzFile(io.BytesIO(row[0]), allow_pickle=False) as archive:
                return dict(archive)
        except MemoryError:
            raise
        except Exception as error:  # A damaged archive fails in a dozen different ways.
            raise sqlite3.DatabaseError("damaged arrays") from error

    def put(self, kind: str, owner: str, day: int, arrays: Mapping[str, Any]) -> None:
        body = io.BytesIO()
        (np.savez if kind.endswith("counters") else np.savez_compressed)(body, **arrays)
        self.execute(
            "REPLACE INTO arrays VALUES (?, ?, ?, ?)", [kind, owner, int(day), body.getvalue()]
        )

    def pop(self, kind: str, owner: str = "", day: int = 0) -> Arrays | None:
        arrays = self.get(kind, owner, day)
        query = "DELETE FROM arrays WHERE kind = ? AND owner = ? AND day = ?"
        self.execute(query, [kind, owner, int(day)])
        return arrays

    def days(self, kind: str, owner: str = "") -> list[int]:
        query = "SELECT day FROM arrays WHERE kind = ? AND owner = ? ORDER BY day"
        return [day for (day,) in self.execute(query, [kind, owner])]

    def check(self) -> None:
        """Read every page and every checksum."""
        if self.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("integrity check failed")
        for key in self.execute("SELECT kind, owner, day FROM arrays").fetchall():
            self.get(*key)
        for (body,) in self.execute("SELECT body FROM plan UNION ALL SELECT body FROM checkouts"):
            zlib.decompress(body, wbits=31)

    def to_bytes(self) -> bytes:
        return self.connection.serialize()


@contextmanager
def transaction(file: Path, write: bool = False) -> Iterator[Database]:
    """All of the block's changes reach the disk before it ends, or none of them do."""
    if not file.is_file():
        raise StoreError(
            f"There is no live model in {file.parent}. Create one with `crowdhawkes live init`."
        )
    address = f"{file.absolute().as_uri()}?mode=rw"
    try:
        with closing(sqlite3.connect(address, PATIENCE, isolation_level=None, uri=True)) as opened:
            _check_format(opened, file)
            opened.executescript(_PRAGMAS + ("BEGIN IMMEDIATE" if write else "BEGIN"))
            database = Database(opened)
            yield database
            if write and opened.total_changes:
                database["revision"] += 1
            opened.commit()
    except (sqlite3.DatabaseError, UnicodeDecodeError, BadGzipFile, EOFError, zlib.error) as error:
        raise StoreError(_explain(error, file)) from error


def write_new(file: Path, content: bytes) -> None:
    """Make a file that only its owner can read. It appears whole or not at all."""
    partial = file.with_name(f"{file.name}.{os.getpid()}.partial")
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial.touch(0o600)
        with partial.open("wb") as opened:
            opened.write(content)
            opened.flush()
            os.fsync(opened.fileno())
        if file.exists():
            raise StoreError(f"{file} already exists, and was left as it is.")
        partial.replace(file)
    except OSError as error:
        raise StoreError(f"{file} could not be written: {error.strerror}.") from None
    finally:
        if partial.is_file():
            partial.unlink()


def _check_format(connection: sqlite3.Connection, file: Path) -> None:
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if application != APPLICATION_ID:
        raise sqlite3.DatabaseError("not a live model")
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{file} was written by a newer crowdhawkes (format {version}; this one reads "
            f"{FORMAT_VERSION}). Upgrade crowdhawkes to use it. Nothing was changed."
        )


def _explain(error: Exception, file: Path) -> str:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            problem = "could not be written, as its disk is full or failing. Free some space"
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            problem = "is being written by another program. Try again when that has finished"
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            problem = "cannot be opened for writing. Check who owns it and its folder"
        case _:
            problem = (
                "is damaged, or is not a live model. Put a backup in its place with "
                "`crowdhawkes live restore`"
            )
    return f"{file} {problem}. Nothing was changed."
