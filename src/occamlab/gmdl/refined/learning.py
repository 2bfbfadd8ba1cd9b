"""How the refined classifier learns.

A row updates its class's densities and prototype in O(d²). What classes share, the columns'
spreads and the covariance that prototypes shrink toward, takes O(d³) to bring up to date. That
is a *refresh*, done eight times while the rows double.
"""

import math

import numpy as np

from occamlab.gmdl.compression import WORKSPACE
from occamlab.gmdl.density import add, bandwidth, widen_bells
from occamlab.gmdl.gaussians import Record
from occamlab.gmdl.numerics import floor_log2, inlined, kernel
from occamlab.gmdl.prototypes import add_outer_square, advance_mean, factorise, rotate_in
from occamlab.gmdl.refined.blend import is_trial, try_blends
from occamlab.gmdl.refined.columns import to_learn
from occamlab.gmdl.refined.model import DENSITIES, DIAGONAL_ROWS, Model, Settings, pooled_rows

_REFRESHES_LOG2 = 3  # Per doubling of the rows.
_COMMON_FLOOR = 0.1


@kernel
def learn_rows(
    model: Model, settings: Settings, X: np.ndarray, y: np.ndarray, is_feedback: bool
) -> None:
    """Learn each row in turn. Feedback may hold mistakes only, so it is no fair trial of blends."""
    n_rows = model.class_rows.sum()
    deviation = np.empty(X.shape[1])
    for work in np.zeros(1, WORKSPACE):  # The loop keeps the array alive; a record does not.
        for r, c in enumerate(y):
            if not model.class_rows[c]:
                _start_prototype(model, settings, c)
            elif is_trial(n_rows) and not is_feedback:
                try_blends(model, settings, X[r : r + 1], c, n_rows)
            n_rows += 1
            model.class_rows[c] += 1
            _learn_values(model, settings, X[r], c, n_rows, deviation, work)
            add_outer_square(model.class_scatters[c], deviation)
            if _is_refresh_due(n_rows):
                _refresh(model, settings, n_rows)
            else:
                rotate_in(model.class_factors[c], deviation.copy())
                rotate_in(model.pooled_factor, deviation)


@inlined
def _is_refresh_due(n_rows: int) -> bool:
    return n_rows % (1 << max(floor_log2(float(n_rows)) - _REFRESHES_LOG2, 0)) == 0


@inlined
def _learn_values(
    model: Model,
    settings: Settings,
    row: np.ndarray,
    c: int,
    n_rows: int,
    deviation: np.ndarray,
    work: Record,
) -> None:
    """Update the class's densities and means, and write what the scatter gains to ``deviation``."""
    means, floor = model.class_means[c], _common_floor(n_rows)
    for i in range(len(row)):
        column, density = model.columns[i], model.class_densities[c, i]
        z = to_learn(column, model.class_strays[c], i, row[i])
        deviation[i] = 0.0
        if math.isnan(z):
            continue
        if model.blend[DENSITIES]:
            add(density, z, 1.0, work)
        else:
            density.n_values += 1
        means[i], deviation[i] = advance_mean(means[i], z, density.n_values)
        if column.squares and not column.spread:
            _wake_column(model, settings, i, floor)
        _settle(density, column.spread, floor)


@inlined
def _common_floor(n_rows: int) -> float:
    """The share of a column's spread that widens every class alike. It fades as bandwidths do."""
    return _COMMON_FLOOR * n_rows**-0.4


@kernel
def _settle(density: Record, spread: float, common_floor: float) -> None:
    """Widen by the bandwidth and by a floor that fades with the count, in place of GMDL's noise."""
    if density.size:
        widen_bells(density, bandwidth(density) + spread * (1 / density.n_values + common_floor))


@kernel
def _refresh_column(model: Model, i: int, common_floor: float) -> None:
    """Estimate the variance within classes, with the whole column's variance as one more row."""
    column = model.columns[i]
    squares, count = column.squares / max(column.count, 1), 1
    for c in range(len(model.class_rows)):
        squares += model.class_scatters[c, i, i]
        count += max(model.class_densities[c, i].n_values - 1, 0)
    column.spread = squares / count
    for c in range(len(model.class_rows)):
        _settle(model.class_densities[c, i], column.spread, common_floor)


@kernel
def _refresh(model: Model, settings: Settings, n_rows: int) -> None:
    """Rebuild every factor from the scatters, under the present spreads and pooled covariance."""
    pooled, n_features = model.pooled_factor, len(model.columns)
    for i in range(n_features):
        _refresh_column(model, i, _common_floor(n_rows))
        spread = model.columns[i].spread
        pooled[i, i:] = 0.0
        pooled[i, i] = DIAGONAL_ROWS * spread if spread else 1.0
    for c, class_rows in enumerate(model.class_rows):
        factor = model.class_factors[c]
        for i in range(n_features):
            for j in range(i, n_features):
                factor[i, j] = model.class_scatters[c, i, j]
            # A gap stood at the mean, and would otherwise make the class look narrow.
            n_gaps = class_rows - max(model.class_densities[c, i].n_values, min(class_rows, 1))
            factor[i, i] += n_gaps * model.columns[i].spread
        _add_scaled(pooled, 1.0, factor)
    share = _pooled_share(model, settings)
    for factor in model.class_factors:
        _add_scaled(factor, share, pooled)
        factorise(factor)
    factorise(pooled)


@inlined
def _start_prototype(model: Model, settings: Settings, c: int) -> None:
    """A new class has no scatter but its share of the pooled one."""
    model.class_factors[c] = 0.0
    share = _pooled_share(model, settings)
    _add_scaled(model.class_factors[c], math.sqrt(share), model.pooled_factor)


@kernel
def _wake_column(model: Model, settings: Settings, i: int, common_floor: float) -> None:
    """Take in a column that was constant until now, and so has no covariance with the others."""
    _refresh_column(model, i, common_floor)
    prior = math.sqrt(DIAGONAL_ROWS * model.columns[i].spread)
    model.pooled_factor[i, i] = prior
    model.class_factors[:, i, i] = prior * math.sqrt(_pooled_share(model, settings))


@inlined
def _pooled_share(model: Model, settings: Settings) -> float:
    """The multiple of the pooled scatter that stands for ``shrinkage`` rows."""
    return settings.shrinkage / pooled_rows(model)


@kernel
def _add_scaled(target: np.ndarray, scale: float, source: np.ndarray) -> None:
    for i in range(len(target)):
        for j in range(len(target)):
            target[i, j] += scale * source[i, j]
