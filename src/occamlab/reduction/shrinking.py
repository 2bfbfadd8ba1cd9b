"""A shrinking subset S: each row's nearest members, and passes that may remove each member.

Each unique sample keeps a *list* of its nearest members, which is deeper than a vote needs.
Removed rows are dropped from it when it is next used, and only a list that has run short costs a
new search. A unique sample's own rows are listed like any other; a leave-one-out vote passes over
one of them.

A sorted pass peels a class like an onion, and every row already removed would have to follow the
retreating edge with search after search. So a long sorted pass runs in phases, and a unique sample
sleeps through a phase if it is *sheltered*: enough members that the phase will not visit are nearer
to it than any enemy. Its vote is then right whatever the phase removes.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from occamlab.neighbors.index import RowIndex, distance_to, packed, set_members, toggle_member
from occamlab.neighbors.queries import enemy_distances, scan_is_quicker, search, selection, vote
from occamlab.neighbors.uniques import NONE
from occamlab.neighbors.walk import (
    Neighbors,
    Walk,
    find_nearest,
    new_walk,
    stored_queries,
    stored_query,
)
from occamlab.reduction.base import Subset
from occamlab.runtime.compilation import inline, no_alloc
from occamlab.runtime.numba_internals import by_reference

SPARE_NEIGHBOURS = 7
#: Where all pairs are compared, a search costs much and a longer list little.
SPARE_SCANNED_NEIGHBOURS = 35
#: There, lists are also refilled ahead, all at once, for this share of the members at a time.
SHARE_PER_REFILL = 0.25
#: A phase leaves this share of the remaining candidates for later, until few remain.
SHARE_LEFT = 0.25
FEW_CANDIDATES = 1000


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
class Shrinking(NamedTuple):
    """All that a compiled pass over S works with."""

    index: RowIndex  # type: ignore[assignment]  # Hides tuple.index.
    lists: Lists
    #: For each member, a chain of its *associates*: the unique samples whose lists hold it in their
    #: needed part. A unique sample owns as many links as its list needs rows. When a member goes,
    #: each link in its chain moves to the member that takes its place.
    first_link: np.ndarray
    next_link: np.ndarray
    #: Whether rows outside S are associates too.
    counts_outsiders: bool
    spared: np.ndarray
    #: Working space for a search, and for a vote.
    walk: Walk
    distances: np.ndarray
    voters: np.ndarray


def new_lists(subset: Subset, needed: int, spare: int = 0, room: int = 0) -> Lists:
    n_uniques, depth = len(subset.index.uniques.label), needed + spare
    rows = np.empty((n_uniques, max(depth, room)), np.int64)
    length, found = np.zeros((2, n_uniques), np.int64)
    return Lists(rows, length, found, np.zeros(n_uniques, bool), needed, depth)


def new_state(subset: Subset, lists: Lists, k: int, counts_outsiders: bool = True) -> Shrinking:
    """For votes of ``k``. No member has associates yet."""
    index, spared = subset.index, subset.spared
    first_link = np.full(len(subset.is_member), NONE)
    next_link = np.empty(len(lists.rows) * lists.needed, np.int64)
    space = new_walk(index.tree), np.empty(lists.depth), np.empty(k, np.int64)
    return Shrinking(index, lists, first_link, next_link, counts_outsiders, spared, *space)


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


@no_alloc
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


@inline
def _prune(lists: Lists, unique: int, is_member: np.ndarray) -> int:
    """Drop the rows that have left S, and return how many remain."""
    count = 0
    for place in range(lists.length[unique]):
        row = lists.rows[unique, count] = lists.rows[unique, place]
        count += is_member[row]
    lists.length[unique] = count
    return count


@inline
def _update_list(state: Shrinking, unique: int) -> None:
    """Drop the rows that have left S, and search again if too few remain."""
    index, lists = state.index, state.lists
    if _prune(lists, unique, index.rows.is_member) < lists.needed and not lists.is_complete[unique]:
        nearest = Neighbors(lists.rows[unique][: lists.depth], state.distances)
        count = find_nearest(index, state.walk, stored_query(index, unique), np.inf, nearest)
        lists.length[unique] = lists.found[unique] = count
        lists.is_complete[unique] = count == index.size[0]


@inline
def _is_correct(state: Shrinking, unique: int, left_out: int, also_left_out: int) -> bool:
    """Whether the vote for a unique sample is right, with up to two rows left out of S."""
    index, lists, voters, count = state.index, state.lists, state.voters, 0
    for place in range(lists.length[unique]):
        row = lists.rows[unique, place]
        if row != left_out and row != also_left_out:
            voters[count] = row
            count += 1
            if count == len(voters):
                break
    return vote(index.rows.label, voters[:count]) == index.uniques.label[unique]


@inline
def _is_settled(index: RowIndex, lists: Lists, unique: int) -> bool:
    """Whether so many, or so few, of the needed rows are enemies that no two of them matter."""
    if lists.length[unique] < lists.needed:
        return False
    n_enemies = 0
    for place in range(lists.needed):
        n_enemies += index.rows.label[lists.rows[unique, place]] != index.uniques.label[unique]
    return 2 * n_enemies < lists.needed - 2 or n_enemies == lists.needed


@inline
def is_misclassified(state: Shrinking, row: int) -> bool:
    """Whether the rest of S votes for another class than this row's."""
    return not _is_correct(state, state.index.rows.unique[row], row, NONE)


