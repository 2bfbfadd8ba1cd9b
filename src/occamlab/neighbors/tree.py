"""A tree of bounding boxes over the unique samples' points, 32 children to a node.

Its shape is fixed. Its boxes enclose only the unique samples that have members, and are refitted as
those come and go, so one tree serves a growing subset as well as a shrinking one.
"""

import math
from typing import NamedTuple

import numpy as np

from occamlab.neighbors.projection import Space
from occamlab.neighbors.simd import LANES, aligned_zeros, highest, load, lowest
from occamlab.runtime.compilation import inline, no_alloc
from occamlab.runtime.numba_internals import by_reference

#: The node above the root. Its one lane describes the whole tree.
TOP = 0
MIXED = -1
#: Radii are rounded up to this, so that float32 can divide by them.
LEAST_RADIUS = 1e-15
SAMPLED_PAIRS = 48
#: Equal coordinates are not parted if this share of a run has them.
LARGE_TIE = 0.4


@by_reference
class BoxTree(NamedTuple):
    """Nodes are numbered level by level. A lane describes a child node, or a leaf's point."""

    #: The boxes' corners, by node, axis and lane. Leaves hold points, and have no ``high``.
    low: np.ndarray
    high: np.ndarray
    #: The largest radius in each lane, as a share of the largest of all.
    radius: np.ndarray
    #: The class of all the unique samples in each lane, or MIXED.
    label: np.ndarray
    #: One bit a lane, set if there are members in it.
    occupied: np.ndarray
    first_child: np.ndarray
    parent: np.ndarray
    #: The unique sample in each place of the leaves, and the place of each unique sample that the
    #: tree holds.
    unique: np.ndarray
    place: np.ndarray
    n_levels: int
    #: The exact distance that 1 stands for, once divided by such a radius.
    scale: float


def _tree_axes(space: Space) -> int:
    """How many coordinates the tree holds: the short description, if there is one."""
    return space.first_full or len(space.cap)


