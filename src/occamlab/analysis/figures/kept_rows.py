"""The rows that each reducer keeps of a generated two-dimensional set."""

from pathlib import Path

import numpy as np
from sklearn.datasets import make_moons

from occamlab.analysis.figures.sheet import Sheet
from occamlab.analysis.figures.style import CATEGORY_STYLES, RULE
from occamlab.experiments.methods import Method
from occamlab.planning.selection import Entry

ROWS = 300
FLIPPED_ROWS = 15
COLUMNS = 5


def write_kept_rows(methods: dict[str, Entry], stem: Path) -> None:
    X, y = make_moons(ROWS, noise=0.17, random_state=0)
    y[:FLIPPED_ROWS] = 1 - y[:FLIPPED_ROWS]
    kept = {
        name: Method.from_entry(entry).build(seed=0, metric="euclidean").fit(X, y).sample_indices_
        for name, entry in methods.items()
    }
    titles = [f"{name}: {len(rows)} rows" for name, rows in kept.items()]
    caption = (
        f"Generated data, under no protocol: two half-moons of {ROWS} rows, {FLIPPED_ROWS} of them "
        "mislabelled. Euclidean distance, k = 3. Colours are classes; removed rows are grey."
    )
    sheet = Sheet(
        "The rows that each reducer keeps",
        [caption],
        [titles[start : start + COLUMNS] for start in range(0, len(titles), COLUMNS)],
        height=1.3,
        left=0,
        below=0.1,
    )
    for panel, rows in zip(sheet.panels, kept.values(), strict=True):
        panel.set_axis_off()
        panel.plot(*np.delete(X, rows, axis=0).T, ".", color=RULE, ms=3)
        for label, style in enumerate(CATEGORY_STYLES[:2]):
            panel.plot(*X[rows][y[rows] == label].T, **style._asdict(), ls="", ms=3, mew=0)
    sheet.save(stem)
