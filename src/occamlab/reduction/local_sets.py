"""ICF, LSSm and LSBo: choose rows by their local sets.

A member's *local set* holds the other members that are strictly nearer than its nearest enemy.
Its *size* counts them, and its *reach* counts the local sets that hold the member itself.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from occamlab.neighbors.index import RowIndex, toggle_member
from occamlab.neighbors.queries import nearest_rows
from occamlab.neighbors.uniques import NONE
from occamlab.neighbors.walk import (
    Neighbors,
    Walk,
    count_within,
    find_nearest,
    new_neighbors,
    new_walk,
    stored_query,
)
from occamlab.reduction.base import OneNeighborReducer, Reducer, Subset
from occamlab.reduction.editing import edit
from occamlab.reduction.shrinking import new_lists
from occamlab.runtime.compilation import no_alloc


class ICF(Reducer):
    """Iterative case filtering (Brighton and Mellish 2002).

    Runs ENN. Then removes, all at once, the rows whose *local set* (the rows nearer than the
    nearest enemy) is larger than the number of local sets that hold them, until none is.

    References
    ----------
    H. Brighton and C. Mellish, "Advances in instance selection for instance-based learning
    algorithms", Data Mining and Knowledge Discovery 6, 2002.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import ICF
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = ICF().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 54)
    """

    def _reduce(self, subset: Subset) -> None:
        edit(subset, new_lists(subset, subset.k + 1), [subset.k])
        while True:
            sets = _local_sets(subset)
            if not subset.keep_rows(sets.members[sets.size <= sets.reach]):
                return


class LSSm(OneNeighborReducer):
    """Local-set-based smoother (Leyva, González and Pérez 2015).

    A noise filter. Keeps a row if it is in at least as many *local sets* (the rows nearer than a
    row's nearest enemy) as there are rows whose nearest enemy it is.

    References
    ----------
    E. Leyva, A. González and R. Pérez, "Three new instance selection methods based on local
    sets", Pattern Recognition 48, 2015.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import LSSm
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = LSSm().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 140)
    """

    def _reduce(self, subset: Subset) -> None:
        _smooth(subset)


class LSBo(OneNeighborReducer):
    """Local set border selector (Leyva, González and Pérez 2015).

    Runs LSSm. Then visits the rows by the size of their *local sets* (the rows nearer than the
    nearest enemy), smallest first, and keeps a row if no row of its local set has been kept.

    References
    ----------
    E. Leyva, A. González and R. Pérez, "Three new instance selection methods based on local
    sets", Pattern Recognition 48, 2015.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import LSBo
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = LSBo().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 17)
    """

    def _reduce(self, subset: Subset) -> None:
        _smooth(subset)
        sets = _local_sets(subset)
        order = np.argsort(sets.size, kind="stable")
        subset.clear()
        add = partial(_add_uncovered, subset.index, new_walk(subset.index.tree), new_neighbors(1))
        subset.executor.in_order("adding", add, sets.members[order], sets.radius[order])


class LocalSets(NamedTuple):
    """Each array has an entry for each member."""

    members: np.ndarray
    enemy: np.ndarray
    radius: np.ndarray
    size: np.ndarray
    reach: np.ndarray


def _local_sets(subset: Subset) -> LocalSets:
    index, members = subset.index, subset.in_order()
    enemies = nearest_rows(index, members, members, 1, subset.executor, enemies=True)
    radii = enemies.distances[:, 0]
    return LocalSets(
        members, enemies.rows[:, 0], radii, *count_within(index, radii, subset.executor)
    )


def _smooth(subset: Subset) -> None:
    sets = _local_sets(subset)
    times_named = np.bincount(sets.enemy[sets.enemy != NONE], minlength=len(subset))
    subset.keep_only(sets.reach >= times_named)


@no_alloc
def _add_uncovered(
    index: RowIndex, walk: Walk, nearest: Neighbors, rows: np.ndarray, radii: np.ndarray
) -> None:
    for place, row in enumerate(rows):
        query = stored_query(index, index.rows.unique[row])
        found = find_nearest(index, walk, query, radii[place], nearest)
        if not (found and nearest.distances[0] < radii[place]):
            toggle_member(index, row)
