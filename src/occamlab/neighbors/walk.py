"""Searches by a walk through the tree: a query's nearest members, and those within a radius.

A walk meets every unique sample within a limit, nearer branches first. The limit may shrink on the
way. Unique samples a little beyond it are met too, since the walk knows only lower bounds.
"""

import math
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from occamlab.neighbors.index import RowIndex, distance_to, packed
from occamlab.neighbors.projection import Space, project
from occamlab.neighbors.simd import (
    LANES,
    count_bits,
    fill_missing,
    first_bit,
    larger,
    load,
    lowest,
    repeat,
    root,
    smaller,
    store,
)
from occamlab.neighbors.tree import TOP, BoxTree, is_leaf
from occamlab.neighbors.uniques import NONE, Uniques, member_slot
from occamlab.runtime.compilation import compiler, inline, no_alloc
from occamlab.runtime.numba_internals import by_reference
from occamlab.runtime.threads import Executor

# Rounding to float32 can move the query and a point near it apart by 2⁻²³ of the query's norm,
# and each later operation adds a relative error of 2⁻²⁴. The allowances are twice those or more.
ROUNDING = 2.0**-22
OPERATIONS_BESIDE_AXES = 8
UNDERFLOW = 1e-15
#: A leaf with this many axes, and so few members, is quicker to read point by point.
MANY_AXES = 48
FEW_LANES = 20

#: For a sum that may be taken in any order, and so in parallel.
_unordered_sum = compiler(fastmath={"reassoc", "nsz"})

_STATE = np.dtype(
    [
        ("allowance", np.float32),
        # For a query with missing values, no axis is plain.
        ("first_plain", np.int64),
        # The work of all the walks so far.
        ("n_nodes", np.int64),
        ("n_uniques", np.int64),
    ],
    align=True,
)


class Query(NamedTuple):
    """An encoded row and its point, and which members count."""

    values: np.ndarray
    point: np.ndarray
    #: Members of this class, and those no farther than ``beyond``, are passed over.
    except_label: int
    beyond: float
    #: Whether any members within the limit will do as well as the nearest.
    takes_any: bool


@by_reference
class Queries(NamedTuple):
    """The ``chosen`` rows of ``values`` and ``points``, with a label and a limit for each."""

    values: np.ndarray
    points: np.ndarray
    chosen: np.ndarray
    except_label: np.ndarray
    limit: np.ndarray
    beyond: float = -1.0
    takes_any: bool = False


@inline
def stored_query(index: RowIndex, unique: int) -> Query:
    return Query(index.uniques.values[unique], index.points[unique], NONE, -1.0, False)


def stored_queries(index: RowIndex, uniques: np.ndarray | None = None) -> Queries:
    """Queries from these unique samples of the index, or from all."""
    uniques = np.arange(len(index.points)) if uniques is None else uniques
    return _plain_queries(index.uniques.values, index.points, uniques)


def new_queries(index: RowIndex, values: np.ndarray) -> Queries:
    """Queries from encoded rows."""
    chosen = np.arange(len(values))
    return _plain_queries(values, project(index.distance, index.projection, values, chosen), chosen)


def _plain_queries(values: np.ndarray, points: np.ndarray, chosen: np.ndarray) -> Queries:
    return Queries(values, points, chosen, np.full(len(chosen), NONE), np.full(len(chosen), np.inf))


class Neighbors(NamedTuple):
    """Room for a fixed number of rows, the nearest first."""

    rows: np.ndarray
    distances: np.ndarray

    def take(self, queries: np.ndarray) -> "Neighbors":
        return Neighbors(self.rows.take(queries, axis=0), self.distances.take(queries, axis=0))


def new_neighbors(*shape: int) -> Neighbors:
    return Neighbors(np.full(shape, NONE), np.full(shape, np.inf))


@by_reference
class Walk(NamedTuple):
    """One thread's scratch space. The last three have an entry for each level of the tree."""

    #: One record.
    state: np.ndarray
    node: np.ndarray
    #: One bit a lane, set if it has yet to be visited.
    pending: np.ndarray
    #: Lower bounds on the lanes' distances.
    bounds: np.ndarray


