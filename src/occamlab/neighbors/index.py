"""Stored rows, of which any subset can be searched: its *members*."""

from typing import Any, NamedTuple

import numpy as np

from occamlab.neighbors.distance import Distance, length
from occamlab.neighbors.projection import Projection, Space, fit_projection, project
from occamlab.neighbors.tree import BoxTree, build_tree, compact_order, mark_unique, occupy
from occamlab.neighbors.uniques import (
    WORD,
    IndexedRows,
    Uniques,
    assign_members,
    find_uniques,
    lay_out,
)
from occamlab.runtime.compilation import inline, no_alloc
from occamlab.runtime.numba_internals import by_reference


@by_reference
class RowIndex(NamedTuple):
    distance: Distance
    projection: Projection
    space: Space
    #: A point for each unique sample.
    points: np.ndarray
    uniques: Uniques
    rows: IndexedRows
    tree: BoxTree
    #: One number: how many rows are members.
    size: np.ndarray


def build_index(
    distance: Distance,
    values: np.ndarray,
    labels: np.ndarray,
    radii: np.ndarray,
    order: np.ndarray | None = None,
) -> RowIndex:
    """Index encoded rows. Their presentation order is ``order``, or the one that they come in.

    All start as members. Unique samples are numbered so that near ones lie together in memory.
    """
    order = np.arange(len(labels)) if order is None else order
    first_rows, unique_of = find_uniques(values, labels)
    projection, space = fit_projection(distance, values)
    points = project(distance, projection, values, first_rows)
    uniques_in_order = np.arange(len(points))
    compact = compact_order(space, points, uniques_in_order)
    renumbered = np.empty_like(compact)
    renumbered[compact] = uniques_in_order
    first_rows, points = first_rows[compact], points.take(compact, axis=0)
    uniques, rows = lay_out(
        values.take(first_rows, axis=0),
        labels[first_rows],
        radii[first_rows],
        renumbered[unique_of[order]],
    )
    tree = build_tree(space, points, uniques.label, uniques.radius, uniques_in_order)
    size = np.zeros(1, np.int64)
    index = RowIndex(distance, projection, space, points, uniques, rows, tree, size)
    set_members(index, np.ones(len(order), bool))
    return index


def with_radii(index: RowIndex, radii: np.ndarray) -> RowIndex:
    """Give each unique sample a radius, and make every row a member. ``index`` itself is spent."""
    tree = build_tree(index.space, index.points, index.uniques.label, radii, index.tree.unique)
    index = index._replace(uniques=index.uniques._replace(radius=radii), tree=tree)
    set_members(index, np.ones(len(index.rows.unique), bool))
    return index


def packed(index: RowIndex) -> RowIndex:
    """The same index with a tree of the present members alone, which is quicker if they are few.

    The two share their members, and none may be added through this one. After removals through
    it, ``set_members`` brings the tree of the other up to date.
    """
    space, uniques = index.space, index.uniques
    order = compact_order(space, index.points, np.flatnonzero(uniques.n_members))
    tree = build_tree(space, index.points, uniques.label, uniques.radius, order)
    occupy(tree, uniques.n_members)
    return index._replace(tree=tree)


def set_members(index: RowIndex, wanted: np.ndarray) -> None:
    assign_members(index.uniques, index.rows, wanted)
    index.size[0] = np.count_nonzero(wanted)
    occupy(index.tree, index.uniques.n_members)


@no_alloc
def toggle_member(index: RowIndex, row: int) -> None:
    """Add a row that is no member, or remove one that is."""
    uniques, rows = index.uniques, index.rows
    unique, slot, joins = rows.unique[row], rows.slot[row], not rows.is_member[row]
    rows.is_member[row] = joins
    uniques.member_bits[slot // WORD] ^= 1 << (slot % WORD)
    uniques.n_members[unique] += 1 if joins else -1
    index.size[0] += 1 if joins else -1
    if uniques.n_members[unique] == joins:  # Its first member has come, or its last has gone.
        mark_unique(index.tree, unique, joins)


@no_alloc
def toggle_members(index: RowIndex, rows: np.ndarray) -> None:
    for row in rows:
        toggle_member(index, row)


@inline
def distance_to(index: RowIndex, query: np.ndarray, unique: int) -> float:
    uniques = index.uniques
    return length(index.distance, query, uniques.values[unique]) / uniques.radius[unique]


def stored_index(index: RowIndex) -> dict[str, Any]:
    """The distance, and the rows in the order that decides ties. The tree is built afresh."""
    distance, uniques = index.distance, index.rows.unique
    return {
        "metric": {
            "nominal": distance.nominal,
            "unit": distance.unit,
            "missing_cost": distance.missing_cost,
            "class_shares": distance.class_shares,
            "one": distance.one,
        },
        "values": index.uniques.values[uniques],
        "labels": index.rows.label,
        "radii": index.uniques.radius[uniques],
        "is_member": index.rows.is_member,
    }


def restored_index(stored: dict[str, Any]) -> RowIndex:
    fields, values = stored["metric"], stored["values"]
    distance = Distance(is_numeric=not fields["nominal"].any(), **fields)
    index = build_index(distance, values, stored["labels"], stored["radii"])
    set_members(index, stored["is_member"])
    return index
