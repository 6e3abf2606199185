"""Where a topic's next report will be: the ``online`` rule's space half.

A cell's chance is in proportion to Σ weight × count, over every source of counts and every layer
of the tally. Each topic learns its own weights by online EM.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.hawkes.kernels import inner, kernel
from crowdhawkes.hawkes.tally import LAYERS, SCALES, Batch, Neighbourhoods, Tally, add, observe
from crowdhawkes.hawkes.terms import TERMS, measure, read

Floats = NDArray[np.float64]


class Tuning(NamedTuple):
    """``benchmarks/tuning.py`` sets these defaults beside alternatives."""

    half_lives: tuple[float, float, float, float] = (2.0, 20.0, 150.0, 1200.0)
    """In days."""
    spacings: tuple[float, float] = (3.0, 12.0)
    """Between the nodes of each lattice of neighbourhoods, in cells."""
    familiar: float = 3.0
    """The earlier reports at a spot that make the next one half a repeat."""
    prior: float = 3.0
    """How many reports the starting weights count for."""
    memory: float = 1000.0
    """How many of a topic's reports its weights remember, at most."""
    haste: float = 0.1
    """Until then, the share of its reports that they remember, as early ones were judged badly."""
    pile: float = 1.0
    """Reports in one cell and step count in full up to this many more than thrice the expected."""


_BY_SOURCE = [  # On firsts, and on repeats.
    *[(0.02, 0.01), (0.02, 0.65), (0.2, 0.3)],
    *[(0.35, 0.01), (0.1, 0.03), (0.05, 0.1)],
    *[(0.04, 0.01), (0.16, 0.02), (0.07, 0.07)],
]
STARTING_WEIGHTS = np.multiply.outer(_BY_SOURCE, [0.1, 0.08, 0.4, 0.42]).reshape(-1, LAYERS)
"""About what topics learn on average, in the cities of ``benchmarks/tuning.py``."""


class Mixture(NamedTuple):
    weights: Floats
    """Shaped (topics, sources, ``LAYERS``), like the next two."""
    claimed: Floats
    """The recent reports that each term was responsible for."""
    offered: Floats
    """Those that it would have led to at a weight of 1."""
    seen: Floats
    """Each topic's number of reports."""

    @classmethod
    def blank(cls, n_topics: int) -> Self:
        weights = np.tile(STARTING_WEIGHTS, (n_topics, 1, 1))
        return cls(weights, weights * 0, weights * 0, np.zeros(n_topics))


@kernel
def learn(
    mixture: Mixture,
    tally: Tally,
    around: Neighbourhoods,
    tuning: Tuning,
    batch: Batch,
    edges: NDArray[np.int64],
    observed: Floats,
    watch: int,
) -> Floats:
    """Learn the steps between ``edges``. Give the chance of cell ``watch`` at each edge."""
    chances = np.empty((len(edges), len(mixture.weights)))
    terms = np.empty(TERMS)
    at: Any = np.int64(0)  # A plain 0 would compile the callees twice.
    for step in range(len(edges)):
        # On the first round, these are the late reports.
        while at < len(batch.day) and batch.day[at] < edges[step]:
            now = edges[max(step - 1, 0)]
            credit = _judge(mixture, tally, around, tuning, batch, at, now)
            add(tally, around, batch, at, credit, tuning.familiar)
            at += len(credit)
        if step:
            observe(tally, edges[step] - edges[step - 1], observed[step - 1])
        for topic in range(len(mixture.weights) if watch >= 0 else 0):
            units, masses = measure(tally, topic, edges[step])
            read(tally, around, topic, watch, units, masses, terms)
            weights = mixture.weights[topic]
            chances[step, topic] = _dot(weights, terms) / _dot(weights, masses)
    return chances


