"""What every kind of portal offers: a sample, a count, and rows a page at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import pandas as pd
import pyarrow as pa

SAMPLE_ROWS = 500

Row = dict[str, Any]


@dataclass(frozen=True)
class Span:
    """The rows whose ``column`` is in ``[start, end)``, by the portal's clock."""

    column: str
    start: date | None
    end: date


@dataclass(frozen=True)
class Page:
    rows: pd.DataFrame
    """Indexed by the portal's own row ids, which need not outlast the download."""
    done: float | None = None
    """The share of the download behind us, from a portal that cannot count."""


class Service(ABC):
    """One dataset on one kind of portal. A span of ``None`` is the whole dataset."""

    title = ""
    key: str
    """What tells it from the other datasets of its host."""
    dates: set[str]
    """The columns that it can search by date."""
    filters: dict[str, str]
    """The conditions in the pasted address, which apply to every request."""

    @abstractmethod
    def sample(self) -> pd.DataFrame:
        """Some rows, to recognise the columns by."""

    @abstractmethod
    def pages(self, span: Span | None) -> Iterator[Page]: ...

    def count(self, span: Span | None) -> int | None:
        """How many rows there are, if the portal can say."""
        return None


def text_table(rows: Sequence[Row], columns: Iterable[str], key: str | None = None) -> pd.DataFrame:
    """JSON objects as a table of text, indexed by ``key``. Points become WKT."""
    table = pd.DataFrame({name: _column(rows, name) for name in columns})
    return table.set_axis(pd.Index(_column(rows, key))) if key else table


def _column(rows: Sequence[Row], name: str) -> pd.Series:
    values = [row.get(name) for row in rows]
    try:
        text = pa.array(values, pa.large_string())
    except (pa.ArrowException, UnicodeError):
        text = pa.array(map(_text, values), pa.large_string())
    return pd.Series(text, dtype="str")


def _text(value: Any) -> str | None:
    match value:
        case str():
            # Text that was cut short can end in half of an emoji, which is not valid Unicode.
            return value.encode(errors="replace").decode()
        case int() | float():
            return str(value)
        case {"type": "Point", "coordinates": [lon, lat, *_]} | {"longitude": lon, "latitude": lat}:
            return f"POINT ({lon} {lat})"
    return None
