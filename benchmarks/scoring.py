"""Scores from the workflow's own experiments, with the field benchmark's seed and folds."""

import pandas as pd
import yaml

from benchmarks.data import ROOT
from occamlab.evaluation.cross_validation import Offline, Reduction
from occamlab.evaluation.specs import Method
from occamlab.evaluation.streams import Prequential

SEED = yaml.safe_load((ROOT / "config/config.yaml").read_text("utf-8"))["seed"]
FOLDS = 10
# Not through `compare`, which keeps copies of a row in one fold. The field benchmark does not.
REDUCTION = Reduction(folds=FOLDS, n_neighbors=[None])  # Each reducer has its default k.
OFFLINE = Offline(folds=FOLDS)
PREQUENTIAL = Prequential()


def scores(experiment, method, table, metrics):
    """Each metric's value in the experiment's first task, which for a stream is the raw one."""
    task = next(experiment.tasks("table", method, base_seed=SEED))
    folds = list(experiment.run(table, task))
    return pd.Series({metric.key: metric.value(folds) for metric in metrics})


def refined_gmdl(**parameters):
    return Method("RefinedGMDL", "occamlab.RefinedGMDLClassifier", parameters, takes_missing=True)
