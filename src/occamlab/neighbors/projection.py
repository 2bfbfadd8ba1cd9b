"""Rows as float32 points that are never farther apart than the rows themselves.

Each axis adds min(difference², cap) to a squared distance, or its missing cost if either value is
missing. That one formula bounds every kind of column from below, so a search can discard most
rows in float32 and compute exact distances for the few that remain. An axis is *plain* if it has
no cap and no stored row misses it, which makes it cheaper. The plain axes come last.

A wide table whose columns are correlated gets a shorter, looser description too, in front of the
full one: its leading principal components, and the length of what they leave out.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert

from occamlab.neighbors.distance import Distance
from occamlab.runtime.compilation import inline, no_alloc
from occamlab.runtime.numba_internals import by_reference

MOST_AXES_PER_COLUMN = 64
#: Without class shares, codes are spread over this many whole-numbered places.
PLACES = 64
#: Coordinates are clipped here, so that float32 can hold their squares.
FARTHEST = 1e15
#: Far enough above the lengths whose squares vanish in float64.
LEAST_SPAN = 1e-100
SAMPLED_ROWS = 15
# Principal axes. A tree cannot prune on many raw axes, but can on these.
FEWEST_ROWS = 4096
FEWEST_AXES = 96
#: With the length of the remainder, they make 128 coordinates.
MOST_PRINCIPAL_AXES = 127
AXES_PER_PRINCIPAL_AXIS = 4
FITTED_ROWS = 1024
HELD_OUT_ROWS = 256
POWER_ITERATIONS = 2
#: The share of a squared distance between neighbours that the principal axes must show.
LEAST_SHARE = 0.6
ROWS_AT_ONCE = 512

_contrasts = cache(helmert)


@by_reference
class Projection(NamedTuple):
    """How a row becomes a point. The first three arrays have an entry for each full axis."""

    column: np.ndarray
    centre: np.ndarray
    #: For an axis of class shares: the direction along which it measures them.
    direction: np.ndarray
    #: A column for each principal axis. Most tables have none.
    rotation: np.ndarray
    #: The exact length that a distance of 1 between points stands for.
    span: float


@by_reference
class Space(NamedTuple):
    """How points are compared. The arrays have an entry for each coordinate of a point."""

    missing_cost: np.ndarray
    #: Infinite, except that codes without class shares are merely equal or not.
    cap: np.ndarray
    first_plain: int
    #: The coordinates before this one are the short description. 0 if there is none.
    first_full: int
    span: float


def fit_projection(distance: Distance, rows: np.ndarray) -> tuple[Projection, Space]:
    """Suit the points to these rows, which are the ones to be stored."""
    n_classes = distance.class_shares.shape[1]
    has_shares, is_capped = distance.nominal & (n_classes > 0), distance.nominal & (n_classes == 0)
    is_plain = ~is_capped & ~np.isnan(rows.min(axis=0))
    columns = np.argsort(is_plain, kind="stable")
    directions = {
        column: _share_directions(distance.class_shares, rows[:, column])
        for column in columns[has_shares[columns]]
    }
    n_axes = np.ones(len(columns), np.int64)
    n_axes[list(directions)] = list(map(len, directions.values()))
    column = columns.repeat(n_axes[columns])
    direction = np.zeros((len(column), n_classes if directions else 0))
    if directions:
        direction[has_shares[column]] = np.vstack(list(directions.values()))
    centres, span = _centres_and_span(distance, rows)
    span = 1.0 if directions else span
    projection = Projection(column, centres[column], direction, np.empty((len(column), 0)), span)
    if is_plain.all():
        projection = projection._replace(rotation=_principal_axes(distance, projection, rows))

    first_full = _first_full(projection)
    missing_lengths = np.sqrt(distance.missing_cost / np.maximum(n_axes, 1)) / span
    missing_cost = np.zeros(first_full + len(column), np.float32)
    missing_cost[first_full:] = np.minimum(missing_lengths[column], FARTHEST) ** 2
    cap = np.full_like(missing_cost, np.inf)
    np.copyto(cap[first_full:], missing_cost[first_full:], where=is_capped[column])
    return projection, Space(missing_cost, cap, int(n_axes[~is_plain].sum()), first_full, span)


def _share_directions(class_shares: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Orthonormal directions in which the class shares of a column's commonest codes differ."""
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=1)
    n_codes = min(max(np.count_nonzero(counts), 1), MOST_AXES_PER_COLUMN + 1)
    if class_shares.shape[1] <= n_codes:
        return _contrasts(class_shares.shape[1])
    shares = class_shares[np.argsort(-counts, kind="stable")[:n_codes]]
    return np.linalg.qr((shares[1:] - shares[0]).T).Q.T