def new_walk(tree: BoxTree) -> Walk:
    return Walk(
        state=np.zeros(1, _STATE),
        node=np.zeros(tree.n_levels, np.int64),
        pending=np.zeros(tree.n_levels, np.int64),
        bounds=np.zeros((tree.n_levels, LANES), np.float32),
    )


@inline
def start_walk(index: RowIndex, walk: Walk, point: np.ndarray) -> None:
    space, tree, state = index.space, index.tree, walk.state[0]
    squared_norm, n_missing = _squared_norm(point)
    # The length that principal axes leave out is the root of a difference, and less precise.
    rounding = ROUNDING * math.sqrt(len(point)) if space.first_full else ROUNDING
    state.allowance = math.sqrt(squared_norm) * rounding + UNDERFLOW
    state.first_plain = tree.low.shape[1] if n_missing else space.first_plain
    for level in range(tree.n_levels):
        walk.pending[level] = tree.occupied[TOP] if level == 0 else 0


@_unordered_sum
def _squared_norm(point: np.ndarray) -> tuple[float, int]:
    """That of the known coordinates, and the number of the others."""
    total, n_missing = 0.0, 0
    for axis in range(len(point)):
        n_missing += math.isnan(point[axis])
        total += 0 if math.isnan(point[axis]) else point[axis] * point[axis]
    return total, n_missing


@inline
def next_unique(
    index: RowIndex, walk: Walk, point: np.ndarray, limit: float, except_label: int
) -> int:
    """The next unique sample that may lie within ``limit``, or NONE. It skips one class."""
    space, tree, state = index.space, index.tree, walk.state[0]
    reach = limit / tree.scale * (1 + ROUNDING * (len(point) + OPERATIONS_BESIDE_AXES))
    threshold = repeat(reach)
    level = tree.n_levels - 1
    while level >= 0:
        bounds = load(walk.bounds, level)
        within = walk.pending[level] & (bounds <= threshold)
        if not within:
            level -= 1
            continue
        lane = first_bit(within & (bounds <= repeat(lowest(bounds, within))))
        walk.pending[level] = within ^ (1 << lane)
        child = tree.first_child[walk.node[level]] + lane
        if level < tree.n_levels - 1:
            level += 1
            state.n_nodes += 1
            lanes = tree.occupied[child] & (load(tree.label, child) != repeat(except_label))
            if except_label == NONE:
                lanes = tree.occupied[child]
            walk.node[level] = child
            walk.pending[level] = _bound(index, walk, point, level, lanes, threshold)
            continue
        unique = tree.unique[child]
        state.n_uniques += 1
        if not space.first_full:
            return unique
        apart = (
            math.sqrt(_square(index, point, unique, space.first_full, len(point))) - state.allowance
        )
        if apart <= reach * tree.radius[walk.node[level], lane]:
            return unique
    return NONE


@inline
def _bound(
    index: RowIndex, walk: Walk, point: np.ndarray, level: int, lanes: int, threshold: Any
) -> int:
    """Record the bounds of the node just entered, and return the lanes still worth a visit."""
    space, tree, node, state = index.space, index.tree, walk.node[level], walk.state[0]
    is_wide = tree.low.shape[1] >= MANY_AXES and not space.first_plain
    if is_leaf(tree, node) and is_wide and count_bits(lanes) <= FEW_LANES:
        left = lanes
        while left:
            lane, left = first_bit(left), left & (left - 1)
            unique = tree.unique[tree.first_child[node] + lane]
            walk.bounds[level, lane] = _square(index, point, unique, 0, tree.low.shape[1])
        squares = load(walk.bounds, level)
    elif is_leaf(tree, node):
        squares = _to_points(tree, space, node, point, state.first_plain)
    else:
        squares = _to_boxes(tree, space, node, point, state.first_plain)
    radius, allowance = load(tree.radius, node), repeat(state.allowance)
    reach = threshold * radius + allowance
    lanes &= squares <= reach * reach
    if lanes:
        store(walk.bounds, level, (root(squares) - allowance) / radius)
    return lanes


