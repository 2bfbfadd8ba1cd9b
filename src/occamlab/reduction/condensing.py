"""IB2, CNN, RNN and FCNN: keep the rows that the rows kept so far get wrong."""

from functools import partial
from typing import NamedTuple

import numpy as np

from occamlab.inputs.text import UNKNOWN
from occamlab.neighbors.index import RowIndex, set_members, toggle_member
from occamlab.neighbors.queries import nearest_members, nearest_rows, selection, vote
from occamlab.neighbors.uniques import NONE
from occamlab.neighbors.walk import (
    Neighbors,
    Walk,
    find_nearest,
    new_neighbors,
    new_walk,
    rank,
    stored_query,
)
from occamlab.reduction.base import OneNeighborReducer, Reducer, Subset
from occamlab.reduction.shrinking import Passes, Shrinking, effect_of_removal, remove
from occamlab.runtime.compilation import inline, no_alloc
from occamlab.runtime.numba_internals import by_reference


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
        condense(subset, repeats=False)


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
        condense(subset)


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
        condense(subset)
        Passes(subset).once(remove_harmless, subset.in_order())


class FCNN(OneNeighborReducer):
    """Fast condensed nearest neighbour, the first variant (Angiulli 2007).

    Starts with the most central row of each class. Every other row belongs to its nearest kept
    row. For each kept row, the nearest of its rows with another label joins, until none has any.

    References
    ----------
    F. Angiulli, "Fast nearest neighbor condensation for large data sets classification", IEEE
    Transactions on Knowledge and Data Engineering 19, 2007.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import FCNN
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = FCNN().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 25)
    """

    def _reduce(self, subset: Subset) -> None:
        index, labels = subset.index, subset.index.rows.label
        is_kept = np.zeros(len(labels), bool)
        owner, distance = np.full(len(labels), NONE), np.full(len(labels), np.inf)
        joining = np.array([_central_row(subset, label) for label in np.unique(labels)])
        for _ in subset.executor.steps("adding"):
            is_kept[joining] = True
            others = np.flatnonzero(~is_kept)
            found = nearest_rows(index, others, joining, 1, subset.executor.quiet)
            moves = (found.distances[:, 0] < distance[others]) | (owner[others] == NONE)
            owner[others[moves]] = found.rows[moves, 0]
            distance[others[moves]] = found.distances[moves, 0]
            wrong = others[labels[owner[others]] != labels[others]]
            if not len(wrong):
                break
            nearest_first = wrong[np.lexsort((-wrong, distance[wrong]))]
            joining = nearest_first[np.unique(owner[nearest_first], return_index=True)[1]]
        subset.keep_only(is_kept)


@by_reference
class Growing(NamedTuple):
    """All that a compiled scan works with.

    Each unique sample remembers its nearest rows of S. So the index needs to hold only the rows
    that were added during this scan or the one before it, which are soon few.
    """

    index: RowIndex  # type: ignore[assignment]  # Hides tuple.index.
    walk: Walk
    is_kept: np.ndarray
    #: The neighbours of each unique sample, and how many it has.
    nearest: Neighbors
    n_nearest: np.ndarray
    #: How many members the index had when it was searched from there in this scan.
    searched_at_size: np.ndarray
    found: Neighbors


def condense(subset: Subset, *, repeats: bool = True) -> None:
    index, k, n_uniques = subset.index, subset.k, len(subset.index.uniques.label)
    is_kept, is_recent = np.zeros((2, len(subset.is_member)), bool)
    state = Growing(
        index,
        new_walk(index.tree),
        is_kept,
        nearest=new_neighbors(n_uniques, k),
        n_nearest=np.zeros(n_uniques, np.int64),
        searched_at_size=np.empty(n_uniques, np.int64),
        found=new_neighbors(k),
    )
    while True:
        set_members(index, is_recent)
        state.searched_at_size[:] = NONE
        was_outside, add = ~is_kept, partial(_add_misclassified, state)
        subset.executor.in_order("adding", add, np.flatnonzero(was_outside))
        is_recent = is_kept & was_outside
        if not (repeats and is_recent.any()):
            break
    set_members(index, is_kept)


@no_alloc
def _add_misclassified(state: Growing, candidates: np.ndarray) -> None:
    """Add the rows that S misclassifies when their turn comes."""
    index = state.index
    for row in candidates:
        unique = index.rows.unique[row]
        if state.searched_at_size[unique] != index.size[0]:
            state.searched_at_size[unique] = index.size[0]
            _update_nearest(state, unique)
        voters = state.nearest.rows[unique][: state.n_nearest[unique]]
        if vote(index.rows.label, voters) != index.uniques.label[unique]:
            state.is_kept[row] = True
            toggle_member(index, row)


@inline
def _update_nearest(state: Growing, unique: int) -> None:
    nearest = Neighbors(state.nearest.rows[unique], state.nearest.distances[unique])
    found, query = state.found, stored_query(state.index, unique)
    for place in range(find_nearest(state.index, state.walk, query, nearest.distances[-1], found)):
        row, count = found.rows[place], state.n_nearest[unique]
        if row not in nearest.rows:
            rank(nearest, count, row, found.distances[place])
            state.n_nearest[unique] += count < len(nearest.rows)


@no_alloc
def remove_harmless(state: Shrinking, candidates: np.ndarray) -> None:
    for member in candidates:
        if not effect_of_removal(state, member).spoils_a_row:
            remove(state, member)


def _central_row(subset: Subset, label: int) -> int:
    """The centre has each column's mean; if nominal, the first of its commonest known values."""
    index, rows = subset.index, np.flatnonzero(subset.index.rows.label == label)
    values = index.uniques.values[index.rows.unique[rows]]
    is_known = ~np.isnan(values)
    scale = 2.0 ** len(rows).bit_length()  # It keeps the sum in range, and changes no digit.
    counts = np.where(is_known.any(axis=0), is_known.sum(axis=0), np.nan)
    centre = np.nansum(values / scale, axis=0) / counts * scale
    for column in np.flatnonzero(index.distance.nominal & is_known.any(axis=0)):
        codes = values[is_known[:, column], column].astype(np.intp)
        # The values that HVDM has seen only once share a code.
        times_seen = np.where(codes == UNKNOWN, 1, np.bincount(codes)[codes])
        centre[column] = codes[times_seen.argmax()]
    found = nearest_members(selection(index, rows), centre[None], 1, subset.executor.quiet)
    return found.rows[0, 0]
