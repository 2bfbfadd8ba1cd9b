"""What every reducer promises, whichever rows it keeps."""

import pickle
import signal

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

from occamlab.reduction import DROP1, DROP3, ENN, ReducedKNNClassifier, ReductionWarning
from occamlab.runtime import threads
from tests.neighbors.oracle import METRICS, random_table
from tests.reduction.methods import REDUCERS, each_reducer, ignore_warnings, kept

pytestmark = ignore_warnings
IRIS = load_iris(return_X_y=True)


@each_reducer
def test_frames_keep_their_index_names_and_dtypes(kind):
    X, y = load_iris(return_X_y=True, as_frame=True)
    X = X.assign(count=pd.array([1, None, 3] * 50), kind=pd.Categorical(["a", "b"] * 75))
    X.index = [f"flower {row}" for row in X.index]
    y = y.map(dict(enumerate(["x", "None", "NA"]))).set_axis(X.index)
    X_before, y_before, reducer = X.copy(), y.copy(), kind()
    X_kept, y_kept = reducer.fit_resample(X, y)
    pd.testing.assert_frame_equal(X_kept, X_before.iloc[reducer.sample_indices_])
    pd.testing.assert_series_equal(y_kept, y_before.iloc[reducer.sample_indices_])
    pd.testing.assert_frame_equal(X, X_before)


@each_reducer
def test_clone_pickle_and_threads_change_nothing(kind, monkeypatch):
    monkeypatch.setattr(threads, "ROWS_PER_PIECE", 50)
    X, y, nominal = random_table(2, 400)
    X.flags.writeable = y.flags.writeable = False
    reducer = kind(metric="adaptive", categorical_features=nominal, random_state=5).fit(X, y)
    threaded = clone(reducer).set_params(n_jobs=3).fit(X, y)
    restored = pickle.loads(pickle.dumps(threaded))
    assert restored.sample_indices_.tolist() == reducer.sample_indices_.tolist()


@each_reducer
def test_a_stored_classifier_predicts_the_same(kind):
    X, y, nominal = random_table(2, 120)
    model = ReducedKNNClassifier(kind(categorical_features=nominal)).fit(X[:80], y[:80])
    restored = pickle.loads(pickle.dumps(model))
    assert restored.reducer.get_params() == model.reducer.get_params()
    assert restored.predict_proba(X).tolist() == model.predict_proba(X).tolist()


@pytest.mark.parametrize("form", ["uint8", "int64", "float16", "float32", "object", "F", "list"])
def test_any_form_of_the_same_numbers(form):
    X, y = np.round(IRIS[0] * 30), IRIS[1]
    other = {"F": np.asfortranarray(X), "list": X.tolist()}.get(form)
    other = X.astype(form) if other is None else other
    for nominal in ([], [1]):
        parameters = {"metric": "euclidean", "categorical_features": nominal}
        assert kept(DROP3, other, y, **parameters) == kept(DROP3, X, y, **parameters)


@pytest.mark.parametrize("dtype", ["category", "string", "object", "boolean"])
def test_any_form_of_a_nominal_column(dtype):
    X, y = IRIS
    flags = np.where(np.arange(150) % 11 == 0, np.nan, X[:, 2] > 4.5)
    values = {0: False, 1: True} if dtype == "boolean" else {0: "short", 1: "long"}
    column = pd.Series([values.get(flag) for flag in flags], dtype=dtype)
    frame = pd.DataFrame({"width": X[:, 1], "petal": column})
    expected = kept(DROP3, np.c_[X[:, 1], flags], y, categorical_features=[1])
    assert kept(DROP3, frame, y) == expected
    assert kept(DROP3, frame, y, categorical_features=["petal"]) == expected
    assert kept(DROP3, frame.to_numpy(), y) == expected
    assert kept(DROP3, frame.to_numpy().tolist(), y) == expected


def test_in_a_pipeline_under_grid_search():
    pipeline = make_pipeline(DROP3(), KNeighborsClassifier(1))
    search = GridSearchCV(pipeline, {"drop3__metric": METRICS}, cv=3, error_score="raise").fit(
        *IRIS
    )
    assert search.best_score_ > 0.85
    assert search.best_estimator_[-1].n_samples_fit_ < 50


def test_seeds():
    by_seed = [kept(DROP1, *IRIS, random_state=seed) for seed in (0, 0, 1)]
    assert by_seed[0] == by_seed[1] != by_seed[2]
    for make in (np.random.RandomState, np.random.default_rng):
        assert kept(DROP1, *IRIS, random_state=make(1)) == kept(DROP1, *IRIS, random_state=make(1))
    assert kept(DROP1, *IRIS, random_state=None) != kept(DROP1, *IRIS, random_state=None)


