"""Each of the field's baselines keeps exactly the rows that its definition says."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris

from occamlab import (
    FCNN,
    HMNEI,
    ICF,
    RMHC,
    SSMA,
    LSBo,
    LSSm,
    RandomSubset,
    ReducedKNNClassifier,
    reduction,
)
from occamlab.reduction import sampling, ssma
from occamlab.runtime import threads
from tests.neighbors.oracle import METRICS, distance_matrix, random_table
from tests.reduction.baseline_oracle import BaselineOracle
from tests.reduction.methods import ignore_warnings, kept

pytestmark = ignore_warnings
DETERMINISTIC = (ICF, LSSm, LSBo, FCNN, HMNEI)
IRIS = load_iris(return_X_y=True)


def assert_as_defined(kind, table, metric, k, seed, *, for_oracle=(), **own):
    X, y, nominal = table
    generator, scale = np.random.default_rng(seed), seed % 4 == 1
    order = generator.permutation(len(y))
    oracle = BaselineOracle(
        distance_matrix(X, y, metric, nominal, scale)[np.ix_(order, order)],
        y[order],
        k,
        generator,
        X[order],
        nominal,
        lambda row: distance_matrix(X, y, metric, nominal, scale, row[None])[0, order],
    )
    expected = sorted(order[list(getattr(oracle, kind.__name__)(*own.values(), *for_oracle))])
    shared = {"metric": metric, "n_neighbors": k, "scale": scale, "random_state": seed}
    assert kept(kind, X, y, categorical_features=nominal, **shared, **own) == expected, kind


def test_reference_outputs():
    path = Path(__file__).parent / "expected" / "baselines_case.json"
    for case in json.loads(path.read_text())["cases"]:
        assert len(case["kept"]) >= 4
        for name, expected in case["kept"].items():
            kind = getattr(reduction, name)
            assert kept(kind, case["X"], case["y"], metric="euclidean", shuffle=False) == expected


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("seed", range(12))
def test_random_tables(seed, metric, monkeypatch):
    monkeypatch.setattr(threads, "ROWS_PER_PIECE", 16)
    for kind in DETERMINISTIC:
        assert_as_defined(kind, random_table(seed, 90), metric, (3, 1, 2)[seed % 3], seed)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("seed", range(4))
def test_searches_on_random_tables(seed, metric, monkeypatch):
    monkeypatch.setattr(sampling, "DISTANCES_PER_PIECE", 500)
    monkeypatch.setattr(ssma, "MUTATION_RATE", 0.03)
    table, k = random_table(seed, 40), (1, 3, 1, 2)[seed]
    assert_as_defined(RandomSubset, table, metric, k, seed, size=11)
    assert_as_defined(RMHC, table, metric, k, seed, size=5 + 3 * seed, n_swaps=120)
    assert_as_defined(
        SSMA, table, metric, k, seed, population_size=6, n_evaluations=150, for_oracle=[0.03]
    )


@pytest.mark.parametrize("n_rows", range(1, 9))
def test_tables_hardly_larger_than_k(n_rows):
    for seed, metric in enumerate(METRICS * 2):
        table = random_table(seed, n_rows)
        for kind in DETERMINISTIC:
            assert_as_defined(kind, table, metric, 3, seed)
        assert_as_defined(RMHC, table, metric, 3, seed, size=len(set(table[1])), n_swaps=20)
        assert_as_defined(
            SSMA, table, metric, 3, seed, population_size=3, n_evaluations=40, for_oracle=[0.001]
        )


def test_fcnn_classifies_every_training_row():
    assert ReducedKNNClassifier(FCNN()).fit(*IRIS).score(*IRIS) == 1


@pytest.mark.parametrize(
    ("size", "counts"),
    [(0.2, [16, 3, 1]), (0.29, [23, 5, 1]), (3, [1, 1, 1]), (0.01, [1, 1, 1]), (500, [81, 18, 1])],
)
def test_a_random_subset_follows_the_classes(size, counts):
    y = np.repeat([0, 1, 2], [81, 18, 1])
    _, y_kept = RandomSubset(size).fit_resample(np.arange(100)[:, None], y)
    assert np.bincount(y_kept).tolist() == counts


@pytest.mark.parametrize(
    ("reducer", "message"),
    [
        *((RandomSubset(size), "size must be") for size in (0, -1, 1.5, np.nan, "5%", True, None)),
        (RMHC(2), "each of the 3 classes needs one"),
        (RMHC(n_swaps=-1), "n_swaps must be an integer of 0 or more"),
        (SSMA(population_size=1), "population_size must be an integer of 2 or more"),
        (SSMA(n_evaluations=1e4), "n_evaluations must be an integer"),
    ],
    ids=repr,
)
def test_a_bad_parameter_is_answered_with_the_valid_choices(reducer, message):
    with pytest.raises(ValueError, match=message):
        reducer.fit(*IRIS)


def test_ssma_refuses_more_rows_than_it_can_rank():
    rows = np.arange(10_001)
    with pytest.raises(ValueError, match=r"at most 10,000 rows.*has 10,001"):
        SSMA().fit(rows[:, None], rows % 2)
