"""A river learner behind the interface that the stream experiments call."""

import math
from typing import Any, Self

import numpy as np


class RiverLearner:
    """It gives the learner each row as a dictionary, without the values that are missing."""

    def __init__(self, learner: Any) -> None:
        self.learner = learner

    def partial_fit(self, X: np.ndarray, y: np.ndarray, classes: Any = None) -> Self:
        for row, label in zip(X.tolist(), y.tolist(), strict=True):
            self.learner.learn_one(_as_dictionary(row), label)
        return self

    def predict(self, X: np.ndarray) -> list[int]:
        # river answers None until it has an opinion, and False or True for two classes.
        return [int(self.learner.predict_one(_as_dictionary(row)) or 0) for row in X.tolist()]


def as_learner(model: Any) -> Any:
    is_rivers = hasattr(model, "learn_one") and not hasattr(model, "partial_fit")
    return RiverLearner(model) if is_rivers else model


def _as_dictionary(row: list[float]) -> dict[int, float]:
    return {column: value for column, value in enumerate(row) if not math.isnan(value)}
