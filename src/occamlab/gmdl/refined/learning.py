"""How the refined classifier codes a row's label, blends its codes, and learns the row.

What depends on all the rows (scales, covariances and the memory) waits for the next *refresh*.
When that is due depends on the count of rows alone, never on how they were split among calls.
"""

import math

import numpy as np

from occamlab.gmdl.density import WORKSPACE, Record, add
from occamlab.gmdl.numerics import factorise
from occamlab.gmdl.refined import codes, student
from occamlab.gmdl.refined.state import (
    ADDITIVE,
    DENSITIES,
    N_CODES,
    N_NEIGHBORS,
    NEAREST,
    NEIGHBORS,
    PREVIOUS,
    PRIOR,
    RECENT,
    TERMS_PER_COLUMN,
    TREND,
    WHITENED,
    CodedRow,
    RefinedModel,
    RefinedSettings,
    padded,
    to_points,
    to_vectors,
    update_ranges,
    update_ranks,
)
from occamlab.runtime.compilation import no_alloc

_FADING = 0.999  # Of a row's say in the weights, with each later row.
# Toward the first weights: the precisions of a Gaussian prior. Most tables have no drift, and
# there two of its codes would add much noise, so they need more evidence.
_PULLS = np.where(np.isin(np.arange(N_CODES), (RECENT, TREND)), 80.0, 12.0)
_IMPOSSIBLE = 1e3  # In nats: a probability of exactly 0, in a length that stays finite.
_LONGEST_INTERVAL = 512  # In rows, between two refreshes.
_GROWTH, _WIDE_GROWTH = 8, 2  # A refresh is due when the rows have grown by one part in so many.
_ENOUGH_ROWS = 32  # To measure a range by.
_MOST_MISSES = 100  # In a row. Then feedback is taken to hold mistakes only.


@no_alloc
def describe(
    model: RefinedModel,
    settings: RefinedSettings,
    X: np.ndarray,
    lengths: np.ndarray,
    coded: CodedRow,
) -> None:
    """Fill ``lengths``, rows × classes, in bits."""
    class_rows, nats = model.class_rows, coded.lengths
    for r in range(len(X)):
        _code_row(model, settings, X[r : r + 1], coded)
        for c in range(len(nats)):
            lengths[r, c] = nats[c] / math.log(2) if class_rows[c] else np.inf


@no_alloc
def _code_row(
    model: RefinedModel, settings: RefinedSettings, row: np.ndarray, coded: CodedRow
) -> None:
    """Fill ``coded`` for a table of one row."""
    state, columns, by_code = model.state[0], model.columns, coded.codes
    class_rows, terms, is_used = model.class_rows, model.class_terms, state.is_used
    to_vectors(columns, model.level_slots, row, coded.vector)
    to_points(columns, row, coded.vector, coded.point)
    student.whiten(model.pooled_whitener, model.centre, coded.vector, coded.whitened)
    n = state.n_remembered
    labels, distances = model.labels[:n], coded.distances[:n]
    distances[:] = by_code[:] = 0.0
    for c in range(len(class_rows)):
        by_code[PRIOR, c] = by_code[ADDITIVE, c] = -math.log(max(class_rows[c], 1))

    floor = 0.0
    for j in range(len(columns)):
        column, x = columns[j], coded.point[j, 0]
        term = coded.terms[j] = codes.term_of(terms, len(columns), j, column, row[0, j])
        if term == codes.NO_TERM:
            continue
        if is_used[DENSITIES] and column.slot >= 0:
            codes.add_length_of_number(model, j, coded)
        elif is_used[DENSITIES]:
            codes.add_length_of_level(model, j, term, by_code[DENSITIES])
        codes.add_length_of_term(terms, j, column.slot >= 0, coded)
        codes.add_distances(column, x, model.points[j], distances)
        floor += codes.FLOOR * math.exp(column.log_weight)

    floor = floor or 1.0
    k, start = min(N_NEIGHBORS, n), max(n - codes.RECENT_ROWS, 0)
    codes.find_neighbors(distances, floor, coded.neighbors[:k], coded.radii[:k])
    codes.fill_vote_lengths(coded.neighbors[:k], coded.radii[:k], labels, by_code[NEIGHBORS])
    codes.fill_nearest_lengths(distances, labels, floor, by_code[NEAREST])
    codes.fill_nearest_lengths(distances[start:], labels[start:], floor, by_code[RECENT])
    if n:
        by_code[PREVIOUS, labels[-1]] = -1.0
    if is_used[WHITENED]:
        floor = codes.WHITENED_FLOOR * math.sqrt(max(_n_varying(model.pooled_whitener), 1))
        codes.whitened_distances(coded.whitened[0], model.whitened, distances)
        codes.fill_nearest_lengths(distances, labels, floor, by_code[WHITENED])

    student.fill_lengths(model, settings.degrees_of_freedom, coded)
    _limit(state, by_code, class_rows, coded.unlimited)
    _blend(state, by_code, class_rows, coded.lengths)


