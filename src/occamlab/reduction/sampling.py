"""RandomSubset and RMHC: a random draw of a given size, and a climb from such a draw."""

from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from occamlab.inputs.parameters import check_count
from occamlab.neighbors.index import RowIndex, distance_to, toggle_member
from occamlab.neighbors.queries import vote
from occamlab.neighbors.uniques import NONE
from occamlab.neighbors.walk import (
    Neighbors,
    Walk,
    find_nearest,
    is_nearer,
    new_neighbors,
    new_walk,
    rank,
    stored_query,
)
from occamlab.reduction.base import Reducer, Subset, rows_for, stratified_draw
from occamlab.runtime.compilation import inline, no_alloc

#: So many distances take well under a second, so that Ctrl-C is heard.
DISTANCES_PER_PIECE = 2**20


@dataclass(kw_only=True, repr=False, eq=False)
class RandomSubset(Reducer):
    """A random draw in the classes' proportions: the control that every reducer must beat.

    References
    ----------
    D. B. Skalak, "Prototype and feature selection by sampling and random mutation hill climbing
    algorithms", International Conference on Machine Learning, 1994.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import RandomSubset
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = RandomSubset().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 15)
    """

    _parameters_doc = """
    size : int or float, default=0.1
        The number of rows to keep, or their share, which is rounded down. Every class keeps a
        row: a smaller share is raised to that, and a smaller number is an error.
    """

    size: float = field(default=0.1, kw_only=False)

    def _reduce(self, subset: Subset) -> None:
        _draw(subset, self.size)


@dataclass(kw_only=True, repr=False, eq=False)
class RMHC(Reducer):
    """Random mutation hill climbing (Skalak 1994).

    Starts from ``RandomSubset``'s draw. Swaps a random kept row for a random other row, and
    undoes the swap unless more training rows are then classified correctly, leave-one-out.

    References
    ----------
    D. B. Skalak, "Prototype and feature selection by sampling and random mutation hill climbing
    algorithms", International Conference on Machine Learning, 1994.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import RMHC
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = RMHC().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 15)
    """

    _parameters_doc = """
    size : int or float, default=0.1
        The number of rows to keep, or their share, as for ``RandomSubset``.
    n_swaps : int, default=10000
        The number of swaps to try. Each measures up to one distance for every training row.
    n_neighbors : int, default=1
        The number of neighbours that vote.
    """

    size: float = field(default=0.1, kw_only=False)
    n_swaps: int = 10_000
    n_neighbors: int = 1

    def _reduce(self, subset: Subset) -> None:
        check_count("n_swaps", self.n_swaps, least=0)
        _draw(subset, self.size)
        index, members, others = subset.index, subset.in_order(), np.flatnonzero(~subset.is_member)
        if not len(others):
            return
        swaps = subset.generator.integers([len(members), len(others)], size=(self.n_swaps, 2))
        n_uniques = len(index.uniques.label)
        state = RMHCState(
            members,
            others,
            nearest=new_neighbors(n_uniques, subset.k + 2),
            to_entering=np.empty(n_uniques),
            n_wrong=np.zeros(n_uniques, np.int64),
            voters=new_neighbors(subset.k),
            walk=new_walk(index.tree),
        )
        subset.executor.in_order(
            "neighbours", partial(_list_all, index, state), np.arange(n_uniques)
        )
        per_piece = DISTANCES_PER_PIECE // n_uniques + 1
        for piece in subset.executor.steps("swapping", -(-self.n_swaps // per_piece)):
            _try_swaps(index, state, swaps[piece * per_piece :][:per_piece])


def _draw(subset: Subset, size: float) -> None:
    labels = subset.index.rows.label
    subset.keep_rows(stratified_draw(labels, rows_for(size, labels), subset.generator))


class RMHCState(NamedTuple):
    """A swap names a place among the members and one among the others."""

    members: np.ndarray
    others: np.ndarray
    #: By unique sample, k + 2 members: enough without the row itself and the one that leaves.
    nearest: Neighbors
    to_entering: np.ndarray
    n_wrong: np.ndarray
    voters: Neighbors
    walk: Walk


@no_alloc
def _list_all(index: RowIndex, state: RMHCState, uniques: np.ndarray) -> None:
    for unique in uniques:
        _list_nearest(index, state, unique)


@no_alloc
def _try_swaps(index: RowIndex, state: RMHCState, swaps: np.ndarray) -> None:
    for swap in swaps:
        leaving, entering = state.members[swap[0]], state.others[swap[1]]
        if _gains(index, state, leaving, entering):
            state.members[swap[0]], state.others[swap[1]] = entering, leaving
            toggle_member(index, entering)
            toggle_member(index, leaving)
            for unique in range(len(state.n_wrong)):
                if _is_affected(state, unique, leaving, entering, len(state.voters.rows) + 1):
                    _list_nearest(index, state, unique)


@inline
def _gains(index: RowIndex, state: RMHCState, leaving: int, entering: int) -> bool:
    """Only misclassified rows can gain, so the others are visited last, while a gain is left."""
    gain, stored = 0, index.rows.unique[entering]
    for can_gain in (True, False):
        for unique, n_wrong in enumerate(state.n_wrong):
            if not can_gain and gain <= 0:
                return False
            if (n_wrong > 0) == can_gain:
                state.to_entering[unique] = distance_to(index, index.uniques.values[unique], stored)
                if _is_affected(state, unique, leaving, entering, len(state.voters.rows)):
                    gain += n_wrong - _count_wrong(index, state, unique, leaving, entering)
    return gain > 0


@inline
def _is_affected(state: RMHCState, unique: int, leaving: int, entering: int, last: int) -> bool:
    """Whether a swap changes a unique sample's nearest members, up to that place."""
    nearest = Neighbors(state.nearest.rows[unique], state.nearest.distances[unique])
    is_listed = False
    for place in range(last + 1):
        is_listed |= nearest.rows[place] == leaving
    return is_listed or is_nearer(nearest, last, entering, state.to_entering[unique])


@inline
def _list_nearest(index: RowIndex, state: RMHCState, unique: int) -> None:
    nearest = Neighbors(state.nearest.rows[unique], state.nearest.distances[unique])
    find_nearest(index, state.walk, stored_query(index, unique), np.inf, nearest)
    state.n_wrong[unique] = _count_wrong(index, state, unique, NONE, NONE)


@inline
def _count_wrong(
    index: RowIndex, state: RMHCState, unique: int, leaving: int, entering: int
) -> int:
    uniques, count = index.uniques, 0
    for row in uniques.row_in_slot[uniques.start[unique] : uniques.start[unique + 1]]:
        count += not _is_right(index, state, row, leaving, entering)
    return count


@inline
def _is_right(index: RowIndex, state: RMHCState, row: int, leaving: int, entering: int) -> bool:
    """Whether a row's leave-one-out vote is right after a swap."""
    unique, voters, count = index.rows.unique[row], state.voters, 0
    for place, member in enumerate(state.nearest.rows[unique]):
        if count < len(voters.rows) and member != NONE and member != row and member != leaving:
            voters.rows[count] = member
            voters.distances[count] = state.nearest.distances[unique, place]
            count += 1
    if entering != NONE and entering != row:
        rank(voters, count, entering, state.to_entering[unique])
        count = min(count + 1, len(voters.rows))
    return vote(index.rows.label, voters.rows[:count]) == index.rows.label[row]
