"""The rows that each reducer keeps of a generated two-dimensional set."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.datasets import make_moons

from occamlab.evaluation.specs import Method
from occamlab.reduction.base import Reducer
from occamlab.report.figure import CATEGORY_STYLES, RULE, Figure, in_rows

ROWS = 300
FLIPPED_ROWS = 15
COLUMNS = 5


def draw(methods: Sequence[Method]) -> Iterator[Figure]:
    X, y = make_moons(ROWS, noise=0.17, random_state=0)
    y[:FLIPPED_ROWS] = 1 - y[:FLIPPED_ROWS]
    reducers = {one.name: one.recipe(metric="euclidean").build() for one in methods}
    kept = {
        name: reducer.fit(X, y).sample_indices_
        for name, reducer in reducers.items()
        if isinstance(reducer, Reducer)
    }
    titles = [f"{name}: {len(rows)} rows" for name, rows in kept.items()]
    caption = (
        f"Generated data, under no protocol: two half-moons of {ROWS} rows, {FLIPPED_ROWS} of them "
        "mislabelled. Euclidean distance, k = 3. Colours are classes; removed rows are grey."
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
