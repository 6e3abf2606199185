import io
import json

import numpy as np
import pandas as pd
import pytest

from crowdhawkes import Replay, Settings, example_city, read_reports
from tests.cli.shell import crowdhawkes

COLUMNS = ["topic", "cell", "west", "south", "east", "north", "expected"]


@pytest.fixture(scope="module")
def small_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("reports") / "reports.csv"
    example_city().table.drop(columns="row").head(2_000).to_csv(path, index=False)
    return path


def test_saved_settings_make_the_command_match_the_page(small_file, tmp_path):
    settings = Settings(by="category", cell_size=300, names={"Noise": "Racket"})
    settings.save(tmp_path / "settings.json")
    done = crowdhawkes(
        "forecast", small_file, "--settings", tmp_path / "settings.json", "--days", 7
    )
    table = pd.read_csv(io.StringIO(done.stdout))
    replay = Replay(read_reports(small_file), settings)
    assert list(table) == COLUMNS
    assert "Racket" in set(table["topic"])
    np.testing.assert_allclose(
        table["expected"], replay.forecast(replay.end_day, 7).expected.ravel(), 1e-4
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["no-such-file.csv"], "no-such-file.csv"),
        (["--cell-size", "1"], "cell_size"),
        (["--settings", "no-such-settings.json"], "no-such-settings.json"),
        (["--start", "1999-01-01"], "nothing to learn from"),
    ],
)
def test_a_mistake_exits_2_with_its_cause_and_no_result(arguments, cause):
    done = crowdhawkes("forecast", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(("city", "topics"), [("uchicago_narratives", 11), ("st_louis", 21)])
def test_a_real_city_runs_through_the_commands_with_no_options(real_data, tmp_path, city, topics):
    file = real_data / "cities" / f"{city}.parquet"
    summary = json.loads(crowdhawkes("inspect", file, "--json").stdout)
    assert summary["rows_used"] + sum(summary["skipped"].values()) == summary["rows_read"]
    crowdhawkes("topics", file, "--out", tmp_path / "topics.csv").check_returncode()
    assert len(pd.read_csv(tmp_path / "topics.csv")) == summary["rows_used"]
    crowdhawkes("forecast", file, "--out", tmp_path / "forecast.csv").check_returncode()
    table = pd.read_csv(tmp_path / "forecast.csv")
    times = pd.read_parquet(file)["time"]
    lately = (times > times.max() - pd.Timedelta(days=60)).sum() / 60
    assert table["topic"].nunique() == topics
    assert table["expected"].sum() == pytest.approx(lately, rel=0.4)


def test_results_are_utf8_whatever_the_pipes_own_encoding(small_file, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = crowdhawkes("forecast", small_file, "--time-only", "--seed-words", "Vélos: bicycle")
    assert "Vélos" in done.stdout


def test_a_result_is_never_saved_over_its_input(small_file, tmp_path):
    before = small_file.read_bytes()
    (link := tmp_path / "same.csv").symlink_to(small_file)
    for command, option in (("topics", "--out"), ("briefing", "--changes")):
        done = crowdhawkes(command, small_file, option, link)
        assert (done.returncode, "also an input" in done.stderr) == (2, True)
    assert small_file.read_bytes() == before


def test_a_forecast_soon_after_an_unconfirmed_outage_says_so(tmp_path):
    done = crowdhawkes("forecast", "--start", "2025-03-06", "--out", tmp_path / "a.csv")
    assert "missing from 10 February 2025 to 2 March 2025" in done.stderr
