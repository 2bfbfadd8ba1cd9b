"""A table, in no particular format."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

NO_VALUE = "–"


@dataclass(frozen=True)
class Value:
    """A number, or the words that stand in its place, with the published figure beside it."""

    number: float | str
    format: str = ""
    error: float | None = None
    published: "Value | None" = None
    is_best: bool = False

    @classmethod
    def of(cls, number: float, format: str = "", error: float = math.nan) -> "Value":
        """NaN means that there is no such number."""
        if pd.isna(number):
            return BLANK
        return cls(number, format, None if math.isnan(error) else error)

    def beside(self, published: "Value | None") -> "Value":
        return replace(self, published=None if published == BLANK else published)

    @property
    def own_text(self) -> str:
        if isinstance(self.number, str):
            return self.number or NO_VALUE
        error = "" if self.error is None else f" ± {self.error:{self.format}}"
        return f"{self.number:{self.format}}{error}"

    @property
    def published_text(self) -> str:
        return f"({self.published.own_text})" if self.published else ""


Cell = Value | str
BLANK = Value("")


@dataclass(frozen=True)
class Table:
    """``name`` is its file's stem. ``labels`` say what data it shows, ``notes`` how to read it."""

    name: str
    title: str
    labels: list[str]
    notes: list[str]
    columns: list[tuple[str, list[Cell]]]

    @property
    def header(self) -> list[str]:
        return [name for name, _ in self.columns]

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(cells for _, cells in self.columns), strict=True))

    @property
    def numeric(self) -> list[bool]:
        return [isinstance(cell, Value) for cell in self.rows[0]]


def columns_of(frame: pd.DataFrame, formats: Mapping[str, str]) -> list[tuple[str, list[Cell]]]:
    """The frame's columns: as numbers those that have a format, and the others as text."""
    return [
        (name, [Value.of(one, formats[name]) if name in formats else str(one) for one in column])
        for name, column in frame.items()
    ]


def mark_best(values: Iterable[Value], *, higher_is_better: bool) -> list[Cell]:
    """Mark the best number, and those that print the same. One that has no rival is not marked."""
    values = list(values)
    shown = [
        math.nan if isinstance(value.number, str) else float(f"{value.number:{value.format}}")
        for value in values
    ]
    numbers = [number for number in shown if not math.isnan(number)]
    best = (max if higher_is_better else min)(numbers) if len(numbers) > 1 else None
    return [
        replace(value, is_best=True) if number == best else value
        for value, number in zip(values, shown, strict=True)
    ]
