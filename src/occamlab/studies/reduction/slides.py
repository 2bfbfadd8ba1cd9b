"""The reduction slides: the figures that they print, and our tables and charts in their form.

They give single cells for two datasets only. For all ten they give each method's mean under HVDM,
and each distance's mean over the methods.
"""

from collections.abc import Collection, Iterator, Mapping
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
from occamlab.report.formats import BLANK, Cell, Table, Value, mark_best
from occamlab.report.plots import against_storage, bars
from occamlab.report.statistics import complete, rank
from occamlab.report.tables import PUBLISHED_NOTE, by_dataset, means, rank_tables
from occamlab.report.view import MEAN, View, pivot
from occamlab.report.wording import counted, slug
from occamlab.studies.study import Cause, StudyView

UNREDUCED = "kNN"
SLIDE_OF_CELLS = {"euclidean": 14, "adaptive": 15, "hvdm": 16}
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
        "condition == 'adaptive' and method.str.startswith('DROP')",
    ),
    Cause(
        "missing values",
        "Only HVDM's definition covers missing values. The slides do not say what the other two "
        "distances do with those of breast-w, crx and hepatitis.",
        "condition != 'HVDM' and dataset in ['breast-w', 'crx', 'hepatitis']",
    ),
)


def read(folder: Path) -> pd.DataFrame:
    cells = pd.read_csv(folder / "reduction_two_datasets.csv")
    cells.columns = cells.columns.str.replace("_pm", "_error")
    by_method = pd.read_csv(folder / "reduction_hvdm_means.csv")
    by_distance = pd.read_csv(folder / "reduction_by_dataset.csv").assign(method=MEAN)
    figures = [
        cells.assign(slide=cells["distance"].map(SLIDE_OF_CELLS)),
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
    others = [one for one in ("condition", "dataset", "method") if one != column]
    groups = scores[scores[column].isin(names)].groupby(others, sort=False)[metric]
    return groups.mean().where(groups.count() == len(names)).reset_index().assign(**{column: MEAN})


BY_DISTANCE = (ACCURACY, STORAGE)


def tables(view: StudyView) -> Iterator[Table]:
    parts = view.by_condition.values()
    yield from (means(part, view.metrics) for part in parts)
    if len(parts) > 1:
        yield from (_distance_table(view, metric) for metric in BY_DISTANCE)
    for metric in (ACCURACY, STORAGE, REDUCTION_TIME, PREDICTION_TIME):
        for part in parts:
            yield by_dataset(part, metric, methods_down=True, errors=True)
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
    averages = mean_over(view.scores, "method", metric.key, _averaged_methods(view, metric))
    table = pivot(averages, metric.key, "condition")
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
        notes + [PUBLISHED_NOTE] * (view.published is not None),
        [("dataset", [*ours.index, f"mean of {len(whole)}"]), *zip(ours, across, strict=True)],
    )


def _distance_chart(view: View) -> Iterator[Figure]:
    averages = {metric: complete(_by_distance(view, metric)) for metric in BY_DISTANCE}
    averages = {
        metric: table for metric, table in averages.items() if table.shape[1] > 1 and len(table)
    }
    if not averages:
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
