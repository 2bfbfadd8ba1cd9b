"""What all reducers share: the way from a user's table to the kept rows."""

import warnings
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.utils import _safe_indexing

from occamlab.inputs.labels import check_labels
from occamlab.inputs.nominal import nominal_columns
from occamlab.inputs.parameters import random_generator
from occamlab.inputs.tables import Table, check_table
from occamlab.neighbors.estimator import NeighborEstimator
from occamlab.neighbors.training import Training
from occamlab.reduction.subset import Subset


class ReductionWarning(UserWarning):
    """A class lost all its rows, or a removal was skipped so that some row remains."""


class Reducer(ABC, NeighborEstimator):
    """Chooses the rows to keep: ``sample_indices_``, their ascending positions in ``X``."""

    _attributes_doc = """
    sample_indices_ : ndarray of shape (kept rows,)
        The positions in ``X`` of the rows kept, ascending.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Choose the rows to keep, and set ``sample_indices_``.

        Parameters
        ----------
        X : array or DataFrame of shape (rows, features)
            Numeric and nominal columns; NaN and None are missing values.
        y : array of shape (rows,)
            The labels, as integers or text.
        """
        with self._all_or_nothing():
            table = check_table(self, X, reset=True)
            classes, labels = check_labels(y, len(table))
            nominal = nominal_columns(table, self.categorical_features)
            self._fit_checked(table, nominal, classes, labels)
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Return the kept rows of ``X`` and ``y``, in their own order and type.

        Parameters
        ----------
        X : array or DataFrame of shape (rows, features)
            Numeric and nominal columns; NaN and None are missing values.
        y : array of shape (rows,)
            The labels, as integers or text.

        Returns
        -------
        X_kept, y_kept
            The rows at ``sample_indices_``. A DataFrame keeps its index, names and dtypes.
        """
        kept = self.fit(X, y).sample_indices_
        return _safe_indexing(X, kept), _safe_indexing(y, kept)

    @abstractmethod
    def _reduce(self, subset: Subset) -> None:
        """Change ``subset``, which starts as the whole training set, into the rows to keep."""

    def _fit_checked(
        self, table: Table, nominal: list[int], classes: np.ndarray, labels: np.ndarray
    ) -> Training:
        generator = random_generator(self.random_state)
        training = self._fit_training(table, nominal, labels, generator)
        k = min(int(self.n_neighbors), len(labels))
        subset = Subset(training.index, classes, k, generator, self._executor)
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
    """Keep every row: the baseline, plain k-NN under the same distances and rules.

    References
    ----------
    T. M. Cover and P. E. Hart, "Nearest neighbor pattern classification", IEEE Transactions on
    Information Theory 13, 1967.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab.reduction import KeepAll
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = KeepAll().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 150)
    """

    def _reduce(self, subset: Subset) -> None:
        pass
