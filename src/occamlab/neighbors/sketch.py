"""Rows as float32 points that are never farther apart than the rows themselves.

Each axis adds min(difference², cap) to a squared distance, or its gap cost if either value is
missing. That one formula bounds every kind of column from below, so a search can discard most
rows in float32 and compute exact distances for the few that remain.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert

from occamlab.neighbors.compiled import kernel, step
from occamlab.neighbors.metric import Metric

MOST_AXES_PER_COLUMN = 8
#: Without class shares, codes are spread over this many whole-numbered places.
PLACES = 64
#: Coordinates are clipped here, so that float32 can hold their squares.
FARTHEST = 1e15
NUMERIC = -1


class Sketch(NamedTuple):
    """The first six arrays have an entry for each axis."""

    column: np.ndarray
    #: Which column of ``places`` a nominal axis reads, or NUMERIC.
    component: np.ndarray
    centre: np.ndarray
    unit: np.ndarray
    gap_cost: np.ndarray
    #: Infinite, except that codes without class shares are merely equal or not.
    cap: np.ndarray
    #: The coordinates of each nominal code.
    places: np.ndarray
    #: The exact length that a distance of 1 between points stands for.
    span: float


def fit_sketch(metric: Metric, rows: np.ndarray) -> Sketch:
    n_codes, n_classes = metric.class_shares.shape
    if n_classes:
        places = metric.class_shares @ _contrasts(n_classes)
    else:
        places = np.arange(n_codes)[:, None] % PLACES * metric.one
    n_axes = np.where(metric.nominal, places.shape[1], 1)
    column = np.repeat(np.arange(len(n_axes)), n_axes)
    nominal = metric.nominal[column]
    component = np.where(nominal, np.arange(len(column)) - column.searchsorted(column), NUMERIC)
    span = math.sqrt(metric.gap_cost.max(initial=1))
    gap_cost = (metric.gap_cost / span**2 / np.maximum(n_axes, 1))[column].astype(np.float32)
    return Sketch(
        column,
        component,
        centre=np.where(nominal, 0, _centres(rows)[column]),
        unit=np.where(nominal, 1, metric.unit[column]) * span,
        gap_cost=gap_cost,
        cap=np.where(nominal & (n_classes == 0), gap_cost, np.float32(np.inf)),
        places=places,
        span=span,
    )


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


@step
def project(sketch: Sketch, row: np.ndarray, point: np.ndarray) -> None:
    for axis in range(len(point)):
        value = row[sketch.column[axis]]
        if math.isnan(value):
            point[axis] = value
            continue
        if sketch.component[axis] != NUMERIC:
            value = sketch.places[int(value), sketch.component[axis]]
        value = (value - sketch.centre[axis]) / sketch.unit[axis]
        point[axis] = min(max(value, -FARTHEST), FARTHEST)


@kernel
def project_all(sketch: Sketch, rows: np.ndarray, points: np.ndarray) -> None:
    for row in range(len(rows)):
        project(sketch, rows[row], points[row])
