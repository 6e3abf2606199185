"""Open311 GeoReport v2: residents' service requests."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from itertools import count
from typing import Any

import httpx
import pandas as pd
from pydantic import BaseModel

from crowdhawkes.errors import InputError
from crowdhawkes.reports.portals.connection import BadRequest, Connection
from crowdhawkes.reports.portals.service import Page, Row, Service, Span, text_table

PATH = re.compile(r"(.*)/(?:requests|services)(?:\.json|\.xml)?/?|(.*/v2)/?")
ID, TIME = "service_request_id", "requested_datetime"
COLUMNS = (ID, TIME, "long", "lat", "service_name", "description", "address")
MAX_QUERY_ROWS = 1_000
MAX_QUERY_SECONDS = 89 * 86_400


class _Wrapped(BaseModel):
    service_requests: list[Row]


class Open311(Service):
    """A reply is cut off, unannounced, at a size that differs between servers.

    So a reply is taken as whole only if a larger one has been seen. Otherwise its stretch of time
    is halved and asked for again.
    """

    def __init__(self, connection: Connection, url: httpx.URL) -> None:
        self._connection, self._path = connection, PATH.sub(r"\1\2/requests.json", url.path)
        kept = ("jurisdiction_id", "service_code", "status")
        self.filters = {key: url.params[key] for key in kept if key in url.params}
        self.key, self.dates = self._path.lstrip("/"), {TIME}
        self._has_pages: bool | None = None
        self._largest = 10  # No server cuts replies off below this.
        self._sample = self._ask({})

    def sample(self) -> pd.DataFrame:
        return self._sample

    def pages(self, span: Span | None) -> Iterator[Page]:
        if span is None or span.start is None:
            raise InputError(f"Open311 can be searched only by {TIME}. Use that as the time.")
        first, last = (
            int(datetime.combine(day, time(), UTC).timestamp()) for day in (span.start, span.end)
        )
        start, step = first, MAX_QUERY_SECONDS
        seen: set[str] = set()
        while start < last:
            end = min(start + step, last)
            rows = self._between(start, end)
            if len(rows) >= self._largest and end - start > 1:
                self._largest, step = min(len(rows), MAX_QUERY_ROWS), (end - start) // 2
                continue
            if len(rows) >= self._largest:
                if len(rows) % 50 == 0:  # as every server's limit is
                    raise InputError(
                        f"This server has more requests at {_stamp(start)} than it will give. "
                        "Leave that day out, or add ?service_code= to the address."
                    )
                self._largest = min(len(rows) + 1, MAX_QUERY_ROWS)
            new = rows[~rows.index.isin(seen.intersection(rows.index))]
            seen.update(new.index)
            # The server includes the end, and a span does not.
            kept = new[ID].notna() & ~(_times(new) >= _moment(last))
            yield Page(new[kept], (end - first) / (last - first))
            start = end
            if 2 * len(new) < self._largest:
                step = min(2 * step, MAX_QUERY_SECONDS)

    def _between(self, start: int, end: int) -> pd.DataFrame:
        query = {"start_date": _stamp(start), "end_date": _stamp(end)}
        rows = self._ask(query)
        slack = timedelta(days=2)
        if ((_times(rows) < _moment(start) - slack) | (_times(rows) > _moment(end) + slack)).any():
            raise InputError("This server ignores the dates asked for, so it cannot be read whole.")
        for page in count(2):
            is_full = len(rows) >= MAX_QUERY_ROWS * (1 if end - start > 1 else 100)
            if rows.empty or is_full or self._has_pages is False:
                break
            try:
                more = self._ask({**query, "page": str(page)})
            except BadRequest:
                more = rows
            new = more[~more.index.isin(rows.index)]
            if new.empty:
                if self._has_pages is None and not more.empty:
                    self._has_pages = False
                break
            rows, self._has_pages = pd.concat([rows, new]), True
        return rows

    def _ask(self, query: dict[str, str]) -> pd.DataFrame:
        shape: Any = list[Row] | _Wrapped
        reply = self._connection.ask(self._path, shape, self.filters | query)
        rows = reply.service_requests if isinstance(reply, _Wrapped) else reply
        # A request that is still being filed has only a token, but takes up room in the reply.
        keyed = [row | {"key": row.get(ID) or row.get("token")} for row in rows]
        return text_table(keyed, COLUMNS, "key")


def _times(rows: pd.DataFrame) -> pd.Series:
    return pd.to_datetime(rows[TIME], format="ISO8601", utc=True, errors="coerce")


def _moment(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _stamp(seconds: int) -> str:
    return f"{_moment(seconds):%Y-%m-%dT%H:%M:%SZ}"
