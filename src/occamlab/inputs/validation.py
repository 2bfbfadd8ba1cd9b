"""Checks of an estimator's table and labels; which columns are nominal; the others as floats."""

import sys
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from occamlab.inputs.parameters import is_integer
from occamlab.inputs.text import holds_levels, is_missing_mark
from occamlab.runtime.compilation import kernel

TableLike: TypeAlias = np.ndarray | pd.DataFrame

NUMERIC_KINDS = "fiub"
#: Up to this length, making objects of a frame's cells is quicker than visiting its columns.
FEW_ROWS = 100
_FLOAT = np.dtype(np.float64)
_LARGEST_FLOAT = sys.float_info.max
_TIMES = ("date", "datetime", "datetime64", "time", "timedelta", "timedelta64", "period")
_DECLARE = "list the column in categorical_features"
_ENCODE = "encode nominal columns first, for example with OneHotEncoder"


def check_table(estimator: Any, X: Any, *, reset: bool) -> TableLike:
    """Return ``X`` as a table. Record its width and names on the estimator, or compare them."""
    table, names = X, None
    if not (type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind != "c"):
        table = _as_table(X, needs_dtypes=reset)
        if isinstance(table, pd.DataFrame):
            names = table.columns.tolist()
            names = names if any(isinstance(name, str) for name in names) else None
    if reset:
        is_settled = _record(estimator, table.shape[1], names)
    else:
        fitted = getattr(estimator, "feature_names_in_", None)
        same_names = names is None if fitted is None else names == fitted.tolist()
        is_settled = same_names and table.shape[1] == estimator.n_features_in_
    if not is_settled:
        validate_data(estimator, table, reset=reset, skip_check_array=True)
    return table


def column_of(table: TableLike, column: int) -> Any:
    if not isinstance(table, pd.DataFrame):
        return table[:, column]
    values = table.iloc[:, column]
    return values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array


def names_of(table: TableLike) -> Sequence[Any]:
    """What messages call the columns."""
    return table.columns if isinstance(table, pd.DataFrame) else range(table.shape[1])


def _as_table(X: Any, *, needs_dtypes: bool) -> TableLike:
    """A frame or a 2-D array that is not empty. No value changes its type."""
    if isinstance(X, list | tuple):
        X = np.array(X, object)  # numpy would turn the numbers into text, if any value is text.
    elif isinstance(X, np.ma.MaskedArray):
        X = np.where(np.ma.getmaskarray(X), np.array(None), X.data)
    elif not isinstance(X, pd.DataFrame) and nw.dependencies.is_into_dataframe(X):
        frame = nw.from_native(X, eager_only=True)
        if needs_dtypes or not 0 < len(frame) <= FEW_ROWS:
            X = pd.DataFrame({column.name: _values(column) for column in frame.iter_columns()})
        else:
            X = pd.DataFrame(np.array(frame.rows(), object), columns=frame.columns, dtype=object)
    if isinstance(X, pd.DataFrame):
        return X if 0 not in X.shape else check_array(np.empty(X.shape))
    if type(X) is np.ndarray and X.dtype == object and X.ndim == 2 and X.size:
        return X
    return check_array(X, dtype=None, ensure_all_finite=False)


def _values(column: nw.Series) -> Any:
    """A column of polars, Arrow or the like, for pandas."""
    dtype = column.dtype
    if isinstance(dtype, nw.Categorical | nw.Enum):
        return pd.Categorical(column.to_list())
    if dtype.is_integer() and column.null_count():  # As floats, long codes would merge.
        return pd.array(column.to_list())
    return column.to_numpy()


def _record(estimator: Any, n_columns: int, names: list | None) -> bool:
    """Record the columns as scikit-learn would, unless their names need its judgement."""
    if names is None:
        vars(estimator).pop("feature_names_in_", None)
    elif len({name for name in names if type(name) is str}) == len(names):
        estimator.feature_names_in_ = np.array(names, dtype=object)
    else:
        return False
    estimator.n_features_in_ = n_columns
    return True


def check_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes, and each row's position among them."""
    labels = label_vector(y, "y", n_rows)
    classes = _classes_of(labels)
    if labels.dtype == object:
        return classes, pd.Index(classes, dtype=object).get_indexer(labels)
    return classes, np.searchsorted(classes, labels)


