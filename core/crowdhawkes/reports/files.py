"""Opening a file, whatever its format and packing. Uploads are read where they are, in memory."""

import gzip
import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import chardet
import pandas as pd
import pyarrow as pa

from crowdhawkes.errors import InputError
from crowdhawkes.reports import limits
from crowdhawkes.reports.delimited import delimited_sheet
from crowdhawkes.reports.layers import layer_sheets
from crowdhawkes.reports.records import json_sheet
from crowdhawkes.reports.sheet import (
    SAMPLE_ROWS,
    Rows,
    Sheet,
    frame_sheet,
    grid_sheet,
    readable,
    sheet,
)
from crowdhawkes.space.archive import members_of, shapefile_alone

EXTENSIONS = (
    "csv", "tsv", "txt", "gz", "zip", "xlsx", "xlsm", "xlsb", "xls", "ods", "parquet",
    "json", "jsonl", "ndjson", "geojson", "gpkg",
)  # fmt: skip
ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "cp1251", "cp932", "cp949", "gb18030",
)  # fmt: skip
HEAD_BYTES = 1_000_000
_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06", b"PAR1", b"SQLite format", b"\xd0\xcf\x11\xe0")
"""How a zip, an empty zip, Parquet, a GeoPackage and an old Excel workbook start."""
_DAMAGE = (
    OSError, EOFError, RecursionError, UnicodeError, json.JSONDecodeError, zlib.error,
    zipfile.BadZipFile, pa.ArrowException,
)  # fmt: skip
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}

Input = str | Path | IO[bytes] | pd.DataFrame
Opener = Callable[[], IO[bytes]]
"""Gives a file's bytes from the start, as often as asked."""


def open_sheets(file: str | Path | IO[bytes], name: str, closing: ExitStack) -> list[Sheet]:
    """The tables in a file: several for a workbook, an archive or a GeoPackage."""
    if isinstance(file, str | Path):
        path = Path(file).expanduser()
        if not path.is_file():
            raise InputError(
                "It is a folder, not a file." if path.is_dir() else "There is no such file."
            )
        limits.check_bytes(path.stat().st_size)
        if path.suffix.lower() == ".shp":
            return layer_sheets(name, path)
        return _sheets(name, lambda: path.open("rb"), closing)
    if file.seekable():
        file.seek(0)
    data = file.getvalue() if isinstance(file, io.BytesIO) else file.read(limits.MAX_BYTES + 1)
    limits.check_bytes(len(data))
    return _sheets(
        name, partial(io.BytesIO, data.encode() if isinstance(data, str) else data), closing
    )


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Puts a file's name on refusals, and makes a refusal of the signs of a damaged file."""
    try:
        yield
    except InputError as error:
        error.args = (f"{name}: {error}",)
        raise
    except NotImplementedError as error:
        raise InputError(f"{name} is packed in a way that cannot be read. Unpack it.") from error
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or "it is damaged or incomplete"
        raise InputError(f"{name} cannot be read: {cause.lower()}.") from error


def _sheets(name: str, opener: Opener, closing: ExitStack, packed: bool = False) -> list[Sheet]:
    with opener() as stream:
        head = stream.read(HEAD_BYTES)
    if not head.strip():
        raise InputError("It is empty.")
    if head.startswith(b"\x1f\x8b") and not packed:
        return _sheets(name, lambda: io.BufferedReader(_Gunzip(opener())), closing, packed=True)
    if not head.startswith(_SIGNATURES):
        return [_text(name, head, opener)]
    stream = closing.enter_context(opener())
    if packed:  # These formats are read by jumping about, which a packed stream cannot do.
        stream = io.BytesIO(_whole(stream))
    if head.startswith(b"PAR1"):
        return [_parquet(name, stream)]
    if head.startswith(b"SQLite"):
        return layer_sheets(name, getattr(stream, "name", None) or stream.read())
    if head.startswith(b"PK"):
        archive = closing.enter_context(zipfile.ZipFile(stream))
        is_workbook = not _WORKBOOK_PARTS.isdisjoint(archive.namelist())
        limits.check_bytes(
            sum(member.file_size for member in archive.infolist()), whole=is_workbook
        )
        if not is_workbook:
            if packed:
                raise InputError("It has one archive inside another. Unpack it first.")
            return _members(archive, closing)
    return _worksheets(name, stream)


