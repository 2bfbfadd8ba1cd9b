"""The tables and charts of slides 14 to 20."""

from collections.abc import Iterator, Mapping
from itertools import cycle

import numpy as np
import pandas as pd

from occamlab.evaluation.metrics import ACCURACY, PREDICTION_TIME, REDUCTION_TIME, STORAGE, Metric
from occamlab.report import score_tables
from occamlab.report.plots.bars import bars
from occamlab.report.plots.figure import Figure, in_rows, shortened, text_width
from occamlab.report.plots.storage import against_storage
from occamlab.report.plots.style import CATEGORY_STYLES, OTHER_STYLES, Style
from occamlab.report.rank_tables import rank_tables
from occamlab.report.ranking import complete, rank
from occamlab.report.table import BLANK, Cell, Table, Value, mark_best
from occamlab.report.view import MEAN, View, pivot
from occamlab.report.wording import counted, slug
from occamlab.studies.reduction.slides import averaged, mean_over
from occamlab.studies.study import StudyView

BY_DISTANCE = (ACCURACY, STORAGE)


def tables(view: StudyView) -> Iterator[Table]:
    parts = view.by_condition.values()
    yield from (score_tables.means(part, view.metrics) for part in parts)
    if len(parts) > 1:
        yield from (_distance_table(view, metric) for metric in BY_DISTANCE)
    for metric in (ACCURACY, STORAGE, REDUCTION_TIME, PREDICTION_TIME):
        for part in parts:
            yield score_tables.by_dataset(part, metric, methods_down=True, errors=True)
    distances = (
        rank(f"distances, {one.name}", one, _by_distance(view, one)) for one in BY_DISTANCE
    )
    yield from rank_tables(view, list(filter(None, distances)))


def figures(view: StudyView, styles: Mapping[str, Style]) -> Iterator[Figure]:
    yield from against_storage(view, styles, ACCURACY)
    if view.scope != "papers":
        yield from against_storage(view, styles, ACCURACY, single=True)
    elif "HVDM" in view.by_condition:
        yield from against_storage(view.by_condition["HVDM"], styles, ACCURACY, single=True)
    if view.scope != "dataset":
        yield from _distance_chart(view)
        yield from _time_chart(view, styles)


def _averaged_methods(view: View, metric: Metric) -> list[str]:
    """Those with some result under every distance."""
    present = [part.complete(metric) for part in view.by_condition.values()]
    return averaged(
        [one for one in view.methods if all(one in each for each in present)], metric.key
    )


def _by_distance(view: View, metric: Metric) -> pd.DataFrame:
    """Datasets × distances: the mean over the methods."""
    means = mean_over(view.scores, "method", metric.key, _averaged_methods(view, metric))
    table = pivot(means, metric.key, "condition")
    return table.reindex(index=view.datasets, columns=list(view.by_condition))


def _distance_table(view: View, metric: Metric) -> Table:
    ours = _by_distance(view, metric)
    theirs = pd.DataFrame().reindex_like(ours)
    if view.published is not None:
        printed = view.published[view.published["method"] == MEAN].dropna(subset=metric.key)
        theirs = pivot(printed, metric.key, "condition").reindex_like(ours)

    def line(datasets: list[str], why_not: Value) -> list[Cell]:
        values = (
            (why_not if np.isnan(mean) else Value(mean, metric.format)).beside(
                Value.of(theirs.loc[datasets, name].mean(), metric.format)
            )
            for name, mean in ours.loc[datasets].mean().items()
        )
        return mark_best(values, higher_is_better=metric.higher_is_better)

    unavailable = set(view.scores.query("status == 'unavailable'")["dataset"])
    lines = [
        line([one], Value("unavailable" if one in unavailable else "incomplete"))
        for one in ours.index
    ]
    whole = list(complete(ours).index)
    across = map(list, zip(*lines, line(whole, BLANK), strict=True))
    methods = counted(len(_averaged_methods(view, metric)), "method")
    notes = [f"The mean of {methods}" + (", kNN left out." if metric == STORAGE else ".")]
    return Table(
        slug(f"{metric.name} by distance"),
        f"{metric} by distance",
        view.labels,
        notes + [score_tables.PUBLISHED_NOTE] * (view.published is not None),
        [("dataset", [*ours.index, f"mean of {len(whole)}"]), *zip(ours, across, strict=True)],
    )


def _distance_chart(view: View) -> Iterator[Figure]:
    means = {metric: complete(_by_distance(view, metric)) for metric in BY_DISTANCE}
    means = {metric: table for metric, table in means.items() if table.shape[1] > 1 and len(table)}
    if not means:
        return
    legend = dict(zip(view.by_condition, cycle(CATEGORY_STYLES + OTHER_STYLES)))
    labels = {name: shortened(name, 1.8) for name in view.datasets}
    figure = Figure(
        "distances",
        "The distances compared",
        [*view.labels, "Storage leaves out kNN, which keeps every row."],
        [[f"mean of {counted(len(_averaged_methods(view, one)), 'method')}" for one in means]],
        height=0.3 + 0.27 * max(map(len, means.values())),
        left=max(map(text_width, labels.values())) + 0.1,
        legend=legend,
    )
    for panel, (metric, table) in zip(figure.panels, means.items(), strict=True):
        rows = np.arange(len(table))
        for shift, name in zip(np.linspace(-0.2, 0.2, table.shape[1]), table, strict=True):
            panel.plot(table[name], rows + shift, **legend[name]._asdict(), ls="", ms=5)
        panel.set_yticks(rows, [labels[name] for name in table.index])
        panel.set(xlabel=str(metric), ylim=(len(rows) - 0.4, -0.6))
        panel.grid(axis="y")
    yield figure


def _time_chart(view: View, styles: Mapping[str, Style]) -> Iterator[Figure]:
    times = {name: part.complete(REDUCTION_TIME) for name, part in view.by_condition.items()}
    if times := {name: table for name, table in times.items() if len(table)}:
        yield bars(
            "times",
            "Mean time of one reduction, in milliseconds",
            [*view.labels, "Processor time on one thread."],
            in_rows([f"{name}, {counted(len(one), 'dataset')}" for name, one in times.items()], 3),
            [(1000 * table.mean()).to_dict() for table in times.values()],
            styles,
        )
