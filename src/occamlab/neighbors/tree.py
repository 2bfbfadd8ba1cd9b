"""A tree of bounding boxes over the sites' points, 32 children to a node.

Its shape is fixed. Its boxes enclose only the sites that have members, and are refitted as
those come and go, so one tree serves a growing subset as well as a shrinking one.
"""

from typing import NamedTuple

import numpy as np

from occamlab.neighbors.compiled import step
from occamlab.neighbors.lanes import LANES, aligned, highest, load, lowest

#: The node above the root. Its one lane describes the whole tree.
TOP = 0
MIXED = -1
#: Radii are rounded up to this, so that float32 can divide by them.
LEAST_RADIUS = 1e-15


class Tree(NamedTuple):
    """Nodes are numbered level by level. A lane describes a child node or, in a leaf, a site."""

    #: The boxes' corners, by node, axis and lane. Leaves hold points, and have no ``high``.
    low: np.ndarray
    high: np.ndarray
    #: The largest radius in each lane, as a share of the largest of all.
    radius: np.ndarray
    #: The class of all the sites in each lane, or MIXED.
    label: np.ndarray
    #: One bit a lane, set if there are members in it.
    occupied: np.ndarray
    first_child: np.ndarray
    parent: np.ndarray
    n_levels: int
    #: The exact distance that 1 stands for, once divided by such a radius.
    scale: float


def build_tree(points: np.ndarray, labels: np.ndarray) -> Tree:
    """An unoccupied tree over points that are in a compact order. It has no radii yet."""
    widths = [-(-len(points) // LANES)]
    while widths[0] > 1:
        widths.insert(0, -(-widths[0] // LANES))
    first_child, parent = [1], [TOP, TOP]
    for width in widths[1:]:
        parent += [len(first_child) + child // LANES for child in range(width)]
        first_child += range(len(parent) - width, len(parent), LANES)
    n_inner, n_nodes = len(first_child), len(parent)
    first_child += range(0, len(points), LANES)
    return Tree(
        low=aligned(_in_lanes(points, n_inner, n_nodes).swapaxes(1, 2)),
        high=aligned(np.zeros((n_inner, points.shape[1], LANES), np.float32)),
        radius=np.ones((n_nodes, LANES), np.float32),
        label=_in_lanes(labels, n_inner, n_nodes),
        occupied=np.zeros(n_nodes, np.int64),
        first_child=np.array(first_child, np.int64),
        parent=np.array(parent, np.int64),
        n_levels=len(widths) + 1,
        scale=1.0,
    )


def divided_by(tree: Tree, radii: np.ndarray, span: float) -> Tree:
    """The tree for distances that are divided by these radii. It needs refitting."""
    widest = float(radii.max())
    shares = np.maximum(radii / widest, LEAST_RADIUS)
    return tree._replace(
        radius=_in_lanes(shares, len(tree.high), len(tree.low)), scale=span / widest
    )


def _in_lanes(by_site: np.ndarray, n_inner: int, n_nodes: int) -> np.ndarray:
    lanes = np.zeros((n_nodes * LANES, *by_site.shape[1:]), np.float32)
    lanes[n_inner * LANES :][: len(by_site)] = by_site
    return lanes.reshape(n_nodes, LANES, *by_site.shape[1:])


@step
def is_leaf(tree: Tree, node: int) -> bool:
    return node >= len(tree.high)


@step
def mark_site(tree: Tree, site: int, occupied: bool) -> int:
    """Record whether a site has members, and return its leaf."""
    leaf = len(tree.high) + site // LANES
    _mark(tree, leaf, site % LANES, occupied)
    return leaf


@step
def _mark(tree: Tree, node: int, lane: int, occupied: bool) -> None:
    tree.occupied[node] = tree.occupied[node] & ~(1 << lane) | (occupied << lane)


@step
def refit(tree: Tree, node: int) -> None:
    """Describe a node's occupied lanes in its own lane of its parent."""
    parent = tree.parent[node]
    lane = node - tree.first_child[parent]
    occupied = tree.occupied[node]
    _mark(tree, parent, lane, occupied != 0)
    high = tree.low if is_leaf(tree, node) else tree.high
    for axis in range(tree.low.shape[1]):
        tree.low[parent, axis, lane] = lowest(load(tree.low[node, axis]), occupied)
        tree.high[parent, axis, lane] = highest(load(high[node, axis]), occupied)
    tree.radius[parent, lane] = highest(load(tree.radius[node]), occupied)
    labels = load(tree.label[node])
    label = lowest(labels, occupied)
    tree.label[parent, lane] = label if label == highest(labels, occupied) else MIXED
