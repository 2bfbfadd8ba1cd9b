"""The metrics, and records as a tidy DataFrame of them: a row for each fold, or for each task."""

import json
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from occamlab.evaluation.experiment import Fold, Record, macro_f, pool, recalls
from occamlab.wording import listed

_NUDGE = 1e-6
_PERCENT = 0, 100


@dataclass(frozen=True)
class Metric:
    """``key`` is its column in the scores.

    A task's value is the mean over its folds, or if ``is_pooled`` that of the folds as one.
    """

    key: str
    name: str
    of: Callable[[Fold], float]
    unit: str = ""
    decimals: int = 3
    higher_is_better: bool = True
    is_pooled: bool = False
    #: The lowest and highest value that it can take.
    bounds: tuple[float, float] = (-math.inf, math.inf)

    @property
    def format(self) -> str:
        return f".{self.decimals}f"

    def pooled(self) -> "Metric":
        return replace(self, is_pooled=True)

    def value(self, folds: Sequence[Fold]) -> float:
        if self.is_pooled:
            return float(self.of(pool(folds)))
        return float(np.mean([self.of(fold) for fold in folds]))

    def standard_error(self, folds: Sequence[Fold]) -> float:
        """Repeats test the same rows again, so they do not shrink it."""
        if len(folds) < 2:
            return np.nan
        values = self._influences(folds) if self.is_pooled else list(map(self.of, folds))
        return float(np.std(values, ddof=1) / np.sqrt(len({fold.fold for fold in folds})))

    def running(self, folds: Sequence[Fold]) -> list[float]:
        """Its value on all that came so far, after each fold."""
        return [self.of(whole) for whole in accumulate(folds, lambda *both: pool(both))]

    def _influences(self, folds: Sequence[Fold]) -> list[float]:
        """How far each fold moves the pooled value: the infinitesimal jackknife.

        The folds' own values would also vary with which rare classes each happens to hold.
        """
        whole = pool(folds)

        def nudged(fold: Fold) -> float:
            totals = {name: one + _NUDGE * fold.total(name) for name, one in whole.totals.items()}
            return self.of(Fold(whole.counts + _NUDGE * fold.counts, totals))

        usual = self.of(whole)
        return [(nudged(fold) - usual) * len(folds) / _NUDGE for fold in folds]

    def __str__(self) -> str:
        return self.name[0].upper() + self.name[1:] + (f" ({self.unit})" if self.unit else "")


def _accuracy(fold: Fold) -> float:
    actual, _, hits = fold.counts.sum(axis=1)
    return 100 * hits / actual


def _balanced_accuracy(fold: Fold) -> float:
    found = recalls(fold.counts)[fold.counts[0] > 0]
    return 100 * found.sum() / len(found)


def _storage(fold: Fold) -> float:
    return 100 * fold.total("kept_rows") / fold.total("training_rows")


def _log_loss(fold: Fold) -> float:
    return fold.total("log_loss") / fold.counts[0].sum()


def _time(key: str, name: str, decimals: int) -> Metric:
    return Metric(key, name, lambda fold: fold.total(key), "s", decimals, higher_is_better=False)


ACCURACY = Metric("accuracy", "accuracy", _accuracy, "%", 2, bounds=_PERCENT)
# A rare class is absent from most folds, so its recall comes from all of them together.
BALANCED_ACCURACY = Metric(
    "balanced_accuracy",
    "balanced accuracy",
    _balanced_accuracy,
    "%",
    2,
    is_pooled=True,
    bounds=_PERCENT,
)
MACRO_F = Metric(
    "macro_f", "macro-F", lambda fold: macro_f(fold.counts), is_pooled=True, bounds=(0, 1)
)
LOG_LOSS = Metric("log_loss", "log-loss", _log_loss, higher_is_better=False, is_pooled=True)
STORAGE = Metric(
    "storage", "storage", _storage, "% of rows kept", 2, higher_is_better=False, bounds=_PERCENT
)
FIT_TIME = _time("seconds", "fit time", 3)
REDUCTION_TIME = _time("seconds", "reduction time", 5)
RUN_TIME = _time("seconds", "run time", 3).pooled()
PREDICTION_TIME = _time("predict_seconds", "classification time", 5)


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
