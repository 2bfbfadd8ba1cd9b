"""From a user's file and its settings to a checked table."""

import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from occamlab.catalog.entries import Entry, Sources
from occamlab.reading.arff import Kind
from occamlab.reading.cells import Cells, as_position
from occamlab.reading.columns import (
    ALWAYS_MISSING,
    MISSING_WORDS,
    Column,
    Values,
    choose_marks,
    class_labels,
    missing_markers,
)
from occamlab.reading.data_warnings import warnings_about
from occamlab.reading.dates import is_month_and_year, read_dates
from occamlab.reading.formats import read_cells, typed_cells
from occamlab.table import (
    ColumnReading,
    DataError,
    Faults,
    Reading,
    SourceError,
    Status,
    Table,
    suggestion,
)

Key = str | int

_LISTS = ("nominal", "ignore", "missing", "not_missing")
_KEYS = ("label", "header", "group", "time", "encoding", "delimiter", "decimal", "sheet", *_LISTS)
_REFUSALS = {
    "date": "{} is a date or a time, which is not a feature. Turn the column into numbers, or "
    "list it under `ignore`. If it orders the rows, set `time` to it; if it holds categories, "
    "list it under `nominal`.",
    "quantity": "{} is a number with a unit or a sign beside it. Leave the bare numbers, in one "
    "unit. If the column holds categories, list it under `nominal`; to leave it out, under "
    "`ignore`.",
}


