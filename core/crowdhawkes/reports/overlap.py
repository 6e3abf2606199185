"""Reports that two overlapping exports both hold."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from crowdhawkes.periods import SECONDS_PER_DAY

COPY = "a copy in an earlier file"
"""The reason that such rows are skipped under."""
LEAST_COPIES = 5
DECIMALS = 5
"""Of a degree, about a metre: formats round coordinates differently."""


def copies(table: pd.DataFrame, file: ArrayLike) -> NDArray[np.bool_]:
    """Which rows repeat one of an earlier file, given each row's file as a number.

    Exports have duplicate rows of their own, which a cut between files may part. So a file counts
    as overlapping only if most of its rows on the days that it shares are such repeats.
    """
    found = np.zeros(len(table), bool)
    if "lon" not in table and "text" not in table:  # Different reports would look alike.
        return found
    files = pd.Series(file)
    days = files.groupby(table["time"].to_numpy() // SECONDS_PER_DAY)
    first_file = days.transform("min")
    shared = table[first_file < days.transform("max")]
    roles = shared.columns.intersection(["time", "lon", "lat", "text", "category"])
    rows = pd.DataFrame({"key": pd.util.hash_pandas_object(shared[roles].round(DECIMALS), False)})
    rows["file"] = files[rows.index]
    rows["turn"] = rows.groupby(["file", "key"]).cumcount()
    rows["repeat"] = rows.sort_values("file").duplicated(["key", "turn"])
    later = rows[rows["file"] > first_file[rows.index]]
    repeats = later.groupby("file")["repeat"]
    overlapping = (repeats.transform("mean") > 0.5) & (repeats.transform("sum") >= LEAST_COPIES)
    found[later.index[later["repeat"] & overlapping]] = True
    return found