def build_tree(
    space: Space, points: np.ndarray, labels: np.ndarray, radii: np.ndarray, uniques: np.ndarray
) -> BoxTree:
    """An unoccupied tree over these unique samples, which are in a compact order."""
    widths = [-(-len(uniques) // LANES)]
    while widths[0] > 1:
        widths.insert(0, -(-widths[0] // LANES))
    first_child, parent = [1], [TOP, TOP]
    for width in widths[1:]:
        parent += [len(first_child) + child // LANES for child in range(width)]
        first_child += range(len(parent) - width, len(parent), LANES)
    n_inner, n_nodes = len(first_child), len(parent)
    first_child += range(0, len(uniques), LANES)
    place = np.empty(len(points), np.int64)
    place[uniques] = np.arange(len(uniques))
    shares, scale = radius_shares(space, radii[uniques])
    return BoxTree(
        low=points_in_lanes(points, uniques, 0, _tree_axes(space), n_inner),
        high=aligned_zeros(n_inner, _tree_axes(space), LANES),
        radius=in_lanes(shares, n_inner),
        label=in_lanes(labels[uniques], n_inner),
        occupied=np.zeros(n_nodes, np.int64),
        first_child=np.array(first_child, np.int64),
        parent=np.array(parent, np.int64),
        unique=uniques,
        place=place,
        n_levels=len(widths) + 1,
        scale=scale,
    )


def radius_shares(space: Space, radii: np.ndarray) -> tuple[np.ndarray, float]:
    """The radii as shares of the largest, and the distance that 1 stands for when so divided."""
    widest = float(radii.max())
    return np.maximum(radii / widest, LEAST_RADIUS), space.span / widest


def in_lanes(numbers: np.ndarray, n_empty: int = 0) -> np.ndarray:
    """The numbers in groups of 32, after some empty groups."""
    lanes = np.zeros((n_empty + -(-len(numbers) // LANES), LANES), np.float32)
    lanes[n_empty:].ravel()[: len(numbers)] = numbers
    return lanes


def points_in_lanes(
    points: np.ndarray, chosen: np.ndarray, first_axis: int, n_axes: int, n_empty: int = 0
) -> np.ndarray:
    """Some coordinates of the chosen points by group, axis and lane, after some empty groups."""
    lanes = aligned_zeros(n_empty + -(-len(chosen) // LANES), n_axes, LANES)
    _transpose(points, chosen, first_axis, lanes[n_empty:])
    return lanes


@no_alloc
def _transpose(points: np.ndarray, chosen: np.ndarray, first_axis: int, lanes: np.ndarray) -> None:
    for place in range(len(chosen)):
        for axis in range(lanes.shape[1]):
            lanes[place // LANES, axis, place % LANES] = points[chosen[place], first_axis + axis]


@inline
def is_leaf(tree: BoxTree, node: int) -> bool:
    return node >= len(tree.high)


@no_alloc
def occupy(tree: BoxTree, n_members: np.ndarray) -> None:
    """Fit all the boxes to the unique samples that have members."""
    for place in range(len(tree.unique)):
        _mark(
            tree, len(tree.high) + place // LANES, place % LANES, n_members[tree.unique[place]] > 0
        )
    for node in range(len(tree.parent) - 1, TOP, -1):
        _refit(tree, node)


@inline
def mark_unique(tree: BoxTree, unique: int, occupied: bool) -> None:
    """Record whether a unique sample has members, and refit the boxes above it."""
    node = len(tree.high) + tree.place[unique] // LANES
    _mark(tree, node, tree.place[unique] % LANES, occupied)
    while node != TOP and _refit(tree, node):
        node = tree.parent[node]


@inline
def _mark(tree: BoxTree, node: int, lane: int, occupied: bool) -> None:
    tree.occupied[node] = tree.occupied[node] & ~(1 << lane) | (occupied << lane)


@no_alloc
def _refit(tree: BoxTree, node: int) -> bool:
    """Describe a node's occupied lanes in its own lane of its parent. Return whether it changed."""
    parent = tree.parent[node]
    lane = node - tree.first_child[parent]
    occupied = tree.occupied[node]
    _mark(tree, parent, lane, occupied != 0)
    radius = highest(load(tree.radius, node), occupied)
    label = lowest(load(tree.label, node), occupied)
    if label != highest(load(tree.label, node), occupied):
        label = np.float32(MIXED)
    # An empty node's radius is minus infinity, so this also notices a change of occupation.
    changed = (radius != tree.radius[parent, lane]) | (label != tree.label[parent, lane])
    tree.radius[parent, lane], tree.label[parent, lane] = radius, label
    highs = tree.low if is_leaf(tree, node) else tree.high
    for axis in range(tree.low.shape[1]):
        low = lowest(load(tree.low, (node, axis)), occupied)
        high = highest(load(highs, (node, axis)), occupied)
        changed |= (low != tree.low[parent, axis, lane]) | (high != tree.high[parent, axis, lane])
        tree.low[parent, axis, lane], tree.high[parent, axis, lane] = low, high
    return changed


def compact_order(space: Space, points: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The chosen points in a k-d tree's order, in which each run of 32, 32², … is compact."""
    order, caps = chosen.copy(), space.cap[: _tree_axes(space)]
    if len(caps):
        keys, stops = np.empty(len(order), np.float32), np.empty(len(order) + 1, np.int64)
        _split_all(points, caps, order, keys, stops, np.empty_like(caps))
    return order


@no_alloc
def _split_all(
    points: np.ndarray,
    caps: np.ndarray,
    order: np.ndarray,
    keys: np.ndarray,
    stops: np.ndarray,
    spreads: np.ndarray,
) -> None:
    """Cut the first run that reaches into two leaves, until there is none."""
    start, depth = 0, 0
    stops[depth] = len(order)
    while depth >= 0:
        stop = stops[depth]
        if start // LANES >= (stop - 1) // LANES:
            start = stop
            depth -= 1
            continue
        axis = _widest_axis(points, caps, order[start:stop], spreads)
        for place in range(start, stop):
            key = points[order[place], axis]
            keys[place] = np.inf if math.isnan(key) else key
        middle = _aligned_middle(start, stop)
        _select(keys, order, start, stop, middle)
        cut = _beside_large_tie(keys, start, stop, middle)
        if cut != middle:
            _select(keys, order, start, stop, cut)
        depth += 1
        stops[depth] = cut


@inline
def _aligned_middle(start: int, stop: int) -> int:
    """The place nearest to the middle at which one of the largest subtrees ends."""
    subtree = LANES
    while start // (subtree * LANES) < (stop - 1) // (subtree * LANES):
        subtree *= LANES
    return (start + stop + subtree) // (2 * subtree) * subtree


@inline
def _beside_large_tie(keys: np.ndarray, start: int, stop: int, middle: int) -> int:
    """Where to cut instead, if the middle falls among many equal keys.

    A cut through the zeros of an indicator column would leave zeros and ones in one half, again
    and again, and no box could tell them apart.
    """
    tie_start, tie_stop = start, start
    for place in range(start, stop):
        tie_start += keys[place] < keys[middle]
        tie_stop += keys[place] <= keys[middle]
    size = tie_stop - tie_start
    if size < LARGE_TIE * (stop - start) or size == stop - start:
        return middle
    return tie_start if tie_start - start > stop - tie_stop else tie_stop


@inline
def _widest_axis(points: np.ndarray, caps: np.ndarray, run: np.ndarray, spreads: np.ndarray) -> int:
    """The axis that adds most to the distances between some pairs of the run's points."""
    half = len(run) // 2
    spreads[:] = 0
    for place in range(0, half, half // SAMPLED_PAIRS + 1):
        one, other = run[place], run[place + half]
        for axis in range(len(caps)):
            difference = points[one, axis] - points[other, axis]
            square = difference * difference
            if not math.isnan(square):
                spreads[axis] += square if square < caps[axis] else caps[axis]
    widest = 0
    for axis in range(len(caps)):
        if spreads[axis] > spreads[widest]:
            widest = axis
    return widest


@inline
def _select(keys: np.ndarray, order: np.ndarray, start: int, stop: int, cut: int) -> None:
    """Hoare's quickselect: bring the smallest keys, and their points, in front of the cut."""
    low, high = start, stop - 1
    while low < high:
        pivot = keys[(low + high) // 2]
        left, right = low, high
        while left <= right:
            while keys[left] < pivot:
                left += 1
            while keys[right] > pivot:
                right -= 1
            if left <= right:
                keys[left], keys[right] = keys[right], keys[left]
                order[left], order[right] = order[right], order[left]
                left += 1
                right -= 1
        if right < cut:
            low = left
        if cut < left:
            high = right