def label_vector(y: Any, name: str, n_rows: int | None = None) -> np.ndarray:
    """Labels as a vector, with one for each of ``n_rows``. Their values are not checked."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    labels = np.asarray(y)
    if labels is not y and labels.dtype.kind == "U":
        # numpy makes text of numbers and of NaN, if any label is text.
        cells = np.array(y, object)
        labels = labels if all(isinstance(cell, str) for cell in cells.flat) else cells
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    if n_rows is not None and len(labels) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but {name} has {len(labels)} labels.")
    return labels


def merged_classes(*labels: np.ndarray) -> np.ndarray:
    """The sorted classes of several vectors of labels."""
    parts = [_classes_of(part) for part in labels if len(part)]
    if len({isinstance(part[0], str) for part in parts}) > 1:
        raise ValueError("Labels must be all text or all numbers, in every call.")
    return parts[0] if len(parts) == 1 else np.unique(np.concatenate(parts))


def _classes_of(labels: np.ndarray) -> np.ndarray:
    if labels.dtype.kind in "iubU":
        return np.unique(labels)
    if (missing := pd.isna(labels)).any():
        raise ValueError(f"Input y contains NaN or None: row {missing.argmax()} has no label.")
    if labels.dtype == object:
        distinct = pd.unique(labels)  # Sorting every row's text would be slow.
        n_texts = sum(isinstance(label, str) for label in distinct)
        if n_texts == len(distinct):
            return np.sort(distinct)
        if n_texts:
            raise ValueError("Labels must be all text or all numbers.")
    check_classification_targets(labels)
    return np.unique(labels)


def nominal_columns(table: TableLike, categorical_features: Any) -> list[int]:
    """The ascending positions of the columns that ``categorical_features`` stands for."""
    if is_from_dtype(categorical_features):
        dtypes = table.dtypes if isinstance(table, pd.DataFrame) else [table.dtype] * table.shape[1]
        return [column for column, dtype in enumerate(dtypes) if _is_nominal(table, column, dtype)]
    if isinstance(categorical_features, str) or not isinstance(categorical_features, Iterable):
        raise ValueError(
            "categorical_features must be 'from_dtype', a list of column names, a list of "
            f"integer positions or a boolean mask; got {categorical_features!r}."
        )
    features = list(categorical_features)
    if features and all(isinstance(feature, bool | np.bool_) for feature in features):
        if len(features) != table.shape[1]:
            raise ValueError(
                f"categorical_features is a mask of {len(features)} values, but X has "
                f"{table.shape[1]} columns."
            )
        return np.flatnonzero(features).tolist()
    return sorted({_position(table, feature) for feature in features})


def is_from_dtype(categorical_features: Any) -> bool:
    """A bare ``==`` would compare each element of an array."""
    return isinstance(categorical_features, str) and categorical_features == "from_dtype"


def _is_nominal(table: TableLike, column: int, dtype: Any) -> bool:
    if dtype.kind not in "OUST":
        return dtype.kind == "b"
    if isinstance(dtype, pd.CategoricalDtype) or dtype.name.startswith("dictionary"):
        return True
    values = column_of(table, column)
    if dtype.kind == "O" and not isinstance(dtype, pd.StringDtype):
        values = np.asarray(values)
        kind = pd.api.types.infer_dtype(values[~pd.isna(values)])
        if kind not in ("string", "bytes"):
            return kind in ("boolean", "interval")
    positions, texts = pd.factorize(values)
    counts = np.bincount(positions + 1)[1:]
    return holds_levels(texts.tolist(), counts.tolist(), names_of(table)[column])


def _position(table: TableLike, feature: Any) -> int:
    if is_integer(feature) and 0 <= feature < table.shape[1]:
        return int(feature)
    names = list(table.columns) if isinstance(table, pd.DataFrame) else []
    if isinstance(feature, str) and feature in names:
        return names.index(feature)
    valid = f"positions 0 to {table.shape[1] - 1}" + (f" and the names {names}" if names else "")
    raise ValueError(f"categorical_features holds {feature!r}; the valid choices are {valid}.")


def all_numbers(table: TableLike) -> np.ndarray:
    """For estimators that take no nominal columns. A numeric array is not copied or converted."""
    is_array = type(table) is np.ndarray
    is_ready = is_array and table.dtype == _FLOAT and table.flags.carray
    if is_ready and not _exceeds(table, _LARGEST_FLOAT):
        return table
    is_numeric = is_array and table.dtype.kind in NUMERIC_KINDS and table.itemsize <= 8
    rows = table if is_numeric else _floats(table, (), _ENCODE)
    _check_magnitudes(rows, table, _LARGEST_FLOAT)
    return rows


def numbers_beside(table: TableLike, nominal: Collection[int], largest: float) -> np.ndarray:
    """A float64 copy in which the nominal columns hold zeros."""
    rows = _floats(table, nominal, _DECLARE)
    _check_magnitudes(rows, table, largest)
    return rows


def as_kernel_rows(rows: np.ndarray) -> np.ndarray:
    """The one layout that kernels are compiled for."""
    if rows.dtype == _FLOAT and rows.flags.carray:
        return rows
    return np.array(rows, dtype=np.float64, order="C")


def _floats(table: TableLike, nominal: Collection[int], remedy: str) -> np.ndarray:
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
    names = names_of(table)
    for column in numeric:
        rows[:, column] = _column_as_floats(column_of(table, column), names[column], remedy)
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


def _check_magnitudes(rows: np.ndarray, table: TableLike, largest: float) -> None:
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


@kernel
def _exceeds(rows: np.ndarray, largest: float) -> bool:
    found = False
    for value in rows.flat:
        found |= abs(value) > largest
    return found
