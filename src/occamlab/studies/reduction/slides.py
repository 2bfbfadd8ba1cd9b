"""The reduction slides: the figures that they print, and our tables and charts in their form.

They give single results for two datasets only. For all ten they give each method's mean under HVDM,
and each distance's mean over the methods.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd

from occamlab.evaluation.metrics import ACCURACY, PREDICTION_TIME, REDUCTION_TIME, STORAGE, Metric
from occamlab.report.figure import (
    CATEGORY_STYLES,
    OTHER_STYLES,
    Figure,
    Style,
    in_rows,
    shortened,
    text_width,
)
from occamlab.report.formats import ReportTable
from occamlab.report.plots import bars, storage_diagrams
from occamlab.report.statistics import complete, rank
from occamlab.report.tables import by_dataset, means, rank_tables
from occamlab.report.view import MEAN, View, pivot
from occamlab.studies.study import Cause
from occamlab.wording import counted, slug

UNREDUCED = "kNN"
BY_DISTANCE = (ACCURACY, STORAGE)
SLIDE_OF_RESULTS = {"euclidean": 14, "adaptive": 15, "hvdm": 16}
REMARKS = (
    "Three of the slides' methods cannot have followed their definitions. The replication runs the "
    "variants that the slides' tables imply. These are inferred: the authors' code is not known.",
    "By definition All-kNN keeps a subset of ENN's rows, yet slide 17 has it keep more (90.51% "
    "against 82.64%). The variant removes a row only if neither of its two nearest shares its "
    "class.",
    "RNN keeps a subset of CNN's rows, usually a smaller one, yet the slide has it keep as many "
    "(35.32% against 35.17%). The variant removes a row only if every row is right without it.",
    "RENN equals ENN in every published cell. The variant stops after one round.",
)
CAUSES = (
    Cause(
        "the slides disagree",
        "Slide 20 cannot be the mean of the methods on slides 14 to 17. It is lower wherever they "
        "can be compared: under HVDM, 36.22% against 38.82%.",
        "slide == 20",
    ),
    Cause(
        "IB3's open details",
        "IB3 is defined for one neighbour, and the slides do not say how they extend it to three.",
        "method == 'IB3'",
    ),
    Cause(
        "an inferred variant",
        "The variant of All-kNN is a guess from the slides' figures, and fits them only roughly.",
        "method == 'AllKNN'",
    ),
    Cause(
        "an asymmetric distance",
        "The adaptive distance depends on its direction, and the slides do not say which one the "
        "DROP methods use to sort rows and to find their associates.",
        "distance == 'adaptive' and method.str.startswith('DROP')",
    ),
    Cause(
        "missing values",
        "Only HVDM's definition covers missing values. The slides do not say what the other two "
        "distances do with those of breast-w, crx and hepatitis.",
        "distance != 'hvdm' and dataset in ['breast-w', 'crx', 'hepatitis']",
    ),
)


def read(folder: Path) -> pd.DataFrame:
    results = pd.read_csv(folder / "reduction_two_datasets.csv")
    results.columns = results.columns.str.replace("_pm", "_error")
    by_method = pd.read_csv(folder / "reduction_hvdm_means.csv")
    by_distance = pd.read_csv(folder / "reduction_by_dataset.csv").assign(method=MEAN)
    figures = [
        results.assign(slide=results["distance"].map(SLIDE_OF_RESULTS)),
        by_method.assign(slide=17, dataset=MEAN, distance="hvdm"),
        by_distance.drop(columns="storage").assign(slide=19),
        by_distance.drop(columns="accuracy").assign(slide=20),
    ]
    return pd.concat(figures, ignore_index=True).assign(experiment="reduction", n_neighbors=3)


def with_means(scores: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """A mean is missing unless all that the slides average is there."""
    datasets, methods = (set(published[column]) - {MEAN} for column in ("dataset", "method"))
    means = [
        mean_over(scores, column, metric, names)
        for metric in ("accuracy", "storage")
        for column, names in (("dataset", datasets), ("method", averaged(methods, metric)))
    ]
    return pd.concat([scores, *means], ignore_index=True)


def averaged(methods: Collection[str], metric: str) -> list[str]:
    """The methods behind a distance's mean. Slide 20 leaves out kNN, which keeps every row."""
    return [method for method in methods if metric != "storage" or method != UNREDUCED]


def mean_over(
    scores: pd.DataFrame, column: str, metric: str, names: Collection[str]
) -> pd.DataFrame:
    """Rows whose ``column`` is ``MEAN``: the average over these names, where all have a result."""
    others = [one for one in ("condition", "distance", "dataset", "method") if one != column]
    groups = scores[scores[column].isin(names)].groupby(others, sort=False)[metric]
    return groups.mean().where(groups.count() == len(names)).reset_index().assign(**{column: MEAN})


