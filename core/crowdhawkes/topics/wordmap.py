"""A flat map of words, on which topic centres can be drawn."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

COLUMNS, ROWS = 11, 22
"""Words sit on a staggered grid of this size, so that no label hides another."""


@dataclass(frozen=True, eq=False)
class WordMap:
    """Positions are between 0 and 1, and only nearness means anything."""

    words: pd.DataFrame
    """``word``, ``x``, ``y``."""
    centres: pd.DataFrame
    """``time``, ``topic``, ``centre``, ``x``, ``y``, ``share`` of its topic, nearest ``word``."""


def lay_out(vectors: NDArray[np.float32]) -> NDArray[np.float64]:
    """A place for each word, with like words together. Earlier words get first choice."""
    wanted = _embed(vectors)
    wanted = (wanted - wanted.min(axis=0)) / np.maximum(np.ptp(wanted, axis=0), 1e-9)
    row, column = np.divmod(np.arange(COLUMNS * ROWS), COLUMNS)
    slots = np.stack([(column + row % 2 / 2) / (COLUMNS - 0.5), row / (ROWS - 1)], axis=1)
    costs = _square_distances(wanted, slots)
    for word in range(len(wanted)):
        slot = costs[word].argmin()
        wanted[word], costs[:, slot] = slots[slot], np.inf
    return wanted


def place(
    points: NDArray[np.float32], vectors: NDArray[np.float32], positions: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Where points of word space fall among the mapped words, and the word nearest to each."""
    squares = _square_distances(points, vectors)
    pull = np.exp(-10 * (squares - squares.min(axis=1, keepdims=True)))
    return pull @ positions / pull.sum(axis=1, keepdims=True), squares.argmin(axis=1)


def _embed(vectors: NDArray[np.float32]) -> NDArray[np.float64]:
    """t-SNE from the principal components, which for a hundred words takes milliseconds."""
    count = len(vectors)
    if count < 3:
        return np.eye(count, 2)
    squares = _square_distances(vectors, vectors) + np.diag(np.full(count, np.inf))
    wanted = np.exp(-5 * (squares - squares.min(axis=1, keepdims=True)))
    wanted /= wanted.sum(axis=1, keepdims=True)
    wanted = (wanted + wanted.T) / (2 * count)
    points = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False).U[:, :2]
    points, velocity = points.astype(np.float64), np.zeros((count, 2))
    for step in range(150):
        closeness = 1 / (1 + _square_distances(points, points)) - np.eye(count)
        force = ((3 if step < 40 else 1) * wanted - closeness / closeness.sum()) * closeness
        velocity = 0.8 * velocity + count / 2 * (force @ points - force.sum(1)[:, None] * points)
        points += velocity
    return points


def _square_distances(some: NDArray, others: NDArray) -> NDArray:
    return (some**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * some @ others.T
