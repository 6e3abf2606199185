"""One Markov chain, for any of the models. A sweep updates each part of the state in turn."""

from typing import Literal

import numpy as np
from numpy.random import Generator

from crowdhawkes.errors import InputError
from crowdhawkes.missing import coarse, families
from crowdhawkes.missing.conditional import UnitBackground
from crowdhawkes.missing.parameters import Parameters
from crowdhawkes.missing.priors import DECAY, OFFSPRING, PRECISION, RATE, Priors, prior_for
from crowdhawkes.missing.process import (
    BACKGROUND,
    EVENT,
    MISSING,
    Process,
    background_of,
    count_by_piece,
    in_order,
)
from crowdhawkes.missing.region import Floats
from crowdhawkes.missing.series import MAX_EVENTS, Series
from crowdhawkes.missing.surface import Surface, smooth_shares
from crowdhawkes.missing.trend import SIZES, STEP, Trend, basis_for

Background = Literal["varying", "constant"]
CLIMB = 15
"""Sweeps in which a new chain heads uphill."""
ADAPT = 30
"""Sweeps before a new chain's transitions are fixed, and so before any draw counts."""


class Target:
    """The posterior to be sampled: all that its chains share and never change."""

    def __init__(self, series: Series, background: Background, priors: Priors) -> None:
        if background not in ("varying", "constant"):
            raise InputError('The background must be "varying" or "constant".')
        varying = background == "varying"
        self.series, self.background, self.priors = series, background, priors
        self.prior = prior_for(series, priors, varying)

        _, rows, self.copies = np.unique(series.event, return_index=True, return_counts=True)
        self.known = np.zeros(len(rows), EVENT)
        self.known["source"], self.known["parent"] = np.arange(len(rows)), BACKGROUND
        self.known["time"], self.widths = series.time[rows], series.time_resolution[rows]
        self.coarse_times = bool(self.widths.any())
        self.shares = None
        if series.places is not None:
            self.known["x"], self.known["y"] = series.places[rows].T
            if varying:
                self.counts = np.bincount(series.cells[rows], minlength=len(series.region.area))
                self.shares = smooth_shares(series.region, self.counts)

        steps = series.steps if varying else series.steps[[0, -1]]
        self.basis = basis_for(steps, series.day) if varying else None
        self.cuts = np.union1d(steps, series.gaps)
        self.lengths = np.diff(self.cuts)
        self.step = np.searchsorted(steps, self.cuts[:-1], "right") - 1
        """Each piece's step."""
        gap, inside = np.divmod(np.searchsorted(series.gaps.ravel(), self.cuts[:-1], "right"), 2)
        self.gap = np.where(inside, gap, len(series.gaps))
        """Each piece's gap, or one past the last."""


