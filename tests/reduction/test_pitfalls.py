"""Faults that users report in similar tools."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from occamlab.reduction import CNN, ENN, IB2, KeepAll, ReducedKNNClassifier
from tests.neighbors.oracle import METRICS, random_table
from tests.reduction.methods import each_reducer, ignore_warnings, kept

pytestmark = ignore_warnings


def test_a_duplicate_is_not_the_row_itself():
    X, y = np.c_[[0, 0, 5, 6, 9, 10]], [0, 1, 0, 0, 1, 1]
    assert kept(ENN, X, y, n_neighbors=1, metric="euclidean", shuffle=False) == [2, 3, 4, 5]


def test_a_majority_is_enough():
    X, y = np.c_[[0, 1, 2, 3, 3.5, 10, 11, 12]], [0, 0, 0, 0, 1, 1, 1, 1]
    assert kept(ENN, X, y, metric="euclidean") == [0, 1, 2, 3, 5, 6, 7]


def test_condensing_treats_all_classes_alike():
    X, y = load_iris(return_X_y=True)
    model = ReducedKNNClassifier(CNN(n_neighbors=1, metric="euclidean")).fit(X, y)
    assert model.score(X, y) == 1
    assert np.bincount(y[model.reducer_.sample_indices_]).max() < 15


def accuracy_on_noisy_duplicates(kind, metric):
    """Scored against the clean labels, over several tables."""
    scores = []
    for seed in range(10):
        generator = np.random.default_rng(seed)
        X = generator.integers(2, size=(1000, 4))
        y = X[:, 0] ^ (generator.random(1000) < 0.05)
        scores.append(ReducedKNNClassifier(kind(metric=metric)).fit(X, y).score(X, X[:, 0]))
    return np.mean(scores)


def test_noisy_duplicates_do_not_lock_a_vote():
    baseline = accuracy_on_noisy_duplicates(KeepAll, "euclidean")
    assert accuracy_on_noisy_duplicates(IB2, "euclidean") > baseline - 0.1 > 0.85


def test_conflicting_duplicates_give_no_zero_radii():
    baseline = accuracy_on_noisy_duplicates(KeepAll, "euclidean")
    assert accuracy_on_noisy_duplicates(KeepAll, "adaptive") > baseline - 0.02


@each_reducer
def test_an_id_column_leaks_nothing(kind):
    X, y = load_iris(return_X_y=True, as_frame=True)
    assert kept(kind, X.assign(id=[f"row {row}" for row in X.index]), y) == kept(kind, X, y)


@each_reducer
@pytest.mark.parametrize("metric", METRICS)
def test_fewer_rows_than_k(kind, metric):
    X, y = [[0], [1], [5]], [0, 0, 1]
    model = ReducedKNNClassifier(kind(metric=metric, n_neighbors=10**9)).fit(X, y)
    assert 1 <= model.n_kept_ <= 3
    assert set(model.predict(X)) <= {0, 1}


@each_reducer
def test_text_and_blanks_are_nominal_and_missing(kind):
    X, y, nominal = random_table(1, 80)
    frame = pd.DataFrame(X)
    for column in nominal:
        frame[column] = frame[column].map(lambda code: f"level {int(code)}", na_action="ignore")
    assert nominal
    assert frame.isna().any(axis=None)
    assert kept(kind, frame, y) == kept(kind, X, y, categorical_features=nominal)


@each_reducer
def test_hvdm_ignores_a_columns_unit(kind):
    X, y = load_iris(return_X_y=True)
    assert kept(kind, X * [1, 1024, 1, 1], y) == kept(kind, X, y)
