import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError

from occamlab.neighbors import NeighborSearch
from occamlab.neighbors.queries import scan_is_quicker, winners
from occamlab.neighbors.walk import new_neighbors, new_walk, stored_queries, walk_for_each
from tests.neighbors.oracle import METRICS, distance_matrix, nearest_first, random_table, vote
from tests.neighbors.strategies import SHAPES, each_strategy, force

each_metric = pytest.mark.parametrize("metric", METRICS)


def assert_finds_nearest(search, queries, distances):
    """``search`` must not shuffle."""
    members = search.members_
    expected = members[nearest_first(distances[:, members])[:, : search.n_neighbors]]
    found_distances, found = search.kneighbors(queries)
    assert_array_equal(found, expected)
    assert_array_equal(found_distances, np.take_along_axis(distances, expected, axis=1))


@each_metric
@pytest.mark.parametrize("seed", range(6))
def test_distances_are_those_defined_to_the_last_bit(seed, metric):
    X, y, nominal = random_table(seed, 90)
    X, y, queries = X[:60], y[:60], np.vstack([X, X * 7 + 1])
    search = NeighborSearch(metric=metric, categorical_features=nominal, scale=seed < 3).fit(X, y)
    expected = distance_matrix(X, y, metric, nominal, seed < 3, queries)
    assert_array_equal(search.distances(queries), expected)


def test_distances_by_hand():
    X = pd.DataFrame(
        {"size": [0, 4, 0, 4], "colour": ["r", "r", "g", "g"], "same": [1, 1, None, 1]}
    )
    y = [0, 0, 0, 1]
    query = pd.DataFrame({"size": [0, None], "colour": ["r", "new"], "same": [9, 9]})

    def squares(**parameters):
        return NeighborSearch(**parameters).fit(X, y).distances(query) ** 2

    assert squares(metric="euclidean") == pytest.approx(np.array([[0, 16, 1, 17], [17] * 4]))
    assert squares(metric="euclidean", scale=True)[0] == pytest.approx([0, 1, 1, 2])
    assert squares(metric="adaptive")[0] == pytest.approx([0, 16 / 1, 1 / 16, 17 / 1])
    assert squares(metric="hvdm") == pytest.approx(np.array([[0, 1, 2, 3], [8, 8, 6, 6]]) / 4)


@each_metric
@pytest.mark.parametrize("seed", range(6))
def test_neighbours_while_members_come_and_go(seed, metric):
    X, y, nominal = random_table(seed, 1500 if seed in (0, 4) else 300)
    queries = np.vstack([X[:60], X[:30] * 1.1, X[:10] * 1e6])
    distances = distance_matrix(X, y, metric, nominal, queries=queries)
    search = NeighborSearch(
        n_neighbors=5, metric=metric, categorical_features=nominal, shuffle=False
    )
    search.fit(X, y)
    generator, members = np.random.default_rng(seed), set(range(len(y)))
    for change, update, share in [
        (search.remove, members.difference_update, 0),
        (search.remove, members.difference_update, 2.5),
        (search.add, members.update, 0.1),
    ]:
        rows = generator.integers(len(y), size=int(share * len(y)))
        change(rows)
        update(rows)
        assert search.members_.tolist() == sorted(members)
        assert_finds_nearest(search, queries, distances)


@each_strategy
@each_metric
@pytest.mark.parametrize("spacing", [1e-3, 1e-7, 1e-12])
def test_differences_too_fine_for_float32(spacing, metric, strategy, monkeypatch):
    force(strategy, monkeypatch)
    generator = np.random.default_rng(0)
    X = generator.integers(3, size=(400, 3)) * 1e3 + generator.normal(size=(400, 3)) * spacing
    y = generator.integers(2, size=400)
    search = NeighborSearch(metric=metric, shuffle=False).fit(X, y)
    assert_finds_nearest(search, X, distance_matrix(X, y, metric))


@each_strategy
@each_metric
@pytest.mark.parametrize("seed", range(8))
def test_the_filter_loses_nothing_among_extreme_values(seed, metric, strategy, monkeypatch):
    force(strategy, monkeypatch)
    generator = np.random.default_rng(seed)
    low, high = np.sort(generator.integers(-300, 300, size=2))
    X = generator.normal(size=(300, 3)) * 10.0 ** generator.integers(low, high + 1, (300, 3))
    X[generator.random(X.shape) < 0.05 * (seed % 2)] = np.nan
    search = NeighborSearch(metric=metric, scale=seed < 2, shuffle=False)
    search.fit(X[:200], np.arange(200) % 3)
    assert_finds_nearest(search, X, search.distances(X))


@each_strategy
@each_metric
@pytest.mark.parametrize("shape", SHAPES)
def test_each_strategy_on_awkward_tables(shape, metric, strategy, monkeypatch):
    force(strategy, monkeypatch)
    X, y, nominal = SHAPES[shape](np.random.default_rng(0), 330)
    X, y, queries = X[:270], y[:270], np.vstack([X[240:], X[:5] * 1e4])
    queries[::7, 1] = np.nan
    search = NeighborSearch(
        n_neighbors=4, metric=metric, categorical_features=nominal, shuffle=False
    ).fit(X, y)
    within, to_queries = (
        distance_matrix(X, y, metric, nominal, queries=each) for each in (X, queries)
    )
    for members in (np.arange(270), np.arange(0, 270, 3), np.arange(5)):
        search.keep_only(members)
        assert_finds_nearest(search, queries, to_queries)
        assert_finds_nearest(search, queries[:1], to_queries[:1])
        assert_finds_nearest(
            search, np.vstack([X, queries[:1]]), np.vstack([within, to_queries[:1]])
        )
        to_enemies = np.where(y[:, None] != y[members], within[:, members], np.inf)
        assert_array_equal(search.enemy_distances(), to_enemies.min(axis=1))


