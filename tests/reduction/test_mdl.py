"""MDLReducer: its moves against a brute-force description length, and what it promises."""

import math
import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import recall_score

from occamlab import DROP3, MDLReducer, RandomSubset, ReducedKNNClassifier
from occamlab.neighbors import NeighborSearch
from occamlab.reduction import ReductionWarning, mdl
from occamlab.reduction.base import Subset
from occamlab.reduction.mdl import LEAST_SAVING, Costs, _new_state, _offer
from occamlab.runtime.threads import Executor
from tests.neighbors.oracle import METRICS, distance_matrix, random_table
from tests.reduction.methods import ignore_warnings, kept

pytestmark = ignore_warnings
IRIS = load_iris(return_X_y=True)


def exceptions(distances, y, S, costs, majority):
    """The expected number of wrong labels, as docs/reference/reducer-definitions.md defines it."""
    total = 0
    for row, label in enumerate(y):
        to_all = distances[row].tolist()
        to_friends = [to_all[other] for other in np.flatnonzero(y == label) if other != row]
        to_all[row] = min(to_friends, default=to_all[row])
        friend, enemy = (
            sorted([to_all[s] for s in S if (y[s] == label) == side] + [math.inf] * majority)
            for side in (True, False)
        )
        friend, enemy = (np.float64(side[majority - 1]) for side in (friend, enemy))
        with np.errstate(divide="ignore", over="ignore"):
            odds = 1 if friend == enemy else (enemy / friend) ** costs.sharpness
        total += costs.weight[row] / (1 + odds)
    return total


def state_of(X, y, nominal, metric, rows, n_members, costs, majority):
    fitted = NeighborSearch(metric=metric, categorical_features=nominal, shuffle=False).fit(X, y)
    subset = Subset(fitted._index, np.unique(y), 1, np.random.default_rng(0), Executor())
    to_friend = mdl._distances_to_friends(subset, 1)[:, 0]
    pool = mdl._pool(subset, rows[:n_members], rows[n_members:], to_friend, majority)
    return _new_state(pool, costs, n_members, majority)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("seed", range(6))
