"""From a user's file and its settings to a checked table, with notes on what looks wrong in it."""

import os
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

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
from occamlab.reading.dates import is_month_and_year, read_dates
from occamlab.reading.formats import read_cells
from occamlab.reading.options import Key, ReadOptions
from occamlab.table import ColumnReading, DataError, Faults, Reading, Table, shown

_REFUSALS = {
    "date": "{} is a date or a time, which is not a feature. Turn the column into numbers, or "
    "list it under `ignore`. If it orders the rows, set `time` to it; if it holds categories, "
    "list it under `nominal`.",
    "quantity": "{} is a number with a unit or a sign beside it. Leave the bare numbers, in one "
    "unit. If the column holds categories, list it under `nominal`; to leave it out, under "
    "`ignore`.",
}
_SAMPLE_ROWS = 20_000
_FEWEST_IDS = 10
_FEWEST_REPEATING_IDS = 20
_ID_NAME = re.compile(r"(?i:(?<![a-z])(?:id|uuid)(?![a-z]))|[a-z]I[dD]$")
_NUMBER_NAME = re.compile(r"(?<![a-z])(?:key|index|no|nr|number|code)(?![a-z])", re.IGNORECASE)
# A column gives the label away if it leaves this share of the errors that chance would make.
_LEAK_ERROR_SHARE = 0.03
_FEWEST_CHANCE_ERRORS = 4
_ROWS_PER_CODE = 5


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
    table, notes = read_own(**locals())
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return table.features, table.labels


def read_own(path: str | os.PathLike[str], **settings: Any) -> tuple[Table, list[str]]:
    """The table in a file, and notes on it. ``settings`` are those of `read_table`."""
    options = ReadOptions.of(settings)
    return as_table(read_cells(Path(path).expanduser(), options), options)


def as_table(cells: Cells, options: ReadOptions) -> tuple[Table, list[str]]:
    """Give each column its role and its type."""
    if not len(cells.lines):
        raise DataError(f"{cells.origin} has a header but no rows.")
    roles, nominal, ignored = _roles(cells, options)
    plain = missing_markers(options, [m for m in ALWAYS_MISSING if m not in cells.not_missing])
    with_words = missing_markers(options, [*plain, *MISSING_WORDS])

    def column(name: str) -> Column:
        return Column(cells, name, plain if cells.declared.get(name) == "nominal" else with_words)

    unused = {*roles.values(), *ignored, *cells.not_features}
    columns = {name: column(name) for name in cells.columns if name not in unused}
    kinds = {name: "nominal" if name in nominal else c.kind() for name, c in columns.items()}
    numeric = [columns[name] for name, kind in kinds.items() if kind == "numeric"]
    time = column(roles["time"]) if "time" in roles else None
    if time and time.kind() == "numeric" and not is_month_and_year(time):
        numeric.append(time)
    marks = choose_marks(numeric, options.decimal)
    del numeric  # Each column's text is freed once it has been read.

    def numbers(column: Column) -> np.ndarray:
        is_sure = options.decimal is not None or column.declared is not None
        return column.numbers(marks[column.name], mark_is_sure=is_sure)

    faults, label = Faults(), roles["label"]
    with faults.of(label):
        declared = label in nominal or cells.declared.get(label) == "nominal"
        labels = class_labels(Column(cells, label, plain), with_words, declared=declared)
    split = {}
    if "group" in roles:
        group = column(roles["group"])
        with faults.of(group.name):
            groups = group.levels()
            _refuse_missing(group, "group", groups.isna())
            split["groups"] = pd.Series(groups, name=group.name)
    if time:
        with faults.of(time.name):
            times = numbers(time) if time.name in marks else None
            absent = time.is_missing() if times is None else np.isnan(times)
            _refuse_missing(time, "time", absent)
            split["times"] = pd.Series(read_dates(time) if times is None else times, name=time.name)

    features: dict[str, Values] = {}
    readings, notes = [], list(cells.notes)
    positions = {name: position for position, name in enumerate(cells.positions)}
    for name, kind in kinds.items():
        with faults.of(name):
            feature = columns.pop(name)
            if kind in _REFUSALS and not feature.is_missing().all():
                raise feature.error(feature.rows_of_kind(kind), _REFUSALS[kind])
            values = numbers(feature) if kind == "numeric" else feature.levels()
            if kind == "nominal" and name not in nominal and not feature.declared:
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


def _roles(cells: Cells, options: ReadOptions) -> tuple[dict[str, str], set[str], set[str]]:
    """The columns of the label, the group and the time; the nominal ones; the ignored ones."""
    faults, roles = Faults(), {}
    listed: dict[str, set[str]] = {"nominal": set(), "ignore": set()}
    for role in ("label", "group", "time"):
        if (key := getattr(options, role)) is not None:
            with faults.of(str(key)):
                roles[role] = cells.named(role, key)
    for setting, names in listed.items():
        for key in getattr(options, setting):
            is_within = as_position(key, len(cells.positions)) is not None
            is_skipped = is_within and cells.find(key) is None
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


def _refuse_missing(column: Column, role: str, missing: np.ndarray) -> None:
    if missing.any():
        raise column.error(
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