def _listed_enemy_distances(index: RowIndex, lists: Lists) -> np.ndarray:
    """Each unique sample's distance to the first enemy in its list; NaN if it lists none."""
    found = np.full(len(lists.length), np.nan)
    _find_listed_enemies(index, lists, found)
    return found


@no_alloc
def _find_listed_enemies(index: RowIndex, lists: Lists, found: np.ndarray) -> None:
    for unique in range(len(found)):
        for row in lists.rows[unique, : lists.length[unique]]:
            if index.rows.label[row] != index.uniques.label[unique]:
                values = index.uniques.values[unique]
                found[unique] = distance_to(index, values, index.rows.unique[row])
                break


class Effect(NamedTuple):
    """What a removal would change."""

    #: The change in the number of other members that are classified correctly, leave-one-out.
    on_members: int
    #: The same for the rows outside S.
    on_outsiders: int
    #: Whether some row would turn from right to wrong, if members vote for themselves too.
    spoils_a_row: bool


@no_alloc
def _link_all(
    lists: Lists, first_link: np.ndarray, next_link: np.ndarray, uniques: np.ndarray
) -> None:
    """Chain these unique samples, whose lists must be up to date."""
    for unique in uniques:
        for place in range(min(lists.needed, lists.length[unique])):
            add_link(
                first_link, next_link, lists.rows[unique, place], unique * lists.needed + place
            )


@inline
def add_link(first_link: np.ndarray, next_link: np.ndarray, member: int, link: int) -> None:
    next_link[link], first_link[member] = first_link[member], link


@no_alloc
def effect_of_removal(state: Shrinking, member: int) -> Effect:
    uniques, lists = state.index.uniques, state.lists
    on_members, on_outsiders, spoils_a_row = 0, 0, False
    link = state.first_link[member]
    while link != NONE:
        unique, link = link // lists.needed, state.next_link[link]
        if not _counts(state, unique) or _is_settled(state.index, lists, unique):
            continue
        # The unique sample's rows all get the same vote, but for those that are in the list
        # themselves.
        change = _change(state, unique, NONE, member)
        spoils_a_row |= change < 0
        on_outsiders += change * (
            uniques.start[unique + 1] - uniques.start[unique] - uniques.n_members[unique]
        )
        on_members += change * uniques.n_members[unique]
        for place in range(min(lists.needed, lists.length[unique])):
            row = lists.rows[unique, place]
            if state.index.rows.unique[row] == unique:
                on_members += _change(state, unique, row, member) - change
    return Effect(on_members, on_outsiders if state.counts_outsiders else 0, spoils_a_row)


@inline
def _counts(state: Shrinking, unique: int) -> bool:
    return state.counts_outsiders or state.index.uniques.n_members[unique] > 0


@inline
def _change(state: Shrinking, unique: int, own_row: int, member: int) -> int:
    """1 if the vote would turn right without ``member``, -1 if it would turn wrong, else 0."""
    without = _is_correct(state, unique, own_row, member)
    return int(without) - int(_is_correct(state, unique, own_row, NONE))


@no_alloc
def remove(state: Shrinking, member: int) -> bool:
    """Remove a member and mend the lists that held it, unless it is the last."""
    index, lists = state.index, state.lists
    if index.size[0] == 1:
        state.spared[0] = True
        return False
    toggle_member(index, member)
    link = state.first_link[member]
    while link != NONE:
        following = state.next_link[link]
        unique = link // lists.needed
        if _counts(state, unique):
            _update_list(state, unique)
            if lists.length[unique] >= lists.needed:
                add_link(
                    state.first_link, state.next_link, lists.rows[unique, lists.needed - 1], link
                )
        link = following
    return True


