"""python -m benchmarks.mdl_scores --field --out FILE: MDLReducer against every other reducer.

Ten-fold cross-validation under HVDM, each method with its defaults. Scores are appended to FILE,
so that a run can be stopped and resumed. docs/mdl-reducer.md reports the summary.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from benchmarks.data import field_tables, load
from occamlab import MDLReducer, ReducedKNNClassifier, reduction
from occamlab.reduction.ssma import MOST_ROWS

#: The datasets of the two papers that MDLReducer's defaults were chosen on.
DESIGN_TABLES = (
    *("australian", "breast-w", "crx", "glass", "hepatitis", "ionosphere", "iris", "liver"),
    *("pima", "wine", "adult", "contrac", "fertility", "hill-valley", "letter", "libras"),
    *("skin", "wdbc", "wine-red", "wine-white"),
)
FIRST = ("MDLReducer", "DROP3", "KeepAll")
#: The reducers that keep about half of the rows, or fewer. MDLReducer is given their sizes.
CONDENSERS = (
    *("SSMA", "CNN", "RNN", "IB2", "IB3", "DROP1", "DROP2", "DROP3", "DROP4", "DROP5"),
    *("RandomSubset", "ICF", "LSBo", "FCNN", "HMNEI", "RMHC", "DEL"),
)
FILTERS = ("ENN", "RENN", "AllKNN", "LSSm")
KEYS = ["table", "fold", "method", "size_of"]
MEASURES = ["accuracy", "kept", "storage", "cpu_seconds"]


class Scores:
    """The scores so far. ``size_of`` names the rival whose size MDLReducer got, or is "own"."""

    def __init__(self, path, tables):
        self.path, self.tables = path, tables
        if not path.exists():
            pd.DataFrame(columns=KEYS + MEASURES).to_csv(path, index=False)
        self.done = {tuple(row[:4]): row[4:] for row in pd.read_csv(path).to_numpy().tolist()}
        splitter = StratifiedKFold(10, shuffle=True, random_state=0)
        self.folds = {name: list(splitter.split(X, y)) for name, (X, y) in tables.items()}

    def add(self, table, fold, method, size_of="own"):
        key, (X, y) = (table, fold, method, size_of), self.tables[table]
        train, test = self.folds[table][fold]
        if key in self.done or ("SSMA" in key and len(train) > MOST_ROWS):
            return
        reducer = getattr(reduction, method)()
        if size_of != "own":  # A rival may keep fewer rows than there are classes.
            _, size, *_ = self.done[table, fold, size_of, "own"]
            reducer = MDLReducer(size=max(size, len(set(y[train]))))
        start = time.process_time()
        model = ReducedKNNClassifier(reducer).fit(X.iloc[train], y[train])
        seconds, kept = time.process_time() - start, model.n_kept_
        accuracy, storage = 100 * model.score(X.iloc[test], y[test]), 100 * kept / len(train)
        self.done[key] = accuracy, kept, storage, seconds
        with self.path.open("a") as file:
            print(*key, *self.done[key], sep=",", file=file)


def measure(scores):
    """The quick folds come first, and so a run that is cut short still covers every table."""
    folds = [(table, fold) for table in scores.tables for fold in range(10)]
    folds.sort(key=lambda each: len(scores.tables[each[0]][1]) * (each[1] + 1))
    for each in folds:
        for method in FIRST:
            scores.add(*each, method)
    for each in folds:
        for method in (*CONDENSERS, *FILTERS):
            scores.add(*each, method)
        for rival in CONDENSERS:
            scores.add(*each, "MDLReducer", rival)


def summarise(scores):
    """Every comparison is on the folds that both sides have, averaged by table first."""
    by_fold = {
        key: part.set_index(["table", "fold"])[["accuracy", "storage"]]
        for key, part in scores.groupby(["method", "size_of"])
    }

    def side_by_side(**keys):
        parts = {name: by_fold[key] for name, key in keys.items()}
        return pd.concat(parts, axis=1, join="inner")

    def duels(ours):
        rows = {}
        for rival in (*FIRST[1:], *CONDENSERS, *FILTERS):
            if (rival, "own") in by_fold and ours(rival) in by_fold:
                folds = side_by_side(rival=(rival, "own"), MDL=ours(rival))
                tables = folds.groupby("table").mean()
                lead = (tables.MDL.accuracy - tables.rival.accuracy).round(9)
                counts = {"won": sum(lead > 0), "lost": sum(lead < 0), "folds": len(folds)}
                rows[rival] = {" ".join(k): mean for k, mean in tables.mean().items()} | counts
        return pd.DataFrame(rows).T

    show("MDLReducer at its own size", duels(lambda _: ("MDLReducer", "own")))
    show("MDLReducer at each rival's size", duels(lambda rival: ("MDLReducer", rival)))
    tables = side_by_side(**{name: (name, "own") for name in FIRST}).groupby("table").mean()
    lead = tables.MDLReducer.accuracy - tables.DROP3.accuracy
    show("By table, from MDLReducer's worst against DROP3", tables.iloc[np.argsort(lead)])


def show(title, frame):
    print(title, frame.round(2).to_string(na_rep=""), sep="\n", end="\n\n")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.mdl_scores", description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--field", action="store_true", help="the field benchmark's tables")
    source.add_argument("--mirror", type=Path, help="a folder of UCI files, for the design tables")
    parser.add_argument("--out", type=Path, required=True, help="the CSV file of scores")
    arguments = parser.parse_args()
    if arguments.field:
        tables = {name: (X, y) for name, X, y in field_tables()}
    else:
        tables = {name: load(name, arguments.mirror) for name in DESIGN_TABLES}
    warnings.simplefilter("ignore", reduction.ReductionWarning)
    warnings.filterwarnings("ignore", "The least populated class")
    measure(Scores(arguments.out, tables))
    summarise(pd.read_csv(arguments.out))


if __name__ == "__main__":
    main()
