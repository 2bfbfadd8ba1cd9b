"""python -m benchmarks.baselines: check the baselines' scores and times."""

import time
import warnings

import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold

import occamlab
from benchmarks.data import load
from occamlab.reduction import KeepAll, ReducedKNNClassifier, ReductionWarning

#: Accuracy and storage in %, on KEEL's ten folds. docs/baselines.md says where they come from.
REFERENCE = {
    "KeepAll": (81.5, 100),
    "SSMA": (81.2, 4.1),
    "RMHC": (80.2, 9.8),
    "LSBo": (80.0, 16.1),
    "ICF": (78.6, 19.4),
    "FCNN": (79.1, 31.5),
    "HMNEI": (80.7, 45.9),
    "LSSm": (81.0, 85.8),
}
LINEAR = ("DROP3", "RandomSubset", "ICF", "LSSm", "LSBo", "FCNN", "HMNEI")


def scores():
    names = "liver", "glass", "iris", "wine", "haberman", "newthyroid"
    tables = [load(name, None) for name in names]
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0)
    found = []
    for name in REFERENCE:
        reducer = getattr(occamlab, name, KeepAll)(metric="euclidean", scale=True)
        for X, y in tables:
            for train, test in folds.split(X, y):
                model = ReducedKNNClassifier(reducer, n_neighbors=1).fit(X.iloc[train], y[train])
                found.append((name, model.score(X.iloc[test], y[test]), model.n_kept_ / len(train)))
    means = pd.DataFrame(found, columns=["method", "accuracy", "storage"]).groupby("method").mean()
    reference = pd.DataFrame(REFERENCE, index=means.columns).T
    return reference.add_prefix("reference ").join(100 * means)


def cpu_seconds(name, X, y):
    reducer = getattr(occamlab, name)()
    reducer.fit(X[:300], y[:300])  # Loads the compiled code.
    start = time.process_time()
    reducer.fit(X, y)
    return time.process_time() - start


def times():
    found = {}
    for table in ("letter", "adult"):
        X, y = load(table, None)
        found[table] = {name: cpu_seconds(name, X, y) for name in (*LINEAR, "RMHC")}
        found[f"1,500 rows of {table}"] = {
            name: cpu_seconds(name, X[:1500], y[:1500]) for name in (*LINEAR, "RMHC", "SSMA")
        }
    return pd.DataFrame(found)


def main():
    warnings.simplefilter("ignore", ReductionWarning)
    warnings.filterwarnings("ignore", "The least populated class")
    print(scores().round(1).to_string(), end="\n\n")
    print("CPU seconds", times().round(2).to_string(), sep="\n")


if __name__ == "__main__":
    main()
