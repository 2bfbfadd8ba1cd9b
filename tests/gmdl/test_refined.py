import numpy as np
import pytest
from scipy.stats import cauchy, multivariate_t
from sklearn.datasets import load_iris, load_wine

from occamlab import RefinedGMDLClassifier
from occamlab.gmdl.refined.classifier import MOST_FEATURES
from tests.gmdl.tables import blobs

REFRESHED_AT = 256  # And next at 288.


def scatter(rows):
    centred = rows - rows.mean(axis=0)
    return centred.T @ centred


def within_classes(X, y):
    """The pooled scatter, and each column's spread."""
    pooled = sum(scatter(X[y == c]) for c in range(3))
    return pooled, (pooled.diagonal() + X.var(axis=0)) / (len(y) - 3 + 1)


def student_lengths(code, X, y, queries):
    """The definition in batch form, for three classes."""
    early, spread = within_classes(X[:REFRESHED_AT], y[:REFRESHED_AT])
    prior = 10 * np.diag(spread)
    lengths = np.empty((len(queries), 3))
    for c, n in enumerate(np.bincount(y)):
        if code == "prototype":
            shape = (scatter(X[y == c]) + 3 * (early + prior) / (REFRESHED_AT - 3 + 10)) / (n + 2)
        else:
            shape = (within_classes(X, y)[0] + prior) / (len(y) - 3 + 10)
        for r, x in enumerate(queries):
            seen = ~np.isnan(x)
            student = multivariate_t(
                X[y == c].mean(axis=0)[seen], (1 + 1 / n) * shape[np.ix_(seen, seen)], df=5
            )
            nats = student.logpdf(x[seen]) + np.log(spread[seen]).sum() / 2 + np.log(n / len(y))
            lengths[r, c] = -nats / np.log(2)
    return lengths


@pytest.mark.parametrize("n_rows", [REFRESHED_AT, REFRESHED_AT + 30])
@pytest.mark.parametrize("code", ["prototype", "pooled"])
def test_student_codes_equal_scipys(code, n_rows):
    X, y = blobs(n_rows=n_rows, n_features=6)
    queries = np.where(np.random.default_rng(0).random((30, 6)) < 0.25, np.nan, X[:30] + 0.5)
    lengths = RefinedGMDLClassifier(codes=[code]).fit(X, y).description_length(queries)
    np.testing.assert_allclose(lengths, student_lengths(code, X, y, queries), rtol=1e-6)


def test_density_code_mixes_the_densities_with_an_escape():
    X, y = blobs(n_rows=REFRESHED_AT)
    model = RefinedGMDLClassifier(codes=["densities"]).fit(X, y)
    counts, (_, spread), queries = np.bincount(y), within_classes(X, y), 2 * X[:50]
    escape = 0.1 / (counts + 0.1)
    lengths = -np.log2(counts / len(y))
    for i, values in enumerate(queries.T):
        shared = cauchy.pdf(values, X[:, i].mean(), X[:, i].std())[:, None]
        p = (1 - escape) * model.density(i, values) + escape * shared
        lengths = lengths - np.log2(p * np.sqrt(spread[i]))
    np.testing.assert_allclose(model.description_length(queries), lengths, rtol=1e-6)


def test_blend_equals_the_definition():
    X, y = blobs(seed=3, n_rows=60)
    X[:, 0] = y + np.random.default_rng(0).normal(size=60)
    X[:, 1:] -= [X[y == c, 1:].mean(axis=0) for c in y]  # So that labels are not free.
    model = RefinedGMDLClassifier().fit(X[:32], y[:32])
    singles = [RefinedGMDLClassifier(codes=[code]).fit(X[:32], y[:32]) for code in model.blend_]
    blends, spent = model._model.blends, model._model.blend_lengths.copy()
    for n in range(32, 60):
        odds = 2 ** -(blends @ [single.description_length(X[[n]])[0] for single in singles])
        p = (n * odds[:, y[n]] / odds.sum(axis=1) + 1 / 3) / (n + 1)
        spent = spent * n / (n + 1) - np.log2(p)
        for learner in (model, *singles):
            learner.partial_fit(X[[n]], y[[n]])
    blend = np.average(blends, axis=0, weights=2**-spent)
    np.testing.assert_allclose(list(model.blend_.values()), blend)
    mixed = np.tensordot(blend, [single.description_length(X) for single in singles], 1)
    np.testing.assert_allclose(model.description_length(X), mixed)


