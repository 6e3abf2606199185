"""Small made-up reports for the topic tests."""

import numpy as np
import pandas as pd

from crowdhawkes.reports.table import Reports

SEEDS = {"Bikes": ("bicycle", "lock", "rack"), "Noise": ("loud", "music", "party")}


def reports_of(text=None, category=None, per_day=1):
    """Reports from 1 January 2024 on, with only the columns given."""
    count = len(text if text is not None else category)
    days = np.arange(count) // per_day * np.timedelta64(1, "D")
    table = pd.DataFrame({"row": np.arange(count), "time": np.datetime64("2024-01-01", "s") + days})
    if text is not None:
        table["text"] = pd.array(text, dtype="str")
    if category is not None:
        table["category"] = pd.Categorical(category)
    return Reports(table)
