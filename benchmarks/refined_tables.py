"""python -m benchmarks.refined_tables: refined GMDL beside a random forest, on whole tables."""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score, precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

from benchmarks.data import field_tables, load
from occamlab import RefinedGMDLClassifier
from occamlab.gmdl.refined.state import CODES

PAPERS_DATASETS = (
    *("adult", "australian", "breast-w", "contrac", "crx", "fertility", "glass", "hepatitis"),
    *("hill-valley", "ionosphere", "iris", "letter", "libras", "liver", "pima", "skin", "wdbc"),
    *("wine", "wine-red", "wine-white"),
)
N_FOLDS = 5
#: A forest gives probabilities of exactly 0, whose loss would be infinite.
LEAST_PROBABILITY = 1e-3
DRIFT_CODES = ("recent", "trend", "previous")
#: What each variant leaves out.
ABLATIONS = {
    "nothing": (),
    **{f"`{code}`": (code,) for code in CODES},
    "the four global codes": ("densities", "prototype", "pooled", "additive"),
    "the three local codes": ("nearest", "neighbors", "whitened"),
    "the three drift codes": DRIFT_CODES,
}


def without(left_out):
    return RefinedGMDLClassifier(codes=[code for code in CODES if code not in left_out])


def papers_tables(mirror, most_rows):
    for name in PAPERS_DATASETS:
        X, y = load(name, mirror)
        rows = np.sort(np.random.default_rng(0).permutation(len(y))[:most_rows])
        yield name, X.iloc[rows], y[rows]


def scores(model, X, labels):
    """Over all folds' predictions together. Training rows keep the file's order."""
    classes, y = np.unique(labels, return_inverse=True)
    probabilities = np.zeros((len(y), len(classes)))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        folds = list(StratifiedKFold(N_FOLDS, shuffle=True, random_state=0).split(X, y))
    start = time.process_time()
    for train, test in folds:
        model.fit(X.iloc[train], y[train])
        probabilities[np.ix_(test, model.classes_)] = model.predict_proba(X.iloc[test])
    seconds = time.process_time() - start
    predicted = probabilities.argmax(axis=1)
    precision, recall, *_ = precision_recall_fscore_support(
        y, predicted, average="macro", zero_division=0
    )
    own = np.maximum(probabilities[np.arange(len(y)), y], LEAST_PROBABILITY)
    return {
        "accuracy %": 100 * np.mean(predicted == y),
        "macro-F": 2 * precision * recall / (precision + recall),
        "f1_macro": f1_score(y, predicted, average="macro"),
        "log-loss": -np.log(own).mean(),
        "seconds": seconds,
    }


def print_row(label, values):
    cells = [value if isinstance(value, str) else f"{value:.4g}" for value in values]
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def print_header(label, names):
    print_row(label, names)
    print(f"|---|{'--:|' * len(names)}")


def compare(tables):
    rows = []
    for name, X, y in tables:
        ours = scores(RefinedGMDLClassifier(), X, y)
        forest = scores(RandomForestClassifier(random_state=0), pd.get_dummies(X), y)
        if not rows:
            print_header("Table", [*ours, *(f"forest's {measure}" for measure in forest)])
        rows.append([*ours.values(), *forest.values()])
        print_row(name, rows[-1])
    print_row("**Mean**", np.mean(rows, axis=0))
    ours, forest = np.hsplit(np.array(rows), 2)
    for label, outcome in (
        ("Ours is higher on", ours > forest),
        ("Ours is lower on", ours < forest),
    ):
        print_row(label, [*outcome.sum(axis=0), *[""] * ours.shape[1]])


def ablate(tables):
    tables = list(tables)
    for number, (label, left_out) in enumerate(ABLATIONS.items()):
        means = pd.DataFrame([scores(without(left_out), X, y) for _, X, y in tables]).mean()
        if not number:
            print_header("Left out", means.index.tolist())
        print_row(label, means)


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.refined_tables", description=__doc__
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--mirror", type=Path, help="a folder of UCI files: the papers' datasets")
    source.add_argument("--field", action="store_true", help="the field benchmark's tables")
    parser.add_argument("--rows", type=int, default=5_000, help="the most of a paper's dataset")
    parser.add_argument("--ablation", action="store_true", help="leave out each code in turn")
    options = parser.parse_args()
    tables = field_tables() if options.field else papers_tables(options.mirror, options.rows)
    RefinedGMDLClassifier().fit([[0], [1]], [0, 1]).predict([[0]])  # Compilation is not timed.
    (ablate if options.ablation else compare)(tables)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
