"""Every method keeps exactly the rows that its definition says."""

import json
from pathlib import Path

import numba
import numpy as np
import pytest

from occamlab import reduction
from occamlab.reduction import inferred, shrinking
from occamlab.reduction.drop import _choice_bits
from occamlab.runtime import threads
from tests.neighbors.oracle import METRICS, distance_matrix, random_table
from tests.neighbors.strategies import SHAPES, STRATEGIES, each_strategy, force
from tests.reduction.methods import CLASSICS, ignore_warnings, kept
from tests.reduction.oracle import F, Oracle

pytestmark = ignore_warnings


def assert_as_defined(kinds, X, y, nominal, metric, k=3, scale=False, seed=0):
    generator = np.random.default_rng(seed)
    order = generator.permutation(len(y))
    distances = distance_matrix(X, y, metric, nominal, scale)[np.ix_(order, order)]
    oracle = Oracle(distances, y[order], k, ib3_seed=int(generator.integers(2**62)))
    parameters = {"metric": metric, "n_neighbors": k, "scale": scale, "random_state": seed}
    for kind in kinds:
        expected = sorted(order[list(getattr(oracle, kind.__name__)())])
        assert kept(kind, X, y, categorical_features=nominal, **parameters) == expected, kind


@pytest.mark.parametrize("name", ["reduction_case", "reduction_ties"])
def test_reference_outputs(name):
    case = json.loads((Path(__file__).parent / "expected" / f"{name}.json").read_text())
    X, y, nominal = np.array(case["X"], float), case["y"], case["nominal_columns"]
    for metric, by_method in case["kept"].items():
        assert len(by_method) == 12
        for method, expected in by_method.items():
            parameters = {"metric": metric, "shuffle": False, "categorical_features": nominal}
            assert kept(getattr(reduction, method), X, y, **parameters) == expected, method


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("seed", range(8))
def test_random_tables(seed, metric, monkeypatch):
    if seed % 4 >= 2:
        # As on a large table: many pieces, phases with sleepers, and frequent searches.
        monkeypatch.setattr(threads, "ROWS_PER_PIECE", 16)
        monkeypatch.setattr(shrinking, "FEW_CANDIDATES", 4)
        monkeypatch.setattr(shrinking, "SPARE_NEIGHBOURS", 1)
    X, y, nominal = random_table(seed, 70)
    k = (3, 1, 3, 2, 5, 4, 1, 3)[seed]
    assert_as_defined(CLASSICS, X, y, nominal, metric, k, scale=seed > 4, seed=seed)


@pytest.mark.parametrize("n_rows", [2, 3, 8, 12, 20, 70])
def test_the_variants_inferred_from_the_slides(n_rows):
    kinds = inferred.InferredRNN, inferred.InferredAllKNN
    for seed in range(24):
        table, k = random_table(seed, n_rows), (1, 3, 2, 3)[seed % 4]
        assert_as_defined(kinds, *table, METRICS[seed % 3], k, seed=seed)


@each_strategy
@pytest.mark.parametrize(("seed", "shape"), list(enumerate(SHAPES)))
def test_each_strategy_on_awkward_tables(seed, shape, strategy, monkeypatch):
    force(strategy, monkeypatch)
    monkeypatch.setattr(shrinking, "FEW_CANDIDATES", 10)
    monkeypatch.setattr(shrinking, "SPARE_SCANNED_NEIGHBOURS", 3)
    X, y, nominal = SHAPES[shape](np.random.default_rng(seed), 70)
    kinds = [reduction.RENN, reduction.RNN, reduction.IB3, reduction.DROP1, reduction.DROP3]
    kinds.append((reduction.DROP5, reduction.DEL)[seed % 2])
    assert_as_defined(kinds, X, y, nominal, METRICS[seed % 3], k=(3, 2, 1, 4)[seed % 4], seed=seed)


@pytest.mark.slow
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("shape", ["ties", "mixed", "correlated"])
def test_strategies_agree_on_larger_tables_in_threads(shape, metric, monkeypatch):
    X, y, nominal = SHAPES[shape](np.random.default_rng(0), 1500)
    results = []
    for strategy in STRATEGIES:
        with monkeypatch.context() as patch:
            force(strategy, patch)
            parameters = {"metric": metric, "categorical_features": nominal, "n_jobs": 2}
            results.append(kept(reduction.DROP3, X, y, **parameters))
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize("n_rows", range(1, 9))
def test_tables_hardly_larger_than_k(n_rows):
    for seed, metric in enumerate(METRICS * 2):
        assert_as_defined(CLASSICS, *random_table(seed, n_rows), metric, seed=seed)


@pytest.mark.parametrize("kind", CLASSICS)
def test_uniques_with_more_rows_than_a_word_has_bits(kind):
    generator = np.random.default_rng(0)
    X = (generator.random((110, 1)) < 0.15) * 1.0
    y = np.where(generator.random(110) < 0.1, 2, X[:, 0]).astype(int)
    assert_as_defined([kind], X, y, [], "euclidean")


@pytest.mark.parametrize("metric", METRICS)
def test_growing_and_editing_in_a_deep_tree(metric):
    X, y, nominal = random_table(4, 1300)
    kinds = [reduction.IB2, reduction.RENN, reduction.AllKNN]
    assert_as_defined(kinds, X, y, nominal, metric)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("kind", [reduction.DROP3, reduction.DROP5, reduction.DEL])
def test_sleeping_through_phases_changes_nothing(kind, metric, monkeypatch):
    X = np.round(np.random.default_rng(0).normal(size=(6000, 3)), 1)
    y = np.digitize(X[:, 0] + X[:, 1] ** 2, [0, 2])
    y[::50] = 0
    in_phases = kept(kind, X, y, metric=metric)
    monkeypatch.setattr(shrinking, "FEW_CANDIDATES", len(y))
    assert in_phases == kept(kind, X, y, metric=metric)


def test_dels_truncated_series_equals_the_exact_sum():
    choice_bits = numba.njit(lambda most, among: _choice_bits(most, among))
    for among in (0, 1, 2, 7, 1000, 1001):
        for most in {0, among // 9, among // 2, (among + 1) // 2, among * 5 // 9, among}:
            assert choice_bits(most, among) == pytest.approx(F(most, among), abs=1e-10)
