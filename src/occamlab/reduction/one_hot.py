"""Plain numeric rows, for reducers that know neither nominal columns nor gaps."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from occamlab.neighbors.encoding import Encoding, fit_encoding
from occamlab.neighbors.inputs import Table

#: A nominal column gets an indicator for at most this many of its commonest values.
MOST_LEVELS = 100


@dataclass(frozen=True)
class OneHot:
    """The numeric columns, then an indicator for each level. Constant columns add nothing."""

    encoding: Encoding
    #: For each encoded column, what fills a gap: the mean, or the commonest value.
    filling: np.ndarray
    origin: np.ndarray
    unit: np.ndarray
    #: For each indicator, its encoded column and its code.
    level_columns: np.ndarray
    level_codes: np.ndarray

    def rows(self, table: Table) -> np.ndarray:
        values = self.encoding.rows(table)
        values = np.where(np.isnan(values), self.filling, values)
        numbers = ((values - self.origin) / self.unit)[:, ~self.encoding.nominal]
        rows = np.hstack([numbers, values[:, self.level_columns] == self.level_codes])
        return rows if rows.size else np.zeros((len(rows), 1))


def fit_one_hot(table: Table, categorical_features: Any, *, scale: bool) -> OneHot:
    encoding, values = fit_encoding(table, categorical_features)
    filling = np.nanmean(values, axis=0)
    level_columns, level_codes = [], []
    for column in np.flatnonzero(encoding.nominal):
        known = values[~np.isnan(values[:, column]), column]
        codes, counts = np.unique(known, return_counts=True)
        commonest = codes[np.argsort(-counts, kind="stable")[:MOST_LEVELS]]
        filling[column] = commonest[0]
        level_columns += [column] * len(commonest)
        level_codes += commonest.tolist()
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    origin, unit = (low, high - low) if scale else (np.zeros_like(low), np.ones_like(low))
    return OneHot(
        encoding, filling, origin, unit, np.array(level_columns, np.intp), np.array(level_codes)
    )
