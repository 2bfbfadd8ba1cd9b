"""The GMDL classifiers beside river's and scikit-learn's Gaussian classifiers."""

from functools import partial

import numpy as np
import pandas as pd
from river.naive_bayes import GaussianNB as RiverNB
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import scale

from benchmarks.data import load
from benchmarks.harness import Case, Race
from occamlab import GMDLClassifier, RefinedGMDLClassifier

PREDICTED_ROWS = 2_000  # river takes seconds over more.
STREAMED_ROWS = 300


def shuffled_and_standardised(name, mirror):
    features, labels = load(name, mirror)
    order = np.random.default_rng(0).permutation(len(labels))
    X = scale(pd.get_dummies(features).to_numpy(float))
    return np.ascontiguousarray(X[order]), np.unique(labels, return_inverse=True)[1][order]


def warm(race):
    race.ours(1)
    return race


def as_given(X, form):
    return pd.DataFrame(X).add_prefix("x") if form == "DataFrame" else X


def as_dicts(X):
    return [dict(enumerate(row)) for row in X.tolist()]


def river_fit(rows, labels):
    model = RiverNB()
    for row, label in zip(rows, labels, strict=True):
        model.learn_one(row, label)
    return model


def fit(name, form, mirror):
    X, y = shuffled_and_standardised(name, mirror)
    table, peer = as_given(X, form), partial(river_fit, as_dicts(X), y.tolist())
    return warm(Race(lambda n_jobs: GMDLClassifier(n_jobs=n_jobs).fit(table, y), peer))


def predict(name, form, mirror):
    X, y = shuffled_and_standardised(name, mirror)
    rows, table = as_dicts(X[:PREDICTED_ROWS]), as_given(X[:PREDICTED_ROWS], form)
    ours, river = GMDLClassifier().fit(as_given(X, form), y), river_fit(rows, y[: len(rows)])

    def run(n_jobs):
        ours.n_jobs = n_jobs
        return ours.predict(table)

    return warm(Race(run, lambda: [river.predict_one(row) for row in rows]))


def stream(classifier, name, form, mirror):
    X, y = shuffled_and_standardised(name, mirror)
    steps = [(as_given(X[[i]], form), y[[i]]) for i in range(min(STREAMED_ROWS, len(y)))]
    ours, peer = (make().fit(as_given(X, form), y) for make in (classifier, GaussianNB))

    def run_ours(_):
        for row, label in steps:
            ours.partial_fit(row, label, predicted=ours.predict(row))

    def run_peer():
        for row, label in steps:
            peer.predict(row)
            peer.partial_fit(row, label)

    return warm(Race(run_ours, run_peer, threaded=False))


def refined_fit(name, mirror):
    X, y = shuffled_and_standardised(name, mirror)
    peer = partial(RandomForestClassifier().fit, X, y)
    return warm(Race(lambda _: RefinedGMDLClassifier().fit(X, y), peer, threaded=False))


def refined_predict(name, mirror):
    X, y = shuffled_and_standardised(name, mirror)
    ours = RefinedGMDLClassifier().fit(X, y)
    peer = partial(RandomForestClassifier().fit(X, y).predict, X)
    return warm(Race(lambda n_jobs: ours.set_params(n_jobs=n_jobs).predict(X), peer))


def growth(classifier, n_rows, _mirror):
    """The rows come in blocks, so that the peak memory is the model's and not the table's."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=20_000)
    X = rng.lognormal(sigma=0.5, size=(len(y), 18)) + 0.3 * y[:, None]
    classifier().fit(X[:100], y[:100])

    def run(_):
        model = classifier()
        for _ in range(n_rows // len(y)):
            model.partial_fit(X, y)

    return Race(run, threaded=False)


CLASSIFIERS = {"GMDL": GMDLClassifier, "Refined GMDL": RefinedGMDLClassifier}
CASES = [
    *(
        Case(f"GMDL fit, {form}", name, "river learn_one", partial(fit, name, form))
        for name, form in [
            *[(name, "array") for name in ("wine-white", "letter", "skin", "adult")],
            *[(name, "DataFrame") for name in ("iris", "letter")],
        ]
    ),
    *(
        Case(
            f"GMDL predict up to {PREDICTED_ROWS:,} rows, {form}",
            name,
            "river predict_one",
            partial(predict, name, form),
        )
        for name, form in [("iris", "DataFrame"), ("letter", "array"), ("skin", "array")]
    ),
    *(
        Case(
            f"{label} predict and partial_fit, up to {STREAMED_ROWS} single rows, {form}",
            name,
            "scikit-learn GaussianNB",
            partial(stream, CLASSIFIERS[label], name, form),
        )
        for label, name, form in [
            ("GMDL", "iris", "DataFrame"),
            ("GMDL", "letter", "array"),
            ("GMDL", "adult", "array"),
            ("Refined GMDL", "adult", "array"),
        ]
    ),
    Case("Refined GMDL fit", "letter", "random forest", partial(refined_fit, "letter")),
    Case("Refined GMDL predict", "letter", "random forest", partial(refined_predict, "letter")),
    *(
        Case(f"{label} partial_fit", f"generated, {n:,} × 18", "", partial(growth, classifier, n))
        for label, classifier in CLASSIFIERS.items()
        for n in (20_000, 200_000)
    ),
]
