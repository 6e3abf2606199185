"""M&B §III-A and Fig. 2: the online rule finds a simulated process's parameters."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.paper import PaperHawkes
from crowdhawkes.hawkes.simulate import simulate_hawkes
from crowdhawkes.space.grid import Grid

READINGS = 400


@dataclass(frozen=True, eq=False)
class Convergence:
    background_rate: float
    branching: float
    path: pd.DataFrame
    """After so many ``events``: ``background_rate``, ``branching`` (Σθ) and ``kernel_error``."""
    kernel: pd.DataFrame
    """By ``lag``: the ``true`` kernel, and the one ``learned`` by the end."""

    @property
    def settled(self) -> pd.Series:
        """The estimates' means over the second half of the run."""
        return self.path.iloc[len(self.path) // 2 :].mean()


def converge(
    background_rate: float = 0.1,
    branching: float = 0.5,
    decay: float = 0.3,
    learning_rate: float = 0.01,
    duration: int = 100_000,
    seed: int = 0,
) -> Convergence:
    """Simulate λ = μ + Σ θω·exp(−ωΔt) and learn it by Eq. 6–8. The defaults are the paper's."""
    times = simulate_hawkes(background_rate, branching, decay, duration, seed=seed)
    grid, zeros = Grid.time_only(), np.zeros(len(times))
    events = Events.in_cells(times, zeros, zeros, grid)
    hawkes = PaperHawkes(Domain(grid, n_topics=1, first_day=0), learning_rate=learning_rate)

    # Both kernels are sums of exponentials, so their difference has an exact L2 norm.
    decays = np.append(hawkes.decays, decay)
    overlap = np.outer(decays, decays) / np.add.outer(decays, decays)
    path = []
    for until in np.linspace(0, duration, READINGS + 1).astype(int):
        hawkes.learn(events.between(hawkes.day, until), until)
        difference = np.append(hawkes.weights[0], -branching)
        path.append(
            {
                "events": np.searchsorted(times, until),
                "background_rate": hawkes.background_rate[0, 0],
                "branching": hawkes.weights.sum(),
                "kernel_error": np.sqrt(max(difference @ overlap @ difference, 0)),
            }
        )
    lag = np.linspace(0, 6 / decay, 120)
    basis = decays * np.exp(-np.outer(lag, decays))
    kernel = {
        "lag": lag,
        "true": basis[:, -1] * branching,
        "learned": basis[:, :-1] @ hawkes.weights[0],
    }
    return Convergence(background_rate, branching, pd.DataFrame(path), pd.DataFrame(kernel))
