"""IB3: add misclassified rows, and trust only those with a good record."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from occamlab.neighbors.index import RowIndex, distance_to, toggle_member
from occamlab.neighbors.queries import vote
from occamlab.neighbors.uniques import NONE, member_slot
from occamlab.neighbors.walk import (
    Neighbors,
    Walk,
    new_neighbors,
    new_walk,
    next_unique,
    rank,
    start_walk,
    stored_query,
)
from occamlab.reduction.base import Reducer, Subset
from occamlab.runtime.compilation import inline, no_alloc, scramble
from occamlab.runtime.numba_internals import by_reference

Z_ACCEPTABLE = 0.9
Z_POOR = 0.7


@by_reference
class IB3State(NamedTuple):
    index: RowIndex  # type: ignore[assignment]  # Hides tuple.index.
    #: Each row's record as a member, and each class's count among the rows seen.
    hits: np.ndarray
    tries: np.ndarray
    class_counts: np.ndarray
    walk: Walk
    voters: Neighbors
    #: The members met in a row's turn, in no order: all as near as the voters, and some more.
    met: Neighbors
    seed: int
    spared: np.ndarray


class IB3(Reducer):
    """Instance-based learner 3 (Aha, Kibler and Albert 1991).

    As IB2, but each kept row has a record of how often it shared the class of a new row nearby.
    Only rows whose record is significantly better than their class's frequency vote and, at the
    end, remain. Those significantly worse are removed on the way.

    References
    ----------
    D. W. Aha, D. Kibler and M. K. Albert, "Instance-based learning algorithms", Machine Learning 6,
    1991.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import IB3
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = IB3().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 28)
    """

    def _reduce(self, subset: Subset) -> None:
        subset.clear()
        index, rows = subset.index, np.arange(len(subset.is_member))
        state = IB3State(
            index,
            hits=np.zeros_like(rows),
            tries=np.zeros_like(rows),
            class_counts=np.zeros(len(subset.classes), np.int64),
            walk=new_walk(index.tree),
            voters=new_neighbors(subset.k),
            met=new_neighbors(len(rows)),
            seed=int(subset.generator.integers(2**62)),
            spared=subset.spared,
        )
        subset.executor.in_order("adding", partial(_learn, state), rows)
        acceptable = np.empty(len(rows), bool)
        _find_all_acceptable(state, acceptable)
        subset.keep_only(acceptable)


@no_alloc
def _learn(state: IB3State, rows: np.ndarray) -> None:
    """A row's position is also the number of rows seen before it."""
    index, labels, voters = state.index, state.index.rows.label, state.voters
    for row in rows:
        n_voters, n_met = _find_acceptable(state, row)
        while n_voters < min(len(voters.rows), n_met):
            _draw_voter(state, row, n_voters, n_met)
            n_voters += 1
        if vote(labels, voters.rows[:n_voters]) != labels[row]:
            toggle_member(index, row)
            state.hits[row] = state.tries[row] = 1
        state.class_counts[labels[row]] += 1
        if n_voters:
            n_poor = _try_members(state, row, n_met, voters.distances[n_voters - 1])
            _remove_poor(index, state.met.rows[:n_poor], state.spared)


@inline
def _find_acceptable(state: IB3State, row: int) -> tuple[int, int]:
    """Rank the nearest acceptable members. Return their number, and that of the members met."""
    index, uniques, voters = state.index, state.index.uniques, state.voters
    query = stored_query(index, index.rows.unique[row])
    n_voters, n_met, limit = 0, 0, np.inf
    start_walk(index, state.walk, query.point)
    while True:
        unique = next_unique(index, state.walk, query.point, limit, NONE)
        if unique == NONE:
            break
        distance = distance_to(index, query.values, unique)
        slot = uniques.start[unique] - 1
        for _ in range(uniques.n_members[unique]):
            slot = member_slot(uniques, slot + 1)
            member = uniques.row_in_slot[slot]
            state.met.rows[n_met], state.met.distances[n_met] = member, distance
            n_met += 1
            if _is_acceptable(state, member, uniques.label[unique], row):
                rank(voters, n_voters, member, distance)
                n_voters = min(n_voters + 1, len(voters.rows))
        if n_voters == len(voters.rows):
            limit = voters.distances[n_voters - 1]
    return n_voters, n_met


@inline
def _draw_voter(state: IB3State, row: int, n_voters: int, n_met: int) -> None:
    """Add a random member to the voters. With too few acceptable ones, all have been met.

    The lowest ticket wins. A ticket is a hash, so the draw does not depend on the order of ``met``.
    """
    draw = scramble(np.uint64(state.seed + row))
    drawn, lowest_ticket = NONE, np.uint64(0)
    for place in range(n_met):
        member = state.met.rows[place]
        ticket = scramble(draw + np.uint64(member))
        if (drawn == NONE or ticket < lowest_ticket) and member not in state.voters.rows[:n_voters]:
            drawn, lowest_ticket = place, ticket
    rank(state.voters, n_voters, state.met.rows[drawn], state.met.distances[drawn])


@inline
def _try_members(state: IB3State, row: int, n_met: int, reach: float) -> int:
    """Give a try to the members within reach. Move those now poor to the front; count them."""
    labels, n_poor = state.index.rows.label, 0
    for place in range(n_met):
        member = state.met.rows[place]
        if state.met.distances[place] <= reach:
            state.tries[member] += 1
            state.hits[member] += labels[member] == labels[row]
            if _is_poor(state, member, labels[member], row + 1):
                state.met.rows[n_poor] = member
                n_poor += 1
    return n_poor


@inline
def _remove_poor(index: RowIndex, poor: np.ndarray, spared: np.ndarray) -> None:
    """If they are all of S, the latest stays."""
    stays = NONE
    if len(poor) == index.size[0]:
        spared[0] = True
        for member in poor:
            stays = max(stays, member)
    for member in poor:
        if member != stays:
            toggle_member(index, member)


@no_alloc
def _find_all_acceptable(state: IB3State, acceptable: np.ndarray) -> None:
    for row in range(len(acceptable)):
        acceptable[row] = _is_acceptable(state, row, state.index.rows.label[row], len(acceptable))


@inline
def _is_acceptable(state: IB3State, member: int, label: int, n_seen: int) -> bool:
    hit_rate = _bound(state.hits[member], state.tries[member], -Z_ACCEPTABLE)
    return hit_rate > _bound(state.class_counts[label], n_seen, Z_ACCEPTABLE)


@inline
def _is_poor(state: IB3State, member: int, label: int, n_seen: int) -> bool:
    hit_rate = _bound(state.hits[member], state.tries[member], Z_POOR)
    return hit_rate < _bound(state.class_counts[label], n_seen, -Z_POOR)


@inline
def _bound(successes: int, trials: int, z: float) -> float:
    """An end of Wilson's score interval: the upper for a positive z, else the lower."""
    if trials == 0:
        return 1.0 if z > 0 else 0.0
    share = successes / trials
    spread = z * math.sqrt(share * (1 - share) / trials + z * z / (4 * trials * trials))
    return (share + z * z / (2 * trials) + spread) / (1 + z * z / trials)
