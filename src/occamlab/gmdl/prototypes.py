"""A class's running mean and scatter matrix, kept as a Cholesky factor so that a step is O(d²).

A ``factor`` is an upper triangular R with scatter = RᵀR. A mean is NaN until its feature is seen.
"""

import math

import numpy as np

from occamlab.gmdl.numerics import inlined, kernel

_FARTHEST = 1e250


@inlined
def deviate(x: np.ndarray, mean: np.ndarray, out: np.ndarray) -> None:
    """Write x − mean to ``out``. What is missing counts as the mean."""
    for i in range(len(x)):
        difference = x[i] - mean[i]
        out[i] = 0.0 if math.isnan(difference) else difference


@kernel
def advance_mean(mean: np.ndarray, x: np.ndarray, n_rows: int, out: np.ndarray) -> None:
    """Welford's step for the ``n_rows``-th row. The scatter grows by the outer square of out."""
    deviate(x, mean, out)
    scale = math.sqrt(1 - 1 / n_rows)
    for i in range(len(x)):
        mean[i] = x[i] if math.isnan(mean[i]) else mean[i] + out[i] / n_rows
        out[i] *= scale


@kernel
def add_outer_square(factor: np.ndarray, vector: np.ndarray) -> None:
    """Add vvᵀ to the scatter by Givens rotations. ``vector`` is used up."""
    for k in range(len(vector)):
        if vector[k] == 0:
            continue
        row, rest = factor[k, k:], vector[k:]
        length = math.sqrt(row[0] ** 2 + rest[0] ** 2)
        cosine, sine = row[0] / length, rest[0] / length
        for j in range(len(rest)):
            row[j], rest[j] = cosine * row[j] + sine * rest[j], cosine * rest[j] - sine * row[j]


@kernel
def squared_distance(factor: np.ndarray, vector: np.ndarray) -> float:
    """vᵀ scatter⁻¹ v, by forward substitution. ``vector`` is used up."""
    total = 0.0
    for k in range(len(vector)):
        row, rest = factor[k, k:], vector[k:]
        whitened = rest[0] / row[0]
        total += whitened**2
        for j in range(len(rest)):
            rest[j] -= whitened * row[j]
    return total if total < _FARTHEST else _FARTHEST
