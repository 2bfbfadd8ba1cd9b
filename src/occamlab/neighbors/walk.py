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
    root,
    smaller,
    store,
)
from occamlab.neighbors.sites import NONE
from occamlab.neighbors.sketch import Sketch, project
from occamlab.neighbors.tree import TOP, Tree, is_leaf

# Rounding to float32 can move the query and a point near it apart by 2⁻²³ of the query's norm,
# and each later operation adds a relative error of 2⁻²⁴. The allowances are twice those or more.
ROUNDING = 2.0**-22
OPERATIONS_BESIDE_AXES = 8
UNDERFLOW = 1e-15


class Walk(NamedTuple):
    """One thread's scratch space. The last three have an entry for each level of the tree."""

    point: np.ndarray
    allowance: np.ndarray
    node: np.ndarray
    #: One bit a lane, set if it has yet to be visited.
    pending: np.ndarray
    #: Lower bounds on the lanes' distances.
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
    walk.allowance[0] = math.sqrt(squared_norm) * ROUNDING + UNDERFLOW
    for level in range(tree.n_levels):
        walk.pending[level] = tree.occupied[TOP] if level == 0 else 0


@step
def next_site(tree: Tree, sketch: Sketch, walk: Walk, limit: float, except_label: int) -> int:
    """The next site that may lie within ``limit``, or NONE. One class can be passed over."""
    operations = len(walk.point) + OPERATIONS_BESIDE_AXES
    threshold = repeat(limit / tree.scale * (1 + ROUNDING * operations))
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
        lanes = tree.occupied[child]
        if except_label != NONE:
            lanes &= load(tree.label[child]) != repeat(except_label)
        walk.node[level] = child
        walk.pending[level] = _bound(tree, sketch, walk, level, lanes, threshold)
    return NONE


@step
def _bound(tree: Tree, sketch: Sketch, walk: Walk, level: int, lanes: int, threshold: Any) -> int:
    """Record the bounds of the node just entered, and return the lanes still worth a visit."""
    node, allowance = walk.node[level], repeat(walk.allowance[0])
    radius = load(tree.radius[node])
    reach = threshold * radius + allowance
    squares = repeat(0.0)
    for axis in range(len(walk.point)):
        if is_leaf(tree, node):
            squares = squares + _to_points(tree, sketch, node, axis, repeat(walk.point[axis]))
        else:
            squares = squares + _to_boxes(tree, sketch, node, axis, repeat(walk.point[axis]))
    lanes &= squares <= reach * reach
    if lanes:
        store(walk.bounds[level], (root(squares) - allowance) / radius)
    return lanes


@step
def _to_points(tree: Tree, sketch: Sketch, leaf: int, axis: int, coordinate: Any) -> Any:
    apart = load(tree.low[leaf, axis]) - coordinate
    square = smaller(repeat(sketch.cap[axis]), apart * apart)
    return fill_gaps(square, repeat(sketch.gap_cost[axis]))


@step
def _to_boxes(tree: Tree, sketch: Sketch, node: int, axis: int, coordinate: Any) -> Any:
    """A box may hide a gap, so no axis adds more than its gap cost."""
    below = load(tree.low[node, axis]) - coordinate
    above = coordinate - load(tree.high[node, axis])
    apart = larger(repeat(0.0), larger(below, above))
    return smaller(apart * apart, repeat(sketch.gap_cost[axis]))
