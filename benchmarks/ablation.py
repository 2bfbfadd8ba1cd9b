"""python -m benchmarks.ablation: how refined GMDL's scores change when codes are left out."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.data import SMALL_FIELD_TABLES, as_table, load_catalog_table, load_streams
from benchmarks.scoring import OFFLINE, PREQUENTIAL, refined_gmdl, scores
from occamlab import RefinedGMDLClassifier
from occamlab.evaluation.metrics import ACCURACY, LOG_LOSS, MACRO_F

CODES = RefinedGMDLClassifier().codes
LEFT_OUT = {
    "nothing": (),
    **{code: (code,) for code in CODES},
    "the global codes": ("densities", "prototype", "pooled", "additive"),
    "the local codes": ("nearest", "neighbors", "whitened"),
    "the drift codes": ("recent", "trend", "previous"),
}


def abrupt_drift(seed, n_rows=3_000, period=500, n_columns=10, noise=0.05):
    """Normal rows, labelled by their side of a hyperplane that is drawn anew in each period."""
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(n_rows, n_columns))
    normals = generator.normal(size=(n_rows // period, n_columns)).repeat(period, axis=0)
    is_flipped = generator.random(n_rows) < noise
    return as_table(pd.DataFrame(X), ((X * normals).sum(axis=1) > 0) ^ is_flipped)


def ablate(experiment, tables, metrics):
    """The whole model's mean scores, and each variant's difference from them."""
    means = {}
    for label, left_out in LEFT_OUT.items():
        method = refined_gmdl(codes=[code for code in CODES if code not in left_out])
        by_table = [scores(experiment, method, table, metrics) for table in tables]
        means[label] = pd.DataFrame(by_table).mean()
    frame = pd.DataFrame(means).T
    frame.iloc[1:] -= frame.iloc[0]
    return frame


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("--tables", nargs="+", default=SMALL_FIELD_TABLES, help="bundled tables")
    parser.add_argument("--seeds", type=int, default=10, help="the number of generated streams")
    parser.add_argument("--streams", type=Path, help="a folder with the real streams' files")
    parser.add_argument("--mirror", type=Path, help="a folder of UCI files, for covertype")
    parser.add_argument("--rows", type=int, default=10_000, help="the most of a real stream")
    options = parser.parse_args()
    if bool(options.streams) != bool(options.mirror):
        parser.error("the real streams need both --streams and --mirror")
    streams = {"generated streams": list(map(abrupt_drift, range(options.seeds)))}
    if options.streams:
        real = load_streams(options.streams, options.mirror, options.rows)
        streams["real streams"] = [as_table(X, y) for X, y in real.values()]
    tables = list(map(load_catalog_table, options.tables))
    found = {"tables": ablate(OFFLINE, tables, [ACCURACY, MACRO_F, LOG_LOSS])}
    found |= {name: ablate(PREQUENTIAL, one, [ACCURACY.pooled()]) for name, one in streams.items()}
    print(pd.concat(found, axis=1).round(4).to_string())


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
