"""Checks on what callers pass.

scikit-learn's validation takes longer than learning a row, or even a small table. So input that
is plainly right is taken as it is, and all the rest goes to scikit-learn, for its messages.
"""

from collections.abc import Callable
from functools import lru_cache
from numbers import Integral, Real
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d, validate_data

from occamlab.gmdl.numerics import has_infinity

Settings = TypeVar("Settings")

_NUMERIC_KINDS = "fiub"


class Range(NamedTuple):
    """The valid values of a parameter. ``ends`` says which of the two are included."""

    low: float
    high: float
    ends: str = "[]"

    def check(self, name: str, value: Any) -> float:
        inside = isinstance(value, Real) and (
            self.low < float(value) < self.high
            or (value == self.low and self.ends[0] == "[")
            or (value == self.high and self.ends[1] == "]")
        )
        if not inside:
            span = f"{self.ends[0]}{self.low:.10g}, {self.high:.10g}{self.ends[1]}"
            raise ValueError(f"{name} must be a number in {span}, not {value!r}.")
        return float(value)


def settings_reader(
    make: Callable[..., Settings], **ranges: Range
) -> Callable[[BaseEstimator], Settings]:
    """A function that checks an estimator's numeric parameters, and returns ``make`` of them."""
    parameters = attrgetter(*ranges)

    def checked(values: tuple) -> Settings:
        checks = zip(ranges.items(), values, strict=True)
        return make(**{name: valid.check(name, value) for (name, valid), value in checks})

    remembered = lru_cache(checked)

    def read(estimator: BaseEstimator) -> Settings:
        try:
            return remembered(parameters(estimator))
        except TypeError:  # A list, say, cannot be remembered, and deserves the usual message.
            return checked(parameters(estimator))

    return read


def check_n_jobs(n_jobs: Any) -> None:
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(
            f"n_jobs must be None, a number of threads, or -1 for all cores, not {n_jobs!r}."
        )


def checked_rows(estimator: BaseEstimator, X: ArrayLike, reset: bool) -> np.ndarray:
    """X as a numeric matrix without infinities. ``reset`` records its width and column names."""
    rows: Any = X
    names = None
    if type(X) is not np.ndarray and isinstance(X, pd.DataFrame):
        names = X.columns.tolist()
        if all(dtype.kind in _NUMERIC_KINDS for dtype in X.dtypes.to_numpy()):
            rows = X.to_numpy(np.float64)
        else:
            _refuse_text_columns(X)
    if _is_plain(rows) and (_adopt if reset else _is_as_fitted)(estimator, rows, names):
        return rows
    return validate_data(estimator, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")


def as_kernel_rows(rows: np.ndarray) -> np.ndarray:
    """The one layout that the kernels are compiled for."""
    if rows.dtype == np.float64 and rows.flags.carray:
        return rows
    return np.array(rows, dtype=np.float64, order="C")


def checked_labels(y: ArrayLike | None, name: str, n_rows: int | None = None) -> np.ndarray:
    """Labels as a vector, with one for each of ``n_rows``."""
    if y is None:
        raise ValueError("This classifier requires y to be passed, but the target y is None.")
    labels = np.asarray(y)
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    if n_rows is not None and len(labels) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but {name} has {len(labels)} labels.")
    return labels


def merged_classes(known: np.ndarray, *labels: np.ndarray) -> np.ndarray:
    """The sorted classes that are known or among the labels."""
    parts = [_classes_of(part) for part in (known, *labels) if len(part)]
    if len({isinstance(part[0], str) for part in parts}) > 1:
        raise ValueError("Labels must be all text or all numbers, in every call.")
    return parts[0] if len(parts) == 1 else np.unique(np.concatenate(parts))


def _classes_of(labels: np.ndarray) -> np.ndarray:
    if labels.dtype.kind in "iubU":
        return np.unique(labels)
    if pd.isna(labels).any():
        raise ValueError(f"Input y contains NaN: label {pd.isna(labels).argmax()} is missing.")
    if labels.dtype == object:
        distinct = pd.unique(labels)
        n_texts = sum(isinstance(label, str) for label in distinct)
        if n_texts == len(distinct):
            return np.sort(distinct)
        if n_texts:
            raise ValueError("Labels must be all text or all numbers.")
    check_classification_targets(labels)
    return np.unique(labels)


def _is_plain(rows: Any) -> bool:
    if type(rows) is not np.ndarray or rows.ndim != 2 or not rows.size:
        return False
    if rows.dtype == np.float64 and rows.flags.carray:
        return not has_infinity(rows)
    return rows.dtype.kind in _NUMERIC_KINDS and rows.itemsize <= 8 and not np.isinf(rows).any()


def _is_as_fitted(estimator: BaseEstimator, rows: np.ndarray, names: list | None) -> bool:
    fitted_names = getattr(estimator, "feature_names_in_", None)
    same_names = names is None if fitted_names is None else names == fitted_names.tolist()
    return same_names and rows.shape[1] == estimator.n_features_in_


def _adopt(estimator: BaseEstimator, rows: np.ndarray, names: list | None) -> bool:
    """Record the columns as scikit-learn would, unless their names need its judgement."""
    if names is None:
        vars(estimator).pop("feature_names_in_", None)
    elif len({name for name in names if type(name) is str}) == len(names):
        estimator.feature_names_in_ = np.array(names, dtype=object)
    else:
        return False
    estimator.n_features_in_ = rows.shape[1]
    return True


def _refuse_text_columns(table: pd.DataFrame) -> None:
    for name, column in table.select_dtypes(exclude=["number", "bool"]).items():
        try:
            column.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"Column {name!r} is not numeric ({error}). Encode nominal columns first, "
                "for example with OneHotEncoder."
            ) from error
