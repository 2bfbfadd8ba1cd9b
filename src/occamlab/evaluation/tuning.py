"""Chooses a point of a method's grid on a validation split of the training rows."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from occamlab.evaluation.experiment import count_predictions, macro_f
from occamlab.evaluation.specs import Method, grid_points
from occamlab.evaluation.splits import Data, validation_split

Point = dict[str, Any]


def select_parameters(
    method: Method, build: Callable[[Point], Any], training: Data, seed: int
) -> Point:
    """The point with the best macro-F; the first of equals."""
    split, X, y = validation_split(training.rows, seed), training.X, training.y
    candidates = predict_candidates(
        method, build, X.take(split.train, axis=0), y[split.train], X.take(split.test, axis=0)
    )
    best, _ = max(
        candidates,
        key=lambda pair: macro_f(count_predictions(y[split.test], pair[1], training.n_classes)),
    )
    return best


def predict_candidates(
    method: Method, build: Callable[[Point], Any], X: Any, y: np.ndarray, X_new: Any
) -> Iterator[tuple[Point, np.ndarray]]:
    """Each point with its predictions. The values of a swept parameter share one fit."""
    swept = method.sweep.parameter if method.sweep else ""
    values = sorted(set(method.grid.get(swept, [])))
    largest = {swept: values[-1]} if values else {}
    for point in grid_points({name: one for name, one in method.grid.items() if name != swept}):
        model = build(point | largest)
        model.fit(X, y)
        if method.sweep and values:
            predictions = SWEEPS[method.sweep.by](model, y, X_new, swept, values)
            for value, predicted in zip(values, predictions, strict=True):
                yield point | {swept: value}, predicted
        else:
            yield point, model.predict(X_new)


# A sweep takes a model fitted with the largest value, its labels, new rows and ascending values.


def rereading(
    model: Any, y_fitted: np.ndarray, X: np.ndarray, parameter: str, values: Sequence[Any]
) -> Iterator[np.ndarray]:
    """For a parameter that only prediction reads."""
    for value in values:
        yield model.set_params(**{parameter: value}).predict(X)


def first_trees(
    forest: Any, y_fitted: np.ndarray, X: np.ndarray, parameter: str, values: Sequence[int]
) -> Iterator[np.ndarray]:
    """A seeded forest's first n trees are the forest of n trees."""
    X = X.astype(np.float32)
    votes = np.zeros((len(X), len(forest.classes_)))
    for count, tree in enumerate(forest.estimators_, start=1):
        votes += tree.predict_proba(X, check_input=False)
        if count in values:
            yield forest.classes_[(votes / count).argmax(axis=1)]


def nearest_neighbors(
    model: Any, y_fitted: np.ndarray, X: np.ndarray, parameter: str, values: Sequence[int]
) -> Iterator[np.ndarray]:
    """The k nearest rows are the first k of the longest list."""
    longest = min(values[-1], len(y_fitted))
    labels = y_fitted[model.kneighbors(X, longest, return_distance=False)]
    votes = np.zeros((len(X), y_fitted.max() + 1), dtype=np.int32)
    for rank in range(values[-1]):
        if rank < longest:
            votes[np.arange(len(X)), labels[:, rank]] += 1
        if rank + 1 in values:
            yield votes.argmax(axis=1)


SWEEPS: dict[str, Callable[..., Iterator[np.ndarray]]] = {
    sweep.__name__: sweep for sweep in (rereading, first_trees, nearest_neighbors)
}
