"""Columns of numbers and categories as a float array: level codes, or indicators."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

#: A column with more levels than this is too wide to be given an indicator for each.
MOST_LEVELS = 100
#: 16 GB
MOST_ONE_HOT_VALUES = 2_000_000_000
MISSING = -1


def level_codes(features: pd.DataFrame) -> np.ndarray:
    """The columns as they are, with a code for each level and NaN for a missing value."""
    X = np.empty(features.shape)
    for position, (_, column) in enumerate(features.items()):
        is_nominal = isinstance(column.dtype, pd.CategoricalDtype)
        X[:, position] = column.cat.codes.replace(MISSING, np.nan) if is_nominal else column
    return X


def indicator_codes(
    X: np.ndarray, nominal: Sequence[int], most_levels: float = MOST_LEVELS
) -> dict[int, np.ndarray]:
    """The codes that get an indicator, in each column that has no more than ``most_levels``.

    A missing value is the first level. In a wide column, such as an id, a level that only one row
    has gets none: no other row could learn from it.
    """
    found = {}
    for column in nominal:
        codes, counts = np.unique(np.nan_to_num(X[:, column], nan=MISSING), return_counts=True)
        if len(codes) <= most_levels:
            found[column] = codes if len(codes) <= MOST_LEVELS else codes[counts > 1]
    return found


def one_hot(
    X: np.ndarray, nominal: Sequence[int], indicators: Mapping[int, np.ndarray]
) -> tuple[np.ndarray, tuple[int, ...]]:
    """The other columns, then the indicators; and the positions of those still in level codes."""
    if not indicators:
        return X, tuple(nominal)
    others = [column for column in range(X.shape[1]) if column not in indicators]
    shape = len(X), len(others) + sum(map(len, indicators.values()))
    if math.prod(shape) > MOST_ONE_HOT_VALUES:
        raise ValueError(
            f"With an indicator for each level, the table would have {shape[0]:,} × {shape[1]:,} "
            f"values, past the limit of {MOST_ONE_HOT_VALUES:,}. Leave out a column of many levels."
        )
    encoded, start = np.empty(shape), len(others)
    encoded[:, :start] = X[:, others]
    for column, codes in indicators.items():
        values = np.nan_to_num(X[:, [column]], nan=MISSING)
        encoded[:, start : start + len(codes)] = values == codes
        start += len(codes)
    return encoded, tuple(others.index(column) for column in nominal if column not in indicators)


def take_rows(X: Any, positions: np.ndarray) -> Any:
    """A copy of these rows of an array or a frame."""
    return X.take(positions, axis=0)
