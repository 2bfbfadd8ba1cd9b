"""Records as a tidy DataFrame of scores: a row for each fold, or for each cell."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from occamlab.evaluation.experiment import Fold, Record, pool, recalls
from occamlab.evaluation.metrics import Metric


def fold_scores(
    records: Sequence[Record], metrics: Sequence[Metric], names: Sequence[str] = ()
) -> pd.DataFrame:
    """A row for each fold, with the axes' values that its model used.

    A cell that has no folds gets one row, without numbers. ``names`` replace the methods' own.
    """
    rows = []
    for record, name in zip(
        records, names or [one.task.method.name for one in records], strict=True
    ):
        cell = _identity(record) | {"method": name}
        rows += [
            cell
            | {"repeat": fold.repeat, "fold": fold.fold, **fold.axes}
            | {metric.key: metric.of(fold) for metric in metrics}
            | {"parameters": fold.parameters, "recalls": _recalls(record, fold)}
            for fold in record.folds
        ] or [cell]
    keys = [metric.key for metric in metrics]
    frame = _frame(rows, ["repeat", "fold", *keys, "parameters", "recalls"])
    return frame.astype({"repeat": "Int64", "fold": "Int64"})


def cell_scores(records: Iterable[Record], metrics: Sequence[Metric]) -> pd.DataFrame:
    """A row for each cell. ``<metric>_error`` is a standard error, and ``record`` has the rest."""
    rows = []
    for record in records:
        row = _identity(record) | {"origin": record.task.method.origin, "record": record}
        if folds := record.folds:
            row |= {metric.key: metric.value(folds) for metric in metrics}
            row |= {"parameters": _commonest_parameters(folds)}
            row |= {"recalls": _recalls(record, pool(folds)), "procedure": folds[0].procedure}
        if folds and not record.task.reseed:
            row |= {f"{metric.key}_error": metric.standard_error(folds) for metric in metrics}
        rows.append(row)
    keys = [f"{metric.key}{suffix}" for metric in metrics for suffix in ("", "_error")]
    return _frame(rows, [*keys, "parameters", "recalls", "procedure"])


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


def _frame(rows: list[dict[str, Any]], results: Sequence[str]) -> pd.DataFrame:
    """The results' columns come last, and are there even if no cell has a result."""
    frame = pd.DataFrame(rows)
    return frame.reindex(columns=[*frame.columns.difference(results, sort=False), *results])


def _recalls(record: Record, fold: Fold) -> dict[str, float]:
    found = zip(record.classes, (100 * recalls(fold.counts)).tolist(), strict=True)
    return {name: recall for name, recall in found if not np.isnan(recall)}


def _commonest_parameters(folds: Sequence[Fold]) -> dict[str, Any]:
    counts = Counter(repr(fold.parameters) for fold in folds)
    return dict(max(folds, key=lambda fold: counts[repr(fold.parameters)]).parameters)
