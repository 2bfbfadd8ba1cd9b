"""ENN, RENN, All-kNN and HMNEI: remove the rows that their neighbours contradict."""

from collections.abc import Iterable

import numpy as np

from occamlab.neighbors.queries import nearest_others, nearest_rows, selection
from occamlab.neighbors.uniques import NONE
from occamlab.reduction.base import OneNeighborReducer, Reducer, Subset
from occamlab.reduction.shrinking import (
    Lists,
    Shrinking,
    is_misclassified,
    new_lists,
    new_state,
    update_lists,
)
from occamlab.runtime.compilation import no_alloc

# The exceptions to HMNEI's rule.
FEWEST_OF_A_CLASS = 4
FEW_CLASSES = 3


class ENN(Reducer):
    """Edited nearest neighbour (Wilson 1972).

    Removes, all at once, the rows that their leave-one-out vote misclassifies.

    References
    ----------
    D. L. Wilson, "Asymptotic properties of nearest neighbor rules using edited data", IEEE
    Transactions on Systems, Man, and Cybernetics 2, 1972.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import ENN
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = ENN().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 142)
    """

    def _reduce(self, subset: Subset) -> None:
        edit(subset, new_lists(subset, subset.k + 1), [subset.k])


class RENN(Reducer):
    """Repeated edited nearest neighbour (Tomek 1976).

    Repeats ENN among the survivors until it removes nothing.

    References
    ----------
    I. Tomek, "An experiment with the edited nearest-neighbor rule", IEEE Transactions on Systems,
    Man, and Cybernetics 6, 1976.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import RENN
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = RENN().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 142)
    """

    def _reduce(self, subset: Subset) -> None:
        lists = new_lists(subset, subset.k + 1)
        while edit(subset, lists, [subset.k]):
            pass


class AllKNN(Reducer):
    """All-kNN (Tomek 1976).

    Removes the rows that their leave-one-out vote misclassifies with any number of neighbours
    from 1 to ``n_neighbors``.

    References
    ----------
    I. Tomek, "An experiment with the edited nearest-neighbor rule", IEEE Transactions on Systems,
    Man, and Cybernetics 6, 1976.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import AllKNN
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = AllKNN().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 141)
    """

    def _reduce(self, subset: Subset) -> None:
        edit(subset, new_lists(subset, subset.k + 1), range(1, subset.k + 1))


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
            survivors = _hit_miss_survivors(subset)
            if not 0 < len(survivors) < len(subset):
                subset.spared |= len(survivors) == 0 and subset.is_member.all()
                return
            n_right = _count_right(subset, survivors)
            if n_right < most_right:
                return
            most_right = n_right
            subset.keep_rows(survivors)


def edit(subset: Subset, lists: Lists, vote_sizes: Iterable[int]) -> bool:
    """Remove the members that a vote of any of these sizes gets wrong. Return whether any went."""
    update_lists(subset, lists, np.flatnonzero(subset.index.uniques.n_members))
    survives = subset.is_member.copy()
    for k in vote_sizes:
        _strike_misclassified(new_state(subset, lists, k), survives)
    return subset.keep_only(survives)


@no_alloc
def _strike_misclassified(state: Shrinking, survives: np.ndarray) -> None:
    for row in state.index.uniques.row_in_slot:
        if survives[row] and is_misclassified(state, row):
            survives[row] = False


def _hit_miss_survivors(subset: Subset) -> np.ndarray:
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
        hit = nearest_others(selection(index, friends), friends, 1, subset.executor.quiet).rows
        np.add.at(hits, hit[hit != NONE], 1)
        np.add.at(misses, nearest_rows(index, enemies, friends, 1, subset.executor.quiet).rows, 1)
    return hits[members], misses[members]


def _count_right(subset: Subset, kept: np.ndarray) -> int:
    index, labels = selection(subset.index, kept), subset.index.rows.label
    nearest = nearest_others(index, np.arange(len(labels)), 1, subset.executor.quiet).rows[:, 0]
    return int(np.count_nonzero((nearest != NONE) & (labels[nearest] == labels)))
