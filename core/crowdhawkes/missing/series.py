"""Events with gaps in their record, as plain arrays in any units."""

import copy
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike

from crowdhawkes.errors import InputError
from crowdhawkes.missing.region import Floats, Region, cells_at, region_of_mask, region_of_polygon
from crowdhawkes.missing.resolution import place_resolution_of, repeats_of, time_resolution_of
from crowdhawkes.space.grid import OUTSIDE

MAX_EVENTS = 2_000_000
"""Known and missing together."""
MAX_GAPS = 500
MAX_MARKS = 1_000
MAX_STEPS = 40_000
MAX_CELLS = 20_000


class Series:
    """Events that were recorded in a period, in any order. Marks and places choose the model.

    Args:
        period: ``(start, end)``, gaps included.
        gaps: Rows of ``(start, end)``, the end exclusive. Events inside one count as recovered.
        marks: A label for each event.
        places: Rows of ``(x, y)``, both in one unit of length.
        region: Where events are recorded: any polygon. By default, the places' convex hull.
        time_resolution: An event happened up to this long after its time; one value, or one each.
        place_resolution: The side of a square around each place that holds the true one.
            Both resolutions are by default judged from ties, and are 0 without any.
        event: A label for each row, shared by rows that are one event filed several times. By
            default identical rows are, if they are far too common for chance and no resolution
            is given.
        day: The length of a day, which lets a varying background follow weekdays and seasons.
        steps: The edges of the steps in which that background varies; days, if there are any.
    """

    def __init__(
        self,
        time: ArrayLike,
        period: ArrayLike,
        gaps: ArrayLike = (),
        *,
        marks: ArrayLike | None = None,
        places: ArrayLike | None = None,
        region: shapely.Geometry | Region | None = None,
        time_resolution: ArrayLike | None = None,
        place_resolution: float | None = None,
        event: ArrayLike | None = None,
        day: float | None = None,
        steps: ArrayLike | None = None,
    ) -> None:
        self.time = _numbers(time, (-1,), "Times must be a list of finite numbers.")
        self.start, self.end = _numbers(period, (2,), "The period must be a start and an end.")
        gaps = _numbers(gaps, (-1, 2), "Gaps must be rows of a start and an end.")
        self.gaps = gaps[np.argsort(gaps[:, 0])]
        self._check_times()
        size, duration = len(self.time), self.end - self.start

        judging_ties = time_resolution is None and place_resolution is None
        if time_resolution is None:
            time_resolution = time_resolution_of(self.time, duration)
        widths = _numbers(time_resolution, (-1,), "The time resolution must be a finite number.")
        if len(widths) not in (1, size) or widths.min() < 0 or (place_resolution or 0) < 0:
            raise InputError("A resolution must be 0 or more: one value, or one for each time.")
        self.time_resolution = np.minimum(widths, self.end - self.time)
        self.day, self.steps = day, self._steps(day, steps)

        self.marks = None if marks is None else pd.Categorical(marks)
        if self.marks is not None and (len(self.marks) != size or self.marks.isna().any()):
            raise InputError("Give one mark for each time.")
        if self.marks is not None and len(self.marks.categories) > MAX_MARKS:
            raise InputError(f"Use at most {MAX_MARKS:,} different marks; merge the rare ones.")

        self.places: Floats | None = None
        self.place_resolution, self.region = 0.0, region_of_mask(np.ones((1, 1), bool), 1)
        if places is not None:
            self.places = _numbers(places, (size, 2), "Give a finite x and y for each time.")
            if place_resolution is None:
                place_resolution = place_resolution_of(self.time, self.places)
            self.place_resolution = float(place_resolution)
            self.region = _region_around(self.places, region, place_resolution)
            self.cells = cells_at(self.region, *np.ascontiguousarray(self.places.T))
            if outside := np.sum(self.cells == OUTSIDE):
                raise InputError(f"{outside:,} places lie outside the region. Leave them out.")

        if event is None and judging_ties:
            event = repeats_of(self.time, self.places, self.time_resolution.mean() / duration)
        self.event = np.arange(size) if event is None else pd.factorize(np.ravel(event))[0]
        """Each row's event, numbered from 0."""
        if len(self.event) != size or self.event.min() < 0:
            raise InputError("Give one event label for each time.")

    def __len__(self) -> int:
        return len(self.time)

    @property
    def model(self) -> str:
        if self.places is not None:
            return "space-time"
        return "temporal" if self.marks is None else "marked"

    @property
    def recovered(self) -> np.ndarray:
        """How many known rows lie in each gap."""
        return np.diff(np.searchsorted(np.sort(self.time), self.gaps), axis=1).ravel()

    @cached_property
    def mean_rate(self) -> float:
        """Rows per unit of time, outside the gaps."""
        observed = self.end - self.start - np.diff(self.gaps).sum()
        return float((len(self) - self.recovered.sum()) / observed)

    def ignoring_gaps(self) -> Self:
        """The same events, as if nothing else had happened in the gaps, under the same priors."""
        naive = copy.copy(self)
        naive.gaps, naive.mean_rate = self.gaps[:0], self.mean_rate
        return naive

    def _check_times(self) -> None:
        if not self.start < self.end:
            raise InputError("The period must end after it starts.")
        if not np.all((self.start <= self.time) & (self.time <= self.end)):
            raise InputError(f"Every time must lie in the period, {self.start:g} to {self.end:g}.")
        in_turn = np.diff(self.gaps.ravel(), prepend=self.start, append=self.end)
        if (in_turn < 0).any() or not in_turn[1::2].all():
            raise InputError(
                "Each gap must end after it starts, lie within the period, and overlap no other."
            )
        if len(self.gaps) > MAX_GAPS:
            raise InputError(f"Use at most {MAX_GAPS} gaps; join those that are close together.")
        if len(self) == self.recovered.sum() or not in_turn[::2].any():
            raise InputError("Nothing was recorded outside the gaps to learn from. Shorten them.")
        if max(len(self), self.mean_rate * (self.end - self.start)) > MAX_EVENTS:
            raise InputError(
                f"Known and missing events would number over {MAX_EVENTS:,}, which is the limit. "
                "Use a shorter period, or one category."
            )

    def _steps(self, day: float | None, edges: ArrayLike | None) -> Floats:
        duration = self.end - self.start
        if day is not None and not duration / MAX_STEPS <= day < np.inf:
            raise InputError(f"The period may span at most {MAX_STEPS:,} days. Use a shorter one.")
        if edges is None:
            length = day or duration / np.clip(len(self) // 10, 8, 500)
            if coarse := float(np.median(self.time_resolution)):
                length = max(length, coarse)
            edges = self.start + length * np.arange(np.ceil(duration / length - 1e-9))
        edges = _numbers(edges, (-1,), "The steps' edges must be a list of finite numbers.")
        return np.unique(np.clip([self.start, *edges, self.end], self.start, self.end))


def _region_around(
    places: Floats, region: shapely.Geometry | Region | None, resolution: float
) -> Region:
    if isinstance(region, Region):
        return region
    if region is None:
        region = shapely.multipoints(places).convex_hull.buffer(resolution / 2)
    if not isinstance(region, shapely.Geometry) or not region.envelope.area > 0:
        raise InputError("Give the region as a shapely polygon that holds the events.")
    side = np.sqrt(region.envelope.area / np.clip(len(places) / 2, 16, MAX_CELLS))
    return region_of_polygon(region, max(side, resolution, region.envelope.length / MAX_CELLS))


def _numbers(values: ArrayLike, shape: tuple[int, ...], complaint: str) -> Floats:
    try:
        given = np.asarray(values)
        numbers = given.astype(np.float64).reshape(shape)
    except (TypeError, ValueError):
        raise InputError(complaint) from None
    misshapen = given.size and given.ndim > 1 and given.shape != numbers.shape
    if misshapen or given.dtype.kind == "M" or not np.isfinite(numbers).all():
        raise InputError(complaint)
    return numbers
