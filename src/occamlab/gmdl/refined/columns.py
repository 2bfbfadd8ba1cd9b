"""Each column's own scale and range, which free the model from units and from outliers.

A value is *stray* if it lies far outside the range of the values accepted so far, and then it
counts as missing. Accepted values are measured in units that come from the column itself.
"""

import math

import numpy as np

from occamlab.gmdl.gaussians import Record
from occamlab.gmdl.numerics import inlined, steps_from
from occamlab.gmdl.prototypes import advance_mean

# How far outside, in widths of the range. Not round, so that round data never lands on the fence.
_REACH = math.pi
_NEW_CLASS_REACH = 100 * math.pi  # A class may well lie far from all the others.
NEW_CLASS = -1  # In place of a count of strays.
_STRAYS_TO_ACCEPT = 3  # In a row, in one class: then they are a shift, not outliers.
_TRIMMED_SHARE = 0.1
_KEPT_BITS = 31

COLUMN = np.dtype(
    [
        *[("low", "f8"), ("high", "f8")],  # NaN until there is a value.
        *[("origin", "f8"), ("unit", "f8")],  # The first value, and half the first step from it.
        *[("count", "f8"), ("mean", "f8"), ("squares", "f8")],  # Welford's, in those units.
        ("spread", "f8"),  # The variance within classes at the last refresh; 0 while constant.
    ],
    align=True,
)


def blank_columns(opening_rows: np.ndarray) -> np.ndarray:
    """Columns whose range is that of the first rows, without their extremes."""
    ordered = np.sort(opening_rows, axis=0)
    counts = np.count_nonzero(~np.isnan(ordered), axis=0)
    trimmed = (counts * _TRIMMED_SHARE).astype(int)
    positions = np.arange(len(counts))
    columns = np.zeros(len(counts), COLUMN)
    columns["low"] = ordered[trimmed, positions]
    columns["high"] = ordered[counts - 1 - trimmed, positions]
    return columns


@inlined
def to_learn(column: Record, strays: np.ndarray, i: int, x: float) -> float:
    """Take a value in, and return it in the column's units; NaN if it is missing or stray.

    ``strays[i]`` counts the strays that the value's class has just had in this column.
    """
    if math.isnan(x):
        return x
    reach = _NEW_CLASS_REACH if strays[i] == NEW_CLASS else _REACH
    strays[i] = max(strays[i], 0) + 1 if _is_stray(column, x, reach) else 0
    if 0 < strays[i] < _STRAYS_TO_ACCEPT:
        return np.nan
    column.low, column.high = np.fmin(column.low, x), np.fmax(column.high, x)
    if column.count == 0:
        column.origin = x
    if column.unit == 0:
        column.unit = _half_step(column, x)
    z = _in_units(column, x) if column.unit else 0.0
    column.count += 1
    column.mean, deviation = advance_mean(column.mean, z, column.count)
    column.squares += deviation**2
    return z


@inlined
def to_read(column: Record, x: float) -> float:
    """A value in the column's units; NaN if it is missing or stray, or the column is constant."""
    return np.nan if column.spread == 0 or _is_stray(column, x, _REACH) else _in_units(column, x)


@inlined
def _is_stray(column: Record, x: float, reach: float) -> bool:
    margin = reach * (column.high - column.low)
    return margin > 0 and (x < column.low - margin or x > column.high + margin)


@inlined
def _half_step(column: Record, x: float) -> float:
    return x / 2 - column.origin / 2  # The whole step could overflow.


@inlined
def _in_units(column: Record, x: float) -> float:
    return steps_from(column.origin, column.unit, x, _KEPT_BITS)
