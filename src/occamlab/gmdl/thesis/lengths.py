"""GMDL's description length of each row under each class."""

import math

import numpy as np

from occamlab.gmdl.density import HEADROOM, read
from occamlab.gmdl.gaussians import Record
from occamlab.gmdl.numerics import exp2, floor_log2, inlined, kernel
from occamlab.gmdl.prototypes import squared_distances
from occamlab.gmdl.thesis.model import Model, Settings
from occamlab.gmdl.thesis.units import read_units
from occamlab.gmdl.thesis.unseen import extend_distances, price_unseen, unseen_shares

_MOST_BITS = 1074  # Where a double underflows.
_LOG2_OF_BITS = np.array([-np.inf, *np.log2(np.arange(1, _MOST_BITS + 1))])
_TILE_ROWS = 256
# Costs are multiples of this, so their sum is exact and a tie is a tie in any order of features.
_GRAIN = 2.0**-40


@kernel
def describe(model: Model, settings: Settings, X: np.ndarray, lengths: np.ndarray) -> None:
    """Fill ``lengths``, rows × classes, in bits."""
    for start in range(0, len(X), _TILE_ROWS):
        tile = slice(start, start + _TILE_ROWS)
        Z, deviations = read_units(model.units, X[tile])
        describe_tile(model, settings, Z, deviations, lengths[tile])


@kernel
def describe_tile(
    model: Model, settings: Settings, Z: np.ndarray, deviations: np.ndarray, lengths: np.ndarray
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
                feature_costs(
                    density, Z[i], deviations[i], model.weights[i], settings.omega, costs[c]
                )
            elif model.class_rows[c]:
                is_lacking = True
        if not most_components:
            continue
        if is_lacking:
            if not unseen.size:
                unseen = unseen_shares(model, Z, deviations)
            price_unseen(model.class_densities, i, unseen, costs)
        for c in range(n_classes):
            if model.class_rows[c]:
                n_components[c] += model.class_densities[c, i].size or most_components
                for r in range(n_rows):
                    totals[c, r] += 0.0 if math.isnan(Z[i, r]) else costs[c, r]
    if settings.tau > 0:
        distances = _prototype_distances(model, Z)
        if unseen.size:
            extend_distances(model.class_rows, unseen, distances)
        _apply_prototype_term(model, settings, distances, totals)
    for c in range(n_classes):
        complexity = floor_log2(1.0 + n_components[c]) if model.class_rows[c] else np.inf
        for r in range(n_rows):
            lengths[r, c] = totals[c, r] + complexity


@inlined
def feature_costs(
    density: Record,
    values: np.ndarray,
    deviation: float,
    weight: float,
    omega: float,
    costs: np.ndarray,
) -> None:
    """Fill ``costs`` with b^θ, where b is a value's length in whole bits."""
    if density.n_values < 2:
        for r in range(len(values)):
            costs[r] = _to_grain(omega**weight)
        return
    read(density, values, costs)
    for r in range(len(values)):
        # ⌈−log₂ p⌉, for the density p of the standardised value.
        bits = min(max(HEADROOM - floor_log2(costs[r] * deviation), 0), _MOST_BITS)
        costs[r] = _to_grain(exp2(weight * _LOG2_OF_BITS[bits]))


@inlined
def _to_grain(cost: float) -> float:
    return np.rint(cost / _GRAIN) * _GRAIN


@kernel
def _apply_prototype_term(
    model: Model, settings: Settings, distances: np.ndarray, totals: np.ndarray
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


@inlined
def _prototype_distances(model: Model, Z: np.ndarray) -> np.ndarray:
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
