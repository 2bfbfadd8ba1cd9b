"""Counts of the members that lie within a radius of each other."""

from threading import Lock

import numpy as np

from occamlab.neighbors.compiled import kernel
from occamlab.neighbors.executor import Executor
from occamlab.neighbors.index import Index, distance_to, packed
from occamlab.neighbors.uniques import NONE
from occamlab.neighbors.walk import Walk, new_walk, next_unique, start_walk


def count_within(
    index: Index, radii: np.ndarray, executor: Executor
) -> tuple[np.ndarray, np.ndarray]:
    """For each member: how many others are inside its radius, and inside how many others' it is.

    ``radii`` and the counts are in the members' order. Equal rows of a class have equal radii.
    """
    unique_of = index.rows.unique[index.rows.is_member]
    uniques, firsts = np.unique(unique_of, return_index=True)
    radius_of = radii[firsts]
    holds, held_by = np.zeros((2, len(index.uniques.label)), np.int64)
    index, adding = packed(index), Lock()

    def count(piece: slice) -> None:
        held_by_piece = np.zeros_like(held_by)
        _count(index, new_walk(index.tree), uniques[piece], radius_of[piece], holds, held_by_piece)
        with adding:
            held_by[:] += held_by_piece

    executor.in_threads("local sets", len(uniques), count)
    return holds[unique_of], held_by[unique_of]


@kernel
def _count(
    index: Index,
    walk: Walk,
    centres: np.ndarray,
    radii: np.ndarray,
    holds: np.ndarray,
    held_by: np.ndarray,
) -> None:
    n_members = index.uniques.n_members
    for place, centre in enumerate(centres):
        values, point = index.uniques.values[centre], index.points[centre]
        start_walk(index, walk, point)
        while True:
            unique = next_unique(index, walk, point, radii[place], NONE)
            if unique == NONE:
                break
            if distance_to(index, values, unique) < radii[place]:
                holds[centre] += n_members[unique] - (unique == centre)
                held_by[unique] += n_members[centre] - (unique == centre)
