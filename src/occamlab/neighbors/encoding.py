"""A user's table as float64 rows: numbers as they are, nominal values as codes, gaps as NaN."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from occamlab.neighbors.inputs import Table, is_integer

#: The code of every nominal value that has none of its own.
UNKNOWN = 0
#: Beyond this, a distance could overflow.
LARGEST_VALUE = 1e305
#: Up to this length, making objects of a frame's cells is quicker than visiting its columns.
FEW_ROWS = 100


@dataclass(frozen=True)
class Encoding:
    """Codes run on from one nominal column to the next, so that one table can describe all.

    ``varying`` lists the columns with two known values or more. The others are left out.
    """

    codes: dict[int, dict[Any, int]]
    varying: np.ndarray

    @property
    def nominal(self) -> np.ndarray:
        return np.array([column in self.codes for column in self.varying.tolist()], dtype=bool)

    @property
    def n_codes(self) -> int:
        return 1 + sum(map(len, self.codes.values()))

    def rows(self, table: Table) -> np.ndarray:
        cells = np.asarray(table, object) if _is_short_frame(table) and self.codes else table
        rows = _numbers(cells, list(self.codes), _names(table))
        for column, codes in self.codes.items():
            rows[:, column] = _coded(*_factorize(cells, column), codes)
        return _only(rows, self.varying)


def fit_encoding(
    table: Table, categorical_features: Any, *, fewest: int = 1
) -> tuple[Encoding, np.ndarray]:
    """Return the encoding and the rows. A value needs ``fewest`` rows to get its own code."""
    nominal = nominal_columns(table, categorical_features)
    rows = _numbers(table, nominal, _names(table))
    varies = np.fmin.reduce(rows) < np.fmax.reduce(rows)
    codes = {}
    next_code = UNKNOWN + 1
    for column in nominal:
        positions, values = _factorize(table, column)
        counts = np.bincount(positions + 1)[1:].tolist()
        common = [value for value, count in zip(values, counts, strict=True) if count >= fewest]
        codes[column] = {value: code for code, value in enumerate(common, next_code)}
        next_code += len(common)
        rows[:, column] = _coded(positions, values, codes[column])
        varies[column] = len(values) > 1
    encoding = Encoding(codes, np.flatnonzero(varies))
    return encoding, _only(rows, encoding.varying)


def nominal_columns(table: Table, categorical_features: Any) -> list[int]:
    """The ascending positions of the columns that ``categorical_features`` stands for."""
    if isinstance(categorical_features, str) and categorical_features == "from_dtype":
        dtypes = table.dtypes if isinstance(table, pd.DataFrame) else [table.dtype] * table.shape[1]
        return [column for column, dtype in enumerate(dtypes) if _is_nominal(table, column, dtype)]
    if isinstance(categorical_features, str) or not isinstance(categorical_features, Iterable):
        raise ValueError(
            "categorical_features must be 'from_dtype', a list of column names or a list of "
            f"integer positions; got {categorical_features!r}."
        )
    return sorted({_position(table, feature) for feature in categorical_features})


def _is_nominal(table: Table, column: int, dtype: Any) -> bool:
    if isinstance(dtype, np.dtype) and dtype.kind == "O":
        values = np.asarray(_column(table, column))
        return pd.api.types.infer_dtype(values[~pd.isna(values)]) in ("string", "bytes", "boolean")
    return dtype.kind in "OUSTb"


def _position(table: Table, feature: Any) -> int:
    if is_integer(feature) and 0 <= feature < table.shape[1]:
        return int(feature)
    names = list(table.columns) if isinstance(table, pd.DataFrame) else []
    if isinstance(feature, str) and feature in names:
        return names.index(feature)
    valid = f"positions 0 to {table.shape[1] - 1}" + (f" and the names {names}" if names else "")
    raise ValueError(f"categorical_features holds {feature!r}; the valid choices are {valid}.")


def _numbers(table: Table, nominal: list[int], names: Any) -> np.ndarray:
    """A copy of the numeric columns. The nominal ones hold zeros."""
    # A frame with mixed columns would make an object of every cell.
    whole = table if nominal and isinstance(table, pd.DataFrame) else np.asarray(table)
    if isinstance(whole, np.ndarray) and whole.dtype.kind in "fiub":
        rows = np.array(whole, dtype=np.float64, order="C")
        rows[:, nominal] = 0
    else:
        rows = np.zeros(table.shape)
        for column in sorted(set(range(table.shape[1])) - set(nominal)):
            rows[:, column] = _as_floats(_column(table, column), names[column])
    too_large = np.abs(rows) > LARGEST_VALUE
    if too_large.any():
        row, column = np.argwhere(too_large)[0]
        raise ValueError(
            f"Column {names[column]!r}, row {row} holds {rows[row, column]}. Numbers must be "
            f"finite and within ±{LARGEST_VALUE}; use NaN for a missing value."
        )
    return rows


def _as_floats(values: Any, name: Any) -> np.ndarray:
    if values.dtype.kind in "mMc":
        raise ValueError(f"Column {name!r} holds {values.dtype}; give real numbers.")
    values = np.asarray(values)
    if values.dtype == object:
        values = np.where(pd.isna(values), np.nan, values)
    try:
        return values.astype(np.float64)
    except ValueError as error:
        raise ValueError(
            f"Column {name!r} is not numeric ({error}). Mend that value, or list "
            "the column in categorical_features."
        ) from None


def _factorize(table: Table, column: int) -> tuple[np.ndarray, list[Any]]:
    """The distinct known values, and each row's position among them: -1 for a gap."""
    positions, values = pd.factorize(_column(table, column))
    return positions, values.tolist()


def _coded(positions: np.ndarray, values: list[Any], codes: dict[Any, int]) -> np.ndarray:
    return np.array([*(codes.get(value, UNKNOWN) for value in values), np.nan])[positions]


def _column(table: Table, column: int) -> Any:
    return table.iloc[:, column].array if isinstance(table, pd.DataFrame) else table[:, column]


def _names(table: Table) -> Any:
    return table.columns if isinstance(table, pd.DataFrame) else range(table.shape[1])


def _is_short_frame(table: Table) -> bool:
    return isinstance(table, pd.DataFrame) and len(table) <= FEW_ROWS


def _only(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return rows if len(columns) == rows.shape[1] else rows.take(columns, axis=1)
