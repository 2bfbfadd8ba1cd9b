"""Passes that visit the members of S one by one, and may remove each.

A sorted pass peels a class like an onion, and every row already removed would have to follow the
retreating edge with search after search. So a long sorted pass runs in phases, and a unique sample
sleeps through a phase if it is *sheltered*: enough members that the phase will not visit are nearer
to it than any enemy. Its vote is then right whatever the phase removes.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from occamlab.neighbors.index import packed, set_members
from occamlab.neighbors.nearest import stored_queries
from occamlab.neighbors.queries import enemy_distances, have_members_within, scan_is_quicker
from occamlab.neighbors.uniques import assign_members
from occamlab.reduction.associates import Shrinking, link_associates
from occamlab.reduction.lists import listed_enemy_distances, new_lists, new_scratch, update_lists
from occamlab.reduction.subset import Subset

#: A compiled function that is given some of the candidates, and removes those it chooses.
Visit = Callable[[Shrinking, np.ndarray], None]

SPARE_NEIGHBOURS = 7
#: Where all pairs are compared, a search costs much and a longer list little.
SPARE_SCANNED_NEIGHBOURS = 35
#: There, lists are also refilled ahead, all at once, for this share of the members at a time.
SHARE_PER_REFILL = 0.25
#: A phase leaves this share of the remaining candidates for later, until few remain.
SHARE_LEFT = 0.25
FEW_CANDIDATES = 1000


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
        clearance = listed_enemy_distances(index, self.lists)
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
            subset, count = self._packed(), len(candidates)
            staying = subset.is_member.copy()
            if self._scans:
                count = max(round(len(subset) * SHARE_PER_REFILL), 1)
                staying[candidates[:count]] = False
            if not self._counts_outsiders:
                awake = awake[subset.index.uniques.n_members[awake] > 0]
            update_lists(subset, self.lists, awake, staying)
            self._visit(visit, subset, candidates[:count], awake)
            candidates = candidates[count:]

    def _visit(
        self, visit: Visit, subset: Subset, candidates: np.ndarray, awake: np.ndarray
    ) -> None:
        state = Shrinking(
            subset.index,
            self.lists,
            link_associates(subset.index, self.lists, awake),
            new_scratch(subset, self.lists, subset.k),
            self._counts_outsiders,
            subset.spared,
        )
        subset.executor.in_order(
            "removing", len(candidates), lambda piece: visit(state, candidates[piece])
        )

    def _packed(self) -> Subset:
        """S with a tree of its own, which is worth building unless the table is small."""
        if len(self._uniques) <= FEW_CANDIDATES:
            return self.subset
        return replace(self.subset, index=packed(self.subset.index))

    def _unsheltered(self, phase: np.ndarray, clearance: np.ndarray) -> np.ndarray:
        """Only those with no enemy in their list may sleep: such a list, if stale, votes right."""
        subset = self.subset
        index, members = subset.index, subset.is_member.copy()
        sheltered = np.isnan(listed_enemy_distances(index, self.lists))
        unvisited = members.copy()
        unvisited[phase] = False
        assign_members(index.uniques, index.rows, unvisited)
        queries, limits = stored_queries(index, np.flatnonzero(sheltered)), clearance[sheltered]
        # A majority of the vote, and the unique sample's own row, which may be left out.
        enough = subset.k // 2 + 2
        sheltered[sheltered.copy()] = have_members_within(
            packed(index), queries, limits, enough, subset.executor
        )
        assign_members(index.uniques, index.rows, members)
        return np.flatnonzero(~sheltered)
