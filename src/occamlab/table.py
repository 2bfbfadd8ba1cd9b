"""The one form that every dataset takes, its file, its status, and how its faults are told."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from difflib import get_close_matches
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypedDict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

_SPLIT_COLUMNS = b"occamlab.split_columns"
_READING = b"occamlab.reading"
_NAMES_SHOWN = 30
_FAULTS_IN_FULL = 30
_CHARACTERS_SHOWN = 60


class DataError(ValueError):
    """A user's table cannot be used as it is. The message says where, why and what to change."""


class Faults:
    """Gathers what is wrong with each column, so that one run tells it all."""

    def __init__(self) -> None:
        self.messages: dict[str, str] = {}

    @contextmanager
    def of(self, column: str) -> Iterator[None]:
        try:
            yield
        except DataError as error:
            self.messages.setdefault(column, str(error))

    def raise_any(self) -> None:
        lines = list(self.messages.values())[:_FAULTS_IN_FULL]
        if others := list(self.messages)[_FAULTS_IN_FULL:]:
            lines.append(f"These columns have faults too: {', '.join(map(repr, others))}.")
        if lines:
            raise DataError("\n".join(lines))


def shown(value: object) -> str:
    """A value, quoted and short enough for a message."""
    text = " ".join(str(value).split())
    return repr(text if len(text) <= _CHARACTERS_SHOWN else text[:_CHARACTERS_SHOWN] + "…")


def suggestion(wanted: str, names: list[str]) -> str:
    """A sentence with the nearest of ``names``, or else with all of them."""
    if close := get_close_matches(wanted, names):
        return f"Did you mean {' or '.join(map(shown, close))}?"
    more = ", …" if len(names) > _NAMES_SHOWN else ""
    return f"Found: {', '.join(map(shown, names[:_NAMES_SHOWN])) or 'nothing'}{more}."


@dataclass(frozen=True)
class Status:
    """The outcome of fetching one dataset.

    ``notes`` are warnings for the report, ``problems`` say why each source that was tried failed,
    and ``remedy`` says how to supply a dataset that is unavailable.
    """

    name: str
    available: bool
    source: str | None = None
    fingerprint: str | None = None
    rows: int | None = None
    features: int | None = None
    classes: dict[str, int] = field(default_factory=dict)
    nominal: dict[str, int] = field(default_factory=dict)  # those columns, with their positions
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    remedy: str = ""


def write_status(status: Status, path: str | Path) -> None:
    Path(path).write_text(json.dumps(asdict(status), indent=2) + "\n", encoding="utf-8")


def read_status(path: str | Path) -> Status:
    return Status(**json.loads(Path(path).read_text(encoding="utf-8")))


class ColumnReading(TypedDict):
    """How one feature of a user's file was read."""

    name: str
    position: int
    missing: list[str]
    levels: list[str] | None  # None for a numeric column.
    decimal: str
    had_missing: bool
    thousands_points: bool  # Whole numbers such as 1.200, which other readers take for 1.2.


class Reading(TypedDict):
    """How the features of a user's file were read, as plain data. See `read_columns`."""

    columns: list[ColumnReading]
    width: int  # Of the file.
    label_position: int


