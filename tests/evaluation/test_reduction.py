from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from occamlab import CNN
from occamlab.evaluation.cross_validation import Reduction, flip_labels
from occamlab.evaluation.metrics import STORAGE
from occamlab.evaluation.specs import Method
from occamlab.evaluation.splits import Rows, shuffled_folds
from tests.tables import as_table, counts_of, run

EUCLIDEAN = Reduction(folds=3, repeats=2, distances=["euclidean"])
KEEP_ALL = Method("kNN", "occamlab.reduction.KeepAll")
X, Y = make_classification(120, 4, flip_y=0.2, random_state=0)


def counts(folds):
    return [fold.counts.tolist() for fold in folds]


def scikit_learns_counts(X, y, k=3, scaled=True, noise=0, seed=0):
    for split in shuffled_folds(Rows(y), 3, seed, repeats=2):
        model = make_pipeline(MinMaxScaler() if scaled else None, KNeighborsClassifier(k))
        model.fit(X[split.train], flip_labels(y[split.train], 2, noise, split.seed))
        yield counts_of(confusion_matrix(y[split.test], model.predict(X[split.test]))).tolist()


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
    X = np.random.default_rng(0).normal(size=(90, 3)) * [1, 100, 0] + 1
    y = (X[:, 0] > 1).astype(int)
    experiment = replace(EUCLIDEAN, scale_columns=scale_columns, label_noise=noise)
    folds = run(experiment, as_table(X, y, nominal), KEEP_ALL, seed=4)
    assert counts(folds) == list(scikit_learns_counts(X, y, 3, scaled, noise, seed=4))
    assert {STORAGE.of(fold) for fold in folds} == {100}


@pytest.mark.parametrize("k", [1, 5])
def test_k_governs_the_vote_whether_it_is_an_axis_or_a_methods_parameter(k):
    expected, table = list(scikit_learns_counts(X, Y, k)), as_table(X, Y)
    assert expected != list(scikit_learns_counts(X, Y, 3))
    by_axis = run(replace(EUCLIDEAN, n_neighbors=[3, k]), table, KEEP_ALL, n_neighbors=k)
    by_parameter = run(EUCLIDEAN, table, replace(KEEP_ALL, parameters={"n_neighbors": k}))
    assert counts(by_axis) == counts(by_parameter) == expected
    assert by_parameter[0].axes == {"distance": "euclidean", "n_neighbors": k}


def test_a_reducers_own_seed_is_kept():
    method = Method("CNN", "occamlab.CNN", {"random_state": 0})
    folds = run(EUCLIDEAN, as_table(X, Y), method)
    for fold, split in zip(folds, shuffled_folds(Rows(Y), 3, 0, 2), strict=True):
        reducer = CNN(metric="euclidean", scale=True, random_state=0)
        assert fold.total("kept_rows") == len(
            reducer.fit_resample(X[split.train], Y[split.train])[1]
        )
    assert counts(folds) != counts(run(EUCLIDEAN, as_table(X, Y), replace(method, parameters={})))


class Returning:
    """A reducer without ``sample_indices_``."""

    def __init__(self, change=lambda X, y: (X, y)):
        self.change = change

    def fit_resample(self, X, y):
        return self.change(X, y)


def test_rows_that_a_reducer_returns_are_voted_on_under_the_chosen_distance():
    table, hvdm = as_table(np.c_[X, X[:, 0] > 0], Y, [4]), Reduction(folds=3)
    folds = run(hvdm, table, Method("", Returning()))
    assert counts(folds) == counts(run(hvdm, table, KEEP_ALL))
    assert folds[0].axes["distance"] == "hvdm"
    new_rows = run(hvdm, table, Method("", Returning(lambda X, y: (X + 0.01, y))))
    assert new_rows[0].axes["distance"] == "euclidean"


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda X, y: (X, y[1:]), "labels"), (lambda X, y: (np.c_[X, y], y), "columns")],
)
def test_a_malformed_reduction_fails_and_says_why(change, message):
    with pytest.raises(ValueError, match=message):
        run(EUCLIDEAN, as_table(X, Y), Method("", Returning(change)))


def test_a_grid_gives_a_task_for_each_point_and_one_that_selects_among_them():
    method = Method("ENN", "occamlab.ENN", grid={"n_neighbors": [1, 7]})
    tasks = list(EUCLIDEAN.tasks("table", method))
    assert [task.grid_point for task in tasks] == [{}, {"n_neighbors": 1}, {"n_neighbors": 7}]
    selected, *points = (list(EUCLIDEAN.run(as_table(X, Y), task)) for task in tasks)
    for fold, *candidates in zip(selected, *points, strict=True):
        same = candidates[[1, 7].index(fold.parameters["n_neighbors"])]
        assert (fold.counts.tolist(), fold.axes) == (same.counts.tolist(), same.axes)


def test_noise_moves_exactly_its_share_to_other_classes():
    y = np.zeros(200, int)
    flipped = flip_labels(y, 3, 0.1, seed=0)
    assert np.count_nonzero(flipped) == 20
    assert set(flipped) == {0, 1, 2}
    assert not y.any()