def _centres_and_span(distance: Distance, rows: np.ndarray) -> tuple[np.ndarray, float]:
    """A typical value of each column, and a typical length. Outliers sway neither.

    float32 is the more precise the nearer a value is to its centre, and holds only the squares of
    lengths within some fifteen powers of ten of the span.
    """
    sample = np.sort(rows[:: len(rows) // SAMPLED_ROWS + 1], axis=0)
    known = np.count_nonzero(~np.isnan(sample), axis=0)
    low, middle, high = sample[[known // 4, known // 2, known * 3 // 4], np.arange(len(known))]
    widest = math.sqrt(distance.missing_cost.max(initial=1))
    with np.errstate(over="ignore"):
        spreads = np.where(distance.nominal, distance.one, (high - low) / distance.unit)
    spreads = np.sort(spreads[spreads > 0])
    span = min(max(spreads[len(spreads) // 2], LEAST_SPAN), widest) if len(spreads) else widest
    return np.where((known > 0) & ~distance.nominal, middle, 0), float(span)


def _first_full(projection: Projection) -> int:
    n_principal = projection.rotation.shape[1]
    return n_principal and n_principal + 1


def project(
    distance: Distance, projection: Projection, rows: np.ndarray, chosen: np.ndarray
) -> np.ndarray:
    """A point for each of the chosen encoded rows."""
    first_full = _first_full(projection)
    points = np.empty((len(chosen), first_full + len(projection.column)), np.float32)
    _project_all(distance, projection, rows, chosen, points)
    if first_full:
        _principal_coordinates(
            points[:, first_full:], projection.rotation, out=points[:, :first_full]
        )
    return points


@no_alloc
def _project_all(
    distance: Distance,
    projection: Projection,
    rows: np.ndarray,
    chosen: np.ndarray,
    points: np.ndarray,
) -> None:
    per_span, first_full = 1 / projection.span, points.shape[1] - len(projection.column)
    for place in range(len(chosen)):
        for axis in range(len(projection.column)):
            column = projection.column[axis]
            value = rows[chosen[place], column]
            if not distance.nominal[column]:
                value = (value - projection.centre[axis]) / distance.unit[column]
            elif not math.isnan(value):
                value = _place_of_code(distance, projection, np.int64(value), axis)
            value *= per_span
            if abs(value) > FARTHEST:
                value = math.copysign(FARTHEST, value)
            points[place, first_full + axis] = value


@inline
def _place_of_code(distance: Distance, projection: Projection, code: np.int64, axis: int) -> float:
    if not distance.class_shares.shape[1]:
        return code % PLACES * distance.one
    total = 0.0
    for label in range(distance.class_shares.shape[1]):
        total += distance.class_shares[code, label] * projection.direction[axis, label]
    return total


def _principal_axes(distance: Distance, projection: Projection, rows: np.ndarray) -> np.ndarray:
    """Orthonormal columns; none if the table is small or they would say little about distances.

    They come from a sample, by subspace iteration. Any orthonormal axes give true lower bounds.
    """
    n_rows, n_axes = len(rows), len(projection.column)
    none = np.empty((n_axes, 0))
    if n_rows < FEWEST_ROWS or n_axes < FEWEST_AXES:
        return none
    generator = np.random.default_rng(0)
    chosen = generator.integers(n_rows, size=HELD_OUT_ROWS + FITTED_ROWS)
    sample = project(distance, projection, rows, chosen).astype(float)
    held_out, fitted = np.split(sample, [HELD_OUT_ROWS])
    axes = fitted[: min(MOST_PRINCIPAL_AXES, n_axes // AXES_PER_PRINCIPAL_AXIS)].T
    for _ in range(POWER_ITERATIONS):
        axes = np.linalg.qr(fitted.T @ (fitted @ axes)).Q
    steps = _steps_to_neighbours(held_out)
    shown = _squared_norms(steps @ axes) >= LEAST_SHARE * _squared_norms(steps)
    if shown.mean() < 0.5:
        return none
    # Turned so that the first axes vary most, they give the tree narrow boxes.
    turned = fitted @ axes
    return axes @ np.linalg.eigh(turned.T @ turned).eigenvectors[:, ::-1]


def _steps_to_neighbours(points: np.ndarray) -> np.ndarray:
    """From each point to the nearest that differs from it."""
    points = np.unique(points, axis=0)
    remoteness = _squared_norms(points) - 2 * points @ points.T
    np.fill_diagonal(remoteness, np.inf)
    return points[remoteness.argmin(axis=1)] - points


def _principal_coordinates(points: np.ndarray, axes: np.ndarray, out: np.ndarray) -> None:
    """Write each point's place along the axes, and then its distance from their span."""
    for start in range(0, len(points), ROWS_AT_ONCE):
        some = slice(start, start + ROWS_AT_ONCE)
        precise = points[some].astype(float)
        out[some, :-1] = along = precise @ axes
        out[some, -1] = np.sqrt(np.maximum(_squared_norms(precise) - _squared_norms(along), 0))


def _squared_norms(points: np.ndarray) -> np.ndarray:
    return np.vecdot(points, points)
