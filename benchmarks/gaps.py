"""How well missing periods are estimated, on gaps cut from real records.

``python -m benchmarks.gaps [--background constant] [--gaps 60] [--seed 2027]``
"""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.measure import city, show
from crowdhawkes.missing.chain import ADAPT, Background, Chain, Target
from crowdhawkes.missing.impute import Imputation, impute
from crowdhawkes.missing.priors import Priors
from crowdhawkes.missing.recording import record
from crowdhawkes.missing.trace import Trace, posterior_of
from crowdhawkes.periods import Gap
from crowdhawkes.replay import Replay
from crowdhawkes.reports.read import read_reports
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Settings

SIDE = 28
DRAWS = 150
"""From one chain: the number missing mixes fast, and this is a study of it alone."""
CITIES = {
    "St. Louis burglaries": ("st_louis", "Burglary", 4),
    "New York vehicle thefts": ("new_york_vehicle_theft", None, 4),
    "West Los Angeles": ("west_los_angeles", None, 2),
}
"""The file, any one category, and how many gaps are cut from it at a time."""


def records(name: str, category: str | None) -> pd.DataFrame:
    frame = pd.read_parquet(city(name))
    return frame if category is None else frame[frame["category"] == category]


def cut(reports: Reports, count: int, rng: np.random.Generator) -> list[Gap]:
    """A gap of 14 to 90 days in each of ``count`` equal stretches, with four weeks on each side."""
    edges = np.linspace(reports.first_day, reports.end_day, count + 1).astype(int)
    lengths = rng.integers(14, 91, count)
    starts = rng.integers(edges[:-1] + SIDE, edges[1:] - SIDE - lengths + 1)
    return [Gap.from_days(*span) for span in zip(starts, starts + lengths, strict=True)]


def trials(replay: Replay, gaps: list[Gap], background: Background, rng) -> Iterator[dict]:
    recording = record(replay, (), gaps, None, daily_cycle=background == "varying")
    trace = Trace(Chain(Target(recording.series, background, Priors()), rng))
    trace.extend(ADAPT + DRAWS)
    result = Imputation(posterior_of([trace], rng), recording)
    grid, days, samples = recording.grid, recording.reports.days, result.samples
    for gap, (start, end) in zip(result.gaps.itertuples(), recording.series.gaps, strict=True):
        beside = np.sum((days >= start - SIDE) & (days < end + SIDE)) * (end - start) / (2 * SIDE)
        imputed = samples[samples["time"].between(gap.start, gap.end)]
        counts = np.bincount(grid.locate(imputed["lon"], imputed["lat"]), minlength=grid.n_cells)
        shares = 0.95 * counts / counts.sum() + 0.05 / grid.n_cells  # Samples leave cells empty.
        hidden = recording.hidden.between(start, end).table
        yield {
            "covered": gap.q05 <= gap.hidden <= gap.q95,
            "error": abs(gap.mean / gap.hidden - 1),
            "side_error": abs(beside / gap.hidden - 1),
            "gain": np.log(shares[grid.locate(hidden["lon"], hidden["lat"])] * grid.n_cells).mean(),
        }


def report(name: str, results: pd.DataFrame) -> None:
    mean, label = results.mean(), f"{name}, {len(results)} gaps"
    show(f"{label}: 90% intervals that hold the truth", 100 * mean["covered"], "%")
    show(f"{label}: mean absolute error", 100 * mean["error"], "%")
    show(f"{label}: that ÷ the side average's", mean["error"] / mean["side_error"])
    show(f"{label}: log score of places over uniform", mean["gain"], "per report")
    show(f"{label}: gaps whose places beat uniform", 100 * (results["gain"] > 0).mean(), "%")


def rounding() -> None:
    burglaries = records("st_louis", "Burglary")
    by_day = burglaries.assign(time=burglaries["time"].dt.floor("D"))
    hide = cut(read_reports(burglaries), 4, np.random.default_rng(0))
    exact, rounded = (impute(read_reports(f), hide=hide).gaps["mean"] for f in (burglaries, by_day))
    change = 100 * (rounded / exact - 1).abs().max()
    show("Rounding St. Louis's times to the day: largest change in 4 gaps", change, "%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--background", default="varying", choices=["varying", "constant"])
    parser.add_argument("--gaps", type=int, default=60, help="per city")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    rng, results = np.random.default_rng(options.seed), []
    for name, (file, category, at_once) in CITIES.items():
        replay = Replay(read_reports(records(file, category)), Settings(by="category"))
        cuts = [cut(replay.reports, at_once, rng) for _ in range(options.gaps // at_once)]
        rows = [row for gaps in cuts for row in trials(replay, gaps, options.background, rng)]
        results.append(pd.DataFrame(rows))
        report(name, results[-1])
    report("All", pd.concat(results))
    if options.background == "varying":
        rounding()


if __name__ == "__main__":
    main()
