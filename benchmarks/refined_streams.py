"""python -m benchmarks.refined_streams: refined GMDL beside river's adaptive forest, row by row."""

import argparse
import pickle
import time
from pathlib import Path

import numpy as np
import pandas as pd
from river.forest import ARFClassifier
from threadpoolctl import threadpool_limits

from benchmarks.refined_tables import ABLATIONS, print_header, print_row, without
from occamlab import RefinedGMDLClassifier

STREAMS = ("electricity", "weather", "outdoor")


def streams(folder, mirror, most_rows):
    tables = {name: pd.read_csv(folder / f"{name}.csv.gz", nrows=most_rows) for name in STREAMS}
    tables["covertype"] = pd.read_csv(mirror / "covtype.data.gz", header=None, nrows=most_rows)
    return {
        name: (table.iloc[:, :-1], pd.factorize(table.iloc[:, -1])[0])
        for name, table in tables.items()
    }


def nominal(X):
    return X.columns.difference(X.select_dtypes("number").columns).tolist()


def run_ours(model, X, y):
    """Accuracy in %, and µs a row. Each row after the first is predicted, and then learnt."""
    rows = X.to_numpy(object if nominal(X) else float)
    start, hits = time.process_time(), 0
    model.partial_fit(rows[:1], y[:1])
    for r in range(1, len(y)):
        hits += model.predict(rows[r : r + 1])[0] == y[r]
        model.partial_fit(rows[r : r + 1], y[r : r + 1])
    return 100 * hits / (len(y) - 1), 1e6 * (time.process_time() - start) / len(y)


def run_forest(X, y):
    model, rows = ARFClassifier(seed=0, nominal_attributes=nominal(X)), X.to_dict("records")
    start, hits = time.process_time(), 0
    for row, label in zip(rows, y.tolist(), strict=True):
        hits += model.predict_one(row) == label
        model.learn_one(row, label)
    return 100 * hits / (len(y) - 1), 1e6 * (time.process_time() - start) / len(y)


def compare(tables):
    print_header("Stream", ["Last label %", "Ours %", "Ours, µs", "ARF %", "ARF, µs", "ARF ÷ ours"])
    rows = []
    for name, (X, y) in tables.items():
        ours, forest = run_ours(RefinedGMDLClassifier(), X, y), run_forest(X, y)
        rows.append([100 * np.mean(y[1:] == y[:-1]), *ours, *forest, forest[1] / ours[1]])
        print_row(name, rows[-1])
    print_row("**Mean**", np.mean(rows, axis=0))


def ablate(tables):
    print_header("Left out", [*tables, "Mean"])
    for label, left_out in ABLATIONS.items():
        accuracies = [run_ours(without(left_out), X, y)[0] for X, y in tables.values()]
        print_row(label, [*accuracies, np.mean(accuracies)])


def grow(block=20_000):
    """Fresh rows come in blocks. Each time is that of the last block."""
    print_header("Rows learnt", ["µs a row", "Stored kB"])
    rng, model = np.random.default_rng(0), RefinedGMDLClassifier()
    for n_rows in range(block, 2_000_001, block):
        y = rng.integers(2, size=block)
        X = rng.lognormal(sigma=0.5, size=(block, 18)) + 0.3 * y[:, None]
        start = time.process_time()
        model.partial_fit(X, y)
        micros = 1e6 * (time.process_time() - start) / block
        if n_rows in (20_000, 200_000, 2_000_000):
            print_row(f"{n_rows:,}", [micros, len(pickle.dumps(model)) / 1e3])


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.refined_streams", description=__doc__
    )
    parser.add_argument("--streams", type=Path, help=f"a folder with .csv.gz files of {STREAMS}")
    parser.add_argument("--mirror", type=Path, help="a folder of UCI files, for covertype")
    parser.add_argument("--rows", type=int, default=100_000, help="the most of a stream")
    parser.add_argument("--ablation", action="store_true", help="leave out each code in turn")
    parser.add_argument("--growth", action="store_true", help="learn 2 million generated rows")
    options = parser.parse_args()
    if not (options.growth or (options.streams and options.mirror)):
        parser.error("give --streams and --mirror, or --growth")
    RefinedGMDLClassifier().fit([[0], [1]], [0, 1]).predict([[0]])  # Compilation is not timed.
    if options.growth:
        grow()
    else:
        tables = streams(options.streams, options.mirror, options.rows)
        (ablate if options.ablation else compare)(tables)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
