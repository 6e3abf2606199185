"""A topic model's centres, the distance to them, and the default rule for moving them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.topics.words import snap

PLACES = 96
"""Centres per topic under the default rule."""
RADIUS = 0.85
"""A word farther than this from a centre cannot move it. Unrelated words are about 1.4 apart."""
REACH = 1.1
"""No word counts as farther than this from a topic, so that unrelated words do not vote."""
RARITY_COST = 0.2
"""What is added to the distance to a centre for each factor of e by which it is rarer."""
FREE_SHARE = 0.03
"""A centre that draws this share of its topic's words costs nothing."""
MEMORY = 20_000
"""The number of a topic's words over which it forgets."""
LEAST_TO_ADOPT = 2
"""A word must come up this often in one round to become a centre."""
_UNSEEN_WORDS = 20
"""Added to a total before a share is taken of it, since a share of a few words means little."""
_WORDS_AT_ONCE = 1024


@dataclass(eq=False)
class Centres:
    """Each topic's centres, as (topic, place) arrays. A place with no weight is empty."""

    points: NDArray[np.float32]
    weights: NDArray[np.float64]
    """How many recent words each centre stands for."""
    seeded: NDArray[np.float64]
    """The weight that each started with and never falls below, which ties a topic to its name."""

    def __len__(self) -> int:
        return len(self.weights)

    @classmethod
    def at_words(
        cls, seeds: Sequence[Mapping[int, float]], vectors: NDArray[np.float32], places: int
    ) -> Self:
        """Centres on each topic's seeds, given as word row → weight."""
        points = np.zeros((len(seeds), places, vectors.shape[1]), dtype=np.float32)
        weights = np.zeros((len(seeds), places))
        for topic, seed in enumerate(seeds):
            points[topic, : len(seed)] = vectors[list(seed)]
            weights[topic, : len(seed)] = list(seed.values())
        return cls(points, weights, weights.copy())

    def distances(self, vectors: NDArray[np.float32], weighted: bool) -> NDArray[np.float32]:
        """From each word to each topic's nearest centre: the terms of M&B Eq. 9.

        When ``weighted``, a centre that few of its topic's words go to counts as farther away.
        """
        costs = np.where(self.weights > 0, 0, np.inf)
        if weighted:
            shares = self.weights / (self.weights.sum(axis=1, keepdims=True) + _UNSEEN_WORDS)
            costs += RARITY_COST * np.log(FREE_SHARE / shares.clip(1e-9, FREE_SHARE))
        costs = costs.astype(np.float32)[:, :, None]
        points = _as_rows(self.points)
        nearest = np.empty((len(self), len(vectors)), dtype=np.float32)
        for first in range(0, len(vectors), _WORDS_AT_ONCE):
            part = slice(first, first + _WORDS_AT_ONCE)
            columns = _as_columns(vectors[part])
            for topic in range(len(self)):
                apart = points[topic] @ columns
                np.sqrt(apart, out=apart)
                apart += costs[topic]
                apart.min(axis=0, out=nearest[topic, part])
        return np.minimum(nearest.T, REACH) if weighted else nearest.T

    def absorb(self, topic: int, vectors: NDArray[np.float32], counts: NDArray) -> None:
        """The default rule: each word pulls only its nearest centre, and only from close by.

        A word that is far from them all and recurs takes the place of the least used.
        """
        points, weights, seeded = self.points[topic], self.weights[topic], self.seeded[topic]
        squares = _as_columns(vectors).T @ _as_rows(points).T
        squares[:, weights == 0] = np.inf
        nearest = squares.argmin(axis=1)
        is_close = squares[np.arange(len(vectors)), nearest] < RADIUS**2
        close = np.flatnonzero(is_close)
        pull = np.zeros((len(points), len(close)), dtype=np.float32)
        pull[nearest[close], np.arange(len(close))] = counts[close]
        drawn = pull.sum(axis=1)
        weights[:] = seeded + (weights - seeded) * np.exp(-counts.sum() / MEMORY) + drawn
        inertia = np.maximum(weights, 1, dtype=np.float32)[:, None]
        points += (pull @ vectors[close] - drawn[:, None] * points) / inertia

        newcomers = np.flatnonzero(~is_close & (counts >= LEAST_TO_ADOPT))
        newcomers = newcomers[np.argsort(-counts[newcomers], kind="stable")]
        spare = np.flatnonzero(seeded == 0)
        spare = spare[np.argsort(weights[spare], kind="stable")][: len(newcomers)]
        newcomers = newcomers[: len(spare)]
        wins = counts[newcomers] / (counts.sum() + _UNSEEN_WORDS) > weights[spare] / weights.sum()
        newcomers, spare = newcomers[wins], spare[wins]
        points[spare] = vectors[newcomers]
        weights[spare] = np.maximum(weights[spare], counts[newcomers])


def _as_rows(points: NDArray[np.float32]) -> NDArray[np.float32]:
    """(−2p, ‖p‖², 1), whose product with ``_as_columns`` of v is exactly ‖p − v‖²."""
    points = snap(points)
    squares = np.vecdot(points, points)[..., None]
    return np.concatenate([-2 * points, squares, np.ones_like(squares)], axis=-1)


def _as_columns(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """(v, 1, ‖v‖²)."""
    squares = np.vecdot(vectors, vectors)[:, None]
    return np.concatenate([vectors, np.ones_like(squares), squares], axis=1).T