def read_table(
    path: str | os.PathLike[str],
    label: Key,
    *,
    header: bool | None = None,
    nominal: Sequence[Key] = (),
    ignore: Sequence[Key] = (),
    group: Key | None = None,
    time: Key | None = None,
    missing: Sequence[str | float] = (),
    not_missing: Sequence[str] = (),
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> tuple[pd.DataFrame, pd.Series]:
    """Read the features and the labels in a file, as people really save it.

    The header, the delimiter, the decimal mark and each column's type are found from the file.
    Whatever could be read in two ways is refused, with its place and the setting that decides it.

    A column is given by its name, in any letter case, or else by its position: 0 is the first,
    and -1 the last.

    Parameters
    ----------
    path : str or path-like
        Delimited text (``.csv``, ``.tsv``, ``.txt``, ``.tab``, ``.data``, ``.dat``), ARFF or
        KEEL's ``.dat``, any of them gzipped or not; a Parquet file or a folder of parts; or a
        workbook (``.xlsx``, ``.xlsm``, ``.xlsb``, ``.xls``, ``.ods``).
    label : str or int
        The column of classes.
    header : bool, optional
        False if the file has no row of names. Its columns are then named ``x0``, ``x1`` and so
        on. By default a header is expected, and one that looks like data is refused; True
        accepts it.
    nominal : list of str or int, default=()
        Columns to take as categories, just as they are written. The label may be listed too.
    ignore : list of str or int, default=()
        Columns to leave out.
    group : str or int, optional
        A column that says which rows belong together. It is checked, and left out of ``X``.
    time : str or int, optional
        A column of numbers or dates that orders the rows. It is checked, and left out of ``X``.
    missing : list of str or float, default=()
        Markers of a missing value, besides an empty cell, ``?``, ``#N/A``, ``<NA>``, ``NA``,
        ``N/A``, ``n/a``, ``NaN``, ``nan``, ``NULL`` and ``null``.
    not_missing : list of str, default=()
        Those usual markers that are real values here, such as ``NA`` for North America.
    encoding : str, optional
        Of a text file that is not UTF-8, such as ``"cp1252"``.
    delimiter : str, optional
        Needed only if it is not a comma, a semicolon, a tab, a bar or spaces.
    decimal : {".", ","}, optional
        The decimal mark, if the numbers do not show it. The other one then marks thousands.
    sheet : str, optional
        The name of a workbook's sheet, if several hold the label.

    Returns
    -------
    X : pandas.DataFrame of shape (n_samples, n_features)
        Numeric columns are float64, and nominal ones are categories of text. Missing values are
        NaN. The rows are in the file's order.
    y : pandas.Series of shape (n_samples,)
        The labels, as categories of text.

    Raises
    ------
    ValueError
        If the file is absent, damaged, ambiguous or past the limits of 10 million rows, 100,000
        columns, 200 million cells and 1.5 GB of text. All faulty columns are named at once.

    Warns
    -----
    UserWarning
        Of a column that looks like an id or gives the label away, a class of one row, and any
        column that is left out unasked.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from occamlab import read_table
    >>> text = "id;weight;ward;outcome\\n1;71,5;2;well\\n2;?;10;ill\\n3;64;2;ill\\n4;80;10;well\\n"
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "patients.csv")
    ...     _ = path.write_text(text)
    ...     X, y = read_table(path, label="outcome", nominal=["ward"], ignore=["id"])
    >>> X
       weight ward
    0    71.5    2
    1     NaN   10
    2    64.0    2
    3    80.0   10
    >>> list(y)
    ['well', 'ill', 'ill', 'well']
    """
    table, notes = read_own(
        path,
        label=label,
        header=header,
        nominal=nominal,
        ignore=ignore,
        group=group,
        time=time,
        missing=missing,
        not_missing=not_missing,
        encoding=encoding,
        delimiter=delimiter,
        decimal=decimal,
        sheet=sheet,
    )
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return table.features, table.labels


def read_own(path: str | os.PathLike[str], **keys: Any) -> tuple[Table, list[str]]:
    """The table in a file, and notes on it. ``keys`` are those of `read_table`."""
    entry = checked_keys(keys)
    return as_table(read_cells(Path(path).expanduser(), entry), entry)


def load_own(name: str, entry: Entry, sources: Sources) -> tuple[Table | None, Status]:
    """The table of an entry of own_datasets and its status. None if OpenML cannot supply it.

    Raises `DataError` if the table cannot be used as it is.
    """
    keys = {key: entry[key] for key in _KEYS if key in entry}
    if "path" in entry:
        table, notes = read_own(entry["path"], **keys)
        return table, table.status(name, "file", notes)

    from occamlab.catalog.fetch import read_openml  # It needs the workflow's packages.

    try:
        copy = read_openml(entry["openml"], sources, accept=lambda copy: copy)
    except (SourceError, OSError) as error:
        remedy = (
            "Check the id, and run with the source openml and a network; or download the "
            "ARFF file, and give its `path` in place of `openml`."
        )
        return None, Status(name, available=False, problems=[f"openml: {error}"], remedy=remedy)
    origin = f"OpenML dataset {entry['openml']}"
    if "label" not in keys and copy.target is None:
        raise DataError(f"{origin} has no default target. Set `label`.")
    kinds: dict[bool | None, Kind] = {True: "numeric", False: "nominal", None: "date"}
    cells = typed_cells(
        origin,
        pa.Table.from_pandas(copy.cells, preserve_index=False),
        {column: kinds[copy.numeric.get(column)] for column in copy.cells},
        not_missing=("?",),
        not_features=copy.not_features,
    )
    table, notes = as_table(cells, checked_keys({"label": copy.target, **keys}))
    return table, table.status(name, "openml", notes)


def checked_keys(keys: dict[str, Any]) -> Entry:
    """The keys that are set, with a list where one value stood for it."""
    if unknown := [key for key in keys if key not in _KEYS]:
        raise DataError(f"There is no setting {unknown[0]!r}. {suggestion(unknown[0], [*_KEYS])}")
    entry = {key: value for key, value in keys.items() if value is not None}
    for key in _LISTS:
        value = entry.get(key, ())
        is_list = isinstance(value, Iterable) and not isinstance(value, str)
        entry[key] = list(value) if is_list else [value]
    delimiter = entry.get("delimiter", ",")
    is_character = isinstance(delimiter, str) and len(delimiter) == 1
    for is_valid, rule in (
        ("label" in entry, "`label` must give the column of classes"),
        (isinstance(entry.get("header", True), bool), "`header` must be True or False"),
        (entry.get("decimal", ".") in (".", ","), '`decimal` must be "." or ","'),
        (is_character and delimiter not in '"\r\n\0', "`delimiter` must be one character"),
    ):
        if not is_valid:
            raise DataError(f"{rule}.")
    return entry


def as_table(cells: Cells, entry: Entry) -> tuple[Table, list[str]]:
    """Give each column its role and its type."""
    if not len(cells.lines):
        raise DataError(f"{cells.origin} has a header but no rows.")
    roles, nominal, ignored = _roles(cells, entry)
    plain = missing_markers(entry, [m for m in ALWAYS_MISSING if m not in cells.not_missing])
    with_words = missing_markers(entry, [*plain, *MISSING_WORDS])

    def column(name: str) -> Column:
        return Column(cells, name, plain if cells.declared.get(name) == "nominal" else with_words)

    unused = {*roles.values(), *ignored, *cells.not_features}
    columns = {name: column(name) for name in cells.columns if name not in unused}
    kinds = {name: "nominal" if name in nominal else c.kind() for name, c in columns.items()}
    numeric = [columns[name] for name, kind in kinds.items() if kind == "numeric"]
    time = column(roles["time"]) if "time" in roles else None
    if time and time.kind() == "numeric" and not is_month_and_year(time):
        numeric.append(time)
    marks = choose_marks(numeric, entry)
    del numeric  # Each column's text is freed once it has been read.

    def numbers(column: Column) -> np.ndarray:
        is_sure = "decimal" in entry or column.name in cells.declared
        return column.numbers(marks[column.name], mark_is_sure=is_sure)

    faults, label = Faults(), roles["label"]
    with faults.of(label):
        declared = label in nominal or cells.declared.get(label) == "nominal"
        labels = class_labels(Column(cells, label, plain), with_words, declared=declared)
    split = {}
    if "group" in roles:
        with faults.of(roles["group"]):
            groups = column(roles["group"]).levels()
            _refuse_missing(cells, roles["group"], "group", groups.isna())
            split["groups"] = pd.Series(groups, name=roles["group"])
    if time:
        with faults.of(time.name):
            times = numbers(time) if time.name in marks else None
            absent = time.is_missing() if times is None else np.isnan(times)
            _refuse_missing(cells, time.name, "time", absent)
            split["times"] = pd.Series(read_dates(time) if times is None else times, name=time.name)

    features: dict[str, Values] = {}
    readings, notes = [], list(cells.notes)
    positions = {name: position for position, name in enumerate(cells.positions)}
    for name, kind in kinds.items():
        with faults.of(name):
            feature = columns.pop(name)
            if kind in _REFUSALS and not feature.is_missing().all():
                raise cells.error(name, feature.rows_of_kind(kind), _REFUSALS[kind])
            values = numbers(feature) if kind == "numeric" else feature.levels()
            if kind == "nominal" and name not in nominal and name not in cells.declared:
                feature.refuse_near_twins(values)
            if pd.isna(values).all():
                notes.append(f"Column {name!r} holds no numbers or text. It is left out.")
            else:
                features[name] = values
                readings.append(_described(feature, values, positions[name], marks.get(name)))
    faults.raise_any()
    if not features:
        raise DataError(f"{cells.origin} has no column with values besides the label and `ignore`.")
    reading = Reading(columns=readings, width=len(cells.positions), label_position=positions[label])
    notes += warnings_about(features, labels)
    y = pd.Series(labels, name=label)
    # A copy joins the columns in one block, which only a wide frame gains from.
    X = pd.DataFrame(features, copy=len(features) > 100)
    return Table(X, y, reading=reading, **split), notes


def _roles(cells: Cells, entry: Entry) -> tuple[dict[str, str], set[str], set[str]]:
    """The columns of the label, the group and the time; the nominal ones; the ignored ones."""
    faults, roles = Faults(), {}
    listed: dict[str, set[str]] = {"nominal": set(), "ignore": set()}
    for role in ("label", "group", "time"):
        if role in entry:
            with faults.of(str(entry[role])):
                roles[role] = cells.named(role, entry[role])
    for setting, names in listed.items():
        for key in entry[setting]:
            is_skipped = (
                cells.find(key) is None and as_position(key, len(cells.positions)) is not None
            )
            if not (is_skipped and setting == "ignore"):
                with faults.of(str(key)):
                    names.add(cells.named(setting, key))
    faults.raise_any()
    label = roles["label"]
    if label in listed["ignore"]:
        raise DataError(f"{cells.origin}: the label, {label!r}, is also listed under `ignore`.")
    for role in ("group", "time"):
        if roles.get(role) == label:
            raise DataError(f"{cells.origin}: the label, {label!r}, cannot also be the `{role}`.")
    return roles, listed["nominal"], listed["ignore"]


def _refuse_missing(cells: Cells, name: str, role: str, missing: np.ndarray) -> None:
    if missing.any():
        raise cells.error(
            name,
            missing,
            f"the {role} is missing. Fill it in, or delete the row. If {{}} is a real value, "
            "list it under `not_missing`.",
        )


def _described(column: Column, values: Values, position: int, mark: str | None) -> ColumnReading:
    return ColumnReading(
        name=column.name,
        position=position,
        missing=column.missing,
        levels=values.categories.tolist() if isinstance(values, pd.Categorical) else None,
        decimal=mark or ".",
        had_missing=bool(pd.isna(values).any()),
        thousands_points=column.has_thousands_points(mark or "."),
    )
