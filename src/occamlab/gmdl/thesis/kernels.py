"""GMDL's compiled code: what it holds, how it learns, and a row's description lengths.

It learns row by row, or a class's columns at a time, with the same result.

Values are learnt in a unit that the column's first two different values fix for good; ``Z`` is
rows in those units. The column's *deviation* in its unit goes on changing, and stands wherever
the thesis has a 1: in the noise, in a value's bits and in the prototypes. A model without units
has a deviation of 1.

A class gets neutral figures for a feature that only other classes have seen, so that its own
features decide. But neutral figures alone would beat every class on a row that lies between
them, so a class that has seen less than half of a row's features gets the worst ones.
"""

import math
from typing import NamedTuple

import numpy as np

from occamlab.gmdl.density import HEADROOM, WORKSPACE, Record, add, bandwidth, read, settle
from occamlab.gmdl.numerics import (
    HUGE,
    add_multiple,
    advance_mean,
    exp2,
    factorise,
    floor_log2,
    rotate_in,
    soft_clip,
    squared_distances,
    steps_from,
)
from occamlab.runtime.compilation import GOLDEN_GAMMA, inline, kernel, no_alloc, scramble
from occamlab.runtime.numba_internals import by_reference

_KEPT_BITS = 24
MOST_WEIGHT = 1 - 1e-9
_LEAST_GAP, _MOST_DRAWS = 2.0, 100  # Of the noise.
_PRIOR_TOLERANCE = 4.0  # A prototype's prior is renewed once a variance has moved by this factor.
_MOST_UNSEEN = 0.5
_MOST_BITS = 1074  # Where a double underflows.
_LOG2_OF_BITS = np.array([-np.inf, *np.log2(np.arange(1, _MOST_BITS + 1))])
_TILE_ROWS = 256
# Costs are multiples of this, so their sum is exact and a tie is a tie in any order of features.
_GRAIN = 2.0**-40

UNIT = np.dtype(
    [
        ("origin", "f8"),  # The first value.
        ("half_step", "f8"),  # From there to the first other value; 0 while the column is constant.
        ("gain", "f8"),  # Units in a step, such that the deviation was 1 at that moment.
        *[("count", "f8"), ("mean", "f8"), ("squares", "f8")],  # Welford's, in units.
    ],
    align=True,
)


class ThesisSettings(NamedTuple):
    sigma: float
    tau: float
    beta: float
    omega: float
    forgetting: float
    learning_rate: float
    momentum: float
    min_weight: float


@by_reference
class ThesisModel(NamedTuple):
    class_rows: np.ndarray
    class_densities: np.ndarray  # classes × features
    class_means: np.ndarray  # classes × features, NaN until seen; empty without prototypes
    class_factors: np.ndarray  # classes × features × features; likewise empty
    class_priors: np.ndarray  # classes × features: what a scatter's diagonal has beyond its rows
    units: np.ndarray  # features; empty without `scale`
    weights: np.ndarray
    velocities: np.ndarray
    seed: int


@no_alloc
def learn_units(units: np.ndarray, X: np.ndarray, Z: np.ndarray, deviations: np.ndarray) -> None:
    """Take rows in. Fill in their values in units, and the columns' deviations after each row.

    Were it to return arrays, a Ctrl-C during the call would come out as a ``SystemError``.
    """
    for r in range(len(X)):
        for i in range(X.shape[1]):
            if len(units):
                Z[r, i], deviations[r, i] = _take_in(units[i], X[r, i]), _deviation(units[i])
            else:
                Z[r, i], deviations[r, i] = soft_clip(X[r, i]), 1.0


@inline
def _take_in(unit: Record, x: float) -> float:
    if math.isnan(x):
        return x
    unit.count += 1
    if unit.count == 1:
        unit.origin = x
    elif unit.half_step == 0:
        unit.half_step = x / 2 - unit.origin / 2
        unit.gain = unit.count / math.sqrt(unit.count - 1)
    z = _in_units(unit, x)
    unit.mean, root = advance_mean(unit.mean, z, unit.count)
    unit.squares += root**2
    return z


