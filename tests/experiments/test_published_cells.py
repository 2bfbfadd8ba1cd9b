"""The published protocol against cells of the GMDL slides that no random draw of ours affects."""

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from benchmarks.data import load
from occamlab.datasets.table import Table, as_nominal
from occamlab.experiments.encoding import one_hot
from occamlab.experiments.incremental import run_incremental
from occamlab.experiments.methods import Method
from occamlab.experiments.offline import run_offline
from occamlab.experiments.scoring import macro_f
from occamlab.planning.settings import IncrementalSettings, OfflineSettings
from tests.conftest import ROOT

PUBLISHED = pd.read_csv(ROOT / "data/published/gmdl_macro_f.csv", index_col=[0, 1, 2])["macro_f"]


def bundled(name):
    features, labels = load(name, None)
    return one_hot(Table(features, as_nominal(pd.Series(labels))))


def score(parts):
    return macro_f(np.sum([part.confusion for part in parts], axis=0))


@pytest.mark.parametrize("dataset", ["contrac", "fertility", "libras", "wine", "wine-red"])
@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("GNB", Method("sklearn.naive_bayes.GaussianNB")),
        ("kNN", Method("sklearn.neighbors.KNeighborsClassifier", {"n_neighbors": 11})),
    ],
)
def test_offline_cells(dataset, name, method):
    settings = OfflineSettings(False, 5, shuffle_folds=False, select_parameters=False)
    with threadpool_limits(1):  # as in the workflow: kNN's ties depend on it
        ours = score(run_offline(bundled(dataset), method, settings, seed=0))
    assert ours == pytest.approx(PUBLISHED["offline", dataset, name], abs=0.002)


@pytest.mark.parametrize("scenario", ["immediate", "delayed"])
@pytest.mark.parametrize("dataset", ["contrac", "wine"])
def test_mlp_cells(dataset, scenario):
    data, method = (
        bundled(dataset),
        Method("occamlab.experiments.perceptron.StreamingMLPClassifier"),
    )
    settings = IncrementalSettings(leak_label=False, warm_up_scale="whole_dataset")
    ours = max(
        score(run_incremental(data, method, settings, scenario=scenario, scaling=s, seed=123456789))
        for s in ("raw", "standardised")
    )
    assert ours == pytest.approx(PUBLISHED[scenario, dataset, "MLP"], abs=0.001)
