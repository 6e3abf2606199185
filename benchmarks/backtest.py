"""The four-city table of docs/accuracy.md, and how long a full backtest takes."""

import subprocess
import sys

import numpy as np
import pandas as pd

from benchmarks.measure import city, show, timed
from crowdhawkes import Settings, backtest, read_reports
from crowdhawkes.settings import OTHER

TEST_DAYS = {
    "st_louis": 180,
    "west_los_angeles": 160,
    "portland": 91,
    "new_york_vehicle_theft": 180,
}
COMMONEST = 6


def measure(name):
    """Ratios of PAI to the offline model's on cells, and log-likelihoods less its, per report."""
    reports, settings = read_reports(city(name)), Settings(by="category")
    result = backtest(reports, settings, TEST_DAYS[name], boxes=["online", "offline"])
    names, training = result.trial.names, result.trial.events.between(end=result.trial.steps[0, 0])
    sizes = pd.Series(np.bincount(training.topic, minlength=len(names)), names)
    if len(names) > COMMONEST:  # Otherwise "Other" is the publisher's own category.
        sizes = sizes.drop(OTHER)
    rows = result.results.set_index(["topic", "model"]).unstack("model")
    rows = rows.loc[sizes[sizes > 0].nlargest(COMMONEST).index]
    offline = rows["pai", "offline"]
    ratios = {model: (rows["pai", model] / offline).mean() for model in result.models}
    for model in ("online", "offline"):
        ratios[f"{model}, with boxes"] = (rows["box_pai", model] / offline).mean()
    overall = result.overall.set_index("model")
    likelihood = overall["log_likelihood"] / overall["reports"]
    for rival in ("offline", "counts", "kde"):
        lead = result.compare(rival, pooled=True).iloc[0]
        print(
            f"{name}, all topics: PAI {overall.loc['online', 'pai']:.2f}, ahead of {rival} by "
            f"{lead['difference']:.2f} ({lead['low']:.2f} to {lead['high']:.2f}): {lead['verdict']}"
        )
    return pd.Series(ratios), likelihood - likelihood["offline"]


if __name__ == "__main__":
    tables = zip(*map(measure, TEST_DAYS), strict=True)
    ratios, likelihoods = (pd.concat(table, axis=1, keys=TEST_DAYS) for table in tables)
    ratios["geometric mean"] = np.exp(np.log(ratios).mean(axis=1))
    print(f"\nPAI ÷ offline's\n{ratios.round(3).to_string()}")
    print(f"\nLog-likelihood per report, less offline's\n{likelihoods.round(3).to_string()}\n")
    command = [sys.executable, "-m", "crowdhawkes", "backtest", city("st_louis"), "--json"]
    for label, options in [("five models", ["--no-boxes"]), ("five models and boxes", [])]:
        seconds = timed(
            lambda o=options: subprocess.run(command + o, capture_output=True, check=True), 2
        )
        show(f"St. Louis from the command line, {label}", seconds, "s")
