"""The published figures against ours."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from occamlab.analysis.figures.sheet import Sheet
from occamlab.analysis.figures.style import MUTED, Style
from occamlab.analysis.measures import REDUCTION_TIME
from occamlab.analysis.replication import MEAN, Replica, replicas
from occamlab.analysis.views import View
from occamlab.analysis.wording import counted

MEAN_STYLE = Style("#7788aa", "*")


def published_against_ours(view: View, styles: Mapping[str, Style]) -> Sheet | None:
    if not view.is_replica:
        return None
    panels: dict[str, list[Replica]] = defaultdict(list)
    for figure in replicas(view.study):
        condition, measure = figure.place.condition, figure.place.measure
        if figure.difference is not None and measure != REDUCTION_TIME:
            title = f"{measure}, {condition.scenario}" if condition.scenario else str(measure)
            panels[title].append(figure)
    if not panels:
        return None
    methods = dict.fromkeys(figure.place.method for group in panels.values() for figure in group)
    legend = {method: styles.get(method, MEAN_STYLE) for method in methods}
    titles = [f"{title}: {counted(len(group), 'figure')}" for title, group in panels.items()]
    caption = (
        "A figure that comes back lies on the diagonal. Filled marks are within the spread that "
        "seeds alone produce; open ones are outside it, or it was not measured."
    )
    sheet = Sheet(
        "The published figures against ours",
        [*view.notes(), caption],
        [titles[start : start + 2] for start in range(0, len(titles), 2)],
        height=3.3 if len(titles) <= 2 else 2.7,
        legend={("mean of the methods" if name == MEAN else name): legend[name] for name in legend},
    )
    for panel, group in zip(sheet.panels, panels.values(), strict=True):
        _scatter(panel, group, legend)
    return sheet


def _scatter(panel: Axes, figures: list[Replica], styles: Mapping[str, Style]) -> None:
    marks = defaultdict(list)
    for figure in figures:
        marks[figure.place.method, bool(figure.is_within_spread)].append(
            (figure.published, figure.ours)
        )
    for (method, is_within), points in marks.items():
        fill = "full" if is_within else "none"
        panel.plot(
            *np.transpose(points), **styles[method]._asdict(), fillstyle=fill, ls="", ms=5, mew=0.9
        )
    low, high = np.percentile([*panel.get_xlim(), *panel.get_ylim()], [0, 100])
    panel.plot([low, high], [low, high], color=MUTED, lw=0.6, zorder=0)
    panel.set(xlim=(low, high), ylim=(low, high), xlabel="Published", ylabel="Ours")
    panel.locator_params(nbins=6)
