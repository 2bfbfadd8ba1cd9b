"""How GMDL learns: row by row, or a class's columns at a time, with the same result."""

import math
from typing import Any

import numpy as np

from occamlab.gmdl.compression import WORKSPACE
from occamlab.gmdl.density import add, known_to_all, settle
from occamlab.gmdl.gaussians import Record
from occamlab.gmdl.numerics import inlined, kernel, tame
from occamlab.gmdl.prototypes import advance_mean, rotate_in
from occamlab.gmdl.thesis.lengths import describe, feature_costs
from occamlab.gmdl.thesis.model import MOST_WEIGHT, Model, Settings
from occamlab.gmdl.thesis.noise import push_apart


@kernel
def learn_rows(
    model: Model,
    settings: Settings,
    X: np.ndarray,
    y: np.ndarray,
    predicted: np.ndarray,
    rows_before: int,
) -> None:
    """Learn each row in turn. ``predicted`` is empty, or moves the feature weights."""
    row = np.empty(1, np.int64)
    first_column: Any = np.int64(0)  # A literal 0 would compile `learn_columns` a second time.
    for r in range(len(X)):
        row[0] = r
        learn_columns(model, settings, X, y[r], row, rows_before, first_column, X.shape[1])
        learn_prototype(model, X, y[r], row)
        if len(predicted) and model.class_rows[predicted[r]]:
            _move_weights(model, settings, X[r : r + 1], y[r], predicted[r])


@kernel
def learn_columns(
    model: Model,
    settings: Settings,
    X: np.ndarray,
    c: int,
    rows: np.ndarray,
    rows_before: int,
    first_column: int,
    end_column: int,
) -> None:
    """Add some columns of ``rows``, which are all of class ``c``, to their densities."""
    for work in np.zeros(1, WORKSPACE):  # The loop keeps the array alive; a record does not.
        for i in range(first_column, end_column):
            density = model.class_densities[c, i]
            for r in rows:
                place = (rows_before + r) * X.shape[1] + i
                _learn_value(density, tame(X[r, i]), settings, model.seed, place, work)
            settle(density)


@inlined
def _learn_value(
    density: Record, x: float, settings: Settings, seed: int, place: int, work: Record
) -> None:
    if math.isnan(x):
        return
    if density.n_values == 1 and settings.sigma > 0:
        x = push_apart(density.components[0].mean, x, settings.sigma, seed, place)
    add(density, x, settings.forgetting, work)


@kernel
def learn_prototype(model: Model, X: np.ndarray, c: int, rows: np.ndarray) -> None:
    """Count ``rows`` as class ``c``'s, and add them to its prototype if those are kept."""
    if not model.class_means.size:
        model.class_rows[c] += len(rows)
        return
    means, deviation = model.class_means[c], np.empty(X.shape[1])
    for r in rows:
        model.class_rows[c] += 1
        for i in range(len(means)):
            x = means[i] if math.isnan(X[r, i]) else tame(X[r, i])
            if math.isnan(means[i]):
                means[i], deviation[i] = x, 0.0
            else:
                means[i], deviation[i] = advance_mean(means[i], x, model.class_rows[c])
        rotate_in(model.class_factors[c], deviation)


@inlined
def _move_weights(
    model: Model, settings: Settings, row: np.ndarray, actual: int, predicted: int
) -> None:
    """One step of gradient descent with momentum on the exponents θ."""
    lengths = np.empty((1, len(model.class_rows)))
    describe(model, settings, row, lengths)
    total = 0.0
    for length in lengths[0]:
        total += length if length < np.inf else 0.0
    share = lengths[0, predicted] / total if total else 0.0
    step = settings.learning_rate * (1 - share) * ((predicted == actual) - share)

    value, cost = np.empty(1), np.empty(1)
    for i, weight in enumerate(model.weights):
        value[0], cost[0] = tame(row[0, i]), 0.0
        if not math.isnan(value[0]) and known_to_all(model.class_densities, model.class_rows, i):
            feature_costs(model.class_densities[predicted, i], value, weight, settings.omega, cost)
        velocity = settings.momentum * model.velocities[i] - step * cost[0] * math.log(weight)
        model.velocities[i] = velocity
        model.weights[i] = min(max(weight - velocity, settings.min_weight), MOST_WEIGHT)
