"""RNN and All-kNN as the slides' tables imply that they were run. They are not the definitions.

Only the replication uses them, so the package does not export them.
"""

import numpy as np

from occamlab.neighbors.queries import leave_one_out, nearest_others, nearest_rows, winners
from occamlab.neighbors.uniques import NONE
from occamlab.reduction.base import Reducer, Subset
from occamlab.reduction.condensing import condense, remove_harmless
from occamlab.reduction.shrinking import Passes

ALL_KNN_NEIGHBORS = 2


class InferredRNN(Reducer):
    """Visits CNN's rows in order, and removes one only if every row is right without it."""

    def _reduce(self, subset: Subset) -> None:
        condense(subset)
        # Once every row is right, this rule and the definition agree.
        Passes(subset).once(remove_harmless, _left_once_all_are_right(subset))


class InferredAllKNN(Reducer):
    """Removes a row only if neither of its two nearest neighbours shares its class."""

    def _reduce(self, subset: Subset) -> None:
        rows, labels = subset.in_order(), subset.index.rows.label
        nearest = nearest_others(subset.index, rows, ALL_KNN_NEIGHBORS, subset.executor).rows
        subset.keep_only(((nearest != NONE) & (labels[nearest] == labels[:, None])).any(axis=1))


def _left_once_all_are_right(subset: Subset) -> np.ndarray:
    """Make the first removal that mends every wrong row, and return the members after that one."""
    members, labels, k = subset.in_order(), subset.index.rows.label, subset.k
    everyone = np.arange(len(labels))
    found = nearest_rows(subset.index, everyone, members, k + 1, subset.executor)
    voters = found.rows[:, :k].copy()
    is_wrong = winners(labels, voters) != labels
    if not is_wrong.any():
        return members
    # Only one of a wrong row's own voters can mend it.
    for member in np.intersect1d(members, voters[is_wrong][0]):
        without = leave_one_out(found, np.full(len(labels), member)).rows
        if (winners(labels, without) == labels).all():
            subset.keep_only(everyone != member)
            return members[members > member]
    return members[:0]
