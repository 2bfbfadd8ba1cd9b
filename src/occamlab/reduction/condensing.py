"""IB2, CNN and RNN: keep the rows that the rows kept so far get wrong."""

from typing import NamedTuple

import numpy as np

from occamlab.neighbors.compiled import kernel
from occamlab.neighbors.index import Index, toggle_member
from occamlab.neighbors.nearest import Ranking, find_nearest, new_ranking, stored_query
from occamlab.neighbors.uniques import NONE
from occamlab.neighbors.vote import vote
from occamlab.neighbors.walk import Walk, new_walk
from occamlab.reduction.associates import Shrinking, effect_of_removal, remove
from occamlab.reduction.base import Reducer
from occamlab.reduction.passes import Passes
from occamlab.reduction.subset import Subset


class IB2(Reducer):
    """Instance-based learner 2 (Aha, Kibler and Albert 1991).

    Starts with no rows, and in one scan adds each row that those kept so far misclassify.

    References
    ----------
    D. W. Aha, D. Kibler and M. K. Albert, "Instance-based learning algorithms", Machine Learning 6,
    1991.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import IB2
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = IB2().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 18)
    """

    def _reduce(self, subset: Subset) -> None:
        _scan(subset, _start_empty(subset))


class CNN(Reducer):
    """Condensed nearest neighbour (Hart 1968).

    Repeats IB2's scan until one adds nothing.

    References
    ----------
    P. E. Hart, "The condensed nearest neighbor rule", IEEE Transactions on Information Theory 14,
    1968.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import CNN
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = CNN().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 24)
    """

    def _reduce(self, subset: Subset) -> None:
        _condense(subset)


class RNN(Reducer):
    """Reduced nearest neighbour (Gates 1972).

    Visits CNN's rows in order, and removes each unless that would turn a correctly classified
    training row wrong.

    References
    ----------
    G. W. Gates, "The reduced nearest neighbor rule", IEEE Transactions on Information Theory 18,
    1972.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import RNN
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = RNN().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 17)
    """

    def _reduce(self, subset: Subset) -> None:
        _condense(subset)
        Passes(subset).once(_remove_harmless, subset.in_order())


class Memory(NamedTuple):
    """What the last search from each unique sample showed."""

    #: The size of S when the vote was last right. It still is, if S has not grown.
    right_at_size: np.ndarray
    #: The distance to the k-th neighbour, which can only fall as S grows.
    reach: np.ndarray


def _condense(subset: Subset) -> None:
    memory = _start_empty(subset)
    while _scan(subset, memory):
        pass


def _start_empty(subset: Subset) -> Memory:
    subset.clear()
    n_uniques = len(subset.index.uniques.label)
    return Memory(np.full(n_uniques, NONE), np.full(n_uniques, np.inf))


def _scan(subset: Subset, memory: Memory) -> bool:
    """Add the rows that S misclassifies when their turn comes. Return whether there were any."""
    size, outsiders = len(subset), np.flatnonzero(~subset.is_member)
    walk, ranking = new_walk(subset.index.tree), new_ranking(subset.k)
    subset.executor.in_order(
        "adding",
        len(outsiders),
        lambda piece: _add_misclassified(subset.index, walk, ranking, memory, outsiders[piece]),
    )
    return len(subset) > size


@kernel
def _add_misclassified(
    index: Index, walk: Walk, ranking: Ranking, memory: Memory, candidates: np.ndarray
) -> None:
    for row in candidates:
        unique = index.rows.unique[row]
        if memory.right_at_size[unique] == index.size[0]:
            continue
        count = find_nearest(
            index, walk, stored_query(index, unique), memory.reach[unique], ranking
        )
        if count == len(ranking.rows):
            memory.reach[unique] = ranking.distances[count - 1]
        if vote(index.rows.label, ranking.rows[:count]) == index.rows.label[row]:
            memory.right_at_size[unique] = index.size[0]
        else:
            toggle_member(index, row)


@kernel
def _remove_harmless(state: Shrinking, candidates: np.ndarray) -> None:
    for member in candidates:
        if not effect_of_removal(state, member).spoils_a_row:
            remove(state, member)
