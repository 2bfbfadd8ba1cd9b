"""A table as float64 rows: numbers as they are, levels as codes, missing values as NaN."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

import numpy as np
import pandas as pd

from occamlab.inputs.text import UNKNOWN, Levels, distinct_levels, kinds_of
from occamlab.inputs.validation import (
    FEW_ROWS,
    NUMERIC_KINDS,
    TableLike,
    all_numbers,
    column_of,
    names_of,
    numbers_beside,
)

_TINY = np.finfo(np.float64).tiny
#: Beyond this, a distance could overflow.
LARGEST_VALUE = 1e305
#: In one column of a stream. Later ones get no code, so that ids cannot make a model grow forever.
MOST_LEVELS = 16_384


@dataclass(frozen=True)
class Encoding:
    """What ``fit`` decided about each column: those with ``levels`` are nominal, the rest numeric.

    Codes run on from one nominal column to the next, so that one table can describe all.
    ``varying`` lists the columns with two known values or more. The others are left out.
    With ``direction_units``, the columns are divided by those, and rows become unit vectors.
    """

    levels: dict[int, Levels]
    varying: np.ndarray
    direction_units: np.ndarray | None = None

    @property
    def nominal(self) -> np.ndarray:
        return np.array([column in self.levels for column in self.varying.tolist()], dtype=bool)

    @property
    def n_codes(self) -> int:
        return 1 + sum(len(levels.codes) for levels in self.levels.values())

    def rows(self, table: TableLike) -> np.ndarray:
        rows = numbers_beside(table, self.levels, LARGEST_VALUE)
        if self.direction_units is not None:
            return _directions(table, rows, self.direction_units)
        if self.levels:
            self._fill_codes(table, rows)
        return _only(rows, self.varying)

    def _fill_codes(self, table: TableLike, rows: np.ndarray) -> None:
        names = names_of(table)
        if len(table) <= FEW_ROWS:
            cells = table.to_numpy(object) if isinstance(table, pd.DataFrame) else table
            for column, levels in self.levels.items():
                rows[:, column] = levels.encode(cells[:, column].tolist(), names[column])
            return
        for column, levels in self.levels.items():
            positions, values = pd.factorize(column_of(table, column))
            codes = levels.encode(values.tolist(), names[column])
            rows[:, column] = np.array([*codes, np.nan])[positions]

    def stored(self) -> dict[str, Any]:
        return {
            "levels": {column: list(levels.codes) for column, levels in self.levels.items()},
            "kinds": {column: levels.kinds for column, levels in self.levels.items()},
            "varying": self.varying,
            "direction_units": self.direction_units,
        }

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> Self:
        levels, new_codes = {}, count(UNKNOWN + 1)
        for column, values in stored["levels"].items():
            levels[column] = Levels(values, new_codes, stored["kinds"].get(column))
        return cls(levels, stored["varying"], stored.get("direction_units"))


def fit_encoding(
    table: TableLike, nominal: Sequence[int], *, fewest: int = 1
) -> tuple[Encoding, np.ndarray]:
    """Return the encoding and the rows. A level needs ``fewest`` rows to get its own code."""
    rows = numbers_beside(table, set(nominal), LARGEST_VALUE)
    varies = np.fmin.reduce(rows) < np.fmax.reduce(rows)
    levels, new_codes = {}, count(UNKNOWN + 1)
    for column in nominal:
        positions, values = distinct_levels(column_of(table, column))
        sizes = np.bincount(positions + 1)[1:].tolist()
        common = [value for value, size in zip(values, sizes, strict=True) if size >= fewest]
        levels[column] = Levels(common, new_codes, kinds_of(values))
        codes = [levels[column].codes.get(value, UNKNOWN) for value in values]
        rows[:, column] = np.array([*codes, np.nan])[positions]
        varies[column] = len(values) > 1
    encoding = Encoding(levels, np.flatnonzero(varies))
    return encoding, _only(rows, encoding.varying)


def _only(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return rows if len(columns) == rows.shape[1] else rows.take(columns, axis=1)


def fit_directions(
    table: TableLike, nominal: Sequence[int], *, scale: bool
) -> tuple[Encoding, np.ndarray]:
    """As ``fit_encoding``, for the cosine distance, in which a constant column matters too."""
    if nominal:
        raise ValueError(
            f"metric='cosine' needs numeric columns, but column {names_of(table)[nominal[0]]!r} is "
            "nominal. Encode it as numbers (categorical_features=[] reads booleans as 0 and 1), "
            "or use metric='hvdm'."
        )
    rows, units = numbers_beside(table, (), LARGEST_VALUE), np.ones(table.shape[1])
    if scale:  # A constant column has no range, and is left out.
        ranges = np.ptp(rows, axis=0)
        units = np.where(ranges > 0, np.maximum(ranges, _TINY), np.inf)
    return Encoding({}, np.arange(len(units)), units), _directions(table, rows, units)


def _directions(table: TableLike, rows: np.ndarray, units: np.ndarray) -> np.ndarray:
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


class GrowingEncoding(Encoding):
    """For a stream, in which a nominal column may bring a new level at any time.

    Codes are given in reading order, so they do not depend on how rows are split among calls.
    """

    @classmethod
    def blank(cls, n_columns: int, nominal: Sequence[int]) -> Self:
        return cls({column: Levels([], []) for column in nominal}, np.arange(n_columns))

    def rows(self, table: TableLike) -> np.ndarray:
        if not self.levels and type(table) is np.ndarray and table.dtype.kind in NUMERIC_KINDS:
            return all_numbers(table)
        rows = numbers_beside(table, self.levels, sys.float_info.max)
        if self.levels:
            self._fill_codes(table, rows)
        return rows

    def admit(self, table: TableLike, rows: np.ndarray) -> bool:
        """Give codes to the unknown levels in the table's ``rows``. Return whether there were any.

        A level that is past the limit becomes a missing value.
        """
        found, arrivals = {}, []
        for column, levels in self.levels.items():
            if (rows[:, column] != UNKNOWN).all():
                continue
            unknown = np.flatnonzero(rows[:, column] == UNKNOWN)
            positions, values = distinct_levels(column_of(table, column)[unknown])
            found[column] = unknown, positions, values
            firsts = unknown[np.unique(positions, return_index=True)[1]]
            room = MOST_LEVELS - len(levels.codes)
            arrivals += [
                (row, column, value)
                for row, value in zip(firsts[:room].tolist(), values, strict=False)
            ]
        for code, (_, column, value) in enumerate(sorted(arrivals), self.n_codes):
            self.levels[column].add(value, code)
        for column, (unknown, positions, values) in found.items():
            codes = [self.levels[column].codes.get(value, np.nan) for value in values]
            rows[unknown, column] = np.array(codes)[positions]
        return bool(arrivals)

    def stored(self) -> dict[str, Any]:
        codes = {column: list(levels.codes.values()) for column, levels in self.levels.items()}
        return super().stored() | {"codes": codes}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> Self:
        levels, codes = stored["levels"], stored["codes"]
        restored = {column: Levels(values, codes[column]) for column, values in levels.items()}
        return cls(restored, np.arange(len(stored["varying"])))
