"""Trying a column out for a role, and picking the one that does best."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from crowdhawkes.reports.names import words


def trial(values: pd.Series, most: int = 200) -> pd.Series:
    """Some of the cells that are not empty, evenly spaced."""
    filled = values[values != ""]
    return filled.iloc[:: len(filled) // most + 1]


def share(matches: ArrayLike) -> float:
    return float(np.mean(np.asarray(matches))) if np.size(matches) else 0.0


def best(scores: dict[str, float], least: float = -np.inf) -> str | None:
    """Ties go by name, so that the order of the columns makes no difference."""
    eligible = sorted((name for name, score in scores.items() if score >= least), key=words)
    return max(eligible, key=scores.__getitem__, default=None)
