"""The slides' tables: a measure by dataset and method, and its means."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from occamlab.analysis import slides
from occamlab.analysis.grid import Grid
from occamlab.analysis.measures import ACCURACY, REPORTED, STORAGE, TABULATED, Measure
from occamlab.analysis.results import HVDM, STATUS_NAMES, Condition, Key, Result
from occamlab.analysis.tables.table import BLANK, Cell, Table, Value, mark_best, transposed
from occamlab.analysis.views import View
from occamlab.analysis.wording import counted, slug

ERROR_NOTE = "± is the standard error over the folds."
PUBLISHED_NOTE = "In brackets, the slides' figure."


def score_tables(view: View) -> Iterator[Table]:
    if view.study.name == "reduction":
        yield from (_means(view, condition) for condition in view.conditions)
        if len(view.conditions) > 1:
            yield from (_by_distance(view, measure) for measure in (ACCURACY, STORAGE))
    for measure in TABULATED[view.study.name]:
        yield from (_by_dataset(view, condition, measure) for condition in view.conditions)


def result_value(result: Result | None, measure: Measure) -> Value:
    if result is None:
        return Value("not run")
    if result.status != "ok":
        return Value(STATUS_NAMES[result.status])
    return Value(result.values[measure.key], measure.format, result.errors.get(measure.key))


def _by_dataset(view: View, condition: Condition, measure: Measure) -> Table:
    """Slides 14 to 16 have a row for each method, and the GMDL slides one for each dataset."""
    methods, grid = view.methods(condition), view.grid(condition, measure).complete()
    lines = [
        [_cell(view, Key(condition, dataset, method), measure) for method in methods]
        for dataset in view.datasets
    ]
    lines.append(_mean_values(grid, methods, measure))
    labels = [*map(view.study.label, view.datasets), _mean_label(grid)]
    marked = [mark_best(line, higher_is_better=measure.higher_is_better) for line in lines]
    if condition.distance:
        header, rows = ["method", *labels], transposed([methods, *marked])
    else:
        header, rows = ["dataset", *methods], transposed([labels, *transposed(marked)])
    values = [value for line in lines for value in line]
    notes = [ERROR_NOTE] * any(value.error is not None for value in values)
    notes += [PUBLISHED_NOTE] * any(value.published for value in values)
    name = slug(f"{measure.name} {condition}")
    return Table(name, f"{measure}, {condition}", view.notes([condition]), notes, header, rows)


def _means(view: View, condition: Condition) -> Table:
    """Slide 17."""
    measures = REPORTED[view.study.name]
    methods, columns = view.methods(condition), list[list[Cell]]()
    datasets = view.grid(condition, ACCURACY).complete().datasets
    published = view.study.slides.method_means if view.is_replica and condition == HVDM else {}
    for measure in measures:
        values = _mean_values(view.grid(condition, measure).complete(), methods, measure)
        if measure in published:
            values = [
                replace(value, published=Value(published[measure][method], measure.format))
                for method, value in zip(methods, values, strict=True)
            ]
        columns.append([*mark_best(values, higher_is_better=measure.higher_is_better)])
    return Table(
        slug(f"means {condition}"),
        f"Means over {counted(len(datasets), 'dataset')}, {condition}",
        view.notes([condition]),
        ["In brackets, the slides' mean over all ten datasets."] * bool(published),
        ["method", *map(str, measures)],
        transposed([methods, *columns]),
    )


def _by_distance(view: View, measure: Measure) -> Table:
    """Slides 19 and 20."""
    grid, rows = view.distance_grid(measure), list[list[Cell]]()
    published = view.study.slides.distance_means[measure] if view.is_replica else None

    def row(label: str, datasets: list[str], why_not: Value) -> list[Cell]:
        ours = grid.on(datasets).means()
        theirs = published.on(datasets).means() if published else {}
        values = [
            replace(
                why_not if np.isnan(ours.get(name, np.nan)) else Value(ours[name], measure.format),
                published=Value(theirs[name], measure.format) if theirs else None,
            )
            for name in grid.names
        ]
        return [label, *mark_best(values, higher_is_better=measure.higher_is_better)]

    for dataset in grid.datasets:
        why_not = "incomplete" if view.study.statuses[dataset].available else "unavailable"
        rows.append(row(view.study.label(dataset), [dataset], Value(why_not)))
    rows.append(row(_mean_label(grid.complete()), grid.complete().datasets, BLANK))
    methods = counted(len(view.averaged_methods(measure)), "method")
    notes = [f"The mean of {methods}" + (", kNN left out." if measure == STORAGE else ".")]
    notes += [PUBLISHED_NOTE] * view.is_replica
    name, title = slug(f"{measure.name} by distance"), f"{measure} by distance"
    return Table(name, title, view.notes(), notes, ["dataset", *grid.names], rows)


def _cell(view: View, key: Key, measure: Measure) -> Value:
    value = result_value(view.results.get(key), measure)
    theirs = view.study.slides.cells.get(key)
    if not (view.is_replica and theirs and measure.key in theirs.values):
        return value
    printed = measure._replace(decimals=slides.DECIMALS[measure])
    return replace(value, published=result_value(theirs, printed))


def _mean_values(grid: Grid, methods: list[str], measure: Measure) -> list[Value]:
    means = grid.means()
    return [Value(means[name], measure.format) if name in means else BLANK for name in methods]


def _mean_label(grid: Grid) -> str:
    return f"mean of {len(grid.datasets)}"
