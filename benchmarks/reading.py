"""A large export, from CSV to a forecast: time and peak memory, beside pandas.

The file is St. Louis's reports, repeated with new seconds and nearby points, in 20 columns as an
American portal writes them. Give the sizes in millions of rows: ``python -m benchmarks.reading 2``.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.measure import city, show

CHUNK = 250_000
READ = "import sys, crowdhawkes; crowdhawkes.read_reports(sys.argv[1])"
FORECAST = "from crowdhawkes.cli import main; main()"
PANDAS = """
import sys, pandas as pd
columns = ["Date", "Block", "Primary Type", "Latitude", "Longitude"]
reports = pd.read_csv(sys.argv[1], usecols=columns).dropna()
reports["Date"] = pd.to_datetime(reports["Date"], format="%m/%d/%Y %I:%M:%S %p")
reports.sort_values("Date")
"""
"""The quickest plain script, which is told the columns and the format, and checks nothing."""


def write_export(path: Path, rows: int) -> None:
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv

    real, rng = pd.read_parquet(city("st_louis")), np.random.default_rng(0)
    with path.open("wb") as file:
        for start in range(0, rows, CHUNK):
            some = real.sample(CHUNK, replace=True, random_state=rng, ignore_index=True)
            times = some["time"] + pd.to_timedelta(rng.integers(0, 3600, CHUNK), "s")
            written = pc.strftime(pa.array(times.astype("datetime64[s]")), "%m/%d/%Y %I:%M:%S %p")
            lon, lat = (some[["lon", "lat"]] + rng.normal(0, 2e-4, (CHUNK, 2))).round(7).T.values
            ids, codes = np.arange(start, start + CHUNK), rng.integers(1, 3000, CHUNK)
            table = {
                "ID": ids,
                "Case Number": "JA" + pd.Series(ids).astype("str"),
                "Date": written,
                "Block": pd.Series(codes * 10 + ids % 10).astype("str") + " W MARKET ST",
                "IUCR": codes,
                "Primary Type": some["category"],
                "Description": some["category"].str.upper() + " - OVER $500",
                "Location Description": rng.choice(["STREET", "RESIDENCE", "LOT, PARKING"], CHUNK),
                "Arrest": codes % 5 == 0,
                "Domestic": codes % 7 == 0,
                **dict.fromkeys(("Beat", "District", "Ward", "FBI Code"), codes % 77),
                "X Coordinate": np.rint((lon + 93) * 3e5),
                "Y Coordinate": np.rint((lat - 35) * 3e5),
                "Year": times.dt.year,
                "Updated On": written,
                "Latitude": np.where(ids % 100 == 0, np.nan, lat),
                "Longitude": lon,
            }
            options = pyarrow.csv.WriteOptions(include_header=start == 0)
            pyarrow.csv.write_csv(pa.table(table), file, options)


def measure(label: str, script: str, *arguments: object) -> None:
    """In a process of its own, so that start-up counts and the peak memory is its alone."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-c", script, *map(str, arguments)])
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{label} failed")
    show(f"{label}: wall time", time.perf_counter() - start, "s")
    show(f"{label}: CPU time", usage.ru_utime + usage.ru_stime, "s")
    show(f"{label}: peak memory", usage.ru_maxrss / 1e6, "GB")


if __name__ == "__main__":
    for millions in map(int, sys.argv[1:] or (2, 10)):
        with tempfile.TemporaryDirectory() as folder:
            export, out = Path(folder) / "export.csv", Path(folder) / "forecast.csv"
            # A child's peak memory starts at its parent's, so this process must stay small.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_export, export, millions * 1_000_000).result()
            size = f"{millions} million rows"
            show(f"{size}: file", export.stat().st_size / 1e6, "MB")
            measure(f"{size}, read", READ, export)
            measure(f"{size}, read by pandas", PANDAS, export)
            measure(f"{size}, read and forecast", FORECAST, "forecast", export, "--out", out)
