"""Simulating Lewis's models with their branching structure, sharing no code with the sampler."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely
from numpy.random import Generator

from crowdhawkes.errors import InputError
from crowdhawkes.missing.process import BACKGROUND
from crowdhawkes.missing.series import MAX_EVENTS


def simulate_branching(
    background_rate: float,
    branching_ratio: float,
    decay: float,
    duration: float,
    *,
    mark_shares: Sequence[float] | np.ndarray | None = None,
    region: shapely.Geometry | None = None,
    spread: float = 0,
    seed: int | Generator = 0,
) -> pd.DataFrame:
    """Events on ``[0, duration)`` in order: ``time``, and ``parent``, which is a row or -1.

    With ``mark_shares`` each has a ``mark``, numbered from 0. With a ``region`` each has ``x`` and
    ``y``, and an offspring that falls outside it is never seen and has none of its own.
    """
    if not (0 <= branching_ratio < 1 and decay > 0 and background_rate >= 0 and duration > 0):
        raise InputError("The branching ratio must be in [0, 1), and the other values positive.")
    if background_rate * duration / (1 - branching_ratio) > 10 * MAX_EVENTS:
        raise InputError("That would be too many events. Use a lower rate or a shorter duration.")
    rng = np.random.default_rng(seed)
    west, south, east, north = (0, 0, 1, 1) if region is None else region.bounds
    oversampling = 1 if region is None else region.envelope.area / region.area
    count = rng.poisson(background_rate * duration * oversampling)
    points = rng.uniform([0, west, south], [duration, east, north], (count, 3))
    parents, generations, earlier = np.full(count, BACKGROUND), [np.empty((0, 4))], 0
    while len(points):
        seen = points[:, 0] < duration
        if region is not None:
            seen &= shapely.contains_xy(region, points[:, 1], points[:, 2])
        points = points[seen]
        generations.append(np.column_stack([points, parents[seen]]))
        own = np.repeat(np.arange(len(points)), rng.poisson(branching_ratio, len(points)))
        parents, earlier = earlier + own, earlier + len(points)
        delays, moves = rng.exponential(1 / decay, len(own)), rng.normal(0, spread, (len(own), 2))
        points = points[own] + np.column_stack([delays, moves])

    table = np.concatenate(generations)
    order = np.argsort(table[:, 0])
    time, x, y, parent = table[order].T
    new_row = np.append(np.argsort(order), BACKGROUND)
    columns = {"time": time, "parent": new_row[parent.astype(int)]}
    if region is not None:
        columns |= {"x": x, "y": y}
    if mark_shares is not None:
        columns["mark"] = rng.choice(len(mark_shares), len(time), p=mark_shares)
    return pd.DataFrame(columns)
