"""The densities that GMDL learns for one feature, as the rows arrive."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.datasets import load_iris

from occamlab.evaluation.specs import Method
from occamlab.gmdl import GMDLClassifier
from occamlab.report.figure import CATEGORY_STYLES, Figure

FEATURE = 2
ROWS_SEEN = (15, 45, 150)


def draw(methods: Sequence[Method]) -> Iterator[Figure]:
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
    densities = np.array([model.density(FEATURE, values) for model in models])
    top = densities.max()
    for panel, rows, curves in zip(figure.panels, ROWS_SEEN, densities, strict=True):
        for label, style in enumerate(CATEGORY_STYLES):
            panel.plot(values, curves[:, label], color=style.color)
            seen = X[:rows][y[:rows] == label, FEATURE]
            height = np.full_like(seen, -0.04 * top * (label + 1))
            panel.plot(seen, height, **style._asdict(), ls="", ms=3, mew=0, alpha=0.7)
        panel.set(xlabel=iris.feature_names[FEATURE].capitalize(), ylabel="Density")
        panel.set_ylim(-0.16 * top, 1.05 * top)
    yield figure
