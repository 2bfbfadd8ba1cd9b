"""The exact distance between two encoded rows, and how each kind is fitted to a table."""

import math
from typing import NamedTuple

import numpy as np

from occamlab.inputs.encoding import Encoding, fit_directions, fit_encoding
from occamlab.inputs.validation import TableLike
from occamlab.neighbors.simd import COLUMNS_AT_ONCE, leading_squares
from occamlab.runtime.compilation import inline
from occamlab.runtime.numba_internals import by_reference

#: HVDM learns nothing from a value seen once, or an id column would give the label away.
FEWEST_FOR_CLASS_SHARES = 2
#: Differences up to 2 to this power can be squared and summed without overflow.
SAFE_EXPONENT = 480
#: Statistics are taken of about this many values at a time, which stay in the cache.
CACHED_VALUES = 2**16
TINY = np.finfo(np.float64).tiny


@by_reference
class Distance(NamedTuple):
    """What each column adds to a squared length."""

    nominal: np.ndarray
    #: A numeric difference is divided by its column's unit.
    unit: np.ndarray
    #: Added when either value is missing; without class shares, also for unequal nominal values.
    missing_cost: np.ndarray
    #: P(class | value), a row for each code. It has no columns unless the distance is HVDM.
    class_shares: np.ndarray
    #: The length that stands for a distance of 1: a power of two that keeps squares in range.
    one: float
    #: Whether no column is nominal.
    is_numeric: bool


#: A distance, the encoding that it takes, and the table's rows in that encoding.
Fitted = tuple[Distance, Encoding, np.ndarray]


@inline
def length(distance: Distance, a: np.ndarray, b: np.ndarray) -> float:
    """The root of the sum over columns. Divided by the stored row's radius, it is the distance."""
    total, n_done = 0.0, 0
    if distance.is_numeric:
        total, n_done = leading_squares(a, b, distance.unit, distance.missing_cost)
    for column in range(n_done, len(a)):
        difference = a[column] - b[column]
        if math.isnan(difference):
            total += distance.missing_cost[column]
        elif not distance.nominal[column]:
            difference /= distance.unit[column]
            total += difference * difference
        elif distance.class_shares.shape[1]:
            total += _value_difference(distance.class_shares, int(a[column]), int(b[column]))
        else:
            total += distance.missing_cost[column] * (difference != 0)
    return math.sqrt(total)


@inline
def _value_difference(class_shares: np.ndarray, a: int, b: int) -> float:
    total = 0.0
    for label in range(class_shares.shape[1]):
        difference = class_shares[a, label] - class_shares[b, label]
        total += difference * difference
    return total


def _fit_euclidean(table: TableLike, columns: list[int], labels: np.ndarray, scale: bool) -> Fitted:
    encoding, rows = fit_encoding(table, columns)
    nominal = encoding.nominal
    ranges = np.where(nominal, 1.0, np.fmax.reduce(rows) - np.fmin.reduce(rows))
    if scale:
        unit, one = ranges, 1.0
    else:
        exponent = math.frexp(max(ranges.max(initial=0), TINY))[1]
        one = 2.0 ** (min(max(exponent, 1), SAFE_EXPONENT) - exponent)
        unit = np.full(len(ranges), 1 / one)
    no_shares = np.empty((encoding.n_codes, 0))
    distance = Distance(nominal, unit, (ranges / unit) ** 2, no_shares, one, not nominal.any())
    return distance, encoding, rows


def _fit_chords(table: TableLike, columns: list[int], labels: np.ndarray, scale: bool) -> Fitted:
    """The straight distance between unit vectors, which ranks rows as the cosine distance does."""
    encoding, rows = fit_directions(table, columns, scale=scale)
    nominal, ones = np.zeros(rows.shape[1], bool), np.ones(rows.shape[1])
    return Distance(nominal, ones, ones, np.empty((1, 0)), 1.0, True), encoding, rows


def _fit_hvdm(table: TableLike, columns: list[int], labels: np.ndarray, scale: bool) -> Fitted:
    encoding, rows = fit_encoding(table, columns, fewest=FEWEST_FOR_CLASS_SHARES)
    nominal = encoding.nominal
    unit = np.ones(len(nominal))
    numeric, at_once = np.flatnonzero(~nominal), max(CACHED_VALUES // len(rows), COLUMNS_AT_ONCE)
    for start in range(0, len(numeric), at_once):
        some = numeric[start : start + at_once]
        unit[some] = np.maximum(4 * _deviations(rows.T[some]), TINY)
    shares = _class_shares(rows[:, nominal], labels, encoding.n_codes)
    distance = Distance(nominal, unit, np.ones(len(nominal)), shares, 1.0, not nominal.any())
    return distance, encoding, rows


def _deviations(columns: np.ndarray) -> np.ndarray:
    # Dividing by a power of two changes no digit, and keeps the squares in range.
    _, exponents = np.frexp(np.fmax.reduce(np.abs(columns), axis=1))
    deviation = np.nanstd if np.isnan(columns.min()) else np.std
    return np.ldexp(deviation(np.ldexp(columns, -exponents[:, None]), axis=1), exponents)


def _class_shares(codes: np.ndarray, labels: np.ndarray, n_codes: int) -> np.ndarray:
    """Missing and unknown values are not counted, so the latter have no share in any class."""
    n_classes = labels.max() + 1
    cells = (codes * n_classes + labels[:, None])[codes > 0].astype(np.intp)
    counts = np.bincount(cells, minlength=n_codes * n_classes).reshape(n_codes, n_classes)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


#: For each value of ``metric``: what fits it, given the nominal columns; and whether a stored row's
#: lengths are divided by that to its nearest enemy.
FITTING = {
    "euclidean": (_fit_euclidean, False),
    "adaptive": (_fit_euclidean, True),
    "hvdm": (_fit_hvdm, False),
    "cosine": (_fit_chords, False),
}
