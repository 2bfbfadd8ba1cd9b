"""The published protocol against cells of the GMDL slides that no random draw of ours affects."""

import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from benchmarks.data import load
from occamlab.evaluation.cross_validation import Offline
from occamlab.evaluation.metrics import MACRO_F
from occamlab.evaluation.specs import Method
from occamlab.evaluation.streams import SCALINGS, Incremental
from occamlab.table import Table, as_nominal
from tests.conftest import ROOT
from tests.tables import run

PUBLISHED = pd.read_csv(ROOT / "data/published/gmdl_macro_f.csv", index_col=[0, 1, 2])["macro_f"]
MLP = Method("MLP", "occamlab.evaluation.fast_baselines.StreamingMLPClassifier")


def bundled(name):
    features, labels = load(name, None)
    return Table(features, as_nominal(pd.Series(labels)))


@pytest.mark.parametrize("dataset", ["contrac", "fertility", "libras", "wine", "wine-red"])
@pytest.mark.parametrize(
    "method",
    [
        Method("GNB", "sklearn.naive_bayes.GaussianNB"),
        Method("kNN", "sklearn.neighbors.KNeighborsClassifier", {"n_neighbors": 11}),
    ],
)
def test_offline_cells(dataset, method):
    experiment = Offline(folds=5, shuffle_folds=False, select_parameters=False)
    with threadpool_limits(1):  # as in the workflow: kNN's ties depend on it
        ours = MACRO_F.value(run(experiment, bundled(dataset), method))
    assert ours == pytest.approx(PUBLISHED["offline", dataset, method.name], abs=0.002)


@pytest.mark.parametrize("scenario", ["immediate", "delayed"])
@pytest.mark.parametrize("dataset", ["contrac", "wine"])
def test_mlp_cells(dataset, scenario):
    experiment, table = Incremental(warm_up_scale="whole_dataset"), bundled(dataset)
    ours = max(
        MACRO_F.value(run(experiment, table, MLP, 123456789, scenario=scenario, scaling=scaling))
        for scaling in SCALINGS
    )
    assert ours == pytest.approx(PUBLISHED[scenario, dataset, "MLP"], abs=0.001)
