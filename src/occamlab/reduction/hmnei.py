"""HMNEI: remove the rows that other classes point at more than their own class does."""

import numpy as np

from occamlab.neighbors.selection import leave_one_out, nearest_rows
from occamlab.neighbors.uniques import NONE
from occamlab.reduction.single import OneNeighborReducer
from occamlab.reduction.subset import Subset

FEWEST_OF_A_CLASS = 4
FEW_CLASSES = 3


class HMNEI(OneNeighborReducer):
    """Iterated hit-miss network editing (Marchiori 2008).

    Each row points at its nearest other row of every class. A step removes the rows that receive
    too few arrows from their own class (*hits*) for those from other classes (*misses*). Steps
    are repeated until the leave-one-out accuracy on the training set would fall.

    References
    ----------
    E. Marchiori, "Hit miss networks with applications to instance selection", Journal of Machine
    Learning Research 9, 2008.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import HMNEI
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = HMNEI().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 80)
    """

    def _reduce(self, subset: Subset) -> None:
        most_right = 0
        for _ in subset.executor.steps("editing"):
            survivors = _step(subset)
            if not 0 < len(survivors) < len(subset):
                subset.spared |= len(survivors) == 0 and subset.is_member.all()
                return
            n_right = _count_right(subset, survivors)
            if n_right < most_right:
                return
            most_right = n_right
            subset.keep_rows(survivors)


def _step(subset: Subset) -> np.ndarray:
    members = subset.in_order()
    labels = subset.index.rows.label[members]
    hits, misses = _arrows(subset, members)
    class_sizes = np.bincount(labels)
    n, m, n_classes = len(members), class_sizes[labels], np.count_nonzero(class_sizes)
    has_arrow = hits + misses > 0
    # With w = m / n, this is w * misses + 0.1 > (1 - w) * hits, free of rounding.
    marked = 10 * m * misses + n > 10 * (n - m) * hits
    marked &= ~(has_arrow & (np.bincount(labels, ~marked)[labels] < FEWEST_OF_A_CLASS))
    if n_classes > FEW_CLASSES:
        marked &= ~(has_arrow & (misses < n_classes / 2))
    marked &= hits < m / 4
    return members[~marked]


def _arrows(subset: Subset, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The hits and the misses of each member."""
    index, labels = subset.index, subset.index.rows.label
    hits, misses = np.zeros((2, len(labels)), np.int64)
    for label in np.unique(labels[members]):
        friends, enemies = members[labels[members] == label], members[labels[members] != label]
        hit = _nearest_other(subset, friends, friends)
        np.add.at(hits, hit[hit != NONE], 1)
        np.add.at(misses, nearest_rows(index, enemies, friends, 1, subset.executor.quiet).rows, 1)
    return hits[members], misses[members]


def _count_right(subset: Subset, kept: np.ndarray) -> int:
    labels = subset.index.rows.label
    nearest = _nearest_other(subset, np.arange(len(labels)), kept)
    return int(np.count_nonzero((nearest != NONE) & (labels[nearest] == labels)))


def _nearest_other(subset: Subset, rows: np.ndarray, among: np.ndarray) -> np.ndarray:
    found = nearest_rows(subset.index, rows, among, 2, subset.executor.quiet)
    return leave_one_out(found, rows).rows[:, 0]
