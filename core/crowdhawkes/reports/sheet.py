"""One table of cells, whatever format it came in, and finding where its header is."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from crowdhawkes.errors import InputError
from crowdhawkes.reports import limits, names
from crowdhawkes.reports.cells import as_text

SAMPLE_ROWS = 2_000
HEADER_WITHIN = 50
"""The header is looked for in this many rows."""

_VALUE = re.compile(r"[-−+(]?\d[-\d.,:/ TZ+()]*(?:[AP]M)?|\d.*\d:\d\d.*", re.IGNORECASE)


class Rows(NamedTuple):
    """Some columns of a sheet."""

    cells: pd.DataFrame
    """Indexed by data row. Blank rows and broken ones are not in it."""
    length: int
    broken: dict[str, int] | None = None
    """Reason → how many rows could not be taken apart."""
    crs: str | None = None
    """The coordinate system that the file declares."""


@dataclass(frozen=True)
class Sheet:
    """A table of which only a sample has been read so far."""

    name: str
    sample: pd.DataFrame
    """Some rows as text, without demographic columns."""
    load: Callable[[list[str]], Rows]


def sheet(name: str, sample: pd.DataFrame, load: Callable[[list[str]], Rows]) -> Sheet:
    limits.check_columns(sample.shape[1])
    text = {column: as_text(sample[column]) for column in readable(sample.columns)}
    return Sheet(name, pd.DataFrame(text).reset_index(drop=True), load)


def readable(header: Iterable[str]) -> list[str]:
    return [name for name in header if not names.is_demographic(name)]


def frame_sheet(name: str, frame: pd.DataFrame) -> Sheet:
    """A data frame's rows by position. A named index, or one of times, counts as a column."""
    limits.check_rows(len(frame))
    unused = not frame.columns.isin(frame.index.names).any()
    keep_index = unused and (any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex))
    frame = pd.DataFrame(frame).reset_index(drop=not keep_index)
    frame.columns = pd.Index(distinct([str(column) for column in frame.columns]))
    sample = frame.iloc[:: len(frame) // SAMPLE_ROWS + 1]
    return sheet(name, sample, lambda wanted: Rows(frame[wanted], len(frame)))


def grid_sheet(name: str, rows: Sequence[Sequence[object]]) -> Sheet:
    """A worksheet's cells, with whatever titles and blank rows they have."""
    limits.check_rows(len(rows))
    header, start = find_header([list(map(str, row)) for row in rows[:SAMPLE_ROWS]])

    def load(wanted: list[str], end: int | None = None) -> Rows:
        body = rows[start:end]
        filled = [i for i, row in enumerate(body) if any(cell != "" for cell in row)]
        places = {column: header.index(column) for column in wanted}
        cells = {column: [_spell(body[i][at]) for i in filled] for column, at in places.items()}
        return Rows(pd.DataFrame(cells, index=filled, dtype="str"), len(body))

    return sheet(name, load(readable(header), start + SAMPLE_ROWS).cells, load)


def find_header(rows: list[list[str]]) -> tuple[list[str], int]:
    """The columns' names, made up if there are none, and the number of rows above the data."""
    filled = [{cell.strip() for cell in row} - {""} for row in rows]
    if not any(filled):
        raise InputError("It is empty.")
    typical = np.median([len(cells) for cells in filled if cells])
    is_data = [any(map(_VALUE.fullmatch, cells)) for cells in filled[:HEADER_WITHIN]]
    full = [len(cells) >= 0.6 * typical for cells in filled[:HEADER_WITHIN]]

    def likeness(row: int) -> tuple[int, int]:
        known = f"{names.WHEN}|{names.LATITUDE}|{names.LONGITUDE}"
        return len(filled[row]), sum(names.says(cell, known) for cell in filled[row])

    # A header may have the odd number for a name, where it has no others of a row's values.
    wordy = [
        row
        for row, cells in enumerate(filled[:HEADER_WITHIN])
        if full[row] and (not is_data[row] or _is_mostly_names(cells, likeness(row)[1]))
    ]
    first_data = next(
        (r for r, is_full in enumerate(full) if is_full and r not in wordy), len(full)
    )
    # Narrow tables have notes above them ("Exported, 2024-01-05") that look like data.
    above = [r for r in wordy if r < first_data] or [r for r in wordy if likeness(r)[1]]
    if above:
        start = max(above, key=likeness) + 1
        header = rows[start - 1]
    else:
        start, header = min(first_data, len(rows) - 1), []
    body = [len(row) for row, cells in zip(rows[start:], filled[start:], strict=True) if cells]
    width = Counter(body).most_common(1)[0][0] if body else 0
    if (
        header
        and width > len(header)
        and any(any(row[len(header) :]) for row in rows[start:] if len(row) == width)
    ):
        raise InputError(
            f"Its rows have {width} cells, but its header has {len(header)} names. If values hold "
            "the separator, as decimal commas do, export it again with quotes or semicolons."
        )
    return distinct([*header, *[""] * (width - len(header))]), start


def distinct(header: list[str]) -> list[str]:
    """Tidy names, where an empty one is ``column 3`` and a repeated one is ``Date (2)``."""
    limits.check_columns(len(header))
    seen: dict[str, None] = {}
    for position, written in enumerate(header, 1):
        name = base = " ".join(written.replace("\ufeff", "").split()) or f"column {position}"
        copies = 1
        while name in seen:
            copies += 1
            name = f"{base} ({copies})"
        seen[name] = None
    return list(seen)


def _is_mostly_names(cells: set[str], known: int) -> bool:
    values = [cell for cell in cells if _VALUE.fullmatch(cell)]
    return (
        known > 0
        and len(values) < len(cells) / 2
        and all(v.isdigit() and len(v) <= 4 for v in values)
    )


def _spell(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
