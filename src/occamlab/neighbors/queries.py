"""What an index can be asked for many queries at once: their nearest rows, and their vote.

Results hold NONE and infinity in the places that there are too few rows to fill.
"""

import math

import numpy as np

from occamlab.neighbors.index import RowIndex, distance_to, packed
from occamlab.neighbors.scan import SPARE_CANDIDATES, is_mutual, scan
from occamlab.neighbors.simd import LANES
from occamlab.neighbors.uniques import NONE, WORD, assign_members, find_uniques
from occamlab.neighbors.walk import (
    Neighbors,
    Queries,
    new_neighbors,
    new_queries,
    new_walk,
    stored_queries,
    walk_for_each,
)
from occamlab.runtime.compilation import inline, no_alloc
from occamlab.runtime.threads import Executor

#: Added to a tied winner's votes, so that the largest share always names the winner.
CASTING_VOTE = 1e-9
TRIAL_WALKS = 16
#: With fewer queries, or less work for all pairs, a scan is not worth preparing.
FEWEST_SCANNED_QUERIES = 64
LEAST_SCANNED_WORK = 2**22
SAMPLED_FOR_DUPLICATES = 1024
#: With more unique samples than this to an asking row, sorting the rows beats counting over all.
UNIQUES_PER_SORTED_ROW = 16


def search(
    index: RowIndex,
    queries: Queries,
    k: int,
    executor: Executor,
    *,
    room: int | None = None,
    stage: str = "neighbours",
) -> Neighbors:
    """Each query's ``k`` nearest members, by a scan or by walks, whichever is the quicker.

    With ``room`` for more, a scan adds those that it happens to be certain of.
    """
    found = new_neighbors(len(queries.chosen), room or k)
    places = np.arange(len(queries.chosen))
    if len(places) and scan_is_quicker(index, queries, k):
        unfinished = scan(index, queries, found, executor, stage)
        places = np.flatnonzero(unfinished & (found.rows[:, k - 1] == NONE))
    executor.in_threads(
        stage,
        len(places),
        lambda piece: walk_for_each(index, new_walk(index.tree), queries, places[piece], found, k),
    )
    return found


