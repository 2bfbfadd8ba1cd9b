"""A table, in no particular format."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

NO_VALUE = "–"


@dataclass(frozen=True)
class Value:
    """A number, or the words that stand in its place, with the slides' figure beside it."""

    number: float | str
    format: str = ""
    error: float | None = None
    published: "Value | None" = None
    is_best: bool = False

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
    header: list[str]
    rows: list[list[Cell]]

    @property
    def columns(self) -> list[tuple[Cell, ...]]:
        return list(zip(*self.rows, strict=True))

    @property
    def numeric(self) -> list[bool]:
        return [isinstance(cell, Value) for cell in self.rows[0]]


def mark_best(values: Iterable[Value], *, higher_is_better: bool) -> list[Value]:
    """Mark the best number, and those that print the same. One that has no rival is not marked."""
    values = list(values)
    shown = [
        math.nan if isinstance(value.number, str) else float(f"{value.number:{value.format}}")
        for value in values
    ]
    numbers = [number for number in shown if not math.isnan(number)]
    if len(numbers) < 2:
        return values
    best = max(numbers) if higher_is_better else min(numbers)
    return [
        replace(value, is_best=True) if number == best else value
        for value, number in zip(values, shown, strict=True)
    ]


def transposed(columns: Iterable[Iterable[Cell]]) -> list[list[Cell]]:
    return list(map(list, zip(*columns, strict=True)))
