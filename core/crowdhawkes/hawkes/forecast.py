"""Expected counts for one window, with the names and places that make them readable."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.space.grid import Grid


@dataclass(frozen=True, eq=False)
class Forecast:
    """How many reports to expect in ``[start, end)``, in days, per topic and cell."""

    expected: NDArray[np.float64]
    """Shaped (topics, cells)."""
    names: Sequence[str]
    grid: Grid
    start: float
    end: float

    def totals(self) -> pd.Series:
        """The expected count of each topic over the whole study area."""
        return pd.Series(self.expected.sum(axis=1), pd.Index(self.names, name="topic"))

    def combined(self, topics: Sequence[int] | None = None) -> NDArray[np.float64]:
        """Each cell's expected count, summed over some topics, or all."""
        return (self.expected if topics is None else self.expected[list(topics)]).sum(axis=0)

    def top_cells(self, count: int = 20, topics: Sequence[int] | None = None) -> pd.DataFrame:
        """The cells that expect most, with their rank, bounds and chance of any report."""
        expected = self.combined(topics)
        cells = np.argsort(-expected, kind="stable")[:count]
        return ranked(self.grid, self.grid.columns[cells], self.grid.rows[cells], expected[cells])

    def table(self) -> pd.DataFrame:
        """One row per topic and cell. A time-only model has one cell, with no bounds."""
        topic, cell = np.divmod(np.arange(self.expected.size), self.grid.n_cells)
        bounds = self.grid.bounds() if self.grid.has_places else self.grid.bounds() * np.nan
        return pd.DataFrame(
            {
                "topic": pd.Categorical.from_codes(topic, self.names),
                "cell": cell,
                **{side: degrees.to_numpy()[cell] for side, degrees in bounds.items()},
                "expected": self.expected.ravel(),
            }
        )


def ranked(grid: Grid, x: NDArray, y: NDArray, expected: NDArray[np.float64]) -> pd.DataFrame:
    """Cell-sized boxes, given best first by their corners; ``cell`` holds a box's middle."""
    top = grid.rectangles(x, y)
    top.insert(0, "rank", np.arange(1, len(top) + 1))
    top.insert(1, "cell", grid.cell_at(x + 0.5, y + 0.5))
    return top.assign(expected=expected, chance=-np.expm1(-expected))
