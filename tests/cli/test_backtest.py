import json

import pandas as pd
import pytest

from crowdhawkes import Settings, backtest, example_city, read_reports
from tests.cli.shell import crowdhawkes


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("reports") / "reports.csv"
    table = example_city().table[["time", "lon", "lat", "category"]].head(3_000)
    table.drop(range(500, 1_000)).to_csv(path, index=False)
    return path


def test_json_and_the_saved_table_match_the_python_api(file, tmp_path):
    options = ["--test-days", 10, "--coverage", 0.05, "--cell-size", 300]
    done = crowdhawkes("backtest", file, *options, "--json", "--out", tmp_path / "results.csv")
    results = pd.DataFrame(json.loads(done.stdout)["results"])
    expected = backtest(read_reports(file), Settings(cell_size=300), 10, 0.05).results
    assert set(results["model"]) == {"online", "paper", "offline", "counts", "kde"}
    for table in (results, pd.read_csv(tmp_path / "results.csv")):
        pd.testing.assert_frame_equal(table, expected, check_dtype=False)
    assert "Records seem to be missing in 1 period" in done.stderr


def test_without_places_the_table_is_of_log_likelihoods(file):
    printed = crowdhawkes("backtest", file, "--time-only").stdout
    assert printed.startswith("Log-likelihood per report")
    assert "All topics" in printed


def test_a_test_period_longer_than_the_file_exits_2(file):
    done = crowdhawkes("backtest", file, "--test-days", 180)
    assert (done.returncode, done.stdout) == (2, "")
    assert "nothing to learn from" in done.stderr
