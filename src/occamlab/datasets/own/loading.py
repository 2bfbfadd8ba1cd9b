"""From a user's config entry to a checked table."""

from pathlib import Path
from typing import Any

import pandas as pd

from occamlab.datasets.errors import DataError, SourceError
from occamlab.datasets.openml_copies import OpenMLCopy, read_openml
from occamlab.datasets.own.categories import as_categories
from occamlab.datasets.own.cells import Cells
from occamlab.datasets.own.features import typed_features
from occamlab.datasets.own.formats import declared_cells, read_cells
from occamlab.datasets.own.labels import class_labels
from occamlab.datasets.own.suspects import warnings_about
from occamlab.datasets.sources import Entry, Sources
from occamlab.datasets.status import Status
from occamlab.datasets.table import Table


def read_own(path: str | Path, **keys: Any) -> tuple[Table, list[str]]:
    """The table in a file, and notes on it. ``keys`` are the reading keys of an entry."""
    entry = {key: value for key, value in keys.items() if value is not None}
    cells = read_cells(Path(path).expanduser(), entry)
    table, notes = _table(cells, entry)
    return table, [*cells.notes, *notes, *warnings_about(table)]


def load_own(name: str, entry: Entry, sources: Sources) -> tuple[Table | None, Status]:
    """The table and its status, or None and a status if OpenML cannot supply it.

    Raises `DataError` if the table cannot be used as it is.
    """
    if "path" in entry:
        source, cells = "file", read_cells(Path(entry["path"]).expanduser(), entry)
    else:
        try:
            copy = read_openml(entry["openml"], sources, accept=lambda copy: copy)
        except (SourceError, OSError) as error:
            remedy = (
                "Check the id, and run with the source openml and a network; or download the "
                "ARFF file, and give its `path` in place of `openml`."
            )
            return None, Status(name, available=False, problems=[f"openml: {error}"], remedy=remedy)
        cells = declared_cells(f"OpenML dataset {entry['openml']}", copy.cells, copy.numeric)
        source, entry = "openml", _with_openml_roles(entry, copy, cells)
    table, notes = _table(cells, entry)
    return table, table.status(name, source, [*cells.notes, *notes, *warnings_about(table)])


def _with_openml_roles(entry: Entry, copy: OpenMLCopy, cells: Cells) -> Entry:
    """Default to OpenML's target, and leave out what it marks as ids or as not to be used."""
    if "label" not in entry and copy.target is None:
        raise DataError(f"{cells.origin} has no default target. Set `label`.")
    (label,) = cells.named("label", [entry.get("label", copy.target)])
    unused = [name for name in copy.not_features if name in cells.frame and name != label]
    return {**entry, "label": label, "ignore": [*entry.get("ignore", ()), *unused]}


def _table(cells: Cells, entry: Entry) -> tuple[Table, list[str]]:
    (label,) = cells.named("label", [entry["label"]])
    nominal = cells.named("nominal", entry.get("nominal", ()))
    ignored = cells.named("ignore", entry.get("ignore", ()))
    if label in ignored:
        raise DataError(f"{cells.origin}: the label, {label!r}, is also listed under `ignore`.")
    if cells.frame.empty:
        raise DataError(f"{cells.origin} has a header but no rows.")
    declared = label in nominal or cells.numeric.get(label) is False
    labels = class_labels(cells, label, entry, declared=declared)
    split = {}
    for key, convert in (("group", as_categories), ("time", _as_times)):
        if key in entry:
            (name,) = cells.named(key, [entry[key]])
            split[f"{key}s"] = convert(cells.frame[name]).reset_index(drop=True)
            ignored.append(name)
    names = [name for name in cells.frame if name != label and name not in ignored]
    features = typed_features(cells, names, nominal, entry)
    empty = [name for name, column in features.items() if column.isna().all()]
    if len(empty) == len(names):
        raise DataError(f"{cells.origin} has no column with values besides the label and `ignore`.")
    notes = [f"Column {name!r} holds no numbers or text. It is left out." for name in empty]
    return Table(features.drop(columns=empty), labels, **split), notes


def _as_times(column: pd.Series) -> pd.Series:
    try:
        return column.astype(float)
    except ValueError:
        return pd.to_datetime(column, format="ISO8601", utc=True).dt.tz_localize(None)
