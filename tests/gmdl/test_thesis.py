from functools import partial

import numpy as np
import pytest
from scipy.stats import kstest

from occamlab import GMDLClassifier
from tests.gmdl import oracle
from tests.gmdl.tables import blobs, expected

thesis = partial(GMDLClassifier, scale=False)
CASE = expected("gmdl_case")


def test_batch_fit_reproduces_the_authors_program():
    model = thesis().fit(CASE["X"], CASE["y"])
    lengths = model.description_length(CASE["X_test"])
    assert model.n_components_.tolist() == CASE["components"]
    assert model.predict(CASE["X_test"]).tolist() == CASE["predictions"]
    normalised = lengths / lengths.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(normalised, CASE["normalised_lengths"], atol=1e-6, rtol=0)


def test_stream_reproduces_the_authors_program():
    stream, X, y = CASE["stream"], np.array(CASE["X"]), np.array(CASE["y"])
    start = stream["warm_up_rows"]
    model = thesis(learning_rate=stream["learning_rate"], momentum=stream["momentum"])
    model.partial_fit(X[:start], y[:start])
    predictions = []
    for i in range(start, len(y)):
        predictions += model.predict(X[[i]]).tolist()
        model.partial_fit(X[[i]], y[[i]], predicted=predictions[-1:])
    assert predictions == stream["predictions"]
    np.testing.assert_allclose(model.feature_weights_, stream["theta"], atol=1e-6, rtol=0)


@pytest.mark.parametrize("missing_share", [0, 0.2])
@pytest.mark.parametrize("parameters", [{}, {"tau": 2}, {"tau": 0.5, "forgetting": 0.9}], ids=str)
def test_stream_equals_the_oracle(parameters, missing_share):
    X, y = blobs(seed=1, n_rows=100, missing_share=missing_share)
    model = thesis(sigma=0, learning_rate=0.05, **parameters).fit(X[:3], y[:3])
    slow = oracle.Classifier(X.shape[1], learning_rate=0.05, **parameters)
    for i in range(3):
        slow.learn(X[i], y[i])
    for i in range(3, len(y)):
        lengths = list(slow.lengths(X[i]).values())
        np.testing.assert_allclose(model.description_length(X[[i]])[0], lengths, rtol=1e-6)
        predicted = model.predict(X[[i]])
        model.partial_fit(X[[i]], y[[i]], predicted=predicted)
        slow.learn(X[i], y[i], predicted[0])
    np.testing.assert_allclose(model.feature_weights_, slow.theta, atol=1e-7)
    assert slow.theta.min() < 0.999


@pytest.mark.parametrize("tau", [0, 0.5, 10])
def test_one_fit_serves_every_tau(tau):
    X, y = blobs(missing_share=0.1)
    reread = thesis(tau=5).fit(X, y).set_params(tau=tau)
    fresh = thesis(tau=tau).fit(X, y)
    np.testing.assert_array_equal(reread.description_length(X), fresh.description_length(X))


def test_a_fit_without_prototypes_refuses_a_later_tau():
    X, y = blobs()
    model = thesis().fit(X, y).set_params(tau=1)
    with pytest.raises(ValueError, match="fit it again"):
        model.predict(X)
    assert (model.fit(X, y).predict(X) == thesis(tau=1).fit(X, y).predict(X)).all()


def second_values(sigma, second=0.0, **parameters):
    """What 2,000 densities learn when given 0 and then ``second``."""
    X = np.repeat([[0.0], [second]], 2000, axis=1)
    model = thesis(sigma=sigma, **parameters).fit(X, [0, 0])
    return model._model.class_densities["components"]["mean"][0, :, 1]


def test_noise_pushes_a_close_second_value_away():
    assert (abs(second_values(sigma=2)) > 2).all()
    assert (second_values(sigma=2, second=2.5) == 2.5).all()
    assert (second_values(sigma=0) == 0).all()


def test_noise_is_gaussian_and_stops_after_100_draws():
    assert kstest(second_values(sigma=1e4) / 1e4, "norm").pvalue > 0.01
    assert kstest(second_values(sigma=1e-3) / 1e-2, "norm").pvalue > 0.01


def test_noise_follows_the_seed():
    first, again, other = (second_values(2, random_state=seed) for seed in (1, 1, 2))
    assert (first == again).all()
    assert not np.isin(first, other).any()
    assert (second_values(2, random_state=None) != second_values(2, random_state=None)).all()


def test_costs_at_the_extremes():
    model = thesis(sigma=0, omega=20).fit([[0], [0], [7]], ["twice", "twice", "once"])
    one_bit_of_components = 1
    costs = model.description_length([[0], [1], [np.nan]]) - one_bit_of_components
    np.testing.assert_allclose(costs, [[20, 0], [20, 1074], [0, 0]], rtol=1e-7)


def test_the_price_of_a_feature_that_a_class_never_saw():
    X = np.c_[[0, 3, 4, 8, np.nan], np.zeros(5)]
    model = thesis(sigma=0).fit(X, [0, 0, 1, 1, 2])

    def costs(other):
        with_it, without = model.description_length([[2, other], [np.nan, other]])
        return with_it - without

    first, second, beside_a_known_feature = costs(0)
    assert first < second
    assert beside_a_known_feature == pytest.approx(-np.log2((2**-first + 2**-second) / 2))
    assert costs(np.nan)[2] == pytest.approx(second)


def test_the_same_bits_in_another_order_are_a_tie():
    values = np.random.default_rng(0).normal(size=(40, 9)) * 3.0 ** np.arange(9)
    model = thesis(sigma=0).fit(np.vstack([values, values[:, ::-1]]), np.repeat([0, 1], 40))
    level_rows = np.linspace(-20, 20, 200)[:, None].repeat(9, axis=1)
    assert not model.predict(level_rows).any()


def test_only_right_predictions_move_the_weights():
    X, y = blobs(n_rows=3000)
    start = thesis().fit(X, y).feature_weights_
    assert (start == 1 - 1e-9).all()
    assert (thesis().partial_fit(X, y, predicted=(y + 1) % 3).feature_weights_ == start).all()
    sunk = thesis(learning_rate=0.01, min_weight=0.8).partial_fit(X, y, predicted=y)
    assert (sunk.feature_weights_ == 0.8).all()


def test_a_warm_up_of_one_class_leaves_the_weights_alone():
    X, y = blobs()
    labels = np.zeros_like(y)
    model = thesis(min_weight=2**-32).partial_fit(X, labels, [0, 1, 2], predicted=labels)
    assert (model.feature_weights_ == 1 - 1e-9).all()
    assert not model.predict(X).any()


def test_values_whose_squares_overflow_still_separate_classes():
    X, y = blobs()
    large, huge = (thesis().fit(T, y).score(T, y) for T in ((X + 50) * 1e50, (X + 50) * 1e298))
    assert huge == pytest.approx(large, abs=0.05)
