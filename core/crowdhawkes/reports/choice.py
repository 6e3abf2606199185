"""Which tables of the inputs hold reports, and in which columns."""

import difflib
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from crowdhawkes.errors import InputError
from crowdhawkes.reports import names
from crowdhawkes.reports.columns.find import find_columns
from crowdhawkes.reports.errors import SettingNeeded
from crowdhawkes.reports.files import Input, naming, open_sheets
from crowdhawkes.reports.sheet import Sheet, frame_sheet
from crowdhawkes.settings import Columns, Settings


class Choice(NamedTuple):
    file: str
    sheet: Sheet
    columns: Columns


def open_inputs(
    source: Input | Sequence[Input], closing: ExitStack
) -> list[tuple[str, list[Sheet]]]:
    """Each input's name and its tables. A data frame may have a name in its ``attrs``."""
    files = []
    for item in (
        source if isinstance(source, Sequence) and not isinstance(source, str) else [source]
    ):
        if isinstance(item, pd.DataFrame):
            with naming(name := str(item.attrs.get("name", "reports"))):
                files.append((name, [frame_sheet(name, item)]))
        else:
            path = item if isinstance(item, str | Path) else getattr(item, "name", "upload")
            with naming(name := Path(str(path)).name):
                files.append((name, open_sheets(item, name, closing)))
    if not files:
        raise InputError("No file was given.")
    return files


def choose(
    files: list[tuple[str, list[Sheet]]], settings: Settings
) -> tuple[list[Choice], list[str]]:
    """The tables that hold reports, and a note of which where a file has several."""
    header = [name for _, sheets in files for sheet in sheets for name in sheet.sample]
    if all(sheet.sample.empty for _, sheets in files for sheet in sheets):
        raise InputError(f"{files[0][0]} has no rows.")
    for role, name in settings.columns:
        if name and not _spelling(name, header):
            raise _no_such_column(role, name, header)
    chosen, notes = [], []
    for file, sheets in files:
        tables = []
        for sheet in (sheet for sheet in sheets if not sheet.sample.empty):
            given = {
                role: name and _spelling(name, list(sheet.sample))
                for role, name in settings.columns
            }
            with naming(file):
                tables.append(Choice(file, sheet, find_columns(sheet.sample, Columns(**given))))
        timed = [table for table in tables if table.columns.time]
        if tables and not timed:
            found = _listed(list(tables[0].sheet.sample))
            raise SettingNeeded(
                f"{file}: no column of dates was found among {found}. Name it with --time.", "time"
            )
        placed = [table for table in timed if table.columns.lon] or timed
        chosen += placed
        if len(sheets) > 1:
            notes.append(
                f"Of the {len(sheets)} tables in {file}, these were read: "
                + ", ".join(t.sheet.name for t in placed[:12])
                + (", …" if placed[12:] else ".")
            )
    return chosen, notes


def _spelling(name: str, header: list[str]) -> str | None:
    """A column as this header spells it: ``Date Occ`` may be ``DATE_OCC``."""
    alike = (column for column in header if names.stem(column) == names.stem(name))
    return name if name in header else next(alike, None)


def _listed(header: list[str]) -> str:
    return ", ".join(f'"{name[:40]}"' for name in header[:30]) + (", …" if header[30:] else "")


def _no_such_column(role: str, name: str, header: list[str]) -> SettingNeeded:
    if names.is_demographic(name):
        return SettingNeeded(f'"{name}" describes people, and such columns are never read.', role)
    close = difflib.get_close_matches(name, header, n=1)
    hint = f'Did you mean "{close[0]}"?' if close else f"The columns are {_listed(header)}."
    return SettingNeeded(f'There is no column "{name}" for --{role}. {hint}', role)
