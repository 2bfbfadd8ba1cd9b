"""Prepares a table for any classifier of arrays: level codes, indicators and standard units."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler, TargetEncoder
from sklearn.utils import gen_batches

from occamlab.inputs.encoding import LARGEST_VALUE
from occamlab.inputs.text import UNKNOWN, Levels, distinct_levels
from occamlab.inputs.validation import (
    TableLike,
    column_of,
    names_of,
    nominal_columns,
    numbers_beside,
)
from occamlab.table import as_nominal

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


PIECE_ROWS = 100_000  # bounds the temporary copies
TARGET_FOLDS = 5


@dataclass
class Standardiser:
    """Gives every column mean 0 and deviation 1 on the training rows. It works in place.

    A ``nominal`` column, which holds level codes, first becomes each class's share of the rows
    at that level. With ``impute``, a missing value takes the mean.
    """

    nominal: Sequence[int]
    impute: bool
    seed: int | None
    target_encoder: TargetEncoder | None = None
    scaler: StandardScaler = field(default_factory=StandardScaler)

    def fit_transform(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        if self.nominal:
            # A row's shares come from other rows, or they would give its own label away.
            folds = KFold(min(TARGET_FOLDS, len(X)), shuffle=True, random_state=self.seed)
            kind = "multiclass" if len(np.unique(y)) > 2 else "binary"
            self.target_encoder = TargetEncoder(target_type=kind, cv=folds)
            X = self._with_shares(X, self.target_encoder.fit_transform(X[:, self.nominal], y))
        self.scaler = fit_scaler(X)
        return self._standardised(X)

    def transform(self, X: np.ndarray) -> np.ndarray:
        if self.target_encoder is not None:
            X = self._with_shares(X, self.target_encoder.transform(X[:, self.nominal]))
        return self._standardised(X)

    def _with_shares(self, X: np.ndarray, shares: np.ndarray) -> np.ndarray:
        return np.hstack([np.delete(X, self.nominal, axis=1), shares])

    def _standardised(self, X: np.ndarray) -> np.ndarray:
        X = self.scaler.transform(X)
        if self.impute:
            fill_missing(X, 0.0)
        return X


def fit_scaler(X: np.ndarray) -> StandardScaler:
    """Means and population deviations of the known values. It transforms in place."""
    scaler = StandardScaler(copy=False)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # an empty column
        for piece in gen_batches(len(X), PIECE_ROWS):
            scaler.partial_fit(X[piece])
    return scaler


def fill_missing(X: np.ndarray, values: np.ndarray | float) -> None:
    """Replace NaN in place, by one value or by one a column."""
    np.copyto(X, np.nan_to_num(values), where=np.isnan(X))


def find_levels(table: TableLike, categorical_features: Any) -> dict[int, list[Any]]:
    """The levels of each nominal column, in ascending order."""
    levels = {}
    for column in nominal_columns(table, categorical_features):
        _, values = distinct_levels(column_of(table, column))
        ranks = as_nominal(pd.Series(list(map(str, values)), dtype=object)).cat.codes
        levels[column] = [values[one] for one in np.unique(ranks, return_index=True)[1]]
    return levels


def typed_frame(table: TableLike, levels: dict[int, list[Any]]) -> pd.DataFrame:
    """A level that is not among its column's ``levels`` comes after those."""
    names = names_of(table)
    frame = pd.DataFrame(numbers_beside(table, levels, LARGEST_VALUE), copy=False)
    for column, known in levels.items():
        positions, values = pd.factorize(column_of(table, column))
        texts = list(map(str, known))
        codes = Levels(known, count(UNKNOWN + 1)).encode(values.tolist(), names[column])
        spelt = [
            None if np.isnan(code) else str(value) if code == UNKNOWN else texts[int(code) - 1]
            for value, code in zip(values.tolist(), codes, strict=True)
        ]
        categories = pd.Index(dict.fromkeys([*texts, *filter(pd.notna, spelt)]), dtype=str)
        places = np.append(categories.get_indexer(spelt), -1)
        frame[column] = pd.Categorical.from_codes(places[positions], categories)
    return frame.set_axis([str(name) for name in names], axis=1)
