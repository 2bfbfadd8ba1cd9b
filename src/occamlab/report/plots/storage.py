"""A score against the rows kept: a point for each method, and a curve for each grid."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from occamlab.evaluation.metrics import STORAGE, Metric
from occamlab.report.plots.figure import Figure, in_rows, shortened
from occamlab.report.plots.labels import label_points
from occamlab.report.plots.style import RULE, Style
from occamlab.report.view import View
from occamlab.report.wording import counted, slug


def front(points: pd.DataFrame) -> pd.DataFrame:
    """Of these (storage, score) rows, those that none outdoes in both, fewest rows first."""
    storage, score = points.columns
    ordered = points.dropna().sort_values([storage, score], ascending=[True, False])
    records = ordered[ordered[score] == ordered[score].cummax()]
    return records[records[storage] == records.groupby(score)[storage].transform("min")]


def against_storage(
    view: View, styles: Mapping[str, Style], metric: Metric, *, single: bool = False
) -> Iterator[Figure]:
    """A panel for each condition: in one figure or, if ``single``, each in its own."""
    parts = {name: part for name, part in view.by_condition.items() if len(part.complete(STORAGE))}
    if single:
        for name, part in parts.items():
            yield _figure(f"{metric.name} storage {name}", part, {name: part}, styles, metric, True)
    elif parts:
        yield _figure(f"{metric.name} storage", view, parts, styles, metric, False)


def _figure(
    name: str,
    view: View,
    parts: Mapping[str, View],
    styles: Mapping[str, Style],
    metric: Metric,
    single: bool,
) -> Figure:
    caption = [*view.labels, "Each mark is a method, and up and to the left is better."]
    caption.append("Grey steps join the front: the methods that no other outdoes in both.")
    if len(view.grid_points):
        caption.append("A curve shows one method over a range of settings.")
    titles = [", ".join(filter(None, [one, _subject(part)])) for one, part in parts.items()]
    title = f"{metric.name.capitalize()} against storage"
    height = max(3.3, 0.23 * len(view.methods))  # Each name needs room.
    figure = Figure(slug(name), title, caption, in_rows(titles, 3), height=height, single=single)
    points = [_means(part, part.scores, metric, ["method"]) for part in parts.values()]
    curves = [
        _means(one, one.grid_points, metric, ["method", "grid_point"]) for one in parts.values()
    ]
    everything = np.vstack([*points, *curves])
    (least, lowest), (most, highest) = np.nanmin(everything, axis=0), np.nanmax(everything, axis=0)
    room = max(0.12 * (highest - lowest), 0.5)
    for panel, named, grids in zip(figure.panels, points, curves, strict=True):
        _log_x(panel, least / 2, most * 1.5, figure.panel_size[0])
        panel.set(xlabel=str(STORAGE), ylabel=str(metric), ylim=(lowest - room, highest + room))
        doubled = np.repeat(np.vstack([front(named), named.max()]), 2, axis=0)
        steps = np.c_[doubled[1:, 0], doubled[:-1, 1]]
        panel.plot(*steps.T, color=RULE, lw=2.5, zorder=0)
        lines = {
            name: one.sort_values(STORAGE.key).to_numpy() for name, one in grids.groupby(level=0)
        }
        for method, line in lines.items():
            panel.plot(*line.T, **styles[method]._asdict(), ms=3, lw=1.1, zorder=2)
        for method, point in named.iterrows():
            panel.plot(*point, **styles[method]._asdict(), ms=6, mec="white", mew=0.4, zorder=3)
        names = list(map(shortened, named.index))
        label_points(panel, figure.panel_size, named.to_numpy(), names, [steps, *lines.values()])
    return figure


def _means(view: View, rows: pd.DataFrame, metric: Metric, by: list[str]) -> pd.DataFrame:
    """Storage and score, over the datasets on which every method has them."""
    datasets, keys = view.complete(STORAGE).index, [STORAGE.key, metric.key]
    rows = rows.reindex(columns=["dataset", *by, *keys]).astype(dict.fromkeys(keys, float))
    groups = rows[rows["dataset"].isin(datasets)].groupby(by, sort=False)[keys]
    return groups.mean()[groups.count().min(axis=1) == len(datasets)]


def _subject(view: View) -> str:
    datasets = view.complete(STORAGE).index
    return shortened(datasets[0], 2) if len(datasets) == 1 else counted(len(datasets), "dataset")


def _log_x(panel: Axes, low: float, high: float, inches: float) -> None:
    """A logarithmic x axis with plain numbers."""
    panel.set(xscale="log", xlim=(low, high))
    is_roomy = inches / np.log10(high / low) > 1
    panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if is_roomy else (1,)))
    panel.xaxis.set_minor_locator(NullLocator())
    panel.xaxis.set_major_formatter("{x:g}")
