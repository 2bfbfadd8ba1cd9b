"""GMDL's description length of each row under each class."""

import math

import numpy as np

from occamlab.gmdl.density import HEADROOM, known_to_all, read
from occamlab.gmdl.gaussians import Record
from occamlab.gmdl.numerics import exp2, floor_log2, inlined, kernel, tame
from occamlab.gmdl.prototypes import squared_distances
from occamlab.gmdl.thesis.model import Model, Settings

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
        _sum_feature_costs(model, settings.omega, X[tile], lengths[tile])
        if settings.tau > 0:
            _apply_prototype_term(model, settings, X[tile], lengths[tile])
    for c in range(len(model.class_rows)):
        n_components = 0
        for density in model.class_densities[c]:
            n_components += density.size
        complexity = floor_log2(1.0 + n_components) if model.class_rows[c] else np.inf
        for r in range(len(X)):
            lengths[r, c] += complexity


@inlined
def _sum_feature_costs(model: Model, omega: float, X: np.ndarray, lengths: np.ndarray) -> None:
    n_rows, n_classes = lengths.shape
    totals, values, costs = np.zeros((n_classes, n_rows)), np.empty(n_rows), np.empty(n_rows)
    for i in range(X.shape[1]):
        if not known_to_all(model.class_densities, model.class_rows, i):
            continue
        for r in range(n_rows):
            values[r] = tame(X[r, i])
        for c in range(n_classes):
            if model.class_rows[c]:
                feature_costs(model.class_densities[c, i], values, model.weights[i], omega, costs)
                for r in range(n_rows):
                    totals[c, r] += 0.0 if math.isnan(values[r]) else costs[r]
    for r in range(n_rows):
        for c in range(n_classes):
            lengths[r, c] = totals[c, r]


@inlined
def feature_costs(
    density: Record, values: np.ndarray, weight: float, omega: float, costs: np.ndarray
) -> None:
    """Fill ``costs`` with b^θ, where b is a value's length in whole bits."""
    if density.n_values < 2:
        for r in range(len(values)):
            costs[r] = _to_grain(omega**weight)
        return
    read(density, values, costs)
    for r in range(len(values)):
        bits = min(max(HEADROOM - floor_log2(costs[r]), 0), _MOST_BITS)  # ⌈−log₂ p⌉
        costs[r] = _to_grain(exp2(weight * _LOG2_OF_BITS[bits]))


@inlined
def _to_grain(cost: float) -> float:
    return np.rint(cost / _GRAIN) * _GRAIN


@kernel
def _apply_prototype_term(
    model: Model, settings: Settings, X: np.ndarray, lengths: np.ndarray
) -> None:
    """Multiply each length by S^tau, which grows with the distance to the class's prototype."""
    distances = _prototype_distances(model, X)
    floor = 2.0**settings.beta
    for r in range(len(X)):
        nearest, farthest = np.inf, 0.0
        for c, n_rows in enumerate(model.class_rows):
            if n_rows:
                nearest, farthest = min(nearest, distances[c, r]), max(farthest, distances[c, r])
        span = farthest - nearest
        for c, n_rows in enumerate(model.class_rows):
            if n_rows:
                rescaled = (distances[c, r] - nearest) / span if span > 0 else 0.0
                lengths[r, c] *= (1 - math.log2(1 - rescaled + floor)) ** settings.tau


@inlined
def _prototype_distances(model: Model, X: np.ndarray) -> np.ndarray:
    """Mahalanobis distances, classes × rows. What is missing counts as the class's mean."""
    distances = np.empty((len(model.class_rows), len(X)))
    deviations = np.empty((X.shape[1], len(X)))
    for c, n_rows in enumerate(model.class_rows):
        for i, mean in enumerate(model.class_means[c]):
            for r in range(len(X)):
                difference = tame(X[r, i]) - mean
                deviations[i, r] = 0.0 if math.isnan(difference) else difference
        for r, square in enumerate(squared_distances(model.class_factors[c], deviations)):
            distances[c, r] = math.sqrt(n_rows * square)
    return distances
