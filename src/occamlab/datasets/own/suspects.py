"""Warnings about a table that can be used, but whose scores may mislead."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from occamlab.datasets.own.cells import shown
from occamlab.datasets.own.gaps import GAP_WORDS
from occamlab.datasets.table import Table

_SAMPLE_ROWS = 50_000
_FEWEST_ROWS_FOR_ID = 10
_ID_NAME = re.compile(r"(?i:(?<![a-z])(?:id|key|index|no|nr|number|code)(?![a-z]))|[a-z]I[dD]$")
# A column gives the label away if it leaves this share of the errors that chance would make.
_LEAK_ERROR_SHARE = 0.03
_FEWEST_CHANCE_ERRORS = 4
_ROWS_PER_CODE = 5


def warnings_about(table: Table) -> Iterator[str]:
    rows = len(table.labels)
    # Shuffled, so that the order of the file cannot pass for an order in a column.
    sample = np.random.default_rng(0).choice(rows, min(rows, _SAMPLE_ROWS), replace=False)
    classes = table.labels.cat.codes.to_numpy()[sample]
    advice = "If so, list it under `ignore`."
    for name, column in table.features.items():
        if _is_id(name, column.head(_SAMPLE_ROWS)):
            yield f"Column {name!r} looks like an id: it differs from row to row. {advice}"
        if _gives_label_away(column.iloc[sample], classes):
            yield f"Column {name!r} gives the label away, and may be derived from it. {advice}"
    for label, size in table.classes.items():
        if label in GAP_WORDS:
            yield f"The label {label!r} is taken as a class (rows: {size:,}), not as a gap."
    if lone := [label for label, size in table.classes.items() if size == 1]:
        yield f"Classes of one row can never be predicted: {', '.join(map(shown, lone[:10]))}."


def _is_id(name: str, column: pd.Series) -> bool:
    values = column.dropna()
    if len(values) < _FEWEST_ROWS_FOR_ID or values.nunique() < 0.9 * len(values):
        return False
    if column.dtype == "category":
        return True
    counts_rows = values.is_unique and (
        values.is_monotonic_increasing or values.max() - values.min() < 1.5 * len(values)
    )
    return bool((values % 1 == 0).all() and (counts_rows or _ID_NAME.search(name)))


def _gives_label_away(column: pd.Series, classes: np.ndarray) -> bool:
    """Sort the rows by the column: does a row nearly always have the class of the one before?"""
    ranks, levels = pd.factorize(column, sort=True, use_na_sentinel=False)
    order = np.argsort(ranks, kind="stable")
    changes = np.diff(classes[order]) != 0
    shares = np.bincount(classes) / len(classes)
    if len(levels) <= max(len(classes) / _ROWS_PER_CODE, len(shares)):
        changes = changes[np.diff(ranks[order]) == 0]  # Codes: only equal values are compared.
        errors = changes.sum()
    elif column.dtype == "category":
        return False
    else:
        errors = changes.sum() - (len(shares) - 1)  # Each class has to begin somewhere.
    by_chance = len(changes) * (1 - shares @ shares)
    return bool(by_chance >= _FEWEST_CHANCE_ERRORS and errors <= _LEAK_ERROR_SHARE * by_chance)