@inline
def _to_points(tree: BoxTree, space: Space, leaf: int, point: np.ndarray, first_plain: int) -> Any:
    squares = repeat(0.0)
    for axis in range(first_plain):
        apart = load(tree.low, (leaf, axis)) - repeat(point[axis])
        square = smaller(repeat(space.cap[axis]), apart * apart)
        squares = squares + fill_missing(square, repeat(space.missing_cost[axis]))
    for axis in range(first_plain, tree.low.shape[1]):
        apart = load(tree.low, (leaf, axis)) - repeat(point[axis])
        squares = squares + apart * apart
    return squares


@inline
def _to_boxes(tree: BoxTree, space: Space, node: int, point: np.ndarray, first_plain: int) -> Any:
    """A box may hide a missing value, so only a plain axis adds more than its missing cost."""
    squares = repeat(0.0)
    for axis in range(tree.low.shape[1]):
        below = load(tree.low, (node, axis)) - repeat(point[axis])
        above = repeat(point[axis]) - load(tree.high, (node, axis))
        apart = larger(repeat(0.0), larger(below, above))
        square = apart * apart
        if axis < first_plain:
            square = smaller(square, repeat(space.missing_cost[axis]))
        squares = squares + square
    return squares


@_unordered_sum
def _square(index: RowIndex, point: np.ndarray, unique: int, start: int, stop: int) -> float:
    """The squared distance to one stored point, on some axes without a cap."""
    other, costs, total = index.points[unique], index.space.missing_cost, np.float32(0)
    for axis in range(np.uint64(start), np.uint64(stop)):
        apart, cost = point[axis] - other[axis], costs[axis]
        total += cost if math.isnan(apart) else apart * apart
    return total  # type: ignore[return-value]


@inline
def is_nearer(nearest: Neighbors, place: int, row: int, distance: float) -> bool:
    """Whether a row belongs before that place. At equal distances, the later row is nearer."""
    other = nearest.distances[place]
    return distance < other or (distance == other and row > nearest.rows[place])


@inline
def rank(nearest: Neighbors, count: int, row: int, distance: float) -> bool:
    """Insert a row among the ``count`` ranked so far, unless it would fall off the end."""
    room, place = len(nearest.rows), count
    while place > 0 and is_nearer(nearest, place - 1, row, distance):
        if place < room:
            nearest.rows[place] = nearest.rows[place - 1]
            nearest.distances[place] = nearest.distances[place - 1]
        place -= 1
    if place < room:
        nearest.rows[place] = row
        nearest.distances[place] = distance
    return place < room


@inline
def rank_unique(
    uniques: Uniques, nearest: Neighbors, count: int, unique: int, distance: float
) -> int:
    """Rank a unique sample's members, and return the new count."""
    slot = uniques.start[unique] - 1
    for _ in range(uniques.n_members[unique]):
        slot = member_slot(uniques, slot + 1)
        if not rank(nearest, count, uniques.row_in_slot[slot], distance):
            break
        count += count < len(nearest.rows)
    return count


@no_alloc
def find_nearest(
    index: RowIndex, walk: Walk, query: Query, limit: float, nearest: Neighbors
) -> int:
    """Fill ``nearest`` with the nearest members within ``limit``; return how many there are."""
    count, room = 0, len(nearest.rows)
    start_walk(index, walk, query.point)
    while not (query.takes_any and count == room):
        unique = next_unique(index, walk, query.point, limit, query.except_label)
        if unique == NONE:
            break
        distance = distance_to(index, query.values, unique)
        if query.beyond < distance <= limit:
            count = rank_unique(index.uniques, nearest, count, unique, distance)
            if count == room:
                limit = nearest.distances[room - 1]
    return count


@no_alloc
def walk_for_each(
    index: RowIndex,
    walk: Walk,
    queries: Queries,
    places: np.ndarray,
    found: Neighbors,
    depth: int,
) -> None:
    """Answer the queries in these places, each with up to ``depth`` members."""
    for place in places:
        row, label = queries.chosen[place], queries.except_label[place]
        values, point = queries.values[row], queries.points[row]
        query = Query(values, point, label, queries.beyond, queries.takes_any)
        nearest = Neighbors(found.rows[place][:depth], found.distances[place][:depth])
        find_nearest(index, walk, query, queries.limit[place], nearest)


def count_within(
    index: RowIndex, radii: np.ndarray, executor: Executor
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


@no_alloc
def _count(
    index: RowIndex,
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
