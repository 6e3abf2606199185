"""A simulated feedback loop: patrols find incidents, and what they find directs the next patrol."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.rules import make_hawkes
from crowdhawkes.space.grid import Grid

SIDE = 12
WATCHED = (np.array([2, 2, 3, 3]), np.array([2, 3, 2, 3]))
"""The rows and columns of the ordinary block where patrols have always gone."""
BUSY = (np.array([8, 8, 9, 9]), np.array([8, 9, 8, 9]))
"""Those of the block where most really happens."""
ORDINARY_RATE = 0.2
HABIT_DAYS = 30
"""For this long, patrols go where they always have and nobody else reports."""


@dataclass(frozen=True, eq=False)
class Feedback:
    true_rates: NDArray[np.float64]
    """Incidents a day, as a map."""
    forecasts: dict[str, NDArray[np.float64]]
    """Each scenario's last forecast, as a map."""
    patrols: pd.DataFrame
    """By day and scenario: the share of patrols that went to the truly busy block."""


def feedback_loop(
    resident_share: float = 0.4,
    patrol_share: float = 0.6,
    busier: float = 4,
    days: int = 365,
    seed: int = 0,
) -> Feedback:
    """Send four patrols a day to the default model's top cells, with and without residents.

    A patrol finds ``patrol_share`` of its cell's incidents, and residents report
    ``resident_share`` of all incidents. One block has ``busier`` times the incidents of the rest.
    """
    rates = np.full((SIDE, SIDE), ORDINARY_RATE)
    rates[BUSY] *= busier
    scenarios = {"Patrols alone": 0.0, "With residents": resident_share}
    forecasts, patrols = {}, {}
    for name, share in scenarios.items():
        forecasts[name], patrols[name] = _run(rates, share, patrol_share, days, seed)
    return Feedback(rates, forecasts, pd.DataFrame(patrols).rename_axis("day"))


def _run(
    rates: NDArray[np.float64], resident_share: float, patrol_share: float, days: int, seed: int
) -> tuple[NDArray[np.float64], list[float]]:
    random = np.random.default_rng(seed)
    edges = np.arange(SIDE + 1) / 1_000
    grid = Grid(edges, edges, np.ones_like(rates, dtype=bool), cell_size=150)
    hawkes = make_hawkes("online", Domain(grid, 1, first_day=-HABIT_DAYS, resolution="day"))
    patrolled, on_target = grid.numbers[WATCHED], []
    for day in range(-HABIT_DAYS, days):
        if day >= 0:
            patrolled = np.argsort(-hawkes.predict(day, day + 1)[0])[: len(patrolled)]
            on_target.append(float(np.isin(patrolled, grid.numbers[BUSY]).mean()))
        unseen = np.full(grid.n_cells, 1 - resident_share * (day >= 0))
        unseen[patrolled] *= 1 - patrol_share
        cells = np.repeat(np.arange(grid.n_cells), random.poisson(rates.ravel() * (1 - unseen)))
        hawkes.learn(Events.in_cells(np.full(len(cells), day), 0 * cells, cells, grid), day + 1)
    return grid.raster(hawkes.predict(days, days + 1)[0]), on_target
