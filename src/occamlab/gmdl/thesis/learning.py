"""How GMDL learns: row by row, or a class's columns at a time, with the same result.

``Z`` and ``deviations`` are what ``learn_units`` returns.
"""

import math

import numpy as np

from occamlab.gmdl.compression import WORKSPACE
from occamlab.gmdl.density import add, settle
from occamlab.gmdl.numerics import floor_log2, inlined, kernel
from occamlab.gmdl.prototypes import advance_mean, replace_prior, rotate_in
from occamlab.gmdl.thesis.lengths import describe_tile, feature_costs
from occamlab.gmdl.thesis.model import MOST_WEIGHT, Model, Settings
from occamlab.gmdl.thesis.noise import push_apart
from occamlab.gmdl.thesis.units import learn_units

#: A prototype's prior is renewed once a column's variance has moved by this factor.
_PRIOR_TOLERANCE = 4.0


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
    Z, deviations = learn_units(model.units, X)
    row = np.empty(1, np.int64)
    for r in range(len(X)):
        row[0] = r
        learn_columns(model, settings, Z, deviations, y[r], row, rows_before, 0, X.shape[1])
        learn_prototype(model, Z, deviations, y[r], row)
        if len(predicted) and model.class_rows[predicted[r]]:
            _move_weights(model, settings, Z[r], deviations[r], y[r], predicted[r])


@kernel
def learn_columns(
    model: Model,
    settings: Settings,
    Z: np.ndarray,
    deviations: np.ndarray,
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
                z = Z[r, i]
                if math.isnan(z):
                    continue
                if density.n_values == 1 and settings.sigma > 0:
                    first, unit = density.components[0].mean, _known_or_first(deviations[r, i])
                    place = (rows_before + r) * Z.shape[1] + i
                    z = push_apart(first, z, settings.sigma, unit, model.seed, place)
                add(density, z, settings.forgetting, work)
            settle(density)


@inlined
def _known_or_first(deviation: float) -> float:
    """A column that is still constant will have a deviation of 1 when it first varies."""
    return deviation or 1.0


@kernel
def learn_prototype(
    model: Model, Z: np.ndarray, deviations: np.ndarray, c: int, rows: np.ndarray
) -> None:
    """Count ``rows`` as class ``c``'s, and add them to its prototype if those are kept."""
    if not model.class_means.size:
        model.class_rows[c] += len(rows)
        return
    means, step = model.class_means[c], np.empty(Z.shape[1])
    for r in rows:
        model.class_rows[c] += 1
        count = model.class_rows[c]
        if count == 1 << floor_log2(float(count)):
            _renew_prior(model.class_factors[c], model.class_priors[c], deviations[r])
        for i in range(len(means)):
            z = means[i] if math.isnan(Z[r, i]) else Z[r, i]
            if math.isnan(means[i]):
                means[i], step[i] = z, 0.0
            else:
                means[i], step[i] = advance_mean(means[i], z, count)
        rotate_in(model.class_factors[c], step)


@inlined
def _renew_prior(factor: np.ndarray, prior: np.ndarray, deviations: np.ndarray) -> None:
    """The identity matrix of standardised columns is, in units, their variances."""
    variances, is_stale = np.empty(len(prior)), False
    for i in range(len(prior)):
        variances[i] = _known_or_first(deviations[i]) ** 2
        is_stale |= not 1 / _PRIOR_TOLERANCE < variances[i] / prior[i] < _PRIOR_TOLERANCE
    if is_stale:
        replace_prior(factor, prior, variances)
        for i in range(len(prior)):
            prior[i] = variances[i]


@inlined
def _move_weights(
    model: Model,
    settings: Settings,
    z: np.ndarray,
    deviations: np.ndarray,
    actual: int,
    predicted: int,
) -> None:
    """One step of gradient descent with momentum on the exponents θ."""
    lengths = np.empty((1, len(model.class_rows)))
    describe_tile(model, settings, z.reshape(-1, 1), deviations, lengths)
    total = 0.0
    for length in lengths[0]:
        total += length if length < np.inf else 0.0
    share = lengths[0, predicted] / total if total else 0.0
    step = settings.learning_rate * (1 - share) * ((predicted == actual) - share)

    value, cost = np.empty(1), np.empty(1)
    for i, weight in enumerate(model.weights):
        density, value[0], cost[0] = model.class_densities[predicted, i], z[i], 0.0
        if not math.isnan(z[i]) and deviations[i] and density.n_values:
            feature_costs(density, value, deviations[i], weight, settings.omega, cost)
        velocity = settings.momentum * model.velocities[i] - step * cost[0] * math.log(weight)
        model.velocities[i] = velocity
        model.weights[i] = min(max(weight - velocity, settings.min_weight), MOST_WEIGHT)
