import pandas as pd
import pytest
from typer.testing import CliRunner

from crowdhawkes.cli import app
from crowdhawkes.errors import InputError
from crowdhawkes.reports.portals.presets import presets
from crowdhawkes.reports.read import read_reports
from tests.stand_ins import ArcGis, Open311, Socrata, incidents

RECORDS = incidents(40, first="2024-01-05")


def fetch(*arguments, **options):
    return CliRunner().invoke(app, ["fetch", *map(str, arguments)], **options)


@pytest.mark.parametrize("extension", ["csv", "parquet"])
@pytest.mark.parametrize("kind", [Socrata, ArcGis, Open311])
def test_the_saved_file_is_read_back_with_no_options(tmp_path, kind, extension):
    out = tmp_path / f"reports.{extension}"
    with kind(RECORDS) as portal:
        done = fetch(portal.address, "--end", "2024-02-01", "--out", out)
    assert "Wrote 40 rows" in done.stderr
    assert read_reports(out).table[["time", "lon", "lat", "category"]].to_numpy().tolist() == [
        [r["when"], r["lon"], r["lat"], r["kind"]] for r in RECORDS
    ]


def test_coordinates_that_a_portal_sends_as_text_survive_in_csv(tmp_path):
    axes = [(axis, axis, "text", lambda r, axis=axis: str(r[axis])) for axis in ("lon", "lat")]
    with Socrata(RECORDS, columns=[Socrata.columns[2], *axes]) as portal:
        fetch(portal.address, "--end", "2024-02-01", "--out", tmp_path / "reports.csv")
    assert sorted(pd.read_csv(tmp_path / "reports.csv")["lon"]) == sorted(r["lon"] for r in RECORDS)


def test_a_residents_formula_stays_text():
    with Open311([RECORDS[0] | {"text": "=1+1"}]) as portal:
        assert "'=1+1" in fetch(portal.address, "--end", "2024-02-01").stdout


def test_the_token_can_come_from_the_environment():
    with ArcGis(RECORDS, token="s3cret") as portal:
        done = fetch(
            portal.address, "--end", "2024-02-01", env={"CROWDHAWKES_PORTAL_TOKEN": "s3cret"}
        )
    assert len(done.stdout.splitlines()) == 41


@pytest.mark.parametrize("out", ["reports.xls", "nowhere/reports.csv"])
def test_a_file_that_cannot_be_written_is_refused_before_the_download(tmp_path, out):
    with Socrata(RECORDS) as portal:
        assert isinstance(fetch(portal.address, "--out", tmp_path / out).exception, InputError)
    assert portal.requests == []


def test_the_help_names_every_preset():
    assert all(name in fetch("--help", env={"COLUMNS": "300"}).stdout for name in presets())