@inline
def _in_units(unit: Record, x: float) -> float:
    if unit.half_step == 0:
        return x if math.isnan(x) else 0.0
    return unit.gain * steps_from(unit.origin, unit.half_step, x, _KEPT_BITS)


@inline
def _deviation(unit: Record) -> float:
    """0 while the column is constant."""
    return math.sqrt(unit.squares / unit.count) if unit.half_step else 0.0


@kernel
def learn_rows(
    model: ThesisModel,
    settings: ThesisSettings,
    X: np.ndarray,
    y: np.ndarray,
    predicted: np.ndarray,
    rows_before: int,
) -> None:
    """Learn each row in turn. ``predicted`` is empty, or moves the feature weights."""
    Z, deviations = np.empty(X.shape), np.empty(X.shape)
    learn_units(model.units, X, Z, deviations)
    row = np.empty(1, np.int64)
    for r in range(len(X)):
        row[0] = r
        learn_columns(model, settings, Z, deviations, y[r], row, rows_before, 0, X.shape[1])
        learn_prototype(model, Z, deviations, y[r], row)
        if len(predicted) and model.class_rows[predicted[r]]:
            _move_weights(model, settings, Z[r], deviations[r], y[r], predicted[r])


@kernel
def learn_columns(
    model: ThesisModel,
    settings: ThesisSettings,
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
                    z = _push_apart(first, z, settings.sigma, unit, model.seed, place)
                add(density, z, settings.forgetting, work)
            if density.size:
                settle(density, density.fixed_widening or bandwidth(density))


@kernel
def _push_apart(
    first: float, second: float, sigma: float, unit: float, seed: int, place: int
) -> float:
    """Add Gaussian noise to a density's second value until it lies well away from the first.

    The draws are a hash of the seed and of the value's place in the stream. So they are the same
    in any thread, however the rows are split among calls, and after the model is saved and loaded.
    """
    state = _split_mix(_split_mix(np.uint64(seed)) + np.uint64(place))
    for _ in range(_MOST_DRAWS):
        if abs(second - first) > _LEAST_GAP * unit:
            break
        radius = math.sqrt(-2 * math.log(_uniform(state)))  # Box and Muller's transform.
        state = _split_mix(state)
        second += min(sigma * unit, HUGE) * radius * math.cos(2 * math.pi * _uniform(state))
        state = _split_mix(state)
    return second


@inline
def _split_mix(state: np.uint64) -> np.uint64:
    return scramble(state + GOLDEN_GAMMA)


@inline
def _uniform(state: np.uint64) -> float:
    """A number in (0, 1], from the state's top 53 bits."""
    return (float(state >> np.uint64(11)) + 1) * 2.0**-53


@inline
def _known_or_first(deviation: float) -> float:
    """A column that is still constant will have a deviation of 1 when it first varies."""
    return deviation or 1.0


@kernel
def learn_prototype(
    model: ThesisModel, Z: np.ndarray, deviations: np.ndarray, c: int, rows: np.ndarray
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


@kernel
def _renew_prior(factor: np.ndarray, prior: np.ndarray, deviations: np.ndarray) -> None:
    """The identity matrix of standardised columns is, in units, their variances."""
    variances, is_stale = np.empty(len(prior)), False
    for i in range(len(prior)):
        variances[i] = _known_or_first(deviations[i]) ** 2
        is_stale |= not 1 / _PRIOR_TOLERANCE < variances[i] / prior[i] < _PRIOR_TOLERANCE
    if not is_stale:
        return
    scatter = np.zeros(factor.shape)  # Multiplied out and factorised again, in O(d³).
    for k in range(len(factor)):
        for i in range(k, len(factor)):
            if factor[k, i]:
                add_multiple(scatter[i, i:], factor[k, i], factor[k, i:])
    for i in range(len(factor)):
        scatter[i, i] = max(scatter[i, i] - prior[i], 0.0) + variances[i]
        prior[i] = variances[i]
        for j in range(i, len(factor)):
            factor[i, j] = scatter[i, j]
    factorise(factor)


@kernel
def _move_weights(
    model: ThesisModel,
    settings: ThesisSettings,
    z: np.ndarray,
    deviations: np.ndarray,
    actual: int,
    predicted: int,
) -> None:
    """One step of gradient descent with momentum on the exponents θ."""
    lengths = np.empty((1, len(model.class_rows)))
    _describe_tile(model, settings, z.reshape(-1, 1), deviations, lengths)
    total = 0.0
    for length in lengths[0]:
        total += length if length < np.inf else 0.0
    share = lengths[0, predicted] / total if total else 0.0
    step = settings.learning_rate * (1 - share) * ((predicted == actual) - share)

    value, cost = np.empty(1), np.empty(1)
    for i, weight in enumerate(model.weights):
        density, value[0], cost[0] = model.class_densities[predicted, i], z[i], 0.0
        if not math.isnan(z[i]) and deviations[i] and density.n_values:
            _feature_costs(density, value, deviations[i], weight, settings.omega, cost)
        velocity = settings.momentum * model.velocities[i] - step * cost[0] * math.log(weight)
        model.velocities[i] = velocity
        model.weights[i] = min(max(weight - velocity, settings.min_weight), MOST_WEIGHT)


@kernel
def describe(
    model: ThesisModel, settings: ThesisSettings, X: np.ndarray, lengths: np.ndarray
) -> None:
    """Fill ``lengths``, rows × classes, in bits."""
    units, deviations = model.units, np.empty(X.shape[1])
    for start in range(0, len(X), _TILE_ROWS):
        rows = X[start : start + _TILE_ROWS]
        Z = np.empty((X.shape[1], len(rows)))
        for i in range(X.shape[1]):
            deviations[i] = _deviation(units[i]) if len(units) else 1.0
            for r in range(len(rows)):
                Z[i, r] = _in_units(units[i], rows[r, i]) if len(units) else soft_clip(rows[r, i])
        _describe_tile(model, settings, Z, deviations, lengths[start : start + _TILE_ROWS])


@kernel
def _describe_tile(
    model: ThesisModel,
    settings: ThesisSettings,
    Z: np.ndarray,
    deviations: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """The same for rows in units, as features × rows. A column without deviation is left out."""
    n_rows, n_classes = lengths.shape
    totals, costs = np.zeros((n_classes, n_rows)), np.empty((n_classes, n_rows))
    n_components = np.zeros(n_classes, np.int64)
    unseen = costs[:0]  # Empty until some class turns out to lack a feature.
    for i in range(len(Z)):
        if not deviations[i]:
            continue
        most_components, is_lacking = 0, False
        for c in range(n_classes):
            density = model.class_densities[c, i]
            most_components = max(most_components, density.size)
            if density.size:
                _feature_costs(
                    density, Z[i], deviations[i], model.weights[i], settings.omega, costs[c]
                )
            elif model.class_rows[c]:
                is_lacking = True
        if not most_components:
            continue
        if is_lacking:
            if not unseen.size:
                unseen = _unseen_shares(model, Z, deviations)
            _price_unseen(model.class_densities, i, unseen, costs)
        for c in range(n_classes):
            if model.class_rows[c]:
                n_components[c] += model.class_densities[c, i].size or most_components
                for r in range(n_rows):
                    totals[c, r] += 0.0 if math.isnan(Z[i, r]) else costs[c, r]
    if settings.tau > 0:
        distances = _prototype_distances(model, Z)
        if unseen.size:
            _extend_distances(model.class_rows, unseen, distances)
        _apply_prototype_term(model, settings, distances, totals)
    for c in range(n_classes):
        complexity = floor_log2(1.0 + n_components[c]) if model.class_rows[c] else np.inf
        for r in range(n_rows):
            lengths[r, c] = totals[c, r] + complexity


@inline
def _feature_costs(
    density: Record,
    values: np.ndarray,
    deviation: float,
    weight: float,
    omega: float,
    costs: np.ndarray,
) -> None:
    """Fill ``costs`` with b^θ, where b is a value's length in whole bits."""
    if density.n_values < 2:
        costs[:] = _to_grain(omega**weight)
        return
    read(density, values, costs)
    for r in range(len(values)):
        # ⌈−log₂ p⌉, for the density p of the standardised value.
        bits = min(max(HEADROOM - floor_log2(costs[r] * deviation), 0), _MOST_BITS)
        costs[r] = _to_grain(exp2(weight * _LOG2_OF_BITS[bits]))


@inline
def _to_grain(cost: float) -> float:
    return np.rint(cost / _GRAIN) * _GRAIN


@kernel
def _apply_prototype_term(
    model: ThesisModel, settings: ThesisSettings, distances: np.ndarray, totals: np.ndarray
) -> None:
    """Multiply each total by S^tau, which grows with the distance to the class's prototype."""
    floor = 2.0**settings.beta
    for r in range(distances.shape[1]):
        nearest, farthest = np.inf, 0.0
        for c, n_rows in enumerate(model.class_rows):
            if n_rows:
                nearest, farthest = min(nearest, distances[c, r]), max(farthest, distances[c, r])
        span = farthest - nearest
        for c, n_rows in enumerate(model.class_rows):
            if n_rows:
                rescaled = (distances[c, r] - nearest) / span if span > 0 else 0.0
                totals[c, r] *= (1 - math.log2(1 - rescaled + floor)) ** settings.tau


@kernel
def _prototype_distances(model: ThesisModel, Z: np.ndarray) -> np.ndarray:
    """Mahalanobis distances, classes × rows. What is missing counts as the class's mean."""
    distances = np.empty((len(model.class_rows), Z.shape[1]))
    differences = np.empty(Z.shape)
    for c, n_rows in enumerate(model.class_rows):
        for i, mean in enumerate(model.class_means[c]):
            for r in range(Z.shape[1]):
                difference = Z[i, r] - mean
                differences[i, r] = 0.0 if math.isnan(difference) else difference
        for r, square in enumerate(squared_distances(model.class_factors[c], differences)):
            distances[c, r] = math.sqrt(n_rows * square)
    return distances


@kernel
def _unseen_shares(model: ThesisModel, Z: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """The share of each row's usable values whose feature a class never saw: classes × rows."""
    densities, n_rows = model.class_densities, Z.shape[1]
    shares, n_usable = np.zeros((len(densities), n_rows)), np.zeros(n_rows)
    for i in range(len(Z)):
        is_seen = False
        for c in range(len(densities)):
            is_seen |= densities[c, i].n_values > 0
        for r in range(n_rows):
            if is_seen and deviations[i] and not math.isnan(Z[i, r]):
                n_usable[r] += 1
                for c in range(len(densities)):
                    shares[c, r] += densities[c, i].n_values == 0
    for c in range(len(densities)):
        for r in range(n_rows):
            shares[c, r] /= max(n_usable[r], 1)
    return shares


@kernel
def _price_unseen(densities: np.ndarray, i: int, shares: np.ndarray, costs: np.ndarray) -> None:
    """Complete a feature's ``costs``: neutral is the cost under the other classes' even mixture."""
    for r in range(costs.shape[1]):
        least, most, odds, n_seen = np.inf, 0.0, 0.0, 0
        for c in range(len(costs)):
            if densities[c, i].n_values:
                least, most = min(least, costs[c, r]), max(most, costs[c, r])
        for c in range(len(costs)):
            if densities[c, i].n_values:
                odds += 2.0 ** (least - costs[c, r])
                n_seen += 1
        neutral = least - math.log2(odds / n_seen)
        for c in range(len(costs)):
            if not densities[c, i].n_values:
                costs[c, r] = most if shares[c, r] > _MOST_UNSEEN else neutral


@kernel
def _extend_distances(class_rows: np.ndarray, shares: np.ndarray, distances: np.ndarray) -> None:
    """Neutral is as far, feature for feature, as the nearest class that has seen them all."""
    for r in range(distances.shape[1]):
        nearest, farthest = np.inf, 0.0
        for c in range(len(class_rows)):
            if class_rows[c] and shares[c, r] <= _MOST_UNSEEN:
                farthest = max(farthest, distances[c, r])
                if not shares[c, r]:
                    nearest = min(nearest, distances[c, r])
        for c in range(len(class_rows)):
            if shares[c, r] > _MOST_UNSEEN:
                distances[c, r] = farthest
            elif shares[c, r] and nearest < np.inf:
                distances[c, r] = math.sqrt(distances[c, r] ** 2 + shares[c, r] * nearest**2)
