"""Any table as an array or a pandas frame, with the columns that the estimator was fitted on."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array, validate_data

Table: TypeAlias = np.ndarray | pd.DataFrame

NUMERIC_KINDS = "fiub"
#: Up to this length, making objects of a frame's cells is quicker than visiting its columns.
FEW_ROWS = 100


def check_table(estimator: Any, X: Any, *, reset: bool) -> Table:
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


def column_of(table: Table, column: int) -> Any:
    if not isinstance(table, pd.DataFrame):
        return table[:, column]
    values = table.iloc[:, column]
    return values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array


def names_of(table: Table) -> Sequence[Any]:
    """What messages call the columns."""
    return table.columns if isinstance(table, pd.DataFrame) else range(table.shape[1])


def _as_table(X: Any, *, needs_dtypes: bool) -> Table:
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
