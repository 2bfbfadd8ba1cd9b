"""python -m benchmarks.shapes --mirror DIR [--fashion DIR] [WORD ...]: one table of each shape.

Prints ENN and DROP3 beside imbalanced-learn's ENN, and prediction beside scikit-learn's.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from benchmarks.data import load_images
from benchmarks.harness import best_time, duration
from benchmarks.reduction import IMBALANCED_LEARN, generated, one_hot, read, reducing
from occamlab.reduction import KeepAll, ReducedKNNClassifier

HEADER = (
    "| Table | Rows × columns | Peer's ENN | ENN | ENN, HVDM | DROP3 | DROP3, HVDM "
    "| Peer's predict | predict |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|"
)


def normal(generator, n_rows, n_columns, n_classes=3):
    """Overlapping classes, in columns that are independent within each."""
    y = generator.integers(n_classes, size=n_rows)
    means = generator.normal(scale=(5 / n_columns) ** 0.5, size=(n_classes, n_columns))
    return generator.normal(means[y]), y


def one_hot_levels(generator):
    levels = generator.integers(3, size=(20_000, 42))
    y = np.digitize(generator.normal(levels[:, :6].sum(axis=1)), [5, 7])
    return np.eye(3)[levels].reshape(len(y), -1), y


def sparse_indicators(generator):
    y = generator.integers(3, size=10_000)
    return (generator.random((len(y), 300)) < generator.uniform(0.005, 0.04, (3, 300))[y]) * 1.0, y


def heavy_tails(generator):
    y = generator.integers(3, size=10_000)
    return generator.standard_cauchy((len(y), 30)) + y[:, None], y


def many_classes(generator):
    y = generator.integers(60, size=10_000)
    typical, random = (generator.integers(12, size=(count, 20)) for count in (60, len(y)))
    levels = np.where(generator.random(random.shape) < 0.3, typical[y], random)
    return pd.DataFrame(levels).astype("category"), y


def many_duplicates(generator):
    X, y = normal(generator, 30_000, 10)
    return (X > 0) * 1.0, y


def many_missing(generator):
    X, y = normal(generator, 10_000, 40)
    return np.where(generator.random(X.shape) < 0.3, np.nan, X), y


GENERATED = {
    "tall": partial(normal, n_rows=100_000, n_columns=3),
    "normal": partial(normal, n_rows=20_000, n_columns=20),
    "normal, wide": partial(normal, n_rows=10_000, n_columns=500),
    "one-hot": one_hot_levels,
    "sparse indicators": sparse_indicators,
    "heavy tails": heavy_tails,
    "60 classes, nominal": many_classes,
    "many duplicates": many_duplicates,
    "30% missing": many_missing,
    "mixed": lambda _: generated(20_000),
}


def covertype_sample(mirror):
    X, y = read("covertype-54", mirror)
    rows = np.random.default_rng(0).permutation(len(y))[:60_000]
    return X.iloc[rows], y[rows]


def fashion_sample(folder):
    X, y = load_images(folder, "train")
    return X[:10_000].astype(float), y[:10_000]


def tables(mirror, fashion):
    real = ("hill-valley", "wine-white", "letter", "skin", "covertype-extract")
    found = {name: partial(read, name, mirror) for name in real}
    found["covertype"] = partial(covertype_sample, mirror)
    if fashion:
        found["Fashion-MNIST"] = partial(fashion_sample, fashion)
    for name, make in GENERATED.items():
        found[f"generated: {name}"] = partial(make, np.random.default_rng(0))
    return found


def seconds(call):
    return best_time(call, time.process_time)


def beside(peer, ours):
    return f"{duration(ours)} ({peer / ours:.1f}×)"


def cells(table, y):
    """Under the Euclidean distance both sides get the same array. HVDM gets the table as it is."""
    X = one_hot(pd.DataFrame(table))
    peer = seconds(partial(IMBALANCED_LEARN["ENN"]().fit_resample, X, y))
    yield from (f"{table.shape[0]:,} × {table.shape[1]}", duration(peer))
    for method in ("ENN", "DROP3"):
        for metric, given in (("euclidean", X), ("hvdm", table)):
            yield beside(peer, seconds(partial(reducing(method, given, y, metric=metric), 1)))

    is_asked = np.arange(len(y)) % 6 == 0
    models = KNeighborsClassifier(3), ReducedKNNClassifier(KeepAll(metric="euclidean"))
    fitted = [model.fit(X[~is_asked], y[~is_asked]) for model in models]
    peer, ours = (seconds(partial(model.predict, X[is_asked])) for model in fitted)
    yield from (duration(peer), beside(peer, ours))


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.shapes", description=__doc__)
    parser.add_argument("words", nargs="*", help="run the tables whose name holds them all")
    parser.add_argument("--mirror", type=Path, required=True, help="a folder of UCI files")
    parser.add_argument("--fashion", type=Path, help="a folder of Fashion-MNIST's IDX files")
    arguments = parser.parse_args()
    print(HEADER)
    for name, make in tables(arguments.mirror, arguments.fashion).items():
        if all(word in name for word in arguments.words):
            print(f"| {name} | {' | '.join(cells(*make()))} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
