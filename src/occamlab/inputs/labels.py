"""Labels, and the classes among them."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d


def check_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes, and each row's position among them."""
    labels = label_vector(y, "y", n_rows)
    classes = _classes_of(labels)
    if labels.dtype == object:
        return classes, pd.Index(classes, dtype=object).get_indexer(labels)
    return classes, np.searchsorted(classes, labels)


def label_vector(y: Any, name: str, n_rows: int | None = None) -> np.ndarray:
    """Labels as a vector, with one for each of ``n_rows``. Their values are not checked."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    labels = np.asarray(y)
    if labels is not y and labels.dtype.kind == "U":
        # numpy makes text of numbers and of NaN, if any label is text.
        cells = np.array(y, object)
        labels = labels if all(isinstance(cell, str) for cell in cells.flat) else cells
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    if n_rows is not None and len(labels) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but {name} has {len(labels)} labels.")
    return labels


def merged_classes(*labels: np.ndarray) -> np.ndarray:
    """The sorted classes of several vectors of labels."""
    parts = [_classes_of(part) for part in labels if len(part)]
    if len({isinstance(part[0], str) for part in parts}) > 1:
        raise ValueError("Labels must be all text or all numbers, in every call.")
    return parts[0] if len(parts) == 1 else np.unique(np.concatenate(parts))


def _classes_of(labels: np.ndarray) -> np.ndarray:
    if labels.dtype.kind in "iubU":
        return np.unique(labels)
    if (missing := pd.isna(labels)).any():
        raise ValueError(f"Input y contains NaN or None: row {missing.argmax()} has no label.")
    if labels.dtype == object:
        distinct = pd.unique(labels)  # Sorting every row's text would be slow.
        n_texts = sum(isinstance(label, str) for label in distinct)
        if n_texts == len(distinct):
            return np.sort(distinct)
        if n_texts:
            raise ValueError("Labels must be all text or all numbers.")
    check_classification_targets(labels)
    return np.unique(labels)
