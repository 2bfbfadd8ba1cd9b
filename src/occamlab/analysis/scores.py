"""Scores from the counts in the records: ``scores.csv``, and a summary of each cell."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from occamlab.analysis.results import Condition, Key, Result, write_summary
from occamlab.analysis.spreadsheet import write_csv
from occamlab.experiments.records import Cell, Part, Record, read_records
from occamlab.experiments.scoring import macro_f
from occamlab.planning.selection import Entry

Row = dict[str, Any]

COLUMNS = {
    "reduction": (
        *("protocol", "dataset", "distance", "method", "repeat", "fold", "accuracy", "storage"),
        *("seconds", "predict_seconds", "status", "balanced_accuracy", "data", "detail"),
    ),
    "gmdl": (
        *("protocol", "scenario", "dataset", "method", "scaling", "macro_f", "seconds", "status"),
        *("accuracy", "balanced_accuracy", "predict_seconds", "parameters", "data", "detail"),
    ),
}


class Scored(NamedTuple):
    """A cell's summary, and its numbers for each of its rows in ``scores.csv``."""

    cell: Cell
    result: Result
    rows: list[Row]


def write_scores(
    design: Entry, runs: Iterable[tuple[str, str]], scores_path: Path, summary_path: Path
) -> None:
    """Score each (protocol, records file). Reruns with other seeds go to the summary alone."""
    score_file = cache(lambda path: list(map(score, read_records(path))))
    cells = [(protocol, scored) for protocol, path in runs for scored in score_file(path)]
    columns = COLUMNS[design["study"]]
    write_csv(scores_path, columns, (map(row.get, columns) for row in _rows(design, cells)))
    summaries = [(name, cell.reseed, _key(cell), result) for name, (cell, result, _) in cells]
    write_summary(summaries, summary_path)


def score(record: Record) -> Scored:
    if record.status != "ok":
        return Scored(record.cell, Result(record.status, record.detail), [{}])
    confusions = np.array([part.confusion for part in record.parts])
    score_parts = _by_fold if record.cell.distance else _in_total
    return score_parts(record.cell, record.parts, confusions)


def accuracy(confusions: np.ndarray) -> np.ndarray:
    """In percent, for one confusion matrix or a stack of them."""
    return 100 * np.trace(confusions, axis1=-2, axis2=-1) / confusions.sum(axis=(-2, -1))


def balanced_accuracy(confusions: np.ndarray) -> np.ndarray:
    """The mean recall of the classes that have test rows, in percent."""
    sizes = confusions.sum(axis=-1)
    recalls = np.diagonal(confusions, axis1=-2, axis2=-1) / np.maximum(sizes, 1)
    return 100 * recalls.sum(axis=-1) / np.count_nonzero(sizes, axis=-1)


def _by_fold(cell: Cell, parts: list[Part], confusions: np.ndarray) -> Scored:
    kept, offered = np.array([(part.kept_rows, part.training_rows) for part in parts]).T
    measures = {
        "accuracy": accuracy(confusions),
        "balanced_accuracy": balanced_accuracy(confusions),
        "storage": 100 * kept / offered,
        "seconds": [part.seconds for part in parts],
        "predict_seconds": [part.predict_seconds for part in parts],
    }

    def named(numbers: np.ndarray) -> Row:
        return dict(zip(measures, numbers.tolist(), strict=True))

    folds = np.array(list(measures.values())).T
    # A rare class is absent from most folds, so its recall comes from their sum.
    pooled = {"balanced_accuracy": float(balanced_accuracy(confusions.sum(axis=0)))}
    # Repeats test the same rows again, so they do not shrink the standard error.
    varying = measures | {"balanced_accuracy": _shares_in_balanced_accuracy(confusions)}
    spreads = np.std(list(varying.values()), axis=1, ddof=1)
    errors = spreads / np.sqrt(len({part.fold for part in parts}))
    rows = [
        named(numbers) | {"repeat": part.repeat, "fold": part.fold}
        for part, numbers in zip(parts, folds, strict=True)
    ]
    return Scored(
        cell, Result(values=named(folds.mean(axis=0)) | pooled, errors=named(errors)), rows
    )


def _shares_in_balanced_accuracy(confusions: np.ndarray) -> np.ndarray:
    """How far each fold moves the pooled figure. A class moves it only by its hits and misses.

    The folds' own figures would also vary with which rare classes each happens to hold.
    """
    hits, sizes = np.diagonal(confusions, axis1=1, axis2=2), confusions.sum(axis=2)
    hits, sizes = hits[:, sizes.any(axis=0)], sizes[:, sizes.any(axis=0)]
    expected = sizes * hits.sum(axis=0) / sizes.sum(axis=0)
    return 100 * ((hits - expected) / sizes.mean(axis=0)).mean(axis=1)


def _in_total(cell: Cell, parts: list[Part], confusions: np.ndarray) -> Scored:
    total = confusions.sum(axis=0)
    values = {
        "macro_f": macro_f(total),
        "accuracy": float(accuracy(total)),
        "balanced_accuracy": float(balanced_accuracy(total)),
        "seconds": sum(part.seconds for part in parts),
        "predict_seconds": sum(part.predict_seconds for part in parts),
    }
    ((commonest, _),) = Counter(json.dumps(part.parameters) for part in parts).most_common(1)
    parameters = json.loads(commonest)
    is_drawn = _key(cell).condition.experiment == "incremental" and not cell.reseed
    curve = list(map(macro_f, confusions.cumsum(axis=0))) if is_drawn else []
    result = Result(values=values, parameters=parameters, curve=curve)
    return Scored(cell, result, [values | {"parameters": commonest if parameters else None}])


def _key(cell: Cell) -> Key:
    condition = Condition(cell.distance or "", cell.scenario or "", cell.scaling or "")
    return Key(condition, cell.dataset, cell.method)


def _rows(design: Entry, cells: list[tuple[str, Scored]]) -> Iterator[Row]:
    for protocol, (cell, result, rows) in cells:
        if cell.reseed:
            continue
        data = "generated" if design["datasets"][cell.dataset].get("generated") else "real"
        if design["subset_rows"]:
            data += ", cut down for a smoke run"
        labels = {"protocol": protocol, "status": result.status, "detail": result.detail}
        yield from (vars(cell) | labels | {"data": data} | row for row in rows)
