import pickle

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTENC
from imblearn.under_sampling import ClusterCentroids, EditedNearestNeighbours
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

from examples.own_reducer import BorderFirst
from occamlab.reduction import DROP3, ENN, IB2, KeepAll, ReducedKNNClassifier
from tests.neighbors.oracle import METRICS, distance_matrix, nearest_first, random_table, vote
from tests.reduction.methods import ignore_warnings

pytestmark = ignore_warnings
IRIS = load_iris(return_X_y=True)


class EveryOther:
    """Knows nothing of scikit-learn, nominal columns or missing values."""

    def fit_resample(self, X, y):
        self.seen, self.sample_indices_ = X, np.arange(0, len(y), 2)
        return X[::2], y[::2]


class Negated:
    """Makes new rows, in the table's own columns."""

    def __init__(self, categorical_features=None):
        self.categorical_features = categorical_features

    def fit_resample(self, X, y):
        X *= -1
        return X, y


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks():
    check_estimator(ReducedKNNClassifier())


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("reducer", [KeepAll(), IB2(), DROP3(), EveryOther(), BorderFirst()])
def test_votes_by_the_kept_rows_under_the_whole_tables_distance(reducer, metric):
    table, labels, nominal = random_table(1, 260)
    X, y, queries = table[:160], labels[:160], table[160:]
    model = ReducedKNNClassifier(
        reducer,
        metric=metric,
        n_neighbors=4,
        categorical_features=nominal,
        scale=True,
        random_state=7,
    ).fit(X, y)
    order = np.random.default_rng(7).permutation(160)
    rows = order[np.isin(order, model.reducer_.sample_indices_)]
    distances = distance_matrix(X, y, metric, nominal, True, queries)[:, rows]
    ballots = y[rows[nearest_first(distances)[:, :4]]]
    assert model.n_kept_ == len(rows)
    assert model.predict(queries).tolist() == [vote(labels) for labels in ballots]
    shares = model.predict_proba(queries)
    assert_allclose(shares, (ballots[:, :, None] == model.classes_).mean(axis=1), atol=1e-8)
    assert_array_equal(model.classes_[shares.argmax(axis=1)], model.predict(queries))


def test_holds_the_kept_rows_and_not_the_training_set():
    X = np.random.default_rng(0).normal(size=(20_000, 3))
    frame = pd.DataFrame(X, columns=list("abc")).assign(id=np.arange(len(X)).astype(str))
    model = ReducedKNNClassifier().fit(frame, X[:, 0] > 2)
    saved = pickle.dumps(model)
    assert len(saved) < X.nbytes / 10
    assert_array_equal(pickle.loads(saved).predict(frame), model.predict(frame))


def test_text_labels_and_a_nominal_value_seen_late():
    X = pd.DataFrame({"x": [0, 1, 2, 10, 11, 12], "colour": list("rrgggr")})
    new = pd.DataFrame({"x": [1, 11, 11], "colour": pd.Categorical(["blue", "pink", None])})
    for metric in METRICS:
        model = ReducedKNNClassifier(KeepAll(metric=metric)).fit(X, ["low"] * 3 + ["high"] * 3)
        assert model.predict(new).tolist() == ["low", "high", "high"]
    with pytest.raises(ValueError, match="feature names should match"):
        model.predict(new[["colour", "x"]])


def test_one_row_at_a_time_gives_what_a_batch_does():
    X, y, nominal = random_table(1, 150)
    frame = pd.DataFrame(X).astype(dict.fromkeys(nominal, "category"))
    model = ReducedKNNClassifier().fit(frame, y)
    singly = [model.predict_proba(frame[row : row + 1]) for row in range(len(y))]
    assert_array_equal(np.vstack(singly), model.predict_proba(frame))


def test_grid_search_reaches_both_sets_of_parameters():
    grid = {"reducer__n_neighbors": [1, 3], "metric": ["euclidean"]}
    best = GridSearchCV(ReducedKNNClassifier(DROP3()), grid, cv=3).fit(*IRIS).best_estimator_
    assert (best.metric_, best.reducer_.metric) == ("euclidean", "hvdm")
    assert not hasattr(best.reducer, "sample_indices_")


@pytest.mark.parametrize("k", [2, 3, 4])
@pytest.mark.parametrize("kind", [ENN, EditedNearestNeighbours])
def test_the_reducer_keeps_its_k(kind, k):
    model = ReducedKNNClassifier(kind(n_neighbors=k), n_neighbors=1).fit(*IRIS)
    alone = kind(n_neighbors=k)
    alone.fit_resample(*IRIS)
    assert_array_equal(model.reducer_.sample_indices_, alone.sample_indices_)
    assert set(model.predict_proba(IRIS[0]).ravel()) == {0, 1}