class _Gunzip(io.RawIOBase):
    """Stops as soon as what it has unpacked shows that the whole would be over the limit."""

    def __init__(self, packed: IO[bytes]) -> None:
        self.packed, self.size = packed, packed.seek(0, io.SEEK_END)
        packed.seek(0)
        self.unpacked = gzip.GzipFile(fileobj=packed, mode="rb")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self.unpacked.readinto(buffer)
        limits.check_bytes(self.unpacked.tell() * self.size / self.packed.tell())
        return count

    def close(self) -> None:
        super().close()
        self.unpacked.close()
        self.packed.close()


def _whole(stream: IO[bytes]) -> bytes:
    data = stream.read(limits.MAX_WHOLE_BYTES + 1)
    limits.check_bytes(len(data), whole=True)
    return data


def _text(name: str, head: bytes, opener: Opener) -> Sheet:
    encoding = chardet.detect(head, max_bytes=len(head), include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"It is in no format that can be read: {', '.join(EXTENSIONS)}.")

    def open_text() -> IO[str]:
        return io.TextIOWrapper(opener(), encoding, errors="replace")

    with open_text() as text:
        start = text.read(HEAD_BYTES)
    opening = "".join(start[:200].split())
    if opening.lower().startswith(("<!doctype", "<html", "<?xml")):
        raise InputError("It is a web page or XML, not a table. Export it as CSV.")
    is_json = opening.startswith(('{"', "[{", "[]", "{}")) or name.lower().endswith(
        ("json", "jsonl")
    )
    return (json_sheet if is_json else delimited_sheet)(name, start, open_text)


def _members(archive: zipfile.ZipFile, closing: ExitStack) -> list[Sheet]:
    members = members_of(archive)
    tables = [path for path in members if path.suffix.lower()[1:] in (*EXTENSIONS, "shp")]
    sheets = []
    for path in [path for path in tables if path.suffix.lower() != ".txt"] or tables:
        with naming(path.name):
            if path.suffix.lower() == ".shp":
                sheets += layer_sheets(path.name, shapefile_alone(archive, path))
            else:
                opener = partial(archive.open, members[path])
                sheets += _sheets(path.name, opener, closing, packed=True)
    if not sheets:
        raise InputError("The archive holds no CSV file, shapefile or other table.")
    return sheets


def _parquet(name: str, stream: IO[bytes]) -> Sheet:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(stream)
    limits.check_rows(file.metadata.num_rows)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    limits.check_bytes(sum(group.total_byte_size for group in groups))
    header = readable(file.schema_arrow.names)
    if b"geo" in (file.schema_arrow.metadata or {}):
        import geopandas

        return frame_sheet(name, geopandas.read_parquet(stream, columns=header))

    def load(wanted: list[str]) -> Rows:
        return Rows(
            file.read(wanted).to_pandas(ignore_metadata=True, date_as_object=False),
            file.metadata.num_rows,
        )

    first = next(file.iter_batches(SAMPLE_ROWS, columns=header), None) or file.read(header)
    return sheet(name, first.to_pandas(ignore_metadata=True), load)


def _worksheets(name: str, stream: IO[bytes]) -> list[Sheet]:
    import python_calamine as calamine

    stream.seek(0)
    try:
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(_whole(stream))) as book:
            shown = [
                s.name
                for s in book.sheets_metadata
                if s.visible == calamine.SheetVisibleEnum.Visible
            ]
            grids = {
                title: book.get_sheet_by_name(title, load_merged_cells=False).to_python()
                for title in shown
            }
    except calamine.CalamineError as error:
        raise InputError("The workbook is damaged or locked with a password.") from error
    sheets = [
        grid_sheet(f'sheet "{title}"', rows) for title, rows in grids.items() if len(rows) > 1
    ]
    if not sheets:
        raise InputError("It has no rows.")
    return sheets
