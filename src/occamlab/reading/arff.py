"""Reads ARFF, the format of Weka and OpenML, and KEEL's dialect of it.

Lines are split as Weka splits them: commas and white space part the values, % starts a comment,
and a backslash escapes within quotes. liac-arff and scipy refuse many such files.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from occamlab.reading.cells import Cells, Kind, as_columns, check_shape, joined
from occamlab.table import shown

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[^\x00- ,'"%{{}}]+|['"{{}}]""")
_VALUE = re.compile(rf"""\s*+({_QUOTED}|[^,'"%{{}}]*+)\s*+,""")
_VALUES = re.compile(rf"(?:{_VALUE.pattern})*+")
_NEEDS_TOKENS = re.compile(r"""['"%{}?<]""")
_ESCAPE = re.compile(r"\\([0-3]?[0-7]{1,2}|.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_MISSING = ("?", "<null>", "")
_DATE_FIELDS = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"},
    **{"dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "a": "%p"},
    **{"mm": "%M", "ss": "%S", "SSS": "%f", "Z": "%z", "XXX": "%z"},
}

Lines = Iterator[tuple[int, str]]  # With their numbers, from 1.


class ArffError(ValueError):
    """A file breaks the rules of the format."""


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind
    levels: list[str] | None = None
    date_format: str = "ISO8601"


def is_arff(lines: Iterable[str]) -> bool:
    """Whether the first line that says anything is a declaration."""
    tokens = next(filter(None, map(_tokens, lines)), [""])
    return tokens[0].lower() in ("@relation", "@attribute")


def read_arff(origin: str, file: Iterable[str], line_count: int | None = None) -> Cells:
    """Given the file's ``line_count``, a table past the limits is refused before it is read."""
    lines = enumerate(file, 1)
    attributes, inputs, outputs = _header(lines)
    if line_count is not None:
        check_shape(origin, line_count - len(attributes), len(attributes))
    texts, numbers = as_columns(_rows(lines, attributes), len(attributes))
    columns = {
        attribute.name: joined(_as_declared(column, attribute, numbers))
        for attribute, column in zip(attributes, texts, strict=True)
    }
    # A name with spaces is split in @inputs, so only a list of whole names is heeded.
    heeded = inputs and outputs and inputs | outputs <= set(columns)
    return Cells(
        origin,
        columns,
        numbers,
        positions=list(columns),
        declared={attribute.name: attribute.kind for attribute in attributes},
        counts_data_rows=True,
        not_missing=("?",),
        not_features=[name for name in columns if name not in inputs] if heeded else [],
    )


def _header(lines: Lines) -> tuple[list[Attribute], set[str], set[str]]:
    """Consume the lines up to @data. Return the columns, and KEEL's features and labels."""
    attributes: dict[str, Attribute] = {}
    inputs: set[str] = set()
    outputs: set[str] = set()
    for number, line in lines:
        keyword, *rest = _tokens(line) or ["@relation"]
        match keyword.lower():
            case "@relation":
                pass
            case "@attribute":
                attribute = _attribute(number, line, rest)
                if attribute.name in attributes:
                    raise ArffError(f"line {number}: {attribute.name!r} is declared twice.")
                attributes[attribute.name] = attribute
            case "@inputs" | "@input":
                inputs.update(map(_unquoted, rest))
            case "@outputs" | "@output":
                outputs.update(map(_unquoted, rest))
            case "@data" if attributes:
                return list(attributes.values()), inputs, outputs
            case _:
                raise ArffError(f"line {number}: {shown(keyword)} stands in place of @attribute.")
    raise ArffError("it has no @data line.")


def _attribute(number: int, line: str, tokens: list[str]) -> Attribute:
    tokens = [*tokens, "", "", ""]
    name, rest = _unquoted(tokens[0]), tokens[2:]
    kind = tokens[1].lower().partition("[")[0]  # KEEL adds a range.
    if kind == "{" and "}" in rest:
        levels = [_unquoted(token) for token in rest[: rest.index("}")]]
        levels += map(_unquoted, _between_commas(line.partition("{")[2].rpartition("}")[0]))
        return Attribute(name, "nominal", levels)
    if kind in ("numeric", "real", "integer"):
        return Attribute(name, "numeric")
    if kind == "string":
        return Attribute(name, "nominal")
    if kind == "date":
        pattern = _unquoted(rest[0]) or "ISO8601"
        fields = re.sub(
            r"'([^']*)'|([a-zA-Z])\2*", lambda m: m[1] or _DATE_FIELDS.get(m[0], m[0]), pattern
        )
        return Attribute(name, "date", date_format=fields)
    raise ArffError(
        f"line {number}: the type of {name!r} must be numeric, string, date or a list in braces."
    )


def _rows(lines: Lines, attributes: list[Attribute]) -> Iterator[tuple[int, list]]:
    width = len(attributes)
    # What a sparse row means by leaving a value out.
    zeros = ["0" if a.kind == "numeric" else a.levels[0] if a.levels else None for a in attributes]
    for number, line in lines:
        if line.isascii() and not _NEEDS_TOKENS.search(line):
            values: list = line.replace(",", " ").split()
        elif "{" not in (tokens := _tokens(line)):
            values = [_value(token) for token in tokens]
        elif "{" in tokens[1:]:
            raise ArffError(
                f"line {number}: the row has a weight in braces, which no method here would "
                "heed. Delete the weights, or repeat each row that many times."
            )
        else:
            values = _sparse_row(number, tokens, zeros)
        if len(values) == width:
            yield number, values
        elif values and len(tokens := _between_commas(line)) == width:
            yield number, [_value(token) for token in tokens]
        elif values:
            raise ArffError(
                f"line {number}: the header declares {width} values, and this row has "
                f"{len(values)}. Quote any value that holds a space, a comma, a quote or %."
            )


def _between_commas(text: str) -> list[str]:
    """Beyond Weka: other programs leave missing values empty, and values with spaces unquoted."""
    text += ","
    return [token.strip() for token in _VALUE.findall(text)] if _VALUES.fullmatch(text) else []


def _sparse_row(number: int, tokens: list[str], zeros: list[str | None]) -> list[str | None]:
    positions, given = tokens[1:-1:2], tokens[2:-1:2]
    valid = all(position.isdecimal() and int(position) < len(zeros) for position in positions)
    if not valid or tokens[-1] != "}" or len(positions) != len(given):
        raise ArffError(
            f"line {number}: a sparse row lists positions below {len(zeros)}, each with its value."
        )
    values = zeros.copy()
    for position, token in zip(positions, given, strict=True):
        values[int(position)] = _value(token)
    return values


def _as_declared(column: pa.ChunkedArray, attribute: Attribute, numbers: np.ndarray) -> pa.Array:
    if attribute.levels is not None:
        known = pc.is_in(column, pa.array([*attribute.levels, None], pa.string()))
        if (row := pc.index(known, False).as_py()) >= 0:
            raise ArffError(
                f"line {numbers[row]}: {shown(column[row])} is not one of the values declared "
                f"for {attribute.name!r}."
            )
    if attribute.kind == "date":
        try:
            dates = pd.to_datetime(column.to_pandas(), format=attribute.date_format, utc=True)
        except ValueError:
            return column  # Its text is judged only if the column is used.
        return pa.chunked_array([pa.array(dates.dt.tz_localize(None))])
    return column


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    if tokens and tokens[0][0] == "@" and "\xa0" in tokens[0]:  # Pasted from a web page.
        tokens = _TOKEN.findall(line.replace("\xa0", " "))
    return tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens


def _value(token: str) -> str | None:
    return None if token in _MISSING else _unquoted(token)


def _unquoted(token: str) -> str:
    if not token.startswith(("'", '"')):
        return token
    return _ESCAPE.sub(_unescaped, token[1:-1]) if "\\" in token else token[1:-1]


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)
