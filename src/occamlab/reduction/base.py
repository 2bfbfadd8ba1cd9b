"""What all reducers share: parameters, input checks, the presentation order and warnings."""

import warnings
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, _safe_indexing

from occamlab.neighbors.inputs import (
    Table,
    check_choice,
    check_labels,
    check_n_jobs,
    check_n_neighbors,
    check_table,
    random_generator,
)
from occamlab.neighbors.pace import Pace
from occamlab.neighbors.training import Training, fit_training
from occamlab.reduction.subset import Subset


class ReductionWarning(UserWarning):
    """A class lost all its rows, or a removal was skipped so that some row remains."""


class Reducer(ABC, BaseEstimator):
    """The base of the reducers.

    Parameters
    ----------
    n_neighbors : int, default=3
        The number of neighbours that vote.
    metric : {"hvdm", "euclidean", "adaptive"}, default="hvdm"
        The distance. Its statistics come from the whole training set.
    categorical_features : "from_dtype", list of str or list of int, default="from_dtype"
        The nominal columns: those of category, string or bool dtype, or their names or positions.
    scale : bool, default=False
        Divide each numeric column by its range. HVDM scales columns itself.
    shuffle : bool, default=True
        Present the rows in a random order. Of equally distant rows, the later is the nearer.
    random_state : int, RandomState, Generator or None, default=0
        Seeds that order, which is the same for every method.
    n_jobs : int or None, default=None
        Threads for the neighbour searches; -1 for all cores. It changes no result.
    verbose : bool, default=False
        Show progress.

    Attributes
    ----------
    sample_indices_ : ndarray of int
        The positions in ``X`` of the rows kept, ascending.
    """

    def __init__(
        self,
        *,
        n_neighbors: int = 3,
        metric: str = "hvdm",
        categorical_features: Any = "from_dtype",
        scale: bool = False,
        shuffle: bool = True,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.categorical_features = categorical_features
        self.scale = scale
        self.shuffle = shuffle
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def __init_subclass__(cls, **options: Any) -> None:
        """Let ``help`` show the shared parameters under each method's own description."""
        super().__init_subclass__(**options)
        if cls.__doc__ and Reducer.__doc__ and cls.__init__ is Reducer.__init__:
            cls.__doc__ = f"{cls.__doc__.rstrip()}\n\n{Reducer.__doc__.split(chr(10), 2)[2]}"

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
        check_n_neighbors(self.n_neighbors)
        check_n_jobs(self.n_jobs)
        check_choice("shuffle", self.shuffle, (True, False))
        check_choice("verbose", self.verbose, (True, False))
        generator = random_generator(self.random_state)
        pace = Pace(self.n_jobs, type(self).__name__ if self.verbose else None)
        training = fit_training(
            table,
            labels,
            generator.permutation(len(labels)) if self.shuffle else np.arange(len(labels)),
            pace,
            metric=self.metric,
            categorical_features=self.categorical_features,
            scale=self.scale,
        )
        subset = Subset(training.index, min(int(self.n_neighbors), len(labels)), generator, pace)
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags


class KeepAll(Reducer):
    """Keep every row: the baseline, plain k-NN under the same distances and rules."""

    def _reduce(self, subset: Subset) -> None:
        pass
