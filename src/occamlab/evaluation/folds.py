"""What one test fold leaves behind: counts, from which any metric can be computed later."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Fold:
    """The result of one test fold, or of one window of a stream.

    ``counts`` has a column for each class, and three rows: the test rows that have that class,
    those that were predicted to have it, and those that are both.
    """

    counts: np.ndarray
    #: Amounts that add up over folds, such as ``seconds``, ``training_rows`` and ``kept_rows``.
    totals: Mapping[str, float] = field(default_factory=dict)
    repeat: int = 0
    fold: int = 0
    #: The point of the method's grid that was selected.
    parameters: Mapping[str, Any] = field(default_factory=dict)
    #: The axes' values that the model used, where it has its own.
    axes: Mapping[str, Any] = field(default_factory=dict)
    #: How the table was split, in words.
    procedure: str = ""
    #: The size of the pickled model. It is measured on the first fold only.
    model_bytes: int | None = None

    def total(self, name: str) -> float:
        return self.totals.get(name, np.nan)


def pool(folds: Sequence[Fold]) -> Fold:
    """The folds as one."""
    totals = {name: sum(fold.total(name) for fold in folds) for name in folds[0].totals}
    return Fold(np.sum([fold.counts for fold in folds], axis=0), totals)


def checked_predictions(predicted: ArrayLike, n_rows: int, n_classes: int) -> np.ndarray:
    """What a method's ``predict`` returned, if that is a class code for each row."""
    labels = np.asarray(predicted)
    if labels.shape != (n_rows,):
        raise ValueError(
            f"predict() must return one label for each row, but gave shape {labels.shape} for "
            f"{n_rows} rows."
        )
    if labels.dtype.kind in "iu" and labels.min() >= 0 and labels.max() < n_classes:
        return labels
    is_class = np.isin(labels, np.arange(n_classes))
    if not is_class.all():
        raise ValueError(
            f"predict() must return labels that it was given, from 0 to {n_classes - 1}, but gave "
            f"{labels[~is_class][:1].tolist()[0]!r}."
        )
    return labels.astype(np.int64)


def count_predictions(true: np.ndarray, predicted: ArrayLike, n_classes: int) -> np.ndarray:
    """The ``counts`` of a fold."""
    guesses = checked_predictions(predicted, len(true), n_classes).astype(np.int64, copy=False)
    rows = (true, guesses, true[true == guesses])
    return np.array([np.bincount(labels, minlength=n_classes) for labels in rows])


def recalls(counts: np.ndarray) -> np.ndarray:
    """Each class's share of rows found; NaN for a class that has no test rows."""
    actual, _, hits = counts
    return hits / np.where(actual > 0, actual, np.nan)


def macro_f(counts: np.ndarray) -> float:
    """The harmonic mean of macro precision and macro recall, with 0/0 as 0.

    This is not scikit-learn's ``f1_macro``, which averages each class's F.
    """
    recall, precision = (np.mean(counts[2] / np.where(rows > 0, rows, 1)) for rows in counts[:2])
    return float(2 * precision * recall / (precision + recall)) if precision else 0.0
