"""The ``online`` rule's defaults beside their alternatives, on the days before the test periods.

PAI is averaged over ten topics and three coverages, as the published protocol's six topics at one
coverage are too noisy to choose by.
"""

import numpy as np
import pandas as pd

from benchmarks.backtest import TEST_DAYS
from benchmarks.measure import city
from crowdhawkes import Settings, read_reports
from crowdhawkes.evaluation.measures import CURVE
from crowdhawkes.evaluation.trial import Trial
from crowdhawkes.hawkes.forecaster import Forecaster
from crowdhawkes.hawkes.mixture import Tuning
from crowdhawkes.hawkes.offline import OfflineHawkes
from crowdhawkes.hawkes.online import OnlineHawkes

VALIDATION_DAYS = {
    "st_louis": 360,
    "west_los_angeles": 180,
    "portland": 91,
    "new_york_vehicle_theft": 720,
}
COVERAGES = np.isin(CURVE, [0.005, 0.01, 0.02])
ALTERNATIVES = {
    "half_lives": [(5.0, 60.0, 365.0, 3000.0)],
    "spacings": [(2.0, 7.0), (4.0, 30.0)],
    "familiar": [1.0, 1e9],  # With the last, no report is a repeat.
    "prior": [30.0, 1e9],  # With the last, no weight is learned.
    "memory": [300.0],
    "haste": [1.0],
    "pile": [1e9],
}


def validation(name: str) -> Trial:
    reports = read_reports(city(name))
    earlier = reports.between(end=reports.end_day - TEST_DAYS[name])
    return Trial.of(earlier, Settings(by="category"), VALIDATION_DAYS[name])


def score(trial: Trial, model: Forecaster) -> pd.DataFrame:
    """The ten commonest topics' hits, and log-likelihood per report."""
    days = list(trial.scores(model))
    reports, likelihood, curve = (
        sum(day[column] for day in days) for column in ("reports", "log_likelihood", "curve")
    )
    commonest = np.argsort(-reports)[: min(10, np.count_nonzero(reports))]
    hits = curve[commonest][:, COVERAGES].sum(axis=1)
    return pd.DataFrame({"hits": hits, "likelihood": likelihood[commonest] / reports[commonest]})


def main() -> None:
    trials = [validation(name) for name in VALIDATION_DAYS]
    offline = [score(trial, OfflineHawkes(trial.domain)) for trial in trials]
    changes = [{}, *({name: value} for name, values in ALTERNATIVES.items() for value in values)]
    print("PAI ÷ offline's in each city, their geometric mean, and the gain in log-likelihood")
    for change in changes:
        online = [score(trial, OnlineHawkes(trial.domain, Tuning(**change))) for trial in trials]
        pairs = list(zip(online, offline, strict=True))
        ratios = np.array([(ours.hits / theirs.hits).mean() for ours, theirs in pairs])
        gain = np.mean([(ours.likelihood - theirs.likelihood).mean() for ours, theirs in pairs])
        figures = [*ratios, np.exp(np.log(ratios).mean()), gain]
        print(*(f"{figure:.3f}" for figure in figures), change or "defaults", sep="  ", flush=True)


if __name__ == "__main__":
    main()
