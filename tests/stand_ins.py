"""Stand-ins for open-data portals, on loopback, with the habits that trip their clients."""

import json
import random
import re
import sqlite3
import threading
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

LON, LAT = -87.65, 41.85
"""In America/Chicago."""


def incidents(count, first="2024-03-01", minutes=97, prefix="A"):
    """Simulated records, evenly spaced. ``when`` is the wall clock."""
    rng = random.Random(count)
    return [
        {
            "case": f"{prefix}{number:05}",
            "when": datetime.fromisoformat(first) + timedelta(minutes=minutes * number),
            "lon": round(LON + rng.uniform(0, 0.01), 5),
            "lat": round(LAT + rng.uniform(0, 0.01), 5),
            "kind": rng.choice(["THEFT", "BURGLARY", "ASSAULT"]),
        }
        for number in range(count)
    ]


@dataclass
class Request:
    path: str
    query: dict
    headers: dict
    body: dict | None


@dataclass
class Reply:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class StandIn:
    """A server for the length of a ``with`` block. It gives ``first`` before its own answers."""

    path = ""

    def __init__(self, records=(), first=(), **habits):
        self.records, self.first, self.requests = list(records), list(first), []
        self.before_answering = lambda request: None
        vars(self).update(habits)

    def answer(self, request):
        return Reply([])

    def __enter__(self):
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url, length = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
                body = json.loads(self.rfile.read(length) or "null")
                request = Request(url.path, dict(parse_qsl(url.query)), dict(self.headers), body)
                stand_in.requests.append(request)
                stand_in.before_answering(request)
                reply = stand_in.first.pop(0) if stand_in.first else stand_in.answer(request)
                sent = (
                    reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
                )
                self.send_response(reply.status)
                headers = {
                    "Content-Type": "application/json",
                    "Content-Length": len(sent),
                    **reply.headers,
                }
                for name, value in headers.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(sent)

            do_POST = do_GET

            def log_message(self, *arguments):
                pass

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.address = self.origin + self.path
        threading.Thread(target=self._server.serve_forever, args=[0.005]).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()


