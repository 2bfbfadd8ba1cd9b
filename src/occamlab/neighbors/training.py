"""A training set with its fitted distance: where a user's table meets the compiled code."""

from dataclasses import dataclass

import numpy as np

from occamlab.inputs.encoding import Encoding, fit_directions, fit_encoding
from occamlab.inputs.parameters import check_choice
from occamlab.inputs.tables import Table
from occamlab.neighbors.executor import Executor
from occamlab.neighbors.index import Index, build_index, with_radii
from occamlab.neighbors.metric import METRICS, fit_chords, fit_euclidean, fit_hvdm
from occamlab.neighbors.nearest import Queries, new_queries, stored_queries
from occamlab.neighbors.queries import enemy_distances

#: HVDM learns nothing from a value seen once, or an id column would give the label away.
FEWEST_FOR_CLASS_SHARES = 2


@dataclass(frozen=True)
class Training:
    """Row i of ``index`` is row ``order[i]`` of the table."""

    encoding: Encoding
    index: Index
    order: np.ndarray
    is_adaptive: bool

    def index_of(self, positions: np.ndarray) -> Index:
        """An index of these rows of the table alone, under the same distance and order."""
        index = self.index
        rows = np.repeat(
            np.arange(len(self.order)),
            np.bincount(positions, minlength=len(self.order))[self.order],
        )
        uniques = index.rows.unique[rows]
        return build_index(
            index.metric,
            index.uniques.values[uniques],
            index.uniques.label[uniques],
            index.uniques.radius[uniques],
        )

    def index_of_new(self, table: Table, labels: np.ndarray, executor: Executor) -> Index:
        """An index of other rows than the table's, under the same distance."""
        index, values = self.index, self.encoding.rows(table)
        radii = np.full(len(values), index.metric.one)
        if self.is_adaptive:
            euclidean = with_radii(index, np.full(len(index.uniques.label), index.metric.one))
            radii = _adaptive_radii(euclidean, new_queries(euclidean, values), labels, executor)
        return build_index(index.metric, values, labels, radii)


def fit_training(
    table: Table,
    nominal: list[int],
    labels: np.ndarray,
    order: np.ndarray,
    executor: Executor,
    *,
    metric: str,
    scale: bool,
) -> Training:
    check_choice("metric", metric, METRICS)
    check_choice("scale", scale, (True, False))
    if metric == "hvdm":
        encoding, values = fit_encoding(table, nominal, fewest=FEWEST_FOR_CLASS_SHARES)
        fitted = fit_hvdm(encoding, values, labels)
    elif metric == "cosine":
        encoding, values = fit_directions(table, nominal, scale=scale)
        fitted = fit_chords(values.shape[1])
    else:
        encoding, values = fit_encoding(table, nominal)
        fitted = fit_euclidean(encoding, values, scale=scale)
    radii = np.full(len(order), fitted.one)
    index = build_index(fitted, values, labels, radii, order)
    if metric == "adaptive":
        radii = _adaptive_radii(index, stored_queries(index), index.uniques.label, executor)
        index = with_radii(index, radii)
    return Training(encoding, index, order, metric == "adaptive")


def _adaptive_radii(
    euclidean: Index, queries: Queries, labels: np.ndarray, executor: Executor
) -> np.ndarray:
    """The length to the nearest enemy at a positive distance, or that of 1 if there is none."""
    distances = enemy_distances(euclidean, queries, labels, executor, beyond=0.0)
    return np.where(np.isinf(distances), 1.0, distances) * euclidean.metric.one
