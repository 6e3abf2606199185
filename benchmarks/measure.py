"""What every benchmark needs: a stopwatch, a way to print, and the real records."""

import os
import time
from collections.abc import Callable
from pathlib import Path


def timed(
    job: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.perf_counter
) -> float:
    """The best of several runs, in seconds, so that compilation and noise do not count."""
    seconds = []
    for _ in range(repeats):
        start = clock()
        job()
        seconds.append(clock() - start)
    return min(seconds)


def show(label: str, value: float, unit: str = "") -> None:
    figure = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    print(f"{label:<72}{figure:>12} {unit}", flush=True)


def real_data() -> Path:
    folder = os.environ.get("CROWDHAWKES_TEST_DATA")
    if not folder:
        raise SystemExit("Set CROWDHAWKES_TEST_DATA to the folder of real records.")
    return Path(folder)


def city(name: str) -> Path:
    return real_data() / "cities" / f"{name}.parquet"
