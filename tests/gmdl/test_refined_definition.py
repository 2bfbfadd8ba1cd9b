"""The compiled refined classifier equals its definition."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from occamlab import RefinedGMDLClassifier
from tests.gmdl import refined_oracle
from tests.gmdl.tables import blobs


def stream(seed, n_rows):
    """Overlapping classes, with missing values, an outlier, a late class and a late level."""
    rng = np.random.default_rng(seed)
    X, y = blobs(seed, n_rows, n_features=4)
    X[:, :3] += 3 * rng.normal(size=(n_rows, 3))
    X[:2, :3] = np.sort(X[:2, :3], axis=0)  # A column that starts by falling would be mirrored.
    X[:, 3] = (y + (rng.random(n_rows) < 0.4)) % np.where(np.arange(n_rows) < 25, 2, 3)
    X[8:][rng.random((n_rows - 8, 4)) < 0.08] = np.nan
    X[30, 0], y[40::9] = 1e4, 3
    return X, y


@pytest.mark.parametrize(("seed", "memory"), [(0, 4096), (1, 4096), (2, 48), (3, 48)])
def test_lengths_and_weights_equal_the_oracles(seed, memory):
    X, y = stream(seed, 125)
    model = RefinedGMDLClassifier(memory=memory, categorical_features=[3])
    oracle = refined_oracle.Classifier(4, nominal=[3], memory=memory)
    for r in range(120):
        model.partial_fit(X[[r]], y[[r]])
        oracle.learn(X[r].tolist(), y[r])
        if r % 17 == 0:
            expected = [oracle.lengths(row.tolist()) for row in X[120:]]
            assert_allclose(model.description_length(X[120:]), expected, atol=1e-3)
            assert_allclose(list(model.blend_.values()), oracle.weights, atol=1e-4)
    assert list(model.blend_) == list(refined_oracle.FIRST_WEIGHTS)
    assert model.n_remembered_ == len(oracle.remembered)
    weights = np.exp([oracle.log_weights[j] for j in range(4)])
    assert_allclose(model.feature_weights_, weights / weights.sum(), atol=1e-4)
