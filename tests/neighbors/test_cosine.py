import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from occamlab import FCNN, HMNEI, ICF, RMHC, SSMA, LSBo, LSSm, MDLReducer
from occamlab.neighbors import NeighborSearch
from occamlab.reduction import ENN, KeepAll, ReducedKNNClassifier
from tests.neighbors.strategies import each_strategy, force
from tests.reduction.methods import CLASSICS, ignore_warnings, kept
from tests.reduction.oracle import Oracle


def embeddings(n_rows):
    """Rows of very different lengths. The first column is constant, and the second is zero."""
    generator = np.random.default_rng(0)
    y = generator.integers(3, size=n_rows)
    X = generator.normal(generator.normal(scale=0.4, size=(3, 20))[y])
    X *= generator.lognormal(size=(n_rows, 1))
    X[:, :2] = 2, 0
    return X, y


@each_strategy
def test_distances_and_neighbours_are_scipys(strategy, monkeypatch):
    force(strategy, monkeypatch)
    X, y = embeddings(300)
    queries = np.random.default_rng(1).normal(size=(70, 20))
    search = NeighborSearch(metric="cosine").fit(X, y)
    expected = cdist(queries, X, "cosine")
    assert_allclose(search.distances(queries), expected)
    distances, rows = search.kneighbors(queries)
    assert_array_equal(rows, expected.argsort(axis=1)[:, :3])
    assert_allclose(distances, np.sort(expected, axis=1)[:, :3])
    to_enemies = np.where(y[:, None] != y, cdist(X, X, "cosine"), np.inf)
    assert_allclose(search.enemy_distances(), to_enemies.min(axis=1))


@ignore_warnings
def test_every_reducer_keeps_the_rows_defined():
    X, y = embeddings(70)
    seed = int(np.random.default_rng(0).integers(2**62))
    oracle = Oracle(cdist(X, X, "cosine"), y, 3, ib3_seed=seed)
    for kind in CLASSICS:
        expected = sorted(getattr(oracle, kind.__name__)())
        assert kept(kind, X, y, metric="cosine", shuffle=False) == expected, kind


@ignore_warnings
@pytest.mark.parametrize("kind", [ICF, LSSm, LSBo, FCNN, HMNEI, RMHC, SSMA, MDLReducer])
def test_the_newer_reducers_treat_rows_as_unit_vectors(kind):
    X, y = embeddings(70)
    on_sphere = X / np.linalg.norm(X, axis=1, keepdims=True)
    assert kept(kind, X, y, metric="cosine") == kept(kind, on_sphere, y, metric="euclidean")


def test_a_stored_classifier_predicts_as_scikit_learns():
    X, y = embeddings(400)
    ours = ReducedKNNClassifier(KeepAll(metric="cosine", n_neighbors=1)).fit(X[:300], y[:300])
    theirs = KNeighborsClassifier(1, metric="cosine").fit(X[:300], y[:300])
    assert_array_equal(pickle.loads(pickle.dumps(ours)).predict(X[300:]), theirs.predict(X[300:]))


def test_zero_rows_multiples_and_extreme_lengths():
    X = np.array([[0, 0], [3, 4], [9, 12], [-3e300, -4e300], [4e-300, -3e-300]])
    distances = NeighborSearch(metric="cosine").fit(X, [0, 1, 0, 1, 0]).distances(X[:2])
    assert_allclose(distances, [[0, 1, 1, 1, 1], [1, 0, 0, 2, 1]], atol=0)


def test_scale_divides_the_columns_first():
    X, y = embeddings(30)
    X[:, 2] *= 1000
    scaled = X[:, 2:] / np.ptp(X[:, 2:], axis=0)
    found = NeighborSearch(metric="cosine", scale=True).fit(X, y).distances(X)
    assert_allclose(found, cdist(scaled, scaled, "cosine"), atol=1e-14)


def test_the_table_is_left_as_it_was():
    X, y = embeddings(30)
    NeighborSearch(metric="cosine").fit(X, y).kneighbors(X)
    assert_array_equal(X, embeddings(30)[0])


def test_nominal_columns_and_missing_values_are_refused():
    X, y = pd.DataFrame({"a": [1.0, 2, 3], "b": [True, False, True]}), [0, 1, 0]
    with pytest.raises(ValueError, match="column 'b' is nominal"):
        ENN(metric="cosine").fit(X, y)
    search = NeighborSearch(metric="cosine", categorical_features=[]).fit(X, y)
    X.loc[2, "a"] = np.nan
    with pytest.raises(ValueError, match="column 'a', row 2 has one"):
        search.kneighbors(X)
    with pytest.raises(ValueError, match="column 'a', row 2 has one"):
        search.fit(X, y)
