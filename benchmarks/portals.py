"""The client's own CPU time for a Socrata download, and how fast JSON Lines are followed.

The portal is a stand-in on loopback. The peer is sodapy, if it is installed.
"""

import io
import json
import tempfile
import time
from datetime import date
from importlib.util import find_spec

import pandas as pd
import requests

from benchmarks.measure import show, timed
from crowdhawkes.example.city import example_city, example_settings
from crowdhawkes.live.draft import Draft
from crowdhawkes.live.follow import catch_up, open_feed
from crowdhawkes.reports.portals.portal import connect
from crowdhawkes.reports.portals.socrata import PAGE_ROWS
from tests.stand_ins import Reply, StandIn


class Prepared(StandIn):
    path = "/d/abcd-1234"

    def answer(self, request):
        if request.path.startswith("/api/views/"):
            return Reply({"columns": [{"fieldName": name} for name in self.records[0]]})
        if request.query.get("$select", "").startswith("count"):
            return Reply([{"n": len(self.records)}])
        start, size = int(request.query["$offset"]), int(request.query["$limit"])
        if (start, size) not in self.pages:
            self.pages[start, size] = json.dumps(self.records[start : start + size]).encode()
        return Reply(self.pages[start, size])


def ours(portal: Prepared) -> pd.DataFrame:
    with connect(portal.address) as dataset:
        return dataset.fetch(date(2024, 1, 1), date(2026, 1, 1))


def sodapy(portal: Prepared) -> pd.DataFrame:
    from sodapy import Socrata

    plain = {"prefix": "http://", "adapter": requests.adapters.HTTPAdapter()}
    with Socrata(portal.origin.removeprefix("http://"), "none", session_adapter=plain) as client:
        return pd.DataFrame.from_records(client.get_all("abcd-1234", limit=PAGE_ROWS, order=":id"))


def follow(lines: bytes) -> None:
    with tempfile.TemporaryDirectory() as home:
        store = Draft.of(example_settings()).create(home)
        with open_feed(store, io.BytesIO(lines), store.plan.settings) as feed:
            assert sum(update.added.added for update in catch_up(store, feed, 366))


def main() -> None:
    table = example_city().table.rename(columns={"row": "id"}).astype(str)
    for count in (3_000, 300_000):
        rows = table.sample(count, replace=True, random_state=0).to_dict("records")
        records = [row | {":id": f"row-{number}"} for number, row in enumerate(rows)]
        with Prepared(records, pages={}) as portal:
            for client in [ours, sodapy] if find_spec("sodapy") else [ours]:
                seconds = timed(lambda: client(portal), clock=time.thread_time)  # noqa: B023
                show(f"Socrata, {count:,} rows: {client.__name__}", seconds, "CPU s")
    lines = table.to_json(orient="records", lines=True).encode()
    seconds = timed(lambda: follow(lines), repeats=2, clock=time.process_time)
    show("JSON Lines with text into a new live model", len(table) / seconds, "reports/CPU s")


if __name__ == "__main__":
    main()
