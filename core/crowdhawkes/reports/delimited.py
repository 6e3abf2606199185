"""CSV and its relatives, a few columns at a time."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from crowdhawkes.errors import InputError
from crowdhawkes.reports import limits
from crowdhawkes.reports.sheet import SAMPLE_ROWS, Rows, Sheet, find_header, readable, sheet

SEPARATORS = ("\t", ";", "|", ",")
BLOCK_BYTES = 4_000_000
"""Read at a time, and so also the longest that a row can be."""
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T]\d.{0,25})?")


@dataclass(frozen=True)
class Layout:
    """How a text file holds its table."""

    separator: str
    spaced: bool
    """Whether a space follows each separator."""
    header: list[str]
    preamble: int
    """The number of characters above the data."""

    def split(self, text: str) -> list[str]:
        """One row's cells, padded to the header's length."""
        cells = next(_rows(io.StringIO(text, newline=""), self.separator), [])
        return cells + [""] * (len(self.header) - len(cells))


def delimited_sheet(name: str, head: str, open_text: Callable[[], IO[str]]) -> Sheet:
    """The table in a text file that starts with ``head``."""
    separator = max(SEPARATORS, key=lambda separator: _fit(head, separator))
    lines = io.StringIO(head, newline="")
    rows, ends = [], [0]
    for row in itertools.islice(_rows(lines, separator), SAMPLE_ROWS):
        rows.append(row)
        ends.append(lines.tell())
    header, start = find_header(rows)
    spaced = head.count(f"{separator} ") > 0.5 * head.count(separator)
    layout = Layout(separator, spaced, header, ends[start])
    body = [(row + [""] * len(header))[: len(header)] for row in rows[start:] if any(row)]

    def load(wanted: list[str]) -> Rows:
        with open_text() as text:
            return _load(text, layout, wanted)

    return sheet(name, pd.DataFrame(body, columns=header, dtype="str"), load)


def _rows(lines: IO[str], separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(BLOCK_BYTES)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _fit(head: str, separator: str) -> float:
    """How many cuts a separator makes in the rows that agree on their number of cells."""
    rows = itertools.islice(_rows(io.StringIO(head, newline=""), separator), 200)
    widths = Counter(len(row) for row in rows if row)
    width, agreeing = widths.most_common(1)[0] if widths else (0, 0)
    # Commas also fall inside values, so they must do clearly better than another separator.
    return (width - 1) * agreeing * (0.45 if separator == "," else 1)


class _Utf8(io.RawIOBase):
    """A text stream as the bytes that pyarrow reads."""

    def __init__(self, text: IO[str]) -> None:
        self.text, self.waiting = text, b""

    def readable(self) -> bool:
        return True

    def read(self, size: int = BLOCK_BYTES) -> bytes:
        if len(self.waiting) < size:
            self.waiting += self.text.read(size).encode()
        block, self.waiting = self.waiting[:size], self.waiting[size:]
        return block


def _load(text: IO[str], layout: Layout, wanted: list[str]) -> Rows:
    # The outer columns show whether a row is blank, and whether a quote swallowed its neighbours.
    allowed = readable(layout.header)
    columns = list(dict.fromkeys([*wanted, allowed[0], allowed[-1]]))
    places = [layout.header.index(column) for column in columns]
    ragged: dict[int, list[str] | None] = {}
    suspect: list[str] = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        cells = layout.split(row.text)
        fits = not any(cell.strip() for cell in cells[len(layout.header) :])
        ragged[row.number - 1] = [cells[place] for place in places] if fits else None
        if "\n" in row.text:
            suspect.append(row.text)
        return "skip" if len(ragged) <= limits.MAX_RAGGED_ROWS else "error"

    text.read(layout.preamble)
    batches, length = [], 0
    for batch in _batches(text, layout, columns, set_aside):
        batches.append(batch)
        limits.check_rows(length := length + len(batch))
    schema = pa.schema([(column, pa.large_string()) for column in columns])
    cells = pa.Table.from_batches(batches, schema).to_pandas()
    length += len(ragged)
    if layout.spaced:
        cells = cells.apply(lambda column: column.str.replace(r'^ +"(.*)"$', r"\1", regex=True))
    if ragged:
        cells.index = pd.Index(np.delete(np.arange(length), list(ragged)))
        mended = {row: values for row, values in ragged.items() if values is not None}
        extra = pd.DataFrame(list(mended.values()), list(mended), columns, dtype="str")
        cells = pd.concat([cells, extra]).sort_index() if mended else cells
    blank = np.ones(len(cells), dtype=bool)
    for column in columns:
        blank[blank] = cells[column][blank].str.strip() == ""
        suspect += cells[column][cells[column].str.contains("\n", regex=False)].tolist()
    _refuse_open_quotes(suspect, layout)
    kept = cells.loc[~blank, wanted] if blank.any() else cells[wanted]
    return Rows(kept, length, {"more cells than the header": length - len(cells)})


def _batches(
    text: IO[str], layout: Layout, columns: list[str], set_aside: Callable[..., str]
) -> Iterator[pa.RecordBatch]:
    try:
        yield from arrow_csv.open_csv(
            _Utf8(text),
            # Rows that do not fit come with their numbers only when one thread parses.
            arrow_csv.ReadOptions(
                use_threads=False, block_size=BLOCK_BYTES, column_names=layout.header
            ),
            arrow_csv.ParseOptions(
                delimiter=layout.separator, newlines_in_values=True, invalid_row_handler=set_aside
            ),
            arrow_csv.ConvertOptions(
                include_columns=columns, column_types=dict.fromkeys(columns, pa.large_string())
            ),
        )
    except pa.ArrowInvalid as error:
        if "straddl" in str(error):
            raise InputError("A quotation mark is never closed, or one row is enormous.") from None
        if "columns, got" in str(error):
            raise InputError(
                f"More than {limits.MAX_RAGGED_ROWS:,} of its rows do not have as many cells as "
                "its header. Export it again."
            ) from None
        if "Empty CSV" not in str(error):
            raise


def _refuse_open_quotes(multiline: list[str], layout: Layout) -> None:
    """A quote that is never closed takes the following rows into its cell, and loses them."""
    for text in multiline:
        first, *others = text.splitlines() or [""]
        for cells in (line.split(layout.separator) for line in others):
            if len(cells) >= max(2, len(layout.header)) and any(map(_DATE.fullmatch, cells)):
                raise InputError(
                    f"A quotation mark near {first[:60]!r} is never closed, so the rows after it "
                    "run together. Close or remove it."
                )
