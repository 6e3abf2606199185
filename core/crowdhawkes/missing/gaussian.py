"""Gaussians given by a precision matrix whose row ``i`` is zero before column ``first[i]``.

A Cholesky factor keeps that shape, so a long trend with a few dense rows costs linear time.
"""

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.missing.compiled import compiled
from crowdhawkes.missing.region import Floats

Columns = NDArray[np.int64]


@compiled
def factorise(matrix: Floats, first: Columns) -> float:
    """Overwrite the lower triangle with its Cholesky factor L, and return log det L."""
    log_determinant = 0.0
    for i in range(len(first)):
        for j in range(first[i], i + 1):
            value = matrix[i, j]
            for k in range(max(first[i], first[j]), j):
                value -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = value / matrix[j, j] if j < i else np.sqrt(value)
        log_determinant += np.log(matrix[i, i])
    return log_determinant


@compiled
def solve_lower(factor: Floats, first: Columns, vector: Floats) -> Floats:
    """L⁻¹v."""
    result = vector.copy()
    for i in range(len(first)):
        for k in range(first[i], i):
            result[i] -= factor[i, k] * result[k]
        result[i] /= factor[i, i]
    return result


@compiled
def solve_upper(factor: Floats, first: Columns, vector: Floats) -> Floats:
    """L⁻ᵀv, which gives white noise the Gaussian's covariance."""
    result = vector.copy()
    for i in range(len(first) - 1, -1, -1):
        result[i] /= factor[i, i]
        for k in range(first[i], i):
            result[k] -= factor[i, k] * result[i]
    return result


@compiled
def times_upper(factor: Floats, first: Columns, vector: Floats) -> Floats:
    """Lᵀv, which whitens it again."""
    result = np.zeros(len(vector))
    for i in range(len(first)):
        for k in range(first[i], i + 1):
            result[k] += factor[i, k] * vector[i]
    return result
