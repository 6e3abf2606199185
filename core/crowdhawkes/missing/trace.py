"""What is kept of each chain's sweeps, and the posterior that several such traces make."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from crowdhawkes.missing.chain import ADAPT, Chain
from crowdhawkes.missing.posterior import Posterior
from crowdhawkes.missing.priors import at_limit
from crowdhawkes.missing.process import MISSING, EventArray, tally_background
from crowdhawkes.missing.series import Series

MOST_SAMPLES = 100
MOST_SAMPLED_EVENTS = 500_000
"""Each chain keeps the missing events of evenly spaced draws, up to these limits."""


class Trace:
    """What is kept of one chain's sweeps."""

    def __init__(self, chain: Chain) -> None:
        series = chain.target.series
        across = np.linspace(
            series.gaps[:, 0], series.gaps[:, 1], 2 + 120 // max(len(series.gaps), 1)
        )
        self.chain, self.moments = chain, np.union1d(across, [series.start, series.end])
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
            if len(self.samples) > np.clip(MOST_SAMPLED_EVENTS / (len(rows) + 1), 2, MOST_SAMPLES):
                self.samples, self._stride = self.samples[1::2], 2 * self._stride


def posterior_of(traces: list[Trace], rng: Generator) -> Posterior:
    """From all but the first tenth of the draws, which a slow chain spends settling."""
    target = traces[0].chain.target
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
    draws = {name: np.array([frame[name] for frame in frames]) for name in frames[0]}
    return Posterior(
        series,
        target.background,
        draws=draws,
        at_limit=at_limit(target.prior, draws),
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