def test_blend_finds_the_code_that_suits_the_data():
    rng = np.random.default_rng(0)
    y, noise = rng.integers(2, size=1500), rng.normal(size=(1500, 2))
    opposite_correlations = np.column_stack([noise[:, 0], (2 * y - 1) * noise[:, 0] + noise[:, 1]])
    two_modes = rng.choice([-0.95, 0.95], noise.shape) + 0.3 * noise
    same_moments = np.where(y[:, None] == 0, noise, two_modes)
    assert RefinedGMDLClassifier().fit(opposite_correlations, y).blend_["prototype"] > 0.6
    assert RefinedGMDLClassifier().fit(same_moments, y).blend_["densities"] > 0.6


def test_feedback_leaves_the_blend_alone():
    X, y = blobs()
    model = RefinedGMDLClassifier().fit(X[:50], y[:50])
    before = model.blend_
    assert model.partial_fit(X[50:], y[50:], predicted=y[50:]).blend_ == before


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_units_and_origins_do_not_matter(seed, discrete):
    X, y = blobs(seed, n_rows=300, n_features=5, gaps=0.05)
    X = np.round(X / 2) if discrete else X
    moved = (X + np.array([100, -3.7, 0, 0.1, 12])) * [1e-300, -0.01, 1e300, 7, 1e12]
    lengths = [RefinedGMDLClassifier().fit(T, y).description_length(T) for T in (X, moved)]
    np.testing.assert_allclose(*lengths, rtol=1e-6)


def test_constant_and_empty_columns_change_nothing():
    X, y = blobs()
    padded = np.column_stack([np.full(len(y), 0.1), X, np.full(len(y), np.nan)])
    model = RefinedGMDLClassifier().fit(padded, y)
    padded[:, [0, -1]] = 9
    plain = RefinedGMDLClassifier().fit(X, y)
    np.testing.assert_allclose(model.description_length(padded), plain.description_length(X))


def test_a_column_counts_as_soon_as_it_varies():
    X = np.column_stack([np.random.default_rng(0).normal(size=280), np.arange(280) >= 270])
    y = X[:, 1].astype(int)
    assert RefinedGMDLClassifier().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("size", [1e3, 1e9, -1e300])
@pytest.mark.parametrize("where", ["first row", "one late row", "scattered"])
def test_outliers_in_training_do_no_harm(where, size):
    X, y = blobs(n_rows=900)
    spoilt = X[:300].copy()
    scattered = np.random.default_rng(0).random(spoilt.shape) < 0.03
    spoilt[{"first row": 0, "one late row": 200, "scattered": scattered}[where]] = size
    clean, dirty = (RefinedGMDLClassifier().fit(T, y[:300]) for T in (X[:300], spoilt))
    assert (clean.predict(X[300:]) == dirty.predict(X[300:])).mean() > 0.98


def test_an_outlier_in_a_query_is_a_missing_value():
    X, y = blobs()
    model = RefinedGMDLClassifier().fit(X, y)
    wild, missing = (np.column_stack([X[:, :3], np.full(len(y), x)]) for x in (1e6, np.nan))
    np.testing.assert_array_equal(model.description_length(wild), model.description_length(missing))


@pytest.mark.parametrize(("n_rows", "distance"), [(1, 100), (20, 1e6)])
def test_a_distant_class_is_no_outlier(n_rows, distance):
    X, y = blobs()
    X, y = np.vstack([X, X[:n_rows] + distance]), np.append(y, [3] * n_rows)
    assert ((RefinedGMDLClassifier().fit(X, y).predict(X) == 3) == (y == 3)).all()


def test_one_row_a_class_is_enough():
    X, y = blobs(n_rows=5, n_classes=5)
    assert RefinedGMDLClassifier().fit(X, y).score(X + 0.01, y) == 1


def test_gaps_do_not_favour_the_class_that_has_them():
    X, y = blobs(n_rows=1200)
    training = X[:600].copy()
    training[y[:600] == 1, 0] = np.nan
    training[(y[:600] == 2) & (np.arange(600) % 4 > 0), 1] = np.nan
    without_them = RefinedGMDLClassifier().fit(X[:600, 2:], y[:600]).score(X[600:, 2:], y[600:])
    assert RefinedGMDLClassifier().fit(training, y[:600]).score(X[600:], y[600:]) >= without_them


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_learns_raw_rows_sorted_by_class(load):
    X, y = load(return_X_y=True)
    assert RefinedGMDLClassifier().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.95


def test_a_code_that_is_left_out_has_no_share():
    model = RefinedGMDLClassifier(codes=["prototype", "pooled"]).fit(*blobs())
    assert model.blend_["densities"] == 0
    with pytest.raises(ValueError, match="No density was learnt"):
        model.density(0, [1])


def test_too_many_features_are_refused():
    with pytest.raises(ValueError, match=f"the limit is {MOST_FEATURES}"):
        RefinedGMDLClassifier().fit(np.zeros((2, MOST_FEATURES + 1)), [0, 1])