#: A compiled function that is given some of the candidates, and removes those it chooses.
Visit = Callable[[Shrinking, np.ndarray], None]


class Passes:
    """The lists that successive passes share.

    A vote may leave out the voter's own row and the candidate, so a list needs k + 2 members.
    Without ``counts_outsiders``, a row stops being an associate when it leaves S.
    """

    def __init__(self, subset: Subset, *, counts_outsiders: bool = True) -> None:
        self.subset = subset
        needed, spare = subset.k + 2, max(SPARE_NEIGHBOURS, subset.k // 2)
        self._scans = scan_is_quicker(subset.index, stored_queries(subset.index), needed + spare)
        room = needed + spare + SPARE_SCANNED_NEIGHBOURS * self._scans
        self.lists = new_lists(subset, needed, spare, room)
        self._counts_outsiders = counts_outsiders
        self._uniques = np.arange(len(self.lists.length))
        # No enemy is nearer to each unique sample than this. Known once the members are sorted.
        self._clearance: np.ndarray | None = None

    def far_first(self) -> np.ndarray:
        """The members, by falling distance to their nearest enemy in S; ties stay in order."""
        subset, index = self.subset, self.subset.index
        update_lists(subset, self.lists, self._uniques)
        clearance = _listed_enemy_distances(index, self.lists)
        unlisted = np.flatnonzero(np.isnan(clearance))
        clearance[unlisted] = enemy_distances(
            index, stored_queries(index, unlisted), index.uniques.label[unlisted], subset.executor
        )
        self._clearance, members = clearance, subset.in_order()
        return members[np.argsort(-clearance[index.rows.unique[members]], kind="stable")]

    def once(self, visit: Visit, candidates: np.ndarray) -> bool:
        """Make one pass, and return whether it removed anything."""
        size = len(self.subset)
        while self._clearance is not None and len(candidates) > FEW_CANDIDATES:
            phase, candidates = np.split(candidates, [-round(len(candidates) * SHARE_LEFT)])
            self._run_phase(visit, phase, self._unsheltered(phase, self._clearance))
        self._run_phase(visit, candidates, self._uniques)
        set_members(self.subset.index, self.subset.is_member)
        return len(self.subset) < size

    def until_stable(self, visit: Visit, order: np.ndarray) -> None:
        """Repeat a pass in this order until one removes nothing."""
        while self.once(visit, order[self.subset.is_member[order]]):
            pass

    def _run_phase(self, visit: Visit, candidates: np.ndarray, awake: np.ndarray) -> None:
        while len(candidates):
            subset, count = self.subset, len(candidates)
            if len(self._uniques) > FEW_CANDIDATES:  # Then a tree of S alone is worth building.
                subset = replace(subset, index=packed(subset.index))
            staying = subset.is_member.copy()
            if self._scans:
                count = max(round(len(subset) * SHARE_PER_REFILL), 1)
                staying[candidates[:count]] = False
            if not self._counts_outsiders:
                awake = awake[subset.index.uniques.n_members[awake] > 0]
            update_lists(subset, self.lists, awake, staying)
            state = new_state(subset, self.lists, subset.k, self._counts_outsiders)
            _link_all(self.lists, state.first_link, state.next_link, awake)
            subset.executor.in_order("removing", partial(visit, state), candidates[:count])
            candidates = candidates[count:]

    def _unsheltered(self, phase: np.ndarray, clearance: np.ndarray) -> np.ndarray:
        """Only those with no enemy in their list may sleep: such a list, if stale, votes right."""
        subset, index = self.subset, self.subset.index
        unvisited = subset.is_member.copy()
        unvisited[phase] = False
        is_awake = ~np.isnan(_listed_enemy_distances(index, self.lists))
        asked = np.flatnonzero(~is_awake)
        strictly_nearer = np.nextafter(clearance[asked], -1)
        queries = stored_queries(index, asked)._replace(limit=strictly_nearer, takes_any=True)
        # A majority of the vote, and the unique sample's own row, which may be left out.
        enough = subset.k // 2 + 2
        shelter = selection(index, np.flatnonzero(unvisited))
        found = search(shelter, queries, enough, subset.executor, stage="counting")
        is_awake[asked] = found.rows[:, -1] == NONE
        return np.flatnonzero(is_awake)
