"""A table as float64 rows: numbers as they are, levels as codes, missing values as NaN."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from occamlab.inputs.directions import check_all_numeric, column_units, directions
from occamlab.inputs.levels import UNKNOWN, Levels, distinct_levels, kinds_of
from occamlab.inputs.numeric import numbers_beside
from occamlab.inputs.tables import FEW_ROWS, Table, column_of, names_of

#: Beyond this, a distance could overflow.
LARGEST_VALUE = 1e305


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

    def rows(self, table: Table) -> np.ndarray:
        rows = numbers_beside(table, self.levels, LARGEST_VALUE)
        if self.direction_units is not None:
            return directions(table, rows, self.direction_units)
        if self.levels:
            self._fill_codes(table, rows)
        return _only(rows, self.varying)

    def _fill_codes(self, table: Table, rows: np.ndarray) -> None:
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
        levels, next_code = {}, UNKNOWN + 1
        for column, values in stored["levels"].items():
            levels[column] = Levels(values, next_code, stored["kinds"].get(column))
            next_code += len(values)
        return cls(levels, stored["varying"], stored.get("direction_units"))


def fit_encoding(
    table: Table, nominal: Sequence[int], *, fewest: int = 1
) -> tuple[Encoding, np.ndarray]:
    """Return the encoding and the rows. A level needs ``fewest`` rows to get its own code."""
    rows = numbers_beside(table, set(nominal), LARGEST_VALUE)
    varies = np.fmin.reduce(rows) < np.fmax.reduce(rows)
    levels, next_code = {}, UNKNOWN + 1
    for column in nominal:
        positions, values = distinct_levels(column_of(table, column))
        counts = np.bincount(positions + 1)[1:].tolist()
        common = [value for value, count in zip(values, counts, strict=True) if count >= fewest]
        levels[column] = Levels(common, next_code, kinds_of(values))
        next_code += len(common)
        codes = [levels[column].codes.get(value, UNKNOWN) for value in values]
        rows[:, column] = np.array([*codes, np.nan])[positions]
        varies[column] = len(values) > 1
    encoding = Encoding(levels, np.flatnonzero(varies))
    return encoding, _only(rows, encoding.varying)


def fit_directions(
    table: Table, nominal: Sequence[int], *, scale: bool
) -> tuple[Encoding, np.ndarray]:
    """The same for rows that become unit vectors, in which a constant column matters too."""
    check_all_numeric(table, nominal)
    rows = numbers_beside(table, (), LARGEST_VALUE)
    units = column_units(rows, scale=scale)
    return Encoding({}, np.arange(len(units)), units), directions(table, rows, units)


def _only(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return rows if len(columns) == rows.shape[1] else rows.take(columns, axis=1)
