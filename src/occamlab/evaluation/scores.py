"""Records as a tidy DataFrame of scores: a row for each fold, or for each task."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from occamlab.evaluation.experiment import Fold, Record, pool, recalls
from occamlab.evaluation.metrics import ACCURACY, MACRO_F, Metric
from occamlab.wording import listed

#: The columns of `task_scores` that pages read, and that ``scores.csv`` leaves out.
FOR_PAGES = (
    *("origin", "most_rows", "traceback", "is_tabulated", "procedure", "departure", "kilobytes"),
    *("never_predicted", "macro_f_so_far", "accuracy_by_window"),
)


def fold_scores(
    records: Sequence[Record], metrics: Sequence[Metric], names: Sequence[str] = ()
) -> pd.DataFrame:
    """A row for each fold, with the axes' values that its model used.

    A task that has no folds gets one row, without numbers. ``names`` replace the methods' own.
    """
    rows = []
    for position, record in enumerate(records):
        task = _identity(record) | ({"method": names[position]} if names else {})
        rows += [
            task
            | {"repeat": fold.repeat, "fold": fold.fold, **fold.axes}
            | {metric.key: metric.of(fold) for metric in metrics}
            | {"parameters": fold.parameters, "recalls": _recalls(record, fold)}
            for fold in record.folds
        ] or [task]
    keys = [metric.key for metric in metrics]
    frame = _frame(rows, ["repeat", "fold", *keys, "parameters", "recalls"])
    return frame.astype({"repeat": "Int64", "fold": "Int64"})


def task_scores(records: Sequence[Record], metrics: Sequence[Metric]) -> pd.DataFrame:
    """A row for each record, in their order. ``<metric>_error`` is a standard error."""
    rows = []
    for record in records:
        method, folds = record.task.method, record.folds
        row = _identity(record) | {"origin": method.origin, "most_rows": method.most_rows or np.inf}
        row |= {"traceback": record.traceback, "is_tabulated": True}
        if folds:
            row |= {metric.key: metric.value(folds) for metric in metrics}
        if folds and not record.task.reseed:
            row |= {f"{metric.key}_error": metric.standard_error(folds) for metric in metrics}
            row |= _details(record)
        rows.append(row)
    keys = [f"{metric.key}{suffix}" for metric in metrics for suffix in ("", "_error")]
    return _frame(rows, [*keys, "parameters", "recalls", *FOR_PAGES])


def _identity(record: Record) -> dict[str, Any]:
    task = record.task
    return {
        "experiment": task.experiment.name,
        "dataset": task.dataset,
        "method": task.method.name,
        **task.axes,
        "grid_point": json.dumps(task.grid_point, default=str) if task.grid_point else "",
        "reseed": task.reseed,
        "status": record.status,
        "detail": record.detail,
    }


def _details(record: Record) -> dict[str, Any]:
    task, folds = record.task, record.folds
    first, whole = folds[0], pool(folds)
    selections = Counter(repr(fold.parameters) for fold in folds)
    details = {
        "parameters": max(folds, key=lambda fold: selections[repr(fold.parameters)]).parameters,
        "recalls": _recalls(record, whole),
        "never_predicted": np.array(list(record.classes))[whole.counts[1] == 0].tolist(),
        "procedure": first.procedure,
        "kilobytes": (first.model_bytes or np.nan) / 1000,
    }
    if own := {name: one for name, one in first.axes.items() if task.axes[name] not in (one, None)}:
        details["departure"] = (
            f"{task.method.name} votes with {listed(task.experiment.describe(own))}."
        )
    if task.experiment.windows:
        details["macro_f_so_far"] = MACRO_F.running(folds)
        details["accuracy_by_window"] = list(map(ACCURACY.of, folds))
    return details


def _frame(rows: list[dict[str, Any]], results: Sequence[str]) -> pd.DataFrame:
    """The results' columns come last, and are there even if no task has a result."""
    frame = pd.DataFrame(rows)
    return frame.reindex(columns=[*frame.columns.difference(results, sort=False), *results])


def _recalls(record: Record, fold: Fold) -> dict[str, float]:
    found = zip(record.classes, (100 * recalls(fold.counts)).tolist(), strict=True)
    return {name: recall for name, recall in found if not np.isnan(recall)}
