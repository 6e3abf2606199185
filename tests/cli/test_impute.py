import json

import pandas as pd
import xarray as xr
from typer.testing import CliRunner

from crowdhawkes import example_city
from crowdhawkes.cli import app


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def test_impute_gives_each_gap_in_json_and_saves_samples_and_draws(tmp_path):
    file, samples, draws = (tmp_path / name for name in ("in.csv", "out.csv", "draws.nc"))
    table = example_city().table[["time", "category"]][:12_000:8]
    table[table["time"].dt.month != 3].to_csv(file, index=False)
    gaps = ["--gap", "2024-03-01", "2024-04-01", "--gap", "2023-12-25", "2024-01-01"]
    done = run(
        "impute", file, *gaps, "--effort", 0.005, "--json", "--out", samples, "--draws", draws
    )
    result = json.loads(done.stdout)
    before, march = result["gaps"]
    assert (before["start"], march["end"]) == ("2023-12-25T00:00:00", "2024-04-01T00:00:00")
    assert march["q05"] < (table["time"].dt.month == 3).sum() < march["q95"]
    assert {"mean", "r_hat", "ess"} <= set(result["parameters"]["branching_ratio"])
    assert result["diagnostics"]["verdict"] in done.stderr
    assert list(pd.read_csv(samples)) == ["sample", "time", "topic"]
    with xr.open_datatree(draws) as tree:
        assert tree["posterior"].sizes["gap"] == 2


def test_validate_runs_every_model_and_gives_a_verdict():
    done = run("validate", "--datasets", 2)
    assert done.exit_code == 0
    assert all(word in done.stdout for word in ("temporal", "marked", "space-time", "Passed"))
