from dataclasses import replace

import pytest

from crowdhawkes.errors import InputError
from crowdhawkes.reports.portals import socrata
from crowdhawkes.reports.portals.presets import presets
from crowdhawkes.settings import Settings
from tests.stand_ins import Socrata, incidents

RECORDS = incidents(130)
CASES = [record["case"] for record in RECORDS]


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(socrata, "PAGE_ROWS", 50)


def once_on_the_second_page(server, change):
    def check(request):
        if request.query.get("$offset") == "50":
            server.before_answering = lambda request: None
            change()

    server.before_answering = check


def test_every_row_comes_once_at_its_local_time_of_occurrence_and_place(fetch):
    with Socrata(RECORDS) as server:
        rows, reports = fetch(server.address)
    assert sorted(rows["case_number"]) == CASES
    assert reports.table[["time", "lon", "lat", "category"]].to_numpy().tolist() == [
        [r["when"], r["lon"], r["lat"], r["kind"]] for r in RECORDS
    ]


def test_it_gets_past_the_default_of_a_thousand_rows(fetch, monkeypatch):
    monkeypatch.setattr(socrata, "PAGE_ROWS", 2000)
    with Socrata(incidents(1100)) as server:
        assert len(fetch(server.address)[0]) == 1100


def test_the_start_date_is_included_and_the_end_date_is_not(fetch):
    with Socrata(incidents(40, minutes=360)) as server:
        _, reports = fetch(server.address, "2024-03-03", "2024-03-05")
    assert [str(time) for time in reports.table["time"].iloc[[0, -1]]] == [
        "2024-03-03 00:00:00",
        "2024-03-04 18:00:00",
    ]


def test_rows_with_fields_left_out_are_kept_for_the_reader_to_count(fetch):
    with Socrata([r | {"lon": None} for r in RECORDS[:7]] + RECORDS[7:]) as server:
        _, reports = fetch(server.address)
    assert (len(reports), sum(reports.skipped.values())) == (123, 7)


def test_demographic_columns_are_not_asked_for_even_under_obscure_names(fetch):
    with Socrata(RECORDS) as server:
        rows, _ = fetch(server.address)
    assert list(rows) == ["case_number", "date_rptd", "date_occ", "primary_type", "spot"]
    assert not any(name in str(server.requests) for name in ("vict_sex", "cmpr"))


@pytest.mark.parametrize(
    "path", ["/d/abcd-1234", "/resource/abcd-1234.csv", "/api/v3/views/abcd-1234/query.json"]
)
def test_any_address_of_the_dataset_works_without_a_token(fetch, path):
    with Socrata(RECORDS[:9]) as server:
        assert len(fetch(server.origin + path)[0]) == 9


def test_version_3_is_used_with_a_token_and_counts_pages_from_one(fetch):
    with Socrata(RECORDS) as server:
        rows, _ = fetch(f"{server.origin}/api/v3/views/abcd-1234/query.json", token="t0ken")
    assert sorted(rows["case_number"]) == CASES
    assert all(request.body for request in server.requests[1:])


@pytest.mark.parametrize("query", ["primary_type=THEFT", "$where=primary_type = 'THEFT' OR 1 = 0"])
def test_a_filter_in_the_address_is_honoured(fetch, query):
    with Socrata(RECORDS) as server:
        rows, _ = fetch(f"{server.address}?{query}")
    assert len(rows) == sum(record["kind"] == "THEFT" for record in RECORDS)


def test_the_portals_reason_for_a_refusal_is_passed_on(fetch):
    with Socrata(RECORDS) as server, pytest.raises(InputError, match=r"400.*no such column: x"):
        fetch(f"{server.address}?$where=x = 1")


def test_a_dataset_replaced_during_the_download_is_not_returned_jumbled(fetch):
    with Socrata(RECORDS) as server:
        once_on_the_second_page(server, lambda: setattr(server, "edition", 1))
        with pytest.raises(InputError, match="replaced"):
            fetch(server.address)


def test_no_row_is_lost_when_one_is_deleted_during_the_download(fetch):
    with Socrata(RECORDS) as server:
        deleted = fetch(server.address)[0]["case_number"][20]
        once_on_the_second_page(server, lambda: server.records.pop(CASES.index(deleted)))
        rows, _ = fetch(server.address)
    assert set(CASES) - set(rows["case_number"]) == {deleted}


def test_dates_that_the_portal_cannot_search_are_chosen_here(fetch):
    columns = [("day", "Day", "text", lambda r: f"{r['when']:%m/%d/%Y}"), Socrata.columns[-1]]
    with Socrata(incidents(40, minutes=1440), columns=columns) as server:
        rows, _ = fetch(server.address, "2024-03-12", "2024-03-15")
    assert sorted(rows["day"]) == ["03/12/2024", "03/13/2024", "03/14/2024"]


def test_another_column_of_dates_can_be_named(fetch):
    settings = Settings().change(time="date_rptd")
    with Socrata(incidents(9, minutes=1440)) as server:
        rows, _ = fetch(server.address, "2024-04-10", "2024-04-12", settings=settings)
    assert sorted(rows["case_number"]) == CASES[:2]


PRESET_FIELDS = {
    "id": lambda r: r["case"],
    "date": lambda r: f"{r['when']:%F} 00:00:00.0000000",
    "time": lambda r: f"{r['when']:%H%M}",
    "lon": lambda r: str(r["lon"]),
    "lat": lambda r: str(r["lat"]),
    "point": lambda r: {"latitude": str(r["lat"]), "longitude": str(r["lon"])},
    "category": lambda r: r["kind"],
    "narrative": lambda r: "UNK SUSP TOOK PROPERTY",
    "address": lambda r: "100 MAIN ST",
}


@pytest.mark.parametrize("name", presets())
def test_a_preset_takes_only_its_fields_and_each_is_recognised(fetch, monkeypatch, name):
    preset = presets()[name]
    assert socrata.PATH.fullmatch(preset.address)
    fields = [(own, own, "text", PRESET_FIELDS[plain]) for own, plain in preset.columns.items()]
    with Socrata(RECORDS, columns=[*fields, ("officer", "Officer", "text", str)]) as server:
        monkeypatch.setitem(presets(), name, replace(preset, address=server.address))
        rows, reports = fetch(name.replace("-", " ").title())
    assert set(rows) == {"id", *filter(None, dict(reports.columns).values())}
    assert len(reports) == len(RECORDS)
    assert "$where" in server.requests[-1].query
