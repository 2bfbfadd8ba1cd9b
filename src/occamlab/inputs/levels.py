"""The levels of a nominal column, recognised again when they come back as another type.

A parser types each file by what it holds, so the text "1" of a training file may well be the
number 1 in the next.
"""

import math
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from occamlab.inputs.text import as_number, is_missing_mark, plain_text

#: The code of every level that has none of its own.
UNKNOWN = 0
_TRUTHS = {"true": 1, "false": 0}


class Levels:
    """``values`` have the codes from ``first_code`` on.

    ``kinds`` are those of all the column's levels at fit, with a code or without.
    """

    def __init__(self, values: list[Any], first_code: int, kinds: list[str] | None = None) -> None:
        self.codes = {value: code for code, value in enumerate(values, first_code)}
        self.kinds = kinds_of(values) if kinds is None else kinds

    def add(self, value: Any, code: int) -> None:
        self.codes[value] = code
        self.kinds = sorted({*self.kinds, *kinds_of([value])})
        if "_by_key" in vars(self):
            self._by_key.setdefault(_key(value), []).append(value)
        self._is_all_text = self._is_all_text and isinstance(value, str)

    def encode(self, values: Iterable[Any], name: Any) -> list[float]:
        codes = self.codes
        return [codes.get(value) or self._recognise(value, name) for value in values]

    def _recognise(self, value: Any, name: Any) -> float:
        if pd.isna(value):
            return math.nan
        if not self.codes or (isinstance(value, str) and self._is_all_text):
            return UNKNOWN
        key = _key(value)
        # Of one type, two values differ, unless one is the other after a round trip to float32.
        twins = [
            level
            for level in self._by_key.get(key, ())
            if type(level) is not type(value) or key in (level, value)
        ]
        if len(twins) > 1:
            raise ValueError(
                f"Column {name!r} holds {value!r}, which could be any of the levels {twins} that "
                "it had at fit. Give the column the type that it had then."
            )
        if twins:
            return self.codes[twins[0]]
        if _kind(key) in self.kinds:
            return UNKNOWN
        if is_missing_mark(value):
            return math.nan
        raise ValueError(
            f"Column {name!r} holds {value!r}, but its levels at fit were of another type, like "
            f"{next(iter(self.codes))!r}. Give the column the type that it had then."
        )

    @cached_property
    def _is_all_text(self) -> bool:
        return all(isinstance(level, str) for level in self.codes)

    @cached_property
    def _by_key(self) -> dict[Any, list[Any]]:
        levels: dict[Any, list[Any]] = {}
        for level in self.codes:
            levels.setdefault(_key(level), []).append(level)
        return levels


def distinct_levels(column: Any) -> tuple[np.ndarray, list[Any]]:
    """Each row's position among the levels, or -1 if its value is missing; and the levels.

    Where a column mixes types, a number is the same level as the one text that spells it.
    """
    positions, found = pd.factorize(column)
    values = found.tolist()
    if len({isinstance(value, str) for value in values}) < 2:
        return positions, values
    spellings: dict[Any, list[int]] = {}
    for position, value in enumerate(values):
        if isinstance(value, str):
            spellings.setdefault(_key(value), []).append(position)
    twins = [spellings.get(_key(value), []) for value in values]
    merged = [twin[0] if len(twin) == 1 else own for own, twin in enumerate(twins)]
    kept, renumbered = np.unique(merged, return_inverse=True)
    return np.append(renumbered, -1)[positions], [values[position] for position in kept]


def kinds_of(values: Iterable[Any]) -> list[str]:
    return sorted({_kind(_key(value)) for value in values})


def _key(value: Any) -> Any:
    """The same for a level in any type: the number that it stands for, or else its text."""
    if isinstance(value, str | bytes):
        text = plain_text(value)
        number = _TRUTHS.get(text, as_number(text))
        if number is None:
            return value if isinstance(value, str) else value.decode(errors="replace")
        value = number
    if isinstance(value, np.bool_ | Decimal | Real):
        if abs(value) >= 2**24 or value == int(value):  # type: ignore[operator, arg-type]
            return value.item() if isinstance(value, np.generic) else value
        return float(np.float32(value))
    return value


def _kind(key: Any) -> str:
    if isinstance(key, str):
        return "text"
    return "number" if isinstance(key, Decimal | Real) else "other"