@pytest.mark.parametrize("reducer", [None, IB2(metric="euclidean"), BorderFirst()])
def test_the_reducer_keeps_its_distance_and_seed(reducer):
    alone = ReducedKNNClassifier(reducer).fit(*IRIS).reducer_
    model = ReducedKNNClassifier(reducer, metric="adaptive", scale=True, random_state=9).fit(*IRIS)
    assert model.reducer_.get_params() == alone.get_params()
    assert_array_equal(model.reducer_.sample_indices_, alone.sample_indices_)


@pytest.mark.parametrize("kind", [DROP3, BorderFirst])
def test_nominal_columns_are_the_same_for_both(kind):
    X, y = load_iris(return_X_y=True, as_frame=True)
    alone = ReducedKNNClassifier(kind(categorical_features=[1])).fit(X, y)
    for own in ("from_dtype", [X.columns[1]]):
        model = ReducedKNNClassifier(kind(categorical_features=own), categorical_features=[1])
        assert_array_equal(model.fit(X, y).reducer_.sample_indices_, alone.reducer_.sample_indices_)
        assert_array_equal(model.predict_proba(X), alone.predict_proba(X))
    for other in ([], [0, 1], "from_dtype"):
        with pytest.raises(ValueError, match="set only one"):
            ReducedKNNClassifier(alone.reducer, categorical_features=other).fit(X, y)


def test_the_vote_can_use_another_distance_than_the_reducer():
    X, y = [[0, 0], [100, 1]], ["near in x", "near in z"]
    reducer = KeepAll(metric="euclidean", n_neighbors=1)
    assert ReducedKNNClassifier(reducer).fit(X, y).predict([[40, 1]]) == "near in x"
    assert ReducedKNNClassifier(reducer, metric="hvdm").fit(X, y).predict([[40, 1]]) == "near in z"


def test_a_plain_reducer_gets_imputed_one_hot_rows():
    X = pd.DataFrame({"colour": ["g", "r", None, "r"], "x": [2, None, 4, 12]})
    for scale, numbers in [(False, [2, 6, 4, 12]), (True, [0, 0.4, 0.2, 1])]:
        model = ReducedKNNClassifier(EveryOther(), scale=scale).fit(X, [0, 1, 0, 1])
        assert_allclose(model.reducer_.seen, np.c_[numbers, [0, 1, 1, 1], [1, 0, 0, 0]])


def test_synthesised_rows_are_classified_in_their_encoding():
    X = pd.DataFrame({"colour": list("rrrrgggggg"), "x": [1, 2, None, 2] + [1, 2] * 3})
    reducer = ClusterCentroids(sampling_strategy={"red": 1, "green": 1}, voting="soft")
    model = ReducedKNNClassifier(reducer, n_neighbors=1).fit(X, ["red"] * 4 + ["green"] * 6)
    assert (model.n_kept_, model.metric_) == (2, "euclidean")
    new = pd.DataFrame({"colour": ["r", "g", None], "x": [None, 2, 1]})
    assert model.predict(new).tolist() == ["red", "green", "green"]


def test_rows_synthesised_in_the_tables_own_columns():
    X, y = np.c_[[1.0, 2, 3, 20]], [0, 0, 0, 1]
    # The new rows' radii are 21, 22, 23 and 21, so they meet at -11.9, not midway at -11.5.
    model = ReducedKNNClassifier(Negated(), metric="adaptive", n_neighbors=1).fit(X, y)
    assert model.predict([[-11.7], [-12.0]]).tolist() == [0, 1]
    assert X.min() == 1
    frame = pd.DataFrame({"x": np.arange(20.0), "colour": pd.Categorical(list("rg") * 10)})
    model = ReducedKNNClassifier(SMOTENC("auto")).fit(frame, [0] * 13 + [1] * 7)
    assert model.n_kept_ == 26


def test_an_unusable_reducer_is_refused():
    class Renames(EveryOther):
        def __init__(self, categorical_features=None):
            self.nominal = categorical_features

    for reducer in ("DROP3", DROP3):
        with pytest.raises(ValueError, match="object with fit_resample"):
            ReducedKNNClassifier(reducer).fit(*IRIS)
    with pytest.raises(ValueError, match=r"as self\.categorical_features"):
        ReducedKNNClassifier(Renames(), categorical_features=[0]).fit(*IRIS)


def test_the_example_reducer_is_a_sensible_one():
    X, y = IRIS
    model = ReducedKNNClassifier(BorderFirst()).fit(X[::2], y[::2])
    assert model.n_kept_ < 25
    assert model.score(X[1::2], y[1::2]) > 0.85