@no_alloc
def _n_varying(whitener: np.ndarray) -> int:
    count = 0
    for block in range(len(whitener)):
        for i in range(whitener.shape[1]):
            count += whitener[block, i, i] != 0
    return count


@no_alloc
def _limit(
    state: Record, by_code: np.ndarray, class_rows: np.ndarray, unlimited: np.ndarray
) -> None:
    """Sums over many columns are overconfident, so their lengths grow only logarithmically."""
    for code in range(N_CODES):
        if not state.is_used[code]:
            by_code[code] = 0.0
        if DENSITIES <= code <= ADDITIVE or code == TREND:
            _normalise(by_code[code], class_rows)
            for c in range(len(class_rows)):
                unlimited[code, c] = by_code[code, c]
                limited = state.soft_limit * math.log1p(by_code[code, c] / state.soft_limit)
                by_code[code, c] = limited * state.is_used[code]


@no_alloc
def _normalise(lengths: np.ndarray, class_rows: np.ndarray) -> None:
    """Shift lengths, in nats, so that they are a code for the classes that have rows."""
    shortest, total = np.inf, 0.0
    for c in range(len(lengths)):
        if class_rows[c]:
            shortest = min(shortest, lengths[c])
    for c in range(len(lengths)):
        if class_rows[c]:
            total += math.exp(shortest - lengths[c])
    log_total = math.log(total)
    for c in range(len(lengths)):
        lengths[c] = lengths[c] - shortest + log_total if class_rows[c] else _IMPOSSIBLE


@no_alloc
def _blend(state: Record, by_code: np.ndarray, class_rows: np.ndarray, lengths: np.ndarray) -> None:
    """Fill ``lengths`` with the normalised, weighted sum of ``by_code``, codes × classes."""
    for c in range(len(lengths)):
        lengths[c] = 0.0
        for code in range(N_CODES):
            lengths[c] += state.weights[code] * by_code[code, c]
    _normalise(lengths, class_rows)


@no_alloc
def learn_rows(
    model: RefinedModel,
    settings: RefinedSettings,
    X: np.ndarray,
    y: np.ndarray,
    predicted: np.ndarray,
    coded: CodedRow,
    is_first_coded: bool,
    system: np.ndarray,
    spare: np.ndarray,
) -> int:
    """Learn rows until the memory has no room, and return how many those were.

    A row is first a *trial*: it is coded, and what depends on errors takes a step. Then it joins
    the densities, the means and the memory. ``system`` and ``spare`` are working space.
    """
    state = model.state[0]
    n_learnt = min(len(y), len(model.labels) - state.n_remembered)
    for r in range(n_learnt):
        c, n = y[r], state.n_remembered
        if r or not is_first_coded:
            _code_row(model, settings, X[r : r + 1], coded)
        is_fair = not len(predicted) or _is_fair_feedback(state, predicted[r] == c)
        if n and model.class_rows[c]:
            state.has_returned |= model.labels[n - 1] != c
            if state.has_returned and is_fair:  # Rows sorted by class give their labels away.
                _learn_from_errors(model, c, coded, system)
        _remember(model, X[r], c, coded)
        _add_values(model, X[r], c, coded.vector[0], spare[0])
    return n_learnt


@no_alloc
def _is_fair_feedback(state: Record, is_hit: bool) -> bool:
    """Feedback of mistakes only would count against the best codes, and of hits only, for them."""
    state.has_missed |= not is_hit
    state.misses_allowed = _MOST_MISSES if is_hit else max(state.misses_allowed - 1, 0)
    return state.has_missed != 0 and state.misses_allowed > 0


@no_alloc
def _learn_from_errors(model: RefinedModel, c: int, coded: CodedRow, system: np.ndarray) -> None:
    state, columns = model.state[0], model.columns
    _learn_blend(state, coded.codes, coded.lengths, c, system)
    k = min(N_NEIGHBORS, state.n_remembered)
    neighbors, pulls = coded.neighbors[:k], coded.radii[:k]
    codes.to_pulls(neighbors, pulls, model.labels, c)
    n_telling = 0
    for j in range(len(columns)):
        n_telling += coded.terms[j] != codes.NO_TERM
    errors, trend_errors = coded.unlimited[ADDITIVE], coded.unlimited[TREND]
    for label in range(len(errors)):
        errors[label] = (label == c) - math.exp(-errors[label])
        trend_errors[label] = ((label == c) - math.exp(-trend_errors[label])) / math.sqrt(n_telling)
    for j in range(len(columns)):
        if coded.terms[j] != codes.NO_TERM:
            codes.learn_weight(columns[j], coded.point[j, 0], model.points[j], neighbors, pulls)
            codes.learn_term(model.class_terms, j, columns[j].slot >= 0, coded)