@inner
def _judge(
    mixture: Mixture,
    tally: Tally,
    around: Neighbourhoods,
    tuning: Tuning,
    batch: Batch,
    start: int,
    now: int,
) -> Floats:
    """One round of EM on the step's reports from ``start`` on. Gives each one's credit."""
    day = batch.day[start]
    end = _run_end(batch.day, start, len(batch.day))
    credit = np.empty(end - start)
    terms, claims = np.empty(TERMS), np.empty(TERMS)
    at = start
    while at < end:
        topic, stop = batch.topic[at], _run_end(batch.topic, at, end)
        weights = mixture.weights[topic]
        units, masses = measure(tally, topic, now)
        mass, reports, counted = _dot(weights, masses), stop - at, 0.0
        claims.fill(0)
        while at < stop:
            pile = _run_end(batch.cell, at, stop) - at
            read(tally, around, topic, batch.cell[at], units, masses, terms)
            intensity = _dot(weights, terms)
            plausible = tuning.pile + 3 * reports * intensity / mass
            size = min(pile, plausible) + np.log1p(max(0.0, pile - plausible))
            for source in range(len(terms)):
                for layer in range(LAYERS):
                    claims[source, layer] += size / intensity * terms[source, layer]
            counted += size
            for _ in range(pile):
                credit[at - start] = size / pile
                at += 1
        if day == now:  # A late report may have caused some of the counts that it is judged by.
            _reweigh(mixture, tuning, topic, claims, masses, mass, counted)
    return credit


@inner
def _reweigh(
    mixture: Mixture,
    tuning: Tuning,
    topic: int,
    claims: Floats,
    masses: Floats,
    mass: float,
    reports: float,
) -> None:
    weights, claimed, offered, seen = mixture
    seen[topic] += reports
    kept = np.exp(-reports / min(tuning.memory, tuning.haste * seen[topic]))
    for source in range(len(claims)):
        for layer in range(LAYERS):
            term, at = (source, layer), (topic, source, layer)
            claimed[at] = kept * claimed[at] + weights[at] * claims[term]
            offered[at] = kept * offered[at] + reports * masses[term] / mass
            assumed = tuning.prior * STARTING_WEIGHTS[term]
            weights[at] = (claimed[at] + assumed) / (offered[at] + tuning.prior)


@kernel
def weights_ahead(weights: Floats, masses: Floats, half_lives: Floats, reports: Floats) -> Floats:
    """The weights whose map holds these ``reports`` of each coming day.

    Today's counts fade, and the reports expected meanwhile take their place, where they were
    expected. So every day's map is a blend of today's maps for each timescale.
    """
    mass, inflow = np.zeros(SCALES), np.zeros(SCALES)
    for source in range(len(weights)):
        for layer in range(LAYERS):
            scale, weight = layer % SCALES, weights[source, layer]
            mass[scale] += weight * masses[source, layer]
            # In the long run, each timescale holds as much as the slowest does.
            inflow[scale] += weight * masses[source, layer - scale + SCALES - 1]
    kept = 0.5 ** (1 / half_lives)
    # Row k of ``blends`` is timescale k's map on the coming day, in terms of today's.
    blends, blend, total = np.eye(SCALES), np.zeros(SCALES), np.zeros(SCALES)
    for expected in reports:
        whole = 0.0
        for j in range(SCALES):
            blend[j] = blends[:, j].sum()
            whole += blend[j] * mass[j]
        for j in range(SCALES):
            total[j] += expected * blend[j] / whole
            for k in range(SCALES):
                blends[k, j] += (1 - kept[k]) * (inflow[k] * blend[j] / whole - blends[k, j])
    ahead = weights.copy()
    for layer in range(LAYERS):
        for source in range(len(weights)):
            ahead[source, layer] *= total[layer % SCALES]
    return ahead


@inner
def _dot(weights: Floats, terms: Floats) -> float:
    total = 0.0
    for source in range(len(weights)):
        for layer in range(LAYERS):
            total += weights[source, layer] * terms[source, layer]
    return total


@inner
def _run_end(values: NDArray[np.int64], start: int, limit: int) -> int:
    end = start + 1
    while end < limit and values[end] == values[start]:
        end += 1
    return end
