"""The nearest members to many queries, by comparing all pairs: for tables that no tree can prune.

Groups of 32 queries meet groups of 32 unique samples as in a float32 matrix product, and each query
keeps a *shortlist* of the unique samples with the lowest bounds. Exact distances then rank the
shortlist. A unique sample that is nearer than the shortlist's highest bound is certain of its rank.
"""

import math
from typing import NamedTuple

import numpy as np

from occamlab.neighbors.index import RowIndex, distance_to
from occamlab.neighbors.simd import (
    LANES,
    aligned_zeros,
    compare_groups,
    first_bit,
    load,
    repeat,
    smaller,
    store,
)
from occamlab.neighbors.tree import in_lanes, points_in_lanes, radius_shares
from occamlab.neighbors.uniques import NONE
from occamlab.neighbors.walk import (
    OPERATIONS_BESIDE_AXES,
    ROUNDING,
    UNDERFLOW,
    Neighbors,
    Queries,
    rank_unique,
)
from occamlab.runtime.compilation import inline, no_alloc
from occamlab.runtime.numba_internals import by_reference
from occamlab.runtime.threads import Executor

#: Room in a shortlist for ties, and for near ties that float32 cannot tell apart.
SPARE_CANDIDATES = 20
#: Up to this share, queries that miss a value on a plain axis are left to the tree.
FEW_INCOMPLETE = 0.1
#: Two blocks of groups make one piece of work, of about this many multiplications at most.
WORK_PER_PIECE = 2**32
MOST_GROUPS_PER_BLOCK = 64
#: Differences, unlike products, lose next to nothing to a large norm: this share of its square.
ROUNDING_OF_DIFFERENCES = 2.0**-26
#: Bounds are clipped here, so that each is below an empty place's.
HIGHEST_BOUND = 1e38
#: An entry of a shortlist is the bits of a squared bound, followed by a place in the stored groups.
PLACE_BITS = 32
EMPTY = int(np.float32(np.inf).view(np.int32)) << PLACE_BITS


@by_reference
class PointGroups(NamedTuple):
    """Points in groups of 32, by group and lane. Unused lanes have a norm of NaN."""

    coordinates: np.ndarray
    #: The squared norm on the plain axes, less an allowance for rounding.
    norm: np.ndarray
    #: One over the squared share of the radius.
    weight: np.ndarray
    #: A stored unique sample's class, or the class that a query passes over.
    label: np.ndarray


@by_reference
class Scan(NamedTuple):
    asking: PointGroups
    stored: PointGroups
    is_mutual: bool
    #: Of the axes that are not treated as plain.
    cap: np.ndarray
    missing_cost: np.ndarray
    #: Each query's shortlist, from the highest bound down.
    entries: np.ndarray
    #: The bound of each query's first entry, by group and lane.
    highest: np.ndarray


def scan(
    index: RowIndex, queries: Queries, found: Neighbors, executor: Executor, stage: str
) -> np.ndarray:
    """Fill in the members that are certain. Return which queries may have more to find."""
    uniques, space = np.flatnonzero(index.uniques.n_members), index.space
    n_capped = _n_capped_axes(index, queries)
    shares, scale = radius_shares(space, index.uniques.radius[uniques])
    stored = _point_groups(index, n_capped, index.points, uniques, index.uniques.label[uniques])
    stored = stored._replace(weight=in_lanes(shares**-2))
    mutual = is_mutual(index, queries)
    if mutual:
        asking = stored._replace(label=in_lanes(queries.except_label))
    else:
        asking = _point_groups(
            index, n_capped, queries.points, queries.chosen, queries.except_label
        )
    size = found.rows.shape[1] + SPARE_CANDIDATES
    highest = np.full_like(asking.norm, np.inf)
    capped = slice(space.first_full, space.first_full + n_capped)
    entries = np.full((highest.size, size), EMPTY)
    cap, missing_cost = space.cap[capped], space.missing_cost[capped]
    state = Scan(asking, stored, mutual, cap, missing_cost, entries, highest)
    executor.in_rounds(
        stage, _schedule(state), lambda two: _meet_blocks(state, *two, aligned_zeros(LANES, LANES))
    )
    # A query that misses a value on a plain axis has met nobody, and is certain of nothing.
    highest[np.isnan(asking.norm)] = 0
    scale *= 1 - _rounding(stored.coordinates.shape[1])
    places = np.arange(len(queries.chosen))
    executor.quiet.in_threads(
        stage,
        len(places),
        lambda piece: _rank_shortlists(index, queries, places[piece], state, uniques, scale, found),
    )
    certain_below = np.sqrt(highest.ravel()[places], dtype=float) * scale
    return np.isfinite(certain_below) & (certain_below <= queries.limit)


def is_mutual(index: RowIndex, queries: Queries) -> bool:
    """Whether the queries are the members, so that one comparison serves both ends of a pair."""
    return (
        queries.points is index.points
        and np.array_equal(queries.chosen, np.flatnonzero(index.uniques.n_members))
        and (
            bool(np.all(queries.except_label == NONE))
            or np.array_equal(queries.except_label, index.uniques.label[queries.chosen])
        )
    )


