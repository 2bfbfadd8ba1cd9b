"""python -m benchmarks.refined_streams: refined GMDL beside river's adaptive forest, row by row."""

import argparse
import pickle
import time
from pathlib import Path

import numpy as np
import pandas as pd
from river.forest import ARFClassifier
from threadpoolctl import threadpool_limits

from benchmarks.data import as_table, load_streams
from benchmarks.scoring import PREQUENTIAL, refined_gmdl, scores
from occamlab import RefinedGMDLClassifier
from occamlab.evaluation.metrics import ACCURACY
from occamlab.evaluation.specs import Method

METHODS = (*PREQUENTIAL.baselines, Method("ARF", "river.forest.ARFClassifier"), refined_gmdl())


def accuracies(X, y):
    table, metrics = as_table(X, y), [ACCURACY.pooled()]
    return {one.name: scores(PREQUENTIAL, one, table, metrics).accuracy for one in METHODS}


def microseconds(X, y):
    """The time to predict and learn a row. Each model gets it in its own form, with no adapter."""
    nominal = X.columns.difference(X.select_dtypes("number").columns).tolist()
    ours, rows = RefinedGMDLClassifier(), X.to_numpy(object if nominal else float)
    forest, records = ARFClassifier(seed=0, nominal_attributes=nominal), X.to_dict("records")
    start = time.process_time()
    ours.partial_fit(rows[:1], y[:1])
    for r in range(1, len(y)):
        ours.predict(rows[r : r + 1])
        ours.partial_fit(rows[r : r + 1], y[r : r + 1])
    middle = time.process_time()
    for row, label in zip(records, y.tolist(), strict=True):
        forest.predict_one(row)
        forest.learn_one(row, label)
    seconds = pd.Series({"ARF": time.process_time() - middle, "RefinedGMDL": middle - start})
    return 1e6 * seconds / len(y)


def grow(block=20_000):
    """Fresh rows come in blocks. Each time is that of the last block."""
    rng, model = np.random.default_rng(0), RefinedGMDLClassifier()
    for n_rows in range(block, 2_000_001, block):
        y = rng.integers(2, size=block)
        X = rng.lognormal(sigma=0.5, size=(block, 18)) + 0.3 * y[:, None]
        start = time.process_time()
        model.partial_fit(X, y)
        micros = 1e6 * (time.process_time() - start) / block
        if n_rows in (20_000, 200_000, 2_000_000):
            kilobytes = len(pickle.dumps(model)) / 1e3
            print(f"{n_rows:,} rows: {micros:.1f} µs a row, {kilobytes:.0f} kB stored", flush=True)


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.refined_streams", description=__doc__
    )
    parser.add_argument("--streams", type=Path, help="a folder with the streams' files")
    parser.add_argument("--mirror", type=Path, help="a folder of UCI files, for covertype")
    parser.add_argument("--rows", type=int, default=100_000, help="the most of a stream")
    parser.add_argument("--times", action="store_true", help="print µs a row, not accuracy")
    parser.add_argument("--growth", action="store_true", help="learn 2 million generated rows")
    options = parser.parse_args()
    if not (options.growth or (options.streams and options.mirror)):
        parser.error("give --streams and --mirror, or --growth")
    RefinedGMDLClassifier().fit([[0], [1]], [0, 1]).predict([[0]])  # Compilation is not timed.
    if options.growth:
        grow()
    else:
        streams = load_streams(options.streams, options.mirror, options.rows)
        measure = microseconds if options.times else accuracies
        found = pd.DataFrame({name: measure(X, y) for name, (X, y) in streams.items()})
        print(found.T.round(1).to_string())


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
