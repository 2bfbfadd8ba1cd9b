"""scikit-learn's MLP, without checking the labels anew for each row that it learns."""

from typing import Self

import numpy as np
from sklearn.neural_network import MLPClassifier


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
