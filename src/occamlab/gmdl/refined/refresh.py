"""Bringing up to date what depends on all the rows: scales, covariances and the memory.

When a refresh is due depends on the count of rows alone, never on how they were split among calls.
"""

import numpy as np

from occamlab.gmdl.compression import WORKSPACE
from occamlab.gmdl.refined import student
from occamlab.gmdl.refined.columns import to_points, to_vectors, update_ranges, update_ranks
from occamlab.gmdl.refined.densities import refresh_densities
from occamlab.gmdl.refined.memory import SURPRISE_HALF_LIFE, rows_to_keep
from occamlab.gmdl.refined.model import DENSITIES, TERMS_PER_COLUMN, Model, Settings, padded

LONGEST_INTERVAL = 512
_GROWTH, _WIDE_GROWTH = 8, 2  # The next one is due when the rows have grown by one part in so many.
_ENOUGH_ROWS = 32  # To measure a range by.


def refreshed(model: Model, settings: Settings, memory: int) -> Model:
    """The model after a refresh. The one passed in is used up."""
    state, columns = model.state[0], model.columns
    n, n_rows = int(state["n_remembered"]), int(state["n_rows"])
    rows, labels = model.rows[:n], model.labels[:n]
    n_numeric = int(np.count_nonzero(columns["slot"] >= 0))
    model = student.widened(model, max(n_numeric, _last_indicator(model) + 1, 1))

    rescaled = np.empty(0, np.int64)
    if n:
        # A model from an earlier release has learnt many rows, and remembers none of them.
        is_typical = n >= min(n_rows / 2, max(memory, _ENOUGH_ROWS))
        rescaled = update_ranges(columns, rows, is_typical | (columns["half_unit"] == 0))
        student.forget_slots(model, columns["slot"][rescaled])
        model.class_densities[np.ix_(model.class_rows > 0, rescaled)] = 0
    vectors = np.empty((n, model.class_past_means.shape[1]))
    to_vectors(columns, model.level_slots, rows, vectors)
    weights = student.row_weights(model.whitened[:, :n])
    model = student.reshaped(model, settings.shrinkage, vectors, labels, weights)
    if state["is_used"][DENSITIES]:
        spare = np.zeros(1, WORKSPACE)
        refresh_densities(model.class_densities, columns, rescaled, vectors, labels, n_rows, spare)
    if n:
        update_ranks(columns, vectors[:, :n_numeric])

    is_kept = rows_to_keep(labels, model.surprises[:n], memory)
    if not is_kept.all():
        model = student.with_past(model, vectors[~is_kept], labels[~is_kept], weights[~is_kept])
    growth = _GROWTH if len(model.pooled_whitener) == 1 else _WIDE_GROWTH
    interval = min(max(n_rows // growth, 1), LONGEST_INTERVAL)
    return _remembering(model, is_kept, vectors[is_kept], interval)


def _last_indicator(model: Model) -> int:
    """The last slot of a level that has been learnt, not just met in a later row of the call."""
    counts = model.class_terms["count"][:, TERMS_PER_COLUMN * len(model.columns) :]
    return int(model.level_slots[counts.any(axis=0)].max(initial=-1))


def _remembering(model: Model, is_kept: np.ndarray, vectors: np.ndarray, interval: int) -> Model:
    """The model with those rows in its memory, under the present scales, and room for more."""
    kept = np.flatnonzero(is_kept)
    rows, size, n_columns = model.rows[kept], len(kept) + interval, len(model.columns)
    points, whitened = np.zeros((n_columns, size), np.float32), np.empty(vectors.shape)
    to_points(model.columns, rows, vectors, points)
    student.whiten(model.pooled_whitener, model.centre, vectors, whitened)
    model = model._replace(
        rows=padded(rows, size, n_columns),
        labels=padded(model.labels[kept], size),
        surprises=padded(model.surprises[kept] * 0.5 ** (interval / SURPRISE_HALF_LIFE), size),
        points=points,
        whitened=padded(whitened.T.astype(np.float32), vectors.shape[1], size),
        state=model.state.copy(),
    )
    model.state["n_remembered"] = len(kept)
    return model
