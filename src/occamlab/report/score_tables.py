"""Tables of scores: a metric by dataset and method, its means, and all metrics on one dataset."""

import json
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from occamlab.evaluation.metrics import Metric
from occamlab.report.table import Cell, Table, Value, mark_best
from occamlab.report.view import MEAN, STATUS_NAMES, View
from occamlab.report.wording import counted, slug

ERROR_NOTE = "± is the standard error over the folds."
PUBLISHED_NOTE = "In brackets, the published figure."
NOT_RUN = Value("not run")
PUBLISHED_DECIMALS = 3  # at most


def by_dataset(view: View, metric: Metric, *, methods_down: bool, errors: bool) -> Table:
    """The view has one condition. Each dataset, and their mean, has its best method marked."""
    (condition,), whole = view.by_condition, view.complete(metric)
    ours, theirs = values_by_cell(view.scores, metric, errors), _published(view, metric, errors)
    lines = [
        [
            ours.get((dataset, one), NOT_RUN).beside(theirs.get((dataset, one)))
            for one in view.methods
        ]
        for dataset in view.datasets
    ]
    lines.append([Value.of(mean, metric.format) for mean in whole.mean().reindex(view.methods)])
    marked = [mark_best(line, higher_is_better=metric.higher_is_better) for line in lines]
    labels = [*view.datasets, f"mean of {len(whole)}"]
    columns: list[tuple[str, list[Cell]]]
    if methods_down:
        columns = [("method", [*view.methods]), *zip(labels, marked, strict=True)]
    else:
        across = map(list, zip(*marked, strict=True))
        columns = [("dataset", [*labels]), *zip(view.methods, across, strict=True)]
    values = [value for line in lines for value in line]
    notes = [ERROR_NOTE] * any(value.error is not None for value in values)
    notes += [PUBLISHED_NOTE] * any(value.published for value in values)
    title = ", ".join(filter(None, [str(metric), condition]))
    return Table(slug(f"{metric.name} {condition}"), title, view.labels, notes, columns)


def means(view: View, metrics: Sequence[Metric]) -> Table:
    """The view has one condition. Each method's means over the datasets."""
    (condition,) = view.by_condition
    columns: list[tuple[str, list[Cell]]] = [("method", [*view.methods])]
    has_published = False
    for metric in metrics:
        ours, theirs = view.complete(metric).mean().reindex(view.methods), _published(view, metric)
        values = [
            Value.of(mean, metric.format).beside(theirs.get((MEAN, method)))
            for method, mean in ours.items()
        ]
        has_published |= any(value.published for value in values)
        columns.append((str(metric), mark_best(values, higher_is_better=metric.higher_is_better)))
    over = f"Means over {counted(len(view.complete(metrics[0])), 'dataset')}"
    notes = ["In brackets, the published mean over all of the study's datasets."] * has_published
    title = ", ".join(filter(None, [over, condition]))
    return Table(slug(f"means {condition}"), title, view.labels, notes, columns)


def every_model(view: View, metrics: Sequence[Metric], heading: str) -> Table:
    """The view has one dataset. ``heading`` is that of the column of conditions."""
    scores = pd.concat(part.scores for part in view.by_condition.values())
    columns: list[tuple[str, list[Cell]]] = [
        (heading, list(scores["condition"])),
        ("method", list(scores["method"])),
    ]
    for metric in metrics:
        parts = (metric_column(part.scores, metric) for part in view.by_condition.values())
        columns.append((str(metric), [cell for part in parts for cell in part]))
    notes = [ERROR_NOTE]
    chosen = [
        json.dumps(one) if isinstance(one, dict) and one else "" for one in scores["parameters"]
    ]
    if any(chosen):
        columns.append(("parameters", [*chosen]))
        notes.append("The parameters are those selected in most folds.")
    return Table("means", f"Every model on {view.datasets[0]}", view.labels, notes, columns)


def metric_column(scores: pd.DataFrame, metric: Metric, errors: bool = True) -> list[Cell]:
    return mark_best(_values(scores, metric, errors), higher_is_better=metric.higher_is_better)


def values_by_cell(
    scores: pd.DataFrame, metric: Metric, errors: bool
) -> dict[tuple[str, str], Value]:
    cells = zip(scores["dataset"], scores["method"], strict=True)
    return dict(zip(cells, _values(scores, metric, errors), strict=True))


def _values(scores: pd.DataFrame, metric: Metric, errors: bool) -> list[Value]:
    rows = scores.reindex(columns=["status", metric.key, f"{metric.key}_error" if errors else ""])
    return [
        Value(STATUS_NAMES[status])
        if status in STATUS_NAMES
        else Value.of(value, metric.format, error)
        for status, value, error in rows.itertuples(index=False)
    ]


def _published(view: View, metric: Metric, errors: bool = False) -> dict[tuple[str, str], Value]:
    """With as many decimals as the source printed."""
    if view.published is None or metric.key not in view.published:
        return {}
    printed = replace(metric, decimals=min(metric.decimals, PUBLISHED_DECIMALS))
    return values_by_cell(view.published.dropna(subset=metric.key), printed, errors)
