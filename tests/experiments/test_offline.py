import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.impute import SimpleImputer
from sklearn.metrics import confusion_matrix
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from occamlab.experiments.encoding import Arrays
from occamlab.experiments.folds import shuffled_folds
from occamlab.experiments.methods import Method
from occamlab.experiments.offline import run_offline
from occamlab.experiments.tuning import predict_candidates
from occamlab.planning.settings import OfflineSettings

TUNED = OfflineSettings(False, offline_folds=3, shuffle_folds=True, select_parameters=True)
KNN = "sklearn.neighbors.KNeighborsClassifier"


def table(rows=150):
    X, y = make_classification(rows, 6, n_informative=4, n_classes=3, random_state=0)
    return Arrays(X, y, 3)


def test_a_fold_equals_a_scikit_learn_pipeline_that_imputes_from_training_rows():
    data = table()
    data.X[np.random.default_rng(0).random(data.X.shape) < 0.1] = np.nan
    data.X[:, 2] = 7.0
    parts = run_offline(data, Method("sklearn.naive_bayes.GaussianNB"), TUNED, seed=1)
    for part, split in zip(parts, shuffled_folds(data.y, 3, 1), strict=True):
        model = make_pipeline(StandardScaler(), SimpleImputer(), GaussianNB())
        predicted = model.fit(data.X[split.train], data.y[split.train]).predict(data.X[split.test])
        assert part.confusion == confusion_matrix(data.y[split.test], predicted).tolist()


@pytest.mark.parametrize("candidates", [[1, 75], [75, 1]])
def test_selection_picks_the_better_candidate_wherever_it_stands(candidates):
    x = np.linspace(0, 8, 240, endpoint=False)
    stripes = Arrays(x[:, None], x.astype(int) % 2, 2)
    method = Method(KNN, {"n_neighbors": 75}, {"n_neighbors": candidates})
    for part in run_offline(stripes, method, TUNED, seed=0):
        assert part.parameters == {"n_neighbors": 1}
        assert np.trace(part.confusion) > 0.9 * np.sum(part.confusion)


def test_nothing_but_the_last_prediction_sees_a_test_row(monkeypatch):
    seen = []

    class Spy:
        def fit(self, X, y):
            seen.extend([X.copy(), y.copy()])

        def predict(self, X):
            seen.append(X.copy())
            return np.zeros(len(X), int)

    def first_fold(data):
        seen.clear()
        next(run_offline(data, Method("spy", grid={"a": [1, 2]}), TUNED, seed=0))
        return list(seen)

    monkeypatch.setattr(Method, "build", lambda *_, **__: Spy())
    data, spoilt = table(), table()
    spoilt.X[next(shuffled_folds(data.y, 3, 0)).test] = 1e9
    before, after = first_fold(data), first_fold(spoilt)
    assert [np.array_equal(*pair) for pair in zip(before, after, strict=True)] == [True] * 8 + [
        False
    ]


@pytest.mark.parametrize(
    ("path", "grid", "parameter", "by"),
    [
        (KNN, {"n_neighbors": [1, 4, 9]}, "n_neighbors", "nearest_neighbors"),
        (
            "sklearn.ensemble.RandomForestClassifier",
            {"criterion": ["gini", "entropy"], "n_estimators": [1, 4, 9]},
            "n_estimators",
            "first_trees",
        ),
        ("occamlab.GMDLClassifier", {"sigma": [2, 10], "tau": [0, 5, 10]}, "tau", "rereading"),
    ],
)
def test_a_sweep_predicts_as_separate_fits_do(path, grid, parameter, by):
    data = table(300)
    shared, separate = (
        [
            (candidate, list(predicted))
            for candidate, predicted in predict_candidates(
                Method(path, grid=grid, sweep=sweep), data.X[:150], data.y[:150], data.X[150:], 3
            )
        ]
        for sweep in ({"parameter": parameter, "by": by}, None)
    )
    assert shared == separate
    assert len({tuple(predicted) for _, predicted in shared}) >= 3
