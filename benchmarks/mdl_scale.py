"""python -m benchmarks.mdl_scale [--mirror DIR] [--fashion DIR]: MDLReducer's time and size."""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.data import load, load_images
from benchmarks.harness import peak_megabytes
from occamlab import MDLReducer, RandomSubset, ReducedKNNClassifier
from occamlab.reduction import ReductionWarning


def timed(name, fit, *test):
    wall, cpu = time.perf_counter(), time.process_time()
    model = fit()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    kept = model.n_kept_ if hasattr(model, "n_kept_") else model.n_samples_fit_
    accuracy = f", accuracy {100 * model.score(*test):.2f}%" if test else ""
    print(
        f"{name}: {kept:,} rows{accuracy}, {wall:.3g} s, {cpu:.3g} CPU s, "
        f"peak so far {peak_megabytes():.0f} MB",
        flush=True,
    )


def reduced(name, reducer, X, y, *test):
    timed(name, lambda: ReducedKNNClassifier(reducer).fit(X, y), *test)


def small_tables():
    for name in ("contrac", "wine-red", "adult", "letter"):
        X, y = load(name, None)
        X, y = X[:1500], y[:1500]
        MDLReducer().fit(X, y)  # Loads the compiled code.
        reduced(f"{name}, first {len(y):,} rows", MDLReducer(), X, y)


def covertype(mirror, name):
    X, y = load(name, mirror)
    reduced(f"covertype, {len(y):,} rows of {X.shape[1]} columns", MDLReducer(n_jobs=2), X, y)


def centroids(X, y):
    """1-NN on 60 k-means centroids of each class."""
    classes = np.unique(y)
    found = [KMeans(60, random_state=0).fit(X[y == c].astype("f4")) for c in classes]
    centres = np.vstack([each.cluster_centers_ for each in found])
    return KNeighborsClassifier(1).fit(centres, classes.repeat(60))


def fashion(folder):
    train, test = load_images(folder, "train"), load_images(folder, "t10k")
    for kind in (MDLReducer, RandomSubset):
        reducer = kind(0.01, n_neighbors=1, metric="euclidean", n_jobs=2)
        reduced(f"Fashion-MNIST, {kind.__name__}", reducer, *train, *test)
    timed("Fashion-MNIST, k-means", lambda: centroids(*train), *test)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.mdl_scale", description=__doc__)
    parser.add_argument("--mirror", type=Path, help="a folder of UCI files, for covertype")
    parser.add_argument("--fashion", type=Path, help="a folder of Fashion-MNIST's four files")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ReductionWarning)
    small_tables()
    if arguments.mirror:
        for name in ("covertype", "covertype-54"):
            covertype(arguments.mirror, name)
    if arguments.fashion:
        fashion(arguments.fashion)


if __name__ == "__main__":
    main()
