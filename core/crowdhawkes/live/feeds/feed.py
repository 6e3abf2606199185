"""What every feed gives: batches of reports with record ids, and a cursor to go on from."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
import pandas as pd
from pydantic import BaseModel

from crowdhawkes.errors import InputError
from crowdhawkes.reports.cells import as_text
from crowdhawkes.reports.errors import NoUsableRows
from crowdhawkes.reports.files import Input
from crowdhawkes.reports.names import says
from crowdhawkes.reports.read import read_reports
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Settings

_RECORD_ID = (
    r"^(id|uuid|ccn)$|"
    r"\b(case|incident|report|record|event|call|complaint|cmplnt|crime|request|dr) ?"
    r"(id|no|num|number|nbr|key)$"
)


class Cursor(BaseModel, frozen=True):
    """How far a feed has got. It is stored, so it holds nothing of any report."""

    id_column: str | None = None
    """``""`` where the reports have no ids."""
    edge: int | None = None
    """The first day that a portal is still asked for."""
    before_edge: int = 0
    """How many rows the portal had before that day."""
    files: tuple[str, ...] = ()
    """Digests of the name, size and age of the files that have been read."""


@dataclass
class Batch:
    cursor: Cursor
    parts: list[Reports] = field(default_factory=list)
    """Each with an ``id`` column."""
    skipped: Counter[str] = field(default_factory=Counter)
    too_late: int = 0
    """Reports that the feed knows to have come after their window closed."""
    problems: list[str] = field(default_factory=list)

    def read(self, source: Input, settings: Settings, ids: pd.Series | None) -> Reports | None:
        """The usable rows of a source, with their ``ids``; the others are counted."""
        try:
            reports = read_reports(source, settings, outliers=False)
        except NoUsableRows as error:
            self.skipped.update(error.skipped)
            return None
        self.skipped.update(reports.skipped)
        if ids is None:
            return reports
        table = reports.table.assign(id=ids.to_numpy()[reports.table["row"]])
        named = (table["id"] != "").to_numpy()
        self.skipped["no record id"] += int((~named).sum())
        return replace(reports, table=table).take(named)


class Feed(Protocol):
    name: str
    """What the store files its ids and cursor under."""

    def batches(self, cursor: Cursor) -> Iterator[Batch]:
        """What has come since ``cursor``. Each batch is stored before the next is asked for."""
        ...


def find_id_column(sample: pd.DataFrame, known: str | None) -> str:
    """The publisher's own record id. Row numbers and object ids change from export to export."""
    if known is not None:
        if known and known not in sample:
            raise InputError(f'There is no column "{known}" of record ids.')
        return known
    for name in sorted(sample, key=lambda name: -sample[name].nunique()):
        values = as_text(sample[name])
        numbers = pd.to_numeric(values, errors="coerce")
        counts_rows = numbers.min() <= 1
        if says(name, _RECORD_ID) and values.nunique() > len(values) / 2 and not counts_rows:
            return name
    raise InputError(
        "No column of record ids was found, so a new report cannot be told from a repeat. "
        "Name one with --id. For files or lines that never repeat a report, give --id ''."
    )


def numbered(ids: pd.Series) -> pd.Series:
    """Ids told apart within one export, where a case with two offences has two rows."""
    text = as_text(ids).reset_index(drop=True)
    return pd.Series(
        np.where(text == "", "", text + "#" + text.groupby(text).cumcount().astype(str))
    )
