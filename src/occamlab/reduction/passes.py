"""Passes that visit the members of S one by one, and may remove each.

A sorted pass peels a class like an onion, and every row already removed would have to follow the
retreating edge with search after search. So a long sorted pass runs in phases, and a site sleeps
through a phase if it is *sheltered*: enough members that the phase will not visit are nearer to
it than any enemy. Its vote is then right whatever the phase removes.
"""

from collections.abc import Callable

import numpy as np

from occamlab.neighbors.index import set_members
from occamlab.neighbors.queries import enemy_distances, have_members_within
from occamlab.reduction.associates import Shrinking, link_associates
from occamlab.reduction.lists import listed_enemy_distances, new_lists, new_scratch, update_lists
from occamlab.reduction.subset import Subset

#: A compiled function that is given some of the candidates, and removes those it chooses.
Visit = Callable[[Shrinking, np.ndarray], None]

SPARE_NEIGHBOURS = 7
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
        self.lists = new_lists(subset, subset.k + 2, SPARE_NEIGHBOURS)
        self._counts_outsiders = counts_outsiders
        self._sites = np.arange(len(self.lists.length))
        # No enemy is nearer to each site than this. Known once the members have been sorted.
        self._clearance: np.ndarray | None = None

    def far_first(self) -> np.ndarray:
        """The members, by falling distance to their nearest enemy in S; ties stay in order."""
        subset, index = self.subset, self.subset.index
        update_lists(subset, self.lists, self._sites)
        clearance = listed_enemy_distances(index, self.lists)
        unlisted = np.isnan(clearance)
        clearance[unlisted] = enemy_distances(
            index, index.sites.values[unlisted], index.sites.label[unlisted], subset.pace
        )
        self._clearance, members = clearance, subset.in_order()
        return members[np.argsort(-clearance[index.rows.site[members]], kind="stable")]

    def once(self, visit: Visit, candidates: np.ndarray) -> bool:
        """Make one pass, and return whether it removed anything."""
        size = len(self.subset)
        while self._clearance is not None and len(candidates) > FEW_CANDIDATES:
            phase, candidates = np.split(candidates, [-round(len(candidates) * SHARE_LEFT)])
            self._run_phase(visit, phase, self._unsheltered(phase, self._clearance))
        self._run_phase(visit, candidates, self._sites)
        return len(self.subset) < size

    def until_stable(self, visit: Visit, order: np.ndarray) -> None:
        """Repeat a pass in this order until one removes nothing."""
        while self.once(visit, order[self.subset.is_member[order]]):
            pass

    def _run_phase(self, visit: Visit, candidates: np.ndarray, awake: np.ndarray) -> None:
        subset, lists = self.subset, self.lists
        update_lists(subset, lists, awake)
        state = Shrinking(
            subset.index,
            lists,
            link_associates(subset.index, lists, awake),
            new_scratch(subset, lists, subset.k),
            self._counts_outsiders,
            subset.spared,
        )
        subset.pace.in_order(
            "removing", len(candidates), lambda piece: visit(state, candidates[piece])
        )

    def _unsheltered(self, phase: np.ndarray, clearance: np.ndarray) -> np.ndarray:
        """Only a site with no enemy in its list may sleep: that list, if stale, votes right."""
        index = self.subset.index
        sheltered = np.isnan(listed_enemy_distances(index, self.lists))
        members, unvisited = index.rows.is_member.copy(), index.rows.is_member.copy()
        unvisited[phase] = False
        set_members(index, unvisited)
        queries, limits = index.sites.values[sheltered], clearance[sheltered]
        sheltered[sheltered.copy()] = have_members_within(
            index, queries, limits, self.lists.needed, self.subset.pace
        )
        set_members(index, members)
        return np.flatnonzero(~sheltered)
