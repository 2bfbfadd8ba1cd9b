"""The reduction study's charts: accuracy against storage, times, and the distances compared."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from occamlab.analysis.figures.bars import bar_sheet
from occamlab.analysis.figures.labels import label_points
from occamlab.analysis.figures.sheet import Sheet, shortened, text_width
from occamlab.analysis.figures.style import CATEGORY_STYLES, RULE, Style
from occamlab.analysis.grid import Grid
from occamlab.analysis.measures import ACCURACY, REDUCTION_TIME, STORAGE, Measure
from occamlab.analysis.recommendation import front
from occamlab.analysis.results import DISTANCE_NAMES, Condition
from occamlab.analysis.views import View
from occamlab.analysis.wording import counted


def accuracy_against_storage(view: View, styles: Mapping[str, Style]) -> Sheet | None:
    accuracy, storage = _grids(view, ACCURACY), _grids(view, STORAGE)
    if not accuracy:
        return None
    where = f" on {shortened(view.study.label(view.datasets[0]), 4)}" * (len(view.datasets) == 1)
    sheet = Sheet(
        f"Accuracy against storage{where}",
        [*view.notes(), "Up and to the left is better. Grey steps mark each panel's front."],
        [_titles(accuracy)],
        height=3.3,
    )
    points = [
        {name: (storage[condition].means()[name], mean) for name, mean in grid.means().items()}
        for condition, grid in accuracy.items()
    ]
    everything = np.array([point for named in points for point in named.values()])
    (least, lowest), (most, highest) = everything.min(axis=0), everything.max(axis=0)
    room = max(0.12 * (highest - lowest), 0.5)
    for panel, named in zip(sheet.panels, points, strict=True):
        _log_x(panel, least / 2, most * 1.5)
        panel.set(xlabel=str(STORAGE), ylabel=str(ACCURACY), ylim=(lowest - room, highest + room))
        steps = np.array([named[name] for name in front(named)])
        panel.step(*steps.T, where="post", color=RULE, lw=2.5, zorder=0)
        for name, point in named.items():
            panel.plot(*point, **styles[name]._asdict(), ms=6, mec="white", mew=0.4, zorder=3)
        names = list(map(shortened, named))
        label_points(panel, sheet.panel_size, np.array(list(named.values())), names)
    return sheet


def times(view: View, styles: Mapping[str, Style]) -> Sheet | None:
    """Slide 18, for each distance."""
    grids = _grids(view, REDUCTION_TIME)
    if not grids:
        return None
    return bar_sheet(
        "Mean time of one reduction, in milliseconds",
        [*view.notes(), "Processor time on one thread."],
        [_titles(grids)],
        [{name: 1000 * mean for name, mean in grid.means().items()} for grid in grids.values()],
        styles,
    )


def distances(view: View, styles: Mapping[str, Style]) -> Sheet | None:
    """Slides 19 and 20."""
    grids = {measure: view.distance_grid(measure).complete() for measure in (ACCURACY, STORAGE)}
    grids = {
        measure: grid for measure, grid in grids.items() if len(grid.names) > 1 and grid.datasets
    }
    if not grids:
        return None
    legend = dict(zip(DISTANCE_NAMES.values(), CATEGORY_STYLES, strict=True))
    labels = {name: shortened(view.study.label(name), 1.8) for name in view.datasets}
    sheet = Sheet(
        "The distances compared",
        [*view.notes(), "Storage leaves out kNN, which keeps every row."],
        [[f"mean of {counted(len(view.averaged_methods(one)), 'method')}" for one in grids]],
        height=0.3 + 0.27 * max(len(grid.datasets) for grid in grids.values()),
        left=max(map(text_width, labels.values())) + 0.1,
        legend={name: legend[name] for name in next(iter(grids.values())).names},
    )
    for panel, (measure, grid) in zip(sheet.panels, grids.items(), strict=True):
        rows = np.arange(len(grid.datasets))
        for shift, name in zip(np.linspace(-0.2, 0.2, len(grid.names)), grid.names, strict=True):
            panel.plot(grid[name], rows + shift, **legend[name]._asdict(), ls="", ms=5)
        panel.set_yticks(rows, [labels[name] for name in grid.datasets])
        panel.set(xlabel=str(measure), ylim=(len(rows) - 0.4, -0.6))
        panel.grid(axis="y")
    return sheet


def _grids(view: View, measure: Measure) -> dict[Condition, Grid]:
    grids = {condition: view.grid(condition, measure).complete() for condition in view.conditions}
    return {condition: grid for condition, grid in grids.items() if grid.datasets}


def _titles(grids: Mapping[Condition, Grid]) -> list[str]:
    return [f"{one}, {counted(len(grid.datasets), 'dataset')}" for one, grid in grids.items()]


def _log_x(panel: Axes, low: float, high: float) -> None:
    """A logarithmic x axis with plain numbers."""
    panel.set(xscale="log", xlim=(low, high))
    panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 100 else (1,)))
    panel.xaxis.set_minor_locator(NullLocator())
    panel.xaxis.set_major_formatter("{x:g}")
