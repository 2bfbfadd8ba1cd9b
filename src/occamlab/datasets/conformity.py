"""Turns what a source supplied into the catalog's table, or refuses it."""

import math

import pandas as pd

from occamlab.datasets.errors import SourceError
from occamlab.datasets.sources import Entry
from occamlab.datasets.table import Table, as_nominal

# Rounding every value to six decimals moves the mean of any catalog dataset by less than this.
_MEAN_TOLERANCE = 1e-5


def checked_table(columns: pd.DataFrame, entry: Entry) -> Table:
    """The table in ``columns`` (the features, then the label), if it is the catalog's."""
    table = _typed(columns, entry)
    _check_classes(table, entry)
    _check_fingerprint(table, entry.get("fingerprint"))
    return table


def checked_openml_table(columns: pd.DataFrame, entry: Entry) -> Table:
    """As `checked_table`, for OpenML's copy, which renames classes and may be inexact."""
    table = _with_catalog_classes(_typed(columns, entry), entry)
    _check_classes(table, entry)
    copy = entry["openml"]
    if "mean" in copy:
        mean = table.features.select_dtypes("number").mean().mean()
        if not math.isclose(mean, copy["mean"], rel_tol=_MEAN_TOLERANCE):
            raise SourceError(f"other values: their mean is {mean:.7g}, not {copy['mean']}")
    else:
        _check_fingerprint(table, copy.get("fingerprint", entry.get("fingerprint")))
    return table


def _typed(columns: pd.DataFrame, entry: Entry) -> Table:
    *features, labels = (column for _, column in columns.items())
    if (len(labels), len(features)) != (entry["rows"], entry["features"]):
        raise SourceError(
            f"{len(labels):,} rows of {len(features)} features, where the dataset has "
            f"{entry['rows']:,} of {entry['features']}"
        )
    nominal = entry.get("nominal", ())
    try:
        typed = {
            f"x{position}": as_nominal(column, _spell)
            if position in nominal
            else column.astype(float)
            for position, column in enumerate(features)
        }
    except ValueError as error:
        raise SourceError(f"text in a numeric column: {error}") from error
    return Table(pd.DataFrame(typed, copy=False), as_nominal(labels, _spell).rename("class"))


def _spell(level: str) -> str:
    """One spelling for a level that the sources write as 1, 1.0 or 1.000e+00."""
    try:
        return f"{float(level):.15g}"
    except ValueError:
        return level.strip()


def _with_catalog_classes(table: Table, entry: Entry) -> Table:
    """Name each class after the catalog's of the same size; equal sizes pair up in order."""
    theirs, ours = table.classes, entry["classes"]
    if sorted(theirs.values()) != sorted(ours.values()):
        return table
    by_size = (sorted(sizes, key=sizes.__getitem__) for sizes in (theirs, ours))
    names = dict(zip(*by_size, strict=True))
    return Table(table.features, as_nominal(table.labels, names.__getitem__))


def _check_classes(table: Table, entry: Entry) -> None:
    if table.classes != entry["classes"]:
        found = dict(list(table.classes.items())[: len(entry["classes"]) + 1])
        raise SourceError(f"class sizes {found}, where the dataset has {dict(entry['classes'])}")


def _check_fingerprint(table: Table, expected: str | None) -> None:
    if expected not in (None, table.fingerprint):
        raise SourceError(
            f"other values, or another row order: fingerprint {table.fingerprint}, not {expected}"
        )
