"""Every code's length for a row's label, and the description length that blends them."""

import math
from typing import NamedTuple

import numpy as np

from occamlab.gmdl.gaussians import Record
from occamlab.gmdl.numerics import bare
from occamlab.gmdl.refined import memory
from occamlab.gmdl.refined.additive import charge_term, level_term, slope_term
from occamlab.gmdl.refined.blend import blend, normalise
from occamlab.gmdl.refined.columns import to_points, to_vectors
from occamlab.gmdl.refined.densities import charge_level, charge_number
from occamlab.gmdl.refined.model import (
    ADDITIVE,
    DENSITIES,
    N_CODES,
    NEAREST,
    NEIGHBORS,
    POOLED,
    PREVIOUS,
    PRIOR,
    PROTOTYPE,
    RECENT,
    TREND,
    WHITENED,
    Model,
    Settings,
)
from occamlab.gmdl.refined.student import student_length, whiten
from occamlab.runtime.references import by_reference

NO_TERM = -1


@by_reference
class Work(NamedTuple):
    """What is worked out about one row. Learning goes on from there."""

    vector: np.ndarray  # 1 × slots
    point: np.ndarray  # columns × 1
    whitened: np.ndarray  # 1 × slots
    terms: np.ndarray  # For each column, its slope or its level; NO_TERM if it tells nothing.
    distances: np.ndarray
    neighbors: np.ndarray
    radii: np.ndarray
    codes: np.ndarray  # codes × classes, in nats
    unlimited: np.ndarray  # The same before the soft limit.
    lengths: np.ndarray  # The blend's, in nats.
    spare: np.ndarray  # 2 × slots
    axes: np.ndarray


def new_work(model: Model) -> Work:
    (n_classes, n_slots), (n_columns, n_rows) = model.class_means.shape, model.points.shape
    return Work(
        np.empty((1, n_slots)),
        np.empty((n_columns, 1), np.float32),
        np.empty((1, n_slots)),
        np.empty(n_columns, np.int64),
        np.empty(n_rows, np.float32),
        np.empty(memory.N_NEIGHBORS, np.int64),
        np.empty(memory.N_NEIGHBORS),
        np.empty((N_CODES, n_classes)),
        np.empty((N_CODES, n_classes)),
        np.empty(n_classes),
        np.empty((2, n_slots)),
        np.empty(model.pooled_whitener.shape[1:]),
    )


@bare
def describe(
    model: Model, settings: Settings, X: np.ndarray, lengths: np.ndarray, work: Work
) -> None:
    """Fill ``lengths``, rows × classes, in bits."""
    class_rows, nats = model.class_rows, work.lengths
    for r in range(len(X)):
        code_row(model, settings, X[r : r + 1], work)
        for c in range(len(nats)):
            lengths[r, c] = nats[c] / math.log(2) if class_rows[c] else np.inf


