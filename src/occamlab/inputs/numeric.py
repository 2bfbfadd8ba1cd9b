"""A table's numeric columns as floats, with NaN for a missing value."""

import sys
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from occamlab.inputs.tables import FEW_ROWS, NUMERIC_KINDS, Table, column_of, names_of
from occamlab.inputs.text import is_missing_mark
from occamlab.runtime.compilation import compiler

_FLOAT = np.dtype(np.float64)
_LARGEST_FLOAT = sys.float_info.max
_TIMES = ("date", "datetime", "datetime64", "time", "timedelta", "timedelta64", "period")
_DECLARE = "list the column in categorical_features"
_ENCODE = "encode nominal columns first, for example with OneHotEncoder"


def all_numbers(table: Table) -> np.ndarray:
    """For estimators that take no nominal columns. A numeric array is not copied or converted."""
    is_array = type(table) is np.ndarray
    is_ready = is_array and table.dtype == _FLOAT and table.flags.carray
    if is_ready and not _exceeds(table, _LARGEST_FLOAT):
        return table
    is_numeric = is_array and table.dtype.kind in NUMERIC_KINDS and table.itemsize <= 8
    rows = table if is_numeric else _floats(table, (), _ENCODE)
    _check_magnitudes(rows, table, _LARGEST_FLOAT)
    return rows


def numbers_beside(table: Table, nominal: Collection[int], largest: float) -> np.ndarray:
    """A float64 copy in which the nominal columns hold zeros."""
    rows = _floats(table, nominal, _DECLARE)
    _check_magnitudes(rows, table, largest)
    return rows


def as_kernel_rows(rows: np.ndarray) -> np.ndarray:
    """The one layout that kernels are compiled for."""
    if rows.dtype == _FLOAT and rows.flags.carray:
        return rows
    return np.array(rows, dtype=np.float64, order="C")


def _floats(table: Table, nominal: Collection[int], remedy: str) -> np.ndarray:
    cells = table
    if isinstance(table, pd.DataFrame):
        # A long frame with mixed columns would make an object of every cell.
        if len(table) <= FEW_ROWS:
            cells = table.to_numpy()
        elif not nominal and all(dtype.kind in NUMERIC_KINDS for dtype in table.dtypes):
            cells = table.to_numpy(np.float64, na_value=np.nan)
    if isinstance(cells, np.ndarray) and cells.dtype.kind in NUMERIC_KINDS:
        rows = np.array(cells, dtype=np.float64, order="C")
        if nominal:
            rows[:, list(nominal)] = 0
        return rows

    rows = np.zeros(table.shape)
    numeric = [column for column in range(table.shape[1]) if column not in nominal]
    if isinstance(cells, np.ndarray) and cells.dtype == object and not _has_times(cells[0]):
        with suppress(TypeError, ValueError, OverflowError):  # Else column by column, with names.
            rows[:, numeric] = cells[:, numeric]
            return rows
    for column in numeric:
        rows[:, column] = _column_as_floats(
            column_of(table, column), names_of(table)[column], remedy
        )
    return rows


def _has_times(row: np.ndarray) -> bool:
    """numpy would turn its own kinds of time into numbers without a word."""
    return not {np.datetime64, np.timedelta64}.isdisjoint(map(type, row))


def _column_as_floats(values: Any, name: Any, remedy: str) -> np.ndarray:
    if values.dtype.kind in NUMERIC_KINDS:
        if isinstance(values, np.ndarray):
            return values
        return values.to_numpy(np.float64, na_value=np.nan)
    if values.dtype.kind in "mMc":
        raise ValueError(f"Column {name!r} holds {values.dtype}; give real numbers.")
    cells = np.asarray(values, object)
    is_known = ~pd.isna(cells)
    if (kind := pd.api.types.infer_dtype(cells[is_known])) in _TIMES:
        raise ValueError(f"Column {name!r} holds {kind} values; give real numbers.")
    is_known &= ~np.fromiter(map(is_missing_mark, cells), bool, len(cells))
    try:
        return np.where(is_known, cells, np.nan).astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        message = f"Column {name!r} is not numeric ({error}). Mend that value, or {remedy}."
        raise (TypeError if isinstance(error, TypeError) else ValueError)(message) from None


def _check_magnitudes(rows: np.ndarray, table: Table, largest: float) -> None:
    if rows.dtype == _FLOAT and rows.flags.carray:
        is_beyond = _exceeds(rows, largest)
    else:
        is_beyond = rows.dtype.kind == "f" and np.isinf(rows).any()
    if is_beyond:
        row, column = np.argwhere(np.abs(rows) > np.float64(largest))[0]
        raise ValueError(
            f"Column {names_of(table)[column]!r}, row {row} holds {rows[row, column]}. Numbers "
            f"must lie within ±{largest:.2g}. For a missing value use NaN, not infinity."
        )


@compiler(__name__)
def _exceeds(rows: np.ndarray, largest: float) -> bool:
    found = False
    for value in rows.flat:
        found |= abs(value) > largest
    return found
