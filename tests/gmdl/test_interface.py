"""What both classifiers promise."""

import _thread
import pickle
import signal
import threading
from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)

from occamlab import GMDLClassifier, RefinedGMDLClassifier
from occamlab.gmdl import refined, thesis
from tests.gmdl.tables import awkward, blobs

MAKERS = {
    "gmdl": GMDLClassifier,
    "thesis": partial(GMDLClassifier, scale=False, tau=2),
    "gmdl-tau": partial(GMDLClassifier, tau=2),
    "refined": RefinedGMDLClassifier,
}


@pytest.fixture(params=MAKERS)
def make(request):
    return MAKERS[request.param]


def assert_same(first, second, X):
    assert_array_equal(first.description_length(X), second.description_length(X))


def test_scikit_learns_checks(make):
    check_estimator(make(), on_skip=None)
    check_dataframe_column_names_consistency("classifier", make())


@pytest.mark.parametrize("with_predictions", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_splitting_saving_and_reading_change_nothing(make, seed, with_predictions):
    X, y = blobs(seed, n_rows=600, missing_share=0.1)
    y = np.where(np.arange(600) > 20 + 100 * seed, y, 2)  # The classes that sort first come late.
    cuts = np.random.default_rng(seed).choice(np.arange(3, 600), 12, replace=False)
    whole = make().partial_fit(X, y, predicted=y if with_predictions else None)
    model = make()
    for rows in np.split(np.arange(600), np.unique([1, 2, 25, *cuts])):
        model.partial_fit(X[rows], y[rows], predicted=y[rows] if with_predictions else None)
        saved = pickle.dumps(model)
        model.predict(X[:5])
        assert pickle.dumps(model) == saved
        model = pickle.loads(saved)
    assert_same(model, whole, X)
    assert model.n_samples_seen_ == 600


def test_a_row_has_one_length_in_any_batch(make):
    X, y = blobs(n_rows=300, missing_share=0.1)
    model = make().fit(X, y)
    one_by_one = [model.description_length(row[None])[0] for row in X]
    assert_array_equal(one_by_one, model.description_length(X))


def test_threads_change_nothing(make):
    X, y = blobs(n_rows=3000, n_features=10, n_classes=20)
    assert_same(make(n_jobs=2).fit(X, y), make().fit(X, y), X)


def test_a_model_mapped_from_disk_goes_on_learning(make, tmp_path):
    X, y = blobs()
    joblib.dump(make().fit(X[:20], y[:20]), tmp_path / "model")
    loaded = joblib.load(tmp_path / "model", mmap_mode="r")
    assert_same(loaded.partial_fit(X[20:], y[20:]), make().fit(X, y), X)


def test_size_does_not_grow_with_the_rows(make):
    few, many = (len(pickle.dumps(make().fit(*blobs(n_rows=n)))) for n in (6_000, 30_000))
    assert many == few


def test_any_numeric_input_gives_what_float64_gives(make):
    X, y = blobs()
    X = np.round(4 * X + 100)
    frozen = X.copy()
    frozen.flags.writeable = False
    reference = make().fit(X, y).description_length(X)
    forms = [X.astype(kind) for kind in (np.float32, np.uint8, int, ">f8", object)]
    frames = [pd.DataFrame(X), pd.DataFrame(X).astype({0: "Int64", 2: "uint8"})]
    if make is not RefinedGMDLClassifier:  # To which a category is nominal.
        frames.append(pd.DataFrame(X).astype({1: "category"}))
    for form in [*forms, *frames, frozen, np.asfortranarray(X), X.tolist()]:
        assert_array_equal(make().fit(form, y).description_length(form), reference)
    assert_array_equal(X, frozen)
    for module in (thesis.kernels, refined.learning):  # Another signature would compile all again.
        assert len(module.learn_rows.signatures) <= 1
        assert len(module.describe.signatures) <= 1
    assert len(thesis.kernels.learn_columns.signatures) <= 1


def test_data_frames_with_missing_values_and_text_labels(make):
    X, y = blobs(missing_share=0.1)
    table = pd.DataFrame(X, columns=list("abcd"), index=np.arange(150)[::-1])
    table = table.astype({"a": "Float64"})
    names = np.array(["NA", "None", "a longer name"])
    plain = make().fit(X, y)
    for labels in (names[y], pd.Series(names[y]), pd.Categorical(names[y]), names[y].tolist()):
        model = make().fit(table, labels)
        assert model.predict(table).tolist() == names[plain.predict(X)].tolist()
    assert_array_equal(model.density("c", [0, 1]), plain.density(2, [0, 1]))
    with pytest.raises(ValueError, match="same order"):
        model.predict(table[list("dcba")])
    assert not hasattr(model.fit(X, y), "feature_names_in_")


def test_a_class_without_rows_is_listed_but_never_predicted(make):
    X, y = blobs()
    model = make().partial_fit(X, y, classes=[-1, 0, 1, 2])
    assert model.classes_.tolist() == [-1, 0, 1, 2]
    assert np.isinf(model.description_length(X)[:, 0]).all()
    assert not model.predict_proba(X)[:, 0].any()
    assert_array_equal(model.description_length(X)[:, 1:], make().fit(X, y).description_length(X))


def test_a_late_label_may_be_longer(make):
    model = make().fit([[0], [1]], ["b", "b"]).partial_fit([[9], [10]], ["a long one"] * 2)
    assert model.classes_.tolist() == ["a long one", "b"]


def test_probabilities_follow_the_lengths(make):
    X, y = blobs()
    model = make().fit(X, y)
    odds = 2 ** -model.description_length(X)
    np.testing.assert_allclose(model.predict_proba(X), odds / odds.sum(axis=1, keepdims=True))


def test_densities_integrate_to_one(make):
    grid = np.linspace(-40, 40, 4001)
    densities = make().fit(*blobs()).density(1, grid)
    np.testing.assert_allclose(np.trapezoid(densities, grid, axis=0), [1, 1, 1])


def test_awkward_tables_give_finite_lengths(make):
    for seed in range(300):
        X, y = awkward(seed)
        model = make().fit(X, y).partial_fit(X[:9], y[:9], predicted=y[::-1][:9])
        queries = np.vstack([X[:20], -X[:20, ::-1], np.full(X.shape[1], np.nan)])
        assert np.isfinite(model.description_length(queries)).all(), seed
        np.testing.assert_allclose(model.predict_proba(queries).sum(axis=1), 1)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, np.inf]], [0], "infinity"),
        (np.array([[1, -np.inf]]), [0], "infinity"),
        (np.array([[1, np.inf]], np.float32), [0], "infinity"),
        (np.empty((0, 2)), [], "0 sample"),
        (np.ones(2), [0], "2D array"),
        (np.ones((2, 2)), [0], "2 rows, but y has 1"),
        (np.ones((2, 2)), [0.5, 1], "continuous"),
        (np.ones((2, 2)), [0, np.nan], "row 1 has no label"),
        (np.ones((2, 2)), pd.Series(["a", None]), "row 1 has no label"),
        (np.ones((2, 2)), np.array(["a", 1], object), "all text or all numbers"),
    ],
)
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_bad_input_is_named_and_loses_nothing(make, method, X, y, message):
    good, labels = blobs(n_features=2)
    model = make().fit(good, labels)
    with pytest.raises(ValueError, match=message):
        getattr(model, method)(X, y)
    assert_same(model, make().fit(good, labels), good)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_gmdl_refuses_text(method):
    with pytest.raises(ValueError, match="Column 'colour' is not numeric"):
        getattr(GMDLClassifier(), method)(pd.DataFrame({"size": [1], "colour": ["red"]}), [0])


