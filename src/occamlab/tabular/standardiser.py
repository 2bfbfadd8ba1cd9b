"""Standardising with the statistics of known rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler, TargetEncoder
from sklearn.utils import gen_batches

PIECE_ROWS = 100_000  # bounds the temporary copies
TARGET_FOLDS = 5


@dataclass
class Standardiser:
    """Gives every column mean 0 and deviation 1 on the training rows. It works in place.

    A ``nominal`` column, which holds level codes, first becomes each class's share of the rows
    at that level. With ``impute``, a missing value takes the mean.
    """

    nominal: Sequence[int]
    impute: bool
    seed: int | None
    target_encoder: TargetEncoder | None = None
    scaler: StandardScaler = field(default_factory=StandardScaler)

    def fit_transform(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        if self.nominal:
            # A row's shares come from other rows, or they would give its own label away.
            folds = KFold(min(TARGET_FOLDS, len(X)), shuffle=True, random_state=self.seed)
            kind = "multiclass" if len(np.unique(y)) > 2 else "binary"
            self.target_encoder = TargetEncoder(target_type=kind, cv=folds)
            X = self._with_shares(X, self.target_encoder.fit_transform(X[:, self.nominal], y))
        self.scaler = fit_scaler(X)
        return self._standardised(X)

    def transform(self, X: np.ndarray) -> np.ndarray:
        if self.target_encoder is not None:
            X = self._with_shares(X, self.target_encoder.transform(X[:, self.nominal]))
        return self._standardised(X)

    def _with_shares(self, X: np.ndarray, shares: np.ndarray) -> np.ndarray:
        return np.hstack([np.delete(X, self.nominal, axis=1), shares])

    def _standardised(self, X: np.ndarray) -> np.ndarray:
        X = self.scaler.transform(X)
        if self.impute:
            fill_missing(X, 0.0)
        return X


def fit_scaler(X: np.ndarray) -> StandardScaler:
    """Means and population deviations of the known values. It transforms in place."""
    scaler = StandardScaler(copy=False)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # an empty column
        for piece in gen_batches(len(X), PIECE_ROWS):
            scaler.partial_fit(X[piece])
    return scaler


def fill_missing(X: np.ndarray, values: np.ndarray | float) -> None:
    """Replace NaN in place, by one value or by one a column."""
    np.copyto(X, np.nan_to_num(values), where=np.isnan(X))
