"""Small tables, and a short way to run an experiment on one."""

import numpy as np
import pandas as pd

from occamlab.evaluation.experiment import Fold
from occamlab.table import Table


def as_table(X, y, nominal=(), **split_columns):
    features = pd.DataFrame(X).rename(columns=lambda column: f"x{column}")
    for column in nominal:
        features[f"x{column}"] = features[f"x{column}"].astype(str).astype("category")
    labels = pd.Categorical.from_codes(y, [str(label) for label in range(max(y) + 1)])
    return Table(features, pd.Series(labels, name="y"), **split_columns)


def run(experiment, table, method, seed=0, **axes):
    """The folds of the experiment's first task that has these axes' values."""
    tasks = experiment.tasks("table", method, base_seed=seed)
    task = next(task for task in tasks if axes.items() <= task.axes.items())
    return list(experiment.run(table, task))


def counts_of(confusion):
    """A fold's counts, from a confusion matrix with the true classes in its rows."""
    confusion = np.array(confusion)
    return np.array([confusion.sum(axis=1), confusion.sum(axis=0), confusion.diagonal()])


def fold_of(confusion, fold=0, repeat=0, kept=None, seconds=1.0, **fields):
    totals = {"seconds": seconds, "predict_seconds": 0.0001, "training_rows": 100}
    totals |= {} if kept is None else {"kept_rows": kept}
    return Fold(counts_of(confusion), totals, repeat, fold, procedure="2 folds", **fields)
