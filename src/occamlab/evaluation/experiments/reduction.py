"""Reduce each training fold, then classify its test fold by the vote of the rows kept."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from occamlab.evaluation.experiment import Axis, Task, setting
from occamlab.evaluation.experiments.cross_validation import CrossValidation
from occamlab.evaluation.recipes import Recipe

DISTANCES = ("euclidean", "adaptive", "hvdm", "cosine")
DISTANCE = Axis("distance", "distances", {"euclidean": "Euclidean", "hvdm": "HVDM"})
NEIGHBORS = Axis("n_neighbors", "n_neighbors", template="k = {}", usual=3)


@dataclass(frozen=True, kw_only=True)
class Reduction(CrossValidation):
    name = "reduction"
    axes = (DISTANCE, NEIGHBORS)
    uses = ("occamlab.reduction",)
    draws_grids = True
    usual_encoding = "codes"

    folds: int | Sequence[tuple[np.ndarray, np.ndarray]] = setting("reduction_folds")
    repeats: int = 1
    distances: Sequence[str] = ("hvdm",)
    #: None leaves k to the reducer.
    n_neighbors: Sequence[int | None] = (3,)
    scale_columns: Literal["always", "beside_nominal", "never"] = "always"
    label_noise: float = 0
    inferred_reducers: bool = False

    def model(self, task: Task, nominal: Sequence[int], seed: int) -> Recipe:
        """The reducer gets what it takes, and the vote follows it. The classifier gets the rest."""
        scale = {"always": True, "never": False, "beside_nominal": bool(nominal)}
        offered = {
            "metric": task.axes["distance"],
            "n_neighbors": task.axes["n_neighbors"],
            "categorical_features": list(nominal),
            "scale": scale[self.scale_columns],
            "random_state": seed,
        }
        if self.encoding(task.method) == "frame":
            del offered["categorical_features"]
        method = task.method
        if self.inferred_reducers and method.inferred:
            method = replace(method, estimator=method.inferred)
        reducer = method.recipe(**offered)
        rest = {
            name: value
            for name, value in offered.items()
            if name not in reducer.defaults and value is not None
        }
        return Recipe("occamlab.ReducedKNNClassifier", (reducer,), rest)

    def used_axes(self, model: Any) -> dict[str, Any]:
        return {"distance": model.metric_, "n_neighbors": model.n_neighbors_}
