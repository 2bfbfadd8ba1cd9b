"""What an index can be asked, for one query in compiled code or for many from Python."""

from typing import NamedTuple

import numpy as np

from occamlab.neighbors.compiled import kernel, long_step, step
from occamlab.neighbors.index import Index, distance_to
from occamlab.neighbors.pace import Pace
from occamlab.neighbors.sites import NONE, member_slot
from occamlab.neighbors.walk import Walk, new_walk, next_site, start_walk


class Ranking(NamedTuple):
    """Room for a fixed number of rows, the nearest first."""

    rows: np.ndarray
    distances: np.ndarray


def new_ranking(*shape: int) -> Ranking:
    return Ranking(np.full(shape, NONE), np.full(shape, np.inf))


@step
def is_nearer(ranking: Ranking, place: int, row: int, distance: float) -> bool:
    """Whether a row belongs before that place. At equal distances, the later row is nearer."""
    other = ranking.distances[place]
    return distance < other or (distance == other and row > ranking.rows[place])


@step
def rank(ranking: Ranking, count: int, row: int, distance: float) -> bool:
    """Insert a row among the ``count`` ranked so far, unless it would fall off the end."""
    place = min(count, len(ranking.rows) - 1)
    if place < count and not is_nearer(ranking, place, row, distance):
        return False
    while place > 0 and is_nearer(ranking, place - 1, row, distance):
        ranking.rows[place] = ranking.rows[place - 1]
        ranking.distances[place] = ranking.distances[place - 1]
        place -= 1
    ranking.rows[place] = row
    ranking.distances[place] = distance
    return True


@long_step
def find_nearest(
    index: Index, walk: Walk, query: np.ndarray, limit: float, ranking: Ranking
) -> int:
    """Fill the ranking with the nearest members within ``limit``; return how many there are."""
    sites, room = index.sites, len(ranking.rows)
    count = 0
    start_walk(index.tree, index.sketch, walk, query)
    while True:
        site = next_site(index.tree, index.sketch, walk, limit, NONE)
        if site == NONE:
            break
        distance = distance_to(index, query, site)
        if distance > limit:
            continue
        slot = sites.start[site] - 1
        for _ in range(sites.n_members[site]):
            slot = member_slot(sites, slot + 1)
            if not rank(ranking, count, sites.row_in_slot[slot], distance):
                break
            count = min(count + 1, room)
        if count == room:
            limit = ranking.distances[room - 1]
    return count


def nearest_members(index: Index, queries: np.ndarray, k: int, pace: Pace) -> Ranking:
    """A row of ``k`` neighbours for each query, filled up with NONE if there are too few."""
    found = new_ranking(len(queries), k)

    def search(piece: slice) -> None:
        _find_all(index, new_walk(index.tree), queries[piece], *(part[piece] for part in found))

    pace.in_threads("neighbours", len(queries), search)
    return found


@kernel
def _find_all(
    index: Index, walk: Walk, queries: np.ndarray, rows: np.ndarray, distances: np.ndarray
) -> None:
    for query in range(len(queries)):
        find_nearest(index, walk, queries[query], np.inf, Ranking(rows[query], distances[query]))


def enemy_distances(
    index: Index, queries: np.ndarray, labels: np.ndarray, pace: Pace, *, beyond: float = -1.0
) -> np.ndarray:
    """Each query's distance to the nearest member of another class; infinity if there is none.

    Members no farther than ``beyond`` are passed over.
    """
    found = np.empty(len(queries))

    def search(piece: slice) -> None:
        walk = new_walk(index.tree)
        _find_enemies(index, walk, queries[piece], labels[piece], beyond, found[piece])

    pace.in_threads("enemies", len(queries), search)
    return found


@kernel
def _find_enemies(
    index: Index,
    walk: Walk,
    queries: np.ndarray,
    labels: np.ndarray,
    beyond: float,
    found: np.ndarray,
) -> None:
    for query in range(len(queries)):
        nearest = np.inf
        start_walk(index.tree, index.sketch, walk, queries[query])
        while True:
            site = next_site(index.tree, index.sketch, walk, nearest, labels[query])
            if site == NONE:
                break
            distance = distance_to(index, queries[query], site)
            if beyond < distance < nearest:
                nearest = distance
        found[query] = nearest


def have_members_within(
    index: Index, queries: np.ndarray, limits: np.ndarray, count: int, pace: Pace
) -> np.ndarray:
    """Whether at least ``count`` members are nearer to each query than its limit."""
    found = np.empty(len(queries), bool)

    def search(piece: slice) -> None:
        walk = new_walk(index.tree)
        _count_up_to(index, walk, queries[piece], limits[piece], count, found[piece])

    pace.in_threads("counting", len(queries), search)
    return found


@kernel
def _count_up_to(
    index: Index, walk: Walk, queries: np.ndarray, limits: np.ndarray, count: int, found: np.ndarray
) -> None:
    for query in range(len(queries)):
        missing = count
        start_walk(index.tree, index.sketch, walk, queries[query])
        while missing > 0:
            site = next_site(index.tree, index.sketch, walk, limits[query], NONE)
            if site == NONE:
                break
            if distance_to(index, queries[query], site) < limits[query]:
                missing -= index.sites.n_members[site]
        found[query] = missing <= 0


def all_distances(index: Index, queries: np.ndarray, sites: np.ndarray, pace: Pace) -> np.ndarray:
    """The matrix of distances from each query to each of these sites."""
    found = np.empty((len(queries), len(sites)))
    pace.in_threads(
        "distances",
        len(queries),
        lambda piece: _measure(index, queries[piece], sites, found[piece]),
    )
    return found


@kernel
def _measure(index: Index, queries: np.ndarray, sites: np.ndarray, found: np.ndarray) -> None:
    for query in range(len(queries)):
        for place in range(len(sites)):
            found[query, place] = distance_to(index, queries[query], sites[place])