@bare
def code_row(model: Model, settings: Settings, row: np.ndarray, work: Work) -> None:
    """Fill ``work`` for a table of one row."""
    state, columns, codes = model.state[0], model.columns, work.codes
    class_rows, terms, is_used = model.class_rows, model.class_terms, state.is_used
    to_vectors(columns, model.level_slots, row, work.vector)
    to_points(columns, row, work.vector, work.point)
    whiten(model.pooled_whitener, model.centre, work.vector, work.whitened)
    n = state.n_remembered
    labels, distances = model.labels[:n], work.distances[:n]
    for i in range(n):
        distances[i] = 0.0
    for c in range(len(class_rows)):
        for code in range(N_CODES):
            codes[code, c] = 0.0
        codes[PRIOR, c] = codes[ADDITIVE, c] = -math.log(max(class_rows[c], 1))

    floor = 0.0
    for j in range(len(columns)):
        column, x = columns[j], work.point[j, 0]
        term = work.terms[j] = _term_of(terms, len(columns), j, column, row[0, j])
        if term == NO_TERM:
            continue
        if is_used[DENSITIES] and column.slot >= 0:
            value = work.vector[0, column.slot : column.slot + 1]
            charge_number(model.class_densities, j, column, value, codes[DENSITIES], work.spare[0])
        elif is_used[DENSITIES]:
            charge_level(model.class_densities, j, terms, term, codes[DENSITIES])
        charge_term(terms, term, column.slot >= 0, x, codes[ADDITIVE], codes[TREND])
        memory.add_distances(column, x, model.points[j], distances)
        floor += memory.FLOOR * math.exp(column.log_weight)

    floor = floor or 1.0
    k, start = min(memory.N_NEIGHBORS, n), max(n - memory.RECENT_ROWS, 0)
    memory.find_neighbors(distances, floor, work.neighbors[:k], work.radii[:k])
    memory.charge_neighbors(work.neighbors[:k], work.radii[:k], labels, codes[NEIGHBORS])
    memory.charge_nearest(distances, labels, floor, codes[NEAREST])
    memory.charge_nearest(distances[start:], labels[start:], floor, codes[RECENT])
    if n:
        codes[PREVIOUS, labels[-1]] = -1.0
    if is_used[WHITENED]:
        floor = memory.WHITENED_FLOOR * math.sqrt(max(_n_varying(model.pooled_whitener), 1))
        memory.whitened_distances(work.whitened[0], model.whitened, distances)
        memory.charge_nearest(distances, labels, floor, codes[WHITENED])

    _charge_students(model, settings.degrees_of_freedom, work)
    _limit(state, codes, class_rows, work.unlimited)
    blend(state, codes, class_rows, work.lengths)


@bare
def _charge_students(model: Model, tails: float, work: Work) -> None:
    state, vector, mean, deviation = model.state[0], work.vector, work.spare[0], work.spare[1:]
    for c in range(len(model.class_rows)):
        if not (model.class_rows[c] and (state.is_used[PROTOTYPE] or state.is_used[POOLED])):
            continue
        for slot in range(len(mean)):
            is_known = model.class_counts[c, slot] > 0
            mean[slot] = model.class_means[c, slot] if is_known else model.centre[slot]
        scale = 1 + 1 / model.class_rows[c]  # The mean is uncertain too.
        whitener, log_det = model.pooled_whitener, state.pooled_log_det
        whiten(whitener, mean, vector, deviation)
        length = student_length(whitener, log_det, vector[0], deviation[0], scale, tails, work.axes)
        work.codes[POOLED, c] = length
        if model.class_has_whitener[c] and state.is_used[PROTOTYPE]:
            whitener, log_det = model.class_whiteners[c], model.class_log_dets[c]
            whiten(whitener, mean, vector, deviation)
            length = student_length(
                whitener, log_det, vector[0], deviation[0], scale, tails, work.axes
            )
        work.codes[PROTOTYPE, c] = length


@bare
def _term_of(terms: np.ndarray, n_columns: int, j: int, column: Record, x: float) -> int:
    """A missing value, a constant column and a level that no learnt row had tell nothing."""
    if math.isnan(x):
        return NO_TERM
    if column.slot >= 0:
        return slope_term(j) if column.spread else NO_TERM
    term = level_term(n_columns, x)
    for c in range(len(terms)):
        if terms[c, term].count:
            return term
    return NO_TERM


@bare
def _n_varying(whitener: np.ndarray) -> int:
    count = 0
    for block in range(len(whitener)):
        for i in range(whitener.shape[1]):
            count += whitener[block, i, i] != 0
    return count


@bare
def _limit(state: Record, codes: np.ndarray, class_rows: np.ndarray, unlimited: np.ndarray) -> None:
    """Sums over many columns are overconfident, so their lengths grow only logarithmically."""
    for code in range(N_CODES):
        if not state.is_used[code]:
            for c in range(len(class_rows)):
                codes[code, c] = 0.0
        if DENSITIES <= code <= ADDITIVE or code == TREND:
            normalise(codes[code], class_rows)
            for c in range(len(class_rows)):
                unlimited[code, c] = codes[code, c]
                limited = state.soft_limit * math.log1p(codes[code, c] / state.soft_limit)
                codes[code, c] = limited * state.is_used[code]
