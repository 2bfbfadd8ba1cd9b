"""Seeded tables, and the reference outputs."""

import json
from pathlib import Path

import numpy as np
import pandas as pd


def expected(name):
    return json.loads((Path(__file__).parent / "expected" / f"{name}.json").read_text("utf-8"))


def blobs(seed=0, n_rows=150, n_features=4, n_classes=3, missing_share=0.0):
    """Overlapping classes with correlated features. The first rows hold one of each class."""
    rng = np.random.default_rng(seed)
    y = np.concatenate([np.arange(n_classes), rng.integers(n_classes, size=n_rows - n_classes)])
    X = rng.normal(size=(n_rows, n_features)) + rng.normal(size=(n_rows, 1))
    X += 3 * rng.normal(size=(n_classes, n_features))[y]
    X[rng.random(X.shape) < missing_share] = np.nan
    return X, y


def awkward(seed):
    """A small table with constant, binary and empty columns, duplicates and extreme magnitudes."""
    rng = np.random.default_rng(seed)
    n = rng.choice([1, 2, 3, 7, 40, 200])
    makers = [
        lambda: rng.normal(size=n),
        lambda: np.full(n, rng.normal()),
        lambda: rng.integers(2, size=n),
        lambda: np.full(n, np.nan),
        lambda: np.where(rng.random(n) < 0.5, np.nan, rng.normal(size=n)),
        lambda: rng.standard_cauchy(n),
    ]
    scales = [1, 1, 1, 1e-300, 1e-150, 1e150, 1e300]
    columns = [rng.choice(makers)() * rng.choice(scales) for _ in range(rng.integers(1, 6))]
    if rng.random() < 0.4:
        columns.append(rng.choice([-1, 1], n) * 10 ** rng.uniform(-300, 300, n))
    if rng.random() < 0.2:
        columns.append(rng.choice([-1.7e308, 0, 5e-324, 1.7e308], n))
    if rng.random() < 0.3:
        columns.append(columns[0])
    X = np.column_stack(columns)
    if rng.random() < 0.2:
        X[:] = X[0]
    return X, np.arange(n) if n < 50 and rng.random() < 0.3 else rng.integers(3, size=n)


def mixed(seed=0, n_rows=200):
    """Two numeric columns, one of text and one of booleans; a few values are missing."""
    rng = np.random.default_rng(seed)
    y = rng.choice(3, n_rows, p=[0.45, 0.35, 0.2])
    shades = np.where(rng.random(n_rows) < 0.8, y, rng.integers(3, size=n_rows))
    table = pd.DataFrame(
        {
            "width": 40 + 3 * rng.normal(size=n_rows) + 10 * (y == 2),
            "mass": 4000 + 450 * rng.normal(size=n_rows) + 1400 * (y == 1),
            "shade": np.array(["a", "b", "c"])[shades],
        }
    )
    table = table.mask((rng.random(table.shape) < 0.02) & (np.arange(n_rows) > 0)[:, None])
    return table.assign(flag=rng.random(n_rows) < 0.5), y
