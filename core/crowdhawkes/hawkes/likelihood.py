"""The log-likelihood of one Hawkes series (M&B Eq. 2), and its maximum at fixed decays.

There the intensity is linear in its weights (μ, θ₁, θ₂, …), so the log-likelihood is concave.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[np.float64]

TOLERANCE = 1e-6
"""In log-likelihood."""
BLOCK = 512
"""Events handled together: few enough to stay in the processor's nearest cache."""


def intensity_terms(intervals: Array, decays: Array, out: Array | None = None) -> Array:
    """What each weight multiplies, shaped (1 + decays, events + 1).

    ``intervals`` run from the start to the first event, between events, and on to the end. Row 0 is
    ones, and row k is Σ ω·exp(−ωΔt) over strictly earlier events. The last column is the end.
    """
    terms = np.ones((1 + len(decays), len(intervals))) if out is None else out
    for row, decay in zip(terms[1:], decays, strict=True):
        np.multiply(intervals, -decay, out=row)
        np.exp(np.maximum(row, -100, out=row), out=row)  # Underflow is slow.
        _accumulate(row, intervals, decay)
    return terms


def maximise(
    intervals: Array, decays: Array, guess: Array, out: Array | None = None
) -> tuple[Array, float]:
    """The best non-negative weights and their log-likelihood, by Newton's method from a guess.

    ``intervals`` must be scaled to sum to the number of events. ``out`` is room for the terms.
    """
    terms, n_events = intensity_terms(intervals, decays, out), len(intervals) - 1
    at_end = n_events - np.flatnonzero(intervals)[-1] if intervals[-1] == 0 else 0
    integrals = n_events - at_end - terms[1:, -1] / decays
    if len(decays) > 1:
        return _maximise_several(terms, np.append(n_events, integrals), guess)
    mean = integrals[0] / n_events
    branching, logs = _maximise_one(terms[1, :-1], mean, guess[1])
    return np.array([1 - branching * mean, branching]), logs - n_events


def _maximise_several(terms: Array, integrals: Array, weights: Array) -> tuple[Array, float]:
    from scipy.optimize import nnls  # Slow to import.

    best, best_weights = -np.inf, weights
    for _ in range(200):
        logs, slope, curvature = _derivatives(terms, weights)
        likelihood = logs - float(weights @ integrals)
        if likelihood < best:
            weights = (weights + best_weights) / 2
            continue
        best, best_weights, slope = likelihood, weights, slope - integrals
        # The top of the quadratic model, within the bounds, is a least-squares problem.
        curvature += np.diag(1e-10 * (np.diag(curvature) + 1))
        root = np.linalg.cholesky(curvature)
        step = nnls(root.T, root.T @ weights + np.linalg.solve(root, slope))[0] - weights
        gain = slope @ step - step @ curvature @ step / 2
        scale = min(1, 0.9 * weights[0] / max(-step[0], 1e-300))  # The background stays above zero.
        weights = weights + scale * step
        if gain < TOLERANCE:
            return weights, best + gain
    return best_weights, best


@njit(cache=True, nogil=True, fastmath={"contract"})
def _accumulate(row: Array, intervals: Array, decay: float) -> None:
    """Turn each interval's decay factor into the kernel's sum at its end (M&B Eq. 6)."""
    total = row[0] = 0.0
    waiting = decay  # From events at the latest time, which do not excite each other.
    for i in range(1, len(row)):
        if intervals[i] > 0:
            total = total * row[i] + waiting * row[i]
            waiting = decay
        else:
            waiting += decay
        row[i] = total


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _maximise_one(kernel: Array, mean: float, branching: float) -> tuple[float, float]:
    """θ and Σ log λ. At the maximum λ averages 1 over time, so λ = 1 + θ(kernel − its mean)."""
    low, high = -1.0, 1 / max(mean, 1e-9)
    branching = min(branching, 0.99 * high)
    for _ in range(100):
        slope, curvature = 0.0, 1e-300
        for i in range(len(kernel)):
            ratio = (kernel[i] - mean) / (1 + branching * (kernel[i] - mean))
            slope += ratio
            curvature += ratio * ratio
        if branching == 0 and slope <= 0:
            return 0.0, 0.0
        low, high = (branching, high) if slope > 0 else (low, branching)
        branching = max(branching + slope / curvature, 0.0)
        if slope * slope < 1e-3 * curvature and branching <= high:
            break
        if not low < branching < high:
            branching = (max(low, 0.0) + high) / 2
    logs, products = 0.0, np.empty(BLOCK)
    for start in range(0, len(kernel), 16 * BLOCK):  # One logarithm serves sixteen events.
        products[:] = 1
        for first in range(start, min(start + 16 * BLOCK, len(kernel)), BLOCK):
            block = kernel[first : first + BLOCK]
            for i in range(len(block)):
                products[i] *= 1 + branching * (block[i] - mean)
        for product in products:
            logs += np.log(product)
    return branching, logs


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _derivatives(terms: Array, weights: Array) -> tuple[float, Array, Array]:
    """Σ log λ over the events, its gradient, and minus its Hessian."""
    size, n_events = len(weights), terms.shape[1] - 1
    logs, slope, curvature = 0.0, np.zeros(size), np.zeros((size, size))
    intensity, scaled = np.empty(BLOCK), np.empty((size, BLOCK))
    for start in range(0, n_events, BLOCK):
        count = min(BLOCK, n_events - start)
        intensity[:count], intensity[count:] = weights[0], 1.0
        for k in range(1, size):
            row, weight = terms[k, start : start + count], weights[k]
            for i in range(count):
                intensity[i] += weight * row[i]
        for group in range(BLOCK // 16):  # One logarithm serves sixteen events.
            product = 1.0
            for i in range(16):
                product *= intensity[16 * group + i]
            logs += np.log(product)
        for i in range(count):
            intensity[i] = 1 / intensity[i]
        for k in range(size):
            row, total = terms[k, start : start + count], 0.0
            for i in range(count):
                scaled[k, i] = row[i] * intensity[i]
                total += scaled[k, i]
            slope[k] += total
            for j in range(k + 1):
                total = 0.0
                for i in range(count):
                    total += scaled[k, i] * scaled[j, i]
                curvature[j, k] = curvature[k, j] = curvature[k, j] + total
    return logs, slope, curvature
