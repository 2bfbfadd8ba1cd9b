"""Checks on what users pass: tables, labels and parameters."""

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

Table: TypeAlias = np.ndarray | pd.DataFrame

METRICS = ("euclidean", "adaptive", "hvdm")


def check_table(estimator: Any, X: Any, *, reset: bool) -> Table:
    """Return ``X`` as a frame or a 2-D array; record its columns, or compare them."""
    # scikit-learn's checks take longer than a small prediction, so what they would pass goes
    # round them.
    table = X
    is_plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind in "fiub"
    if not (is_plain or isinstance(X, pd.DataFrame)) or 0 in X.shape:
        # numpy would turn the numbers in a list into text, if any value is text.
        cells = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
        table = check_array(cells, dtype=None, ensure_all_finite=False, estimator=estimator)
    if reset:
        estimator.n_features_in_ = table.shape[1]
    has_names = not is_plain or hasattr(estimator, "feature_names_in_")
    if has_names or table.shape[1] != estimator.n_features_in_:
        validate_data(estimator, X, reset=reset, skip_check_array=True)
    return table


def check_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes, and each row's position among them."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "iubU"):
        y = _check_any_labels(y)
    if len(y) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but y has {len(y)} labels.")
    if y.dtype != object:
        return np.unique(y, return_inverse=True)
    labels, classes = pd.factorize(y, sort=True)
    return classes, labels


def _check_any_labels(y: Any) -> np.ndarray:
    y = column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)
    missing = np.flatnonzero(pd.isna(y))
    if len(missing):
        raise ValueError(f"y contains NaN or None: row {missing[0]} has no label.")
    # Sorting every row's text would be slow, and the distinct values tell the same.
    check_classification_targets(pd.unique(y)[:20] if y.dtype == object else y)
    return y


def check_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if not (np.isscalar(value) and value in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_n_neighbors(value: Any) -> None:
    if not is_integer(value) or value < 1:
        raise ValueError(f"n_neighbors must be an integer of 1 or more; got {value!r}.")


def check_n_jobs(value: Any) -> None:
    if value is not None and (not is_integer(value) or value == 0):
        raise ValueError(
            f"n_jobs must be None, a number of threads, or -1 for all cores; got {value!r}."
        )


def is_integer(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def random_generator(random_state: Any) -> np.random.Generator:
    """Seeding a ``Generator`` takes a tenth of the time that a ``RandomState`` does."""
    if is_integer(random_state) and random_state >= 0:
        return np.random.default_rng(random_state)
    if isinstance(random_state, np.random.Generator):
        return random_state
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return np.random.default_rng((random_state or np.random).randint(2**31))
    raise ValueError(
        "random_state must be None, an integer of 0 or more, a RandomState or a Generator; "
        f"got {random_state!r}."
    )
