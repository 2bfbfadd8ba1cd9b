"""Each unique sample's nearest members of a shrinking S.

A list is deeper than a vote needs. Removed rows are dropped from it when it is next used, and
only a list that has run short costs a new search. A unique sample's own rows are listed like any
other; a leave-one-out vote passes over one of them.
"""

from typing import NamedTuple

import numpy as np

from occamlab.neighbors.compiled import kernel, step
from occamlab.neighbors.index import Index, distance_to
from occamlab.neighbors.nearest import Ranking, find_nearest, stored_queries, stored_query
from occamlab.neighbors.queries import search
from occamlab.neighbors.uniques import NONE
from occamlab.neighbors.vote import vote
from occamlab.neighbors.walk import Walk, new_walk
from occamlab.reduction.subset import Subset
from occamlab.runtime.references import by_reference


@by_reference
class Lists(NamedTuple):
    rows: np.ndarray
    length: np.ndarray
    #: Its length after the last search.
    found: np.ndarray
    #: Whether a list holds all of S, so that a search could add nothing.
    is_complete: np.ndarray
    #: How many members a list must hold, if S has so many.
    needed: int
    #: How many a walk through the tree looks for. A scan may fill a list beyond that.
    depth: int


@by_reference
class Scratch(NamedTuple):
    """One thread's working space."""

    walk: Walk
    distances: np.ndarray
    voters: np.ndarray


def new_lists(subset: Subset, needed: int, spare: int = 0, room: int = 0) -> Lists:
    n_uniques, depth = len(subset.index.uniques.label), needed + spare
    rows = np.empty((n_uniques, max(depth, room)), np.int64)
    length, found = np.zeros((2, n_uniques), np.int64)
    return Lists(rows, length, found, np.zeros(n_uniques, bool), needed, depth)


def new_scratch(subset: Subset, lists: Lists, k: int) -> Scratch:
    return Scratch(new_walk(subset.index.tree), np.empty(lists.depth), np.empty(k, np.int64))


def update_lists(
    subset: Subset, lists: Lists, uniques: np.ndarray, staying: np.ndarray | None = None
) -> None:
    """Refill, all at once, the lists that hold too few members, or too few that stay."""
    index, is_member = subset.index, subset.is_member
    is_short = np.empty(len(uniques), bool)
    _prune_all(lists, uniques, is_member, is_member if staying is None else staying, is_short)
    short = uniques[is_short]
    queries = stored_queries(index, short)
    rows = search(index, queries, lists.depth, subset.executor, room=lists.rows.shape[1]).rows
    lists.rows[short] = rows
    lists.length[short] = lists.found[short] = np.count_nonzero(rows != NONE, axis=1)
    lists.is_complete[short] = lists.length[short] == len(subset)


@kernel
def _prune_all(
    lists: Lists,
    uniques: np.ndarray,
    is_member: np.ndarray,
    staying: np.ndarray,
    is_short: np.ndarray,
) -> None:
    for place in range(len(uniques)):
        unique, n_staying = uniques[place], 0
        for position in range(_prune(lists, unique, is_member)):
            n_staying += staying[lists.rows[unique, position]]
        could_grow = lists.length[unique] < max(lists.needed, lists.found[unique] - lists.needed)
        is_short[place] = n_staying < lists.needed and could_grow and not lists.is_complete[unique]


@step
def _prune(lists: Lists, unique: int, is_member: np.ndarray) -> int:
    """Drop the rows that have left S, and return how many remain."""
    count = 0
    for place in range(lists.length[unique]):
        row = lists.rows[unique, count] = lists.rows[unique, place]
        count += is_member[row]
    lists.length[unique] = count
    return count


@step
def update_list(index: Index, lists: Lists, scratch: Scratch, unique: int) -> None:
    """Drop the rows that have left S, and search again if too few remain."""
    if _prune(lists, unique, index.rows.is_member) < lists.needed and not lists.is_complete[unique]:
        ranking = Ranking(lists.rows[unique][: lists.depth], scratch.distances)
        count = find_nearest(index, scratch.walk, stored_query(index, unique), np.inf, ranking)
        lists.length[unique] = lists.found[unique] = count
        lists.is_complete[unique] = count == index.size[0]


@step
def is_correct(
    index: Index, lists: Lists, scratch: Scratch, unique: int, left_out: int, also_left_out: int
) -> bool:
    """Whether the vote for a unique sample is right, with up to two rows left out of S."""
    voters, count = scratch.voters, 0
    for place in range(lists.length[unique]):
        row = lists.rows[unique, place]
        if row != left_out and row != also_left_out:
            voters[count] = row
            count += 1
            if count == len(voters):
                break
    return vote(index.rows.label, voters[:count]) == index.uniques.label[unique]


@step
def is_settled(index: Index, lists: Lists, unique: int) -> bool:
    """Whether so many, or so few, of the needed rows are enemies that no two of them matter."""
    if lists.length[unique] < lists.needed:
        return False
    n_enemies = 0
    for place in range(lists.needed):
        n_enemies += index.rows.label[lists.rows[unique, place]] != index.uniques.label[unique]
    return 2 * n_enemies < lists.needed - 2 or n_enemies == lists.needed


@step
def is_misclassified(index: Index, lists: Lists, scratch: Scratch, row: int) -> bool:
    """Whether the rest of S votes for another class than this row's."""
    return not is_correct(index, lists, scratch, index.rows.unique[row], row, NONE)


def listed_enemy_distances(index: Index, lists: Lists) -> np.ndarray:
    """Each unique sample's distance to the first enemy in its list; NaN if it lists none."""
    found = np.full(len(lists.length), np.nan)
    _find_listed_enemies(index, lists, found)
    return found


@kernel
def _find_listed_enemies(index: Index, lists: Lists, found: np.ndarray) -> None:
    for unique in range(len(found)):
        for row in lists.rows[unique, : lists.length[unique]]:
            if index.rows.label[row] != index.uniques.label[unique]:
                found[unique] = distance_to(
                    index, index.uniques.values[unique], index.rows.unique[row]
                )
                break
