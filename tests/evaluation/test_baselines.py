"""The quicker incremental baselines against scikit-learn's own."""

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import SGDClassifier
from sklearn.neural_network import MLPClassifier

from occamlab.evaluation.fast_baselines import (
    COMPILED_SETTINGS,
    StreamingMLPClassifier,
    StreamingSGDClassifier,
)

pytestmark = pytest.mark.parametrize("classes", [2, 4])


def assert_same_predictions_at_every_step(ours, theirs, classes):
    X, y = make_classification(160, 8, n_informative=5, n_classes=classes, random_state=0)
    X *= np.logspace(-2, 3, 8)
    X[50] = 0
    for model in (ours, theirs):
        model.partial_fit(X[:20], y[:20], classes=np.arange(classes))
    for row in range(20, 160):
        assert list(ours.predict(X)) == list(theirs.predict(X))
        for model in (ours, theirs):
            model.partial_fit(X[[row]], y[[row]])


@pytest.mark.parametrize("settings", COMPILED_SETTINGS)
def test_sgd_and_pa(settings, classes):
    ours = StreamingSGDClassifier(**settings, random_state=1)
    theirs = SGDClassifier(**settings, random_state=1)
    assert_same_predictions_at_every_step(ours, theirs, classes)
    np.testing.assert_allclose(ours.model.coef_, theirs.coef_, rtol=1e-9)
    np.testing.assert_allclose(ours.model.intercept_, theirs.intercept_, rtol=1e-9)


def test_mlp(classes):
    ours, theirs = StreamingMLPClassifier(random_state=1), MLPClassifier(random_state=1)
    assert_same_predictions_at_every_step(ours, theirs, classes)
    np.testing.assert_array_equal(ours.coefs_[0], theirs.coefs_[0])
