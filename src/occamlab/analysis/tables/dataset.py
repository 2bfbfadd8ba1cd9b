"""Every model on one dataset: means, with no significance tests."""

import json

from occamlab.analysis.measures import REPORTED, Measure
from occamlab.analysis.recommendation import front_of
from occamlab.analysis.results import Condition, Key
from occamlab.analysis.tables.scores import ERROR_NOTE, result_value
from occamlab.analysis.tables.table import Cell, Table, mark_best, transposed
from occamlab.analysis.views import View


def dataset_table(view: View) -> Table:
    (dataset,), measures = view.datasets, REPORTED[view.study.name]
    rows = [row for condition in view.conditions for row in _rows(view, condition, measures)]
    keys = [key for condition in view.conditions for key in _keys(view, condition)]
    if view.study.name == "reduction":
        best = front_of(view.results)
        first, last, ends = "distance", "on the front", ["yes" * (key in best) for key in keys]
        notes = [ERROR_NOTE, "No model beats one on the front in both accuracy and storage."]
    else:
        chosen = (view.results[key].parameters for key in keys)
        first, last, ends = (
            "scenario",
            "parameters",
            [json.dumps(one) * bool(one) for one in chosen],
        )
        notes = ["The parameters are those selected in most folds."]
    return Table(
        "means",
        f"Every model on {view.study.label(dataset)}",
        view.notes(),
        notes,
        [first, "method", *map(str, measures), last],
        [[*row, end] for row, end in zip(rows, ends, strict=True)],
    )


def _keys(view: View, condition: Condition) -> list[Key]:
    return [Key(condition, view.datasets[0], method) for method in view.methods(condition)]


def _rows(view: View, condition: Condition, measures: tuple[Measure, ...]) -> list[list[Cell]]:
    keys = _keys(view, condition)
    columns = [
        mark_best(
            (result_value(view.results[key], measure) for key in keys),
            higher_is_better=measure.higher_is_better,
        )
        for measure in measures
    ]
    return transposed([[str(condition)] * len(keys), [key.method for key in keys], *columns])
