"""What the refined classifier does with the tables and streams that users bring."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris, load_wine, make_moons
from sklearn.metrics import log_loss, recall_score

from occamlab import RefinedGMDLClassifier
from occamlab.gmdl.refined.state import CODES
from occamlab.inputs import encoding
from tests.gmdl.tables import blobs, mixed


def hits_in_a_stream(X, y, **parameters):
    """Each row after the first is predicted, and then learnt."""
    model, hits = RefinedGMDLClassifier(**parameters).partial_fit(X[:1], y[:1]), []
    for r in range(1, len(y)):
        hits.append(model.predict(X[r : r + 1])[0] == y[r])
        model.partial_fit(X[r : r + 1], y[r : r + 1])
    return np.array(hits)


def test_follows_a_curved_boundary():
    X, y = make_moons(1500, noise=0.15, random_state=0)
    assert RefinedGMDLClassifier().fit(X[:500], y[:500]).score(X[500:], y[500:]) > 0.97


def test_finds_columns_that_matter_only_together():
    X = np.random.default_rng(0).uniform(-1, 1, size=(2500, 12))
    y = X[:, :3].prod(axis=1) > 0
    model = RefinedGMDLClassifier().fit(X[:2000], y[:2000])
    assert model.score(X[2000:], y[2000:]) > 0.85
    assert model.feature_weights_[:3].sum() > 0.8


def test_probabilities_are_near_the_true_ones():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 3))
    truth = 1 / (1 + np.exp(1 - 2 * np.sin(2 * X[:, 0]) - X[:, 1]))
    y = rng.random(6000) < truth
    found = RefinedGMDLClassifier().fit(X[:3000], y[:3000]).predict_proba(X[3000:])[:, 1]
    assert log_loss(y[3000:], found) < log_loss(y[3000:], truth[3000:]) + 0.025
    for fifth in np.array_split(np.argsort(found), 5):
        assert found[fifth].mean() == pytest.approx(truth[3000:][fifth].mean(), abs=0.04)


# Extreme values


@pytest.mark.parametrize("seed", range(3))
def test_extreme_values_are_evidence(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(4000, 3)), rng.random(4000) < 0.1
    is_extreme = y & (rng.random(4000) < 0.15)
    X[is_extreme, 0] += 200
    model = RefinedGMDLClassifier().fit(X[:2000], y[:2000])
    assert model.predict(X[2000:][is_extreme[2000:]]).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_value_beyond_a_class_belongs_to_it(seed):
    rng = np.random.default_rng(seed)
    y = rng.random(2000) < 0.05
    model = RefinedGMDLClassifier().fit(rng.normal(size=(2000, 1)) + 8 * y[:, None], y)
    assert model.predict([[30], [60], [1e300], [-60]]).tolist() == [True, True, True, False]


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize(("n_zeros", "where"), [(40, 0), (40, 20), (40, 39), (1500, 7)])
def test_a_sentinel_in_a_constant_column_does_no_lasting_harm(method, n_zeros, where):
    X = np.random.default_rng(0).uniform(0, 10, size=(n_zeros + 3000, 1))
    X[:n_zeros] = 0
    y = X[:, 0] > 5
    X[where] = 999999
    model = getattr(RefinedGMDLClassifier(memory=1024), method)(X[:-1000], y[:-1000])
    assert model.score(X[-1000:], y[-1000:]) >= 0.995


@pytest.mark.parametrize("code", ["densities", "prototype", "additive", "neighbors"])
def test_a_sentinel_in_a_binary_column_harms_no_code(code):
    y = np.random.default_rng(0).integers(2, size=300)
    X = y[:, None].astype(float)
    X[1] = -9999
    assert RefinedGMDLClassifier(codes=[code]).fit(X, y).predict([[0], [1]]).tolist() == [0, 1]


@pytest.mark.parametrize("size", [1e3, 1e9, -1e300])
@pytest.mark.parametrize("where", ["first row", "one late row", "scattered"])
def test_outliers_in_training_do_no_harm(where, size):
    X, y = blobs(n_rows=900)
    spoilt = X[:300].copy()
    scattered = np.random.default_rng(0).random(spoilt.shape) < 0.03
    spoilt[{"first row": 0, "one late row": 200, "scattered": scattered}[where]] = size
    clean, dirty = (RefinedGMDLClassifier().fit(T, y[:300]) for T in (X[:300], spoilt))
    assert (clean.predict(X[300:]) == dirty.predict(X[300:])).mean() > 0.98


@pytest.mark.parametrize(("n_rows", "distance"), [(1, 100), (20, 1e6)])
def test_a_distant_class_is_no_outlier(n_rows, distance):
    X, y = blobs()
    X, y = np.vstack([X, X[:n_rows] + distance]), np.append(y, [3] * n_rows)
    assert ((RefinedGMDLClassifier().fit(X, y).predict(X) == 3) == (y == 3)).all()


# Units and missing values


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_units_and_origins_do_not_matter(seed, discrete):
    X, y = blobs(seed, n_rows=300, n_features=5, missing_share=0.05)
    X = np.round(X / 2) if discrete else X
    moved = (X + np.array([100, -3.7, 0, 0.1, 12])) * [1e-300, -0.01, 1e300, 7, 1e12]
    lengths = [RefinedGMDLClassifier().fit(T, y).description_length(T) for T in (X, moved)]
    assert_allclose(*lengths, atol=1e-4)


def test_constant_and_empty_columns_change_nothing():
    X, y = blobs()
    padded = np.column_stack([np.full(len(y), 0.1), X, np.full(len(y), np.nan)])
    model = RefinedGMDLClassifier().fit(padded, y)
    padded[:, [0, -1]] = 9
    plain = RefinedGMDLClassifier().fit(X, y)
    assert_allclose(model.description_length(padded), plain.description_length(X), atol=1e-9)


def test_a_column_that_varies_only_in_the_last_rows_counts():
    X = np.column_stack([np.random.default_rng(0).normal(size=280), np.arange(280) >= 270])
    y = X[:, 1].astype(int)
    assert RefinedGMDLClassifier().fit(X, y).score(X, y) == 1


def test_one_row_a_class_is_enough():
    X, y = blobs(n_rows=5, n_classes=5)
    assert RefinedGMDLClassifier().fit(X, y).score(X + 0.01, y) == 1


def with_columns_that_classes_lack(X, y):
    holed = X.copy()
    holed[y == 1, 0] = np.nan
    holed[(y == 2) & (np.arange(len(y)) % 4 > 0), 1] = np.nan
    return holed


def test_the_generative_codes_use_columns_that_a_class_lacked_once_rows_have_them():
    model, gains = RefinedGMDLClassifier(codes=("densities", "prototype", "pooled")), []
    for seed in range(6):
        X, y = blobs(seed, n_rows=1200)
        training = with_columns_that_classes_lack(X, y)[:600]
        without_them = model.fit(X[:600, 2:], y[:600]).score(X[600:, 2:], y[600:])
        gains.append(model.fit(training, y[:600]).score(X[600:], y[600:]) - without_them)
    assert np.mean(gains) > 0


def test_by_default_it_is_evidence_which_columns_a_row_has():
    models = [
        RefinedGMDLClassifier(),
        RefinedGMDLClassifier(codes=("densities", "prototype", "pooled")),
    ]
    for seed in range(6):
        X, y = blobs(seed, n_rows=1200)
        X = with_columns_that_classes_lack(X, y)
        default, generative = (one.fit(X[:600], y[:600]).score(X[600:], y[600:]) for one in models)
        assert default > generative


def test_values_missing_at_random_cost_little():
    (X, y), (spoilt, _) = blobs(n_rows=1200), blobs(n_rows=1200, missing_share=0.3)
    whole, holed = (RefinedGMDLClassifier().fit(T[:600], y[:600]) for T in (X, spoilt))
    assert holed.score(X[600:], y[600:]) > whole.score(X[600:], y[600:]) - 0.02


@pytest.mark.parametrize("row", [[np.nan, 3, np.nan, np.nan], [np.nan] * 4])
def test_a_class_that_lacks_columns_leaves_the_others_theirs(row):
    X, y = load_iris(return_X_y=True)
    assert RefinedGMDLClassifier().fit(X, y).partial_fit([row], [3]).score(X, y) > 0.96


def accuracy_from_every_row(X, y, n_first):
    return hits_in_a_stream(X, y)[n_first - 1 :].mean()


def accuracy_from_mistakes(X, y, n_first):
    model, n_mistakes = RefinedGMDLClassifier().partial_fit(X[:n_first], y[:n_first]), 0
    for r in range(n_first, len(y)):
        if (guess := model.predict(X[[r]])) != y[r]:
            model.partial_fit(X[[r]], y[[r]], predicted=guess)
            n_mistakes += 1
    return 1 - n_mistakes / (len(y) - n_first)


@pytest.mark.parametrize(
    ("accuracy", "most_cost"), [(accuracy_from_every_row, 0.01), (accuracy_from_mistakes, 0.03)]
)
def test_running_standardisation_of_indicators_costs_little(accuracy, most_cost):
    """It turns an indicator into two drifting clusters, one of which may start as a constant.

    A model that learns only its mistakes sees too few rows to follow all of that drift.
    """
    scores = []
    for seed in range(8):
        table, y = mixed(seed, n_rows=344)
        table["shade"] = table["shade"].mask((table.index > 40) & (table.index % 30 == 0), "rare")
        raw = pd.get_dummies(table, dummy_na=True, dtype=float)
        last = np.maximum(np.arange(344) - 1, 33)
        means = raw.expanding().mean().to_numpy()[last]
        deviations = raw.expanding().std(ddof=0).replace(0, 1).to_numpy()[last]
        forms = raw.to_numpy(), (raw.to_numpy() - means) / deviations
        scores.append([accuracy(X, y, 34) for X in forms])
    raw, standardised = np.mean(scores, axis=0)
    assert np.min(scores) > 0.85  # No single stream collapses.
    assert standardised > raw - most_cost


# Order and drift


@pytest.mark.parametrize("n_before", [1000, 5000])
def test_follows_a_concept_that_reverses(n_before):
    X = np.random.default_rng(0).normal(size=(n_before + 2000, 4))
    y = (X[:, 0] + X[:, 1] > 0) ^ (np.arange(len(X)) >= n_before)
    assert hits_in_a_stream(X, y)[-1000:].mean() > 0.95


def test_follows_levels_that_change_their_meaning():
    X = np.random.default_rng(0).integers(6, size=(3000, 3))
    y = (X[:, 0] + (np.arange(3000) >= 2000)) % 3
    assert hits_in_a_stream(X, y, categorical_features=[0, 1, 2])[-500:].mean() > 0.95


def test_repeats_the_last_label_where_that_is_all_there_is():
    rng = np.random.default_rng(0)
    y = np.cumsum(rng.random(2000) < 0.05) % 3
    repeats = np.mean(y[1:] == y[:-1])
    assert hits_in_a_stream(rng.normal(size=(2000, 3)), y).mean() > repeats - 0.01


@pytest.mark.parametrize("order", ["class", "halves by class", "column", "in turns"])
def test_fit_on_sorted_rows_is_as_good_as_on_shuffled_ones(order):
    X, y = make_moons(5000, noise=0.3, random_state=0)
    train, labels = X[:3000], y[:3000]
    keys = {
        "class": labels,
        "halves by class": labels + 2 * (np.arange(3000) >= 1500),
        "column": train[:, 0],
        "in turns": pd.Series(labels).groupby(labels).cumcount() * 2 + labels,
    }
    rows = np.argsort(np.asarray(keys[order]), kind="stable")
    shuffled, ordered = (
        log_loss(y[3000:], RefinedGMDLClassifier(memory=512).fit(*pair).predict_proba(X[3000:]))
        for pair in ((train, labels), (train[rows], labels[rows]))
    )
    assert ordered < 1.05 * shuffled


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_learns_raw_rows_sorted_by_class(load, method):
    X, y = load(return_X_y=True)
    assert getattr(RefinedGMDLClassifier(), method)(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.94


def test_a_stream_sorted_by_class_keeps_its_first_class():
    X, y = blobs(n_rows=4000)
    rows = np.argsort(y[:3000], kind="stable")
    model = RefinedGMDLClassifier(memory=128).partial_fit(X[rows], y[rows])
    assert model.blend_["previous"] == 0
    assert recall_score(y[3000:], model.predict(X[3000:]), average=None).min() > 0.9


@pytest.mark.parametrize("error", [0, 1], ids=["hits", "mistakes"])
def test_one_sided_feedback_leaves_the_weights_alone(error):
    X, y = blobs()
    model = RefinedGMDLClassifier().fit(X[:50], y[:50])
    blend, weights = model.blend_, model.feature_weights_
    assert model.partial_fit(X[50:], y[50:], predicted=(y[50:] + error) % 3).blend_ == blend
    assert_array_equal(model.feature_weights_, weights)


def test_feedback_on_every_row_is_like_none():
    X, y = blobs(n_rows=400)
    guesses = np.where(np.arange(400) % 5, y, (y + 1) % 3)
    told = RefinedGMDLClassifier().partial_fit(X, y, predicted=guesses)
    assert told.blend_ == RefinedGMDLClassifier().partial_fit(X, y).blend_


# Nominal columns


def test_text_categories_and_declared_codes_are_all_nominal():
    table, y = mixed(n_rows=600)
    expected = RefinedGMDLClassifier().fit(table, y).predict_proba(table)
    codes = table.assign(shade=table["shade"].map({"a": 7, "b": -1, "c": 3}))
    for X, nominal in [
        (table.astype({"shade": "category"}), "from_dtype"),
        (table.to_numpy(object), "from_dtype"),
        (codes, ["shade", "flag"]),
        (codes.to_numpy(float), [2, 3]),
    ]:
        model = RefinedGMDLClassifier(categorical_features=nominal).fit(X, y)
        assert_array_equal(model.predict_proba(X), expected)
    with pytest.raises(ValueError, match="Column 2 is nominal"):
        model.density(2, [0])


def test_a_column_of_many_levels_decides_the_label():
    levels = np.random.default_rng(0).integers(500, size=6000)
    table = pd.DataFrame({"town": [f"t{level}" for level in levels], "noise": np.sin(range(6000))})
    model = RefinedGMDLClassifier().fit(table[:5000], levels[:5000] % 3)
    assert model.score(table[5000:], levels[5000:] % 3) > 0.99


def test_an_unseen_level_is_a_missing_value():
    table, y = mixed()
    model = RefinedGMDLClassifier().fit(table, y)
    unseen, missing = (model.predict_proba(table.assign(shade=level)) for level in ("new", None))
    assert_array_equal(unseen, missing)


def test_a_level_may_come_back_as_another_type():
    y = np.random.default_rng(0).integers(3, size=200)
    model = RefinedGMDLClassifier().fit(pd.DataFrame({"code": y[:100].astype(str)}), y[:100])
    model.partial_fit(pd.DataFrame({"code": [3, 3, 0]}), [3, 3, 0])
    for codes in ([0, 1, 2], ["0", "1", "2"]):
        assert model.predict(pd.DataFrame({"code": codes})).tolist() == [0, 1, 2]
    assert list(model._encoding.levels[0].codes)[3:] == [3]


@pytest.mark.parametrize("seed", range(4))
def test_late_levels_and_classes_give_one_model_however_rows_are_split(seed, monkeypatch):
    monkeypatch.setattr(encoding, "MOST_LEVELS", 60)
    rng = np.random.default_rng(seed)
    table, y = mixed(seed, n_rows=700)
    y = np.where(np.arange(700) > 150 * seed, y, np.maximum(y, 1))
    for j in range(9):  # Enough indicators for a second block of covariances.
        table[f"late{j}"] = [f"v{rng.integers(1 + r // (3 + 4 * j))}" for r in range(700)]
    whole = RefinedGMDLClassifier(memory=100).partial_fit(table, y)
    assert len(whole._model.pooled_whitener) == 2
    model = RefinedGMDLClassifier(memory=100)
    for rows in np.split(np.arange(700), np.unique([3, *rng.integers(4, 700, size=25)])):
        model = pickle.loads(pickle.dumps(model.partial_fit(table.iloc[rows], y[rows])))
    assert_array_equal(model.description_length(table), whole.description_length(table))


def test_predicting_a_row_before_learning_it_changes_nothing():
    table, y = mixed(n_rows=300)
    rows = table.to_numpy(object)
    rows[100:103], rows[200, 2], y[250] = rows[99], "late", -1
    model = RefinedGMDLClassifier().partial_fit(rows[:1], y[:1])
    for r in range(1, 300):
        if r != 101:  # What was worked out for row 100 must not serve its copy.
            model.predict(rows[[r if r % 7 else 0]])
        model.partial_fit(rows[[r]], y[[r]])
    whole = RefinedGMDLClassifier().partial_fit(rows, y)
    assert_array_equal(model.description_length(rows), whole.description_length(rows))


def test_a_refused_call_leaves_no_level_behind():
    table, y = mixed()
    model = RefinedGMDLClassifier().fit(table, y)
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match="all text or all numbers"):
        model.partial_fit(table[:1].assign(shade="new"), ["text"])
    with pytest.raises(ValueError, match=r"'width' is not numeric.*categorical_features"):
        model.partial_fit(table[:1].assign(shade="new", width="wide"), [0])
    assert pickle.dumps(model) == before


# Parameters and limits


def test_class_weights_multiply_the_probabilities():
    X, y = blobs()
    plain = RefinedGMDLClassifier().fit(X, y).predict_proba(X)
    for class_weight, factors in [({1: 5}, [1, 5, 1]), ("balanced", 1 / np.bincount(y))]:
        model = RefinedGMDLClassifier(class_weight=class_weight)
        odds = plain * factors
        expected = -np.log2(odds / odds.sum(axis=1, keepdims=True))
        assert_allclose(model.partial_fit(X, y).description_length(X), expected, atol=1e-9)


def test_balanced_weights_find_a_rare_class():
    rng = np.random.default_rng(0)
    y = rng.random(6000) < 0.04
    X = rng.normal(size=(6000, 2)) + y[:, None]
    recalls = [
        recall_score(y[3000:], model.fit(X[:3000], y[:3000]).predict(X[3000:]))
        for model in (RefinedGMDLClassifier(), RefinedGMDLClassifier(class_weight="balanced"))
    ]
    by_bayes_rule = recall_score(y[3000:], X[3000:].sum(axis=1) > 1)
    assert recalls[0] < 0.2
    assert recalls[1] == pytest.approx(by_bayes_rule, abs=0.07)


@pytest.mark.parametrize("memory", [1, 10, 300])
def test_the_memory_is_bounded(memory):
    X, y = blobs(n_rows=7000)
    model = RefinedGMDLClassifier(memory=memory).fit(X[:6000], y[:6000])
    assert memory <= model.n_remembered_ < memory + 512
    assert model.score(X[6000:], y[6000:]) > 0.95


@pytest.mark.parametrize("code", CODES)
def test_a_code_that_is_left_out_has_no_weight(code):
    model = RefinedGMDLClassifier(codes=[code]).fit(*blobs())
    assert {name for name, weight in model.blend_.items() if weight} == {"prior", code}


def test_no_density_without_its_code():
    with pytest.raises(ValueError, match="No density was learnt"):
        RefinedGMDLClassifier(codes=["pooled"]).fit(*blobs()).density(0, [1])


def test_a_wide_table_takes_memory_in_proportion_to_its_columns():
    X, y = blobs(n_rows=400, n_features=2000, n_classes=4)
    model = RefinedGMDLClassifier().fit(X[:300], y[:300])
    assert model.score(X[300:], y[300:]) == 1
    assert sum(array.nbytes for array in model._model) < 10_000 * 4 * 2000
    with pytest.raises(ValueError, match="limit of 250,000"):
        RefinedGMDLClassifier().fit(X[:300], np.arange(300))