@pytest.mark.parametrize(
    ("n_columns", "n_factors", "scans", "rotates"),
    [(3, 3, False, False), (100, 100, True, False), (200, 3, False, True)],
)
def test_the_strategy_suits_the_table(n_columns, n_factors, scans, rotates):
    generator = np.random.default_rng(0)
    mixing = np.linalg.qr(generator.normal(size=(n_columns, n_factors))).Q
    X = generator.normal(size=(5000, n_factors)) @ mixing.T
    index = NeighborSearch().fit(X, np.arange(5000) % 2)._index
    assert scan_is_quicker(index, stored_queries(index), 4) == scans
    assert (index.space.first_full > 0) == rotates


def test_indicator_columns_help_the_tree():
    generator = np.random.default_rng(0)
    numeric = generator.normal(size=(20_000, 6))
    indicators = np.eye(40)[generator.integers(40, size=20_000)]

    def nodes_visited(X):
        index = NeighborSearch().fit(X, np.arange(20_000) % 2)._index
        walk, places = new_walk(index.tree), np.arange(0, 20_000, 100)
        walk_for_each(index, walk, stored_queries(index), places, new_neighbors(20_000, 4), 4)
        return walk.state["n_nodes"][0]

    assert nodes_visited(np.hstack([numeric, indicators])) < nodes_visited(numeric)


@pytest.mark.parametrize("shape", ["sentinels", "many classes"])
def test_the_bounds_leave_few_exact_distances(shape):
    generator = np.random.default_rng(0)
    X, y = generator.integers(12, size=(2000, 10)) * 1.0, generator.integers(60, size=2000)
    if shape == "sentinels":
        X[7, 3], search = 1e30, NeighborSearch(metric="euclidean")
    else:
        search = NeighborSearch(categorical_features=range(10))
    index = search.fit(X, y)._index
    walk = new_walk(index.tree)
    walk_for_each(index, walk, stored_queries(index), np.arange(2000), new_neighbors(2000, 4), 4)
    assert walk.state["n_uniques"][0] / 2000 < 50


def test_a_long_batch_of_repeated_queries():
    X, y, nominal = random_table(1, 100)
    repeats = np.random.default_rng(0).integers(100, size=3000)
    search = NeighborSearch(categorical_features=nominal, shuffle=False).fit(X, y)
    assert_finds_nearest(search, X[repeats], distance_matrix(X, y, "hvdm", nominal)[repeats])


def test_votes_among_many_classes():
    generator = np.random.default_rng(0)
    labels = generator.choice([0, 1, 63, 64, 65, 200], size=50)
    voters = generator.integers(50, size=(500, 9))
    assert_array_equal(winners(labels, voters), [vote(labels[each]) for each in voters])


def test_more_classes_and_values_than_the_filter_tells_apart():
    generator = np.random.default_rng(0)
    X, y = generator.integers(90, size=(400, 2)).astype(float), generator.integers(14, size=400)
    for metric in METRICS:
        search = NeighborSearch(metric=metric, categorical_features=[0, 1], shuffle=False).fit(X, y)
        assert_finds_nearest(search, X, distance_matrix(X, y, metric, [0, 1]))


@each_metric
def test_leave_one_out_questions_under_a_shuffle(metric):
    X, y, nominal = random_table(1, 200)
    search = NeighborSearch(metric=metric, categorical_features=nominal).fit(X, y)
    search.keep_only(np.arange(200) % 3 > 0)
    distances = distance_matrix(X, y, metric, nominal)
    members = search.order_[search.order_ % 3 > 0]
    ranked = members[nearest_first(distances[:, members])]
    expected = np.array([others[others != row][:3] for row, others in enumerate(ranked)])
    assert_array_equal(search.kneighbors_of()[1], expected)
    assert_array_equal(search.kneighbors_of([7, 3])[1], expected[[7, 3]])
    assert_array_equal(search.misclassified(), [vote(y[voters]) for voters in expected] != y)
    to_enemies = np.where(y[:, None] != y[members], distances[:, members], np.inf)
    assert_array_equal(search.enemy_distances(), to_enemies.min(axis=1))


def test_too_few_members():
    search = NeighborSearch(metric="euclidean").fit([[0], [1], [3]], [0, 0, 1])
    search.remove(2)
    distances, rows = search.kneighbors_of(0)
    assert distances.tolist() == [[1, np.inf, np.inf]]
    assert rows.tolist() == [[1, -1, -1]]
    assert search.misclassified().tolist() == [False, False, True]
    assert search.enemy_distances().tolist() == [np.inf, np.inf, 2]
    search.keep_only([])
    assert search.misclassified().all()


def test_misuse_is_refused():
    with pytest.raises(NotFittedError):
        NeighborSearch().misclassified()
    with pytest.raises(IndexError):
        NeighborSearch().fit([[0], [1]], [0, 1]).add([2])
