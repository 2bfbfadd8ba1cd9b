"""Finds the table in the rows of a text file or a sheet: its header, its columns, its body."""

import re
from collections import Counter
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from occamlab.reading.cells import SPACES, Cells, as_position, is_position, joined, name_key, tidy
from occamlab.reading.columns import USUAL_MISSING, is_number
from occamlab.reading.options import ReadOptions
from occamlab.table import DataError, suggestion

TOP_ROWS = 200
_COLUMNS_JUDGED = 100
_NO_HEADER = (
    "If the file has no header row, set `header: false`, and give `label` as a position: "
    "0 is the first column, and -1 the last."
)


class Row(NamedTuple):
    """Its first and last line, as an editor numbers them, and its cells."""

    first: int
    last: int
    cells: list[str]


def is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip(SPACES)


def _filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def named_width(header: Row) -> int:
    return max((n for n, name in enumerate(header.cells, 1) if name.strip(SPACES)), default=0)


def choose_delimiter(
    origin: str, readings: dict[str, list[Row]], options: ReadOptions
) -> tuple[str, Row]:
    """The delimiter, among those that split the top rows in ``readings``, and the header.

    It is the one that sets the label's name apart earliest or, without a name, splits most evenly.
    """
    evenness = {mark: _evenness(rows) for mark, rows in readings.items()}
    evenest = max(evenness, key=evenness.__getitem__)
    # Spaces also part the words of titles and of values.
    marks = [mark for mark in readings if mark != " " or mark == evenest]
    if options.header is False or is_position(options.label):
        marks = [evenest]
    headers = {mark: row for mark in marks if (row := find_header(readings[mark], options))}
    if not headers:
        advice = " If the names look run together or garbled, set `delimiter` or `encoding`."
        raise no_header(origin, [readings[mark] for mark in marks], options, advice)
    best = min(headers, key=lambda m: (m == " ", headers[m].first, -len(headers[m].cells)))
    return best, headers[best]


