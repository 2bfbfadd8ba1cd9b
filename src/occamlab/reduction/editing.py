"""ENN, RENN and All-kNN: remove the rows that their neighbours contradict."""

from collections.abc import Iterable

import numpy as np

from occamlab.neighbors.compiled import kernel
from occamlab.neighbors.index import Index
from occamlab.reduction.base import Reducer
from occamlab.reduction.lists import (
    Lists,
    Scratch,
    is_misclassified,
    new_lists,
    new_scratch,
    update_lists,
)
from occamlab.reduction.subset import Subset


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


def edit(subset: Subset, lists: Lists, vote_sizes: Iterable[int]) -> bool:
    """Remove the members that a vote of any of these sizes gets wrong. Return whether any went."""
    update_lists(subset, lists, np.flatnonzero(subset.index.uniques.n_members))
    survives = subset.is_member.copy()
    for k in vote_sizes:
        _strike_misclassified(subset.index, lists, new_scratch(subset, lists, k), survives)
    return subset.keep_only(survives)


@kernel
def _strike_misclassified(
    index: Index, lists: Lists, scratch: Scratch, survives: np.ndarray
) -> None:
    for row in index.uniques.row_in_slot:
        if survives[row] and is_misclassified(index, lists, scratch, row):
            survives[row] = False
