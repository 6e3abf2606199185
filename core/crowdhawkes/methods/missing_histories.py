"""Lewis's simulations: branching, and a gap with and without the missing-data step."""

from dataclasses import dataclass

import pandas as pd

from crowdhawkes.missing.posterior import Posterior
from crowdhawkes.missing.published import sample_as_published
from crowdhawkes.missing.sampler import sample
from crowdhawkes.missing.series import Series
from crowdhawkes.missing.simulate import simulate_branching


@dataclass(frozen=True, eq=False)
class GapStudy:
    truth: dict[str, float]
    hidden: int
    """How many events the gap really held."""
    complete: Posterior
    ignoring: Posterior
    """Reading the gap as a time when nothing happened."""
    imputing: Posterior
    acceptance: float | None
    """Of proposals for the whole gap, under the published steps."""


def branching(
    background_rate: float = 0.5, branching_ratio: float = 0.6, decay: float = 2, seed: int = 0
) -> pd.DataFrame:
    """Thirty units of time of a simulated process: each event's ``time`` and ``parent``."""
    return simulate_branching(background_rate, branching_ratio, decay, duration=30, seed=seed)


def study_gap(
    missing_share: float = 0.3,
    branching_ratio: float = 0.5,
    duration: int = 500,
    as_published: bool = False,
    seed: int = 0,
) -> GapStudy:
    """Hide the middle of a series with μ = 0.5 and β = 2, and fit Lewis's model three ways."""
    truth = {"background_rate": 0.5, "branching_ratio": branching_ratio, "decay": 2.0}
    times = simulate_branching(0.5, branching_ratio, 2.0, duration, seed=seed)["time"]
    gap = duration * (1 - missing_share) / 2, duration * (1 + missing_share) / 2
    hidden = times.between(*gap)
    known = Series(times[~hidden], (0, duration), [gap])
    complete, ignoring = (
        sample(series, "constant", seed=seed)
        for series in (Series(times, (0, duration)), known.ignoring_gaps())
    )
    run = sample_as_published(known, seed=seed) if as_published else None
    imputing = run.posterior if run else sample(known, "constant", seed=seed)
    return GapStudy(
        truth, int(hidden.sum()), complete, ignoring, imputing, run.acceptance if run else None
    )
