"""Learning curves of the incremental scenarios."""

from collections.abc import Mapping

import numpy as np

from occamlab.analysis.figures.sheet import Sheet
from occamlab.analysis.figures.style import Style
from occamlab.analysis.grid import Grid, method_grid
from occamlab.analysis.measures import MACRO_F
from occamlab.analysis.results import FEEDBACK, SCALINGS, Condition, Key
from occamlab.analysis.views import View

PERCENTS = np.linspace(5, 100, 20)


def learning_curves(view: View, styles: Mapping[str, Style]) -> Sheet | None:
    methods = list(view.study.methods["incremental"])
    rows = [[Condition("", scenario, scaling) for scenario in FEEDBACK] for scaling in SCALINGS]
    grids = {
        condition: method_grid(view.results, condition, MACRO_F, view.datasets, methods).complete()
        for row in rows
        for condition in row
    }
    curves = [_mean_curves(view, condition, grid) for condition, grid in grids.items()]
    everything = np.array([curve for named in curves for curve in named.values()])
    if not everything.size:
        return None
    sheet = Sheet(
        "Learning curves",
        [*view.notes(grids), "The macro-F of all predictions so far, averaged over n datasets."],
        [[f"{one} (n = {len(grids[one].datasets)})" for one in row] for row in rows],
        height=1.7,
        legend={name: styles[name] for name in methods if any(name in named for named in curves)},
    )
    for panel, named in zip(sheet.panels, curves, strict=True):
        for method, curve in named.items():
            panel.plot(
                PERCENTS, curve, **styles[method]._asdict(), markevery=(3, 4), ms=4.5, lw=1.3
            )
        panel.set(xlabel="Stream seen (%)", xlim=(0, 103), xticks=[0, 50, 100])
        panel.set(ylabel=str(MACRO_F), ylim=(everything.min() - 0.02, everything.max() + 0.02))
        panel.locator_params(axis="y", nbins=5)
        panel.grid(axis="y")
    return sheet


def _mean_curves(view: View, condition: Condition, grid: Grid) -> dict[str, np.ndarray]:
    def curve(dataset: str, method: str) -> np.ndarray:
        # A very short stream has fewer stretches than the others.
        points = view.results[Key(condition, dataset, method)].curve
        return np.interp(PERCENTS, np.linspace(0, 100, len(points) + 1)[1:], points)

    return {
        method: np.mean([curve(dataset, method) for dataset in grid.datasets], axis=0)
        for method in grid.names
        if grid.datasets
    }
