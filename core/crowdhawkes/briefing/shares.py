"""Where the flags fall: each area's share of them, beside its share of reports and of people."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.space.grid import Grid

FLAGGED_SHARE = 0.01
MIN_FLAGS = 20


def flag_count(grid: Grid) -> int:
    """The top 1% of cells; in a small town 20, so that there is something to share out."""
    return max(round(FLAGGED_SHARE * grid.n_cells), min(MIN_FLAGS, grid.n_cells // 5), 1)


def flag_shares(
    flagged: NDArray[np.intp],
    reported: NDArray[np.intp],
    areas: Sequence[str],
    population: Sequence[float | None],
) -> pd.DataFrame:
    """``flagged`` and ``reported`` hold the area of each flagged cell and of each report."""
    table = pd.DataFrame(
        {
            "area": pd.array(areas, "str"),
            "flags": np.bincount(flagged, minlength=len(areas)),
            "reports": np.bincount(reported, minlength=len(areas)),
            "population": pd.Series(population, dtype=np.float64).reindex(range(len(areas))),
        }
    )
    counts = table.drop(columns="area")
    return table.join((counts / counts.sum()).add_suffix("_share"))
