"""Choosing parameters on a validation split of the training rows."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from occamlab.experiments.folds import validation_split
from occamlab.experiments.methods import Method
from occamlab.experiments.scoring import confusion_matrix, macro_f
from occamlab.experiments.sweeps import SWEEPS


def select_parameters(
    method: Method, X: np.ndarray, y: np.ndarray, n_classes: int, seed: int
) -> dict[str, Any]:
    """The grid's candidate with the best macro-F; the first of equals."""
    if not method.grid:
        return {}
    split = validation_split(y, seed)
    candidates = predict_candidates(method, X[split.train], y[split.train], X[split.test], seed)
    best, _ = max(
        candidates, key=lambda pair: macro_f(confusion_matrix(y[split.test], pair[1], n_classes))
    )
    return best


def predict_candidates(
    method: Method, X: np.ndarray, y: np.ndarray, X_new: np.ndarray, seed: int
) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
    """Each candidate with its predictions. The values of a swept parameter share one fit."""
    swept = method.sweep["parameter"] if method.sweep else ""
    fitted = {name: values for name, values in method.grid.items() if name != swept}
    values = sorted(set(method.grid.get(swept, [])))
    largest = {swept: values[-1]} if values else {}
    for combination in product(*fitted.values()):
        candidate = dict(zip(fitted, combination, strict=True))
        model = method.build(seed, **candidate, **largest)
        model.fit(X, y)
        if method.sweep and values:
            predictions = SWEEPS[method.sweep["by"]](model, y, X_new, swept, values)
            for value, predicted in zip(values, predictions, strict=True):
                yield candidate | {swept: value}, predicted
        else:
            yield candidate, model.predict(X_new)
