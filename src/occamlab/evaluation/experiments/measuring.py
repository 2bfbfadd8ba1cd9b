"""What there is to note of a fitted model, besides its predictions."""

import pickle
from typing import Any

import cloudpickle
import numpy as np

SMALLEST_PROBABILITY = np.finfo(float).eps  # as in scikit-learn's log_loss


def measure(model: Any, X: Any, y: np.ndarray, n_classes: int) -> dict[str, float]:
    """Its log-loss on the test rows if it has probabilities, and its rows if it keeps any."""
    totals = {}
    if hasattr(model, "predict_proba"):
        totals["log_loss"] = _log_loss(model, X, y, n_classes)
    last_step = model.steps[-1][1] if hasattr(model, "named_steps") else model
    for attribute in ("n_samples_fit_", "n_kept_"):  # scikit-learn's name, and ours
        if hasattr(last_step, attribute):
            totals["kept_rows"] = int(getattr(last_step, attribute))
    return totals


def _log_loss(model: Any, X: Any, y: np.ndarray, n_classes: int) -> float:
    """Summed over the rows. A class that the training rows lacked has probability 0."""
    probabilities = np.zeros((len(y), n_classes))
    given, classes = (
        np.asarray(model.predict_proba(X)),
        getattr(model, "classes_", range(n_classes)),
    )
    if given.shape != (len(y), len(classes)):
        raise ValueError(
            "predict_proba() must return a column for each of classes_, but gave shape "
            f"{given.shape} for {len(y)} rows and {len(classes)} classes."
        )
    probabilities[:, np.asarray(classes, int)] = given
    return float(-np.log(probabilities[np.arange(len(y)), y].clip(SMALLEST_PROBABILITY, 1)).sum())


class _ByteCounter:
    """A file that keeps nothing, since a forest may be as large as the memory."""

    size = 0

    def write(self, data: Any) -> None:
        self.size += memoryview(data).nbytes


def pickled_size(model: Any) -> int | None:
    counter = _ByteCounter()
    try:
        cloudpickle.dump(model, counter, pickle.HIGHEST_PROTOCOL)
    except (pickle.PicklingError, AttributeError, TypeError):
        return None
    return counter.size
