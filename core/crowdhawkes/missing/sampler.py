"""Running chains until they agree, or until the effort allowed is spent."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from crowdhawkes.errors import InputError
from crowdhawkes.missing.chain import ADAPT, Background, Chain, Target
from crowdhawkes.missing.posterior import MIN_ESS, TOTAL, Posterior
from crowdhawkes.missing.priors import Priors
from crowdhawkes.missing.series import Series
from crowdhawkes.missing.trace import Trace, posterior_of

BUDGET = 90.0
"""Roughly the CPU seconds for an effort of 1. Work is counted, not timed, so a seed repeats."""
FEWEST_SWEEPS, ENOUGH_SWEEPS, MOST_SWEEPS = ADAPT + 20, ADAPT + 200, ADAPT + 4_000
"""Per chain: before giving up, before trusting that the chains agree, and for an effort of 1."""
LARGE = 60_000
"""Beyond this many events two chains are run, not four."""

T = TypeVar("T")


@dataclass(frozen=True)
class Progress(Generic[T]):
    share: float
    """How near the end seems, from 0 to 1."""
    result: T | None = None
    """Set on the last one only."""


def result_of(run: Iterator[Progress[T]], watch: Callable[[float], object] | None = None) -> T:
    """Finish a run, telling ``watch`` each share done."""
    for progress in run:
        if watch:
            watch(progress.share)
    assert progress.result is not None
    return progress.result


def sample(
    series: Series,
    background: Background = "varying",
    priors: Priors | None = None,
    seed: int = 0,
    effort: float = 1,
) -> Posterior:
    """The posterior of a Hawkes process and of its missing events.

    A ``"constant"`` background is the published model. It stops once the chains agree, so check
    ``converged``: if they have not, a greater ``effort`` lets them run longer.
    """
    return result_of(iter_sample(series, background, priors, seed, effort))


def iter_sample(
    series: Series,
    background: Background = "varying",
    priors: Priors | None = None,
    seed: int = 0,
    effort: float = 1,
) -> Iterator[Progress[Posterior]]:
    """``sample``, with word of its progress about once a second."""
    if not 0 < effort <= 100:
        raise InputError("The effort must be above 0 and at most 100.")
    yield Progress(0)
    target = Target(series, background, priors or Priors())
    events = series.mean_rate * (series.end - series.start)
    rng, *streams = np.random.default_rng(seed).spawn(3 if events > LARGE else 5)
    traces = [Trace(Chain(target, stream)) for stream in streams]
    spent, share, next_check = 0.0, 0.0, ENOUGH_SWEEPS
    # Short sweeps hold the interpreter's lock for most of their time, and gain nothing by threads.
    with ThreadPoolExecutor(min(len(traces), os.cpu_count() or 1) if events > 8_000 else 1) as pool:
        while True:
            cost = sum(_cost(trace.chain) for trace in traces)
            more = int(np.clip(1 / cost, 1, 50))
            list(pool.map(Trace.extend, traces, [more] * len(traces)))
            spent, sweeps = spent + cost * more, traces[0].chain.sweeps
            done = min(max(spent / BUDGET, sweeps / MOST_SWEEPS) / effort, sweeps / FEWEST_SWEEPS)
            share = max(share, done, 0.6 * min(sweeps / ENOUGH_SWEEPS, 1))
            if done >= 1 or sweeps >= next_check:
                posterior = posterior_of(traces, rng)
                if done >= 1 or posterior.converged or _is_hopeless(posterior, done):
                    yield Progress(1, posterior)
                    return
                share = max(share, min(0.9 * posterior.parameters["ess"].min() / MIN_ESS, 0.9))
                next_check = int(1.1 * sweeps)
            yield Progress(share)


def _is_hopeless(posterior: Posterior, spent: float) -> bool:
    """Whether the number missing has settled, and the rest clearly will not in the effort left."""
    in_the_end = posterior.parameters["ess"].min() / spent
    return spent > 0.2 and TOTAL not in posterior.unsettled and in_the_end < MIN_ESS / 2


def _cost(chain: Chain) -> float:
    """Roughly the seconds that a sweep takes."""
    per_event = 5e-7 if chain.parameters.spatial else 2e-7
    pieces = len(chain.shape) + len(chain.weights) / 4
    return 8e-4 + per_event * len(chain.events) + 3e-8 * chain.parameters.pair_count + 8e-7 * pieces
