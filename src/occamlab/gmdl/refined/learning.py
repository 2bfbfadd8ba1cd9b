"""How the refined classifier learns a row.

The row is first a *trial*: it is coded, and what depends on errors takes a step. Then it joins the
densities, the means and the memory. All else waits for the next refresh.
"""

import math

import numpy as np

from occamlab.gmdl.compression import WORKSPACE
from occamlab.gmdl.density import add
from occamlab.gmdl.gaussians import Record
from occamlab.gmdl.numerics import bare
from occamlab.gmdl.refined.additive import learn_term, level_term
from occamlab.gmdl.refined.blend import learn_blend
from occamlab.gmdl.refined.densities import settle
from occamlab.gmdl.refined.lengths import NO_TERM, Work, code_row, new_work
from occamlab.gmdl.refined.memory import N_NEIGHBORS, learn_weight, to_pulls
from occamlab.gmdl.refined.model import ADDITIVE, DENSITIES, N_CODES, TREND, Model, Settings

_MOST_MISSES = 100  # In a row. Then feedback is taken to hold mistakes only.


def learn(
    model: Model,
    settings: Settings,
    X: np.ndarray,
    y: np.ndarray,
    predicted: np.ndarray,
    first: Work | None,
) -> int:
    """Learn rows until the memory has no room, and return how many those were.

    ``first`` is the first row's work, if it has been coded already.
    """
    system, spare = np.empty((N_CODES + 1, N_CODES)), np.zeros(1, WORKSPACE)
    work = first or new_work(model)
    return learn_rows(model, settings, X, y, predicted, work, first is not None, system, spare)


@bare
def learn_rows(
    model: Model,
    settings: Settings,
    X: np.ndarray,
    y: np.ndarray,
    predicted: np.ndarray,
    work: Work,
    is_first_coded: bool,
    system: np.ndarray,
    spare: np.ndarray,
) -> int:
    state = model.state[0]
    n_learnt = min(len(y), len(model.labels) - state.n_remembered)
    for r in range(n_learnt):
        c, n = y[r], state.n_remembered
        if r or not is_first_coded:
            code_row(model, settings, X[r : r + 1], work)
        is_fair = not len(predicted) or _is_fair_feedback(state, predicted[r] == c)
        if n and model.class_rows[c]:
            state.has_returned |= model.labels[n - 1] != c
            if state.has_returned and is_fair:  # Rows sorted by class give their labels away.
                _learn_from_errors(model, c, work, system)
        _remember(model, X[r], c, work)
        _add_values(model, X[r], c, work.vector[0], spare[0])
    return n_learnt


@bare
def _is_fair_feedback(state: Record, is_hit: bool) -> bool:
    """Feedback of mistakes only would count against the best codes, and of hits only, for them."""
    state.has_missed |= not is_hit
    state.misses_allowed = _MOST_MISSES if is_hit else max(state.misses_allowed - 1, 0)
    return state.has_missed != 0 and state.misses_allowed > 0


@bare
def _learn_from_errors(model: Model, c: int, work: Work, system: np.ndarray) -> None:
    state, columns = model.state[0], model.columns
    learn_blend(state, work.codes, work.lengths, c, system)
    k = min(N_NEIGHBORS, state.n_remembered)
    neighbors, pulls = work.neighbors[:k], work.radii[:k]
    to_pulls(neighbors, pulls, model.labels, c)
    n_telling = 0
    for j in range(len(columns)):
        n_telling += work.terms[j] != NO_TERM
    errors, trend_errors = work.unlimited[ADDITIVE], work.unlimited[TREND]
    for label in range(len(errors)):
        errors[label] = (label == c) - math.exp(-errors[label])
        trend_errors[label] = ((label == c) - math.exp(-trend_errors[label])) / math.sqrt(n_telling)
    for j in range(len(columns)):
        column, x, term = columns[j], work.point[j, 0], work.terms[j]
        if term != NO_TERM:
            learn_weight(column, x, model.points[j], neighbors, pulls)
            learn_term(model.class_terms, term, column.slot >= 0, x, errors, trend_errors)


@bare
def _remember(model: Model, row: np.ndarray, c: int, work: Work) -> None:
    state = model.state[0]
    n = state.n_remembered
    model.labels[n], model.surprises[n] = c, 1 - math.exp(-work.lengths[c])
    for j in range(len(row)):
        model.rows[n, j], model.points[j, n] = row[j], work.point[j, 0]
    for slot in range(len(model.whitened)):
        model.whitened[slot, n] = work.whitened[0, slot]
    model.class_rows[c] += 1
    state.n_rows += 1
    state.n_remembered += 1


@bare
def _add_values(model: Model, row: np.ndarray, c: int, vector: np.ndarray, spare: Record) -> None:
    """To the class's densities, counts of levels and means."""
    state = model.state[0]
    for j in range(len(row)):
        column, density = model.columns[j], model.class_densities[c, j]
        if math.isnan(row[j]):
            continue
        if column.slot < 0:
            model.class_terms[c, level_term(len(row), row[j])].count += 1
            density.n_values += 1
        elif column.half_unit and state.is_used[DENSITIES]:
            add(density, vector[column.slot], 1.0, spare)
            settle(density, column.spread, state.n_rows)
    counts, means = model.class_counts[c], model.class_means[c]
    for slot in range(len(vector)):
        if not math.isnan(vector[slot]):
            counts[slot] += 1
            means[slot] += (vector[slot] - means[slot]) / counts[slot]
