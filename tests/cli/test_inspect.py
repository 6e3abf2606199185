import json

import pytest
from typer.testing import CliRunner

from crowdhawkes.cli import app
from crowdhawkes.errors import InputError
from tests.reports.samples import tidy


def inspect(*arguments):
    return CliRunner().invoke(app, ["inspect", *map(str, arguments)], catch_exceptions=False).stdout


@pytest.fixture
def file(tmp_path):
    reports = tidy()
    reports.loc[:3, ["lon", "lat"]] = 0
    reports.to_csv(path := tmp_path / "reports.csv", index=False)
    return path


def test_json_accounts_for_every_row(file):
    summary, used = json.loads(inspect(file, "--json")), tidy()[4:]
    assert (summary["rows_read"], summary["rows_used"]) == (40, 36)
    assert summary["skipped"] == {"placeholder coordinates, such as 0/0": 4}
    assert summary["first"] == used["time"].min().isoformat()
    assert summary["median_lat"] == pytest.approx(used["lat"].median())
    assert summary["columns"]["category"] == "category"


def test_people_are_told_the_same_in_words(file):
    assert "10% of the rows were skipped" in inspect(file)
    assert "No places" in inspect(file, "--time-only")


def test_real_exports_give_what_is_expected_of_them(real_data):
    exports = json.loads((real_data / "exports" / "expected.json").read_text())
    assert exports
    for name, expected in exports.items():
        arguments = (real_data / "exports" / name, "--json", *expected.pop("options"))
        if "refused" in expected:
            with pytest.raises(InputError, match=expected["refused"]):
                inspect(*arguments)
        else:
            summary = json.loads(inspect(*arguments))
            assert {key: summary[key] for key in expected} == pytest.approx(expected, abs=6e-5), (
                name
            )
