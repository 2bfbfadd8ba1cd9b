"""What a refined GMDL classifier holds, in the form that compiled code takes."""

from itertools import product
from typing import NamedTuple

import numpy as np

from occamlab.gmdl.density import DENSITY
from occamlab.gmdl.numerics import inlined
from occamlab.gmdl.refined.columns import COLUMN, NEW_CLASS

CODES = ("densities", "prototype", "pooled")
DENSITIES, PROTOTYPE, POOLED = range(len(CODES))
DIAGONAL_ROWS = 10.0  # The pooled covariance is shrunk toward its diagonal, as if by so many rows.
_BLEND_STEPS = 8


class Settings(NamedTuple):
    shrinkage: float
    degrees_of_freedom: float


class Model(NamedTuple):
    """Means, scatters and densities are in each column's own units."""

    class_rows: np.ndarray
    class_densities: np.ndarray  # classes × features
    class_means: np.ndarray  # classes × features
    class_strays: np.ndarray  # classes × features
    class_scatters: np.ndarray  # classes × features × features
    class_factors: np.ndarray  # of the scatters after shrinkage
    pooled_factor: np.ndarray
    columns: np.ndarray
    blends: np.ndarray  # candidates × codes
    blend_lengths: np.ndarray  # The bits that each candidate has spent on labels.
    blend: np.ndarray  # The one in use. A share is 0 only if its code is left out.


def blank_model(n_classes: int, n_features: int, blends: np.ndarray) -> Model:
    return Model(
        class_rows=np.zeros(n_classes, np.int64),
        class_densities=np.zeros((n_classes, n_features), DENSITY),
        class_means=np.zeros((n_classes, n_features)),
        class_strays=np.full((n_classes, n_features), NEW_CLASS, np.int8),
        class_scatters=np.zeros((n_classes, n_features, n_features)),
        class_factors=np.zeros((n_classes, n_features, n_features)),
        pooled_factor=np.eye(n_features),
        columns=np.zeros(n_features, COLUMN),
        blends=blends,
        blend_lengths=np.zeros(len(blends)),
        blend=blends.mean(axis=0),
    )


def candidate_blends(codes: tuple[str, ...]) -> np.ndarray:
    """Every way to share a weight of 1 among the named codes, in eighths."""
    steps = [range(_BLEND_STEPS + 1) if code in codes else [0] for code in CODES]
    return np.array([s for s in product(*steps) if sum(s) == _BLEND_STEPS]) / _BLEND_STEPS


@inlined
def pooled_rows(model: Model) -> float:
    """What divides the pooled scatter to give a covariance: each class's mean uses up a row."""
    total = DIAGONAL_ROWS
    for n_rows in model.class_rows:
        total += max(n_rows - 1, 0)
    return total
