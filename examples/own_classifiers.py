"""Two classifiers of the kind that a researcher might add."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import pairwise_distances_argmin


class TrimmedCentroids(ClassifierMixin, BaseEstimator):
    """Offline: predicts the class whose mean, without its outermost rows, is nearest."""

    def __init__(self, trim: float = 0.0) -> None:
        self.trim = trim

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        self.centroids_ = np.array([self._centroid(X[y == label]) for label in self.classes_])
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[pairwise_distances_argmin(X, self.centroids_)]

    def _centroid(self, rows: np.ndarray) -> np.ndarray:
        distances = np.linalg.norm(rows - rows.mean(axis=0), axis=1)
        return rows[distances <= np.quantile(distances, 1 - self.trim)].mean(axis=0)


class RunningMeans:
    """Incremental: predicts the class whose running mean is nearest. Labels are 0, 1, 2, …"""

    def partial_fit(self, X: np.ndarray, y: np.ndarray, classes: np.ndarray | None = None) -> Self:
        if classes is not None:
            self.sums_, self.counts_ = np.zeros((len(classes), X.shape[1])), np.zeros(len(classes))
        np.add.at(self.sums_, y, X)
        np.add.at(self.counts_, y, 1)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        seen = np.flatnonzero(self.counts_)
        means = self.sums_[seen] / self.counts_[seen, None]
        return seen[np.linalg.norm(X[:, None] - means, axis=2).argmin(axis=1)]
