"""The terms of the ``online`` rule's map: each layer of the tally, as seen from each source."""

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.hawkes.kernels import kernel
from crowdhawkes.hawkes.tally import (
    LAYERS,
    SLOW_FIRSTS,
    SLOW_REPEATS,
    Neighbourhoods,
    Tally,
    worth,
)

Floats = NDArray[np.float64]

# The sources of counts. ANYWHERE is the topic's reports, spread over the whole area. HERE and
# ALL_HERE are the cell's own, of the topic and of all topics. From NEARBY on come three for each
# lattice: the neighbourhood's reports of the topic, spread among its cells evenly, like the firsts
# of all topics, or like all their reports.
ANYWHERE, HERE, ALL_HERE, NEARBY = range(4)
EVENLY, LIKE_FIRSTS, LIKE_ALL, SPREADS = range(4)
TERMS = NEARBY + 2 * SPREADS, LAYERS
"""The shape of terms, weights, units and masses."""
UNSEEN = 0.5
"""Reports credited to every topic, so that one never seen is expected where the others are."""
SPARE_DAYS = 5.0
"""Added to each layer's exposure, so that the fast layers fade during a gap."""


@kernel
def measure(tally: Tally, topic: int, day: int) -> tuple[Floats, Floats]:
    """Each term's unit, which turns a count into reports a day, and its mass over all cells."""
    left, totals, pool = worth(tally, day), tally.totals, tally.pools[topic]
    units, masses = np.empty(TERMS), np.empty(TERMS)
    own = UNSEEN + left[-1] * (totals[topic, SLOW_FIRSTS] + totals[topic, SLOW_REPEATS])
    every = UNSEEN + left[-1] * (totals[pool, SLOW_FIRSTS] + totals[pool, SLOW_REPEATS])
    for source in range(len(units)):
        pooled = source == ALL_HERE
        for layer in range(LAYERS):
            unit = (
                left[layer] / (tally.exposure[layer] + SPARE_DAYS) * (own / every if pooled else 1)
            )
            units[source, layer] = unit
            masses[source, layer] = unit * totals[pool if pooled else topic, layer]
    masses[ANYWHERE, SLOW_FIRSTS] += UNSEEN / (tally.exposure[-1] + SPARE_DAYS)
    return units, masses


@kernel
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
    counts, pool, (nodes, shares, area) = tally.counts, tally.pools[topic], around
    terms.fill(0)
    for layer in range(LAYERS):
        terms[HERE, layer] = counts[topic, cell, layer]
        terms[ALL_HERE, layer] = counts[pool, cell, layer]
    firsts, repeats = counts[pool, cell, SLOW_FIRSTS], counts[pool, cell, SLOW_REPEATS]
    for lattice in range(nodes.shape[1]):
        source = NEARBY + SPREADS * lattice
        for corner in range(4):
            node, share = nodes[cell, lattice, corner], shares[cell, lattice, corner]
            around_firsts = counts[pool, node, SLOW_FIRSTS] + 1e-30
            evenly, like_firsts = share / area[node], share * firsts / around_firsts
            like_all = (
                share * (firsts + repeats) / (around_firsts + counts[pool, node, SLOW_REPEATS])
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


@kernel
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
    counts, pool, (nodes, shares, area) = tally.counts, tally.pools[topic], around
    factors, anywhere = np.empty(weights.shape), 0.0
    for layer in range(LAYERS):
        anywhere += weights[ANYWHERE, layer] * masses[ANYWHERE, layer] / len(out)
        for source in range(len(weights)):
            factors[source, layer] = weights[source, layer] * units[source, layer]
    mixed = np.empty((len(area) - len(out), SPREADS))
    mixed.fill(-1)
    for cell in range(len(out)):
        expected, per_first, per_report = anywhere, 0.0, 0.0
        for layer in range(LAYERS):
            expected += factors[HERE, layer] * counts[topic, cell, layer]
            expected += factors[ALL_HERE, layer] * counts[pool, cell, layer]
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
                    firsts = counts[pool, node, SLOW_FIRSTS] + 1e-30
                    mixed[at, EVENLY] = evenly / area[node]
                    mixed[at, LIKE_FIRSTS] = like_firsts / firsts
                    mixed[at, LIKE_ALL] = like_all / (firsts + counts[pool, node, SLOW_REPEATS])
                expected += share * mixed[at, EVENLY]
                per_first += share * mixed[at, LIKE_FIRSTS]
                per_report += share * mixed[at, LIKE_ALL]
        expected += (per_first + per_report) * counts[pool, cell, SLOW_FIRSTS]
        out[cell] = expected + per_report * counts[pool, cell, SLOW_REPEATS]
