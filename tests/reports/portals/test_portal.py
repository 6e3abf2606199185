from datetime import date

import pytest

from crowdhawkes.errors import InputError
from crowdhawkes.reports.portals import portal
from tests.stand_ins import ArcGis, Open311, Socrata, incidents


@pytest.mark.parametrize(
    "address",
    [
        "",
        "springfield",
        "https://portal.test/?token=s3cret",
        "file:///d/abcd-1234",
        "http://[x/",
        "https://portal.test:99999/d/abcd-1234",
    ],
)
def test_an_unknown_address_is_explained_and_not_repeated(fetch, address):
    with pytest.raises(InputError, match=r"not the address of a dataset.*chicago") as error:
        fetch(address)
    assert "s3cret" not in str(error.value)


@pytest.mark.parametrize("kind", [Socrata, ArcGis, Open311])
def test_progress_rises_to_one(kind):
    shares = []
    with kind(incidents(90)) as server, portal.connect(server.address) as dataset:
        dataset.fetch(date(2024, 1, 1), date(2024, 6, 1), shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1


@pytest.mark.parametrize("kind", [Socrata, ArcGis, Open311])
def test_dates_with_no_rows_are_named(fetch, kind):
    with (
        kind(incidents(9)) as server,
        pytest.raises(InputError, match="2023-01-01 through 2023-01-31"),
    ):
        fetch(server.address, "2023-01-01", "2023-02-01")


def test_too_many_rows_are_refused_before_any_is_downloaded(fetch, monkeypatch):
    monkeypatch.setattr(portal, "MAX_ROWS", 50)
    with Socrata(incidents(60)) as server, pytest.raises(InputError, match="limit of 50 rows"):
        fetch(server.address)
    assert server.requests[-1].query["$select"].startswith("count")


def test_a_download_stops_at_the_limit_on_bytes(fetch, monkeypatch):
    monkeypatch.setattr(portal, "MAX_BYTES", 8_000)
    with ArcGis(incidents(400)) as server, pytest.raises(InputError, match="Choose fewer dates"):
        fetch(server.address)
    assert len(server.requests) < 7


def test_dates_must_run_forwards(fetch):
    with Socrata(incidents(9)) as server, pytest.raises(InputError, match="forwards"):
        fetch(server.address, "2024-03-02", "2024-03-01")
