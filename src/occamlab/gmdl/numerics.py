"""The arithmetic of both classifiers: forms that vectorise, and running means and scatters.

A ``factor`` is an upper triangular R with scatter = RᵀR. Of a scatter matrix, only the upper
triangle is kept.
"""

import math

import numpy as np

from occamlab.runtime.compilation import compiler, dot, inline, kernel

_fused = compiler(forceinline=True, fastmath={"contract"})

HUGE = 1e100
_LEAST_EXPONENT = -1000.0
_MANTISSA_BITS = 52
_EXPONENT_BIAS = 1023
# Adding this rounds to an integer, and leaves that integer, biased, in the sum's low bits.
_ROUNDER = 1.5 * 2.0**_MANTISSA_BITS + _EXPONENT_BIAS
_TAYLOR = np.array([math.log(2) ** n / math.factorial(n) for n in range(14)])
_ARTANH = np.array([2 / math.log(2) / n for n in range(1, 21, 2)])
_FARTHEST = 1e250
_MANY_VECTORS = 16
_LEAST_PIVOT = 1e-12  # As a share of the diagonal entry; rounding decides below that.


@_fused
def exp2(x: float) -> float:
    """2^x to double precision, for x up to 1023, and never less than 2^-1000."""
    x = max(x, _LEAST_EXPONENT)
    rounded = x + _ROUNDER
    fraction = x - (rounded - _ROUNDER)
    square = fraction * fraction
    even, odd = _TAYLOR[12], _TAYLOR[13]
    for n in range(10, -1, -2):
        even = even * square + _TAYLOR[n]
        odd = odd * square + _TAYLOR[n + 1]
    power = np.int64(np.float64(rounded).view(np.int64) << _MANTISSA_BITS).view(np.float64)
    return (odd * fraction + even) * power


@_fused
def log2(x: float) -> float:
    """log₂ x to double precision, for a normal, positive x."""
    exponent = floor_log2(x * math.sqrt(2))
    near_one = np.int64(np.float64(x).view(np.int64) - (exponent << _MANTISSA_BITS))
    ratio = (near_one.view(np.float64) - 1) / (near_one.view(np.float64) + 1)
    series = 0.0
    for n in range(len(_ARTANH) - 1, -1, -1):
        series = series * (ratio * ratio) + _ARTANH[n]
    return exponent + ratio * series


@inline
def floor_log2(x: float) -> int:
    """The binary exponent of a positive number; -1023 for zero and subnormals."""
    return int(np.float64(x).view(np.int64) >> _MANTISSA_BITS) - _EXPONENT_BIAS


@inline
def soft_clip(x: float) -> float:
    """Put magnitudes beyond HUGE on a logarithmic scale: they keep their order, and can square."""
    if abs(x) > HUGE:
        return math.copysign(HUGE * (1 + math.log(abs(x) / HUGE)), x)
    return x


@inline
def steps_from(origin: float, half_step: float, x: float, bits: int) -> float:
    """(x − origin) / step, rounded to so many bits. Halves are used, since a step could overflow.

    A change of units alters the last bits, which would break ties otherwise.
    """
    steps = (x / 2 - origin / 2) / half_step
    steps = soft_clip(math.copysign(HUGE**3, steps) if math.isinf(steps) else steps)
    scaled = steps * ((1 << (_MANTISSA_BITS + 1 - bits)) + 1)  # Veltkamp's splitting.
    return scaled - (scaled - steps)


@inline
def advance_mean(mean: float, x: float, count: float) -> tuple[float, float]:
    """Welford's step for the ``count``-th value: the new mean, and the root of the new scatter."""
    deviation = x - mean
    return mean + deviation / count, deviation * math.sqrt(1 - 1 / count)


@kernel
def rotate_in(factor: np.ndarray, vector: np.ndarray) -> None:
    """Add vvᵀ to a factor's scatter in O(d²), by Givens rotations. ``vector`` is used up."""
    for k in range(len(vector)):
        if vector[k] == 0:
            continue
        row, rest = factor[k, k:], vector[k:]
        length = math.sqrt(row[0] ** 2 + rest[0] ** 2)
        cosine, sine = row[0] / length, rest[0] / length
        for j in range(len(rest)):
            row[j], rest[j] = cosine * row[j] + sine * rest[j], cosine * rest[j] - sine * row[j]


@kernel
def factorise(matrix: np.ndarray) -> None:
    """Turn a scatter matrix into its factor, in place. Unlike LAPACK's, it cannot fail."""
    for k in range(len(matrix)):
        row = matrix[k, k:]
        least = _LEAST_PIVOT * row[0]
        for above in range(k):
            add_multiple(row, -matrix[above, k], matrix[above, k:])
        row[0] = max(row[0], least)
        scale = 1 / math.sqrt(row[0])
        for j in range(len(row)):
            row[j] *= scale


@kernel
def squared_distances(factor: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """vᵀ scatter⁻¹ v for each column v of ``vectors``, which is whitened: replaced by R⁻ᵀv."""
    n_features, n_vectors = vectors.shape
    distances = np.zeros(n_vectors)
    if n_vectors >= _MANY_VECTORS:
        _whiten_together(factor, vectors)
        for k in range(n_features):
            for r in range(n_vectors):
                distances[r] = _bounded(distances[r] + vectors[k, r] ** 2)
        return distances
    vector = np.empty(n_features)
    for r in range(n_vectors):
        for k in range(n_features):
            vector[k] = vectors[k, r]
        _whiten(factor, vector)
        distances[r] = _bounded(dot(vector, vector))
        for k in range(n_features):
            vectors[k, r] = vector[k]
    return distances


@inline
def _whiten(factor: np.ndarray, vector: np.ndarray) -> None:
    """Forward substitution."""
    for k in range(len(vector)):
        vector[k] *= 1 / factor[k, k]  # The division need not wait for the step before.
        add_multiple(vector[k + 1 :], -vector[k], factor[k, k + 1 :])


@inline
def _whiten_together(factor: np.ndarray, vectors: np.ndarray) -> None:
    """The same arithmetic, with the innermost loop across the vectors."""
    for k in range(len(vectors)):
        row, scale = vectors[k], 1 / factor[k, k]
        for above in range(k):
            add_multiple(row, -factor[above, k], vectors[above])
        for r in range(len(row)):
            row[r] *= scale


@inline
def _bounded(distance: float) -> float:
    return distance if distance < _FARTHEST else _FARTHEST


@inline
def add_multiple(target: np.ndarray, multiple: float, source: np.ndarray) -> None:
    for j in range(len(target)):
        target[j] += multiple * source[j]
