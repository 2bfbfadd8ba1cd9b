"""Rows as float32 points that are never farther apart than the rows themselves.

Each axis adds min(difference², cap) to a squared distance, or its missing cost if either value is
missing. That one formula bounds every kind of column from below, so a search can discard most
rows in float32 and compute exact distances for the few that remain. An axis is *plain* if it has
no cap and no stored row misses it, which makes it cheaper. The plain axes come last.

A wide table whose columns are correlated gets a shorter, looser description too, in front of the
full one: its leading principal components, and the length of what they leave out.
"""

import math
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert

from occamlab.neighbors.compiled import kernel
from occamlab.neighbors.metric import Metric
from occamlab.neighbors.principal import principal_axes, principal_coordinates
from occamlab.runtime.references import by_reference

MOST_AXES_PER_COLUMN = 8
#: Without class shares, codes are spread over this many whole-numbered places.
PLACES = 64
#: Coordinates are clipped here, so that float32 can hold their squares.
FARTHEST = 1e15
NUMERIC = -1


@by_reference
class Projection(NamedTuple):
    """How a row becomes a point. The first four arrays have an entry for each full axis."""

    column: np.ndarray
    #: Which column of ``places`` a nominal axis reads, or NUMERIC.
    component: np.ndarray
    centre: np.ndarray
    unit: np.ndarray
    #: The coordinates of each nominal code.
    places: np.ndarray
    #: A column for each principal axis. Most tables have none.
    rotation: np.ndarray


@by_reference
class Space(NamedTuple):
    """How points are compared. The arrays have an entry for each coordinate of a point."""

    missing_cost: np.ndarray
    #: Infinite, except that codes without class shares are merely equal or not.
    cap: np.ndarray
    first_plain: int
    #: The coordinates before this one are the short description. 0 if there is none.
    first_full: int
    #: The exact length that a distance of 1 between points stands for.
    span: float


def fit_projection(metric: Metric, rows: np.ndarray) -> tuple[Projection, Space]:
    """Suit the points to these rows, which are the ones to be stored."""
    n_codes, n_classes = metric.class_shares.shape
    if n_classes:
        places = metric.class_shares @ _contrasts(n_classes)
    else:
        places = np.arange(n_codes)[:, None] % PLACES * metric.one
    n_axes = np.where(metric.nominal, places.shape[1], 1)
    is_capped = metric.nominal & (n_classes == 0)
    is_plain = ~is_capped & ~np.isnan(rows.min(axis=0))
    columns = np.argsort(is_plain, kind="stable")
    column = columns.repeat(n_axes[columns])
    nominal = metric.nominal[column]
    component = np.where(nominal, (nominal.cumsum() - 1) % max(places.shape[1], 1), NUMERIC)
    span = math.sqrt(metric.missing_cost.max(initial=1))
    centre = np.where(nominal, 0, _centres(rows)[column])
    unit = np.where(nominal, 1, metric.unit[column]) * span
    projection = Projection(column, component, centre, unit, places, np.empty((len(column), 0)))
    if is_plain.all():
        rotation = principal_axes(len(rows), len(column), partial(project, projection, rows))
        projection = projection._replace(rotation=rotation)

    first_full = _first_full(projection)
    missing_cost = np.zeros(first_full + len(column), np.float32)
    missing_cost[first_full:] = (metric.missing_cost / span**2 / np.maximum(n_axes, 1))[column]
    cap = np.full_like(missing_cost, np.inf)
    np.copyto(cap[first_full:], missing_cost[first_full:], where=is_capped[column])
    return projection, Space(missing_cost, cap, int(n_axes[~is_plain].sum()), first_full, span)


@cache
def _contrasts(n_classes: int) -> np.ndarray:
    """Orthonormal directions in which class shares can differ."""
    return helmert(n_classes)[-MOST_AXES_PER_COLUMN:].T


def _centres(rows: np.ndarray) -> np.ndarray:
    """A typical value of each column: float32 is the more precise, the nearer to it."""
    sample = np.sort(rows[:: len(rows) // 15 + 1], axis=0)
    known = np.count_nonzero(~np.isnan(sample), axis=0)
    medians = sample[known // 2, np.arange(rows.shape[1])]
    return np.where(known, medians, 0)


def _first_full(projection: Projection) -> int:
    n_principal = projection.rotation.shape[1]
    return n_principal and n_principal + 1


def project(projection: Projection, rows: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """A point for each of the chosen encoded rows."""
    first_full = _first_full(projection)
    points = np.empty((len(chosen), first_full + len(projection.column)), np.float32)
    _project_all(projection, rows, chosen, points, first_full)
    if first_full:
        principal_coordinates(
            points[:, first_full:], projection.rotation, out=points[:, :first_full]
        )
    return points


@kernel
def _project_all(
    projection: Projection,
    rows: np.ndarray,
    chosen: np.ndarray,
    points: np.ndarray,
    first_full: int,
) -> None:
    for place in range(len(chosen)):
        for axis in range(len(projection.column)):
            value = rows[chosen[place], projection.column[axis]]
            if not math.isnan(value):
                if projection.component[axis] != NUMERIC:
                    value = projection.places[np.int64(value), projection.component[axis]]
                value = (value - projection.centre[axis]) / projection.unit[axis]
                if abs(value) > FARTHEST:
                    value = math.copysign(FARTHEST, value)
            points[place, first_full + axis] = value
