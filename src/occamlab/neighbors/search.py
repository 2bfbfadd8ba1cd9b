"""The fitted distances and the neighbour search, for those who write their own reducer."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from occamlab.neighbors.estimator import NeighborEstimator
from occamlab.neighbors.index import Index, set_members, toggle_members
from occamlab.neighbors.inputs import check_labels, check_table, random_generator
from occamlab.neighbors.queries import Ranking, all_distances, enemy_distances, nearest_members
from occamlab.neighbors.sites import NONE
from occamlab.neighbors.vote import winners


class NeighborSearch(NeighborEstimator):
    """Exact nearest neighbours among any subset of the training rows: the *members*.

    After ``fit`` every row is a member, and ``order_`` lists the rows in their presentation
    order. Changing the members changes no distance. ``rows`` arguments name training rows, as
    positions or as a mask; None means all.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the distance and index the rows."""
        table = check_table(self, X, reset=True)
        _, labels = check_labels(y, len(table))
        self._training = self._fit_training(table, labels, random_generator(self.random_state))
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
        return all_distances(self._index, self._encoded(X), self._sites(None), self._pace)

    def kneighbors(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The distances and positions of each new row's nearest members, the nearest first.

        Places that there are too few members to fill hold infinity and -1.
        """
        return self._as_positions(self._nearest(self._encoded(X), self.n_neighbors))

    def kneighbors_of(self, rows: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """As ``kneighbors``, for training rows. A row is not its own neighbour."""
        return self._as_positions(self._nearest_others(rows))

    def misclassified(self, rows: Any = None) -> np.ndarray:
        """Whether each row's leave-one-out vote is wrong, as it is with no one to vote."""
        labels = self._index.rows.label
        return winners(labels, self._nearest_others(rows).rows) != labels[self._turns(rows)]

    def enemy_distances(self, rows: Any = None) -> np.ndarray:
        """Each row's distance to the nearest member of another class; infinity if none."""
        sites, chosen = self._index.sites, self._sites(rows)
        return enemy_distances(self._index, sites.values[chosen], sites.label[chosen], self._pace)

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

    def _sites(self, rows: Any) -> np.ndarray:
        return self._index.rows.site[self._turns(rows)]

    def _encoded(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "order_")
        return self._training.encoding.rows(check_table(self, X, reset=False))

    def _nearest(self, queries: np.ndarray, k: int) -> Ranking:
        return nearest_members(self._index, queries, k, self._pace)

    def _nearest_others(self, rows: Any) -> Ranking:
        k = self.n_neighbors
        found = self._nearest(self._index.sites.values[self._sites(rows)], k + 1)
        is_past_own = np.logical_or.accumulate(found.rows == self._turns(rows)[:, None], axis=1)
        return Ranking(*(np.where(is_past_own[:, :k], part[:, 1:], part[:, :k]) for part in found))

    def _as_positions(self, found: Ranking) -> tuple[np.ndarray, np.ndarray]:
        return found.distances, np.where(found.rows == NONE, NONE, self.order_[found.rows])
