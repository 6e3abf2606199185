"""Cook, Gelman and Rubin's test of a sampler, as Lewis applies it.

Draw parameters from the prior, data from those, and a posterior from the data. If the sampler is
right, each true value's quantile in its posterior is uniform.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
import shapely
from numpy.random import Generator
from scipy.special import chdtr, chdtrc, ndtr, ndtri

from crowdhawkes.errors import InputError
from crowdhawkes.missing.chain import ADAPT, Chain, Target
from crowdhawkes.missing.posterior import TOTAL, Posterior
from crowdhawkes.missing.priors import LEWIS, Gamma
from crowdhawkes.missing.sampler import Progress, result_of
from crowdhawkes.missing.series import Series
from crowdhawkes.missing.simulate import simulate_branching
from crowdhawkes.missing.trace import Trace, posterior_of

MODELS = ("temporal", "marked", "space-time")
DURATION = 100
MARKS = 4
REGION = shapely.box(0, 0, 2, 2) - shapely.box(1, 1, 2, 2) - shapely.Point(0.5, 0.5).buffer(0.2, 2)
"""Small, bent and holed, so that one offspring in eight is lost over an edge."""
LEVEL = 0.05
"""The chance that a correct sampler fails, over all the tests together."""
MAX_DATASETS = 10_000

Sampler = Callable[[Series, Generator], Posterior]


@dataclass(frozen=True, eq=False)
class Validation:
    quantiles: pd.DataFrame
    """``model``, ``missing_share``, ``dataset``, ``quantity``, and the truth's ``quantile``."""

    @cached_property
    def tests(self) -> pd.DataFrame:
        """For each quantity, whether Φ⁻¹(quantile) has the spread and mean of a standard normal.

        ``p_spread`` is Lewis's χ² test of the sum of squares, here two-sided. ``p_bias`` tests the
        sum, to which that is nearly blind. ``p`` is the lesser with Bonferroni's correction, and
        ``z`` is the size of its normal deviate before it.
        """
        scores = self.quantiles.assign(z=ndtri(self.quantiles["quantile"])).eval("square = z * z")
        groups = scores.groupby(["model", "missing_share", "quantity"], sort=False)
        count, sums = groups.size(), groups[["z", "square"]].sum()
        spread = 2 * np.minimum(chdtr(count, sums["square"]), chdtrc(count, sums["square"]))
        bias = 2 * ndtr(-sums["z"].abs() / np.sqrt(count))
        least = np.maximum(np.minimum(spread, bias), 1e-300)
        corrected = np.minimum(least * 2 * len(count), 1)
        table = {"p_spread": spread, "p_bias": bias, "z": -ndtri(least / 2), "p": corrected}
        return pd.DataFrame(table).reset_index()

    @property
    def critical_z(self) -> float:
        return float(-ndtri(LEVEL / 4 / len(self.tests)))

    @property
    def passed(self) -> bool:
        return bool(self.tests["p"].min() >= LEVEL)

    @property
    def verdict(self) -> str:
        return (
            f"{'Passed' if self.passed else 'Failed'}: the least p-value of {2 * len(self.tests)} "
            f"tests is {self.tests['p'].min():.3g} after correction, against a level of {LEVEL}."
        )


def one_chain(series: Series, rng: Generator, draws: int = 300) -> Posterior:
    """The product's sampler, with the published background and Lewis's priors."""
    trace = Trace(Chain(Target(series, "constant", LEWIS), rng))
    trace.extend(ADAPT + draws)
    return posterior_of([trace], rng)


def validate(
    datasets: int = 500,
    models: Sequence[str] = MODELS,
    missing_shares: Sequence[float] = (0, 0.5),
    seed: int = 0,
    sampler: Sampler = one_chain,
) -> Validation:
    """Test a sampler on this many simulated datasets for each model and share missing."""
    return result_of(iter_validate(datasets, models, missing_shares, seed, sampler))


def iter_validate(
    datasets: int = 500,
    models: Sequence[str] = MODELS,
    missing_shares: Sequence[float] = (0, 0.5),
    seed: int = 0,
    sampler: Sampler = one_chain,
) -> Iterator[Progress[Validation]]:
    if not 2 <= datasets <= MAX_DATASETS:
        raise InputError(f"Use from 2 to {MAX_DATASETS:,} datasets.")
    if not models or set(models) - set(MODELS):
        raise InputError(f"Choose models from: {', '.join(MODELS)}.")
    if not missing_shares or not all(0 <= share <= 0.9 for share in missing_shares):
        raise InputError("Each share missing must be from 0 to 0.9.")
    rng, rows = np.random.default_rng(seed), []
    runs = list(product(models, missing_shares, range(datasets)))
    for done, run in enumerate(runs):
        yield Progress(done / len(runs))
        series, truth = _dataset(*run[:2], rng)
        rows += [(*run, *pair) for pair in quantiles_of(truth, sampler(series, rng), rng).items()]
    columns = ["model", "missing_share", "dataset", "quantity", "quantile"]
    yield Progress(1, Validation(pd.DataFrame(rows, columns=columns)))


def quantiles_of(truth: dict[str, float], posterior: Posterior, rng: Generator) -> dict[str, float]:
    """(rank + ½) / (draws + 1) of each true value, with ties broken at random."""
    traces = dict(posterior.traces)
    if posterior.mark_shares is not None:
        traces |= {f"mark_{k}": shares for k, shares in enumerate(posterior.mark_shares.T)}
    quantiles = {}
    for name, value in truth.items():
        draws = traces.get(name, np.zeros(1))
        rank = np.sum(draws < value) + rng.integers(np.sum(draws == value) + 1)
        quantiles[name] = (rank + 0.5) / (draws.size + 1)
    return quantiles


def _dataset(model: str, missing_share: float, rng: Generator) -> tuple[Series, dict[str, float]]:
    def draw(prior: Gamma | None) -> float:
        assert prior
        return rng.gamma(prior.shape, 1 / prior.rate)

    start, end = DURATION * (1 - missing_share) / 2, DURATION * (1 + missing_share) / 2
    while True:  # α is cut off at 1, as in the sampler, and something must be known.
        truth = {
            n: draw(getattr(LEWIS, n)) for n in ("background_rate", "branching_ratio", "decay")
        }
        if truth["branching_ratio"] >= 1:
            continue
        shares = rng.dirichlet([LEWIS.marks] * MARKS) if model == "marked" else None
        region = REGION if model == "space-time" else None
        if region:
            truth["spread"] = draw(LEWIS.precision) ** -0.5
        events = simulate_branching(
            **truth, duration=DURATION, mark_shares=shares, region=region, seed=rng
        )
        known = events[~events["time"].between(start, end)]
        if len(known):
            break
    if shares is not None:
        truth |= {f"mark_{k}": share for k, share in enumerate(shares)}
    if missing_share:
        truth[TOTAL] = len(events) - len(known)
    series = Series(
        known["time"],
        (0, DURATION),
        [(start, end)] if missing_share else [],
        marks=None if shares is None else pd.Categorical(known["mark"], range(MARKS)),
        places=known[["x", "y"]] if region else None,
        region=region,
    )
    return series, truth
