"""A walk through the tree that meets every site within a limit, nearer branches first.

The limit may shrink on the way. Sites a little beyond it are met too, since the walk knows only
lower bounds; the caller computes exact distances.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from occamlab.neighbors.compiled import step
from occamlab.neighbors.lanes import (
    LANES,
    fill_gaps,
    first_bit,
    larger,
    load,
    lowest,
    repeat,
    smaller,
    store,
)
from occamlab.neighbors.sites import NONE
from occamlab.neighbors.sketch import Sketch, project
from occamlab.neighbors.tree import TOP, Tree, is_leaf

# Rounding to float32 moves two points apart by up to δ = 2⁻²³·|query|, and
# (d + δ)² ≤ (1 + 2⁻¹⁰)·d² + (1 + 2¹⁰)·δ². The allowances are twice those terms, and more for
# the rounding of each addition and for underflow.
RELATIVE_ALLOWANCE = 2.0**-9
ALLOWANCE_PER_AXIS = 2.0**-22
ALLOWANCE_PER_NORM = 2.0**-35
LEAST_ALLOWANCE = 1e-30


class Walk(NamedTuple):
    """One thread's scratch space. The last three have an entry for each level of the tree."""

    point: np.ndarray
    allowance: np.ndarray
    node: np.ndarray
    #: One bit a lane, set if it has yet to be visited.
    pending: np.ndarray
    #: Lower bounds on the lanes' weighted squared distances.
    bounds: np.ndarray


def new_walk(tree: Tree) -> Walk:
    return Walk(
        point=np.empty(tree.low.shape[1], np.float32),
        allowance=np.empty(1, np.float32),
        node=np.full(tree.n_levels, TOP, np.int64),
        pending=np.zeros(tree.n_levels, np.int64),
        bounds=np.zeros((tree.n_levels, LANES), np.float32),
    )


@step
def start_walk(tree: Tree, sketch: Sketch, walk: Walk, query: np.ndarray) -> None:
    project(sketch, query, walk.point)
    squared_norm = 0.0
    for coordinate in walk.point:
        if not math.isnan(coordinate):
            squared_norm += coordinate * coordinate
    walk.allowance[0] = squared_norm * ALLOWANCE_PER_NORM + LEAST_ALLOWANCE
    for level in range(tree.n_levels):
        walk.pending[level] = tree.occupied[TOP] if level == 0 else 0


@step
def next_site(tree: Tree, sketch: Sketch, walk: Walk, limit: float, except_label: int) -> int:
    """The next site that may lie within ``limit``, or NONE. One class can be passed over."""
    allowance = RELATIVE_ALLOWANCE + ALLOWANCE_PER_AXIS * len(walk.point)
    relative_limit = limit / tree.scale
    threshold = repeat(relative_limit * relative_limit * (1 + allowance))
    level = tree.n_levels - 1
    while level >= 0:
        bounds = load(walk.bounds[level])
        within = walk.pending[level] & (bounds <= threshold)
        if not within:
            level -= 1
            continue
        lane = first_bit(within & (bounds <= repeat(lowest(bounds, within))))
        walk.pending[level] = within ^ (1 << lane)
        child = tree.first_child[walk.node[level]] + lane
        if level == tree.n_levels - 1:
            return child
        level += 1
        walk.node[level] = child
        walk.pending[level] = tree.occupied[child]
        if except_label != NONE:
            walk.pending[level] &= load(tree.label[child]) != repeat(except_label)
        if is_leaf(tree, child):
            squares = _to_points(tree, sketch, walk, child)
        else:
            squares = _to_boxes(tree, sketch, walk, child)
        store(walk.bounds[level], squares * load(tree.weight[child]))
    return NONE


@step
def _to_points(tree: Tree, sketch: Sketch, walk: Walk, leaf: int) -> Any:
    total = repeat(-walk.allowance[0])
    for axis in range(len(walk.point)):
        apart = load(tree.low[leaf, axis]) - repeat(walk.point[axis])
        square = smaller(repeat(sketch.cap[axis]), apart * apart)
        total = total + fill_gaps(square, repeat(sketch.gap_cost[axis]))
    return total


@step
def _to_boxes(tree: Tree, sketch: Sketch, walk: Walk, node: int) -> Any:
    """A box may hide a gap, so no axis adds more than its gap cost."""
    total = repeat(-walk.allowance[0])
    for axis in range(len(walk.point)):
        coordinate = repeat(walk.point[axis])
        below, above = (
            load(tree.low[node, axis]) - coordinate,
            coordinate - load(tree.high[node, axis]),
        )
        apart = larger(repeat(0.0), larger(below, above))
        total = total + smaller(apart * apart, repeat(sketch.gap_cost[axis]))
    return total