def scan_is_quicker(index: RowIndex, queries: Queries, k: int) -> bool:
    """Count the work of a few walks. The weights are measured nanoseconds for one query."""
    space, n_queries = index.space, len(queries.chosen)
    if n_queries < FEWEST_SCANNED_QUERIES:
        return False
    n_uniques, n_axes = np.count_nonzero(index.uniques.n_members), len(space.cap) - space.first_full
    if n_queries * n_uniques * n_axes < LEAST_SCANNED_WORK:
        return False
    walk, trial = new_walk(index.tree), np.arange(0, n_queries, n_queries // TRIAL_WALKS)
    unread = Neighbors(np.empty((n_queries, k), np.int64), np.empty((n_queries, k)))
    walk_for_each(index, walk, queries, trial, unread, k)
    per_node = 20 + 1.2 * index.tree.low.shape[1] + space.first_plain
    per_unique = 25 + n_axes * (0.15 if space.first_full else 0.7)
    state = walk.state[0]
    walking = (state["n_nodes"] * per_node + state["n_uniques"] * per_unique) / len(trial)

    n_groups = n_uniques / LANES / (2 if is_mutual(index, queries) else 1)
    size = k + SPARE_CANDIDATES
    comparing = n_groups * (2 + 0.55 * n_axes + space.first_plain)
    shortlisting = size * math.log(1 + n_uniques / size) * (8 + size / 8)
    preparing = n_axes * n_uniques / n_queries
    return comparing + shortlisting + preparing + k * (25 + 0.7 * n_axes) < walking


def nearest_members(index: RowIndex, values: np.ndarray, k: int, executor: Executor) -> Neighbors:
    """A row of ``k`` neighbours for each encoded row, filled up with NONE if there are too few."""
    n_sampled = max(SAMPLED_FOR_DUPLICATES, len(values) // 16)
    if len(values) >= 2 * n_sampled:
        no_labels = np.zeros(len(values), np.int64)
        n_distinct = len(find_uniques(values[:n_sampled], no_labels[:n_sampled])[0])
        if n_distinct < 0.9 * n_sampled:  # Then equal rows had better share a query.
            firsts, unique_of = find_uniques(values, no_labels)
            return search(index, new_queries(index, values[firsts]), k, executor).take(unique_of)
    return search(index, new_queries(index, values), k, executor)


def enemy_distances(
    index: RowIndex, queries: Queries, labels: np.ndarray, executor: Executor
) -> np.ndarray:
    """Each query's distance to the nearest member of another class; infinity if there is none."""
    queries = queries._replace(except_label=labels)
    return search(index, queries, 1, executor, stage="enemies").distances[:, 0]


def selection(index: RowIndex, rows: np.ndarray) -> RowIndex:
    """An index whose members are these rows. It shares the points, and leaves ``index`` alone."""
    uniques = index.uniques._replace(
        n_members=index.uniques.n_members.copy(), member_bits=index.uniques.member_bits.copy()
    )
    own_rows = index.rows._replace(is_member=index.rows.is_member.copy())
    assign_members(uniques, own_rows, np.bincount(rows, minlength=len(own_rows.label)) > 0)
    return packed(index._replace(uniques=uniques, rows=own_rows, size=np.array([len(rows)])))


def nearest_rows(
    index: RowIndex,
    rows: np.ndarray,
    among: np.ndarray,
    k: int,
    executor: Executor,
    *,
    enemies: bool = False,
) -> Neighbors:
    """For each of ``rows``, the ``k`` nearest of ``among``: it may be itself, or only enemies."""
    if not (len(rows) and len(among)):
        return new_neighbors(len(rows), k)
    queries, places = _queries_from(index, rows)
    if enemies:
        queries = queries._replace(except_label=index.uniques.label[queries.chosen])
    return search(selection(index, among), queries, k, executor).take(places)


def _queries_from(index: RowIndex, rows: np.ndarray) -> tuple[Queries, np.ndarray]:
    """The queries, and each row's place among them. Equal rows share one; near ones are in turn."""
    uniques = index.rows.unique[rows]
    if len(rows) * UNIQUES_PER_SORTED_ROW < len(index.points):
        asked, places = np.unique(uniques, return_inverse=True)
        return stored_queries(index, asked), places
    is_asked = np.bincount(uniques) > 0
    return stored_queries(index, np.flatnonzero(is_asked)), is_asked.cumsum()[uniques] - 1


def nearest_friends(index: RowIndex, among: np.ndarray, k: int, executor: Executor) -> Neighbors:
    """For every row, the ``k`` nearest of ``among`` in its own class: it may be itself."""
    labels = index.rows.label
    found = new_neighbors(len(labels), k)
    for label in np.unique(labels[among]):
        rows, friends = np.flatnonzero(labels == label), among[labels[among] == label]
        found.rows[rows], found.distances[rows] = nearest_rows(index, rows, friends, k, executor)
    return found


def nearest_others(index: RowIndex, rows: np.ndarray, k: int, executor: Executor) -> Neighbors:
    """For each of ``rows``, the ``k`` nearest members other than itself."""
    queries, places = _queries_from(index, rows)
    return leave_one_out(search(index, queries, k + 1, executor).take(places), rows)


def leave_one_out(found: Neighbors, rows: np.ndarray) -> Neighbors:
    """The neighbours of these rows, one place shorter, without the rows themselves."""
    is_past_own = np.logical_or.accumulate(found.rows[:, :-1] == rows[:, None], axis=1)
    return Neighbors(*(np.where(is_past_own, part[:, 1:], part[:, :-1]) for part in found))


def all_distances(
    index: RowIndex, queries: np.ndarray, uniques: np.ndarray, executor: Executor
) -> np.ndarray:
    """The matrix of distances from each query to each of these unique samples."""
    found = np.empty((len(queries), len(uniques)))
    executor.in_threads(
        "distances",
        len(queries),
        lambda piece: _measure(index, queries[piece], uniques, found[piece]),
    )
    return found


@no_alloc
def _measure(index: RowIndex, queries: np.ndarray, uniques: np.ndarray, found: np.ndarray) -> None:
    for query in range(len(queries)):
        for place in range(len(uniques)):
            found[query, place] = distance_to(index, queries[query], uniques[place])


@inline
def vote(labels: np.ndarray, voters: np.ndarray) -> int:
    """The winning class among ``voters``, rows given nearest first; NONE if there are none.

    Of tied classes, the one that owns the nearest voter wins.
    """
    winner, most, uncounted, counted_labels = NONE, 0, len(voters), 0
    for first in range(len(voters)):
        if most >= uncounted:
            break
        label, votes = labels[voters[first]], 1
        if label < WORD and counted_labels >> label & 1:
            continue
        for other in range(first + 1, len(voters)):
            votes += labels[voters[other]] == label
        if votes > most:
            winner, most = label, votes
        # A class beyond the word's bits may be counted again, so only its first vote is struck.
        uncounted -= votes if label < WORD else 1
        counted_labels |= 1 << label if label < WORD else 0
    return winner


def winners(labels: np.ndarray, voters: np.ndarray) -> np.ndarray:
    """The vote of each row of ``voters``, which may be filled up with NONE."""
    found = np.empty(len(voters), np.int64)
    _vote_all(labels, voters, found)
    return found


@no_alloc
def _vote_all(labels: np.ndarray, voters: np.ndarray, found: np.ndarray) -> None:
    for query in range(len(voters)):
        count = voters.shape[1]
        while count > 0 and voters[query, count - 1] == NONE:
            count -= 1
        found[query] = vote(labels, voters[query, :count])


def vote_shares(labels: np.ndarray, voters: np.ndarray, n_classes: int) -> np.ndarray:
    """Each class's share of the votes, for each row of ``voters``."""
    queries = np.arange(len(voters))
    votes = np.zeros((len(voters), n_classes))
    for ballots in labels[voters].T:
        votes[queries, ballots] += 1
    tied = np.count_nonzero(votes == votes.max(axis=1, keepdims=True), axis=1) > 1
    votes[queries, winners(labels, voters)] += CASTING_VOTE * tied
    return votes / votes.sum(axis=1, keepdims=True)