def _evenness(rows: list[Row]) -> tuple[int, float]:
    """How many rows share a width. Then the share of numbers, since 1,5;2,5 is even both ways."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    values = [value for row in rows[-10:] for value in row.cells[:_COLUMNS_JUDGED]]
    return max(widths.values(), default=0), sum(map(is_number, values)) / max(len(values), 1)


def find_header(top: list[Row], options: ReadOptions) -> Row | None:
    """The row of names. For a file without one, a row of no names just above the table."""
    rows = [row for row in top if _filled(row) > 1]  # A row with one cell filled is a title.
    if not rows:
        return None
    if options.header is False:
        start = next(row.first for row in top if len(row.cells) > 1)
        width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
        return Row(start - 1, start - 1, [""] * width)
    label = name_key(str(options.label))
    if is_number(label):  # A search for a number would find it among the data.
        usual = median(map(_filled, rows))
        first, *below = [row for row in rows if 2 * _filled(row) > usual]
        has_names_below = [_is_all_words(row) for row in below[:2]] == [True, False]
        if has_names_below and _filled(first) < _filled(below[0]):
            first = below[0]  # That was a title.
        is_named = label in map(name_key, first.cells)
        return first if is_named or as_position(label, len(first.cells)) is not None else None
    holders = (row for row in rows if label in name_key(" ".join(row.cells)))
    return next((row for row in holders if label in map(name_key, row.cells)), None)


def _is_all_words(row: Row) -> bool:
    values = filter(None, map(tidy, row.cells[:_COLUMNS_JUDGED]))
    return not any(is_number(value) or value in USUAL_MISSING for value in values)


def no_header(
    origin: str, tops: Iterable[list[Row]], options: ReadOptions, advice: str = ""
) -> DataError:
    """The error for a file in none of whose ``tops`` `find_header` found anything."""
    rows = [row for top in tops for row in top[:20] if not is_blank(row.cells)]
    if not rows:
        return DataError(f"{origin} is empty.")
    if max(map(_filled, rows)) < 2:
        return DataError(f"{origin} has a single column, and needs a label and features.{advice}")
    # The likeliest header is the row with the most words.
    likeliest = max(rows, key=lambda row: sum(text[:1].isalpha() for text in row.cells))
    label, names = str(options.label), list(filter(None, map(tidy, likeliest.cells)))
    if is_position(label):
        width = max(len(row.cells) for row in rows)
        return DataError(
            f"{origin}: `label` is {label}, but no column has that name, and the positions run "
            f"from 0 to {width - 1}. {_NO_HEADER}"
        )
    return DataError(
        f"{origin}: none of the first rows holds the label's name, {label!r}, beside other names. "
        f"{suggestion(label, names)} {_NO_HEADER}{advice}"
    )


def width_problem(header: Row, cells: list[str], width: int) -> str | None:
    """What is wrong with a row that has not ``width`` cells. Blanks at its end may come and go."""
    needed = named_width(header) or width
    if is_blank(cells) or (len(cells) >= needed and is_blank(cells[width:])):
        return None
    return _wrong_width(header, len(cells))


def _wrong_width(header: Row, width: int) -> str:
    named = named_width(header)
    model = f"the header in row {header.first} has" if named else "most rows have"
    return (
        f"{model} {named or len(header.cells)} cells, and this row {width}. Delete the row if it "
        "is not data; else give it a cell for each column, and quote values that contain the "
        "delimiter."
    )


def below_header(
    origin: str, header: Row, body: list[pa.ChunkedArray], lines: np.ndarray, options: ReadOptions
) -> Cells:
    """The table in the columns under a header, less blank rows, empty columns and row names."""
    columns = [joined(column) for column in body]
    if len(blank := _rows_equal_to(columns, [""] * len(columns))):
        kept = np.delete(np.arange(len(lines)), blank)
        only_the_end = blank[0] == len(kept)
        columns = [c[: len(kept)] if only_the_end else c.take(kept) for c in columns]
        lines = lines[kept]
    if not len(lines):
        raise DataError(f"{origin} has a header but no rows.")
    has_names = options.header is not False
    if has_names and len(again := _rows_equal_to(columns, header.cells)):
        problem = "the header appears again. Delete this row."
        others = np.delete(np.arange(len(lines)), again)
        if _is_data([*map(tidy, header.cells)], [c.take(others) for c in columns], options):
            problem = f"this is the same as row {header.first}, which is no header. {_NO_HEADER}"
        raise DataError(f"{origin}, row {lines[again[0]]}: {problem}")

    notes = []
    names = [tidy(name) for name in header.cells][: len(columns)]
    while len(columns) > max(named_width(header), 1) and not _has_values(columns[-1]).any():
        del columns[-1], names[len(columns) :]
    lacks_a_name = has_names and len(columns) == len(names) + 1 and _has_values(columns[-1]).all()
    if lacks_a_name and _are_row_names(columns[0]):  # R writes no cell above them.
        del columns[0]
        notes.append("The first cell of each row only names the row. It is left out.")
    if len(columns) > len(names):
        line = lines[_has_values(columns[-1])][0]
        raise DataError(f"{origin}, row {line}: {_wrong_width(header, len(columns))}")
    if options.header is None and _is_data(names, columns, options):
        raise DataError(
            f"{origin}, row {header.first} looks like data, not like the names of the columns. "
            f"{_NO_HEADER} If it is the header, set `header: true`."
        )

    positions: list[str | None] = []
    for position, (name, column) in enumerate(zip(names, columns, strict=True)):
        if name or not _has_values(column).any():
            positions.append(name or None)
        elif not has_names:
            positions.append(f"x{position}")
        elif not any(positions) and _are_row_names(column):
            positions.append(None)
            notes.append("The first column has no name and only names the rows. It is left out.")
        else:
            positions.append(f"column {position + 1}")
            notes.append(f"Column {position + 1} has no name. It is used as {positions[-1]!r}.")
    for repeated, times in Counter(filter(None, positions)).items():
        if times > 1:
            raise DataError(
                f"{origin}, row {header.first}: {times} columns are named {repeated!r}. "
                "Rename them."
            )
    named = {name: column for name, column in zip(positions, columns, strict=True) if name}
    return Cells(origin, named, lines, positions, notes=notes)


def _has_values(column: pa.Array) -> np.ndarray:
    return pc.binary_length(pc.utf8_trim(column, SPACES)).to_numpy() > 0


def _rows_equal_to(columns: list[pa.Array], texts: list[str]) -> np.ndarray:
    rows = np.arange(len(columns[0]))
    for column, text in zip(columns, texts, strict=False):
        values = column if len(rows) == len(column) else column.take(rows)
        equal = pc.equal(pc.utf8_trim(values, SPACES), text.strip(SPACES))
        rows = rows[equal.to_numpy(zero_copy_only=False)]
        if not len(rows):
            break
    return rows


def _are_row_names(column: pa.Array) -> bool:
    """As pandas and R write them: all different, and no measurements."""
    is_unique = len(column.unique()) == len(column)
    return is_unique and not pc.any(pc.match_substring_regex(column, r"^-?\d+[.,]\d+$")).as_py()


def _is_data(names: list[str], columns: list[pa.Array], options: ReadOptions) -> bool:
    """Whether the supposed names look like one more row of their columns."""
    keys = [name_key(name) for name in names[: len(columns)]]
    wanted = name_key(str(options.label))
    label = keys.index(wanted) if wanted in keys else as_position(wanted, len(keys))
    if label is None:
        return False

    def below(position: int) -> list[str]:
        values = [tidy(value) for value in columns[position][:TOP_ROWS].unique().to_pylist()]
        return [value for value in values if value not in USUAL_MISSING]

    def recurs(position: int) -> bool:
        values = pc.utf8_trim(columns[position][:10_000], SPACES)
        return pc.index(values, names[position]).as_py() >= 0

    filled = [n for n in range(len(keys)) if names[n] not in USUAL_MISSING]
    judged = {*filled[:_COLUMNS_JUDGED], *filled[-_COLUMNS_JUDGED:]}
    for position in judged:
        if re.search(r"[^\W\d]", names[position]) and not is_number(names[position]):
            values = below(position)
            if 2 * sum(map(is_number, values)) > len(values) and not recurs(position):
                return False  # A word above numbers.
    counted = [names[position] for position in filled]
    if any(counted == [str(n + start) for n in range(len(counted))] for start in (0, 1)):
        return len(counted) < 5 and recurs(label)  # pandas numbers the columns that have no names.
    if recurs(label):
        return True
    if not is_number(wanted):
        return False  # A name that only the header holds.
    may_be_position = as_position(wanted, len(keys)) is not None
    return any(recurs(n) or (may_be_position and is_number(names[n])) for n in judged)
