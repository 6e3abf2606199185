"""Layers of an ArcGIS FeatureServer or MapServer."""

import re
from collections.abc import Iterator
from typing import Any

import httpx
import pandas as pd
from pydantic import BaseModel

from crowdhawkes.errors import InputError
from crowdhawkes.reports.names import is_demographic
from crowdhawkes.reports.portals.connection import Connection, T
from crowdhawkes.reports.portals.service import SAMPLE_ROWS, Page, Row, Service, Span, text_table

PATH = re.compile(r"(.*/(?:Feature|Map)Server)(?:/(\d+))?(?:/query)?/?", re.IGNORECASE)
PAGE_ROWS = 2_000

_MILLISECONDS_PER_DAY = 86_400_000
_EPOCH_DATE = "esriFieldTypeDate"
_DATES = (_EPOCH_DATE, "esriFieldTypeDateOnly", "esriFieldTypeTimestampOffset")
_NOT_TEXT = ("esriFieldTypeGeometry", "esriFieldTypeBlob", "esriFieldTypeRaster")


class _Code(BaseModel):
    code: str | int | float
    name: str


class _Domain(BaseModel):
    codedValues: list[_Code] = []


class _Field(BaseModel):
    name: str
    type: str
    alias: str | None = None
    domain: _Domain | None = None


class _Layer(BaseModel):
    name: str = ""
    fields: list[_Field]
    geometryType: str | None = None
    maxRecordCount: int = 1_000
    advancedQueryCapabilities: dict[str, Any] = {}
    datesInUnknownTimezone: bool = False


class _Entry(BaseModel):
    id: int
    name: str


class _Server(BaseModel):
    layers: list[_Entry]


class _Feature(BaseModel):
    attributes: Row
    geometry: Row | None = None


class _Features(BaseModel):
    features: list[_Feature]
    exceededTransferLimit: bool = False


class _Ids(BaseModel):
    objectIds: list[int] | None


class _Count(BaseModel):
    count: int


class ArcGis(Service):
    def __init__(self, connection: Connection, url: httpx.URL) -> None:
        self._connection = connection
        connection.send_token_as("X-Esri-Authorization", "Bearer ")
        server, number = PATH.sub(r"\1", url.path), PATH.sub(r"\2", url.path)
        self._path = f"{server}/{number or self._only_layer(server)}"
        self.key = self._path.rpartition("/rest/services/")[2].lstrip("/")
        self._layer = connection.ask(self._path, _Layer, {"f": "json"})
        self.title = self._layer.name
        self._fields = [
            field
            for field in self._layer.fields
            if field.type not in _NOT_TEXT
            and not (is_demographic(field.name) or is_demographic(field.alias or ""))
        ]
        self._id = next((f.name for f in self._fields if f.type == "esriFieldTypeOID"), "")
        if not self._id:
            raise InputError("That layer has no object ids, so it cannot be read page by page.")
        self.dates = {field.name for field in self._fields if field.type in _DATES}
        self.filters = {"where": url.params["where"]} if url.params.get("where") else {}

        first = next((rows for rows in self._rows(None, SAMPLE_ROWS) if rows), [])
        # Midnights in UTC are dates without times. In the city's zone they would move a day.
        self._zoneless = {
            name
            for name in self.dates
            if self._layer.datesInUnknownTimezone
            or _are_midnights([row.get(name) for row in first])
        }
        self._sample = self._table(first)

    def sample(self) -> pd.DataFrame:
        return self._sample

    def count(self, span: Span | None) -> int:
        return self._query(_Count, self._where(span), returnCountOnly=True).count

    def pages(self, span: Span | None) -> Iterator[Page]:
        return (Page(self._table(rows)) for rows in self._rows(span, PAGE_ROWS))

    def _only_layer(self, server: str) -> int:
        layers = self._connection.ask(server, _Server, {"f": "json"}).layers
        if len(layers) != 1:
            choices = ", ".join(f"/{layer.id} ({layer.name})" for layer in layers[:20])
            raise InputError(f"End the address with one of the service's layers: {choices}.")
        return layers[0].id

    def _rows(self, span: Span | None, size: int) -> Iterator[list[Row]]:
        where, size = self._where(span), max(min(size, self._layer.maxRecordCount), 1)
        if not self._layer.advancedQueryCapabilities.get("supportsPagination"):
            ids = sorted(self._query(_Ids, where, returnIdsOnly=True).objectIds or [])
            for start in range(0, len(ids), size):
                # A range is as exact as a list of ids, and fits in a URL.
                low, high = ids[start], ids[start : start + size][-1]
                yield self._features(f"{where} AND {self._id} >= {low} AND {self._id} <= {high}")[0]
            return
        offset, more = 0, True
        while more:
            rows, more = self._features(
                where, orderByFields=self._id, resultOffset=offset, resultRecordCount=size
            )
            yield rows
            offset += len(rows) or size
            # A page can be empty with more to come, but not for ever.
            more = more and bool(rows or offset < self.count(span) + 10 * size)

    def _features(self, where: str, **paging: Any) -> tuple[list[Row], bool]:
        names = ",".join(field.name for field in self._fields)
        reply = self._query(
            _Features, where, outFields=names, outSR=4326, returnGeometry=self._has_points, **paging
        )
        rows = []
        for feature in reply.features:
            point = feature.geometry or {}
            place = {"lon": point.get("x"), "lat": point.get("y")} if self._has_points else {}
            rows.append(feature.attributes | place)
        return rows, reply.exceededTransferLimit

    @property
    def _has_points(self) -> bool:
        return self._layer.geometryType == "esriGeometryPoint"

    def _table(self, rows: list[Row]) -> pd.DataFrame:
        names = [*(["lon", "lat"] if self._has_points else []), *(f.name for f in self._fields)]
        table = text_table(rows, names, self._id)
        for field in self._fields:
            if field.type == _EPOCH_DATE:
                epoch = pd.to_numeric(table[field.name], errors="coerce")
                zoned = field.name not in self._zoneless
                times = pd.to_datetime(epoch, unit="ms", utc=zoned, errors="coerce")
                table[field.name] = times.dt.as_unit("s")
            elif field.domain and field.domain.codedValues:
                labels = {str(value.code): value.name for value in field.domain.codedValues}
                table[field.name] = table[field.name].replace(labels)
        return table

    def _where(self, span: Span | None) -> str:
        terms = [f"({self.filters.get('where', '1=1')})"]
        if span:
            kind = next(field.type for field in self._fields if field.name == span.column)
            literal = {
                "esriFieldTypeDateOnly": "DATE '{}'",
                "esriFieldTypeTimestampOffset": "TIMESTAMP '{} 00:00:00 +00:00'",
            }.get(kind, "TIMESTAMP '{} 00:00:00'")
            bounds = ((">=", span.start), ("<", span.end))
            terms += [f"{span.column} {test} {literal.format(day)}" for test, day in bounds if day]
        return " AND ".join(terms)

    def _query(self, shape: type[T], where: str, **options: Any) -> T:
        if self._layer.datesInUnknownTimezone:
            options["timeReferenceUnknownClient"] = True
        return self._connection.ask(
            f"{self._path}/query", shape, {"f": "json", "where": where, **options}
        )


def _are_midnights(epochs: list[Any]) -> bool:
    known = [epoch for epoch in epochs if isinstance(epoch, int | float)]
    return bool(known) and not any(epoch % _MILLISECONDS_PER_DAY for epoch in known)
