"""The one form that every dataset takes, whatever its source, and its file."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from occamlab.datasets.status import Status

_SPLIT_COLUMNS = b"occamlab.split_columns"


@dataclass(frozen=True, eq=False)
class Table:
    """Features and labels, with NaN for missing values.

    Numeric columns are float64. Nominal columns and the labels are categories of text, in
    ascending order: by value where every level is a number.

    ``groups`` (categories) and ``times`` (numbers, or datetimes without a zone) say how the rows
    may be split. They are not features, and have no missing values.
    """

    features: pd.DataFrame
    labels: pd.Series
    groups: pd.Series | None = None
    times: pd.Series | None = None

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
    spelt = [spell(value) for value in found]
    levels = pd.Index(_ascending(set(spelt)), dtype=str)
    # A gap has the code -1, which picks the last entry.
    new_codes = np.append(levels.get_indexer(spelt), -1)[codes]
    return pd.Series(pd.Categorical.from_codes(new_codes, levels), values.index, name=values.name)


def _ascending(levels: set[str]) -> list[str]:
    in_text_order = sorted(levels)
    try:
        return sorted(in_text_order, key=float)
    except ValueError:
        return in_text_order


def write_table(table: Table, path: str | Path) -> None:
    """Save as Parquet: the features, the labels, then any groups and times."""
    columns = dict(table.features.items())
    for column in (table.labels, *table.split_columns.values()):
        name = str(column.name)
        while name in columns:
            name += "_"
        columns[name] = column
    nominal = [name for name, column in columns.items() if column.dtype == "category"]
    content = pa.table(columns, metadata={_SPLIT_COLUMNS: " ".join(table.split_columns)})
    pq.write_table(content, path, use_dictionary=nominal)


def load_table(path: str | Path) -> Table:
    """Load what `write_table` saved, a column at a time, so that no second copy is ever held."""
    columns = {}
    with pq.ParquetFile(path) as file:
        roles = (file.schema_arrow.metadata or {}).get(_SPLIT_COLUMNS, b"").decode().split()
        for name in file.schema_arrow.names:
            column = file.read([name], use_threads=False).column(0).to_pandas().rename(name)
            # Parquet does not promise to keep the order of the levels.
            columns[name] = as_nominal(column) if column.dtype == "category" else column
    split_columns = {role: columns.popitem()[1] for role in reversed(roles)}
    _, labels = columns.popitem()
    return Table(pd.DataFrame(columns, copy=False), labels, **split_columns)
