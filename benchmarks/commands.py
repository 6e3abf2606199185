"""Each command from start to exit, and each call of the API, on a small file and a large one."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

import crowdhawkes
from benchmarks.measure import city, show, timed

COMMANDS = {
    "inspect": [],
    "topics": ["--out", "topics.csv"],
    "forecast": ["--out", "forecast.csv"],
    "briefing": ["--out", "briefing.html"],
}


def run(folder, *arguments, **variables):
    command = [sys.executable, "-m", "crowdhawkes", *map(str, arguments)]
    subprocess.run(command, cwd=folder, env=os.environ | variables, check=True, capture_output=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        small = Path(folder) / "small.csv"
        pd.read_parquet(city("uchicago_narratives")).tail(200).to_csv(small, index=False)
        files = {
            "200 narratives": small,
            "UChicago": city("uchicago_narratives").resolve(),
            "St. Louis": city("st_louis").resolve(),
        }
        show("--help", timed(partial(run, folder, "--help")), "s")
        first = partial(run, folder, "forecast", small, NUMBA_CACHE_DIR=f"{folder}/compiled")
        show("forecast, first ever, compiling", timed(first, 1), "s")
        for name, file in files.items():
            for command, options in COMMANDS.items():
                show(
                    f"{name}: {command}",
                    timed(partial(run, folder, command, file, *options), 2),
                    "s",
                )
            reports = crowdhawkes.read_reports(file)
            calls = {
                "read_reports": partial(crowdhawkes.read_reports, file),
                "find_topics": partial(crowdhawkes.find_topics, reports),
                "forecast": partial(crowdhawkes.forecast, reports),
                "brief": partial(crowdhawkes.brief, reports),
            }
            for call, job in calls.items():
                show(f"{name}: {call}()", timed(job, 2), "s")


if __name__ == "__main__":
    main()
