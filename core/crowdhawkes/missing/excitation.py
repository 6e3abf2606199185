"""How strongly earlier events excite each event, and which of them was its parent.

Both cost the same per event however long the series: in time alone by a recursion, and in space
and time by listing only the pairs that are close in both.
"""

import numpy as np
from numpy.random import Generator

from crowdhawkes.missing.compiled import compiled, vectorised
from crowdhawkes.missing.pairs import Pairs, Singles, close_pairs
from crowdhawkes.missing.process import BACKGROUND, EventArray
from crowdhawkes.missing.region import Floats

SLACK = 1.1
"""Pairs are listed for a kernel this much wider, so that most proposals can use the same list."""


class InTime:
    pair_count = 0

    def __init__(self, events: EventArray, decay: float) -> None:
        self.events, self.decay = events, decay
        self.sums = _sums_in_time(events, decay)
        """Rows: the kernel summed over earlier events, and that sum's derivative in log β."""

    def draw_parents(self, chance: Floats, rng: Generator) -> None:
        """Lewis's Gibbs step for Y, given each event's ``chance`` of being triggered."""
        _parents_in_time(self.events, chance, self.sums[0], self.decay, rng.random(len(chance)))


class InSpace:
    def __init__(
        self, events: EventArray, decay: float, precision: float, near: "Excitation | int"
    ) -> None:
        """``near`` is of the same events and may lend its pairs, or is a guess at their number."""
        if (
            isinstance(near, InSpace)
            and decay >= near.pairs.decay
            and precision >= near.pairs.precision
        ):
            pairs = near.pairs
        else:
            room = 2 * (near if isinstance(near, int) else near.pair_count) + len(events)
            pairs = close_pairs(events, decay / SLACK, precision / SLACK, room)
        self.events = events
        self.pairs: Pairs = pairs
        self.pair_count: int = len(pairs.delay)
        faster, tighter = np.float32(decay / pairs.decay), np.float32(precision / pairs.precision)
        self.kernel = np.empty_like(pairs.delay)
        _exponents(pairs, faster, tighter, self.kernel)
        np.exp(self.kernel, out=self.kernel)  # NumPy's is the faster by far.
        peak = decay * precision / (2 * np.pi)
        self.sums = _sums_in_space(pairs, self.kernel, faster, tighter, peak)
        """As in time, and the derivative in the log of the precision 1/σ²."""

    def draw_parents(self, chance: Floats, rng: Generator) -> None:
        _parents_in_space(self.events, chance, self.pairs, self.kernel, rng.random(len(chance)))


Excitation = InTime | InSpace


@compiled
def half_square(event: np.void, other: np.void) -> float:
    return ((event["x"] - other["x"]) ** 2 + (event["y"] - other["y"]) ** 2) / 2


def _sums_in_time(events: EventArray, decay: float) -> Floats:
    delays = _delays(events, decay)
    return _recurse(delays, np.exp(delays), decay)


@compiled
def _delays(events: EventArray, decay: float) -> Floats:
    """−β times the wait since the previous event."""
    delays = np.zeros(len(events))
    for i in range(1, len(events)):
        delays[i] = max(decay * (events[i - 1]["time"] - events[i]["time"]), -200)
    return delays


@vectorised
def _recurse(delays: Floats, fades: Floats, decay: float) -> Floats:
    sums = np.zeros((2, len(delays)))
    total = weighted = 0.0
    for i in range(1, len(delays)):
        total = fades[i] * (total + decay)
        weighted = fades[i] * weighted + delays[i] * total
        sums[0, i], sums[1, i] = total, total + weighted
    return sums


@compiled
def _parents_in_time(
    events: EventArray, chance: Floats, sums: Floats, decay: float, draws: Floats
) -> None:
    """Event j and all before it add (sums[j] + β)·exp(−β(tᵢ − tⱼ)) to event i's sum.

    That rises with j, so the parent is found by a search that gallops backwards.
    """
    for i, event in enumerate(events):
        if draws[i] >= chance[i]:
            event["parent"] = BACKGROUND
            continue
        target = sums[i] * draws[i] / chance[i]
        parent, too_early, stride = i - 1, -1, 1
        while parent - too_early > 1:
            j = max(parent - stride, (parent + too_early) // 2)
            if (sums[j] + decay) * np.exp(decay * (events[j]["time"] - event["time"])) > target:
                parent, stride = j, 2 * stride
            else:
                too_early = j
        event["parent"] = parent


@vectorised
def _exponents(pairs: Pairs, faster: np.float32, tighter: np.float32, out: Singles) -> None:
    for k in range(len(out)):
        out[k] = -min(faster * pairs.delay[k] + tighter * pairs.distance[k], np.float32(60))


@vectorised
def _sums_in_space(
    pairs: Pairs, kernel: Singles, faster: np.float32, tighter: np.float32, peak: float
) -> Floats:
    sums = np.empty((3, len(pairs.first) - 1))
    for i in range(sums.shape[1]):
        total = delay = distance = np.float32(0)
        for k in range(np.uint64(pairs.first[i]), np.uint64(pairs.first[i + 1])):
            total += kernel[k]
            delay += kernel[k] * pairs.delay[k]
            distance += kernel[k] * pairs.distance[k]
        sums[0, i] = peak * total
        sums[1, i] = peak * (total - faster * delay)
        sums[2, i] = peak * (total - tighter * distance)
    return sums


@vectorised
def _parents_in_space(
    events: EventArray, chance: Floats, pairs: Pairs, kernel: Singles, draws: Floats
) -> None:
    for i, event in enumerate(events):
        event["parent"] = BACKGROUND
        if draws[i] < chance[i]:
            left = kernel[pairs.first[i] : pairs.first[i + 1]].sum() * draws[i] / chance[i]
            for k in range(pairs.first[i], pairs.first[i + 1]):
                event["parent"] = pairs.parent[k]
                left -= kernel[k]
                if left < 0:
                    break
