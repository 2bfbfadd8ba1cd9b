"""Confusion matrices, and the GMDL study's score."""

import numpy as np
from numpy.typing import ArrayLike


def confusion_matrix(true: np.ndarray, predicted: ArrayLike, n_classes: int) -> list[list[int]]:
    """Count (true, predicted) pairs of class codes."""
    predicted = np.asarray(predicted)
    if predicted.shape != true.shape or not np.isin(predicted, np.arange(n_classes)).all():
        raise ValueError("predict() must return one of the training labels for each row.")
    pairs = np.bincount(true * n_classes + predicted.astype(int), minlength=n_classes**2)
    return pairs.reshape(n_classes, n_classes).tolist()


def macro_f(confusion: ArrayLike) -> float:
    """The harmonic mean of macro precision and macro recall, with 0/0 as 0.

    This is not scikit-learn's ``f1_macro``, which averages each class's F.
    """
    counts = np.asarray(confusion)
    precision, recall = (
        np.mean(counts.diagonal() / np.maximum(counts.sum(axis), 1)) for axis in (0, 1)
    )
    return float(2 * precision * recall / (precision + recall)) if precision else 0.0