@no_alloc
def _learn_blend(
    state: Record, by_code: np.ndarray, lengths: np.ndarray, c: int, system: np.ndarray
) -> None:
    """One online Newton step on the length of the label ``c``. ``by_code`` is used up."""
    matrix, step = system[:N_CODES], system[N_CODES]
    for k in range(N_CODES):
        step[k] = 0.0
        for m in range(k, N_CODES):
            state.curvature[k, m] *= _FADING
    for label in range(len(lengths)):
        probability = math.exp(-lengths[label])
        for k in range(N_CODES):
            step[k] += probability * by_code[k, label]
    for label in range(len(lengths)):
        probability = math.exp(-lengths[label])
        for k in range(N_CODES - 1, -1, -1):
            by_code[k, label] -= step[k]
            for m in range(k, N_CODES):
                state.curvature[k, m] += probability * by_code[k, label] * by_code[m, label]

    for k in range(N_CODES):
        strayed = state.weights[k] - state.first_weights[k]
        step[k] = by_code[k, c] + (1 - _FADING) * _PULLS[k] * strayed
        for m in range(k, N_CODES):
            matrix[k, m] = state.curvature[k, m] + _PULLS[k] * (k == m)
    factorise(matrix)
    for k in range(N_CODES):
        for m in range(k):
            step[k] -= matrix[m, k] * step[m]
        step[k] /= matrix[k, k]
    for k in range(N_CODES - 1, -1, -1):
        for m in range(k + 1, N_CODES):
            step[k] -= matrix[k, m] * step[m]
        step[k] /= matrix[k, k]
        state.weights[k] -= step[k]


@no_alloc
def _remember(model: RefinedModel, row: np.ndarray, c: int, coded: CodedRow) -> None:
    state = model.state[0]
    n = state.n_remembered
    model.labels[n], model.surprises[n] = c, 1 - math.exp(-coded.lengths[c])
    for j in range(len(row)):
        model.rows[n, j], model.points[j, n] = row[j], coded.point[j, 0]
    for slot in range(len(model.whitened)):
        model.whitened[slot, n] = coded.whitened[0, slot]
    model.class_rows[c] += 1
    state.n_rows += 1
    state.n_remembered += 1


@no_alloc
def _add_values(
    model: RefinedModel, row: np.ndarray, c: int, vector: np.ndarray, spare: Record
) -> None:
    """To the class's densities, counts of levels and means."""
    state = model.state[0]
    for j in range(len(row)):
        column, density = model.columns[j], model.class_densities[c, j]
        if math.isnan(row[j]):
            continue
        if column.slot < 0:
            model.class_terms[c, codes.level_term(len(row), row[j])].count += 1
            density.n_values += 1
        elif column.half_unit and state.is_used[DENSITIES]:
            add(density, vector[column.slot], 1.0, spare)
            codes.settle_with_floor(density, column.spread, state.n_rows)
    counts, means = model.class_counts[c], model.class_means[c]
    for slot in range(len(vector)):
        if not math.isnan(vector[slot]):
            counts[slot] += 1
            means[slot] += (vector[slot] - means[slot]) / counts[slot]


def refreshed(model: RefinedModel, settings: RefinedSettings, memory: int) -> RefinedModel:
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
        codes.refresh_densities(
            model.class_densities, columns, rescaled, vectors, labels, n_rows, spare
        )
    if n:
        update_ranks(columns, vectors[:, :n_numeric])

    is_kept = codes.rows_to_keep(labels, model.surprises[:n], memory)
    if not is_kept.all():
        model = student.with_past(model, vectors[~is_kept], labels[~is_kept], weights[~is_kept])
    growth = _GROWTH if len(model.pooled_whitener) == 1 else _WIDE_GROWTH
    interval = min(max(n_rows // growth, 1), _LONGEST_INTERVAL)
    return _remembering(model, is_kept, vectors[is_kept], interval)


def _last_indicator(model: RefinedModel) -> int:
    """The last slot of a level that has been learnt, not just met in a later row of the call."""
    counts = model.class_terms["count"][:, TERMS_PER_COLUMN * len(model.columns) :]
    return int(model.level_slots[counts.any(axis=0)].max(initial=-1))


def _remembering(
    model: RefinedModel, is_kept: np.ndarray, vectors: np.ndarray, interval: int
) -> RefinedModel:
    """The model with those rows in its memory, under the present scales, and room for more."""
    kept = np.flatnonzero(is_kept)
    rows, size, n_columns = model.rows[kept], len(kept) + interval, len(model.columns)
    points, whitened = np.zeros((n_columns, size), np.float32), np.empty(vectors.shape)
    to_points(model.columns, rows, vectors, points)
    student.whiten(model.pooled_whitener, model.centre, vectors, whitened)
    fading = 0.5 ** (interval / codes.SURPRISE_HALF_LIFE)
    model = model._replace(
        rows=padded(rows, size, n_columns),
        labels=padded(model.labels[kept], size),
        surprises=padded(model.surprises[kept] * fading, size),
        points=points,
        whitened=padded(whitened.T.astype(np.float32), vectors.shape[1], size),
        state=model.state.copy(),
    )
    model.state["n_remembered"] = len(kept)
    return model
