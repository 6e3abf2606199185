from datetime import date, datetime, timedelta

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdhawkes.errors import InputError
from crowdhawkes.reports.portals.open311 import Open311 as Client
from crowdhawkes.reports.portals.service import Span
from tests.stand_ins import Open311, Request, incidents

RECORDS = incidents(260, first="2024-01-01", minutes=290)
YEAR = ("2023-06-01", "2024-06-01")


@pytest.mark.parametrize(
    "habits",
    [
        {},
        {"cap": 50},
        {"cap": 50, "paging": "refused"},
        {"cap": 50, "dates": "whole days"},
        {"page_size": 50, "paging": "works"},
        {"page_size": 50, "paging": "404 past the end"},
        {"page_size": 50, "paging": "works", "cap": 100},
    ],
    ids=str,
)
def test_every_request_comes_once_however_the_server_cuts_replies_off(fetch, habits):
    with Open311(RECORDS, **habits) as server:
        _, reports = fetch(server.address, *YEAR)
    assert reports.table[["time", "lon", "lat", "category"]].to_numpy().tolist() == [
        [r["when"], r["lon"], r["lat"], r["kind"]] for r in RECORDS
    ]
    assert reports.columns.text == "description"
    assert len(server.requests) < 60


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.integers(0, 200 * 86_400), st.integers(1, 45)),
        max_size=5,
        unique_by=lambda burst: burst[0] // 100,
    )
)
def test_bursts_of_requests_are_read_whole(bursts):
    first = datetime(2024, 1, 1)
    times = [
        first + timedelta(seconds=at // 100 * 100) for at, count in bursts for _ in range(count)
    ]
    server = Open311(
        [RECORDS[0] | {"case": str(n), "when": t} for n, t in enumerate(times)], cap=50
    )

    class Direct:
        def ask(self, path, shape, query):
            return server.answer(Request(path, query, {}, None)).body

    pages = Client(Direct(), httpx.URL(server.path)).pages(Span("", first.date(), date(2025, 1, 1)))
    assert sorted(int(n) for page in pages for n in page.rows.index) == list(range(len(times)))


def test_requests_without_a_place_or_with_broken_text_do_not_stop_the_rest(fetch):
    odd = [RECORDS[0] | {"lon": None}, RECORDS[1] | {"text": "cut off \ud83d"}]
    with Open311(odd + RECORDS[2:9]) as server:
        _, reports = fetch(server.address, *YEAR)
    assert (len(reports), reports.rows_read, reports.table["text"][0]) == (8, 9, "cut off ?")


def test_a_request_still_being_filed_does_not_make_a_full_reply_look_whole(fetch):
    with Open311([*RECORDS[:-1], RECORDS[-1] | {"pending": True}], cap=50) as server:
        assert len(fetch(server.address, *YEAR)[0]) == len(RECORDS) - 1


def test_the_jurisdiction_goes_with_every_request(fetch):
    with Open311(RECORDS[:9]) as server:
        fetch(f"{server.origin}/open311/v2/?jurisdiction_id=town&api_key=k", *YEAR)
    assert {
        (r.path, r.query["jurisdiction_id"], "api_key" in r.query) for r in server.requests
    } == {(server.path, "town", False)}


@pytest.mark.parametrize(
    ("server", "message"),
    [
        (Open311(RECORDS, dates="ignored"), "ignores the dates"),
        (Open311(incidents(60, minutes=0), cap=50), "more requests at 2024-03-01T0.* than it will"),
    ],
)
def test_a_server_that_cannot_be_read_whole_is_refused(fetch, server, message):
    with server, pytest.raises(InputError, match=message):
        fetch(server.address, *YEAR)