def test_each_move_is_the_best_by_brute_force(seed, metric, monkeypatch):
    monkeypatch.setattr(mdl, "LISTED_MEMBERS", 30)
    monkeypatch.setattr(mdl, "LISTED_CANDIDATES", 30)
    X, y, nominal = random_table(seed, 40)
    generator, majority, price = (
        np.random.default_rng(seed),
        1 + seed % 3,
        [0.2, math.inf][seed % 2],
    )
    costs = Costs(6, price, generator.uniform(0.5, 2, 40), fewest_of_a_class=seed // 3)
    rows, distances = generator.permutation(40)[:26], distance_matrix(X, y, metric, nominal)
    state = state_of(X, y, nominal, metric, rows, 10, costs, majority)

    def length(S):
        return exceptions(distances, y, S, costs, majority) + (len(S) > len(before) and price)

    n_moves = 0
    for candidate in range(10, 26):
        before, new = set(rows[state.is_kept]), rows[candidate]
        swapped = [before - {member} | {new} for member in before]
        if costs.fewest_of_a_class:
            swapped = [S for S in swapped if set(y[list(S)]) >= set(y[list(before)])]
        _offer(state, np.array([candidate]), np.flatnonzero(state.is_kept))
        after = set(rows[state.is_kept])
        moves = [before, before | {new}, *swapped]
        assert after in moves
        assert length(after) == pytest.approx(min(map(length, moves)), abs=2 * LEAST_SAVING)
        n_moves += after != before
    assert n_moves

    now = exceptions(distances, y, after, costs, majority)
    assert state.cost.sum() == pytest.approx(now)
    for member in np.flatnonzero(state.is_kept):
        without = exceptions(distances, y, after - {rows[member]}, costs, majority)
        assert state.removal_cost[member] == pytest.approx(without - now, abs=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_short_lists_price_the_members_exactly(seed):
    X, y, nominal = random_table(seed, 120)
    rows, costs = np.random.default_rng(seed).permutation(120), Costs(9, 1.0, np.ones(120), 0)
    metric, majority = METRICS[seed % 3], 1 + seed // 3
    state = state_of(X, y, nominal, metric, rows, 40, costs, majority)
    distances = distance_matrix(X, y, metric, nominal)
    assert state.cost.sum() == pytest.approx(exceptions(distances, y, rows[:40], costs, majority))


@pytest.mark.parametrize("n_neighbors", [1, 3])
@pytest.mark.parametrize("seed", range(6))
def test_a_size_is_met_exactly_with_every_class(seed, n_neighbors):
    X, y, nominal = random_table(seed, 100)
    y[0] = 9
    parameters = {"categorical_features": nominal, "metric": METRICS[seed % 3]}
    fewest = [(len(set(y)),) * 2, (0.01, len(set(y)))]
    for size, count in [*fewest, (17, 17), (0.29, 29), (99, 99), (1.0, 100), (500, 100)]:
        rows = kept(MDLReducer, X, y, size=size, n_neighbors=n_neighbors, **parameters)
        assert len(set(rows)) == count
        assert set(y[rows]) == set(y)


def test_it_finds_one_row_for_each_cluster_despite_wrong_labels():
    centres = 10 * np.mgrid[:4, :4].reshape(2, -1).T
    X, cluster = make_blobs(1600, centers=centres, random_state=0)
    truth = (cluster + cluster // 4) % 2
    y = truth ^ (np.random.default_rng(0).random(1600) < 0.1)
    for size in (None, 16):
        model = ReducedKNNClassifier(MDLReducer(size)).fit(X, y)
        assert sorted(cluster[model.reducer_.sample_indices_]) == list(range(16))
        assert model.score(X, truth) > 0.99


def test_many_small_clusters_each_keep_a_row():
    """Each is a class, since a cluster may well lean on a neighbour with its label."""
    X, cluster = make_blobs(600, 8, centers=100, cluster_std=0.7, random_state=0)
    rows = kept(MDLReducer, X, cluster)
    assert ReducedKNNClassifier(MDLReducer()).fit(X, cluster % 10).score(X, cluster % 10) == 1
    assert len(set(cluster[rows])) == 100
    assert len(rows) < 120


@pytest.mark.parametrize("n_neighbors", [1, 3, 5])
def test_it_beats_drop3_and_chance_on_a_curved_boundary(n_neighbors):
    generator = np.random.default_rng(0)
    X = generator.uniform(-1, 1, (4000, 3))
    truth = np.sin(4 * X[:, 0]) * 0.6 > X[:, 1]
    y = (truth ^ (generator.random(4000) < 0.1))[:1000]

    def fitted(reducer):
        model = ReducedKNNClassifier(reducer.set_params(n_neighbors=n_neighbors)).fit(X[:1000], y)
        return model.score(X[1000:], truth[1000:]), model.n_kept_

    (accuracy, size), (drop3_accuracy, drop3_size) = fitted(MDLReducer()), fitted(DROP3())
    assert size < drop3_size / 2
    assert accuracy > fitted(RandomSubset(size))[0] + 0.05
    assert fitted(MDLReducer(drop3_size))[0] > drop3_accuracy


@pytest.mark.parametrize("size", [None, 12])
def test_class_weights_protect_a_rare_class(size):
    generator = np.random.default_rng(0)
    y = np.where(generator.random(12_000) < 0.02, "rare", "common")
    X = generator.normal(size=(12_000, 2)) + 1.2 * (y == "rare")[:, None]

    def recall(class_weight):
        reducer = MDLReducer(size, class_weight=class_weight)
        model = ReducedKNNClassifier(reducer).fit(X[:3000], y[:3000])
        return recall_score(y[3000:], model.predict(X[3000:]), pos_label="rare")

    assert recall(None) < 0.3
    assert recall("balanced") > 0.6
    assert recall({"rare": 50}) > 0.6


@pytest.mark.parametrize("k", [3, 5])
@pytest.mark.parametrize("parameters", [{}, {"class_weight": "balanced"}, {"size": 12}])
def test_every_class_keeps_enough_rows_to_win_a_vote(k, parameters):
    for seed in range(8):
        _, y = MDLReducer(n_neighbors=k, random_state=seed, **parameters).fit_resample(*IRIS)
        assert np.bincount(y, minlength=3).min() > k // 2


def test_only_without_size_and_weights_may_a_class_vanish():
    X, y = np.random.default_rng(0).normal(size=(200, 2)), np.arange(200) == 0
    with pytest.warns(ReductionWarning, match=r"no row of the classes \[True\]"):
        MDLReducer().fit(X, y)
    assert 0 in kept(MDLReducer, X, y, class_weight={True: 1})


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"size": 2}, "keeps 2 of the 150 rows, but each of the 3 classes needs one"),
        ({"size": 20.0}, "size must be a number of rows"),
        ({"class_weight": "equal"}, "None, 'balanced' or a dict"),
        ({"class_weight": [1, 2, 3]}, "None, 'balanced' or a dict"),
        ({"class_weight": {"0": 2}}, r"the classes are \[0, 1, 2\]"),
        ({"class_weight": {1: -2}}, r"class_weight\[1\] must be a number in \(0, inf\)"),
    ],
)
def test_a_bad_parameter_is_answered_with_the_valid_choices(parameters, message):
    with pytest.raises(ValueError, match=message):
        MDLReducer(**parameters).fit(*IRIS)


def test_seeds_and_progress(capsys):
    assert kept(MDLReducer, *IRIS, size=20) != kept(MDLReducer, *IRIS, size=20, random_state=1)
    assert capsys.readouterr().err == ""
    assert kept(MDLReducer, *IRIS, verbose=True) == kept(MDLReducer, *IRIS)
    assert "MDLReducer: searching: 100%" in capsys.readouterr().err


def test_memory_is_linear():
    MDLReducer().fit(*IRIS)  # Compiles.
    X = np.random.default_rng(0).normal(size=(20_000, 2))
    tracemalloc.start()
    MDLReducer(0.3).fit(X, X[:, 0] > 0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3000 * len(X)
