"""Standardising in one pass, without ever changing what has been learnt.

Values are learnt in a unit that the column's first two different values fix for good. The
column's *deviation* in that unit goes on changing, and stands wherever the thesis has a 1: in the
noise, in a value's bits and in the prototypes. A model without units has a deviation of 1.
"""

import math

import numpy as np

from occamlab.gmdl.gaussians import Record
from occamlab.gmdl.numerics import inlined, kernel, soft_clip, steps_from
from occamlab.gmdl.prototypes import advance_mean

_KEPT_BITS = 24

UNIT = np.dtype(
    [
        ("origin", "f8"),  # The first value.
        ("half_step", "f8"),  # From there to the first other value; 0 while the column is constant.
        ("gain", "f8"),  # Units in a step, such that the deviation was 1 at that moment.
        *[("count", "f8"), ("mean", "f8"), ("squares", "f8")],  # Welford's, in units.
    ],
    align=True,
)


@kernel
def learn_units(units: np.ndarray, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Take rows in. Return them in units, and the columns' deviations after each row."""
    Z, deviations = np.empty(X.shape), np.empty(X.shape)
    for r in range(len(X)):
        for i in range(X.shape[1]):
            if len(units):
                Z[r, i], deviations[r, i] = _take_in(units[i], X[r, i]), _deviation(units[i])
            else:
                Z[r, i], deviations[r, i] = soft_clip(X[r, i]), 1.0
    return Z, deviations


@kernel
def read_units(units: np.ndarray, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows in units, as features × rows, and the columns' deviations."""
    Z, deviations = np.empty((X.shape[1], len(X))), np.empty(X.shape[1])
    for i in range(X.shape[1]):
        deviations[i] = _deviation(units[i]) if len(units) else 1.0
        for r in range(len(X)):
            Z[i, r] = _in_units(units[i], X[r, i]) if len(units) else soft_clip(X[r, i])
    return Z, deviations


@inlined
def _take_in(unit: Record, x: float) -> float:
    if math.isnan(x):
        return x
    unit.count += 1
    if unit.count == 1:
        unit.origin = x
    elif unit.half_step == 0:
        unit.half_step = x / 2 - unit.origin / 2
        unit.gain = unit.count / math.sqrt(unit.count - 1)
    z = _in_units(unit, x)
    unit.mean, root = advance_mean(unit.mean, z, unit.count)
    unit.squares += root**2
    return z


@inlined
def _in_units(unit: Record, x: float) -> float:
    if unit.half_step == 0:
        return x if math.isnan(x) else 0.0
    return unit.gain * steps_from(unit.origin, unit.half_step, x, _KEPT_BITS)


@inlined
def _deviation(unit: Record) -> float:
    """0 while the column is constant."""
    return math.sqrt(unit.squares / unit.count) if unit.half_step else 0.0
