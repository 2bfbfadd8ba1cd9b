"""The fitted distances and the neighbour search, for those who write their own reducer."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from occamlab.inputs.encoding import Encoding
from occamlab.inputs.labels import check_labels
from occamlab.inputs.nominal import nominal_columns
from occamlab.inputs.parameters import random_generator
from occamlab.inputs.tables import check_table
from occamlab.neighbors.estimator import NeighborEstimator
from occamlab.neighbors.index import Index, set_members, toggle_members
from occamlab.neighbors.metric import cosine_distances
from occamlab.neighbors.nearest import Ranking, stored_queries
from occamlab.neighbors.queries import all_distances, enemy_distances, nearest_members, search
from occamlab.neighbors.selection import leave_one_out
from occamlab.neighbors.stored import restored_index, stored_index
from occamlab.neighbors.training import Training
from occamlab.neighbors.uniques import NONE
from occamlab.neighbors.vote import winners


class NeighborSearch(NeighborEstimator):
    """Exact nearest neighbours among any subset of the training rows: the *members*.

    After ``fit`` every row is a member. Changing the members changes no distance. ``rows``
    arguments name training rows, as positions or as a mask; None means all.

    References
    ----------
    D. R. Wilson and T. R. Martinez, "Improved heterogeneous distance functions", Journal of
    Artificial Intelligence Research 6, 1997.

    J. Wang, P. Neskovic and L. N. Cooper, "Improving nearest neighbor rule with a simple adaptive
    distance measure", Pattern Recognition Letters 28, 2007.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab.neighbors import NeighborSearch
    >>> X, y = load_iris(return_X_y=True)
    >>> search = NeighborSearch().fit(X, y)
    >>> search.remove(search.misclassified())  # This is ENN.
    >>> len(search.members_)
    142
    >>> distances, rows = search.kneighbors(X[:1])
    >>> rows
    array([[ 0, 17, 27]])
    """

    _attributes_doc = """
    members_ : ndarray of shape (members,)
        The positions of the members, ascending.
    order_ : ndarray of shape (rows,)
        The positions of all rows, in their presentation order.
    """
    _working_state = ("_training", "_turn_of_row")

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the distance and index the rows.

        Parameters
        ----------
        X : array or DataFrame of shape (rows, features)
            Numeric and nominal columns; NaN and None are missing values.
        y : array of shape (rows,)
            The labels, as integers or text.
        """
        with self._all_or_nothing():
            table = check_table(self, X, reset=True)
            _, labels = check_labels(y, len(table))
            nominal = nominal_columns(table, self.categorical_features)
            generator = random_generator(self.random_state)
            self._training = self._fit_training(table, nominal, labels, generator)
            self.order_ = self._training.order
            self._turn_of_row = np.argsort(self.order_)
        return self

    @property
    def members_(self) -> np.ndarray:
        """The positions of the members, ascending."""
        return np.flatnonzero(self._index.rows.is_member[self._turn_of_row])

    def keep_only(self, rows: Any) -> None:
        """Make these rows the members, and no others."""
        wanted = np.zeros_like(self._index.rows.is_member)
        wanted[self._turns(rows)] = True
        set_members(self._index, wanted)

    def add(self, rows: Any) -> None:
        """Make these rows members too. It takes about a microsecond a row."""
        turns = np.unique(self._turns(rows))
        toggle_members(self._index, turns[~self._index.rows.is_member[turns]])

    def remove(self, rows: Any) -> None:
        """Take these rows out of the members."""
        turns = np.unique(self._turns(rows))
        toggle_members(self._index, turns[self._index.rows.is_member[turns]])

    def distances(self, X: Any) -> np.ndarray:
        """The matrix of distances from each row of ``X`` to each training row."""
        found = all_distances(self._index, self._encoded(X), self._uniques(None), self._executor)
        return self._as_distances(found)

    def kneighbors(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The distances and positions of each new row's nearest members, the nearest first.

        Places that there are too few members to fill hold infinity and -1.
        """
        found = nearest_members(self._index, self._encoded(X), self.n_neighbors, self._executor)
        return self._as_positions(found)

    def kneighbors_of(self, rows: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """As ``kneighbors``, for training rows. A row is not its own neighbour."""
        return self._as_positions(self._nearest_others(rows))

    def misclassified(self, rows: Any = None) -> np.ndarray:
        """Whether each row's leave-one-out vote is wrong, as it is with no one to vote."""
        labels = self._index.rows.label
        return winners(labels, self._nearest_others(rows).rows) != labels[self._turns(rows)]

    def enemy_distances(self, rows: Any = None) -> np.ndarray:
        """Each row's distance to the nearest member of another class; infinity if none."""
        index, chosen = self._index, self._uniques(rows)
        queries, labels = stored_queries(index, chosen), index.uniques.label[chosen]
        return self._as_distances(enemy_distances(index, queries, labels, self._executor))

    @property
    def _index(self) -> Index:
        if not hasattr(self, "order_"):
            check_is_fitted(self, "order_")
        return self._training.index

    def _turns(self, rows: Any) -> np.ndarray:
        """The rows' places in the presentation order, by which the index knows them."""
        if rows is None:
            return self._turn_of_row
        return self._turn_of_row[np.ravel(rows) if np.size(rows) else []]

    def _uniques(self, rows: Any) -> np.ndarray:
        return self._index.rows.unique[self._turns(rows)]

    def _encoded(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "order_")
        return self._training.encoding.rows(check_table(self, X, reset=False))

    def _nearest_others(self, rows: Any) -> Ranking:
        k, (uniques, places) = self.n_neighbors, np.unique(self._uniques(rows), return_inverse=True)
        found = search(self._index, stored_queries(self._index, uniques), k + 1, self._executor)
        return leave_one_out(Ranking(*(part[places] for part in found)), self._turns(rows))

    def _as_positions(self, found: Ranking) -> tuple[np.ndarray, np.ndarray]:
        positions = np.where(found.rows == NONE, NONE, self.order_[found.rows])
        return self._as_distances(found.distances), positions

    def _as_distances(self, found: np.ndarray) -> np.ndarray:
        return found if self._training.encoding.direction_units is None else cosine_distances(found)

    def _stored(self) -> dict[str, Any]:
        return {
            "encoding": self._training.encoding.stored(),
            "index": stored_index(self._index),
            "is_adaptive": self._training.is_adaptive,
        }

    def _restore(self, learnt: dict[str, Any]) -> None:
        encoding, index = Encoding.restored(learnt["encoding"]), restored_index(learnt["index"])
        self._training = Training(encoding, index, self.order_, learnt["is_adaptive"])
        self._turn_of_row = np.argsort(self.order_)
