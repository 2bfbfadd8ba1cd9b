"""Turns a column of cells into numbers, levels or classes, and refuses to guess."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from occamlab.inputs.text import PLAIN_NUMBER
from occamlab.reading.cells import SPACES, Cells, as_text, tidy
from occamlab.reading.options import ReadOptions
from occamlab.table import DataError, categorical, shown

Values: TypeAlias = np.ndarray | pd.Categorical

ALWAYS_MISSING = ("", "?", "#N/A", "<NA>")
# These can also be real: NA is North America, and null a kind of hypothesis.
MISSING_WORDS = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null")
USUAL_MISSING = ALWAYS_MISSING + MISSING_WORDS

# More distinct numbers than this are likelier a measurement than a set of classes.
_MOST_WHOLE_CLASSES = 30
_MOST_FRACTIONAL_CLASSES = 5
_FEW_CLASSES = 10

_VALUES_JUDGED = 2_000
_OTHER_MARK = {".": ",", ",": "."}
_GROUP_SPACES = " '’\xa0\u2009\u202f"
_SIGN = "[-+−]?"
_NUMBER = {
    mark: re.compile(
        rf"{_SIGN}(?:(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}{_GROUP_SPACES}][0-9]{{3}})+)"
        rf"(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity)|∞)"
    )
    for mark, other in _OTHER_MARK.items()
}
_DIGITS_AS_NINES = bytes.maketrans(b"012345678", b"9" * 9)
# By first byte. A real minus takes three.
_SIGN_LENGTHS = np.array([{0x2B: 1, 0x2D: 1, 0xE2: 3}.get(byte, 0) for byte in range(256)], np.int8)
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0{1,2}")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d{1,2}")

MONTHS = (
    *("jan(?:uary)?", "feb(?:ruary)?", "mar(?:ch)?", "apr(?:il)?", "may", "june?", "july?"),
    *("aug(?:ust)?", "sep(?:t|tember)?", "oct(?:ober)?", "nov(?:ember)?", "dec(?:ember)?"),
)
_MONTH = "|".join(MONTHS)
WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"(?:{WEEKDAY})?(?:\d{{1,4}}(?P<mark>[-/.])(?:\d\d?|[^\W\d]{{3}})(?P=mark)\d{{1,4}}"
    rf"|(?:{_MONTH})\.?[- /]?(?:{_DAY},?[- /])?\d\d?(?:\d\d)?"
    rf"|{_DAY}\.?[- /]?(?:of )?(?:{_MONTH})\.?(?:,?[- /]?\d\d(?:\d\d)?)?"
    r"|\d\d?\.? [^\W\d]{3,10}\.? \d{4}|\d{4}年.*)(?:[ ,T_].*)?"
    r"|(?:19|20)\d\d(?:[-/](?:0[1-9]|1[0-2])|[- ]?Q[1-4])|\d\d?/(?:19|20)\d\d"
    r"|(?:\d+ days?,? )?\d{1,3}:\d\d.*",
    re.IGNORECASE,
)
_AMOUNT = rf"{_SIGN}[.,]?\d(?:[\d.,{_GROUP_SPACES}]*\d)?"
_UNIT = r"(?:[^\W\d_]|[%‰°/$€£¥₹])[^\s\d]*\d?"
# Amounts, percentages and measures with a unit; but not 1st, 2nd class or 10-19.
_QUANTITY = re.compile(
    rf"""[-+−('"=]*(?:[$€£¥₹]|[A-Z]{{3}} |[A-Z]{{1,2}}\$)?\s?{_AMOUNT}(?!st\b|nd\b|rd\b|th\b)"""
    rf"(?:\s?[^\d\s]{{0,5}}|\s{_UNIT}(?:\s{_UNIT}){{0,2}}|[^\W\d]+[/·^²³]\S*|[cmk]?m[23])"
    rf"""|\d+\s?(?:'|ft|h|lbs?|min)\s?\d+\s?(?:"|''|in|m|min|oz|s)?"""
)


def missing_markers(options: ReadOptions, usual: Iterable[str]) -> list[str]:
    markers = {*usual, *(str(marker).strip(SPACES) for marker in options.missing)}
    return sorted(markers - set(map(str, options.not_missing)))


@lru_cache(maxsize=10_000)
def decimal_marks(text: str) -> str:
    """The decimal marks under which ``text`` is a number."""
    return "".join(mark for mark, number in _NUMBER.items() if number.fullmatch(text))


def is_number(text: str) -> bool:
    return bool(decimal_marks(text.strip(SPACES)))


class Column:
    """One column of cells, with its ``missing`` markers.

    Text is held as ``values[codes]``, so that a value which recurs is looked at once.
    """

    def __init__(self, cells: Cells, name: str, missing: list[str]) -> None:
        self.cells, self.name, self.missing = cells, name, missing
        self.stored, self.declared = cells.columns[name], cells.declared.get(name)
        kind = self.stored.type
        self.holds_numbers = pa.types.is_floating(kind) or pa.types.is_integer(kind)

    def error(self, faulty: np.ndarray, problem: str) -> DataError:
        """The error for the first of the ``faulty`` rows. ``{}`` in ``problem`` is its value."""
        rows = np.flatnonzero(faulty)
        others = f" (and {len(rows) - 1:,} more)" if len(rows) > 1 else ""
        value = shown(as_text(self.stored[rows[0]].as_py()))
        place = f"{self.cells.origin}, column {self.name!r}, {self.cells.row(rows[0])}{others}"
        return DataError(f"{place}: {problem.replace('{}', value, 1)}")

    @cached_property
    def _encoded(self) -> tuple[pa.Array, np.ndarray]:
        stored = self.stored
        if pa.types.is_dictionary(stored.type):
            stored = stored.dictionary_decode()
        if pa.types.is_string_view(stored.type) or pa.types.is_large_string(stored.type):
            stored = stored.cast(pa.string())
        is_text = pa.types.is_string(stored.type)
        if is_text and (len(stored[:1000].unique()) > 0.8 * min(len(stored), 1000)):
            values, codes = stored, np.arange(len(stored), dtype=np.int32)
        else:
            values, codes = distinct(stored)
        if not is_text:
            values = pa.array([as_text(value) or None for value in values.to_pylist()], "string")
        if not _is_printable_ascii(text := _bytes(values)) or b" " in text:
            values = pc.utf8_trim(values, SPACES)
        is_missing = pc.is_in(values, _as_array(*self.missing))
        if is_missing.true_count:
            values = pc.if_else(is_missing, _as_array(None)[0], values)
        return values, codes

    @property
    def values(self) -> pa.Array:
        """Trimmed text, with null for a missing value."""
        return self._encoded[0]

    @property
    def codes(self) -> np.ndarray:
        return self._encoded[1]

    @cached_property
    def _with_points(self) -> np.ndarray | None:
        """The numbers of the commonest kind of column, which need no closer look: 0.25, 1.5."""
        head = filter(None, self.values[:20].to_pylist())
        if any(decimal_marks(text) == "." for text in head):
            with suppress(pa.ArrowInvalid):
                numbers = self.values.cast(pa.float64()).to_numpy(zero_copy_only=False)
                if np.count_nonzero(np.isnan(numbers)) == self.values.null_count:
                    return numbers
        return None

    @cached_property
    def _shapes(self) -> tuple[pa.Array, np.ndarray]:
        """The values with 9 for each digit but a leading 0, and the shape of each.

        A million numbers have few shapes, and the shape tells how to read them.
        """
        valid, offsets, _ = self.values.buffers()
        text = _bytes(self.values) + b"    "
        letters = np.frombuffer(text, np.uint8)
        nines = np.frombuffer(bytearray(text.translate(_DIGITS_AS_NINES)), np.uint8)
        starts = np.frombuffer(offsets, np.int32, len(self.values), 4 * self.values.offset)
        starts = starts + _SIGN_LENGTHS[letters[starts]]
        nines[starts[letters[starts] == ord("0")]] = ord("0")
        buffers = [valid, offsets, pa.py_buffer(nines)]
        size, offset = len(self.values), self.values.offset
        return distinct(pa.Array.from_buffers(pa.string(), size, buffers, offset=offset))

    @cached_property
    def _shape_counts(self) -> dict[str, int]:
        return self._commonest(*self._shapes)

    def _commonest(self, texts: pa.Array, codes: np.ndarray) -> dict[str, int]:
        """The rows of each of ``texts[codes]``, for the commonest and an even spread of others."""
        counts = np.bincount(codes[self.codes], minlength=len(texts))
        if len(texts) > _VALUES_JUDGED:
            common, rest = np.split(np.argsort(-counts, kind="stable"), [_VALUES_JUDGED // 2])
            step = len(rest) // len(common)
            counts = np.concatenate([counts[common], counts[rest[::step]] * step])
            texts = texts.take(np.concatenate([common, rest[::step]]))
        pairs = zip(texts.to_pylist(), counts.tolist(), strict=True)
        return {text: count for text, count in pairs if text is not None}

    def _rows_shaped(self, test: Callable[[str], bool]) -> np.ndarray:
        shapes, codes = self._shapes
        passes = np.array([shape is not None and test(shape) for shape in shapes.to_pylist()])
        return passes[codes][self.codes] if passes.any() else passes[:0]

    def kind(self) -> str:
        """Numeric, date or quantity if that is half of the rows or of the values; else nominal."""
        if self.declared:
            return self.declared
        if self.holds_numbers or self._with_points is not None:
            return "numeric"
        numbers = sum(n for shape, n in self._shape_counts.items() if decimal_marks(shape))
        if 2 * numbers >= sum(self._shape_counts.values()):
            return "numeric"
        counts = self._commonest(*distinct(self.values))
        kinds = {value: kind for value in counts if (kind := _kind_of(value))}
        rows = sum(counts[value] for value in kinds)
        if 2 * len(kinds) <= len(counts) and 2 * rows < sum(counts.values()):
            return "nominal"
        return Counter(kinds.values()).most_common(1)[0][0]

    def is_missing(self) -> np.ndarray:
        if pa.types.is_temporal(self.stored.type):
            return self.stored.is_null().to_numpy(zero_copy_only=False)
        return self.values.is_null().to_numpy(zero_copy_only=False)[self.codes]

    def rows_of_kind(self, kind: str) -> np.ndarray:
        """The rows that show why the column is of this kind."""
        present = ~self.is_missing()
        if self.declared:
            return present
        for row in np.flatnonzero(present)[:_VALUES_JUDGED]:
            if _kind_of(self.values[self.codes[row]].as_py()) == kind:
                present[:row] = False
                break
        return present

    def evident_mark(self) -> str | None:
        """The decimal mark under which more of the rows hold numbers, if there is one."""
        if self.holds_numbers:
            numbers = self.stored.to_numpy(zero_copy_only=False)
            return "." if (numbers > np.floor(numbers)).any() else None
        if self._with_points is not None:
            return "."
        counts = self._shape_counts.items()
        point, comma = (sum(n for shape, n in counts if m in decimal_marks(shape)) for m in ".,")
        return None if point == comma else "." if point > comma else ","

    def has_thousands_points(self, mark: str) -> bool:
        """Whether points are its only marks, and stand for thousands."""
        used = "".join(self._shape_counts) if mark == "," and not self.holds_numbers else ""
        return "." in used and "," not in used

    def numbers(self, mark: str | None, *, mark_is_sure: bool) -> np.ndarray:
        """The values, exactly rounded, with NaN for missing ones. ``mark`` is the decimal mark."""
        if self.holds_numbers:
            numbers = self.stored.to_numpy(zero_copy_only=False, writable=True)
        elif mark == "." and self._with_points is not None:
            numbers = self._with_points[self.codes]
        else:
            self._refuse_non_numbers(mark or ".")
            if not mark_is_sure:
                self._refuse_ambiguous(mark)
            numbers = self._parsed(mark or ".")
        # A marker such as -999 counts however the file wrote it.
        if markers := [number for number in map(as_float, self.missing) if number is not None]:
            precision = numbers.dtype if numbers.dtype.kind == "f" else float
            numbers = np.where(np.isin(numbers, np.array(markers, precision)), np.nan, numbers)
        if (infinite := np.isinf(numbers)).any():
            raise self.error(infinite, "{} is infinite. Correct it, or list it under `missing`.")
        return numbers.astype(float, copy=False)

    def _refuse_non_numbers(self, mark: str) -> None:
        stray = self._rows_shaped(lambda shape: mark not in decimal_marks(shape))
        if stray.any():
            problem = f"{{}} is not a plain number with the decimal mark {mark!r}. Correct it, or "
            if self.evident_mark() == _OTHER_MARK[mark]:
                problem += "set `decimal` if all of the file's numbers are written so, or "
            raise self.error(
                stray,
                f"{problem}list it under `missing` if it marks a missing value. If the column "
                "holds categories, list it under `nominal`; to leave it out, under `ignore`.",
            )

    def _refuse_ambiguous(self, mark: str | None) -> None:
        """Numbers such as 1,234, unless the comma is known as the decimal or the thousands mark."""
        suspects = _OTHER_MARK[mark] if mark else ".,"
        marked = [s for s in self._shape_counts if suspects[0] in s or suspects[-1] in s]
        if marked and (all if mark else any)(len(decimal_marks(shape)) == 2 for shape in marked):
            raise self.error(
                self._rows_shaped(lambda shape: shape in marked and len(decimal_marks(shape)) == 2),
                "{} may have three decimals or a thousands mark. "
                'Set `decimal` to the file\'s decimal mark, "." or ",".',
            )

    def _parsed(self, mark: str) -> np.ndarray:
        values, used = self.values, "".join(filter(None, self._shapes[0].to_pylist()))
        meanings = dict.fromkeys(_OTHER_MARK[mark] + _GROUP_SPACES, "")
        for written, meant in (*meanings.items(), (mark, "."), ("−", "-"), ("∞", "inf")):
            if written != meant and written in used:
                values = pc.replace_substring(values, written, meant)
        return values.cast(pa.float64()).to_numpy(zero_copy_only=False)[self.codes]

    def levels(self, spell: Callable[[str], str] = str) -> pd.Categorical:
        """Ascending categories. Values that ``spell`` writes alike become one."""
        values = self.values
        if spell is str and _is_printable_ascii(text := _bytes(values)) and b"  " not in text:
            return categorical(self.codes, values)
        values, codes = distinct(values)
        texts = [None if text is None else spell(tidy(text)) for text in values.to_pylist()]
        return categorical(codes[self.codes], pa.array(texts, pa.string()))

    def refuse_near_twins(self, categories: pd.Categorical) -> None:
        """Yes, yes and "yes." are likelier slips than three levels, but only the user knows."""
        text = _bytes(self.values)
        is_plain = text.isascii() and b"." not in text and b"," not in text
        if is_plain and text in (text.lower(), text.upper()):
            return
        levels = categories.categories.tolist()
        keys = list(map(_twin_key, levels))
        if len(set(keys)) == len(keys):
            return
        commonest: dict[str, int] = {}
        for code in np.argsort(-np.bincount(categories.codes + 1)[1:], kind="stable"):
            if (twin := commonest.setdefault(keys[code], code)) != code:
                raise self.error(
                    categories.codes == code,
                    f"{{}} is nearly the same as {shown(levels[twin])} in other rows. Spell them "
                    "alike or, if they really differ, list the column under `nominal`.",
                )


def choose_marks(columns: list[Column], decimal: str | None) -> dict[str, str | None]:
    """Each numeric column's decimal mark: the one it shows, or else the one its file shows."""
    marks: dict[str, str | None] = {}
    evident = {column.name: column.evident_mark() for column in columns}
    votes = Counter(evident.values())
    for column in columns:
        suggested, own = column.cells.decimal, evident[column.name]
        if column.declared:
            marks[column.name] = "."
        elif decimal:
            marks[column.name] = decimal
        elif votes["."] and (suggested == "." or votes["."] >= votes[","]):
            # Among numbers with points, 1,2 is a pair of codes.
            marks[column.name] = "." if own or suggested or not votes[","] else None
        else:
            marks[column.name] = own or (None if votes["."] else "," if votes[","] else suggested)
    return marks


def class_labels(column: Column, words: list[str], *, declared: bool) -> pd.Categorical:
    """The labels. ``declared`` says that they are classes, however many and however spelt.

    ``words`` would mark a missing value in a feature.
    """
    cells, labels = column.cells, column.levels()
    if (labels.codes < 0).any():
        raise column.error(labels.codes < 0, "the label is missing. Fill it in, or delete the row.")
    values = [label for label in labels.categories.tolist() if label not in words]
    numeric = len(values) > 1 and all(map(is_number, values))
    if numeric and not declared:
        labels = column.levels(_plain_number)
    if len(labels.categories) < 2:
        rows = f"{cells.row(0).replace('row', 'rows')} to {cells.row(len(labels) - 1).split()[-1]}"
        raise DataError(
            f"{cells.origin}, column {column.name!r}, {rows}: there is a single class, "
            f"{shown(labels[0])}. Classification needs two or more: check `label`."
        )
    if not declared:
        _refuse_non_classes(column, labels, words, numeric=numeric)
        column.refuse_near_twins(labels)
    return labels


def _refuse_non_classes(
    column: Column, labels: pd.Categorical, words: list[str], *, numeric: bool
) -> None:
    classes = labels.categories
    declare = "If these really are classes, list the column under `nominal`."
    if numeric:
        for faulty, problem in (
            (classes.isin(words), "{} among numbers looks like a missing label"),
            (classes.str.contains("(?i)inf|∞"), "the label {} is infinite"),
        ):
            if faulty.any():
                advice = f"{problem}. Correct or delete the row. {declare}"
                raise column.error(faulty[labels.codes], advice)
    fractions = classes.str.contains("[.,]") & numeric
    most = _MOST_FRACTIONAL_CLASSES if fractions.any() else _MOST_WHOLE_CLASSES
    mostly_unique = 2 * len(classes) > len(labels) and (
        len(classes) > _FEW_CLASSES or fractions.any()
    )
    if mostly_unique or (numeric and len(classes) > most):
        raise column.error(
            np.arange(len(labels)) == fractions[labels.codes].argmax(),
            f"the label looks {'continuous' if numeric else 'like an id'}, with {len(classes):,} "
            f"distinct values in {len(labels):,} rows, such as {{}}. Set `label` to a column of "
            f"classes. {declare}",
        )


def _plain_number(text: str) -> str:
    """One spelling for 1 and 1.0, and for 1.5 and 1,5."""
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return whole[1]
    return text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text


def _twin_key(level: str) -> str:
    key = unicodedata.normalize("NFKC", level).casefold().removesuffix(".")
    return _plain_number(key) if "." in key or "," in key else key


@lru_cache(maxsize=10_000)
def _kind_of(text: str) -> str | None:
    if decimal_marks(text):
        return "numeric"
    if _DATE.fullmatch(text[:100]):
        return "date"
    return "quantity" if len(text) < 50 and _QUANTITY.fullmatch(text) else None


def as_float(text: str) -> float | None:
    """The value of a number as programs write it."""
    return float(text) if PLAIN_NUMBER.fullmatch(text.lower()) else None


def _bytes(texts: pa.Array) -> bytes:
    return bytes(texts.buffers()[2] or b"")


def _is_printable_ascii(text: bytes) -> bool:
    return text.isascii() and np.frombuffer(text, np.uint8).min(initial=255) >= ord(" ")


@lru_cache(maxsize=100)
def _as_array(*texts: str | None) -> pa.Array:
    return pa.array(texts, pa.string())


def distinct(array: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The distinct values, null among them, and the index of each row's."""
    if pa.types.is_null(array.type):
        return array[:1], np.zeros(len(array), dtype=np.int32)
    encoded = array.dictionary_encode("encode")
    return encoded.dictionary, encoded.indices.to_numpy()
