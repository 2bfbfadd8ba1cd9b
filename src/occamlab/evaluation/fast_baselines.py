"""scikit-learn's PA, SGD and MLP, without its overhead for each row that they learn."""

from typing import Any, Self

import numpy as np
from sklearn.linear_model import SGDClassifier
from sklearn.neural_network import MLPClassifier

from occamlab.runtime.compilation import kernel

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
        if model.learning_rate == "pa1":
            _passive_aggressive_step(
                model.coef_, model.intercept_, model.classes_, X[0], y[0], model.eta0
            )
        else:
            _gradient_step(
                model.coef_, model.intercept_, model.classes_, X[0], y[0], model.alpha, model.t_
            )
        model.t_ += 1
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return _predict(self.model.coef_, self.model.intercept_, self.model.classes_, X)


@kernel
def _passive_aggressive_step(
    weights: np.ndarray,
    intercepts: np.ndarray,
    classes: np.ndarray,
    x: np.ndarray,
    label: int,
    largest_step: float,
) -> None:
    """Move each boundary just far enough to put x on its margin."""
    squared_norm = _dot(x, x)
    if squared_norm == 0:
        return
    for boundary in range(len(weights)):
        side = _side(classes, boundary, label)
        loss = max(0.0, 1 - side * (_dot(weights[boundary], x) + intercepts[boundary]))
        _move(weights, intercepts, boundary, x, side * min(largest_step, loss / squared_norm), 1.0)


@kernel
def _gradient_step(
    weights: np.ndarray,
    intercepts: np.ndarray,
    classes: np.ndarray,
    x: np.ndarray,
    label: int,
    alpha: float,
    time: float,
) -> None:
    """Decay each boundary, and move it if x is within its margin, at Bottou's rate."""
    head_start = 1 / (np.sqrt(1 / np.sqrt(alpha)) * alpha)
    rate = 1 / (alpha * (head_start + time - 1))
    for boundary in range(len(weights)):
        side = _side(classes, boundary, label)
        within = side * (_dot(weights[boundary], x) + intercepts[boundary]) <= 1
        _move(weights, intercepts, boundary, x, rate * side * within, 1 - rate * alpha)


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
            scores[first + boundary] = _dot(weights[boundary], X[row]) + intercepts[boundary]
        predicted[row] = classes[scores.argmax()]
    return predicted


@kernel
def _side(classes: np.ndarray, boundary: int, label: int) -> float:
    return 1.0 if label == classes[1 if len(classes) == 2 else boundary] else -1.0


@kernel
def _move(
    weights: np.ndarray,
    intercepts: np.ndarray,
    boundary: int,
    x: np.ndarray,
    step: float,
    decay: float,
) -> None:
    # In scikit-learn's order of operations, so that the rounding is the same.
    for column in range(len(x)):
        weights[boundary, column] = (weights[boundary, column] + x[column] * (step / decay)) * decay
    intercepts[boundary] += step


@kernel
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for column in range(len(first)):
        total += first[column] * second[column]
    return total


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
