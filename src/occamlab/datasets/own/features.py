"""Decides whether each of a user's columns is numeric or nominal, and refuses to guess."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from occamlab.datasets.own import numerals
from occamlab.datasets.own.categories import as_categories, refuse_near_twins
from occamlab.datasets.own.cells import Cells
from occamlab.datasets.own.gaps import GAP_WORDS, with_gaps, without_marker_numbers
from occamlab.datasets.sources import Entry


def typed_features(
    cells: Cells, names: list[str], nominal: Collection[str], entry: Entry
) -> pd.DataFrame:
    """The named columns as float64 or as categories."""
    columns, numbers = {}, {}
    for name in names:
        declared_nominal = cells.numeric.get(name) is False
        column = with_gaps(cells.frame[name], entry, () if declared_nominal else GAP_WORDS)
        if declared_nominal or name in nominal:
            columns[name] = as_categories(column)
        elif _is_numeric(cells, name, column):
            numbers[name] = column
        else:
            columns[name] = as_categories(column)
            refuse_near_twins(cells, name, columns[name])
    marks = {
        name: numerals.evident_mark(column.dropna())
        for name, column in numbers.items()
        if column.dtype == "str"
    }
    evident = set(marks.values()) - {None}
    usual_mark = evident.pop() if len(evident) == 1 else cells.decimal
    for name, column in numbers.items():
        if name in marks:
            mark = entry.get("decimal", marks[name] or usual_mark)
            column = _parsed(cells, name, column, mark, mark_is_set="decimal" in entry)
            column = without_marker_numbers(column, entry)
        columns[name] = _finite(cells, name, column.astype(float))
    return pd.DataFrame({name: columns[name] for name in names}, copy=False).reset_index(drop=True)


def _is_numeric(cells: Cells, name: str, column: pd.Series) -> bool:
    """True if half of the cells, or of the distinct values, are numbers or look like quantities."""
    if name in cells.numeric:
        return cells.numeric[name]
    values = column.dropna()
    if 2 * numerals.is_number(values, ".").sum() >= len(values):
        return True
    counts = values.value_counts()
    texts = counts.index.to_series()
    numeric = numerals.is_number(texts, ".") | numerals.is_number(texts, ",")
    numeric[~numeric] = numerals.looks_like_quantity(texts[~numeric])
    return bool(numeric.mean() > 0.5 or 2 * counts[numeric].sum() >= len(values))


def _parsed(
    cells: Cells, name: str, column: pd.Series, mark: str | None, *, mark_is_set: bool
) -> pd.Series:
    texts = column.dropna()
    stray = ~numerals.is_number(texts, mark or ".")
    if stray.any():
        raise cells.error(
            name,
            stray,
            f"{{}} is not a plain number with the decimal mark {mark or '.'!r}. Correct it, or "
            "list it under `missing` if it marks a gap. If the column holds categories, list it "
            "under `nominal`; to leave it out, under `ignore`.",
        )
    if not mark_is_set:
        doubtful = _doubtful(texts, mark)
        if doubtful.any():
            raise cells.error(
                name,
                doubtful,
                "{} may have three decimals or a thousands mark. "
                'Set `decimal` to the file\'s decimal mark, "." or ",".',
            )
    return pd.Series(numerals.to_numbers(column, mark or "."), index=column.index)


def _doubtful(texts: pd.Series, mark: str | None) -> pd.Series:
    """Numbers such as 1,234, unless the comma is known as the decimal or the thousands mark."""
    if mark is None:
        return numerals.is_ambiguous(texts)
    doubtful = numerals.is_ambiguous(texts[texts.str.contains("," if mark == "." else r"\.")])
    return doubtful & doubtful.all()


def _finite(cells: Cells, name: str, numbers: pd.Series) -> pd.Series:
    infinite = np.isinf(numbers)
    if infinite.any():
        raise cells.error(
            name,
            infinite,
            "{} is infinite. Correct it, or list it under `missing` to treat it as a gap.",
        )
    return numbers
