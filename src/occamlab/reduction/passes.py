"""Passes that visit the members of S one by one, and may remove each."""

from collections.abc import Callable
from typing import Any

import numpy as np

from occamlab.reduction.associates import Shrinking, link_associates
from occamlab.reduction.lists import new_lists, new_scratch, update_lists
from occamlab.reduction.subset import Subset

SPARE_NEIGHBOURS = 6


class Passes:
    """The lists that successive passes share.

    A vote may leave out the voter's own row and the candidate, so a list needs k + 2 members.
    """

    def __init__(self, subset: Subset) -> None:
        self.subset = subset
        self.lists = new_lists(subset, subset.k + 2, SPARE_NEIGHBOURS)

    def once(self, visit: Callable[..., None], candidates: np.ndarray, *options: Any) -> bool:
        """Call ``visit(state, some candidates, *options)`` for all; return whether any went."""
        subset, lists = self.subset, self.lists
        size = len(subset)
        sites = np.arange(len(lists.count))
        update_lists(subset, lists, sites)
        state = Shrinking(
            subset.index,
            lists,
            link_associates(subset.index, lists, sites),
            new_scratch(subset, lists, subset.k),
            subset.spared,
        )
        subset.pace.in_order(
            "removing", len(candidates), lambda piece: visit(state, candidates[piece], *options)
        )
        return len(subset) < size

    def until_stable(self, visit: Callable[..., None], order: np.ndarray, *options: Any) -> None:
        """Repeat a pass in this order until one removes nothing."""
        while self.once(visit, order[self.subset.is_member[order]], *options):
            pass
