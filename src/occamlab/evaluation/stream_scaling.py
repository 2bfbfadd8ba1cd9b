"""A table as a warm-up and a stream, in which no row knows of later ones."""

import numpy as np

from occamlab.evaluation.splits import Data
from occamlab.inputs.preparation import fill_missing, fit_scaler
from occamlab.runtime.compilation import kernel


def make_stream(
    data: Data,
    warm_up: np.ndarray,
    streamed: np.ndarray,
    *,
    standardise: bool,
    impute: bool,
    scale_by_whole_dataset: bool = False,
) -> tuple[np.ndarray, ...]:
    """Take the rows at these positions. With ``impute``, a missing value takes the mean."""
    X, X_warm_up = data.X[streamed], data.X[warm_up]
    _apply_earlier_statistics(X_warm_up, X, standardise, impute)
    scaler = fit_scaler(data.X if scale_by_whole_dataset else X_warm_up)
    if standardise:
        X_warm_up = scaler.transform(X_warm_up)
    if impute:
        fill_missing(X_warm_up, 0.0 if standardise else scaler.mean_)
    return X_warm_up, data.y[warm_up], X, data.y[streamed]


@kernel
def _apply_earlier_statistics(
    X_warm_up: np.ndarray, X: np.ndarray, standardise: bool, impute: bool
) -> None:
    """Rewrite each row of ``X`` with the means and deviations of all rows before it (Welford)."""
    columns = X.shape[1]
    count, mean, squares = np.zeros(columns), np.zeros(columns), np.zeros(columns)
    for step in range(-len(X_warm_up), len(X)):
        for column in range(columns):
            value = X[step, column] if step >= 0 else X_warm_up[step, column]
            if step >= 0:
                shown = mean[column] if impute and np.isnan(value) else value
                if standardise:
                    variance = squares[column] / count[column]
                    shown = (shown - mean[column]) / (np.sqrt(variance) if variance > 0 else 1.0)
                X[step, column] = shown
            if not np.isnan(value):
                count[column] += 1
                offset = value - mean[column]
                mean[column] += offset / count[column]
                squares[column] += offset * (value - mean[column])
