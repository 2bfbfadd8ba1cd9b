from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.datasets import make_classification
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from occamlab.evaluation.cross_validation import Offline
from occamlab.evaluation.metrics import ACCURACY, LOG_LOSS
from occamlab.evaluation.specs import Method, Sweep
from occamlab.evaluation.splits import Rows, shuffled_folds
from occamlab.evaluation.tuning import predict_candidates
from tests.tables import as_table, counts_of, run

TUNED = Offline(folds=3)
GNB = Method("GNB", "sklearn.naive_bayes.GaussianNB")
KNN = Method("kNN", "sklearn.neighbors.KNeighborsClassifier")
SEEN = []


def arrays(rows=150):
    return make_classification(rows, 6, n_informative=4, n_classes=3, random_state=0)


def test_a_fold_equals_a_scikit_learn_pipeline_that_imputes_from_training_rows():
    X, y = arrays()
    X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    X[:, 2] = 7.0
    folds = run(TUNED, as_table(X, y), GNB, seed=1)
    for fold, split in zip(folds, shuffled_folds(Rows(y), 3, 1), strict=True):
        model = make_pipeline(StandardScaler(), SimpleImputer(), GaussianNB())
        model.fit(X[split.train], y[split.train])
        confusion = metrics.confusion_matrix(y[split.test], model.predict(X[split.test]))
        assert fold.counts.tolist() == counts_of(confusion).tolist()
        expected = metrics.log_loss(y[split.test], model.predict_proba(X[split.test]))
        assert LOG_LOSS.of(fold) == pytest.approx(expected)


def test_log_loss_allows_for_a_class_that_the_training_rows_lack():
    X, y = arrays()
    y = np.append(y[:-1] + 1, 0)
    losses = [fold.total("log_loss") for fold in run(TUNED, as_table(X, y), GNB)]
    assert np.isfinite(losses).all()
    assert max(losses) > -np.log(np.finfo(float).eps)
    assert np.isnan(LOG_LOSS.value(run(TUNED, as_table(X, y), Method("", "sklearn.svm.LinearSVC"))))


@pytest.mark.parametrize("method", [GNB, KNN, Method("SVM", "sklearn.svm.LinearSVC")])
def test_a_column_of_500_levels_that_decides_the_label_is_not_cut_short(method):
    generator = np.random.default_rng(0)
    levels = generator.integers(0, 500, 5000)
    X = np.column_stack([levels, generator.normal(size=5000)])
    table = as_table(X, generator.integers(0, 2, 500)[levels], nominal=[0])
    assert ACCURACY.value(run(Offline(folds=5), table, method)) > 97


def test_an_id_column_gives_no_label_away():
    generator = np.random.default_rng(0)
    y = generator.integers(0, 2, 600)
    table = as_table(np.column_stack([np.arange(600), y + generator.normal(0, 0.3, 600)]), y, [0])
    assert 85 < ACCURACY.value(run(TUNED, table, Method("", "sklearn.svm.LinearSVC"))) < 99


@pytest.mark.parametrize("candidates", [[1, 75], [75, 1]])
def test_selection_picks_the_better_candidate_wherever_it_stands(candidates):
    x = np.linspace(0, 8, 240, endpoint=False)
    method = replace(KNN, parameters={"n_neighbors": 75}, grid={"n_neighbors": candidates})
    for fold in run(TUNED, as_table(x[:, None], x.astype(int) % 2), method):
        assert fold.parameters == {"n_neighbors": 1}
        assert ACCURACY.of(fold) > 90


class Spy:
    def __init__(self, a=None):
        pass

    def fit(self, X, y):
        SEEN.extend([X.copy(), y.copy()])

    def predict(self, X):
        SEEN.append(X.copy())
        return np.zeros(len(X), int)


def first_fold(table, method):
    SEEN.clear()
    next(TUNED.run(table, next(TUNED.tasks("", method))))
    return list(SEEN)


def test_nothing_but_the_last_prediction_sees_a_test_row():
    method, (X, y) = Method("", f"{__name__}.Spy", grid={"a": [1, 2]}), arrays()
    before = first_fold(as_table(X, y), method)
    X[next(shuffled_folds(Rows(y), 3, 0)).test] = 1e9
    after = first_fold(as_table(X, y), method)
    same = [np.array_equal(*pair) for pair in zip(before, after, strict=True)]
    assert same == [True] * 8 + [False]


def test_the_validation_split_keeps_groups_whole_too():
    groups = np.arange(150) // 5
    table = as_table(groups[:, None] * 1.0, groups % 2, groups=pd.Series(pd.Categorical(groups)))
    fitted, _, validated, *_ = first_fold(table, Method("", f"{__name__}.Spy", grid={"a": [1]}))
    assert len(validated) > 0
    assert not np.isin(validated, fitted).any()


@pytest.mark.parametrize(
    ("path", "grid", "sweep"),
    [
        (KNN.estimator, {"n_neighbors": [1, 4, 9]}, Sweep("n_neighbors", "nearest_neighbors")),
        (
            "sklearn.ensemble.RandomForestClassifier",
            {"criterion": ["gini", "entropy"], "n_estimators": [1, 4, 9]},
            Sweep("n_estimators", "first_trees"),
        ),
        (
            "occamlab.GMDLClassifier",
            {"sigma": [2, 10], "tau": [0, 5, 10]},
            Sweep("tau", "rereading"),
        ),
    ],
)
def test_a_sweep_predicts_as_separate_fits_do(path, grid, sweep):
    X, y = arrays(300)

    def candidates(method):
        def build(point):
            return method.at(point).recipe(random_state=3).build()

        found = predict_candidates(method, build, X[:150], y[:150], X[150:])
        return [(point, list(predicted)) for point, predicted in found]

    shared = candidates(Method("", path, grid=grid, sweep=sweep))
    assert shared == candidates(Method("", path, grid=grid))
    assert len({tuple(predicted) for _, predicted in shared}) >= 3
