"""A metric along a stream: on all predictions so far, or window by window."""

from collections.abc import Iterator, Mapping

import numpy as np

from occamlab.evaluation.metrics import Metric
from occamlab.report.plots.figure import Figure, in_rows, shortened
from occamlab.report.plots.style import Style
from occamlab.report.view import View, pivot
from occamlab.report.wording import slug

PERCENTS = np.linspace(5, 100, 20)


def learning_curves(view: View, styles: Mapping[str, Style], metric: Metric) -> Iterator[Figure]:
    """A panel for each condition of the view, whose folds must be the windows of streams."""
    parts = view.by_condition
    curves = [_mean_curves(part, metric) for part in parts.values()]
    everything = np.array([curve for named in curves for curve in named.values()])
    if not everything.size:
        return
    caption = f"The {metric.name} of all predictions so far, averaged over n datasets."
    figure = Figure(
        "learning-curves",
        "Learning curves",
        [*view.labels, caption],
        in_rows([f"{name} (n = {len(part.complete(metric))})" for name, part in parts.items()], 3),
        height=1.7,
        legend={method: styles[method] for named in curves for method in named},
    )
    room = 0.04 * (np.ptp(everything) or 1)
    for panel, named in zip(figure.panels, curves, strict=True):
        for method, curve in named.items():
            panel.plot(
                PERCENTS, curve, **styles[method]._asdict(), markevery=(3, 4), ms=4.5, lw=1.3
            )
        panel.set(xlabel="Stream seen (%)", xlim=(0, 103), xticks=[0, 50, 100])
        panel.set(ylabel=str(metric), ylim=(everything.min() - room, everything.max() + room))
        panel.locator_params(axis="y", nbins=5)
        panel.grid(axis="y")
    yield figure


def over_time(view: View, styles: Mapping[str, Style], metric: Metric) -> Iterator[Figure]:
    """A row of panels for each dataset, and a column for each condition."""
    finished = view.scores[view.scores["status"] == "ok"]
    panels = dict(list(finished.groupby(["dataset", "condition"], sort=False)))
    if not panels:
        return
    figure = Figure(
        slug(f"{metric.name} over time"),
        f"{metric.name.capitalize()} over time",
        [*view.labels, f"The {metric.name} within each of the stream's windows of equal length."],
        in_rows([f"{shortened(name, 2)}, {condition}" for name, condition in panels], 2),
        height=2,
        legend={method: styles[method] for method in finished["method"]},
    )
    for panel, cells in zip(figure.panels, panels.values(), strict=True):
        for method, record in cells[["method", "record"]].to_numpy():
            ends = np.linspace(0, 100, len(record.folds) + 1)[1:]
            values = list(map(metric.of, record.folds))
            panel.plot(ends, values, **styles[method]._asdict(), markevery=0.2, ms=4, lw=1.1)
        panel.set(xlabel="Stream seen (%)", ylabel=str(metric), xlim=(0, 103))
        panel.grid(axis="y")
    yield figure


def _mean_curves(view: View, metric: Metric) -> dict[str, np.ndarray]:
    def curve(points: list[float]) -> np.ndarray:
        # A very short stream has fewer windows than the others.
        return np.interp(PERCENTS, np.linspace(0, 100, len(points) + 1)[1:], points)

    records = pivot(view.scores, "record").reindex_like(view.complete(metric))
    return {
        method: np.mean([curve(metric.running(one.folds)) for one in column], axis=0)
        for method, column in records.items()
        if len(column)
    }
