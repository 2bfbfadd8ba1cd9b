"""GMDL by default: free of units, and of classes that lack a feature."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from occamlab import GMDLClassifier
from tests.gmdl.tables import blobs

IRIS = load_iris(return_X_y=True)
each_setting = pytest.mark.parametrize(
    "parameters", [{}, {"tau": 3}, {"tau": 1, "forgetting": 0.95}, {"sigma": 0}], ids=str
)


def mixed_columns(seed):
    """Continuous, rounded, rare, constant and at first constant columns, with missing values."""
    X, y = blobs(seed, n_rows=400, n_features=6, missing_share=0.05)
    X[:, 1] = np.round(X[:, 1])
    X[:, 2] = (np.arange(400) % 37 == 30) & (y == 1)
    X[:, 3] = 7
    X[:150, 4] = 2
    return X, y


def test_iris_in_metres():
    X, y = IRIS
    assert GMDLClassifier().fit(X * 0.01, y).score(X * 0.01, y) > 0.94


@each_setting
@pytest.mark.parametrize("feedback", [False, True])
@pytest.mark.parametrize(
    ("factor", "shift"),
    [(0.01, 0), (-3.7, 1000), (1e-300, 0), (1e300, -5e300), ([1e9, -1, 1e-9, 5, 0.3, 1], 0)],
    ids=str,
)
def test_no_shift_or_scale_changes_a_length(parameters, feedback, factor, shift):
    X, y = mixed_columns(0)
    lengths = [
        GMDLClassifier(**parameters)
        .partial_fit(table[:300], y[:300], predicted=y[:300] if feedback else None)
        .description_length(table)
        for table in (X, X * np.array(factor) + shift)
    ]
    assert_array_equal(*lengths)


@each_setting
def test_row_by_row_is_the_same_as_at_once(parameters):
    X, y = mixed_columns(1)
    model = GMDLClassifier(**parameters)
    for row in range(len(y)):
        model.partial_fit(X[[row]], y[[row]])
    whole = GMDLClassifier(**parameters).fit(X, y)
    assert_array_equal(model.description_length(X), whole.description_length(X))


def test_without_noise_it_is_the_thesis_on_standardised_columns():
    X, y = blobs(n_rows=300)
    Z = StandardScaler().fit_transform(X)
    ours, thesis = GMDLClassifier(sigma=0).fit(X, y), GMDLClassifier(scale=False, sigma=0).fit(Z, y)
    assert_allclose(ours.description_length(X), thesis.description_length(Z))
    assert_allclose(ours.density(0, X[:, 0]) * X[:, 0].std(), thesis.density(0, Z[:, 0]), atol=1e-5)


@pytest.mark.parametrize("tau", [0, 5])
@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer, load_digits])
def test_about_as_accurate_as_the_thesis_on_standardised_columns(load, tau):
    X, y = load(return_X_y=True)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    thesis = make_pipeline(StandardScaler(), GMDLClassifier(scale=False, tau=tau))
    ours, standardised = (
        cross_val_score(model, X, y, cv=folds).mean() for model in (GMDLClassifier(tau=tau), thesis)
    )
    assert ours > standardised - 0.025


def test_a_constant_column_costs_nothing():
    X, y = mixed_columns(2)
    model = GMDLClassifier(tau=2).fit(X, y)
    other = np.where(np.arange(6) == 3, -50, X)
    assert_array_equal(model.description_length(other), model.description_length(X))


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("tau", [0, 10])
@pytest.mark.parametrize("row", [[np.nan, 3, np.nan, np.nan], [np.nan] * 4], ids=str)
@pytest.mark.parametrize("rows", [slice(None), slice(50, None)], ids=["three classes", "two"])
def test_a_class_of_one_incomplete_row_takes_nothing_from_the_others(rows, row, tau, scale):
    X, y = IRIS[0][rows], IRIS[1][rows]
    before = GMDLClassifier(scale=scale, tau=tau).fit(X, y).score(X, y)
    model = GMDLClassifier(scale=scale, tau=tau).fit(np.vstack([X, row]), [*y, -1])
    assert model.score(X, y) >= before - 0.011


@pytest.mark.parametrize("tau", [0, 2])
def test_a_class_that_never_saw_a_feature_is_still_found_by_the_others(tau):
    X, y = IRIS
    incomplete = X.copy()
    incomplete[y == 1, 0] = np.nan
    assert GMDLClassifier(tau=tau).fit(incomplete, y).score(X, y) > 0.92
