"""How fast the online rules learn, forecast and copy, from a small city to the largest allowed."""

import copy
import time
from functools import partial

import numpy as np

from benchmarks.measure import show, timed
from crowdhawkes.hawkes.boxes import FineLattice, place_boxes
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.rules import RULES, make_hawkes
from crowdhawkes.settings import Rule
from crowdhawkes.space.grid import Grid

cpu = partial(timed, clock=time.process_time)


def simulated(rows: int, columns: int, topics: int, days: int, n: int) -> tuple[Domain, Events]:
    """Reports that seldom share a cell and a day, which is the slowest kind to learn."""
    random = np.random.default_rng(0)
    edges = np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1)
    grid = Grid(*edges, np.ones((rows, columns), bool), 150)
    x, y = random.uniform(0, columns, n), random.uniform(0, rows, n)
    topic = random.integers(topics, size=n, dtype=np.int32)
    events = Events(np.sort(random.uniform(0, days, n)), topic, grid.cell_at(x, y), x, y)
    return Domain(grid, topics, 0), events


def learning(rule: Rule) -> None:
    domain, events = simulated(150, 200, topics=10, days=1_000, n=1_000_000)
    seconds = cpu(lambda: make_hawkes(rule, domain).learn(events, 1_000))
    show(f"{rule}: learn, 30,000 cells x 10 topics", len(events) / seconds, "reports/s")


def asking(rule: Rule) -> None:
    domain, events = simulated(150, 200, topics=20, days=1_000, n=200_000)
    model = make_hawkes(rule, domain)
    model.learn(events, 1_000)
    jobs = {
        "a day": lambda: model.predict(1_000, 1_001),
        "one shift for a month": lambda: model.predict(1_000, 1_030, shift=2),
        "explain a cell": lambda: model.explain(1_000, 1_001, cell=0, shift=2),
        "copy": lambda: copy.deepcopy(model),
    }
    for name, job in jobs.items():
        show(f"{rule}: {name}, 30,000 cells x 20 topics", 1e3 * cpu(job), "ms")
    show(f"{rule}: state, 30,000 cells x 20 topics", model.nbytes / 1e6, "MB")


def largest(rule: Rule) -> None:
    domain, events = simulated(500, 500, topics=51, days=14_610, n=1_000_000)
    model, label = make_hawkes(rule, domain), "250,000 cells x 51 topics"
    seconds = cpu(lambda: model.learn(events, 14_610), repeats=1)
    show(f"{rule}: learn a million reports over 40 years, {label}", seconds, "s")
    show(f"{rule}: a day, {label}", cpu(lambda: model.predict(14_610, 14_611), repeats=1), "s")
    show(f"{rule}: state, {label}", model.nbytes / 1e6, "MB")


def placing() -> None:
    domain, events = simulated(150, 200, topics=20, days=1_000, n=200_000)
    model, fine = make_hawkes("online", domain), FineLattice(domain)
    model.learn(events, 1_000)
    fine.learn(events, 1_000)
    expected = model.predict(1_000, 1_001)
    seconds = cpu(lambda: place_boxes(domain.grid, fine.refine(expected), 300))
    show("300 patrol boxes for the sum of 20 topics, 30,000 cells", 1e3 * seconds, "ms")


if __name__ == "__main__":
    for benchmark in (learning, asking, largest):
        for name in RULES:
            benchmark(name)
    placing()
