"""What a piece of text stands for: a number, a missing value, or a level of a nominal column.

Levels are recognised again when they come back as another type. A parser types each file by what
it holds, so the text "1" of a training file may well be the number 1 in the next.
"""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

#: Among numbers, these are missing values. Among words they are levels, as "None" may well be.
_MISSING = {"", "?", ".", "-", "na", "n/a", "#n/a", "<na>", "nan", "none", "null"}
_INTEGER = re.compile(r"[-+]?\d+")
#: As programs write it, in lower case.
PLAIN_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)")
#: Also as people write them: "1,5", "1,200.50", "$12", "40%", "<0.1".
_AMOUNT = re.compile(r"[-+<>$€£ ]*\d[\d.,' ]*[%$€£]?")
_PADDED = re.compile(r"0\d+")
#: So many numerals, each in a few rows, are a list of codes.
_MOST_CODES = 20
_ROWS_PER_CODE = 3
#: So many are one in any case.
_FEW_CODES = 5
#: The code of every level that has none of its own.
UNKNOWN = 0
_TRUTHS = {"true": 1, "false": 0}


def is_missing_mark(value: Any) -> bool:
    return isinstance(value, str | bytes) and plain_text(value) in _MISSING


def plain_text(value: str | bytes) -> str:
    return (value.decode(errors="replace") if isinstance(value, bytes) else value).strip().lower()


def as_number(text: str) -> int | float | None:
    """The number that a plain text spells, if any. Integers keep all their digits."""
    if not PLAIN_NUMBER.fullmatch(text):
        return None
    # int() refuses very long text.
    return int(Decimal(text)) if _INTEGER.fullmatch(text) else float(text)


def holds_levels(values: Sequence[str | bytes], counts: Sequence[int], name: Any) -> bool:
    """Whether a column with these distinct texts is nominal, or else numeric. Doubt is an error."""
    numerals: list[str] = []
    words: list[str] = []
    n_numeral_rows = n_rows = 0
    for text, count in zip(map(plain_text, values), counts, strict=True):
        if text not in _MISSING:
            is_numeral = bool(PLAIN_NUMBER.fullmatch(text) or _AMOUNT.fullmatch(text))
            (numerals if is_numeral else words).append(text)
            n_numeral_rows += count * is_numeral
            n_rows += count
    if 2 * n_numeral_rows <= n_rows or all(map(_PADDED.fullmatch, numerals)):
        return True

    # A mark is often all that made a parser leave numbers as text.
    has_marks = len(numerals) + len(words) < len(values)
    most_codes = _FEW_CODES if has_marks else min(_MOST_CODES, n_rows // _ROWS_PER_CODE)
    is_short = len(numerals) <= max(most_codes, _FEW_CODES)
    numbers: list[Any] = [as_number(text) for text in numerals]
    if words or None in numbers:
        if is_short:
            return True
        odd = words[0] if words else numerals[numbers.index(None)]
        raise ValueError(
            f"Column {name!r} holds numbers as text, but {odd!r} is not a plain number. Mend such "
            "values, or list the column in categorical_features."
        )
    if is_short and (len(set(numbers)) < len(numbers) or all(n % 1 == 0 for n in numbers)):
        return True
    if not all(map(_INTEGER.fullmatch, numerals)):
        return False
    is_running_number = len(numbers) == n_rows and max(numbers) - min(numbers) < 2 * n_rows
    if is_running_number or any(map(_PADDED.fullmatch, numerals)):
        return True
    raise ValueError(
        f"Column {name!r} holds {len(numbers)} different whole numbers as text, which could be "
        "amounts or codes. Convert it to numbers, or give categorical_features: the columns that "
        "it lists are nominal, and all others are read as numbers."
    )


class Levels:
    """Each of ``values`` takes the next of ``codes``.

    ``kinds`` are those of all the column's levels at fit, with a code or without.
    """

    def __init__(self, values: list, codes: Iterable[int], kinds: list[str] | None = None) -> None:
        self.codes = dict(zip(values, codes, strict=False))
        self.kinds = kinds_of(values) if kinds is None else kinds
        self._is_all_text = all(isinstance(value, str) for value in values)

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
