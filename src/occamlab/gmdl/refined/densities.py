"""The code that takes each column by itself: GMDL's densities, and counts of levels."""

import math

import numpy as np

from occamlab.gmdl.density import HEADROOM, add, bandwidth, read, settle_with
from occamlab.gmdl.gaussians import Record
from occamlab.gmdl.numerics import bare, log2

_ESCAPE_VALUES = 0.1  # The escape code weighs as much as so many of a density's values.
_COMMON_WIDENING = 0.1
_PRIOR_LEVELS = 2.0  # A class's counts start from so many rows' worth of all classes' shares.


@bare
def charge_number(
    densities: np.ndarray,
    j: int,
    column: Record,
    value: np.ndarray,
    lengths: np.ndarray,
    spare: np.ndarray,
) -> None:
    """Add the length of ``value[0]`` under each class, mixed with a Cauchy that all share."""
    score = (value[0] - column.mean) ** 2 / column.variance
    cauchy = 1 / (math.pi * math.sqrt(column.variance) * (1 + score))
    for c in range(len(lengths)):
        density = densities[c, j]
        read(density, value, spare)
        escape = _ESCAPE_VALUES / (density.n_values + _ESCAPE_VALUES)
        lengths[c] -= math.log(2) * log2((1 - escape) * 2.0**-HEADROOM * spare[0] + escape * cauchy)


@bare
def charge_level(
    densities: np.ndarray, j: int, terms: np.ndarray, term: int, lengths: np.ndarray
) -> None:
    """Add the length of a level under each class."""
    n_level, n_column = 0.0, 0
    for c in range(len(lengths)):
        n_level += terms[c, term].count
        n_column += densities[c, j].n_values
    for c in range(len(lengths)):
        count = terms[c, term].count + _PRIOR_LEVELS * n_level / n_column
        lengths[c] -= math.log(count / (densities[c, j].n_values + _PRIOR_LEVELS))


@bare
def settle(density: Record, spread: float, n_rows: int) -> None:
    """Widen by the bandwidth and a floor that fades with the counts, in place of GMDL's noise."""
    if density.size:
        floor = spread * (1 / density.n_values + _COMMON_WIDENING * n_rows**-0.4)
        settle_with(density, bandwidth(density) + floor)


@bare
def refresh_densities(
    densities: np.ndarray,
    columns: np.ndarray,
    emptied: np.ndarray,
    vectors: np.ndarray,
    labels: np.ndarray,
    n_rows: int,
    spare: np.ndarray,
) -> None:
    """Learn the ``emptied`` columns from the vectors, and widen all by the present spreads."""
    for j in emptied:
        for r in range(len(labels)):
            z = vectors[r, columns[j].slot]
            if not math.isnan(z):
                add(densities[labels[r], j], z, 1.0, spare[0])
    for c in range(len(densities)):
        for j in range(len(columns)):
            settle(densities[c, j], columns[j].spread, n_rows)
