"""The public server under load, the size of the form, and how often a change is announced."""

import gzip
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.measure import show, timed
from crowdhawkes.example.city import example_city, example_settings
from crowdhawkes.live.agency import add_file
from crowdhawkes.live.draft import Draft
from crowdhawkes.web.api import FORM
from tests.live.served import Server, bodies, run, send_all
from tests.live.simulated import announced

REPORTS = 20_000
RUNS = 5_000


def serving(home: Path) -> None:
    city, start = example_city(), time.perf_counter()
    store = Draft.of(example_settings(), city).create(home)
    show("Creating a live model from the example city", time.perf_counter() - start, "s")
    form = sum(len(gzip.compress(file.read_bytes())) for file in FORM.iterdir())
    show("The form and its checkout, compressed", (form + len(store.packed_checkout())) / 1e3, "KB")

    with Server(home, "--rate", "1000000/hour") as server:
        run(send_all(server.port, bodies(store.checkout(), 100), []))
        messages, waits = iter(list(bodies(store.checkout(), REPORTS))), []
        seconds = timed(lambda: run(send_all(server.port, messages, waits)), repeats=1)
    assert store.status().reports["resident"] == REPORTS + 100
    show("Durable reports, 50 clients on loopback", REPORTS / seconds, "a second")
    show("  99th percentile of the wait", 1e3 * np.quantile(waits, 0.99), "ms")
    seconds = timed(lambda: add_file(store, city, "again"), repeats=1)
    show("Adding an agency's records", len(city) / seconds, "a second")


def announcing() -> None:
    for topics in (1, 11, 21):
        rise = announced(RUNS, topics, later=6)
        show(f"Of {topics} topics: a rise from 2 to 6 announced", 100 * rise.first_topic, "%")
        for dispersion in (1, 3):
            flat = announced(RUNS, topics, later=2, dispersion=dispersion)
            show(f"  dispersion {dispersion}: a flat topic announced", 100 * flat.first_topic, "%")
            show(f"  dispersion {dispersion}: any flat topic announced", 100 * flat.any_topic, "%")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        serving(Path(folder))
    announcing()
