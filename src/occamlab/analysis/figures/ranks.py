"""Mean-rank plots and critical-difference diagrams, a panel for each comparison."""

import math
from collections.abc import Mapping
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from occamlab.analysis.comparison import Comparison
from occamlab.analysis.figures.bars import bar_sheet
from occamlab.analysis.figures.sheet import LINE, Sheet, shortened, text_width
from occamlab.analysis.figures.style import INK, Style
from occamlab.analysis.significance import ALPHA, FEWEST_DATASETS
from occamlab.analysis.views import View

GAP, NUMBER_WIDTH = 0.06, 0.22  # in inches
BAR_LINES = 0.4  # the share of a line that a group's bar takes


def mean_ranks(view: View, styles: Mapping[str, Style]) -> Sheet | None:
    """As on slides 71 to 80."""
    comparisons = view.comparisons.values()
    if not comparisons:
        return None
    return bar_sheet(
        "Mean rank over the datasets (1 is the best)",
        [*view.notes(), "n is the number of datasets."],
        _panel_titles(view),
        [comparison.mean_ranks for comparison in comparisons],
        styles,
    )


def critical_differences(view: View, styles: Mapping[str, Style]) -> Sheet | None:
    comparisons = view.comparisons.values()
    if not comparisons:
        return None
    depth = max(map(_depth, comparisons))
    caption = [
        "Mean ranks, the best on the left; n is the number of datasets. A black bar joins methods "
        f"that lie within Nemenyi's critical difference (CD) at the {ALPHA} level."
    ]
    if not all(one.can_conclude for one in comparisons):
        caption.append(f"Under {FEWEST_DATASETS} datasets are too few for a conclusion.")
    sheet = Sheet(
        "Critical-difference diagrams",
        [*view.notes(), *caption],
        _panel_titles(view),
        height=LINE * (depth + 2.6),
        left=0,
        below=0.15,
    )
    for panel, comparison in zip(sheet.panels, comparisons, strict=True):
        _diagram(panel, sheet.panel_size[0], comparison, styles)
        panel.set_ylim(depth, -2.6)
    return sheet


def _panel_titles(view: View) -> list[list[str]]:
    """A row for each distance; in the GMDL study, for offline and for each scaling."""
    rows = groupby(
        view.comparisons.items(),
        lambda item: (item[0][0].experiment, item[0][0].distance, item[0][0].scaling),
    )
    return [[f"{one.title} (n = {one.n_datasets})" for _, one in row] for _, row in rows]


def _depth(comparison: Comparison) -> float:
    """In lines below the axis: the groups' bars, then half of the names."""
    return BAR_LINES * len(comparison.groups) + (len(comparison.mean_ranks) + 1) // 2 + 0.5


def _diagram(
    panel: Axes, width: float, comparison: Comparison, styles: Mapping[str, Style]
) -> None:
    """Drawn with x in inches, and y in lines below the axis of ranks."""
    ranks, count = comparison.mean_ranks, len(comparison.mean_ranks)
    names = list(ranks)
    better, worse = names[: (count + 1) // 2], names[(count + 1) // 2 :][::-1]
    left, right = (
        max(text_width(shortened(name)) for name in side) + 2 * GAP for side in (better, worse)
    )
    scale = np.linspace(left, width - right, count)
    x = dict(zip(names, np.interp(list(ranks.values()), range(1, count + 1), scale), strict=True))
    panel.set_axis_off()
    panel.set_xlim(0, width)
    _rank_axis(panel, scale, comparison.critical_difference)

    elbows, top = [], BAR_LINES * len(comparison.groups) + 0.9
    for side, edge, align in ((better, left - GAP, "right"), (worse, scale[-1] + GAP, "left")):
        for row, name in enumerate(side):
            elbows.append([(x[name], 0), (x[name], top + row), (edge, top + row)])
            panel.text(edge, top + row, f" {shortened(name)} ", ha=align, va="center_baseline")
    colors = [styles[name].color for name in (*better, *worse)]
    panel.add_collection(LineCollection(elbows, colors=colors, lw=1.2))
    for row, (first, *_, last) in enumerate(comparison.groups, start=1):
        panel.plot([x[first], x[last]], [BAR_LINES * row] * 2, color=INK, lw=2.2)


def _rank_axis(panel: Axes, scale: np.ndarray, critical_difference: float) -> None:
    """``scale`` places each whole rank. Above it stands the critical difference."""
    step = scale[1] - scale[0]
    for index in range(0, len(scale), math.ceil(NUMBER_WIDTH / step)):
        panel.text(scale[index], -0.45, str(index + 1), ha="center", size=8)
    reach = min(scale[0] + step * critical_difference, scale[-1])
    panel.text(scale[0], -1.85, f"CD = {critical_difference:.2f}", size=8)
    panel.hlines([0, -1.5], scale[0], [scale[-1], reach], color=INK, lw=0.8)
    panel.vlines(scale, 0, -0.25, color=INK, lw=0.8)
    panel.vlines([scale[0], reach], -1.65, -1.35, color=INK, lw=0.8)
