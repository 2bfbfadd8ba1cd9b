"""Searches from some rows of an index to others, whichever are its members.

Results hold NONE and infinity in the places that there are too few rows to fill.
"""

import numpy as np

from occamlab.neighbors.executor import Executor
from occamlab.neighbors.index import Index, packed
from occamlab.neighbors.nearest import Ranking, new_ranking, stored_queries
from occamlab.neighbors.queries import search
from occamlab.neighbors.uniques import assign_members


def selection(index: Index, rows: np.ndarray) -> Index:
    """An index whose members are these rows. It shares the points, and leaves ``index`` alone."""
    uniques = index.uniques._replace(
        n_members=index.uniques.n_members.copy(), member_bits=index.uniques.member_bits.copy()
    )
    own_rows = index.rows._replace(is_member=index.rows.is_member.copy())
    assign_members(uniques, own_rows, np.bincount(rows, minlength=len(own_rows.label)) > 0)
    return packed(index._replace(uniques=uniques, rows=own_rows, size=np.array([len(rows)])))


def nearest_rows(
    index: Index,
    rows: np.ndarray,
    among: np.ndarray,
    k: int,
    executor: Executor,
    *,
    enemies: bool = False,
) -> Ranking:
    """For each of ``rows``, the ``k`` nearest of ``among``: it may be itself, or only enemies."""
    if not (len(rows) and len(among)):
        return new_ranking(len(rows), k)
    # Equal rows share a query, and near ones follow each other.
    is_asked = np.bincount(index.rows.unique[rows]) > 0
    queries = stored_queries(index, np.flatnonzero(is_asked))
    if enemies:
        queries = queries._replace(except_label=index.uniques.label[queries.chosen])
    found = search(selection(index, among), queries, k, executor)
    places = is_asked.cumsum()[index.rows.unique[rows]] - 1
    return Ranking(*(part.take(places, axis=0) for part in found))


def nearest_friends(index: Index, among: np.ndarray, k: int, executor: Executor) -> Ranking:
    """For every row, the ``k`` nearest of ``among`` in its own class: it may be itself."""
    labels = index.rows.label
    found = new_ranking(len(labels), k)
    for label in np.unique(labels[among]):
        rows, friends = np.flatnonzero(labels == label), among[labels[among] == label]
        found.rows[rows], found.distances[rows] = nearest_rows(index, rows, friends, k, executor)
    return found


def leave_one_out(found: Ranking, rows: np.ndarray) -> Ranking:
    """The rankings of these rows, one place shorter, without the rows themselves."""
    is_past_own = np.logical_or.accumulate(found.rows[:, :-1] == rows[:, None], axis=1)
    return Ranking(*(np.where(is_past_own, part[:, 1:], part[:, :-1]) for part in found))
