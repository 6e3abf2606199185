"""The missing-events sampler's speed, beside intensify's NUTS if that is installed."""

import importlib.util
import time

import numpy as np
import pandas as pd
import shapely
from arviz_stats.base import array_stats

from benchmarks.gaps import records
from benchmarks.measure import real_data, show, timed
from crowdhawkes.missing.chain import ADAPT, Chain, Target
from crowdhawkes.missing.impute import impute
from crowdhawkes.missing.priors import Priors
from crowdhawkes.missing.series import Series
from crowdhawkes.missing.simulate import simulate_branching
from crowdhawkes.missing.trace import Trace, posterior_of
from crowdhawkes.periods import Gap
from crowdhawkes.reports.read import read_reports

SQUARE = shapely.box(0, 0, 10, 10)
DRAWS = 4_000


def with_gap(events: pd.DataFrame, duration: float, marked: bool = False) -> Series:
    gap = (7 * duration / 16, 9 * duration / 16)
    known = events[~events["time"].between(*gap)]
    places = {"places": known[["x", "y"]], "region": SQUARE} if "x" in known else {}
    marks = known["mark"] if marked else None
    return Series(known["time"], (0, duration), [gap], marks=marks, **places)


def new_trace(series: Series, background: str = "constant") -> Trace:
    return Trace(Chain(Target(series, background, Priors()), np.random.default_rng(0)))


def effective_per_second(series: Series) -> float:
    """Of the slowest parameter or the number missing; setting up and warming up count."""
    new_trace(series).extend(ADAPT + 5)
    start = time.process_time()
    trace = new_trace(series)
    trace.extend(ADAPT + DRAWS)
    traces = posterior_of([trace], trace.chain.rng).traces
    return least_ess(traces) / (time.process_time() - start)


def least_ess(traces: dict[str, np.ndarray]) -> float:
    rows = (np.atleast_2d(draws).astype(float) for draws in traces.values())
    return min(array_stats.ess(draws, chain_axis=0, draw_axis=1) for draws in rows)


def intensify_per_second(times: np.ndarray, duration: float) -> float:
    """Its second fit, once JAX has started. Every fit compiles, so the run is a long one."""
    import jax
    from intensify import ExponentialKernel, UnivariateHawkes
    from intensify.core.inference.bayesian import BayesianInference

    jax.config.update("jax_enable_x64", True)
    for draws in (10, DRAWS):
        process = UnivariateHawkes(mu=0.5, kernel=ExponentialKernel(alpha=0.5, beta=2))
        start = time.process_time()
        fit = BayesianInference(num_samples=draws).fit(process, times, duration)
    return least_ess(fit.posterior_samples_) / (time.process_time() - start)


def main() -> None:
    in_time, in_space = (
        pd.read_csv(real_data() / "sampler" / f"{name}_3000.csv").rename(columns={"t": "time"})
        for name in ("temporal", "stpp")
    )
    unit = "effective samples per CPU s"
    for series in with_gap(in_time, 3000), with_gap(in_time, 3000, True), with_gap(in_space, 3000):
        show(f"3,000 events with a gap, {series.model}", effective_per_second(series), unit)
    if importlib.util.find_spec("intensify"):
        speed = intensify_per_second(in_time["time"].to_numpy(), 3000)
        show("3,000 events without a gap, intensify's NUTS", speed, unit)

    for size in (2_000, 20_000, 200_000):
        events = simulate_branching(0.5, 0.5, 2, size, region=SQUARE, spread=0.1)
        for series in with_gap(events[["time"]], size), with_gap(events, size):
            trace = new_trace(series, "varying")
            trace.extend(ADAPT)
            seconds = timed(lambda t=trace: t.extend(10), clock=time.process_time) / 10
            show(f"A sweep of {size:,} events, {series.model}", 1e6 * seconds / size, "µs each")

    burglaries = read_reports(records("st_louis", "Burglary"))
    wall, cpu = time.perf_counter(), time.process_time()
    result = impute(burglaries, hide=[Gap(start="2014-03-01", end="2014-04-15")])
    outcome = "converged" if result.posterior.converged else "NOT converged"
    show(f"St. Louis's {len(burglaries):,} burglaries, {outcome}", time.perf_counter() - wall, "s")
    show("The same in CPU time", time.process_time() - cpu, "s")


if __name__ == "__main__":
    main()
