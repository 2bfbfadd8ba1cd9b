"""The nearest members to one query, by a walk through the tree."""

from typing import NamedTuple

import numpy as np

from occamlab.neighbors.compiled import kernel, long_step, step
from occamlab.neighbors.index import Index, distance_to
from occamlab.neighbors.projection import project
from occamlab.neighbors.uniques import NONE, Uniques, member_slot
from occamlab.neighbors.walk import Walk, next_unique, start_walk
from occamlab.runtime.references import by_reference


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

    def part(self, places: slice | np.ndarray) -> "Queries":
        chosen, except_label, limit = (np.ascontiguousarray(each[places]) for each in self[2:5])
        return self._replace(chosen=chosen, except_label=except_label, limit=limit)


@step
def stored_query(index: Index, unique: int) -> Query:
    return Query(index.uniques.values[unique], index.points[unique], NONE, -1.0, False)


def stored_queries(index: Index, uniques: np.ndarray | None = None) -> Queries:
    """Queries from these unique samples of the index, or from all."""
    uniques = np.arange(len(index.points)) if uniques is None else uniques
    return _plain_queries(index.uniques.values, index.points, uniques)


def new_queries(index: Index, values: np.ndarray) -> Queries:
    """Queries from encoded rows."""
    chosen = np.arange(len(values))
    return _plain_queries(values, project(index.metric, index.projection, values, chosen), chosen)


def _plain_queries(values: np.ndarray, points: np.ndarray, chosen: np.ndarray) -> Queries:
    return Queries(values, points, chosen, np.full(len(chosen), NONE), np.full(len(chosen), np.inf))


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
    room, place = len(ranking.rows), count
    while place > 0 and is_nearer(ranking, place - 1, row, distance):
        if place < room:
            ranking.rows[place] = ranking.rows[place - 1]
            ranking.distances[place] = ranking.distances[place - 1]
        place -= 1
    if place < room:
        ranking.rows[place] = row
        ranking.distances[place] = distance
    return place < room


@step
def rank_unique(
    uniques: Uniques, ranking: Ranking, count: int, unique: int, distance: float
) -> int:
    """Rank a unique sample's members, and return the new count."""
    slot = uniques.start[unique] - 1
    for _ in range(uniques.n_members[unique]):
        slot = member_slot(uniques, slot + 1)
        if not rank(ranking, count, uniques.row_in_slot[slot], distance):
            break
        count += count < len(ranking.rows)
    return count


@long_step
def find_nearest(index: Index, walk: Walk, query: Query, limit: float, ranking: Ranking) -> int:
    """Fill the ranking with the nearest members within ``limit``; return how many there are."""
    count, room = 0, len(ranking.rows)
    start_walk(index, walk, query.point)
    while not (query.takes_any and count == room):
        unique = next_unique(index, walk, query.point, limit, query.except_label)
        if unique == NONE:
            break
        distance = distance_to(index, query.values, unique)
        if query.beyond < distance <= limit:
            count = rank_unique(index.uniques, ranking, count, unique, distance)
            if count == room:
                limit = ranking.distances[room - 1]
    return count


@kernel
def walk_for_each(
    index: Index, walk: Walk, queries: Queries, places: np.ndarray, found: Ranking, depth: int
) -> None:
    """Answer the queries in these places, each with up to ``depth`` members."""
    for place in places:
        row, label = queries.chosen[place], queries.except_label[place]
        values, point = queries.values[row], queries.points[row]
        query = Query(values, point, label, queries.beyond, queries.takes_any)
        ranking = Ranking(found.rows[place][:depth], found.distances[place][:depth])
        find_nearest(index, walk, query, queries.limit[place], ranking)
