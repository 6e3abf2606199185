"""Running chains until they agree, or until the effort allowed is spent."""

import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import pandas as pd
from numpy.random import Generator

from crowdhawkes.errors import InputError
from crowdhawkes.missing.chain import ADAPT, Background, Chain, Target
from crowdhawkes.missing.posterior import MIN_ESS, Posterior
from crowdhawkes.missing.priors import Priors
from crowdhawkes.missing.process import MISSING, EventArray, tally_background
from crowdhawkes.missing.region import Floats
from crowdhawkes.missing.series import Series

BUDGET = 90.0
"""Roughly the CPU seconds for an effort of 1. Work is counted, not timed, so a seed repeats."""
FEWEST_DRAWS = 20
ENOUGH_DRAWS = 200
"""Per chain: before giving up, and before stopping because the chains agree."""
SAMPLES = 200
SAMPLED_EVENTS = 2_000_000
"""About how many draws' missing events are kept, unless they would outnumber this."""
LARGE = 60_000
"""Beyond this many events two chains are run, not four."""

T = TypeVar("T")


@dataclass(frozen=True)
class Progress(Generic[T]):
    share: float
    """How near the end seems, from 0 to 1."""
    result: T | None = None
    """Set on the last one only."""


def result_of(run: Iterator[Progress[T]]) -> T:
    result = deque(run, maxlen=1)[0].result
    assert result is not None
    return result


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
    moments = _moments(series)
    traces = [_Trace(Chain(target, stream), moments) for stream in streams]
    spent, share, draws, next_check = 0.0, 0.0, 0, ENOUGH_DRAWS
    # Short sweeps hold the interpreter's lock for most of their time, and gain nothing by threads.
    with ThreadPoolExecutor(min(len(traces), os.cpu_count() or 1) if events > 8_000 else 1) as pool:
        while True:
            cost = sum(_cost(trace.chain) for trace in traces)
            sweeps = int(np.clip(1 / cost, 1, 50))
            list(pool.map(_Trace.extend, traces, [sweeps] * len(traces)))
            spent += cost * sweeps / (BUDGET * effort)
            draws = traces[0].chain.sweeps - ADAPT
            done = min(spent, (draws + ADAPT) / (FEWEST_DRAWS + ADAPT))
            share = max(share, done, 0.4 * min((draws + ADAPT) / (ENOUGH_DRAWS + ADAPT), 1))
            if done >= 1 or draws >= next_check:
                posterior = _posterior(target, traces, rng)
                if done >= 1 or posterior.converged:
                    yield Progress(1, posterior)
                    return
                share = max(share, min(0.9 * posterior.parameters["ess"].min() / MIN_ESS, 0.9))
                next_check = int(1.1 * draws)
            yield Progress(share)


def _cost(chain: Chain) -> float:
    """Roughly the seconds that a sweep takes."""
    per_event = 5e-7 if chain.parameters.spatial else 2e-7
    pieces = len(chain.shape) + len(chain.weights) / 4
    return 8e-4 + per_event * len(chain.events) + 3e-8 * chain.parameters.pair_count + 8e-7 * pieces


def _moments(series: Series) -> Floats:
    across = np.linspace(*series.gaps.T, num=2 + 120 // max(len(series.gaps), 1))
    return np.union1d(across, [series.start, series.end])


class _Trace:
    """What is kept of one chain's sweeps."""

    def __init__(self, chain: Chain, moments: Floats) -> None:
        self.chain, self.moments = chain, moments
        self.draws: list[dict[str, float]] = []
        self.missing_before: list[np.ndarray] = []
        self.as_background = np.zeros(len(chain.target.known))
        self.samples: list[tuple[EventArray, np.ndarray]] = []
        self._stride = 1

    def extend(self, sweeps: int) -> None:
        for _ in range(sweeps):
            self.chain.sweep()
            if self.chain.sweeps > ADAPT:
                self._record()

    def _record(self) -> None:
        events = self.chain.events
        positions, rows = self.chain.missing()
        so_far = np.concatenate([[0], rows.cumsum()])
        self.missing_before.append(so_far[np.searchsorted(events["time"][positions], self.moments)])
        self.draws.append(self.chain.draw())
        tally_background(events, self.as_background)
        if len(self.draws) % self._stride == 0:
            self.samples.append((events[positions], rows))
            if len(self.samples) > np.clip(SAMPLED_EVENTS / (len(rows) + 1), 8, 2 * SAMPLES) / 4:
                self.samples, self._stride = self.samples[1::2], 2 * self._stride


def _posterior(target: Target, traces: list[_Trace], rng: Generator) -> Posterior:
    """From all but the first tenth of the draws, which a slow chain spends settling."""
    series, first = target.series, len(traces[0].draws) // 10
    frames = [pd.DataFrame(trace.draws[first:]) for trace in traces]
    samples = [sample for trace in traces for sample in trace.samples[len(trace.samples) // 10 :]]
    events, rows = map(np.concatenate, zip(*samples, strict=True))
    sizes = [len(sample[0]) for sample in samples]
    sampled = _frame(events, series).assign(rows=rows)
    sampled.insert(0, "sample", np.repeat(np.arange(len(samples)), sizes))
    last = traces[0].chain.events[: traces[0].chain.alive]
    branching = _frame(last, series).assign(
        missing=last["source"] == MISSING, parent=last["parent"]
    )

    mark_shares = None
    if series.marks is not None:
        # Marks are independent of all else, so their posterior is known exactly.
        labels = series.marks.categories
        weights = np.bincount(series.marks.codes, minlength=len(labels)) + target.priors.marks
        mark_shares = rng.dirichlet(weights, (len(traces), len(frames[0])))
        codes = [rng.choice(len(labels), size, p=rng.dirichlet(weights)) for size in sizes]
        sampled["mark"] = pd.Categorical.from_codes(np.concatenate(codes), labels)
    return Posterior(
        series,
        target.background,
        draws={name: np.array([frame[name] for frame in frames]) for name in frames[0]},
        moments=traces[0].moments,
        missing_before=np.array([trace.missing_before[first:] for trace in traces]),
        mark_shares=mark_shares,
        background_probability=np.mean(
            [trace.as_background / len(trace.draws) for trace in traces], axis=0
        )[series.event],
        samples=sampled,
        sample_count=len(samples),
        branching=branching,
    )


def _frame(events: EventArray, series: Series) -> pd.DataFrame:
    columns = ["time"] if series.places is None else ["time", "x", "y"]
    return pd.DataFrame({column: events[column] for column in columns})