@pytest.mark.parametrize(
    ("parameter", "value", "choices"),
    [
        ("metric", "manhattan", "euclidean, adaptive, hvdm, cosine"),
        ("n_neighbors", 0, "integer of 1 or more"),
        ("n_neighbors", 2.5, "integer of 1 or more"),
        ("categorical_features", "auto", "'from_dtype', a list of column names"),
        ("categorical_features", ["petal"], "sepal length"),
        ("categorical_features", [4], "positions 0 to 3"),
        ("categorical_features", [True, False], "mask of 2 values"),
        ("scale", "yes", "True, False"),
        ("shuffle", None, "True, False"),
        ("verbose", "no", "True, False"),
        ("random_state", -1, "None, an integer"),
        ("n_jobs", 0, "-1 for all cores"),
    ],
)
def test_a_bad_parameter_is_answered_with_the_valid_choices(parameter, value, choices):
    reducer = DROP3(**{parameter: value})
    for estimator in (reducer, ReducedKNNClassifier(reducer)):
        with pytest.raises(ValueError, match=f"{parameter}.*{choices}"):
            estimator.fit(*load_iris(return_X_y=True, as_frame=True))


@pytest.mark.parametrize(
    ("column", "y", "message"),
    [
        ([1, np.inf, 3], [0, 1, 0], "'x', row 1 holds inf"),
        ([1, "two", 3], [0, 1, 0], "'x' is not numeric.*'two'"),
        (pd.date_range("2020", periods=3, tz="UTC"), [0, 1, 0], "'x' holds datetime"),
        ([1, 2, 3], ["a", None, "b"], "row 1 has no label"),
        ([1, 2, 3], [0.1, 0.2, 0.3], "continuous"),
        ([1, 2, 3], [0, 1], "3 rows, but y has 2"),
        ([], [], "0 sample"),
    ],
)
def test_bad_data_is_refused_with_its_cause(column, y, message):
    with pytest.raises(ValueError, match=message):
        DROP3().fit(pd.DataFrame({"x": column}), y)


def test_warnings():
    with pytest.warns(ReductionWarning, match="would have left no rows"):
        assert kept(ENN, [[0], [1]], [0, 1]) == [0, 1]
    with pytest.warns(ReductionWarning, match="would have left no rows"):
        assert kept(DROP1, [[0], [1]], [0, 1], shuffle=False) == [1]
    with pytest.warns(ReductionWarning, match=r"no row of the classes \['rare'\]"):
        ENN().fit([[0], [1], [2], [3]], ["a", "a", "a", "rare"])


def test_progress_only_when_verbose(capsys):
    DROP3().fit(*IRIS)
    assert capsys.readouterr().err == ""
    DROP3(verbose=True).fit(*IRIS)
    assert "DROP3: removing: 100%" in capsys.readouterr().err


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_ctrl_c_stops_a_fit(n_jobs):
    DROP3().fit(*IRIS)  # Compiles.
    X = np.random.default_rng(0).normal(size=(40_000, 24))
    reducer = DROP3(n_jobs=n_jobs)
    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        with pytest.raises(KeyboardInterrupt):
            reducer.fit(X, X[:, 0] > 0)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
    assert not hasattr(reducer, "sample_indices_")


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("exponent", [-990, -520, 520, 990])
def test_huge_and_tiny_tables_keep_the_same_rows(exponent, metric):
    X, y, _ = random_table(4, 120)
    for kind in REDUCERS:
        assert kept(kind, X * 2.0**exponent, y, metric=metric) == kept(kind, X, y, metric=metric)


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(24))
def test_degenerate_tables(seed):
    generator = np.random.default_rng(seed)
    n = generator.integers(1, 20 if seed % 4 == 0 else 90)
    columns = [
        np.full(n, 7.0),
        np.full(n, np.nan),
        generator.choice([-1, 1], n) * 10.0 ** generator.integers(-300, 301, n),
        generator.choice([0, 5e-324, 1e-300, np.nan], n),
        generator.choice([-1e300, 1e300], n),
        generator.integers(3, size=n),
    ]
    X = np.column_stack([columns[choice] for choice in generator.integers(6, size=3)])
    X = X[np.zeros(n, int)] if seed % 5 == 0 else X
    y = np.arange(n) if seed % 4 == 0 else generator.integers(seed % 4, size=n)
    parameters = {"scale": bool(seed % 2), "categorical_features": [2] * (seed % 3 == 0)}
    for kind in REDUCERS:
        for metric in METRICS:
            model = ReducedKNNClassifier(kind(metric=metric, **parameters)).fit(X, y)
            assert 1 <= model.n_kept_ <= n
            shares = model.predict_proba(np.vstack([X, np.full(3, -1e300)]))
            assert shares.sum(axis=1) == pytest.approx(1)
