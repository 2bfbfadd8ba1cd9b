"""Whatever another library's ``fit_resample`` returns."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_iris

from occamlab.reduction import KeepAll, ReducedKNNClassifier
from tests.neighbors.oracle import METRICS, random_table

IRIS = load_iris(return_X_y=True)


class Returns:
    def __init__(self, result, indices=None):
        self.result = result
        if indices is not None:
            self.sample_indices_ = indices

    def fit_resample(self, X, y):
        return self.result(X, y)


class ReturnsFromTheTable(Returns):
    def __init__(self, result, categorical_features=None):
        self.result, self.categorical_features = result, categorical_features


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("kind", [Returns, ReturnsFromTheTable])
@pytest.mark.parametrize(
    "result",
    [
        lambda X, y: (X, y),
        lambda X, y: (X[::-1].tolist(), y[::-1].tolist()),
        lambda X, y: (X.astype(np.float32), y[:, None]),
        lambda X, y: (pd.DataFrame(X), pd.Series(y)),
    ],
    ids=["as given", "reversed lists", "float32", "frames"],
)
def test_a_reducer_that_keeps_every_row_is_plain_knn(result, kind, metric):
    X, y, nominal = random_table(1, 260)
    X[100:130] = X[:30]
    model, plain = (
        ReducedKNNClassifier(reducer, metric=metric, categorical_features=nominal)
        for reducer in (kind(result), KeepAll())
    )
    assert model.fit(X[:160], y[:160]).metric_ == metric
    assert_array_equal(model.predict_proba(X), plain.fit(X[:160], y[:160]).predict_proba(X))


def test_training_rows_may_be_repeated_or_relabelled():
    X, y = IRIS
    twice = ReducedKNNClassifier(Returns(lambda X, y: (X[[0, 0, 60]], y[[0, 0, 60]]))).fit(X, y)
    assert (twice.n_kept_, twice.metric_) == (3, "hvdm")
    assert not twice.predict(X).any()
    swapped = ReducedKNNClassifier(Returns(lambda X, y: (X, 2 - y))).fit(X, y)
    assert swapped.metric_ == "hvdm"
    assert swapped.score(X, 2 - y) > 0.9


def first_three(X, y):
    return X[:3], y[:3]


@pytest.mark.parametrize(
    ("reducer", "message"),
    [
        (Returns(lambda X, y: X), "must return a pair"),
        (Returns(lambda X, y: (X[:9], y[:8])), "9 rows, but 8 labels"),
        (Returns(lambda X, y: (X[:8], y[:9]), np.arange(9)), "8 rows, but 9 labels"),
        (Returns(lambda X, y: (np.c_[X, y], y)), r"given 4 columns.*\(150, 5\)"),
        (Returns(lambda X, y: (X[:, 0], y)), "given 4 columns"),
        (Returns(lambda X, y: ([], [])), "kept no rows"),
        (Returns(lambda X, y: (X, y + 1)), "not in y: 3"),
        (Returns(first_three, [0, 1, 150]), "positions from 0 to 149"),
        (Returns(first_three, [0, 1, -1]), "positions from 0 to 149"),
        (Returns(first_three, [0.0, 1.0, 2.0]), "integer positions"),
        (Returns(first_three, [True] * 3), "integer positions"),
        (Returns(first_three, [0, 1]), "names 2 rows, but fit_resample returned 3"),
        (Returns(first_three, [3, 4, 5]), "names other rows"),
        (Returns(lambda X, y: (X[:3] + 0.01, y[:3]), [0, 1, 99]), "names other rows"),
    ],
)
def test_a_faulty_result_is_refused_with_its_cause(reducer, message):
    with pytest.raises(ValueError, match=message):
        ReducedKNNClassifier(reducer).fit(*IRIS)


@pytest.mark.parametrize("indices", [[2, 0, 1], np.arange(150) < 3, np.arange(3, dtype=np.uint64)])
def test_sample_indices_in_any_order_or_as_a_mask(indices):
    assert ReducedKNNClassifier(Returns(first_three, indices)).fit(*IRIS).n_kept_ == 3
