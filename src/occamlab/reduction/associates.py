"""What the removal of one member would do to the votes of the rows that list it."""

from typing import NamedTuple

import numpy as np

from occamlab.neighbors.compiled import kernel, long_step, step
from occamlab.neighbors.index import Index, toggle_member
from occamlab.neighbors.uniques import NONE
from occamlab.reduction.lists import Lists, Scratch, is_correct, is_settled, update_list
from occamlab.runtime.references import by_reference


@by_reference
class Associates(NamedTuple):
    """For each member, a chain of the unique samples whose lists hold it in their needed part.

    A unique sample owns as many links as its list needs rows. When a member goes, each link in its
    chain moves to the member that takes its place.
    """

    first_link: np.ndarray
    next_link: np.ndarray


@by_reference
class Shrinking(NamedTuple):
    """All that a compiled pass over S works with."""

    index: Index  # type: ignore[assignment]  # Hides tuple.index.
    lists: Lists
    associates: Associates
    scratch: Scratch
    #: Whether rows outside S are associates too.
    counts_outsiders: bool
    spared: np.ndarray


class Effect(NamedTuple):
    """What a removal would change."""

    #: The change in the number of other members that are classified correctly, leave-one-out.
    on_members: int
    #: The same for the rows outside S.
    on_outsiders: int
    #: Whether some row would turn from right to wrong, if members vote for themselves too.
    spoils_a_row: bool


def link_associates(index: Index, lists: Lists, uniques: np.ndarray) -> Associates:
    """Chain these unique samples, whose lists must be up to date."""
    associates = Associates(
        np.full(len(index.rows.unique), NONE), np.empty(len(lists.length) * lists.needed, np.int64)
    )
    _link_all(lists, associates, uniques)
    return associates


@kernel
def _link_all(lists: Lists, associates: Associates, uniques: np.ndarray) -> None:
    for unique in uniques:
        for place in range(min(lists.needed, lists.length[unique])):
            _link(associates, lists.rows[unique, place], unique * lists.needed + place)


@step
def _link(associates: Associates, member: int, link: int) -> None:
    associates.next_link[link] = associates.first_link[member]
    associates.first_link[member] = link


@long_step
def effect_of_removal(state: Shrinking, member: int) -> Effect:
    uniques, lists = state.index.uniques, state.lists
    on_members, on_outsiders, spoils_a_row = 0, 0, False
    link = state.associates.first_link[member]
    while link != NONE:
        unique, link = link // lists.needed, state.associates.next_link[link]
        if not _counts(state, unique) or is_settled(state.index, lists, unique):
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


@step
def _counts(state: Shrinking, unique: int) -> bool:
    return state.counts_outsiders or state.index.uniques.n_members[unique] > 0


@step
def _change(state: Shrinking, unique: int, own_row: int, member: int) -> int:
    """1 if the vote would turn right without ``member``, -1 if it would turn wrong, else 0."""
    without = is_correct(state.index, state.lists, state.scratch, unique, own_row, member)
    return int(without) - int(
        is_correct(state.index, state.lists, state.scratch, unique, own_row, NONE)
    )


@long_step
def remove(state: Shrinking, member: int) -> bool:
    """Remove a member and mend the lists that held it, unless it is the last."""
    index, lists, associates = state.index, state.lists, state.associates
    if index.size[0] == 1:
        state.spared[0] = True
        return False
    toggle_member(index, member)
    link = associates.first_link[member]
    while link != NONE:
        following = associates.next_link[link]
        unique = link // lists.needed
        if _counts(state, unique):
            update_list(index, lists, state.scratch, unique)
            if lists.length[unique] >= lists.needed:
                _link(associates, lists.rows[unique, lists.needed - 1], link)
        link = following
    return True
