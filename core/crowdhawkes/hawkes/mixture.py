"""Where a topic's next report will be: the ``online`` rule's space half.

A cell's chance is in proportion to Σ weight × count, over every source of counts and every layer
of the tally. Each topic learns its own weights by online EM.
"""

from typing import NamedTuple, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from crowdhawkes.hawkes.tally import (
    ALL,
    LAYERS,
    SCALES,
    SLOW_FIRSTS,
    SLOW_REPEATS,
    Batch,
    Neighbourhoods,
    Tally,
    add,
    worth,
)

Floats = NDArray[np.float64]

# The sources of counts. ANYWHERE is the topic's reports, spread over the whole area. HERE and
# ALL_HERE are the cell's own, of the topic and of all topics. From NEARBY on come three for each
# lattice: the neighbourhood's reports of the topic, spread among its cells evenly, like the firsts
# of all topics, or like all their reports.
ANYWHERE, HERE, ALL_HERE, NEARBY = range(4)
EVENLY, LIKE_FIRSTS, LIKE_ALL, SPREADS = range(4)


class Tuning(NamedTuple):
    """The defaults were chosen by ``benchmarks/tuning.py``."""

    half_lives: tuple[float, ...] = (2.0, 20.0, 150.0, 1200.0)
    """In days."""
    spacings: tuple[float, ...] = (3.0, 12.0)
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


def starting_weights() -> Floats:
    """Each source's weight on firsts and on repeats, times each timescale's."""
    near = [[0.35, 0.01], [0.1, 0.03], [0.05, 0.1]]
    far = [[0.04, 0.01], [0.16, 0.02], [0.07, 0.07]]
    by_source = [[0.02, 0.01], [0.02, 0.65], [0.2, 0.3], *near, *far]
    return np.multiply.outer(by_source, [0.1, 0.08, 0.4, 0.42]).reshape(-1, LAYERS)


class Mixture(NamedTuple):
    weights: Floats
    """Shaped (topics, sources, ``LAYERS``), like the next two."""
    claimed: Floats
    """The recent reports that each term was responsible for."""
    offered: Floats
    """Those that it would have led to at a weight of 1."""
    seen: Floats
    """Each topic's number of reports."""
    exposure: Floats
    """The observed days in each layer's memory."""
    start: Floats

    @classmethod
    def blank(cls, n_topics: int) -> Self:
        weights = np.tile(starting_weights(), (n_topics, 1, 1))
        return cls(
            weights,
            weights * 0,
            weights * 0,
            np.zeros(n_topics),
            np.zeros(LAYERS),
            starting_weights(),
        )


@njit(cache=True, nogil=True)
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
    chances = np.ones((len(edges), len(mixture.weights)))
    terms = np.empty(mixture.weights.shape[1:])
    at = 0
    for step in range(len(edges)):
        # On the first round, these are the late reports.
        while at < len(batch.day) and batch.day[at] < edges[step]:
            now = edges[max(step - 1, 0)]
            credit = _judge(mixture, tally, around, tuning, batch, at, now)
            add(tally, around, batch, at, credit, tuning.familiar)
            at += len(credit)
        for layer in range(LAYERS if step else 0):
            kept = 0.5 ** (1 / tally.half_lives[layer])
            for _ in range(edges[step] - edges[step - 1]):
                mixture.exposure[layer] = kept * (mixture.exposure[layer] + observed[step - 1])
        for topic in range(len(mixture.weights) if watch >= 0 else 0):
            units, masses = measure(mixture, tally, topic, edges[step])
            read(tally, around, topic, watch, units, masses, terms)
            weights = mixture.weights[topic]
            chances[step, topic] = _dot(weights, terms) / _dot(weights, masses)
    return chances


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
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
    end = start
    while end < len(batch.day) and batch.day[end] == day:
        end += 1
    credit = np.empty(end - start)
    terms, claims = np.empty(mixture.weights.shape[1:]), np.empty(mixture.weights.shape[1:])
    at = start
    while at < end:
        topic, stop = batch.topic[at], _run_end(batch.topic, at, end)
        weights = mixture.weights[topic]
        units, masses = measure(mixture, tally, topic, now)
        mass, reports, counted = _dot(weights, masses), stop - at, 0.0
        claims[:] = 0
        while at < stop:
            pile = _run_end(batch.cell, at, stop) - at
            read(tally, around, topic, batch.cell[at], units, masses, terms)
            intensity = _dot(weights, terms)
            plausible = tuning.pile + 3 * reports * intensity / mass
            size = min(pile, plausible) + np.log1p(max(0.0, pile - plausible))
            for source in range(len(terms)):
                for layer in range(LAYERS):
                    claims[source, layer] += size / intensity * terms[source, layer]
            credit[at - start : at - start + pile] = size / pile
            counted += size
            at += pile
        if day == now:  # A late report may have caused some of the counts that it is judged by.
            _reweigh(mixture, tuning, topic, claims, masses, mass, counted)
    return credit


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _reweigh(
    mixture: Mixture,
    tuning: Tuning,
    topic: int,
    claims: Floats,
    masses: Floats,
    mass: float,
    reports: float,
) -> None:
    weights, claimed, offered = (
        mixture.weights[topic],
        mixture.claimed[topic],
        mixture.offered[topic],
    )
    mixture.seen[topic] += reports
    kept = np.exp(-reports / min(tuning.memory, tuning.haste * mixture.seen[topic]))
    for source in range(len(weights)):
        for layer in range(LAYERS):
            at = source, layer
            claimed[at] = kept * claimed[at] + weights[at] * claims[at]
            offered[at] = kept * offered[at] + reports * masses[at] / mass
            weights[at] = (claimed[at] + tuning.prior * mixture.start[at]) / (
                offered[at] + tuning.prior
            )


