"""JSON Lines, JSON arrays, GeoJSON and ArcGIS JSON: records with named fields."""

import itertools
import json
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

import pandas as pd

from crowdhawkes.errors import InputError
from crowdhawkes.reports import limits
from crowdhawkes.reports.sheet import SAMPLE_ROWS, Rows, Sheet, sheet

BATCH_ROWS = 10_000
_WRAPPERS = ("properties", "attributes", "fields")
_LISTS = ("features", "records", "results", "data", "items", "rows", "service_requests")


def json_sheet(name: str, head: str, open_text: Callable[[], IO[str]]) -> Sheet:
    """The records of a JSON file that starts with ``head``."""
    if _is_record(head.lstrip().partition("\n")[0]):
        return _records_sheet(name, lambda: _lines(open_text))
    with open_text() as text:
        written = text.read(limits.MAX_WHOLE_BYTES + 1)
    limits.check_bytes(len(written), whole=True)
    try:
        document = json.loads(written)
    except json.JSONDecodeError as error:
        raise InputError(f"It is not valid JSON: see line {error.lineno}.") from None
    records = _list_in(document)
    if records is None:
        raise InputError("Its JSON holds no list of records.")
    return _records_sheet(name, lambda: records, _declared_crs(document))


def flatten(record: Any, prefix: str = "") -> dict[str, Any]:
    """A record's fields, where a nested one is named by its path, as in ``location.latitude``."""
    fields: dict[str, Any] = {}
    for key, value in record.items() if isinstance(record, dict) else ():
        if not isinstance(value, dict):
            fields[prefix + key] = value
        elif "coordinates" in value and "type" in value:
            fields[prefix + key] = _as_point(value)
        else:
            fields |= flatten(value, prefix if key in _WRAPPERS else f"{prefix}{key}.")
    return fields


def _as_point(geometry: dict[str, Any]) -> str | None:
    if not (geometry["coordinates"] and isinstance(geometry["coordinates"], list)):
        return None
    if geometry["type"] == "Point":
        return f"POINT ({' '.join(map(str, geometry['coordinates'][:2]))})"
    import shapely

    shape = shapely.from_geojson(json.dumps(geometry), on_invalid="ignore")
    return shapely.to_wkt(shapely.centroid(shape))


def _records_sheet(
    name: str, records: Callable[[], Iterable[Any]], crs: str | None = None
) -> Sheet:
    def load(wanted: list[str]) -> Rows:
        numbered = enumerate(records())
        batches, length = [pd.DataFrame(columns=wanted, dtype="str")], 0
        while batch := list(itertools.islice(numbered, BATCH_ROWS)):
            limits.check_rows(length := length + len(batch))
            rows = {row: flatten(record) for row, record in batch if isinstance(record, dict)}
            columns = {name: [fields.get(name) for fields in rows.values()] for name in wanted}
            batches.append(pd.DataFrame(columns, list(rows), dtype=object).astype("str"))
        cells = pd.concat(batches)
        return Rows(cells, length, {"invalid JSON": length - len(cells)}, crs)

    first = list(map(flatten, itertools.islice(records(), SAMPLE_ROWS)))
    return sheet(name, pd.DataFrame(first, dtype=object), load)


def _lines(open_text: Callable[[], IO[str]]) -> Iterator[Any]:
    """Each line's record. A line that has none, as when cut short, gives ``None``."""
    with open_text() as text:
        for line in filter(str.strip, text):
            yield _parse(line)


def _parse(line: str) -> Any:
    try:
        return json.loads(line.lstrip("\x1e"))
    except ValueError:
        return None


def _is_record(line: str) -> bool:
    record = _parse(line)
    return isinstance(record, dict) and _list_in(record) is None


def _list_in(document: Any) -> list[Any] | None:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    for key, value in document.items():
        if isinstance(value, list) and (key in _LISTS or len(document) == 1):
            return value
    return _list_in(document.get("result"))


def _declared_crs(document: Any) -> str | None:
    about = flatten(document)
    code = about.get("spatialReference.latestWkid") or about.get("spatialReference.wkid")
    return str(code or about.get("crs.name") or "") or None