def test_a_model_too_large_for_memory_is_refused(make):
    with pytest.raises(ValueError, match="Are the labels really classes"):
        make().fit(np.zeros((20_000, 51)), np.arange(20_000))


def test_bad_later_calls_are_named(make):
    X, y = blobs()
    with pytest.raises(NotFittedError):
        make().density(0, [1])
    model = make().fit(X, y)
    with pytest.raises(ValueError, match="all text or all numbers"):
        model.partial_fit(X[:1], ["0"])
    with pytest.raises(ValueError, match="predicted has 1"):
        model.partial_fit(X, y, predicted=[0])
    with pytest.raises(ValueError, match="from 0 to 3"):
        model.density(4, [1])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (GMDLClassifier(sigma=-1), r"sigma must be a number in \[0, "),
        (GMDLClassifier(tau=[1]), "tau must be a number"),
        (GMDLClassifier(omega="32"), "omega must be a number"),
        (GMDLClassifier(beta=np.nan), "beta must be a number"),
        (GMDLClassifier(forgetting=0), r"forgetting must be a number in \(0, 1\]"),
        (GMDLClassifier(momentum=1), r"momentum must be a number in \[0, 1\)"),
        (GMDLClassifier(random_state=-1), "random_state must be an integer"),
        (GMDLClassifier(scale="yes"), "Unknown scale .yes.. Choose from: True, False"),
        (GMDLClassifier(n_jobs=0), "n_jobs must be None"),
        (RefinedGMDLClassifier(shrinkage=0), "shrinkage must be a number"),
        (RefinedGMDLClassifier(codes=["density"]), "'densities', 'prototype', 'pooled'"),
        (RefinedGMDLClassifier(codes=[]), "one or more"),
        (RefinedGMDLClassifier(memory=0), "memory must be a number of rows"),
        (RefinedGMDLClassifier(memory=0.5), "memory must be a number of rows"),
        (RefinedGMDLClassifier(class_weight="even"), "class_weight must be None"),
        (RefinedGMDLClassifier(class_weight={0: -1}), r"class_weight\[0\] must be a number"),
        (RefinedGMDLClassifier(class_weight={"0": 2}), "the classes are"),
        (RefinedGMDLClassifier(categorical_features=[9]), "positions 0 to 3"),
    ],
)
def test_bad_parameters_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*blobs())


def test_verbose_shows_progress(make, capsys):
    make().fit(*blobs())
    assert not capsys.readouterr().err
    make(verbose=True).fit(*blobs())
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize("model", [GMDLClassifier(n_jobs=2), RefinedGMDLClassifier()], ids=repr)
def test_ctrl_c_stops_a_fit_and_keeps_the_earlier_model(model):
    X, y = blobs(n_features=100)
    before = model.fit(X, y).description_length(X)
    endless = np.broadcast_to(X[0], (10**6, 100))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background shell job ignores it.
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(endless, np.zeros(len(endless), int))
    assert_array_equal(model.description_length(X), before)
