"""Predictions for every value of one parameter, from a single fit."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

# Takes a model fitted with the largest value, its training labels, new rows and ascending values.
Sweep = Callable[[Any, np.ndarray, np.ndarray, str, Sequence[Any]], Iterator[np.ndarray]]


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


SWEEPS: dict[str, Sweep] = {
    sweep.__name__: sweep for sweep in (rereading, first_trees, nearest_neighbors)
}
