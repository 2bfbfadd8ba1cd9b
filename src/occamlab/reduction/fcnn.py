"""FCNN: grow a subset that classifies every training row, many rows at a time."""

import numpy as np

from occamlab.inputs.levels import UNKNOWN
from occamlab.neighbors.index import Index
from occamlab.neighbors.queries import nearest_members
from occamlab.neighbors.selection import nearest_rows, selection
from occamlab.neighbors.uniques import NONE
from occamlab.reduction.single import OneNeighborReducer
from occamlab.reduction.subset import Subset


class FCNN(OneNeighborReducer):
    """Fast condensed nearest neighbour, the first variant (Angiulli 2007).

    Starts with the most central row of each class. Every other row belongs to its nearest kept
    row. For each kept row, the nearest of its rows with another label joins, until none has any.

    References
    ----------
    F. Angiulli, "Fast nearest neighbor condensation for large data sets classification", IEEE
    Transactions on Knowledge and Data Engineering 19, 2007.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import FCNN
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = FCNN().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 25)
    """

    def _reduce(self, subset: Subset) -> None:
        index, labels = subset.index, subset.index.rows.label
        is_kept = np.zeros(len(labels), bool)
        owner, distance = np.full(len(labels), NONE), np.full(len(labels), np.inf)
        joining = np.array([_central_row(subset, label) for label in np.unique(labels)])
        for _ in subset.executor.steps("adding"):
            is_kept[joining] = True
            others = np.flatnonzero(~is_kept)
            found = nearest_rows(index, others, joining, 1, subset.executor.quiet)
            moves = (found.distances[:, 0] < distance[others]) | (owner[others] == NONE)
            owner[others[moves]] = found.rows[moves, 0]
            distance[others[moves]] = found.distances[moves, 0]
            wrong = others[labels[owner[others]] != labels[others]]
            if not len(wrong):
                break
            nearest_first = wrong[np.lexsort((-wrong, distance[wrong]))]
            joining = nearest_first[np.unique(owner[nearest_first], return_index=True)[1]]
        subset.keep_only(is_kept)


def _central_row(subset: Subset, label: int) -> int:
    rows = np.flatnonzero(subset.index.rows.label == label)
    centre = _centre(subset.index, rows)
    found = nearest_members(selection(subset.index, rows), centre[None], 1, subset.executor.quiet)
    return found.rows[0, 0]


def _centre(index: Index, rows: np.ndarray) -> np.ndarray:
    """Each column's mean over the known values; if nominal, the first of its commonest values."""
    values = index.uniques.values[index.rows.unique[rows]]
    is_known = ~np.isnan(values)
    scale = 2.0 ** len(rows).bit_length()  # It keeps the sum in range, and changes no digit.
    counts = np.where(is_known.any(axis=0), is_known.sum(axis=0), np.nan)
    centre = np.nansum(values / scale, axis=0) / counts * scale
    for column in np.flatnonzero(index.metric.nominal & is_known.any(axis=0)):
        codes = values[is_known[:, column], column].astype(np.intp)
        # The values that HVDM has seen only once share a code.
        times_seen = np.where(codes == UNKNOWN, 1, np.bincount(codes)[codes])
        centre[column] = codes[times_seen.argmax()]
    return centre
