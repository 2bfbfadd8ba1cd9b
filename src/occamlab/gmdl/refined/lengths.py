"""The three codes for a row, and the description length that blends them.

Values are measured in deviations within classes, so no length depends on a column's unit.
"""

import math
from typing import NamedTuple

import numpy as np

from occamlab.gmdl.density import HEADROOM, read
from occamlab.gmdl.numerics import inlined, kernel, log2
from occamlab.gmdl.prototypes import leave_out, squared_distances
from occamlab.gmdl.refined.columns import to_read
from occamlab.gmdl.refined.model import (
    CODES,
    DENSITIES,
    POOLED,
    PROTOTYPE,
    Model,
    Settings,
    pooled_rows,
)

_N_CODES = len(CODES)
_TILE_ROWS = 256
_ESCAPE_VALUES = 0.1  # The escape code weighs as much as so many of a density's values.


class Student(NamedTuple):
    """The shape of a Student-t: its scale matrix is the factor's scatter over ``rows``."""

    factor: np.ndarray
    rows: float
    degrees_of_freedom: float


@kernel
def describe(model: Model, settings: Settings, X: np.ndarray, lengths: np.ndarray) -> None:
    """Fill ``lengths``, rows × classes, in bits."""
    labels = label_lengths(model)
    for start in range(0, len(X), _TILE_ROWS):
        codes = code_lengths(model, settings, X[start : start + _TILE_ROWS])
        for r in range(codes.shape[2]):
            for c in range(len(labels)):
                lengths[start + r, c] = labels[c] + blended(model.blend, codes, c, r)


@inlined
def blended(blend: np.ndarray, codes: np.ndarray, c: int, r: int) -> float:
    total = 0.0
    for code in range(_N_CODES):
        total += blend[code] * codes[code, c, r]
    return total


@kernel
def label_lengths(model: Model) -> np.ndarray:
    """The bits that name each class, by its share of the rows."""
    lengths = np.empty(len(model.class_rows))
    total = model.class_rows.sum()
    for c, n_rows in enumerate(model.class_rows):
        lengths[c] = math.log2(total / n_rows)
    return lengths


@kernel
def code_lengths(model: Model, settings: Settings, X: np.ndarray) -> np.ndarray:
    """Bits, as codes × classes × rows; meaningless for a class without rows."""
    n_rows, n_features = X.shape
    Z, gaps = np.empty((n_features, n_rows)), np.zeros(n_rows, np.int64)
    for i, column in enumerate(model.columns):
        for r in range(n_rows):
            Z[i, r] = to_read(column, X[r, i])
            gaps[r] += math.isnan(Z[i, r]) and column.spread > 0
    codes = np.zeros((_N_CODES, len(model.class_rows), n_rows))
    if model.blend[DENSITIES]:
        _code_by_densities(model, Z, codes[DENSITIES])
    tails, shared_rows = settings.degrees_of_freedom, pooled_rows(model)
    for c, class_rows in enumerate(model.class_rows):
        if class_rows and model.blend[PROTOTYPE]:
            own = Student(model.class_factors[c], class_rows - 1 + settings.shrinkage, tails)
            _code_by_prototype(model, c, own, Z, gaps, codes[PROTOTYPE, c])
        if class_rows and model.blend[POOLED]:
            pooled = Student(model.pooled_factor, shared_rows, tails)
            _code_by_prototype(model, c, pooled, Z, gaps, codes[POOLED, c])
    return codes


@inlined
def _code_by_densities(model: Model, Z: np.ndarray, lengths: np.ndarray) -> None:
    """Each feature by its density in the class, mixed with a Cauchy that all classes share."""
    n_classes, n_rows = lengths.shape
    cauchy, learnt = np.empty(n_rows), np.empty(n_rows)
    for i in range(len(Z)):
        column, values = model.columns[i], Z[i]
        if column.spread == 0:
            continue
        mean, variance, unit = column.mean, column.squares / column.count, math.sqrt(column.spread)
        peak = 1 / (math.pi * math.sqrt(variance))
        for r in range(n_rows):
            cauchy[r] = peak / (1 + (values[r] - mean) ** 2 / variance)
        for c in range(n_classes):
            density = model.class_densities[c, i]
            escape = _ESCAPE_VALUES / (density.n_values + _ESCAPE_VALUES)
            read(density, values, learnt)
            for r in range(n_rows):
                p = (1 - escape) * 2.0**-HEADROOM * learnt[r] + escape * cauchy[r]
                lengths[c, r] -= 0.0 if math.isnan(values[r]) else log2(unit * p)


@kernel
def _code_by_prototype(
    model: Model, c: int, student: Student, Z: np.ndarray, gaps: np.ndarray, lengths: np.ndarray
) -> None:
    """The whole row by a Student-t around the class's mean, over the features that it has."""
    factor, tails = student.factor, student.degrees_of_freedom
    scale = (1 + 1 / model.class_rows[c]) / student.rows  # The mean is uncertain too.
    deviations = np.empty(Z.shape)
    for i, column in enumerate(model.columns):
        mean = model.class_means[c, i] if model.class_densities[c, i].n_values else column.mean
        for r in range(len(lengths)):
            deviations[i, r] = 0.0 if math.isnan(Z[i, r]) else Z[i, r] - mean

    log_det, n_varying = _log_determinant(model, factor, scale)
    distances = squared_distances(factor, deviations)
    at_centre = _centre_bits(log_det, n_varying, tails)
    for r in range(len(lengths)):
        lengths[r] = at_centre + _distance_bits(distances[r] / scale, n_varying, tails)
    for r in range(len(lengths)):
        if gaps[r]:
            missing = _missing_features(model, Z[:, r], gaps[r])
            distance, change = leave_out(factor, deviations[:, r].copy(), missing)
            for i in missing:
                change -= math.log2(scale / model.columns[i].spread)
            lengths[r] = _centre_bits(log_det + change, n_varying - gaps[r], tails)
            lengths[r] += _distance_bits(distance / scale, n_varying - gaps[r], tails)


@inlined
def _log_determinant(model: Model, factor: np.ndarray, scale: float) -> tuple[float, int]:
    """log₂ det of the scaled scatter, over the columns that vary; and how many those are."""
    log_det, product, n_varying = 0.0, 1.0, 0
    for i, column in enumerate(model.columns):
        if column.spread:
            product *= factor[i, i] ** 2 * scale / column.spread
            n_varying += 1
            if not 1e-30 < product < 1e30:  # One logarithm serves for many columns.
                log_det, product = log_det + math.log2(product), 1.0
    return log_det + math.log2(product), n_varying


@inlined
def _missing_features(model: Model, z: np.ndarray, count: int) -> np.ndarray:
    missing, n = np.empty(count, np.int64), 0
    for i, column in enumerate(model.columns):
        if math.isnan(z[i]) and column.spread > 0:
            missing[n] = i
            n += 1
    return missing


@inlined
def _centre_bits(log_det: float, dimensions: int, tails: float) -> float:
    """−log₂ of a Student-t density at its centre."""
    if dimensions == 0:
        return 0.0
    nats = math.lgamma(tails / 2) - math.lgamma((tails + dimensions) / 2)
    return nats / math.log(2) + (log_det + dimensions * math.log2(tails * math.pi)) / 2


@inlined
def _distance_bits(squared_distance: float, dimensions: int, tails: float) -> float:
    """What a Student-t charges on top of that, away from its centre."""
    return (tails + dimensions) / 2 * log2(1 + squared_distance / tails) if dimensions else 0.0
