"""The Student-t codes: the classes' means and covariances, and a vector's length under them.

A *whitener* is the inverse of a covariance's Cholesky factor, in blocks. Its row for a slot is
what one unit there adds to the whitened vector, and is zero if the slot is constant.
"""

import math

import numpy as np

from occamlab.gmdl.density import NO_VARIANCE
from occamlab.gmdl.numerics import add_multiple, factorise
from occamlab.gmdl.refined.state import POOLED, PROTOTYPE, CodedRow, RefinedModel, padded
from occamlab.runtime.compilation import dot, no_alloc

#: Covariance is kept within blocks of so many slots, so that the cost is linear in the columns.
BLOCK = 128
_DIAGONAL_ROWS = 10.0  # The pooled covariance is shrunk toward its diagonal, as if by so many rows.
_LEAST_SPREAD = 0.01  # As a share of the variance over all classes.
_LEAST_WIDE_ROWS = 16  # With several blocks, a smaller class has the pooled covariance as its own.
_LANES = 16
_USUAL_SIZE = 2.0  # In squares of the median. A larger row counts for less.


def widened(model: RefinedModel, n_slots: int) -> RefinedModel:
    """The model with room in its past moments for so many slots, in whole blocks."""
    n_classes, n_blocks, width, _ = model.class_past_scatters.shape
    if n_slots <= n_blocks * width:
        return model
    width = min(n_slots, BLOCK)
    n_blocks = -(-n_slots // width)
    return model._replace(
        class_past_counts=padded(model.class_past_counts, n_classes, n_blocks * width),
        class_past_means=padded(model.class_past_means, n_classes, n_blocks * width),
        class_past_scatters=padded(model.class_past_scatters, n_classes, n_blocks, width, width),
    )


def forget_slots(model: RefinedModel, slots: np.ndarray) -> None:
    """Make them count as missing in the rows that have left the memory."""
    blocks, places = np.divmod(slots, model.class_past_scatters.shape[2])
    model.class_past_counts[:, slots] = model.class_past_means[:, slots] = 0
    model.class_past_scatters[:, blocks, places] = 0
    model.class_past_scatters[:, blocks, :, places] = 0


def row_weights(whitened: np.ndarray) -> np.ndarray:
    """As in fitting a Student-t, far rows count for less.

    Size is a sum of magnitudes. With squares, one rare indicator would make its row far, and the
    indicator's variance would shrink to nothing.
    """
    squares = np.abs(whitened).sum(axis=0, dtype=np.float64) ** 2
    usual = _USUAL_SIZE * np.median(squares) if len(squares) else 0
    return usual / np.maximum(squares, usual) if usual > 0 else np.ones(len(squares))


@no_alloc
def _add_moments(
    counts: np.ndarray,
    means: np.ndarray,
    scatters: np.ndarray,
    vectors: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    deviation: np.ndarray,
) -> None:
    """Welford's step for each weighted vector. A missing value stands at its class's mean."""
    width = scatters.shape[2]
    for r in range(len(labels)):
        c = labels[r]
        for slot in range(len(deviation)):
            deviation[slot] = 0.0
            if not math.isnan(vectors[r, slot]):
                counts[c, slot] += weights[r]
                step, share = vectors[r, slot] - means[c, slot], weights[r] / counts[c, slot]
                means[c, slot] += share * step
                deviation[slot] = step * math.sqrt(weights[r] * (1 - share))
        for block in range(scatters.shape[1]):
            part = deviation[block * width : (block + 1) * width]
            for k in range(width):
                add_multiple(scatters[c, block, k, k:], part[k], part[k:])


def with_past(
    model: RefinedModel, vectors: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> RefinedModel:
    """The model with these rows added to a copy of its past moments."""
    counts, means = model.class_past_counts.copy(), model.class_past_means.copy()
    scatters = model.class_past_scatters.copy()
    _add_moments(counts, means, scatters, vectors, labels, weights, np.empty(vectors.shape[1]))
    return model._replace(
        class_past_counts=counts, class_past_means=means, class_past_scatters=scatters
    )


def reshaped(
    model: RefinedModel,
    shrinkage: float,
    vectors: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
) -> RefinedModel:
    """The model with the means and covariances of its past and these rows together."""
    whole = with_past(model, vectors, labels, weights)
    counts, means = whole.class_past_counts, whole.class_past_means
    matrices = whole.class_past_scatters
    seen = np.flatnonzero(model.class_rows)
    diagonals = np.einsum("cbii->cbi", matrices)  # A view.
    within = diagonals[seen].sum(axis=0).ravel()
    centre, variance, spread = _column_moments(counts[seen], means[seen], within)
    columns, is_numeric = model.columns, model.columns["slot"] >= 0
    for name, values in (("mean", centre), ("variance", variance), ("spread", spread)):
        columns[name][is_numeric] = values[columns["slot"][is_numeric]]

    # Missing values stood at the mean, and would otherwise make their class look narrow.
    n_rows = counts.max(axis=1)
    n_missing = np.maximum(n_rows[:, None] - np.maximum(counts, 1), 0)
    diagonals += (n_missing * spread).reshape(diagonals.shape)
    freedom = np.maximum(n_rows - 1, 0)
    spread = spread.reshape(diagonals.shape[1:])
    pooled = sum((matrices[c] for c in seen), np.zeros(matrices.shape[1:]))
    np.einsum("bii->bi", pooled)[:] += np.where(spread > 0, _DIAGONAL_ROWS * spread, 1)
    pooled /= freedom[seen].sum() + _DIAGONAL_ROWS
    log_dets = np.zeros(len(counts))
    has_whitener = model.class_rows >= (1 if len(pooled) == 1 else _LEAST_WIDE_ROWS)
    for c in np.flatnonzero(has_whitener):
        matrices[c] = (matrices[c] + shrinkage * pooled) / (freedom[c] + shrinkage)
        log_dets[c] = _to_whitener(matrices[c], spread)
    model.state["pooled_log_det"] = _to_whitener(pooled, spread)
    return model._replace(
        centre=centre,
        pooled_whitener=pooled,
        class_counts=counts,
        class_means=means,
        class_whiteners=matrices,
        class_log_dets=log_dets,
        class_has_whitener=has_whitener,
    )


def _column_moments(
    counts: np.ndarray, means: np.ndarray, within: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each slot's mean, variance and spread. In the spread, the variance counts as one more row."""
    total = counts.sum(axis=0)
    centre = (counts * means).sum(axis=0) / np.where(total > 0, total, 1)
    variance = (within + (counts * (means - centre) ** 2).sum(axis=0)) / np.maximum(total, 1)
    spread = (within + variance) / (np.maximum(counts - 1, 0).sum(axis=0) + 1)
    return centre, variance, np.where(variance > NO_VARIANCE, spread + _LEAST_SPREAD * variance, 0)


@no_alloc
def _to_whitener(blocks: np.ndarray, spread: np.ndarray) -> float:
    """Turn a covariance into its whitener, in place, and return its log determinant."""
    log_det, width = 0.0, blocks.shape[1]
    for block in range(len(blocks)):
        matrix = blocks[block]
        factorise(matrix)
        for i in range(width - 1, -1, -1):
            scale = 1 / matrix[i, i] if spread[block, i] else 0.0
            log_det += 2 * math.log(matrix[i, i]) if scale else 0.0
            for k in range(width - 1, i, -1):  # The rows below are inverted already.
                multiple, matrix[i, k] = -scale * matrix[i, k], 0.0
                add_multiple(matrix[i, k:], multiple, matrix[k, k:])
            matrix[i, i] = scale
    return log_det


@no_alloc
def whiten(
    whitener: np.ndarray, centre: np.ndarray, vectors: np.ndarray, whitened: np.ndarray
) -> None:
    """Fill ``whitened``, rows × slots. A missing value stands at the centre."""
    width = whitener.shape[1]
    for r in range(len(vectors)):
        for block in range(len(whitener)):
            start = block * width
            out = whitened[r, start : start + width]
            out[:] = 0.0
            for i in range(width):
                step = vectors[r, start + i] - centre[start + i]
                if not math.isnan(step):
                    first = i & -_LANES  # The row is zero before i.
                    add_multiple(out[first:], step, whitener[block, i, first:])


@no_alloc
def fill_lengths(model: RefinedModel, tails: float, coded: CodedRow) -> None:
    """The row's length under each class's mean, with the pooled covariance and with its own."""
    state, mean = model.state[0], coded.spare[0]
    for c in range(len(model.class_rows)):
        if not (model.class_rows[c] and (state.is_used[PROTOTYPE] or state.is_used[POOLED])):
            continue
        for slot in range(len(mean)):
            is_known = model.class_counts[c, slot] > 0
            mean[slot] = model.class_means[c, slot] if is_known else model.centre[slot]
        scale = 1 + 1 / model.class_rows[c]  # The mean is uncertain too.
        length = _length(model.pooled_whitener, state.pooled_log_det, scale, tails, coded)
        coded.codes[POOLED, c] = length
        if model.class_has_whitener[c] and state.is_used[PROTOTYPE]:
            length = _length(model.class_whiteners[c], model.class_log_dets[c], scale, tails, coded)
        coded.codes[PROTOTYPE, c] = length


@no_alloc
def _length(
    whitener: np.ndarray, log_det: float, scale: float, tails: float, coded: CodedRow
) -> float:
    """The row's length about the mean in ``coded.spare[0]``, less what every class pays alike.

    Missing values are marginalised exactly, by projecting out their axes.
    """
    whiten(whitener, coded.spare[0], coded.vector, coded.spare[1:])
    vector, whitened, axes = coded.vector[0], coded.spare[1], coded.axes
    width, distance, dimensions = whitener.shape[1], 0.0, 0
    for block in range(len(whitener)):
        part, n_missing = whitened[block * width : (block + 1) * width], 0
        for i in range(width):
            if whitener[block, i, i] == 0:
                continue
            if not math.isnan(vector[block * width + i]):
                dimensions += 1
                continue
            axis = axes[n_missing]
            for k in range(width):
                axis[k] = whitener[block, i, k]
            for earlier in range(n_missing):
                _project_out(axis, axes[earlier])
            log_det += math.log(dot(axis, axis))
            _project_out(part, axis)
            n_missing += 1
        distance += dot(part, part)
    log_det += dimensions * math.log(scale)
    return (log_det + (tails + dimensions) * math.log1p(distance / (scale * tails))) / 2


@no_alloc
def _project_out(vector: np.ndarray, direction: np.ndarray) -> None:
    add_multiple(vector, -dot(vector, direction) / dot(direction, direction), direction)
