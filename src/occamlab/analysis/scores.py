"""Scores from the counts in the records: ``scores.csv``, and a summary of each cell."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from occamlab.analysis.spreadsheet import write_csv
from occamlab.experiments.records import Part, Record, read_records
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
FOLD_MEASURES = ("accuracy", "balanced_accuracy", "storage", "seconds", "predict_seconds")
MEASURES = (*FOLD_MEASURES, "macro_f", *(f"{measure}_error" for measure in FOLD_MEASURES))
SUMMARY_COLUMNS = (
    *("protocol", "dataset", "method", "distance", "scenario", "scaling", "reseed"),
    *("status", "detail", "parameters", "curve", *MEASURES),
)


@dataclass(frozen=True)
class Scored:
    """A cell's rows of ``scores.csv``, and its one row of the summary."""

    rows: list[Row]
    summary: Row


def write_scores(
    design: Entry, runs: Iterable[tuple[str, str]], scores_path: Path, summary_path: Path
) -> None:
    """Score each (protocol, records file). Reruns with other seeds go to the summary alone."""
    score_file = cache(lambda path: list(map(score, read_records(path))))
    cells = [(protocol, scored) for protocol, path in runs for scored in score_file(path)]
    columns = COLUMNS[design["study"]]
    write_csv(scores_path, columns, (map(row.get, columns) for row in _reported(design, cells)))
    summaries = [scored.summary | {"protocol": protocol} for protocol, scored in cells]
    summary = pd.DataFrame(summaries, columns=SUMMARY_COLUMNS)
    summary.astype(dict.fromkeys(MEASURES, float)).to_parquet(summary_path)


def score(record: Record) -> Scored:
    cell = {key: "" if value is None else value for key, value in vars(record.cell).items()}
    cell |= {"status": record.status, "detail": record.detail, "parameters": "", "curve": []}
    if record.status != "ok":
        return Scored([cell], cell)
    confusions = np.array([part.confusion for part in record.parts])
    if record.cell.distance:
        folds = _fold_scores(record.parts, confusions)
        rows = [
            cell | {"repeat": part.repeat, "fold": part.fold} | dict(zip(folds, row, strict=True))
            for part, *row in zip(record.parts, *folds.values(), strict=True)
        ]
        return Scored(rows, cell | _means_over_folds(record.parts, folds, confusions))
    totals = cell | _totals(record.parts, confusions)
    if record.cell.scenario != "offline":
        totals["curve"] = [macro_f(so_far) for so_far in confusions.cumsum(axis=0)]
    return Scored([totals], totals)


def accuracy(confusions: np.ndarray) -> np.ndarray:
    """In percent, for one confusion matrix or a stack of them."""
    return 100 * np.trace(confusions, axis1=-2, axis2=-1) / confusions.sum(axis=(-2, -1))


def balanced_accuracy(confusions: np.ndarray) -> np.ndarray:
    """The mean recall of the classes that have test rows, in percent."""
    sizes = confusions.sum(axis=-1)
    recalls = np.diagonal(confusions, axis1=-2, axis2=-1) / np.maximum(sizes, 1)
    return 100 * recalls.sum(axis=-1) / np.count_nonzero(sizes, axis=-1)


def _fold_scores(parts: list[Part], confusions: np.ndarray) -> dict[str, list[float]]:
    kept, offered = np.array([(part.kept_rows, part.training_rows) for part in parts]).T
    return {
        "accuracy": accuracy(confusions).tolist(),
        "balanced_accuracy": balanced_accuracy(confusions).tolist(),
        "storage": (100 * kept / offered).tolist(),
        "seconds": [part.seconds for part in parts],
        "predict_seconds": [part.predict_seconds for part in parts],
    }


def _means_over_folds(
    parts: list[Part], folds: dict[str, list[float]], confusions: np.ndarray
) -> Row:
    values = np.array(list(folds.values()))
    # Repeats test the same rows again, so they do not shrink the standard error.
    errors = values.std(axis=1, ddof=1) / np.sqrt(len({part.fold for part in parts}))
    return (
        dict(zip(folds, values.mean(axis=1), strict=True))
        | {f"{measure}_error": error for measure, error in zip(folds, errors, strict=True)}
        # A rare class is absent from most folds, so its recall comes from their sum.
        | {"balanced_accuracy": float(balanced_accuracy(confusions.sum(axis=0)))}
    )


def _totals(parts: list[Part], confusions: np.ndarray) -> Row:
    total = confusions.sum(axis=0)
    choices = Counter(json.dumps(part.parameters) for part in parts if part.parameters)
    return {
        "macro_f": macro_f(total),
        "accuracy": float(accuracy(total)),
        "balanced_accuracy": float(balanced_accuracy(total)),
        "seconds": sum(part.seconds for part in parts),
        "predict_seconds": sum(part.predict_seconds for part in parts),
        "parameters": max(choices, key=choices.__getitem__, default=""),
    }


def _reported(design: Entry, cells: list[tuple[str, Scored]]) -> Iterator[Row]:
    for protocol, scored in cells:
        if scored.summary["reseed"]:
            continue
        is_generated = design["datasets"][scored.summary["dataset"]].get("generated")
        data = "generated" if is_generated else "real"
        if design["subset_rows"]:
            data += ", cut down for a smoke run"
        yield from (row | {"protocol": protocol, "data": data} for row in scored.rows)
