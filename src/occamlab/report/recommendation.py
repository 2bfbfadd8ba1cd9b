"""Models in order of merit, and the one to take for a table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from occamlab.evaluation.cross_validation import CrossValidation
from occamlab.evaluation.experiment import Record, Task
from occamlab.evaluation.metrics import (
    ACCURACY,
    BALANCED_ACCURACY,
    FIT_TIME,
    LOG_LOSS,
    MACRO_F,
    PREDICTION_TIME,
    STORAGE,
    Metric,
    task_scores,
)
from occamlab.evaluation.specs import Recipe
from occamlab.report.formats import ReportTable, columns_of
from occamlab.report.tables import ERROR_NOTE, metric_columns
from occamlab.report.view import View, procedures
from occamlab.table import Status
from occamlab.wording import counted, listed

SHOWN = (BALANCED_ACCURACY, ACCURACY, STORAGE, FIT_TIME, LOG_LOSS)
METRICS = (BALANCED_ACCURACY, ACCURACY, STORAGE, FIT_TIME, PREDICTION_TIME, LOG_LOSS, MACRO_F)
#: A class of which fewer rows are found, in percent, is named.
POOR_RECALL = 50
MOST_CLASSES_NAMED = 8


def best_first(scores: pd.DataFrame, metric: Metric, size: str) -> pd.DataFrame:
    """Of equals, the smaller comes first."""
    rounded = scores.round({metric.key: 10})
    order = rounded.sort_values([metric.key, size], ascending=[False, True], kind="stable")
    return scores.loc[order.index]


def smallest_within(tolerance: float, ranked: pd.DataFrame, metric: Metric, size: str) -> pd.Series:
    """Of the rows of `best_first` that are nearly as good as the best."""
    close = ranked[ranked[metric.key] >= ranked[metric.key].iloc[0] - tolerance]
    return close.sort_values(size, kind="stable").iloc[0]


def model_view(records: Sequence[Record], labels: Sequence[str] = ()) -> View:
    """Tasks of any experiments as one list of models. A row's index is that of its record."""

    def describe(rows: pd.DataFrame) -> list[str]:
        steps = procedures(rows)
        return [*labels, f"Cross-validation with {steps}."] if steps else [*labels]

    scores = task_scores(records, METRICS)
    scores = scores.assign(given_name=scores["method"], method=model_names(records), condition="")
    models = scores.drop_duplicates(["dataset", "method", "grid_point"])
    return View(models, SHOWN, [BALANCED_ACCURACY], describe)


def model_names(records: Sequence[Record]) -> list[str]:
    """A method's name, with whatever tells its tasks apart: its axes, or else its experiment."""
    tasks = [record.task for record in records]
    keys = [(task.method.name, task.experiment.name) for task in tasks]
    seen: dict[tuple[tuple[str, str], str], set[object]] = {}
    for key, task in zip(keys, tasks, strict=True):
        for axis, value in task.axes.items():
            seen.setdefault((key, axis), set()).add(value)
    experiments = Counter(name for name, _ in set(keys))

    def name(key: tuple[str, str], task: Task) -> str:
        method, experiment = key
        varied = {axis: value for axis, value in task.axes.items() if len(seen[key, axis]) > 1}
        if details := task.experiment.describe(varied):
            return f"{method} ({', '.join(details)})"
        return f"{method} ({experiment})" if experiments[method] > 1 else method

    return list(map(name, keys, tasks))


# The functions below take the `model_view` of one table.


def ranked_models(view: View) -> pd.DataFrame:
    return best_first(view.scores, BALANCED_ACCURACY, "kilobytes")


def best_recipe(view: View, records: Sequence[Record], status: Status) -> Recipe | None:
    """The best model, with the parameters that most folds selected; none if no method finished."""
    best = ranked_models(view).iloc[0]
    if best["status"] != "ok":
        return None
    task = records[best.name].task
    task = replace(task, method=task.method.at(best["parameters"]))
    return cast(CrossValidation, task.experiment).pipeline(task, list(status.nominal.values()))


def recommendation(view: View) -> Iterator[str]:
    ranked = ranked_models(view)
    best = ranked.iloc[0]
    if best["status"] != "ok":
        yield "No method finished, so there is no recommendation."
        return
    error = np.nan_to_num(best["balanced_accuracy_error"])
    smallest = smallest_within(error, ranked, BALANCED_ACCURACY, "kilobytes")
    chosen = "".join(f", {name} = {value}" for name, value in best["parameters"].items())
    yield f"Recommended: {best['method']}{chosen}, with {_facts(best)}."
    if smallest["method"] == best["method"]:
        yield "It is also the smallest model within a standard error of the best."
    else:
        yield (
            f"The smallest model within a standard error of it is {smallest['method']}, with "
            f"{_facts(smallest)}."
        )
    recalls = best["recalls"]
    if best["balanced_accuracy"] - 2 * error <= (chance := 100 / len(recalls)):
        yield f"That is not clearly better than guessing, which scores {chance:.1f}%."
    poor = [name for name in sorted(recalls, key=recalls.get) if recalls[name] < POOR_RECALL]
    if never := [name for name in poor if name in best["never_predicted"]]:
        yield f"{best['method']} never predicts {_classes(list(map(repr, never)))}."
    if seldom := [f"{name!r} ({recalls[name]:.0f}% found)" for name in poor if name not in never]:
        yield f"{best['method']} misses most rows of {_classes(seldom)}."


def model_tables(view: View) -> Iterator[ReportTable]:
    """The ranking and, if any method finished, each class's recall."""
    ranked, dataset = ranked_models(view), view.datasets[0]
    columns = [
        *columns_of(ranked[["method"]]),
        *metric_columns(ranked, view.metrics, with_errors=[BALANCED_ACCURACY]),
        *columns_of({"Size (kB)": ranked["kilobytes"]}, {"Size (kB)": ",.1f"}),
    ]
    notes = [ERROR_NOTE, "Time is the processor time of one fit; size is that of its pickle."]
    title = f"The methods on {dataset}, by balanced accuracy"
    yield ReportTable("ranking", title, view.labels, notes, columns)

    if len(finished := ranked[ranked["status"] == "ok"]):
        recalls = pd.DataFrame(list(finished["recalls"]))
        columns = columns_of(finished[["method"]])
        columns += columns_of(recalls, dict.fromkeys(recalls, ".1f"))
        title = f"The recall of each class of {dataset} (%)"
        yield ReportTable("recalls", title, view.labels, [], columns)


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
    return f"the {'classes' if len(names) > 1 else 'class'} {listed(names)}"
