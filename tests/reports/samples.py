"""A small tidy file of simulated reports, and ways to save it."""

import io

import numpy as np
import pandas as pd

CATEGORIES = ["Theft", "Burglary", "Assault", "Vandalism", "Noise"]


def tidy(rows=40, seed=0):
    """Reports in time order around Chicago's Loop, as ``read_reports`` should give them."""
    rng = np.random.default_rng(seed)
    minutes = np.sort(rng.choice(50 * 1440, rows, replace=False))
    return pd.DataFrame(
        {
            "time": np.datetime64("2024-01-01", "s") + minutes.astype("timedelta64[m]"),
            "lon": rng.normal(-87.65, 0.02, rows).round(6),
            "lat": rng.normal(41.87, 0.02, rows).round(6),
            "category": rng.choice(CATEGORIES, rows),
        }
    )


def upload(content, name="reports.csv"):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return file


def as_csv(frame, name="reports.csv", **options):
    return upload(frame.to_csv(index=False, **options), name)


def assert_same(reports, expected):
    assert reports.table["time"].tolist() == expected["time"].tolist()
    assert reports.table["category"].tolist() == expected["category"].tolist()
    np.testing.assert_allclose(reports.table[["lon", "lat"]], expected[["lon", "lat"]], 0, 1e-5)