class Chain:
    """The events, known and not, with the process that they come from."""

    def __init__(self, target: Target, rng: Generator) -> None:
        self.target, self.rng, self.sweeps = target, rng, 0
        series, region = target.series, target.series.region
        self.trend = None if target.basis is None else Trend(target.basis, rng)
        self.surface = None if target.shares is None else Surface(target.shares, rng)
        self.parameters = Parameters(target.prior, self._starting_values())
        self.shape = np.ones(len(target.lengths))
        """The background in each piece, as a multiple of μ."""
        self.weights = region.area / region.area.sum()
        if self.surface:  # Fitted first, or the kernel would set out to explain the map.
            self.surface.update(target.counts, len(target.known), rng)
            self.weights = self.surface.weights
        share = series.recovered / (series.mean_rate * np.diff(series.gaps).ravel())
        self.recorded = np.append(np.minimum(share, 0.9), 1)
        """The chance that an event is recorded, in each gap and then outside them."""
        self.events = target.known.copy()
        self.events["time"] += target.widths * rng.random(len(self.events))
        self.events, self.alive = in_order(self.events)
        self._move_known_events()
        self._add_families()

    def sweep(self) -> None:
        """Leaves ``events[:alive]`` as a draw of all that happened, in order, with its parents."""
        target, region, rng = self.target, self.target.series.region, self.rng
        intensity, cells = background_of(self.events[: self.alive], self._process(rate=1), region)
        background = UnitBackground(
            intensity, cells, float(self.shape @ target.lengths), self.surface
        )
        stage = self.sweeps < CLIMB, self.sweeps < ADAPT
        self.parameters.update(self.events, self.alive, background, rng, *stage)
        self._update_surface(cells)
        self._move_known_events()
        if len(target.series.gaps):
            self._update_recorded_share()
            self.events = families.move_founders(self.events, self._process(), region, rng)
        inside = families.share_inside(self.events, target.cuts[-1]) if self.trend else 1.0
        families.drop_unanchored(self.events)
        self._update_trend(inside)
        self._add_families()
        self.sweeps += 1

    def draw(self) -> dict[str, float]:
        """The parameters' current values."""
        values, lengths = self.parameters.values, self.target.lengths
        level = self.shape @ lengths / lengths.sum() * self.weights.sum()
        draw = {
            "background_rate": values[RATE] * level,
            "branching_ratio": values[OFFSPRING],
            "decay": values[DECAY],
        }
        if self.parameters.spatial:
            draw["spread"] = values[PRECISION] ** -0.5
        if self.trend:
            draw |= {SIZES[k]: self.trend.sizes[k] for k in (*self.trend.sampled, STEP)}
        if self.surface:
            draw["cell_sd"] = self.surface.spread
        return draw

    def missing(self) -> tuple[np.ndarray, np.ndarray]:
        """Where the missing events are in ``events``, and how many rows each would have had."""
        positions, copies = np.flatnonzero(self.events["source"] == MISSING), self.target.copies
        if len(copies) == len(self.target.series):
            return positions, np.ones(len(positions), np.intp)
        return positions, self.rng.choice(copies, len(positions))

    def _starting_values(self) -> Floats:
        """Scattered about, so that chains that agree have had to find each other."""
        series, size, rng = self.target.series, len(self.target.prior.low) - DECAY, self.rng
        offspring = rng.uniform(0.15, 0.6)
        kernel = [0.5 / series.day if series.day else series.mean_rate, 4 / series.region.side**2]
        values = np.array([series.mean_rate * (1 - offspring), offspring, *kernel[:size]])
        values[DECAY:] *= np.exp(rng.uniform(-1, 1, size))
        return values

    def _process(self, rate: float | None = None) -> Process:
        values = self.parameters.values
        return Process(
            self.target.cuts,
            self.shape * (rate or values[RATE]),
            self.recorded[self.target.gap],
            self.weights / self.target.series.region.area,
            values[OFFSPRING],
            values[DECAY],
            values[PRECISION] ** -0.5 if self.parameters.spatial else 0.0,
        )

    def _move_known_events(self) -> None:
        target, series = self.target, self.target.series
        if target.coarse_times:
            coarse.move_times(self.events, target.known, target.widths, self._process(), self.rng)
        if width := series.place_resolution:
            process = self._process()
            coarse.move_places(self.events, target.known, width, process, series.region, self.rng)

    def _update_surface(self, cells: np.ndarray) -> None:
        if self.surface:
            founders = self.events["parent"][: self.alive] == BACKGROUND
            total = self.parameters.values[RATE] * self.shape @ self.target.lengths
            self.surface.update(np.bincount(cells, founders, len(self.weights)), total, self.rng)
            self.weights = self.surface.weights

    def _update_recorded_share(self) -> None:
        """Its prior is flat in its log, so a gap with nothing recovered recorded nothing."""
        if self.recorded[:-1].any():
            by_piece = count_by_piece(self.events, self.target.cuts)[:2]
            gaps = len(self.recorded) - 1
            known, missing = (np.bincount(self.target.gap, row)[:gaps] for row in by_piece)
            share = self.rng.beta(np.maximum(known, 1), missing + 1)
            self.recorded[:-1] = np.where(known > 0, share, 0)

    def _update_trend(self, inside: float) -> None:
        """Given only the families with a known member, as the others would hold it still in a gap.

        ``inside`` is the share of offspring that stay in the region.
        """
        if self.trend:
            target, values = self.target, self.parameters.values
            counts = np.bincount(target.step, count_by_piece(self.events, target.cuts)[2])
            exposure = families.anchored_time(self._process(), values[OFFSPRING] * inside)
            values[RATE] = self.trend.update(
                counts,
                np.bincount(target.step, exposure) * self.weights.sum(),
                values[RATE],
                (target.prior.shape[RATE], target.prior.rate[RATE]),
                self.rng,
                adapt=self.sweeps < ADAPT,
            )
            self.shape = self.trend.shape[target.step]

    def _add_families(self) -> None:
        process = self._process()
        if not (process.rate * (1 - process.recorded)) @ self.target.lengths < 2 * MAX_EVENTS:
            raise InputError("The records say too little about gaps this long. Shorten them.")
        events = families.add_families(self.events, process, self.target.series.region, self.rng)
        self.events, self.alive = in_order(events)
