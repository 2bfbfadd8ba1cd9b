"""python -m benchmarks.baselines: the time of one fit of each of the field's baselines."""

import time
import warnings

import pandas as pd

import occamlab
from benchmarks.data import load
from occamlab.reduction import ReductionWarning

LINEAR = ("DROP3", "RandomSubset", "ICF", "LSSm", "LSBo", "FCNN", "HMNEI")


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
    print("CPU seconds", times().round(2).to_string(), sep="\n")


if __name__ == "__main__":
    main()
