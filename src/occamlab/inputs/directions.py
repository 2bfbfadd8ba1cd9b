"""Rows as unit vectors, for the cosine distance."""

from collections.abc import Sequence

import numpy as np

from occamlab.inputs.tables import Table, names_of

_TINY = np.finfo(np.float64).tiny


def check_all_numeric(table: Table, nominal: Sequence[int]) -> None:
    if nominal:
        raise ValueError(
            f"metric='cosine' needs numeric columns, but column {names_of(table)[nominal[0]]!r} is "
            "nominal. Encode it as numbers (categorical_features=[] reads booleans as 0 and 1), "
            "or use metric='hvdm'."
        )


def column_units(rows: np.ndarray, *, scale: bool) -> np.ndarray:
    """1, or with ``scale`` each column's range; a constant column is then left out."""
    if not scale:
        return np.ones(rows.shape[1])
    ranges = np.ptp(rows, axis=0)
    return np.where(ranges > 0, np.maximum(ranges, _TINY), np.inf)


def directions(table: Table, rows: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The unit vector of each row, which is used up.

    Rows of zeros point along one more axis, at right angles to all other rows.
    """
    if np.isnan(rows.min()):
        row, column = np.argwhere(np.isnan(rows))[0]
        raise ValueError(
            f"metric='cosine' takes no missing values, but column {names_of(table)[column]!r}, "
            f"row {row} has one. Impute it, for example with SimpleImputer, or use metric='hvdm'."
        )
    if (units != 1).any():
        _divide_by_largest(rows)
        rows /= units
    _divide_by_largest(rows)
    vectors = np.empty((len(rows), len(units) + 1))
    norms = np.sqrt(np.square(rows, out=vectors[:, :-1]).sum(axis=1))
    np.divide(rows, np.where(norms > 0, norms, 1)[:, None], out=vectors[:, :-1])
    vectors[:, -1] = norms == 0
    return vectors


def _divide_by_largest(rows: np.ndarray) -> None:
    """This keeps squares in range, and makes a row's exact multiples equal to the last bit."""
    largest = np.maximum(rows.max(axis=1), -rows.min(axis=1))
    rows /= np.where(largest > 0, largest, 1)[:, None]