def tables(view: View) -> Iterator[ReportTable]:
    parts = view.by_condition.values()
    yield from (means(part) for part in parts)
    if len(parts) > 1:
        yield from (_distance_table(view, metric) for metric in BY_DISTANCE)
    for metric in (ACCURACY, STORAGE, REDUCTION_TIME, PREDICTION_TIME):
        for part in parts:
            yield by_dataset(part, metric, methods_down=True, errors=True)
    distances = (
        rank(f"distances, {one.name}", one, _by_distance(view, one)) for one in BY_DISTANCE
    )
    yield from rank_tables(view, list(filter(None, distances)))


def diagrams(view: View, styles: Mapping[str, Style]) -> Iterator[Figure]:
    """The papers' own view gets one for HVDM alone, as slide 17 has."""
    rows = view.rows[view.rows["distance"] == "hvdm"] if view.is_papers else view.rows
    yield from storage_diagrams(replace(view, rows=rows), styles)


def _averaged_methods(view: View, metric: Metric) -> list[str]:
    """Those with some result under every distance."""
    present = [part.complete(metric) for part in view.by_condition.values()]
    return averaged(
        [one for one in view.methods if all(one in each for each in present)], metric.key
    )


def _by_distance(view: View, metric: Metric) -> pd.DataFrame:
    """Datasets × distances: the mean over the methods."""
    averages = mean_over(view.scores, "method", metric.key, _averaged_methods(view, metric))
    table = pivot(averages, metric.key, "condition")
    return table.reindex(index=view.datasets, columns=list(view.by_condition))


def _distance_table(view: View, metric: Metric) -> ReportTable:
    """The distances take the place of the methods."""
    ours = _by_distance(view, metric)
    rows = (
        ours.rename_axis("dataset")
        .melt(var_name="method", value_name=metric.key, ignore_index=False)
        .reset_index()
    )
    is_unavailable = rows["dataset"].isin(view.scores.query("status == 'unavailable'")["dataset"])
    status = np.select(
        [rows[metric.key].notna(), is_unavailable], ["ok", "unavailable"], "incomplete"
    )
    rows = rows.assign(
        status=status, condition="", grid_point="", is_tabulated=True, departure=None
    )
    if (theirs := view.published) is not None:
        theirs = theirs[theirs["method"] == MEAN].assign(method=theirs["condition"], condition="")
        whole = list(complete(ours).index)
        mean = mean_over(theirs.dropna(subset=metric.key), "dataset", metric.key, whole)
        theirs = pd.concat([theirs, mean.assign(dataset=f"mean of {len(whole)}")])
    table = by_dataset(
        replace(view, rows=rows, published=theirs, describe=lambda _: view.labels), metric
    )
    methods = counted(len(_averaged_methods(view, metric)), "method")
    note = f"The mean of {methods}" + (", kNN left out." if metric == STORAGE else ".")
    name, title = slug(f"{metric.name} by distance"), f"{metric} by distance"
    return replace(table, name=name, title=title, notes=[note, *table.notes])


def distance_chart(view: View, styles: Mapping[str, Style]) -> Iterator[Figure]:
    averages = {metric: complete(_by_distance(view, metric)) for metric in BY_DISTANCE}
    averages = {
        metric: table for metric, table in averages.items() if table.shape[1] > 1 and len(table)
    }
    if not averages or len(view.datasets) < 2:
        return
    legend = dict(zip(view.by_condition, cycle(CATEGORY_STYLES + OTHER_STYLES)))
    labels = {name: shortened(name, 1.8) for name in view.datasets}
    figure = Figure(
        "distances",
        "The distances compared",
        [*view.labels, "Storage leaves out kNN, which keeps every row."],
        [[f"mean of {counted(len(_averaged_methods(view, one)), 'method')}" for one in averages]],
        height=0.3 + 0.27 * max(map(len, averages.values())),
        left=max(map(text_width, labels.values())) + 0.1,
        legend=legend,
    )
    for panel, (metric, table) in zip(figure.panels, averages.items(), strict=True):
        rows = np.arange(len(table))
        for shift, name in zip(np.linspace(-0.2, 0.2, table.shape[1]), table, strict=True):
            panel.plot(table[name], rows + shift, **legend[name]._asdict(), ls="", ms=5)
        panel.set_yticks(rows, [labels[name] for name in table.index])
        panel.set(xlabel=str(metric), ylim=(len(rows) - 0.4, -0.6))
        panel.grid(axis="y")
    yield figure


def time_chart(view: View, styles: Mapping[str, Style]) -> Iterator[Figure]:
    times = {name: part.complete(REDUCTION_TIME) for name, part in view.by_condition.items()}
    if times := {name: table for name, table in times.items() if len(table) > 1}:
        yield bars(
            "times",
            "Mean time of one reduction, in milliseconds",
            [*view.labels, "Processor time on one thread."],
            in_rows([f"{name}, {counted(len(one), 'dataset')}" for name, one in times.items()], 3),
            [(1000 * table.mean()).to_dict() for table in times.values()],
            styles,
        )
