"""Estimating the reports that a file's gaps are missing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from crowdhawkes.missing.chain import Background
from crowdhawkes.missing.gaps import find_gaps, gap_in_words
from crowdhawkes.missing.posterior import Posterior, summarise
from crowdhawkes.missing.priors import Priors
from crowdhawkes.missing.recording import Recording, record
from crowdhawkes.missing.region import Floats
from crowdhawkes.missing.sampler import Progress, iter_sample, result_of
from crowdhawkes.periods import Gap, to_days
from crowdhawkes.phrases import amount, counted, listed
from crowdhawkes.replay import Replay
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Settings

_LIMITED = {"decay": "delay", "spread": "distance"}


@dataclass(frozen=True, eq=False)
class Imputation:
    """A posterior in the city's terms. Its parameters are in days and metres."""

    posterior: Posterior
    recording: Recording

    @property
    def truth(self) -> Reports | None:
        """The reports that were hidden from the sampler, if any were."""
        return self.recording.hidden

    @cached_property
    def gaps(self) -> pd.DataFrame:
        """``start`` and ``end``; the ``mean``, ``sd``, ``q05`` and ``q95`` of the number missing;
        the number ``recovered``; and the number ``hidden``, if any were."""
        gaps = self.recording.in_city_terms(self.posterior.gaps)
        if self.truth is not None:
            bounds = np.searchsorted(self.truth.days, to_days(gaps[["start", "end"]]))
            gaps["hidden"] = bounds[:, 1] - bounds[:, 0]
        return gaps

    @cached_property
    def samples(self) -> pd.DataFrame:
        """Simulated missing reports, a row each: ``sample``, ``time``, and any place and topic."""
        events = self.posterior.samples
        rows = events.loc[events.index.repeat(events["rows"])].drop(columns="rows")
        return self.recording.in_city_terms(rows.reset_index(drop=True))

    @property
    def branching(self) -> pd.DataFrame:
        return self.recording.in_city_terms(self.posterior.branching)

    @property
    def reports(self) -> pd.DataFrame:
        """Each known report's ``row`` in the file, and the chance that nothing triggered it."""
        known = self.recording.reports.table[["row", "time"]]
        return known.assign(background_probability=self.posterior.background_probability)

    def cumulative(self, gap: int = 0) -> pd.DataFrame:
        """As the posterior's, with the ``truth`` if that gap was hidden."""
        curve = self.recording.in_city_terms(self.posterior.cumulative(gap))
        if self.truth is not None and self.gaps["hidden"][gap]:
            days = to_days(curve["time"])
            hidden = self.truth.between(days[0], days[-1]).days
            curve["truth"] = curve["known"] + np.searchsorted(hidden, days)
        return curve

    def density(self) -> Floats:
        """The mean number missing in each cell of ``recording.grid``."""
        grid = self.recording.grid
        cells = grid.locate(self.samples["lon"], self.samples["lat"])
        return np.bincount(cells[cells >= 0], minlength=grid.n_cells) / self.posterior.sample_count

    @property
    def sentence(self) -> str:
        """The answer in words."""
        if self.gaps.empty:
            return "No gap was found or given, so no reports are taken to be missing."
        tested = self.gaps.index if self.truth is None else self.gaps.index[self.gaps["hidden"] > 0]
        total = summarise(self.posterior.missing[..., tested].sum(axis=-1)).iloc[0]
        when = gap_in_words(Gap(**self.gaps.loc[tested[0], ["start", "end"]]))
        sentence = (
            f"About {amount(total['mean'])} reports are missing from "
            f"{when if len(tested) == 1 else f'the {len(tested)} gaps'}, with a 90% chance that "
            f"the number is between {total['q05']:,.0f} and {total['q95']:,.0f}."
        )
        if self.truth is None:
            return sentence
        side = "inside" if total["q05"] <= len(self.truth) <= total["q95"] else "outside"
        return (
            f"{sentence} In truth it had {counted(len(self.truth), 'report')}, {side} that range."
        )

    @property
    def notes(self) -> list[str]:
        """What a reader should know of how the estimate was made."""
        notes = list(self.recording.notes)
        if limited := [_LIMITED[name] for name in self.posterior.at_limit]:
            notes.append(
                f"The {listed(limited)} from a report to those it triggers came out at the limit "
                "of what is allowed, so read the triggering parameters as a description only."
            )
        return notes

    def summary(self) -> dict[str, Any]:
        """What ``impute --json`` prints."""
        posterior, marks = self.posterior, self.posterior.marks
        return {
            "model": posterior.series.model,
            "background": posterior.background,
            "gaps": self.gaps.to_dict("records"),
            "parameters": posterior.parameters.loc[list(posterior.draws)].to_dict("index"),
            "topics": {} if marks is None else marks.to_dict("index"),
            "diagnostics": {**posterior.diagnostics, "verdict": posterior.verdict},
            "notes": self.notes,
        }


def impute(reports: Reports, settings: Settings | None = None, **options: Any) -> Imputation:
    """Posterior samples of the reports that nobody recorded. ``iter_impute`` has the options."""
    return result_of(iter_impute(Replay(reports, settings), **options))


def iter_impute(
    replay: Replay,
    gaps: Sequence[Gap] | None = None,
    *,
    hide: Sequence[Gap] = (),
    topic: str | None = None,
    background: Background | None = None,
    priors: Priors | None = None,
    effort: float = 1,
    ignore_gaps: bool = False,
) -> Iterator[Progress[Imputation]]:
    """Impute the reports missing from a replay's file, with word of progress along the way.

    Args:
        gaps: By default those in the settings, or else those found.
        hide: Periods whose reports are held back and estimated, as a check against the truth.
        topic: The name of the only topic to model.
        background: By default ``"varying"``; under the ``paper`` rule, ``"constant"``.
        priors: In days and metres.
        effort: How long to sample before giving up on convergence; 1 is a minute or so.
        ignore_gaps: Fit as if nothing were missing, for comparison.
    """
    settings = replay.settings
    gaps = gaps_to_fill(replay) if gaps is None else gaps
    background = background or ("constant" if settings.rule == "paper" else "varying")
    recording = record(replay, gaps, hide, topic, daily_cycle=background == "varying")
    series = recording.series.ignoring_gaps() if ignore_gaps else recording.series
    for progress in iter_sample(series, background, priors, settings.seed, effort):
        posterior = progress.result
        yield Progress(progress.share, Imputation(posterior, recording) if posterior else None)


def gaps_to_fill(replay: Replay) -> tuple[Gap, ...]:
    """The confirmed gaps that touch this file's period, or else those found."""
    period = Gap.from_days(replay.first_day - 1e-4, replay.end_day + 1e-4)
    confirmed = tuple(gap for gap in replay.settings.gaps if gap.overlaps([period]))
    return confirmed or find_gaps(replay.reports)
