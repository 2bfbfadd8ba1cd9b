"""scikit-learn's PA, SGD and MLP, without its overhead for each row that they learn."""

from typing import Any, Self

import numpy as np
from sklearn.linear_model import SGDClassifier
from sklearn.neural_network import MLPClassifier

from occamlab.runtime.compilation import dot, kernel

# The defaults, and the passive-aggressive classifier.
COMPILED_SETTINGS: list[dict[str, Any]] = [
    {},
    {"learning_rate": "pa1", "penalty": None, "eta0": 1.0},
]


class StreamingSGDClassifier:
    """``SGDClassifier`` whose single-row steps are compiled. Batches go to scikit-learn itself."""

    def __init__(self, *, random_state: int | None = None, **parameters: Any) -> None:
        if parameters not in COMPILED_SETTINGS:
            raise ValueError(f"Only {COMPILED_SETTINGS} are compiled. For others, remove runs_as.")
        self.model = SGDClassifier(random_state=random_state, **parameters)

    def partial_fit(self, X: np.ndarray, y: np.ndarray, classes: np.ndarray | None = None) -> Self:
        model = self.model
        if len(X) > 1 or classes is not None:
            model.partial_fit(X, y, classes=classes)
            return self
        largest_step = model.eta0 if model.learning_rate == "pa1" else 0.0
        weights, intercepts, classes = model.coef_, model.intercept_, model.classes_
        _learn_row(weights, intercepts, classes, X[0], y[0], largest_step, model.alpha, model.t_)
        model.t_ += 1
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return _predict(self.model.coef_, self.model.intercept_, self.model.classes_, X)


@kernel
def _learn_row(
    weights: np.ndarray,
    intercepts: np.ndarray,
    classes: np.ndarray,
    x: np.ndarray,
    label: int,
    largest_step: float,
    alpha: float,
    time: float,
) -> None:
    """A passive-aggressive step if there is a ``largest_step``, and else a gradient step."""
    squared_norm = dot(x, x) if largest_step else 1.0
    if squared_norm == 0:
        return
    head_start = 1 / (np.sqrt(1 / np.sqrt(alpha)) * alpha)
    rate = 1 / (alpha * (head_start + time - 1))  # Bottou's.
    for boundary in range(len(weights)):
        side = 1.0 if label == classes[1 if len(classes) == 2 else boundary] else -1.0
        margin = side * (dot(weights[boundary], x) + intercepts[boundary])
        if largest_step:  # Just far enough to put x on the margin.
            step, decay = side * min(largest_step, max(0.0, 1 - margin) / squared_norm), 1.0
        else:
            step, decay = rate * side * (margin <= 1), 1 - rate * alpha
        # In scikit-learn's order of operations, so that the rounding is the same.
        for j in range(len(x)):
            weights[boundary, j] = (weights[boundary, j] + x[j] * (step / decay)) * decay
        intercepts[boundary] += step


@kernel
def _predict(
    weights: np.ndarray, intercepts: np.ndarray, classes: np.ndarray, X: np.ndarray
) -> np.ndarray:
    predicted = np.empty(len(X), classes.dtype)
    # With two classes there is one boundary, and the first class scores 0.
    scores = np.zeros(len(classes))
    first = len(classes) - len(weights)
    for row in range(len(X)):
        for boundary in range(len(weights)):
            scores[first + boundary] = dot(weights[boundary], X[row]) + intercepts[boundary]
        predicted[row] = classes[scores.argmax()]
    return predicted


class StreamingMLPClassifier(MLPClassifier):
    """The arithmetic is all scikit-learn's. Its checks took most of the time of a one-row step."""

    def partial_fit(self, X: np.ndarray, y: np.ndarray, classes: np.ndarray | None = None) -> Self:
        """Learn the warm-up, or one row after it."""
        super().partial_fit(X, y, classes=classes)
        # One row needs no shuffle, nor a generator seeded for it.
        self.shuffle, self.random_state = False, None
        return self

    def _validate_input(
        self, X: np.ndarray, y: np.ndarray, incremental: bool, reset: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        if reset or not incremental:
            return super()._validate_input(X, y, incremental, reset)
        # Two classes share one output.
        return X, y[:, None] == self.classes_[-self.n_outputs_ :]

    def predict(self, X: np.ndarray) -> np.ndarray:
        outputs = self._forward_pass_fast(X, check_input=False)
        winners = outputs.argmax(axis=1) if self.n_outputs_ > 1 else outputs[:, 0] > 0.5
        return self.classes_[winners.astype(int)]
