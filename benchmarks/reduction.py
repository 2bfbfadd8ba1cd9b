"""The reducers beside imbalanced-learn's, and beside scikit-learn's neighbour search."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from imblearn import under_sampling
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.preprocessing import minmax_scale

from benchmarks.data import load
from benchmarks.harness import Case, Race
from occamlab import reduction

METHODS = "CNN RNN ENN RENN AllKNN IB2 IB3 DEL DROP1 DROP2 DROP3 DROP4 DROP5".split()  # noqa: SIM905
METRICS = ("euclidean", "adaptive", "hvdm")
MAJORITY = {"kind_sel": "mode", "sampling_strategy": "all"}
IMBALANCED_LEARN = {
    "ENN": partial(under_sampling.EditedNearestNeighbours, **MAJORITY),
    "RENN": partial(under_sampling.RepeatedEditedNearestNeighbours, **MAJORITY),
    "AllKNN": partial(under_sampling.AllKNN, allow_minority=True, **MAJORITY),
    "CNN": partial(under_sampling.CondensedNearestNeighbour, n_neighbors=1, random_state=0),
}
YARDSTICK = "scikit-learn 4-NN of all rows"
CNN_ROWS = 5_000
WARM_UP_ROWS = 2_000


def read(name, mirror):
    """A frame with its missing values and nominal columns, and integer labels."""
    features, labels = load(name, mirror)
    return features, np.unique(labels, return_inverse=True)[1]


def generated(n_rows):
    """Three overlapping classes, 14 numeric and 6 nominal columns, 3% of the values missing."""
    generator = np.random.default_rng(0)
    y = generator.integers(3, size=n_rows)
    X = generator.normal(generator.normal(scale=0.5, size=(3, 20))[y])
    X[:, 14:] = np.clip(np.round(X[:, 14:] * 1.5), -3, 3)
    X[generator.random(X.shape) < 0.03] = np.nan
    return pd.DataFrame(X).astype(dict.fromkeys(range(14, 20), "category")), y


def one_hot(features, form="array"):
    """What the peers can read."""
    table = pd.get_dummies(features).astype(float).fillna(0).rename(columns=str)
    return table if form == "DataFrame" else np.ascontiguousarray(table)


def reducing(method, X, y, **parameters):
    """Our side of a race, with its compiled code loaded."""
    warnings.simplefilter("ignore", reduction.ReductionWarning)
    make = partial(getattr(reduction, method), **parameters)
    make().fit(X[:: len(y) // WARM_UP_ROWS + 1], y[:: len(y) // WARM_UP_ROWS + 1])
    return lambda n_jobs: make(n_jobs=n_jobs).fit_resample(X, y)


def against_imbalanced_learn(method, name, form, mirror):
    features, y = read(name, mirror)
    X = one_hot(features, form)
    peer = partial(IMBALANCED_LEARN[method]().fit_resample, X, y)
    return Race(reducing(method, X, y, metric="euclidean"), peer)


def condensing(mirror):
    features, y = read("adult", mirror)
    X, y = minmax_scale(one_hot(features)[:CNN_ROWS]), y[:CNN_ROWS]
    peer = partial(IMBALANCED_LEARN["CNN"]().fit_resample, X, y)
    return Race(reducing("CNN", X, y, metric="euclidean", n_neighbors=1), peer, threaded=False)


def against_yardstick(method, metric, name, mirror, **parameters):
    features, y = read(name, mirror)

    def all_against_all():
        NearestNeighbors(n_neighbors=4).fit(X).kneighbors(X)

    X = one_hot(features)
    return Race(reducing(method, features, y, metric=metric, **parameters), all_against_all)


def predicting(metric, name, form, n_rows, mirror):
    """On arrays both sides get one-hot rows; on frames ours gets the table as it is."""
    features, y = read(name, mirror)
    theirs = one_hot(features, form)
    X = features if form == "DataFrame" else theirs
    ours = {
        n_jobs: reduction.ReducedKNNClassifier(reduction.DROP3(metric=metric, n_jobs=n_jobs)).fit(
            X, y
        )
        for n_jobs in (1, -1)
    }
    kept = ours[1].reducer_.sample_indices_
    peer = KNeighborsClassifier(3).fit(theirs.take(kept, axis=0), y[kept])
    queries = X[:n_rows]
    ours[1].predict(queries)
    return Race(
        lambda n_jobs: ours[n_jobs].predict(queries),
        partial(peer.predict, theirs[:n_rows]),
        threaded=n_rows is None,
    )


def growth(n_rows, _mirror):
    return Race(reducing("DROP3", *generated(n_rows)))


def all_of_covertype(mirror):
    return Race(reducing("DROP3", *read("covertype-54", mirror)))


def yardstick_case(method, metric, name, **parameters):
    prepare = partial(against_yardstick, method, metric, name, **parameters)
    work = f"{method}, {metric}" + "".join(
        f", {key} = {value}" for key, value in parameters.items()
    )
    return Case(work, name, YARDSTICK, prepare, shares_peer=True)


CASES = [
    *(
        Case(
            f"{method}, euclidean, {form}",
            name,
            "imbalanced-learn",
            partial(against_imbalanced_learn, method, name, form),
        )
        for method, name, form in [
            ("ENN", "iris", "array"),
            ("ENN", "iris", "DataFrame"),
            ("ENN", "wine-white", "DataFrame"),
            ("AllKNN", "letter", "array"),
            ("AllKNN", "skin", "array"),
            ("RENN", "skin", "array"),
        ]
    ),
    Case("CNN, k = 1", f"adult, {CNN_ROWS:,} one-hot rows", "imbalanced-learn", condensing),
    *(
        yardstick_case(method, metric, name)
        for name in ("letter", "adult")
        for metric in METRICS
        for method in METHODS
    ),
    *(yardstick_case(method, "hvdm", "letter", n_neighbors=100) for method in ("ENN", "DROP3")),
    *(
        yardstick_case("DROP3", "hvdm", name)
        for name in ("iris", "crx", "hill-valley", "wine-white")
    ),
    *(
        Case(
            f"ReducedKNNClassifier predict, {metric}, {amount}, {form}",
            name,
            "scikit-learn k-NN on the same rows",
            partial(predicting, metric, name, form, n_rows),
        )
        for metric, name, form in [
            ("hvdm", "iris", "array"),
            ("hvdm", "iris", "DataFrame"),
            ("euclidean", "letter", "array"),
            ("hvdm", "adult", "DataFrame"),
            ("hvdm", "skin", "array"),
        ]
        for amount, n_rows in [("all rows", None), ("one row", 1)]
    ),
    *(
        Case("DROP3, hvdm", f"generated, {n:,} × 20 mixed", "", partial(growth, n), long=n > 20_000)
        for n in (20_000, 200_000)
    ),
    Case("DROP3, hvdm", "covertype, 581,012 × 54", "", all_of_covertype, long=True),
]
