"""Reads a user's label column, and refuses one that cannot be classes."""

import pandas as pd

from occamlab.datasets.errors import DataError
from occamlab.datasets.own.categories import as_categories, refuse_near_twins
from occamlab.datasets.own.cells import Cells
from occamlab.datasets.own.gaps import GAP_WORDS, with_gaps
from occamlab.datasets.own.numerals import is_number
from occamlab.datasets.sources import Entry

# More distinct numbers than this are likelier a measurement than a set of classes.
_MOST_WHOLE_CLASSES = 30
_MOST_FRACTIONAL_CLASSES = 5
_FEW_CLASSES = 10


def class_labels(cells: Cells, name: str, entry: Entry, *, declared: bool) -> pd.Series:
    """The labels as categories. ``declared`` says that they are classes, however many."""
    labels = as_categories(with_gaps(cells.frame[name], entry, ()))
    if labels.isna().any():
        raise cells.error(
            name, labels.isna(), "the label is missing. Fill it in, or delete the row."
        )
    classes = labels.cat.categories.to_series()
    if len(classes) < 2:
        raise DataError(
            f"{cells.origin}, column {name!r}, {cells.row_word}s {labels.index[0]} to "
            f"{labels.index[-1]}: there is a single class, {classes.iloc[0]!r}. Classification "
            "needs two or more: check `label`."
        )
    if not declared:
        _refuse_non_classes(cells, name, labels, entry)
        refuse_near_twins(cells, name, labels)
    return labels.reset_index(drop=True)


def _refuse_non_classes(cells: Cells, name: str, labels: pd.Series, entry: Entry) -> None:
    classes = labels.cat.categories.to_series()
    values = with_gaps(classes, entry, GAP_WORDS).dropna()
    numeric = len(values) > 1 and (is_number(values, ".") | is_number(values, ",")).all()
    declare = "If these really are classes, list the column under `nominal`."
    if numeric:
        for faulty, problem in (
            (~labels.isin(values), "{} among numbers looks like a missing label"),
            (labels.isin(values[values.str.contains("(?i)inf|∞")]), "the label {} is infinite"),
        ):
            if faulty.any():
                raise cells.error(name, faulty, f"{problem}. Correct or delete the row. {declare}")
    fractions = values[values.str.contains("[.,]") & numeric]
    most = _MOST_FRACTIONAL_CLASSES if len(fractions) else _MOST_WHOLE_CLASSES
    mostly_unique = 2 * len(classes) > len(labels) and (
        len(classes) > _FEW_CLASSES or len(fractions)
    )
    if mostly_unique or (numeric and len(classes) > most):
        example = labels.isin(fractions if len(fractions) else classes)
        raise cells.error(
            name,
            example[example].head(1),
            f"the label looks {'continuous' if numeric else 'like an id'}, with {len(classes):,} "
            f"distinct values in {len(labels):,} rows, such as {{}}. Set `label` to a column of "
            f"classes. {declare}",
        )
