"""Standardising with the statistics of known rows."""

import warnings

import numpy as np
from sklearn.preprocessing import StandardScaler
from sklearn.utils import gen_batches

PIECE_ROWS = 100_000  # bounds the temporary copies


def fit_scaler(X: np.ndarray) -> StandardScaler:
    """Means and population deviations of the known values. It transforms in place."""
    scaler = StandardScaler(copy=False)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # an empty column
        for piece in gen_batches(len(X), PIECE_ROWS):
            scaler.partial_fit(X[piece])
    return scaler


def fill_gaps(X: np.ndarray, values: np.ndarray | float) -> None:
    """Replace NaN in place, by one value or by one a column."""
    np.copyto(X, np.nan_to_num(values), where=np.isnan(X))
