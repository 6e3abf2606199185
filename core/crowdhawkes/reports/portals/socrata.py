"""Socrata datasets, through SODA 2.1, or SODA 3 for an address of that kind with a token."""

import re
from collections.abc import Collection, Iterator
from itertools import count

import httpx
import pandas as pd
from pydantic import BaseModel

from crowdhawkes.errors import InputError
from crowdhawkes.reports.names import is_demographic
from crowdhawkes.reports.portals.connection import Connection, T, Unavailable
from crowdhawkes.reports.portals.service import SAMPLE_ROWS, Page, Row, Service, Span, text_table

PATH = re.compile(r".*/([a-z0-9]{4}-[a-z0-9]{4})(?:[./].*)?")
PAGE_ROWS = 20_000


class _Column(BaseModel):
    fieldName: str
    name: str = ""
    dataTypeName: str = "text"


class _View(BaseModel):
    name: str = ""
    columns: list[_Column]


class _Count(BaseModel):
    n: int


class Socrata(Service):
    def __init__(self, connection: Connection, url: httpx.URL, only: Collection[str] = ()) -> None:
        if {"$query", "query", "$q"} & set(url.params):
            raise InputError("That address holds a query. Remove it, or filter with ?$where=.")
        self._connection, self.key = connection, PATH.sub(r"\1", url.path)
        self._is_version_3 = connection.send_token_as("X-App-Token") and "/api/v3/" in url.path
        view = connection.ask(f"/api/views/{self.key}.json", _View)
        self.title = view.name
        listed = [field for field in view.columns if re.fullmatch(r"\w+", field.fieldName)]
        # A field's name can be an abbreviation ("comprace") that only its title explains.
        fields = [f for f in listed if not (is_demographic(f.fieldName) or is_demographic(f.name))]
        names = [field.fieldName for field in fields]
        if missing := set(only) - set(names):
            raise InputError(
                f"That dataset no longer has {', '.join(sorted(missing))}. "
                "Paste its address in place of the preset."
            )
        self._columns = list(only or names)
        conditions = ("$where", *(field.fieldName for field in listed))
        self.filters = {key: url.params[key] for key in conditions if url.params.get(key)}
        self._sample = self._page(None, 0, SAMPLE_ROWS)
        # Text that starts with an ISO date sorts as dates do.
        self.dates = {
            f.fieldName for f in fields if f.dataTypeName in ("calendar_date", "date")
        } | {
            name
            for name, values in self._sample.items()
            if values.count() and values.dropna().str.match(r"\d{4}-\d\d-\d\d").all()
        }

    def sample(self) -> pd.DataFrame:
        return self._sample

    def count(self, span: Span | None) -> int:
        clauses = {"select": "count(*) AS n", "where": self._where(span)}
        return self._query(tuple[_Count], clauses, 0, 1)[0].n

    def pages(self, span: Span | None) -> Iterator[Page]:
        for number in count():
            rows = self._page(span, number, PAGE_ROWS)
            if number == 0:
                first = rows.index[:1]
            yield Page(rows)
            if len(rows) < PAGE_ROWS:
                break
        # Replacing a dataset gives its rows new ids, and so a new order.
        if number and not self._page(span, 0, 1).index.equals(first):
            raise Unavailable("The dataset was replaced during the download. Try again.")

    def _page(self, span: Span | None, number: int, size: int) -> pd.DataFrame:
        select = ", ".join([":id", *(f"`{name}`" for name in self._columns)])
        clauses = {"select": select, "where": self._where(span), "order": ":id"}
        return text_table(self._query(list[Row], clauses, number, size), self._columns, ":id")

    def _where(self, span: Span | None) -> str:
        terms = [
            f"({value})" if key == "$where" else "`{}` = '{}'".format(key, value.replace("'", "''"))
            for key, value in self.filters.items()
        ]
        if span:
            bounds = ((">=", span.start), ("<", span.end))
            terms += [f"`{span.column}` {test} '{day}'" for test, day in bounds if day]
        return " AND ".join(terms)

    def _query(self, shape: type[T], clauses: dict[str, str], number: int, size: int) -> T:
        given = {name: text for name, text in clauses.items() if text}
        if self._is_version_3:
            words = {"select": "SELECT", "where": "WHERE", "order": "ORDER BY"}
            body = {
                "query": " ".join(f"{words[name]} {text}" for name, text in given.items()),
                "page": {"pageNumber": number + 1, "pageSize": size},
            }
            return self._connection.ask(f"/api/v3/views/{self.key}/query.json", shape, body=body)
        query = {**given, "limit": size, "offset": number * size}
        return self._connection.ask(
            f"/resource/{self.key}.json", shape, {f"${name}": query[name] for name in query}
        )
