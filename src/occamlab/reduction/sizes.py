"""The ``size`` parameter, and a random subset of that size in the classes' proportions."""

import math
from numbers import Real
from typing import Any

import numpy as np

from occamlab.inputs.parameters import is_integer


def rows_for(size: Any, labels: np.ndarray, *, grows_to_fit: bool) -> int:
    """The number of rows that ``size`` stands for: at most all, and at least one a class.

    A share that leaves out a class is an error, unless it ``grows_to_fit``.
    """
    n_rows, n_classes = len(labels), int(labels.max()) + 1
    if is_integer(size) and size >= 1:
        count = min(int(size), n_rows)
    elif isinstance(size, Real) and not isinstance(size, bool) and 0 < float(size) <= 1:
        count = math.floor(float(size) * n_rows * (1 + 1e-7))  # 0.29 * 100 falls short of 29.
        count = min(max(count, n_classes if grows_to_fit else 0), n_rows)
    else:
        raise ValueError(
            "size must be a number of rows (an integer of 1 or more) or a share of them "
            f"(above 0, up to 1.0); got {size!r}."
        )
    if count < n_classes:
        raise ValueError(
            f"size={size!r} keeps {count} of the {n_rows} rows, but each of the {n_classes} "
            f"classes needs one. Give a size of {n_classes} or more."
        )
    return count


def stratified_draw(
    labels: np.ndarray, count: int, generator: np.random.Generator, *, first: int = 1
) -> np.ndarray:
    """``count`` random rows: the ``first`` few of each class, then by the classes' shares."""
    shuffled = generator.permutation(len(labels))
    rows = shuffled[np.argsort(labels[shuffled], kind="stable")]
    class_sizes = np.bincount(labels)
    rank = np.arange(len(rows)) - np.repeat(class_sizes.cumsum() - class_sizes, class_sizes)
    # Webster's apportionment, which favours neither large classes nor small ones.
    turn = np.where(rank < first, rank - first, (rank + 0.5) / class_sizes[labels[rows]])
    return rows[np.argsort(turn, kind="stable")[:count]]
