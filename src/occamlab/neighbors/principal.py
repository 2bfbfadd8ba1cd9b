"""The principal axes of a wide table. A tree cannot prune on many raw axes, but can on these."""

from collections.abc import Callable

import numpy as np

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


def principal_axes(
    n_rows: int, n_axes: int, points_of: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Orthonormal columns; none if the table is small or they would say little about distances.

    They come from a sample, by subspace iteration. Any orthonormal axes give true lower bounds.
    """
    none = np.empty((n_axes, 0))
    if n_rows < FEWEST_ROWS or n_axes < FEWEST_AXES:
        return none
    generator = np.random.default_rng(0)
    sample = points_of(generator.integers(n_rows, size=HELD_OUT_ROWS + FITTED_ROWS)).astype(float)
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


def principal_coordinates(points: np.ndarray, axes: np.ndarray, out: np.ndarray) -> None:
    """Write each point's place along the axes, and then its distance from their span."""
    for start in range(0, len(points), ROWS_AT_ONCE):
        some = slice(start, start + ROWS_AT_ONCE)
        precise = points[some].astype(float)
        out[some, :-1] = along = precise @ axes
        out[some, -1] = np.sqrt(np.maximum(_squared_norms(precise) - _squared_norms(along), 0))


def _squared_norms(points: np.ndarray) -> np.ndarray:
    return np.vecdot(points, points)