@dataclass(frozen=True, eq=False)
class Table:
    """Features and labels, with NaN for missing values.

    Numeric columns are float64. Nominal columns and the labels are categories of text, in
    ascending order: by value where every level is a number.

    ``groups`` (levels) and ``times`` (numbers, or datetimes without a zone) say how the rows
    may be split. They are not features, and have no missing values. A user's table has a
    ``reading``, with which new rows are read in the same way.
    """

    features: pd.DataFrame
    labels: pd.Series
    groups: pd.Series | None = None
    times: pd.Series | None = None
    reading: Reading | None = None

    @property
    def split_columns(self) -> dict[str, pd.Series]:
        """Those of ``groups`` and ``times`` that the table has, by field name."""
        columns = {"groups": self.groups, "times": self.times}
        return {role: column for role, column in columns.items() if column is not None}

    @property
    def classes(self) -> dict[str, int]:
        """The number of rows in each class, in ascending order of class."""
        return {label: int(rows) for label, rows in self.labels.value_counts(sort=False).items()}

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the values and their order. Column names and spelling play no part."""
        digest = hashlib.sha256()
        for column in (*(column for _, column in self.features.items()), self.labels):
            digest.update(_as_bytes(column))
        for role, column in self.split_columns.items():
            digest.update(role.encode() + _as_bytes(column))
        return digest.hexdigest()[:16]

    def status(
        self, name: str, source: str, notes: Iterable[str] = (), problems: Iterable[str] = ()
    ) -> Status:
        """The status of a dataset for which ``source`` supplied this table."""
        rows, features = self.features.shape
        return Status(
            name,
            available=True,
            source=source,
            fingerprint=self.fingerprint,
            rows=rows,
            features=features,
            classes=self.classes,
            nominal={
                column: position
                for position, (column, dtype) in enumerate(self.features.dtypes.items())
                if dtype == "category"
            },
            notes=list(notes),
            problems=list(problems),
        )


def _as_bytes(column: pd.Series) -> bytes:
    if column.dtype == "category":
        levels = json.dumps(list(column.cat.categories)).encode()
        return levels + column.cat.codes.to_numpy("<i4").tobytes()
    if column.dtype.kind == "M":
        return column.to_numpy("<M8[us]").tobytes()
    # NaN and zero each have more than one bit pattern.
    return np.where(column.isna(), np.nan, column + 0.0).astype("<f8").tobytes()


def as_nominal(values: pd.Series, spell: Callable[[str], str] = str) -> pd.Series:
    """``values`` as ascending categories. Values that ``spell`` writes alike become one."""
    codes, found = pd.factorize(values)
    categories = categorical(codes, pa.array([spell(value) for value in found], pa.string()))
    return pd.Series(categories, values.index, name=values.name)


def categorical(codes: np.ndarray, texts: pa.Array) -> pd.Categorical:
    """``texts[codes]`` as ascending categories. Null and the code -1 are missing values."""
    encoded = texts.dictionary_encode()
    levels = encoded.dictionary
    order = pc.array_sort_indices(levels).to_numpy()
    with suppress(ValueError):
        numbers = np.array([float(level.as_py()) for level in levels])
        order = order[np.argsort(numbers[order], kind="stable")]
    # The last entry of each of these arrays is the one that -1 picks.
    ranks = np.full(len(levels) + 1, -1, dtype=np.int32)
    ranks[order] = np.arange(len(levels))
    indices = encoded.indices.fill_null(-1) if texts.null_count else encoded.indices
    new_codes = ranks[np.append(indices.to_numpy(), -1)][codes]
    ascending = levels.take(order).to_pylist()
    dtype = _dtype(*ascending) if len(levels) < 100 else _dtype.__wrapped__(*ascending)
    return pd.Categorical.from_codes(new_codes, dtype=dtype, validate=False)


@lru_cache(maxsize=1000)  # It is slow to make, and the columns of a wide table share their levels.
def _dtype(*levels: str) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(levels, dtype=str))


def write_table(table: Table, path: str | Path) -> None:
    """Save as Parquet: the features, the labels, then any groups and times."""
    columns = dict(table.features.items())
    for column in (table.labels, *table.split_columns.values()):
        name = str(column.name)
        while name in columns:
            name += "_"
        columns[name] = column
    nominal = [name for name, column in columns.items() if column.dtype == "category"]
    metadata = {_SPLIT_COLUMNS: " ".join(table.split_columns), _READING: json.dumps(table.reading)}
    pq.write_table(pa.table(columns, metadata=metadata), path, use_dictionary=nominal)


def load_table(path: str | Path) -> Table:
    """Load what `write_table` saved, a column at a time, so that no second copy is ever held."""
    columns = {}
    with pq.ParquetFile(path) as file:
        metadata = file.schema_arrow.metadata or {}
        for name in file.schema_arrow.names:
            column = file.read([name], use_threads=False).column(0).to_pandas().rename(name)
            # Parquet does not promise to keep the order of the levels.
            columns[name] = as_nominal(column) if column.dtype == "category" else column
    roles = metadata.get(_SPLIT_COLUMNS, b"").decode().split()
    split_columns = {role: columns.popitem()[1] for role in reversed(roles)}
    _, labels = columns.popitem()
    reading = json.loads(metadata.get(_READING, "null"))
    return Table(pd.DataFrame(columns, copy=False), labels, reading=reading, **split_columns)
