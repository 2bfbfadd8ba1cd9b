"""The distances and the vote, as their definitions read, and random tables to try them on."""

from collections import Counter

import numpy as np

METRICS = ("euclidean", "adaptive", "hvdm")


def distance_matrix(X, y, metric, nominal=(), scale=False, queries=None):
    """From each query (by default, each row of X) to each row of X."""
    queries = X if queries is None else queries
    if metric == "adaptive":
        within = distance_matrix(X, y, "euclidean", nominal, scale)
        radii = np.where((y[:, None] != y) & (within > 0), within, np.inf).min(axis=1)
        radii[np.isinf(radii)] = 1
        return distance_matrix(X, y, "euclidean", nominal, scale, queries) / radii
    total = np.zeros((len(queries), len(X)))
    for column in range(X.shape[1]):
        asked, stored = queries[:, column], X[:, column].copy()
        if len(set(stored[~np.isnan(stored)])) < 2:
            continue
        if column in nominal:
            term, missing_cost = _nominal_term(asked, stored, y, metric), 1.0
        else:
            spread = np.nanmax(stored) - np.nanmin(stored)
            unit = 4 * np.nanstd(stored) if metric == "hvdm" else spread if scale else 1.0
            term = ((asked[:, None] - stored) / unit) ** 2
            missing_cost = 1.0 if metric == "hvdm" else (spread / unit) ** 2
        total += np.where(np.isnan(asked)[:, None] | np.isnan(stored), missing_cost, term)
    return np.sqrt(total)


def _nominal_term(asked, stored, y, metric):
    if metric != "hvdm":
        return asked[:, None] != stored

    def shares(values, label):
        groups = (y[stored == value] for value in values)
        return np.array([np.mean(group == label) if len(group) > 1 else 0 for group in groups])

    return sum((shares(asked, c)[:, None] - shares(stored, c)) ** 2 for c in np.unique(y))


def nearest_first(distances):
    """Each query's stored rows, by rising distance; of equals, the later first."""
    last = distances.shape[1] - 1
    return last - np.argsort(distances[:, ::-1], axis=1, kind="stable")


def vote(labels):
    """A Counter keeps the order of first appearance, so the nearest of tied classes wins."""
    counts = Counter(labels)
    return max(counts, key=counts.get, default=None)


def random_table(seed, n_rows):
    """X, y and the nominal columns. The seed also picks the table's kind."""
    generator = np.random.default_rng(seed)
    n_columns, n_classes = generator.integers(1, 7), generator.integers(2, 5)
    X = generator.normal(size=(n_rows, n_columns))
    y = (X @ generator.normal(size=(n_columns, n_classes))).argmax(axis=1)
    noisy = generator.random(n_rows) < generator.choice([0.02, 0.1, 0.3])
    y[noisy] = generator.integers(n_classes, size=noisy.sum())
    nominal = np.flatnonzero(generator.random(n_columns) < 0.35)
    coarse = generator.random(n_columns) < (1 if seed % 2 else 0.3)
    coarse[nominal] = True
    X[:, coarse] = np.round(X[:, coarse] * 1.5)
    X *= generator.choice([1, 1, 3, 1000], n_columns)
    if seed % 3:
        X[generator.random(X.shape) < 0.06] = np.nan
    copies = generator.integers(n_rows, size=(2, n_rows // 6))
    X[copies[0]] = X[copies[1]]
    return X, y, nominal.tolist()
