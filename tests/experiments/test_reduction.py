from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from occamlab.experiments.encoding import Arrays
from occamlab.experiments.folds import shuffled_folds
from occamlab.experiments.methods import Method
from occamlab.experiments.reduction import flip_labels, run_reduction
from occamlab.planning.settings import ReductionSettings

SETTINGS = ReductionSettings(["euclidean"], 3, 2, "always", label_noise=0)


@pytest.mark.parametrize("noise", [0, 0.2])
@pytest.mark.parametrize(
    ("scale_columns", "nominal", "scaled"),
    [
        ("always", (), True),
        ("never", (2,), False),
        ("beside_nominal", (), False),
        ("beside_nominal", (2,), True),
    ],
)
def test_keeping_all_rows_scores_as_scikit_learns_3nn(scale_columns, nominal, scaled, noise):
    X = np.random.default_rng(0).normal(size=(90, 3)) * [1, 100, 0]
    data = Arrays(X, (X[:, 0] > 0).astype(int), 2, nominal)
    settings = replace(SETTINGS, scale_columns=scale_columns, label_noise=noise)
    method = Method("occamlab.reduction.KeepAll")
    parts = run_reduction(data, method, settings, distance="euclidean", seed=4)
    for part, split in zip(parts, shuffled_folds(data.y, 3, 4, repeats=2), strict=True):
        model = make_pipeline(MinMaxScaler() if scaled else None, KNeighborsClassifier(3))
        model.fit(X[split.train], flip_labels(data.y[split.train], 2, noise, split.seed))
        expected = confusion_matrix(data.y[split.test], model.predict(X[split.test]))
        assert part.confusion == expected.tolist()
        assert (part.kept_rows, part.training_rows) == (60, 60)


def test_noise_moves_exactly_its_share_to_other_classes():
    y = np.zeros(200, int)
    flipped = flip_labels(y, 3, 0.1, seed=0)
    assert np.count_nonzero(flipped) == 20
    assert set(flipped) == {0, 1, 2}
    assert not y.any()