def _n_capped_axes(index: RowIndex, queries: Queries) -> int:
    """Those that are not plain; or all, if many queries miss a value that no stored row does."""
    space = index.space
    sample = queries.points[queries.chosen[:: len(queries.chosen) // LANES + 1]]
    plain = sample[:, space.first_full + space.first_plain :]
    if np.isnan(plain).any(axis=1).mean() > FEW_INCOMPLETE:
        return len(space.cap) - space.first_full
    return space.first_plain


def _point_groups(
    index: RowIndex, n_capped: int, points: np.ndarray, chosen: np.ndarray, labels: np.ndarray
) -> PointGroups:
    first_full = index.space.first_full
    coordinates = points_in_lanes(points, chosen, first_full, points.shape[1] - first_full)
    others, plain = coordinates[:, :n_capped], coordinates[:, n_capped:]
    norm = np.einsum("gal,gal->gl", plain, plain)
    norm *= 1 - _rounding(coordinates.shape[1])
    norm -= np.nansum(others * others, axis=1) * ROUNDING_OF_DIFFERENCES + UNDERFLOW**2
    norm.ravel()[len(chosen) :] = np.nan
    return PointGroups(coordinates, norm, np.ones_like(norm), in_lanes(labels))


def _rounding(n_axes: int) -> float:
    """The share of two squared norms that covers all the rounding in their squared distance."""
    return ROUNDING * (n_axes + OPERATIONS_BESIDE_AXES)


def _schedule(state: Scan) -> list[list[tuple[tuple, tuple]]]:
    """Rounds of pairs of blocks. No two pairs of a round touch the same shortlists."""
    work_per_tile = LANES * LANES * max(state.stored.coordinates.shape[1], 1)
    size = min(math.isqrt(WORK_PER_PIECE // work_per_tile) + 1, MOST_GROUPS_PER_BLOCK)
    ours, theirs = (
        [(start, min(start + size, count)) for start in range(0, count, size)]
        for count in (len(state.asking.norm), len(state.stored.norm))
    )
    if not state.is_mutual:
        # Queries often come in the unique samples' order. Meeting near unique samples early spares
        # insertions.
        starts = [place * len(theirs) // len(ours) for place in range(len(ours))]
        return [
            [(block, theirs[start - turn]) for block, start in zip(ours, starts, strict=True)]
            for turn in range(len(theirs))
        ]
    return [[(block, block) for block in ours]] + [
        [(ours[one], ours[one + step]) for one in range(len(ours) - step) if one // step % 2 == odd]
        for step in range(1, len(ours))
        for odd in (0, 1)
    ]


@no_alloc
def _meet_blocks(state: Scan, ours: tuple, theirs: tuple, tile: np.ndarray) -> None:
    """A block is given by its first group and the one after its last."""
    mutual, asking, stored = state.is_mutual, state.asking.coordinates, state.stored.coordinates
    for group in range(ours[0], ours[1]):
        for other in range(group if mutual and ours[0] == theirs[0] else theirs[0], theirs[1]):
            compare_groups(asking[group], stored[other], state.cap, state.missing_cost, tile)
            _sift_tile(state, group, other, tile)


@inline
def _sift_tile(state: Scan, group: int, other: int, tile: np.ndarray) -> None:
    """Shortlist the pairs of a tile whose bounds are low enough."""
    asking, stored, both_ways = state.asking, state.stored, state.is_mutual and group != other
    norms, weights = load(stored.norm, other), load(stored.weight, other)
    labels, clip = load(stored.label, other), repeat(HIGHEST_BOUND)
    for query in range(LANES):
        products = load(tile, query)
        squares = norms + repeat(asking.norm[group, query]) - (products + products)
        counted = labels != repeat(asking.label[group, query])
        forth = counted & (smaller(clip, squares * weights) < repeat(state.highest[group, query]))
        back, weight = 0, asking.weight[group, query]
        if both_ways:
            back = counted & (smaller(clip, squares * repeat(weight)) < load(state.highest, other))
        if not forth | back:
            continue
        store(tile, query, squares)
        while forth:
            lane, forth = first_bit(forth), forth & (forth - 1)
            bound = tile[query, lane] * stored.weight[other, lane]
            _shortlist(state, group * LANES + query, other * LANES + lane, bound)
        while back:
            lane, back = first_bit(back), back & (back - 1)
            bound = tile[query, lane] * weight
            _shortlist(state, other * LANES + lane, group * LANES + query, bound)


@no_alloc
def _shortlist(state: Scan, query: int, place: int, square: float) -> None:
    """Insert an entry and drop the highest, without a branch that could be mispredicted."""
    clipped = np.float32(0 if square <= 0 else square if square < HIGHEST_BOUND else HIGHEST_BOUND)
    entry = np.int64(clipped.view(np.int32)) << PLACE_BITS | place
    entries, last = state.entries[query], state.entries.shape[1] - 1
    for position in range(last):
        entries[position] = max(min(entries[position], entry), entries[position + 1])
    entries[last] = min(entries[last], entry)
    state.highest[query // LANES, query % LANES] = _square_of(entries[0])


@inline
def _square_of(entry: int) -> float:
    return np.int32(entry >> PLACE_BITS).view(np.float32)  # type: ignore[return-value]


@no_alloc
def _rank_shortlists(
    index: RowIndex,
    queries: Queries,
    places: np.ndarray,
    state: Scan,
    uniques: np.ndarray,
    scale: float,
    found: Neighbors,
) -> None:
    room = found.rows.shape[1]
    for place in places:
        nearest, count = Neighbors(found.rows[place], found.distances[place]), 0
        values, limit = queries.values[queries.chosen[place]], queries.limit[place]
        certain_below = math.sqrt(state.highest[place // LANES, place % LANES]) * scale
        for position in range(state.entries.shape[1] - 1, -1, -1):
            entry = state.entries[place, position]
            if entry == EMPTY or math.sqrt(_square_of(entry)) * scale > limit:
                break
            unique = uniques[entry & ((1 << PLACE_BITS) - 1)]
            distance = distance_to(index, values, unique)
            if queries.beyond < distance <= limit and distance < certain_below:
                count = rank_unique(index.uniques, nearest, count, unique, distance)
                if count == room:
                    limit = nearest.distances[room - 1]
