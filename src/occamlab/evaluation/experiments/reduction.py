"""Reduce each training fold, then classify its test fold by the vote of the rows kept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from occamlab.evaluation.data import Data
from occamlab.evaluation.experiment import Axis, Task, setting
from occamlab.evaluation.experiments.cross_validation import CrossValidation
from occamlab.evaluation.recipes import Recipe
from occamlab.evaluation.specs import Encoding, Method
from occamlab.evaluation.splits import Rows, Split, shuffled_folds

DISTANCES = ("euclidean", "adaptive", "hvdm", "cosine")
DISTANCE = Axis("distance", "distances", {"euclidean": "Euclidean", "hvdm": "HVDM"})
NEIGHBORS = Axis("n_neighbors", "n_neighbors", template="k = {}", usual=3)


@dataclass(frozen=True, kw_only=True)
class Reduction(CrossValidation):
    name = "reduction"
    axes = (DISTANCE, NEIGHBORS)
    uses = ("occamlab.reduction",)
    draws_grids = True

    folds: int | Sequence[tuple[np.ndarray, np.ndarray]] = setting("reduction_folds")
    repeats: int = 1
    distances: Sequence[str] = ("hvdm",)
    #: None leaves k to the reducer.
    n_neighbors: Sequence[int | None] = (3,)
    scale_columns: Literal["always", "beside_nominal", "never"] = "always"
    label_noise: float = 0

    def encoding(self, method: Method) -> Encoding:
        return method.encoding or "codes"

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
        reducer = task.method.recipe(**offered)
        rest = {
            name: value
            for name, value in offered.items()
            if name not in reducer.defaults and value is not None
        }
        return Recipe("occamlab.ReducedKNNClassifier", (reducer,), rest)

    def stratified_splits(self, rows: Rows, count: int, seed: int) -> Iterator[Split]:
        return shuffled_folds(rows, count, seed, self.repeats)

    def procedure(self, rows: Rows, folds: int, repeats: int) -> str:
        noise = f", {100 * self.label_noise:g}% of training labels flipped"
        return super().procedure(rows, folds, repeats) + noise * bool(self.label_noise)

    def training_labels(self, data: Data, split: Split) -> np.ndarray:
        return flip_labels(data.y[split.train], data.n_classes, self.label_noise, split.seed)

    def used_axes(self, model: Any) -> dict[str, Any]:
        return {"distance": model.metric_, "n_neighbors": model.n_neighbors_}


def flip_labels(y: np.ndarray, n_classes: int, share: float, seed: int) -> np.ndarray:
    """Move this share of the rows to another class, each other class being equally likely."""
    if not share:
        return y
    generator = np.random.default_rng(seed)
    rows = generator.choice(len(y), round(share * len(y)), replace=False)
    flipped = y.copy()
    flipped[rows] = (y[rows] + generator.integers(1, n_classes, len(rows))) % n_classes
    return flipped
