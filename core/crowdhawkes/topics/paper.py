"""SOWMD as published: Mohler and Brantingham's Eq. 9 and 10, one report at a time."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

LEARNING_RATE = 0.01


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _square_distance(word: NDArray[np.float32], centre: NDArray[np.float32]) -> float:
    total = np.float32(0)
    for axis in range(len(word)):
        total += (word[axis] - centre[axis]) * (word[axis] - centre[axis])
    return np.float64(total)


@njit(cache=True, nogil=True)
def assign(
    words: NDArray[np.int32],
    starts: NDArray[np.int64],
    vectors: NDArray[np.float32],
    centres: NDArray[np.float32],
    sizes: NDArray[np.int64],
    threshold: float,
    rate: float,
) -> NDArray[np.int32]:
    """Label each bag by Eq. 9, then move every centre of its topic by Eq. 10, in place.

    A topic has ``sizes[topic]`` centres. A bag that is empty, or farther than ``threshold`` from
    every topic, gets the label after the last topic and moves nothing.
    """
    labels = np.full(len(starts) - 1, len(centres), np.int32)
    for report in range(len(labels)):
        bag = words[starts[report] : starts[report + 1]]
        least = threshold * len(bag)
        for topic in range(len(centres)):
            total = 0.0
            for word in bag:
                nearest = np.inf
                for place in range(sizes[topic]):
                    nearest = min(nearest, _square_distance(vectors[word], centres[topic, place]))
                total += np.sqrt(nearest)
            if total < least:
                least, labels[report] = total, topic
        if labels[report] == len(centres):
            continue
        for place in range(sizes[labels[report]]):
            centre = centres[labels[report], place]
            nearest, closest = np.inf, bag[0]
            for word in bag:
                square = _square_distance(vectors[word], centre)
                if square < nearest:
                    nearest, closest = square, word
            for axis in range(len(centre)):
                centre[axis] += rate * (vectors[closest, axis] - centre[axis])
    return labels
