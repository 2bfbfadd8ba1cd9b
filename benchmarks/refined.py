"""python -m benchmarks.refined --mirror DIR: print refined GMDL's offline comparison."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from threadpoolctl import threadpool_limits

from benchmarks.data import ROOT, load
from occamlab.datasets.table import Table, as_nominal
from occamlab.evaluation.experiment import Task
from occamlab.evaluation.experiments.offline import Offline
from occamlab.evaluation.metrics import MACRO_F
from occamlab.evaluation.specs import Method

GROUPS = {
    "tuning": ("iris", "wine", "contrac", "libras", "wine-red", "letter"),
    "untuned, GMDL study": ("adult", "fertility", "hill-valley", "skin", "wdbc", "wine-white"),
    "untuned, reduction study": (
        *("australian", "breast-w", "crx", "glass"),
        *("hepatitis", "ionosphere", "liver", "pima"),
    ),
}
REFINED = "occamlab.gmdl.RefinedGMDLClassifier"


def read_config(name):
    return yaml.safe_load((ROOT / "config" / f"{name}.yaml").read_text("utf-8"))


def methods():
    gmdl = read_config("methods")["paper_methods"]["offline"]["GMDL"]
    return {
        "Refined": Method("", REFINED),
        "Without densities": Method("", REFINED, {"codes": ["prototype", "pooled"]}),
        "Prototype alone": Method("", REFINED, {"codes": ["prototype"]}),
        "GMDL, tuned": Method("", gmdl["class"], gmdl["parameters"], gmdl["grid"]),
        "GMDL, defaults": Method("", "occamlab.gmdl.GMDLClassifier", {"scale": False}),
        "QDA": Method(
            "",
            "sklearn.discriminant_analysis.QuadraticDiscriminantAnalysis",
            {"solver": "eigen", "tol": 0},
            grid={"shrinkage": [0.0001, 0.001, 0.01, 0.1, 0.3, 0.6, 0.9]},
        ),
    }


def scores(name, mirror):
    features, labels = load(name, mirror)
    table, corrected = Table(features, as_nominal(pd.Series(labels))), Offline(folds=10)
    for method in methods().values():
        task = Task(corrected, name, method, base_seed=read_config("config")["seed"])
        yield MACRO_F.value(list(corrected.run(table, task)))


def print_row(label, values):
    print(f"| {label} | {' | '.join(f'{value:.3f}' for value in values)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.refined", description=__doc__)
    parser.add_argument("--mirror", type=Path, required=True, help="a folder of UCI files")
    mirror = parser.parse_args().mirror
    print(f"| Dataset | {' | '.join(methods())} |\n|---|{'--:|' * len(methods())}")
    for group, names in GROUPS.items():
        rows = []
        for name in names:
            rows.append(list(scores(name, mirror)))
            print_row(name, rows[-1])
        print_row(f"**Mean: {group}**", np.mean(rows, axis=0))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