@njit(cache=True, nogil=True, error_model="numpy")
def measure(mixture: Mixture, tally: Tally, topic: int, day: int) -> tuple[Floats, Floats]:
    """What turns each term's count into the topic's reports a day, and its sum over all cells."""
    left, totals = worth(tally, day), tally.totals
    units, masses = np.empty(mixture.weights.shape[1:]), np.empty(mixture.weights.shape[1:])
    # With half a report to its name, an unseen topic is expected where the others are.
    own = 0.5 + left[-1] * (totals[topic, SLOW_FIRSTS] + totals[topic, SLOW_REPEATS])
    every = 0.5 + left[-1] * (totals[ALL, SLOW_FIRSTS] + totals[ALL, SLOW_REPEATS])
    for source in range(len(units)):
        pooled = source == ALL_HERE
        for layer in range(LAYERS):
            # The extra days let fast layers fade during a gap, when their exposure fades too.
            unit = left[layer] / (mixture.exposure[layer] + 5) * (own / every if pooled else 1)
            units[source, layer] = unit
            masses[source, layer] = unit * totals[ALL if pooled else topic, layer]
    masses[ANYWHERE, SLOW_FIRSTS] += 0.5 / (mixture.exposure[-1] + 5)
    return units, masses


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def read(
    tally: Tally,
    around: Neighbourhoods,
    topic: int,
    cell: int,
    units: Floats,
    masses: Floats,
    terms: Floats,
) -> None:
    """Fill ``terms`` with one cell's part of each of the ``masses``."""
    counts, (nodes, shares, area) = tally.counts, around
    terms[:] = 0
    for layer in range(LAYERS):
        terms[HERE, layer] = counts[topic, cell, layer]
        terms[ALL_HERE, layer] = counts[ALL, cell, layer]
    firsts, repeats = counts[ALL, cell, SLOW_FIRSTS], counts[ALL, cell, SLOW_REPEATS]
    for lattice in range(nodes.shape[1]):
        source = NEARBY + SPREADS * lattice
        for corner in range(4):
            node, share = nodes[cell, lattice, corner], shares[cell, lattice, corner]
            around_firsts = counts[ALL, node, SLOW_FIRSTS] + 1e-30
            evenly, like_firsts = share / area[node], share * firsts / around_firsts
            like_all = (
                share * (firsts + repeats) / (around_firsts + counts[ALL, node, SLOW_REPEATS])
            )
            for layer in range(LAYERS):
                count = counts[topic, node, layer]
                terms[source + EVENLY, layer] += evenly * count
                terms[source + LIKE_FIRSTS, layer] += like_firsts * count
                terms[source + LIKE_ALL, layer] += like_all * count
    for source in range(len(terms)):
        for layer in range(LAYERS):
            terms[source, layer] *= units[source, layer]
    for layer in range(LAYERS):
        terms[ANYWHERE, layer] = masses[ANYWHERE, layer] / len(nodes)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def paint(
    tally: Tally,
    around: Neighbourhoods,
    topic: int,
    units: Floats,
    masses: Floats,
    weights: Floats,
    out: Floats,
) -> None:
    """Σ weights × ``read`` for every cell. Each node is mixed once, and not once for each cell."""
    counts, (nodes, shares, area) = tally.counts, around
    factors, anywhere = weights * units, _dot(weights[:1], masses[:1]) / len(out)
    mixed = np.full((len(area) - len(out), SPREADS), -1.0)
    for cell in range(len(out)):
        expected, per_first, per_report = anywhere, 0.0, 0.0
        for layer in range(LAYERS):
            expected += factors[HERE, layer] * counts[topic, cell, layer]
            expected += factors[ALL_HERE, layer] * counts[ALL, cell, layer]
        for lattice in range(nodes.shape[1]):
            for corner in range(4):
                node, share = nodes[cell, lattice, corner], shares[cell, lattice, corner]
                at = node - len(out)
                if mixed[at, EVENLY] < 0:
                    source, evenly, like_firsts, like_all = (
                        NEARBY + SPREADS * lattice,
                        0.0,
                        0.0,
                        0.0,
                    )
                    for layer in range(LAYERS):
                        count = counts[topic, node, layer]
                        evenly += factors[source + EVENLY, layer] * count
                        like_firsts += factors[source + LIKE_FIRSTS, layer] * count
                        like_all += factors[source + LIKE_ALL, layer] * count
                    firsts = counts[ALL, node, SLOW_FIRSTS] + 1e-30
                    mixed[at, EVENLY] = evenly / area[node]
                    mixed[at, LIKE_FIRSTS] = like_firsts / firsts
                    mixed[at, LIKE_ALL] = like_all / (firsts + counts[ALL, node, SLOW_REPEATS])
                expected += share * mixed[at, EVENLY]
                per_first += share * mixed[at, LIKE_FIRSTS]
                per_report += share * mixed[at, LIKE_ALL]
        expected += (per_first + per_report) * counts[ALL, cell, SLOW_FIRSTS]
        out[cell] = expected + per_report * counts[ALL, cell, SLOW_REPEATS]


@njit(cache=True, nogil=True, error_model="numpy")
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
            inflow[scale] += weight * masses[source, layer - scale + SCALES - 1]
    kept = 0.5 ** (1 / half_lives)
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


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _dot(weights: Floats, terms: Floats) -> float:
    total = 0.0
    for source in range(len(weights)):
        for layer in range(LAYERS):
            total += weights[source, layer] * terms[source, layer]
    return total


@njit(cache=True, nogil=True, inline="always")
def _run_end(values: NDArray[np.int64], start: int, limit: int) -> int:
    end = start + 1
    while end < limit and values[end] == values[start]:
        end += 1
    return end
