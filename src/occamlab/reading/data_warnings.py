"""Finds what would spoil a table's scores: ids, columns that leak the label, odd classes."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from occamlab.reading.columns import MISSING_WORDS, Values
from occamlab.table import shown

_SAMPLE_ROWS = 20_000
_FEWEST_IDS = 10
_FEWEST_REPEATING_IDS = 20
_ID_NAME = re.compile(r"(?i:(?<![a-z])(?:id|uuid)(?![a-z]))|[a-z]I[dD]$")
_NUMBER_NAME = re.compile(r"(?<![a-z])(?:key|index|no|nr|number|code)(?![a-z])", re.IGNORECASE)
# A column gives the label away if it leaves this share of the errors that chance would make.
_LEAK_ERROR_SHARE = 0.03
_FEWEST_CHANCE_ERRORS = 4
_ROWS_PER_CODE = 5


def warnings_about(features: Mapping[str, Values], labels: pd.Categorical) -> Iterator[str]:
    """A note on each column or class that is legal, but likely a mistake."""
    rows = len(labels)
    # Shuffled, so that the order of the file cannot pass for an order in a column.
    sample = np.random.default_rng(0).choice(rows, min(rows, _SAMPLE_ROWS), replace=False)
    classes = labels.codes[sample]
    shares = np.bincount(classes) / len(classes)
    advice = "If so, list it under `ignore`"
    for name, column in features.items():
        nominal = isinstance(column, pd.Categorical)
        values = column.codes if isinstance(column, pd.Categorical) else column
        head = values[:_SAMPLE_ROWS]
        if _is_id(name, head[head >= 0 if nominal else ~np.isnan(head)], nominal=nominal):
            yield (
                f"Column {name!r} looks like an id. {advice} or, if rows that share it belong "
                "together, as the `group`."
            )
        if _gives_label_away(values[sample], classes, shares, nominal=nominal):
            yield f"Column {name!r} gives the label away, and may be derived from it. {advice}."
    sizes = dict(zip(labels.categories.tolist(), np.bincount(labels.codes).tolist(), strict=True))
    for word in MISSING_WORDS:
        if word in sizes:
            yield f"The label {word!r} is taken as a class (rows: {sizes[word]:,}), not as missing."
    if lone := [label for label, size in sizes.items() if size == 1]:
        yield f"Classes of one row can never be predicted: {', '.join(map(shown, lone[:10]))}."


def _is_id(name: str, values: np.ndarray, *, nominal: bool) -> bool:
    """``values`` are numbers or level codes, in the file's order and without the missing ones."""
    rows = len(values)
    if rows < _FEWEST_IDS or (values != values.round()).any():
        return False
    ordered = np.sort(values)
    distinct = 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))
    has_id_name = _ID_NAME.search(name) is not None
    if distinct >= _FEWEST_REPEATING_IDS and (has_id_name or (nominal and 3 * distinct > rows)):
        return True
    if distinct < min(_FEWEST_IDS, 0.9 * rows):
        return False
    if nominal:
        return distinct >= 0.9 * rows
    steps = np.diff(values)
    # A running number may start again, though not as often as an hour or a day does.
    if 20 * distinct > rows and np.count_nonzero(steps == 1) >= 0.8 * rows:
        return True
    if distinct == rows and ((steps > 0).all() or ordered[-1] - ordered[0] < 1.5 * rows):
        return True
    return distinct >= 0.9 * rows and (has_id_name or _NUMBER_NAME.search(name) is not None)


def _gives_label_away(
    values: np.ndarray, classes: np.ndarray, shares: np.ndarray, *, nominal: bool
) -> bool:
    """Sort the rows by the column: does a row nearly always have the class of the one before?"""
    order = np.argsort(values)
    values, classes = values[order], classes[order]
    changes = classes[1:] != classes[:-1]
    same_value = (values[1:] == values[:-1]) | np.isnan(values[:-1])  # NaN sorts last.
    if len(values) - np.count_nonzero(same_value) <= max(len(values) / _ROWS_PER_CODE, len(shares)):
        changes = changes[same_value]  # Codes: only equal values are compared.
        errors = np.count_nonzero(changes)
    elif nominal:
        return False
    else:
        errors = np.count_nonzero(changes) - (len(shares) - 1)  # Each class has to begin somewhere.
    by_chance = len(changes) * (1 - shares @ shares)
    return bool(by_chance >= _FEWEST_CHANCE_ERRORS and errors <= _LEAK_ERROR_SHARE * by_chance)
