"""Each site's nearest members of a shrinking S.

A list is deeper than a vote needs. Removed rows are dropped from it when it is next used, and
only a list that has run short costs a new search. A site's own rows are listed like any other;
a leave-one-out vote passes over one of them.
"""

from typing import NamedTuple

import numpy as np

from occamlab.neighbors.compiled import kernel, step
from occamlab.neighbors.index import Index, distance_to
from occamlab.neighbors.queries import Ranking, find_nearest
from occamlab.neighbors.sites import NONE
from occamlab.neighbors.vote import vote
from occamlab.neighbors.walk import Walk, new_walk
from occamlab.reduction.subset import Subset


class Lists(NamedTuple):
    rows: np.ndarray
    length: np.ndarray
    #: Whether a list holds all of S, so that a search could add nothing.
    is_complete: np.ndarray
    #: How many members a list must hold, if S has so many.
    needed: int


class Scratch(NamedTuple):
    """One thread's working space."""

    walk: Walk
    distances: np.ndarray
    voters: np.ndarray


def new_lists(subset: Subset, needed: int, spare: int = 0) -> Lists:
    n_sites = len(subset.index.sites.label)
    rows = np.empty((n_sites, needed + spare), np.int64)
    return Lists(rows, np.zeros(n_sites, np.int64), np.zeros(n_sites, bool), needed)


def new_scratch(subset: Subset, lists: Lists, k: int) -> Scratch:
    distances = np.empty(lists.rows.shape[1])
    return Scratch(new_walk(subset.index.tree), distances, np.empty(k, np.int64))


def update_lists(subset: Subset, lists: Lists, sites: np.ndarray) -> None:
    def update(piece: slice) -> None:
        _update_all(subset.index, lists, new_scratch(subset, lists, subset.k), sites[piece])

    subset.pace.in_threads("neighbours", len(sites), update)


@kernel
def _update_all(index: Index, lists: Lists, scratch: Scratch, sites: np.ndarray) -> None:
    for site in sites:
        update_list(index, lists, scratch, site)


@step
def update_list(index: Index, lists: Lists, scratch: Scratch, site: int) -> None:
    """Drop the rows that have left S, and search again if too few remain."""
    rows, count = lists.rows[site], 0
    for place in range(lists.length[site]):
        rows[count] = rows[place]
        count += index.rows.is_member[rows[place]]
    if count < lists.needed and not lists.is_complete[site]:
        ranking = Ranking(rows, scratch.distances)
        count = find_nearest(index, scratch.walk, index.sites.values[site], np.inf, ranking)
        lists.is_complete[site] = count == index.size[0]
    lists.length[site] = count


@step
def is_correct(
    index: Index, lists: Lists, scratch: Scratch, site: int, left_out: int, also_left_out: int
) -> bool:
    """Whether the vote for a site is right, with up to two rows left out of S."""
    voters, count = scratch.voters, 0
    for place in range(lists.length[site]):
        row = lists.rows[site, place]
        if row != left_out and row != also_left_out:
            voters[count] = row
            count += 1
            if count == len(voters):
                break
    return vote(index.rows.label, voters[:count]) == index.sites.label[site]


@step
def is_misclassified(index: Index, lists: Lists, scratch: Scratch, row: int) -> bool:
    """Whether the rest of S votes for another class than this row's."""
    return not is_correct(index, lists, scratch, index.rows.site[row], row, NONE)


def listed_enemy_distances(index: Index, lists: Lists) -> np.ndarray:
    """Each site's distance to the first enemy in its list; NaN if it lists none."""
    found = np.full(len(lists.length), np.nan)
    _find_listed_enemies(index, lists, found)
    return found


@kernel
def _find_listed_enemies(index: Index, lists: Lists, found: np.ndarray) -> None:
    for site in range(len(found)):
        for row in lists.rows[site, : lists.length[site]]:
            if index.rows.label[row] != index.sites.label[site]:
                found[site] = distance_to(index, index.sites.values[site], index.rows.site[row])
                break
