"""What all reducers share: the way from a user's table to the kept rows."""

import warnings
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.utils import _safe_indexing

from occamlab.neighbors.estimator import NeighborEstimator
from occamlab.neighbors.inputs import Table, check_labels, check_table, random_generator
from occamlab.neighbors.training import Training
from occamlab.reduction.subset import Subset


class ReductionWarning(UserWarning):
    """A class lost all its rows, or a removal was skipped so that some row remains."""


class Reducer(ABC, NeighborEstimator):
    """Chooses the rows to keep: ``sample_indices_``, their ascending positions in ``X``."""

    def fit(self, X: Any, y: Any) -> Self:
        """Choose the rows to keep, and set ``sample_indices_``."""
        table = check_table(self, X, reset=True)
        self._fit_checked(table, *check_labels(y, len(table)))
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Return the kept rows of ``X`` and ``y``, in their own order and type."""
        kept = self.fit(X, y).sample_indices_
        return _safe_indexing(X, kept), _safe_indexing(y, kept)

    @abstractmethod
    def _reduce(self, subset: Subset) -> None:
        """Change ``subset``, which starts as the whole training set, into the rows to keep."""

    def _fit_checked(self, table: Table, classes: np.ndarray, labels: np.ndarray) -> Training:
        generator = random_generator(self.random_state)
        training = self._fit_training(table, labels, generator)
        k = min(int(self.n_neighbors), len(labels))
        subset = Subset(training.index, k, generator, self._pace)
        self._reduce(subset)
        self.sample_indices_ = np.sort(training.order[subset.is_member])
        if subset.spared[0]:
            self._warn("skipped a removal that would have left no rows")
        vanished = np.bincount(labels[self.sample_indices_], minlength=len(classes)) == 0
        if vanished.any():
            self._warn(f"kept no row of the classes {classes[vanished].tolist()}")
        return training

    def _warn(self, what: str) -> None:
        warnings.warn(f"{type(self).__name__} {what}.", ReductionWarning, stacklevel=4)


class KeepAll(Reducer):
    """Keep every row: the baseline, plain k-NN under the same distances and rules."""

    def _reduce(self, subset: Subset) -> None:
        pass
