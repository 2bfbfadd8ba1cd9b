"""Reads ARFF, the format of OpenML and Weka."""

import re
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path

import arff
import pandas as pd

_ROWS_AT_ONCE = 20_000
_TYPED_ATTRIBUTE = re.compile(
    r"""(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)(numeric|real|integer|date|string)\b.*""",
    re.IGNORECASE,
)


class ArffError(ValueError):
    """A file breaks the rules of the format."""


def read_arff(path: Path, encoding: str = "utf-8-sig") -> tuple[pd.DataFrame, dict[str, bool]]:
    """Every cell as text or a gap, and whether the header declares each column numeric."""
    numeric: list[bool] = []
    line_numbers = count(1)  # The library stops counting lines when it yields rows one by one.
    with path.open(encoding=encoding) as file:
        lines = (line for line, _ in zip(file, line_numbers, strict=False))
        try:
            content = arff.load(_declared_as_text(lines, numeric), return_type=arff.DENSE_GEN)
            names = [name for name, _ in content["attributes"]]
            pieces = [pd.DataFrame(columns=names, dtype=str)]
            while rows := list(islice(content["data"], _ROWS_AT_ONCE)):
                pieces.append(pd.DataFrame(rows, columns=names, dtype=str))
        except arff.ArffException as error:
            raise ArffError(error.message.replace("%d", str(next(line_numbers) - 1), 1)) from error
    return pd.concat(pieces, ignore_index=True), dict(zip(names, numeric, strict=True))


def _declared_as_text(lines: Iterable[str], numeric: list[bool]) -> Iterator[str]:
    """Keep the library from converting: it cuts 0.5 to 0 in an integer column, and has no dates."""
    for line in lines:
        if line.lstrip().lower().startswith("@attribute"):
            typed = _TYPED_ATTRIBUTE.match(line)
            numeric.append(typed is not None and typed[2].lower() not in ("date", "string"))
            # The library also wants a space, not a tab, after the keyword.
            line = " ".join((f"{typed[1]}string" if typed else line).split(maxsplit=1))
        yield line
