"""Drawings of how each study's methods work, from its papers' methods."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.datasets import load_iris, make_moons

from occamlab.evaluation.specs import Method
from occamlab.gmdl import GMDLClassifier
from occamlab.reduction.base import Reducer
from occamlab.report.figure import CATEGORY_STYLES, RULE, Figure, in_rows

MOON_ROWS = 300
FLIPPED_ROWS = 15
COLUMNS = 5
FEATURE = 2
ROWS_SEEN = (15, 45, 150)


def kept_rows(methods: Sequence[Method]) -> Iterator[Figure]:
    X, y = make_moons(MOON_ROWS, noise=0.17, random_state=0)
    y[:FLIPPED_ROWS] = 1 - y[:FLIPPED_ROWS]
    reducers = {one.name: one.recipe(metric="euclidean").build() for one in methods}
    kept = {
        name: reducer.fit(X, y).sample_indices_
        for name, reducer in reducers.items()
        if isinstance(reducer, Reducer)
    }
    titles = [f"{name}: {len(rows)} rows" for name, rows in kept.items()]
    caption = (
        f"Generated data, under no protocol: two half-moons of {MOON_ROWS} rows, {FLIPPED_ROWS} of "
        "them mislabelled. Euclidean distance, k = 3. Colours are classes; removed rows are grey."
    )
    figure = Figure(
        "kept-rows",
        "The rows that each reducer keeps",
        [caption],
        in_rows(titles or [""], COLUMNS),
        height=1.3,
        left=0,
        below=0.1,
    )
    for panel, rows in zip(figure.panels, kept.values(), strict=False):
        panel.set_axis_off()
        panel.plot(*np.delete(X, rows, axis=0).T, ".", color=RULE, ms=3)
        for label, style in enumerate(CATEGORY_STYLES[:2]):
            panel.plot(*X[rows][y[rows] == label].T, **style._asdict(), ls="", ms=3, mew=0)
    yield figure


def densities(methods: Sequence[Method]) -> Iterator[Figure]:
    iris = load_iris()
    order = np.random.default_rng(0).permutation(len(iris.target))
    X, y = iris.data[order], iris.target[order]
    values = np.linspace(0, 8, 400)
    caption = (
        "GMDL with its defaults on scikit-learn's iris, shuffled, under no protocol. Each class "
        "has a mixture of Gaussians for each feature, and a value costs the fewest bits under the "
        "class whose density is highest there. The marks below the curves are the rows seen. "
        "GMDL adds noise to a class's second value, which shows early on."
    )
    figure = Figure(
        "densities",
        "The densities that GMDL learns for a feature",
        [caption],
        [[f"after {rows} rows" for rows in ROWS_SEEN]],
        height=2.2,
        legend=dict(zip(iris.target_names, CATEGORY_STYLES, strict=True)),
    )
    models = (GMDLClassifier(scale=False).fit(X[:rows], y[:rows]) for rows in ROWS_SEEN)
    heights = np.array([model.density(FEATURE, values) for model in models])
    top = heights.max()
    for panel, rows, curves in zip(figure.panels, ROWS_SEEN, heights, strict=True):
        for label, style in enumerate(CATEGORY_STYLES):
            panel.plot(values, curves[:, label], color=style.color)
            seen = X[:rows][y[:rows] == label, FEATURE]
            height = np.full_like(seen, -0.04 * top * (label + 1))
            panel.plot(seen, height, **style._asdict(), ls="", ms=3, mew=0, alpha=0.7)
        panel.set(xlabel=iris.feature_names[FEATURE].capitalize(), ylabel="Density")
        panel.set_ylim(-0.16 * top, 1.05 * top)
    yield figure
