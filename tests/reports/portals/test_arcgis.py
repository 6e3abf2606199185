import pytest

from crowdhawkes.errors import InputError
from tests.stand_ins import ArcGis, Reply, incidents

RECORDS = incidents(130, first="2024-01-01")


@pytest.mark.parametrize(
    "habits",
    [
        {},
        {"pagination": False},
        {"empty_page": True},
        {"unknown_zone": True, "hours_behind_utc": 0},
    ],
    ids=str,
)
def test_every_row_comes_once_in_degrees_and_local_time_with_codes_named(fetch, habits):
    with ArcGis(RECORDS, **habits) as server:
        rows, reports = fetch(server.address)
    assert "VICTIM_AGE" not in f"{list(rows)} {server.requests}"
    assert reports.table[["time", "lon", "lat", "category"]].to_numpy().tolist() == [
        [r["when"], r["lon"], r["lat"], r["kind"]] for r in RECORDS
    ]


def test_dates_are_chosen_by_the_citys_clock_and_not_by_utc(fetch):
    with ArcGis(incidents(120, first="2024-01-01", minutes=60)) as server:
        _, reports = fetch(server.address, "2024-01-03", "2024-01-04")
    assert reports.table["time"].dt.strftime("%d %H").tolist() == [f"03 {h:02}" for h in range(24)]


def test_dates_without_times_do_not_slip_to_the_evening_before(fetch):
    records = incidents(20, minutes=1440)
    with ArcGis(records, hours_behind_utc=0) as server:
        _, reports = fetch(server.address)
    assert reports.table["time"].tolist() == [record["when"] for record in records]


def test_features_without_geometry_are_counted_by_the_reader(fetch):
    with ArcGis([*RECORDS[:20], RECORDS[20] | {"lon": None}]) as server:
        _, reports = fetch(server.address)
    assert (len(reports), sum(reports.skipped.values())) == (20, 1)


@pytest.mark.parametrize(("token", "message"), [(None, "499.*needs a token"), ("s3cret", "498")])
def test_errors_inside_http_200_are_errors_and_do_not_repeat_the_token(fetch, token, message):
    with (
        ArcGis(RECORDS, token="right") as server,
        pytest.raises(InputError, match=message) as error,
    ):
        fetch(server.address, token=token)
    assert "s3cret" not in str(error.value)


def test_a_token_in_the_address_is_moved_out_of_it(fetch):
    with ArcGis(RECORDS, token="s3cret") as server:
        rows, _ = fetch(f"{server.address}/query?where=OFFENSE=5&token=s3cret&f=geojson")
    assert set(rows["OFFENSE"]) == {"THEFT"}
    assert "s3cret" not in f"{rows.attrs} {[request.query for request in server.requests]}"


def test_a_busy_server_that_says_so_inside_http_200_is_asked_again(fetch):
    busy = Reply({"error": {"code": 503, "message": "Wait timeout"}})
    with ArcGis(RECORDS, first=[busy]) as server:
        assert len(fetch(server.address)[0]) == len(RECORDS)


def test_a_service_with_one_layer_needs_no_number_and_others_are_listed(fetch):
    with ArcGis(RECORDS) as server:
        assert len(fetch(server.address.removesuffix("/0"))[0]) == len(RECORDS)
        server.layers = ("Incidents", "Beats")
        with pytest.raises(InputError, match=r"/0 \(Incidents\), /1 \(Beats\)"):
            fetch(server.address.removesuffix("/0"))


def test_a_server_that_always_promises_more_is_not_asked_for_ever(fetch):
    class Endless(ArcGis):
        def _query(self, query):
            return super()._query(query) | {"exceededTransferLimit": True}

    with Endless(RECORDS) as server:
        assert len(fetch(server.address)[0]) == len(RECORDS)
