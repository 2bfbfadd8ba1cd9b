"""Mean-rank plots and critical-difference diagrams."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from occamlab.report.plots.bars import bars
from occamlab.report.plots.figure import LINE, WIDEST_LABEL, Figure, in_rows, shortened, text_width
from occamlab.report.plots.style import INK, Style
from occamlab.report.ranking import Ranking
from occamlab.report.statistics import ALPHA, FEWEST_DATASETS
from occamlab.report.view import View
from occamlab.report.wording import slug

SPACE, NUMBER_WIDTH = 0.06, 0.22  # in inches
MOST_SIDE_BY_SIDE = 16  # methods; with more, a diagram needs the whole width
BAR_LINES = 0.4  # the share of a line that a group's bar takes


def mean_ranks(view: View, styles: Mapping[str, Style]) -> Iterator[Figure]:
    if rankings := list(view.rankings.values()):
        yield bars(
            "mean-ranks",
            "Mean rank over the datasets (1 is the best)",
            [*view.labels, "n is the number of datasets."],
            in_rows(_titles(rankings), 3),
            [ranking.mean_ranks.to_dict() for ranking in rankings],
            styles,
        )


def critical_differences(
    view: View, styles: Mapping[str, Style], *, single: bool = False
) -> Iterator[Figure]:
    """A diagram for each ranking: in one figure or, if ``single``, each in its own."""
    if single:
        for (condition, _), ranking in view.rankings.items():
            name = slug(f"critical-difference {ranking.title}")
            yield _diagrams(name, view.by_condition[condition], [ranking], styles, True)
    elif view.rankings:
        yield _diagrams("critical-differences", view, list(view.rankings.values()), styles, False)


def _diagrams(
    name: str, view: View, rankings: Sequence[Ranking], styles: Mapping[str, Style], single: bool
) -> Figure:
    depth = max(map(_depth, rankings))
    caption = [
        "Mean ranks, the best on the left; n is the number of datasets. A black bar joins methods "
        f"that lie within Nemenyi's critical difference (CD) at the {ALPHA} level."
    ]
    if not all(one.can_conclude for one in rankings):
        caption.append(f"Under {FEWEST_DATASETS} datasets are too few for a conclusion.")
    figure = Figure(
        name,
        "Critical-difference diagram" + "s" * (len(rankings) > 1),
        [*view.labels, *caption],
        in_rows(_titles(rankings), 2 if len(view.methods) <= MOST_SIDE_BY_SIDE else 1),
        height=LINE * (depth + 2.6),
        left=0,
        below=0.15,
        single=single,
    )
    for panel, ranking in zip(figure.panels, rankings, strict=True):
        _diagram(panel, figure.panel_size[0], ranking, styles)
        panel.set_ylim(depth, -2.6)
    return figure


def _titles(rankings: Sequence[Ranking]) -> list[str]:
    return [f"{one.title} (n = {len(one.values)})" for one in rankings]


def _depth(ranking: Ranking) -> float:
    """In lines below the axis: the groups' bars, then half of the names."""
    return BAR_LINES * len(ranking.groups) + (len(ranking.mean_ranks) + 1) // 2 + 0.5


def _diagram(panel: Axes, width: float, ranking: Ranking, styles: Mapping[str, Style]) -> None:
    """Drawn with x in inches, and y in lines below the axis of ranks."""
    ranks, count = ranking.mean_ranks.to_dict(), len(ranking.mean_ranks)
    names = list(ranks)
    better, worse = names[: (count + 1) // 2], names[(count + 1) // 2 :][::-1]
    widest = min(WIDEST_LABEL, width / 5)
    labels = {name: f" {shortened(name, widest)} {ranks[name]:.2f} " for name in better}
    labels |= {name: f" {ranks[name]:.2f} {shortened(name, widest)} " for name in worse}
    left, right = (
        max(text_width(labels[name]) for name in side) + SPACE for side in (better, worse)
    )
    scale = np.linspace(left, width - right, count)
    x = dict(zip(names, np.interp(list(ranks.values()), range(1, count + 1), scale), strict=True))
    panel.set_axis_off()
    panel.set_xlim(0, width)
    _rank_axis(panel, scale, ranking.critical_difference)

    elbows, top = [], BAR_LINES * len(ranking.groups) + 0.9
    for side, edge, align in ((better, left - SPACE, "right"), (worse, scale[-1] + SPACE, "left")):
        for row, name in enumerate(side):
            elbows.append([(x[name], 0), (x[name], top + row), (edge, top + row)])
            panel.text(edge, top + row, labels[name], ha=align, va="center_baseline")
    colors = [styles[name].color for name in (*better, *worse)]
    panel.add_collection(LineCollection(elbows, colors=colors, lw=1.2))
    for row, (first, *_, last) in enumerate(ranking.groups, start=1):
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
