"""A user's table as its file has it, before any column is given a type."""

import datetime
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Literal

import numpy as np
import pyarrow as pa

from occamlab.table import DataError, suggestion

# Spaces that a spreadsheet or a web page leaves around a value, the invisible ones too; and the
# mark with which DOS ended a file.
SPACES = " \t\r\n\xa0\u2007\u2009\u200b\u202f\u3000\ufeff\x1a"
LIMITS = {
    "rows": 10_000_000,
    "columns": 100_000,
    "cells": 200_000_000,
    "bytes of text": 1_500_000_000,
    "bytes in a line": 10_000_000,
    "cells in a sheet": 30_000_000,
}
CHUNK = 2**20  # How much of a file is read at once.
_VALUES_AT_ONCE = 500_000

Kind = Literal["numeric", "nominal", "date"]


@dataclass(frozen=True)
class Cells:
    """Columns of text, or of numbers and dates where the format stores them so."""

    origin: str
    columns: dict[str, pa.Array]
    lines: np.ndarray  # Where each row starts in the file or sheet, from 1.
    positions: list[str | None]  # The name at each position; None for a column that is skipped.
    declared: dict[str, Kind] = field(default_factory=dict)
    decimal: str | None = "."  # The decimal mark that the format suggests.
    counts_data_rows: bool = False  # Messages then count rows, not lines.
    last_lines: np.ndarray | None = None  # Where each row ends, if any takes several lines.
    sheet: str | None = None
    not_missing: tuple[str, ...] = ()  # Usual markers that the format has shown to be values.
    not_features: list[str] = field(default_factory=list)  # As the file itself says.
    notes: list[str] = field(default_factory=list)

    def row(self, index: int) -> str:
        return f"data row {index + 1}" if self.counts_data_rows else f"row {self.lines[index]}"

    def find(self, key: object) -> str | None:
        """The column with this name, in any letter case, or else at this position."""
        if str(key) in self.columns:
            return str(key)
        if alike := self._alike(key):
            return alike[0] if len(alike) == 1 else None
        position = as_position(key, len(self.positions))
        return None if position is None else self.positions[position]

    def named(self, setting: str, key: object) -> str:
        """As `find`, for a column that ``setting`` needs."""
        if (name := self.find(key)) is not None:
            return name
        if is_position(key):
            raise DataError(
                f"{self.origin}: `{setting}` is {key}, but no column of values has that name or "
                f"position. Positions run from 0 to {len(self.positions) - 1}, or back from -1."
            )
        raise DataError(
            f"{self.origin}: `{setting}` names {key!r}, but no column has exactly that name. "
            + suggestion(str(key), self._alike(key) or list(self.columns))
        )

    def _alike(self, key: object) -> list[str]:
        return self._by_key.get(name_key(str(key)), [])

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.columns:
            names.setdefault(name_key(name), []).append(name)
        return names


def as_columns(
    rows: Iterator[tuple[int, list]], width: int
) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """Numbered rows of text as columns, and their numbers. Few are Python objects at a time."""
    pieces: list[list[pa.Array]] = [[] for _ in range(width)]
    numbers: list[int] = []
    while piece := dict(islice(rows, max(_VALUES_AT_ONCE // width, 100))):
        numbers += piece
        values = pa.array(list(piece.values()), pa.list_(pa.string(), width)).flatten()
        for position, column in enumerate(pieces):
            column.append(values.take(np.arange(position, len(values), width)))
    return [pa.chunked_array(column, pa.string()) for column in pieces], np.array(numbers, int)


def joined(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def check_size(origin: object, sizes: dict[str, int]) -> None:
    for what, size in sizes.items():
        if size > LIMITS[what]:
            raise DataError(
                f"{origin} has more than {LIMITS[what]:,} {what}, which is the reader's limit. "
                "Take a part of the table, or load it yourself and pass X and y."
            )


def check_shape(origin: object, rows: int, columns: int) -> None:
    check_size(origin, {"rows": rows, "columns": columns, "cells": rows * columns})


def is_position(key: object) -> bool:
    return re.fullmatch(r"-?[0-9]{1,18}", str(key)) is not None


def as_position(key: object, width: int) -> int | None:
    """``key`` as a position from 0, if it is one among ``width`` columns."""
    return int(str(key)) % width if is_position(key) and -width <= int(str(key)) < width else None


def tidy(text: str) -> str:
    """With one plain space between words, and one spelling of each accented letter."""
    return " ".join(unicodedata.normalize("NFC", text.strip(SPACES)).split())


def name_key(name: str) -> str:
    """What two spellings of one column's name have in common."""
    return tidy(name).casefold()


def as_text(value: object, decimal: str = ".") -> str:
    """A typed value as text. Numbers take ``decimal``, to read like those typed as text."""
    if isinstance(value, float):
        return str(value).removesuffix(".0").replace(".", decimal)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)