def matching(rows, where):
    """The rows that an SQL condition selects."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    if not (rows and where):
        return rows
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t ({', '.join(f'`{name}`' for name in names)})")
        cells = [
            [v if not isinstance(v := row.get(n), dict) else "" for n in names] for row in rows
        ]
        database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(names))})", cells)
        return [rows[n - 1] for (n,) in database.execute(f"SELECT rowid FROM t WHERE {where}")]


class Socrata(StandIn):
    """Unordered unless asked, 1,000 rows unless asked, numbers as text, nulls left out."""

    path = "/Public-Safety/Incidents/abcd-1234/about_data"
    edition = 0
    """Raise it to replace the dataset, which gives every row a new ``:id``."""
    columns = (
        ("case_number", "Case Number", "text", lambda r: r["case"]),
        ("date_rptd", "Reported", "calendar_date", lambda r: f"{r['when'] + timedelta(40):%FT%T}"),
        ("date_occ", "Occurred", "calendar_date", lambda r: f"{r['when']:%FT%T}.000"),
        ("primary_type", "Primary Type", "text", lambda r: r["kind"]),
        ("vict_sex", "Vict Sex", "text", lambda r: "X"),
        ("cmpr", "Victim Race", "text", lambda r: "X"),
        ("spot", "Spot", "point", lambda r: _point(r)),
    )

    def answer(self, request):
        if request.path.startswith("/api/views/"):
            keys = ("fieldName", "name", "dataTypeName")
            return Reply({"columns": [dict(zip(keys, c, strict=False)) for c in self.columns]})
        if request.body is None:
            query = {name[1:]: value for name, value in request.query.items()}
            return self._rows(**query)
        if "X-App-Token" not in request.headers:
            return Reply({"message": "Authentication required"}, 403)
        clauses = r"SELECT (.*?)(?: WHERE (.*?))?(?: ORDER BY (.*))?"
        size, number = (request.body["page"][key] for key in ("pageSize", "pageNumber"))
        query = re.fullmatch(clauses, request.body["query"]).groups()
        return self._rows(*query, size, (number - 1) * size)

    def _rows(self, select, where=None, order=None, limit=1000, offset=0):
        rows = [
            {":id": f"row-{random.Random(f'{self.edition}{sorted(record.items())}').random()}"}
            | {name: value(record) for name, _, _, value in self.columns}
            for record in self.records
        ]
        try:
            rows = matching(rows, where)
        except sqlite3.Error as error:
            return Reply({"message": f"Invalid SoQL query: {error}"}, 400)
        if select.startswith("count"):
            return Reply([{"n": str(len(rows))}])
        random.Random(len(self.requests)).shuffle(rows)
        if order == ":id":
            rows.sort(key=lambda row: row[":id"])
        names = select.replace("`", "").split(", ")
        page = rows[int(offset) :][: int(limit)]
        return Reply([{name: row[name] for name in names if row[name] is not None} for row in page])


class ArcGis(StandIn):
    """Replies capped at ``cap``, errors inside HTTP 200, UTC milliseconds, web Mercator."""

    path = "/arcgis/rest/services/Incidents/FeatureServer/0"
    cap, pagination, token, unknown_zone, empty_page = 40, True, None, False, False
    hours_behind_utc = 6
    layers = ("Incidents",)
    fields = (
        {"name": "OBJECTID", "type": "esriFieldTypeOID"},
        {"name": "CASE_NO", "type": "esriFieldTypeString"},
        {"name": "OCCURRED", "type": "esriFieldTypeDate"},
        {"name": "OFFENSE", "type": "esriFieldTypeSmallInteger", "domain": {"codedValues": [
            {"code": len(name), "name": name} for name in ("THEFT", "BURGLARY", "ASSAULT")]}},
        {"name": "VICTIM_AGE", "type": "esriFieldTypeInteger"},
    )  # fmt: skip

    def answer(self, request):
        sent = request.headers.get("X-Esri-Authorization")
        if self.token and sent != f"Bearer {self.token}":
            code, message = (498, f"Invalid token {sent}") if sent else (499, "Token Required")
            return Reply({"error": {"code": code, "message": message, "details": []}})
        if request.path.endswith("Server"):
            return Reply(
                {"layers": [{"id": n, "name": name} for n, name in enumerate(self.layers)]}
            )
        if request.path.endswith("/query"):
            return Reply(self._query(request.query))
        return Reply(
            {
                "name": self.layers[0],
                "fields": self.fields,
                "geometryType": "esriGeometryPoint",
                "maxRecordCount": self.cap,
                "advancedQueryCapabilities": {"supportsPagination": self.pagination},
                "datesInUnknownTimezone": self.unknown_zone,
            }
        )

    def _query(self, query):
        rows = [
            {
                "OBJECTID": 3 * n + 1,
                "CASE_NO": r["case"],
                "OFFENSE": len(r["kind"]),
                "VICTIM_AGE": 30,
            }
            | {"OCCURRED": _epoch(r["when"] + timedelta(hours=self.hours_behind_utc))}
            | {"x": r["lon"], "y": r["lat"]}
            for n, r in enumerate(self.records)
        ]
        where = re.sub(
            "TIMESTAMP '(.*?)'", lambda m: str(_epoch(datetime.fromisoformat(m[1]))), query["where"]
        )
        rows = matching(rows, where)
        if query.get("returnCountOnly"):
            return {"count": len(rows)}
        if query.get("orderByFields") != "OBJECTID":
            random.Random(len(self.requests)).shuffle(rows)
        if query.get("returnIdsOnly"):
            return {"objectIds": [row["OBJECTID"] for row in rows] or None}
        if "resultOffset" in query and not self.pagination:
            return {"error": {"code": 400, "message": "Pagination is not supported."}}
        if self.empty_page:  # What is filtered out after paging leaves holes.
            rows[self.cap : self.cap] = [None] * self.cap
        rows = rows[int(query.get("resultOffset", 0)) :]
        size = min(int(query.get("resultRecordCount", self.cap)), self.cap)
        scale = 1 if query.get("outSR") == "4326" else 111_320
        features = [
            {"attributes": {name: row[name] for name in query["outFields"].split(",")}}
            | ({"geometry": {"x": row["x"] * scale, "y": row["y"] * scale}} if row["x"] else {})
            for row in filter(None, rows[:size])
        ]
        return {"features": features} | ({"exceededTransferLimit": True} if rows[size:] else {})


class Open311(StandIn):
    """At most 90 days and ``cap`` requests a query, newest first, with no sign of being cut off."""

    path = "/open311/v2/requests.json"
    cap, page_size, paging, dates = 1000, 1000, "ignored", "exact"

    def answer(self, request):
        query = request.query
        rows = sorted(self.records, key=lambda record: record["when"], reverse=True)
        if "start_date" in query and self.dates != "ignored":
            start, end = (datetime.fromisoformat(query[key]) for key in ("start_date", "end_date"))
            if end - start > timedelta(90):
                return Reply([{"code": 400, "description": "Ask for at most 90 days"}], 400)
            if self.dates == "whole days":
                start = start.replace(hour=0, minute=0, second=0)
                end = end.replace(hour=23, minute=59, second=59)
            low, high = (t.replace(tzinfo=None) - timedelta(hours=6) for t in (start, end))
            rows = [record for record in rows if low <= record["when"] <= high]
        if "page" in query and self.paging == "refused":
            return Reply([{"code": 400, "description": "Unknown parameter"}], 400)
        page = 1 if self.paging == "ignored" else int(query.get("page", 1))
        rows = rows[: self.cap][(page - 1) * self.page_size :][: self.page_size]
        if self.paging == "404 past the end" and page > 1 and not rows:
            return Reply(status=404)
        return Reply(
            [
                {
                    "token" if r.get("pending") else "service_request_id": r["case"],
                    "requested_datetime": f"{r['when']:%FT%T}-06:00",
                    "service_name": r["kind"],
                    "description": r.get("text", f"There was a {r['kind'].lower()} at my door."),
                }
                | ({"long": r["lon"], "lat": r["lat"]} if r["lon"] else {})
                for r in rows
            ]
        )


def _point(record):
    return record["lon"] and {"type": "Point", "coordinates": [record["lon"], record["lat"]]}


def _epoch(moment):
    return int(moment.replace(tzinfo=UTC).timestamp() * 1000)
