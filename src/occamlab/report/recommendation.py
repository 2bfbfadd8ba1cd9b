"""The models of one table in order, and the one to take."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from occamlab.evaluation.experiment import Record, Task, pool
from occamlab.evaluation.metrics import (
    ACCURACY,
    BALANCED_ACCURACY,
    FIT_TIME,
    LOG_LOSS,
    MACRO_F,
    PREDICTION_TIME,
    STORAGE,
)
from occamlab.evaluation.scores import cell_scores
from occamlab.report.formats import Cell, Table, Value
from occamlab.report.tables import ERROR_NOTE, metric_column
from occamlab.report.view import View
from occamlab.report.wording import counted, listed

METRICS = (BALANCED_ACCURACY, ACCURACY, STORAGE, FIT_TIME, PREDICTION_TIME, LOG_LOSS, MACRO_F)
SHOWN = (BALANCED_ACCURACY, ACCURACY, STORAGE, FIT_TIME, LOG_LOSS)
#: A class of which fewer rows are found, in percent, is named.
POOR_RECALL = 50
MOST_CLASSES_NAMED = 8


def model_scores(records: Sequence[Record]) -> pd.DataFrame:
    """Cells of any experiments as one list of models, each with a ``method`` of its own."""
    names = model_names(records)
    scores = cell_scores(records, METRICS).assign(method=names, condition="")
    sizes = [record.folds[0].model_bytes if record.folds else None for record in records]
    scores["kilobytes"] = pd.Series(sizes, dtype=float) / 1000
    return scores.drop_duplicates(["dataset", "method", "grid_point"])


def model_names(records: Sequence[Record]) -> list[str]:
    """A method's name, with whatever tells its cells apart: its axes, or else its experiment."""
    tasks = [record.task for record in records]
    cells = [(task.method.name, task.experiment.name) for task in tasks]
    seen: dict[tuple[tuple[str, str], str], set[object]] = {}
    for cell, task in zip(cells, tasks, strict=True):
        for axis, value in task.axes.items():
            seen.setdefault((cell, axis), set()).add(value)
    experiments = Counter(name for name, _ in set(cells))

    def name(cell: tuple[str, str], task: Task) -> str:
        varied = {axis: value for axis, value in task.axes.items() if len(seen[cell, axis]) > 1}
        details = task.experiment.describe(varied) or [cell[1]] * (experiments[cell[0]] > 1)
        return f"{cell[0]} ({', '.join(details)})" if details else cell[0]

    return list(map(name, cells, tasks))


@dataclass(frozen=True)
class Recommendation:
    """``view`` has the `model_scores` of one table."""

    view: View

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """Best first; of equals, the smaller."""
        order = self.view.scores.round({BALANCED_ACCURACY.key: 10}).sort_values(
            [BALANCED_ACCURACY.key, "kilobytes"], ascending=[False, True], kind="stable"
        )
        return self.view.scores.loc[order.index]

    @property
    def best(self) -> pd.Series:
        return self.ranked.iloc[0]

    @property
    def exists(self) -> bool:
        return bool(self.best["status"] == "ok")

    @property
    def smallest(self) -> pd.Series:
        """Of the models within one standard error of the best."""
        floor = self.best["balanced_accuracy"] - np.nan_to_num(self.best["balanced_accuracy_error"])
        close = self.ranked[self.ranked["balanced_accuracy"] >= floor]
        return close.sort_values("kilobytes", kind="stable").iloc[0]

    @property
    def task(self) -> Task:
        """The best model's task, with the parameters that most folds selected."""
        task = self.best["record"].task
        return replace(task, method=task.method.at(self.best["parameters"]))

    def sentences(self) -> Iterator[str]:
        if not self.exists:
            yield "No method finished, so there is no recommendation."
            return
        best, smallest = self.best, self.smallest
        chosen = "".join(f", {name} = {value}" for name, value in best["parameters"].items())
        yield f"Recommended: {best['method']}{chosen}, with {_facts(best)}."
        if smallest["method"] == best["method"]:
            yield "It is also the smallest model within a standard error of the best."
        else:
            yield (
                f"The smallest model within a standard error of it is {smallest['method']}, with "
                f"{_facts(smallest)}."
            )
        yield from self._warnings()

    def table(self) -> Table:
        ranked = self.ranked
        columns: list[tuple[str, list[Cell]]] = [("method", list(ranked["method"]))]
        for metric in SHOWN:
            errors = metric is BALANCED_ACCURACY
            columns.append((str(metric), metric_column(ranked, metric, errors)))
        columns.append(("Size (kB)", [Value.of(size, ",.1f") for size in ranked["kilobytes"]]))
        notes = [ERROR_NOTE, "Time is the processor time of one fit; size is that of its pickle."]
        title = f"The methods on {self.view.datasets[0]}, by balanced accuracy"
        return Table("ranking", title, self.view.labels, notes, columns)

    def recall_table(self) -> Table:
        finished = self.ranked[self.ranked["status"] == "ok"]
        recalls = pd.DataFrame(list(finished["recalls"]))
        columns: list[tuple[str, list[Cell]]] = [("method", list(finished["method"]))]
        columns += [
            (name, [Value.of(one, ".1f") for one in found]) for name, found in recalls.items()
        ]
        title = f"The recall of each class of {self.view.datasets[0]} (%)"
        return Table("recalls", title, self.view.labels, [], columns)

    def _warnings(self) -> Iterator[str]:
        best, record = self.best, self.best["record"]
        actual, predicted, hits = pool(record.folds).counts
        chance = 100 / np.count_nonzero(actual)
        if best["balanced_accuracy"] - 2 * np.nan_to_num(best["balanced_accuracy_error"]) <= chance:
            yield f"That is not clearly better than guessing, which scores {chance:.1f}%."
        recalls = 100 * hits / np.where(actual > 0, actual, np.nan)
        poor = [one for one in np.argsort(recalls, kind="stable") if recalls[one] < POOR_RECALL]
        never = [repr(record.classes[one]) for one in poor if not predicted[one]]
        if never:
            yield f"{best['method']} never predicts {_classes(never)}."
        seldom = [
            f"{record.classes[one]!r} ({recalls[one]:.0f}% found)" for one in poor if predicted[one]
        ]
        if seldom:
            yield f"{best['method']} misses most rows of {_classes(seldom)}."


def _facts(model: pd.Series) -> str:
    facts = [f"{model['balanced_accuracy']:.1f}% balanced accuracy"]
    if not np.isnan(model["storage"]):
        facts.append(f"{model['storage']:.1f}% of the rows kept")
    if not np.isnan(model["kilobytes"]):
        facts.append(f"a size of {model['kilobytes']:,.1f} kB")
    return listed(facts)


def _classes(names: list[str]) -> str:
    if len(names) > MOST_CLASSES_NAMED:
        return f"{counted(len(names), 'class')}, such as {listed(names[:MOST_CLASSES_NAMED])}"
    return f"the class{'es' * (len(names) > 1)} {listed(names)}"
