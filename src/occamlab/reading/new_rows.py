"""Reads raw rows, as pandas gives them, in the way that a user's file was read."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from occamlab.reading.cells import Cells, as_text, name_key
from occamlab.reading.columns import MISSING_WORDS, Column, as_float
from occamlab.table import ColumnReading, DataError, Faults, Reading, shown

_ORIGIN = "The new rows"
_AS_TEXT = "Read the file as text: pandas.read_csv(..., dtype=str, keep_default_na=False)."
# Words that `pandas.read_csv` turns into NaN, though they may be levels.
_LOST_BY_PANDAS = {*MISSING_WORDS, "None", "#N/A", "#NA", "<NA>"}


def read_columns(rows: Any, reading: Reading) -> pd.DataFrame:
    """The features in a DataFrame or an array, with the values that `read_table` would give.

    ``reading`` is a table's. Other columns, the label among them, may be there or not. Levels that
    the table did not have follow those that it had. Raises `DataError`, with every faulty column.
    """
    frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows)
    faults, features = Faults(), {}
    for how, position in zip(reading["columns"], _positions(frame, reading), strict=True):
        with faults.of(how["name"]):
            read = _numbers if how["levels"] is None else _levels
            features[how["name"]] = read(frame.iloc[:, position], how)
    faults.raise_any()
    return pd.DataFrame(features, index=frame.index)


def _positions(frame: pd.DataFrame, reading: Reading) -> list[int]:
    """Where each feature is: by name or, in a frame without names, by position."""
    names, wanted = [str(name) for name in frame.columns], reading["columns"]
    exact = {name: position for position, name in enumerate(names)}
    alike = {name_key(name): position for position, name in enumerate(names)}
    found = {}
    for how in wanted:
        name, unnamed = how["name"], f"Unnamed: {how['position']}"
        nameless = exact.get(unnamed) if name == f"column {how['position'] + 1}" else None
        found[name] = exact.get(name, alike.get(name_key(name), nameless))
    if None not in found.values():
        return [position for position in found.values() if position is not None]
    if list(frame.columns) == list(range(len(names))):
        positions = [how["position"] for how in wanted]
        if len(names) == len(wanted):
            return list(range(len(names)))
        if len(names) == reading["width"]:
            return positions
        if len(names) == reading["width"] - 1:
            return [position - (position > reading["label_position"]) for position in positions]
    absent = [name for name, position in found.items() if position is None]
    raise DataError(
        f"{_ORIGIN} lack the columns {', '.join(map(shown, absent[:10]))}. They have "
        f"{', '.join(map(shown, names[:10]))}. Check the delimiter and the header."
    )


def _column(values: pa.Array, how: ColumnReading) -> Column:
    name, lines = how["name"], np.arange(1, len(values) + 1)
    cells = Cells(_ORIGIN, {name: values}, lines, [name], counts_data_rows=True)
    return Column(cells, name, how["missing"])


def _texts(codes: np.ndarray, texts: list[str], absent: str | None = None) -> pa.Array:
    return pa.array([*texts, absent], pa.string()).take(np.where(codes < 0, len(texts), codes))


def _numbers(raw: pd.Series, how: ColumnReading) -> np.ndarray:
    if raw.dtype.kind in "iuf":
        precision = np.float32 if raw.dtype in (np.float32, "Float32") else np.float64
        numbers = raw.to_numpy(precision, na_value=np.nan)
        column = _column(pa.array(numbers), how)
        if how["thousands_points"] and (numbers % 1 > 0).any():
            problem = f"{{}} may have lost the zeros after a thousands point. {_AS_TEXT}"
            raise column.error(numbers % 1 > 0, problem)
    else:
        codes, values = pd.factorize(raw)
        texts = [as_text(value, how["decimal"]) for value in values.tolist()]
        column = _column(_texts(codes, texts), how)
    return column.numbers(how["decimal"], mark_is_sure=True)


def _levels(raw: pd.Series, how: ColumnReading) -> pd.Categorical:
    levels = how["levels"] or []
    codes, found = pd.factorize(raw)
    values = found.tolist()
    if not all(isinstance(value, str) for value in values):
        values = _spelt_as_levels(values, how)
    # If the table had no missing value here, NaN stands for the one level that pandas blanks.
    lost = list(_LOST_BY_PANDAS.intersection(levels))
    is_lost = len(lost) == 1 and lost[0] not in values and not how["had_missing"]
    absent = lost[0] if is_lost and raw.dtype != "category" else None
    categories = _column(_texts(codes, values, absent), how).levels()
    known = set(levels)
    unseen = [level for level in categories.categories.tolist() if level not in known]
    return categories.set_categories(pd.Index([*levels, *unseen], dtype=str))


def _spelt_as_levels(values: list, how: ColumnReading) -> list[str]:
    """Each number or boolean as the level, or the missing marker, that pandas parsed it from."""
    spellings: dict[tuple[type, object], list[str]] = defaultdict(list)
    for level in [*(how["levels"] or ()), *how["missing"]]:
        if level.lower() in ("true", "false"):
            spellings[bool, level.lower() == "true"].append(level)
        elif (number := as_float(level.replace(",", "."))) is not None:
            spellings[float, number].append(level)
            if level.lstrip("+-").isdecimal():
                spellings[int, int(level)].append(level)
    texts = []
    for value in values:
        value = value.item() if isinstance(value, np.number | np.bool_) else value
        matches = spellings.get((type(value), value), [])
        if type(value) is int and not matches and abs(value) <= 2**53:
            matches = spellings.get((float, value), [])
        if len(matches) > 1 and not set(matches) <= set(how["missing"]):
            raise DataError(
                f"{_ORIGIN}, column {how['name']!r}: {value} may stand for any of the levels "
                f"{', '.join(map(shown, matches[:5]))}. {_AS_TEXT}"
            )
        texts.append(matches[0] if matches else as_text(value))
    return texts
