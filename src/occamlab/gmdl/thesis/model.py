"""What a GMDL classifier holds, in the form that compiled code takes."""

from typing import NamedTuple

import numpy as np

from occamlab.gmdl.density import DENSITY
from occamlab.gmdl.thesis.units import UNIT
from occamlab.runtime.references import by_reference

MOST_WEIGHT = 1 - 1e-9


class Settings(NamedTuple):
    sigma: float
    tau: float
    beta: float
    omega: float
    forgetting: float
    learning_rate: float
    momentum: float
    min_weight: float


@by_reference
class Model(NamedTuple):
    class_rows: np.ndarray
    class_densities: np.ndarray  # classes × features
    class_means: np.ndarray  # classes × features, NaN until seen; empty without prototypes
    class_factors: np.ndarray  # classes × features × features; likewise empty
    class_priors: np.ndarray  # classes × features: what a scatter's diagonal has beyond its rows
    units: np.ndarray  # features; empty without `scale`
    weights: np.ndarray
    velocities: np.ndarray
    seed: int


def blank_model(
    n_classes: int, n_features: int, seed: int, *, with_prototypes: bool, scale: bool
) -> Model:
    width = n_features if with_prototypes else 0
    return Model(
        class_rows=np.zeros(n_classes, np.int64),
        class_densities=np.zeros((n_classes, n_features), DENSITY),
        class_means=np.full((n_classes, width), np.nan),
        # The scatter starts as the identity, so constant features and small classes are safe.
        class_factors=np.eye(width)[np.newaxis].repeat(n_classes, axis=0),
        class_priors=np.ones((n_classes, width)),
        units=np.zeros(n_features if scale else 0, UNIT),
        weights=np.full(n_features, MOST_WEIGHT),
        velocities=np.zeros(n_features),
        seed=seed,
    )
