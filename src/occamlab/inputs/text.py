"""What a piece of text may stand for: a number, a missing value, or a level."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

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
