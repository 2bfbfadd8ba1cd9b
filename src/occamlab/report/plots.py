"""The plots. Each returns figures, or none where the scores give it nothing to show."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import LogLocator, NullLocator

from occamlab.evaluation.metrics import ACCURACY, MACRO_F, STORAGE, Metric
from occamlab.report.figure import (
    INK,
    LINE,
    RULE,
    WIDEST_LABEL,
    Figure,
    Kind,
    Style,
    in_rows,
    label_points,
    method_styles,
    save_figures,
    shortened,
    text_width,
)
from occamlab.report.page import Image
from occamlab.report.statistics import ALPHA, FEWEST_DATASETS, Ranking
from occamlab.report.view import View, pivot
from occamlab.wording import counted, slug

FEWEST_LINES = 5


def save_diagrams(view: View, metric: Metric, folder: Path) -> list[Image]:
    """A comparison's figures."""
    styles = method_styles(view.methods)
    figures = chain(storage_diagrams(view, styles, metric), rank_diagrams(view, styles))
    return save_figures(figures, folder)


def bars(
    name: str,
    title: str,
    caption: Iterable[str],
    rows: Sequence[Sequence[str]],
    panels: Sequence[Mapping[str, float]],
    styles: Mapping[str, Style],
    kind: Kind = "scores",
) -> Figure:
    """``rows`` are the panels' titles. All panels share one scale."""
    figure = Figure(
        name,
        title,
        caption,
        rows,
        height=LINE * max(FEWEST_LINES, *map(len, panels)),
        left=max(text_width(shortened(method)) for lengths in panels for method in lengths) + 0.1,
        below=0.2,
        kind=kind,
    )
    longest = max(length for lengths in panels for length in lengths.values()) or 1
    width = figure.panel_size[0]
    limit = longest * width / (width - text_width(f"{longest:.2f}"))
    for panel, lengths in zip(figure.panels, panels, strict=True):
        panel.set_axis_off()
        panel.set(xlim=(0, limit), ylim=(len(lengths) - 0.4, -0.6))
        colors = [styles[method].color for method in lengths]
        panel.hlines(range(len(lengths)), 0, list(lengths.values()), colors=colors, lw=7.5)
        for row, (method, length) in enumerate(lengths.items()):
            panel.text(0, row, f"{shortened(method)} ", ha="right", va="center_baseline")
            panel.text(length, row, f" {length:.2f}", va="center_baseline", size=8)
    return figure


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
            "ranks",
        )


def critical_differences(view: View, styles: Mapping[str, Style]) -> Iterator[Figure]:
    """A panel for each ranking."""
    if rankings := list(view.rankings.values()):
        yield _rank_figure("critical-differences", view, rankings, styles, "scores")


def rank_diagrams(view: View, styles: Mapping[str, Style]) -> Iterator[Figure]:
    """The same panels, each in a figure of its own."""
    for (condition, _), ranking in view.rankings.items():
        name = slug(f"critical-difference {ranking.title}")
        yield _rank_figure(name, view.by_condition[condition], [ranking], styles, "diagram")


def _rank_figure(
    name: str, view: View, rankings: Sequence[Ranking], styles: Mapping[str, Style], kind: Kind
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
        "Critical-difference diagrams" if len(rankings) > 1 else "Critical-difference diagram",
        [*view.labels, *caption],
        in_rows(_titles(rankings), 2 if len(view.methods) <= MOST_SIDE_BY_SIDE else 1),
        height=LINE * (depth + 2.6),
        left=0,
        below=0.15,
        kind=kind,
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


def front(points: pd.DataFrame) -> pd.DataFrame:
    """Of these (storage, score) rows, those that none outdoes in both, fewest rows first."""
    storage, score = points.columns
    ordered = points.dropna().sort_values([storage, score], ascending=[True, False])
    records = ordered[ordered[score] == ordered[score].cummax()]
    return records[records[storage] == records.groupby(score)[storage].transform("min")]


def against_storage(view: View, styles: Mapping[str, Style]) -> Iterator[Figure]:
    """A panel of accuracy for each condition."""
    yield from _storage_figure("", view, styles, ACCURACY, "scores")


def storage_diagrams(
    view: View, styles: Mapping[str, Style], metric: Metric = ACCURACY
) -> Iterator[Figure]:
    """The same panels, each in a figure of its own."""
    for condition, part in view.by_condition.items():
        yield from _storage_figure(condition, part, styles, metric, "diagram")


def _storage_figure(
    suffix: str, view: View, styles: Mapping[str, Style], metric: Metric, kind: Kind
) -> Iterator[Figure]:
    parts = {name: part for name, part in view.by_condition.items() if len(part.complete(STORAGE))}
    if not parts:
        return
    caption = [*view.labels, "Each mark is a method, and up and to the left is better."]
    caption.append("Grey steps join the front: the methods that no other outdoes in both.")
    if len(view.grid_points):
        caption.append("A curve shows one method over a range of settings.")
    titles = [", ".join(filter(None, [one, _subject(part)])) for one, part in parts.items()]
    title = f"{metric.name.capitalize()} against storage"
    height = max(3.3, 0.23 * len(view.methods))  # Each name needs room.
    name = slug(f"{metric.name} storage {suffix}")
    figure = Figure(name, title, caption, in_rows(titles, 3), height=height, kind=kind)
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
    yield figure


def _means(view: View, rows: pd.DataFrame, metric: Metric, by: list[str]) -> pd.DataFrame:
    """Storage and score, over the datasets on which every method has them."""
    datasets, keys = view.complete(STORAGE).index, [STORAGE.key, metric.key]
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


PERCENTS = np.linspace(5, 100, 20)


def learning_curves(view: View, styles: Mapping[str, Style]) -> Iterator[Figure]:
    """A panel for each condition of the view, whose folds must be the windows of streams."""
    parts, metric = view.by_condition, MACRO_F
    curves = [_mean_curves(part) for part in parts.values()]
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


def over_time(view: View, styles: Mapping[str, Style]) -> Iterator[Figure]:
    """A row of panels for each dataset, and a column for each condition."""
    finished = view.scores[view.scores["status"] == "ok"]
    panels = dict(list(finished.groupby(["dataset", "condition"], sort=False)))
    if not panels:
        return
    figure = Figure(
        "accuracy-over-time",
        "Accuracy over time",
        [*view.labels, "The accuracy within each of the stream's windows of equal length."],
        in_rows([f"{shortened(name, 2)}, {condition}" for name, condition in panels], 2),
        height=2,
        legend={method: styles[method] for method in finished["method"]},
    )
    for panel, rows in zip(figure.panels, panels.values(), strict=True):
        for method, values in rows[["method", "accuracy_by_window"]].to_numpy():
            ends = np.linspace(0, 100, len(values) + 1)[1:]
            panel.plot(ends, values, **styles[method]._asdict(), markevery=0.2, ms=4, lw=1.1)
        panel.set(xlabel="Stream seen (%)", ylabel=str(ACCURACY), xlim=(0, 103))
        panel.grid(axis="y")
    yield figure


def _mean_curves(view: View) -> dict[str, np.ndarray]:
    def curve(points: list[float]) -> np.ndarray:
        # A very short stream has fewer windows than the others.
        return np.interp(PERCENTS, np.linspace(0, 100, len(points) + 1)[1:], points)

    streams = pivot(view.scores, "macro_f_so_far").reindex_like(view.complete(MACRO_F))
    return {
        method: np.mean(list(map(curve, column)), axis=0)
        for method, column in streams.items()
        if len(column)
    }
