"""What all reducers share: the way from a user's table to the subset of rows that is kept."""

import math
import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.utils import _safe_indexing

from occamlab.inputs.parameters import is_integer
from occamlab.inputs.validation import TableLike, check_labels, check_table, nominal_columns
from occamlab.neighbors.index import RowIndex, set_members
from occamlab.neighbors.search import NeighborEstimator, Training
from occamlab.runtime.threads import Executor


@dataclass
class Subset:
    """S is the members of ``index``. Rows are numbered in their presentation order."""

    index: RowIndex
    #: The labels that the index knows by their positions here.
    classes: np.ndarray
    k: int
    generator: np.random.Generator
    executor: Executor
    #: One flag, which compiled code can set: a removal was skipped, lest S become empty.
    spared: np.ndarray = field(default_factory=lambda: np.zeros(1, bool))

    def __len__(self) -> int:
        return int(self.index.size[0])

    @property
    def is_member(self) -> np.ndarray:
        return self.index.rows.is_member

    def in_order(self) -> np.ndarray:
        return np.flatnonzero(self.is_member)

    def clear(self) -> None:
        set_members(self.index, np.zeros_like(self.is_member))

    def keep_only(self, wanted: np.ndarray) -> bool:
        """Remove all other members at once, unless none would remain. Return whether any went."""
        remaining = self.is_member & wanted
        count = np.count_nonzero(remaining)
        self.spared |= count == 0
        if count in (0, len(self)):
            return False
        set_members(self.index, remaining)
        return True

    def keep_rows(self, rows: np.ndarray) -> bool:
        """As ``keep_only``, for rows given by their numbers."""
        return self.keep_only(np.bincount(rows, minlength=len(self.is_member)) > 0)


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
        self, table: TableLike, nominal: list[int], classes: np.ndarray, labels: np.ndarray
    ) -> Training:
        training, generator = self._fit_training(table, nominal, labels)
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


@dataclass(kw_only=True, repr=False, eq=False)
class OneNeighborReducer(Reducer):
    _parameters_doc = """
    n_neighbors : int, default=1
        The number of neighbours that vote in ``ReducedKNNClassifier``. The rows kept do not
        depend on it.
    """

    n_neighbors: int = 1


def rows_for(size: Any, labels: np.ndarray) -> int:
    """The number of rows that ``size`` stands for: at most all, and at least one a class."""
    n_rows, n_classes = len(labels), int(labels.max()) + 1
    if is_integer(size) and size >= 1:
        count = min(int(size), n_rows)
    elif isinstance(size, Real) and not isinstance(size, bool) and 0 < float(size) <= 1:
        count = math.floor(float(size) * n_rows * (1 + 1e-7))  # 0.29 * 100 falls short of 29.
        count = min(max(count, n_classes), n_rows)
    else:
        raise ValueError(
            "size must be a number of rows (an integer of 1 or more) or a share of them "
            f"(above 0, up to 1.0); got {size!r}."
        )
    if count < n_classes:
        raise ValueError(
            f"size={size!r} keeps {count} of the {n_rows} rows, but each of the {n_classes} "
            f"classes needs one. Give a size of {n_classes} or more."
        )
    return count


def stratified_draw(
    labels: np.ndarray, count: int, generator: np.random.Generator, *, first: int = 1
) -> np.ndarray:
    """``count`` random rows: the ``first`` few of each class, then by the classes' shares."""
    shuffled = generator.permutation(len(labels))
    rows = shuffled[np.argsort(labels[shuffled], kind="stable")]
    class_sizes = np.bincount(labels)
    rank = np.arange(len(rows)) - np.repeat(class_sizes.cumsum() - class_sizes, class_sizes)
    # Webster's apportionment, which favours neither large classes nor small ones.
    turn = np.where(rank < first, rank - first, (rank + 0.5) / class_sizes[labels[rows]])
    return rows[np.argsort(turn, kind="stable")[:count]]
