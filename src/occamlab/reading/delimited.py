"""Splits delimited text into cells, and knows the line on which each row stands."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from occamlab.reading import headers
from occamlab.reading.cells import CHUNK, LIMITS, Cells, check_shape, tidy
from occamlab.reading.columns import USUAL_MISSING, is_number
from occamlab.reading.headers import Row
from occamlab.reading.options import ReadOptions
from occamlab.table import DataError

_STRAY_QUOTE = 'a quote (") opens here and takes in the rows after it. Close it or delete it.'


def read_delimited(
    origin: str, file: IO[str], options: ReadOptions, top_lines: list[str], line_count: int
) -> Cells:
    """The cells of ``file``, which stands at its start. ``top_lines`` show how it is laid out."""
    marks = options.delimiter or "\t;|, "
    readings = {mark: _top_rows(top_lines, mark) for mark in marks}
    delimiter, header = headers.choose_delimiter(origin, readings, options)
    below = Counter(len(row.cells) for row in readings[delimiter] if row.first > header.last)
    width = max(below, key=below.__getitem__, default=0)
    check_shape(origin, line_count - header.last, max(width, len(header.cells)))
    width = max(width, len(header.cells)) if width < headers.named_width(header) else width

    body = bytearray()
    for _ in range(header.last):
        file.readline()
    while chunk := file.read(CHUNK):
        body += chunk.encode()
    body += b"\n"
    table, first, last = _parse(origin, body, delimiter, header, width)
    cells = headers.below_header(origin, header, table.columns, first, options)
    cells = replace(cells, decimal="." if delimiter == "," else None)
    if (last > first).any():
        cells = replace(cells, last_lines=last[np.searchsorted(first, cells.lines)])
        lines = [b""] * (header.last + 1) + body.split(b"\n")
        _refuse_stray_quotes(cells, lines, delimiter, options)
    return cells


def _split(lines: Any, delimiter: str) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _top_rows(lines: list[str], delimiter: str) -> list[Row]:
    """The rows that are not blank, as far as they can be split by ``delimiter``."""
    reader, rows, first = _split(lines, delimiter), [], 1
    try:
        for cells in reader:
            if not headers.is_blank(cells):
                rows.append(Row(first, reader.line_num, cells))
            first = reader.line_num + 1
            if len(cells) > LIMITS["columns"]:
                break
    except csv.Error:  # A cell of great length: another delimiter, or a quote left open.
        pass
    return rows


def _parse(
    origin: str, body: bytearray, delimiter: str, header: Row, width: int
) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    """``width`` columns of text, and the first and last line of each row."""
    text, arrow_delimiter = _for_arrow(origin, body, delimiter, header)
    names = [str(position) for position in range(width)]
    uneven: dict[int, list[str]] = {}  # The rows of another width, by their index.
    faulty: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        try:
            cells: list[str] = next(_split([row.text], arrow_delimiter), [])
            problem = headers.width_problem(header, cells, width)
        except csv.Error:
            cells, problem = [], "this row has too few or too many cells."
        if problem:
            faulty[row.number - 1] = _STRAY_QUOTE if "\n" in row.text else problem
            return "error"
        uneven[row.number - 1] = (cells + [""] * width)[:width]
        return "skip"

    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(text)),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
            pyarrow.csv.ParseOptions(
                delimiter=arrow_delimiter,
                newlines_in_values=b'"' in text,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid as error:
        # Without a faulty row, a quote has swallowed more than a block.
        index, problem = faulty.popitem() if faulty else (len(text), _STRAY_QUOTE)
        line = header.last + 1
        for row in islice(_rows(origin, body, delimiter, header), index):
            line = row.last + 1
        raise DataError(f"{origin}, row {line}: {problem}") from error
    if uneven:
        is_uneven = np.isin(np.arange(len(table) + len(uneven)), list(uneven))
        added = pa.table(list(zip(*uneven.values(), strict=True)), schema=table.schema)
        order = np.argsort(np.argsort(is_uneven, kind="stable"))
        table = pa.concat_tables([table, added]).take(order)
    breaks = np.zeros(len(table), dtype=int)
    if b'"' in text and len(table) < text.count(b"\n"):
        for column in table.columns:
            breaks += pc.count_substring(column, "\n").to_numpy()
    last = header.last + np.cumsum(breaks + 1)
    return table, last - breaks, last


def _rows(origin: str, body: bytearray, delimiter: str, header: Row) -> Iterator[Row]:
    """The rows under the header, by Python's parser, which is slower but counts lines."""
    reader = _split(io.TextIOWrapper(io.BytesIO(body), "utf-8"), delimiter)
    first = header.last + 1
    try:
        for cells in reader:
            yield Row(first, header.last + reader.line_num, cells)
            first = header.last + reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"{origin}, row {first}: {_STRAY_QUOTE}") from error


def _for_arrow(origin: str, body: bytearray, delimiter: str, header: Row) -> tuple[bytearray, str]:
    """The same lines and their delimiter, such that Arrow, which skips no spaces, splits them."""
    if delimiter == " ":
        letters = np.frombuffer(b"\n" + body, np.uint8)
        is_space = letters == ord(" ")
        is_extra = is_space[1:] & (is_space[:-1] | (letters[:-1] == ord("\n")))
        return bytearray(letters[1:][~is_extra].data) if is_extra.any() else body, delimiter
    spaced_quote = rb'[\n%s] +"' % re.escape(delimiter.encode())
    has_spaced_quote = b'"' in body and b' "' in body and re.search(spaced_quote, b"\n" + body)
    if delimiter.isascii() and not has_spaced_quote:
        return body, delimiter
    text = io.StringIO()
    rows = _rows(origin, body, delimiter, header)
    csv.writer(text, lineterminator="\n").writerows(row.cells for row in rows)
    return bytearray(text.getvalue(), "utf-8"), ","


def _refuse_stray_quotes(cells: Cells, lines: list, delimiter: str, options: ReadOptions) -> None:
    """A row may take several lines, if it is well quoted and they are not rows themselves."""
    assert cells.last_lines is not None
    mark = re.escape(delimiter)
    cell = rf'(?: *+"(?:[^"]|"")*+"| *+(?!")[^{mark}\n]*+)'
    well_quoted = re.compile(rf"{cell}(?:{mark}{cell})*+")
    label = cells.named("label", options.label)
    position = cells.positions.index(label)
    classes = {tidy(value) for value in cells.columns[label].unique().to_pylist()}
    numeric = [
        place
        for place, name in enumerate(cells.positions)
        if name and name != label and is_number(cells.columns[name][0].as_py())
    ]

    def is_row(line: str) -> bool:
        values = line.replace('"', "").split(delimiter)
        if len(values) < len(cells.positions):
            return False
        if not numeric:
            return tidy(values[position]) in classes
        return all(is_number(values[n]) or tidy(values[n]) in USUAL_MISSING for n in numeric)

    several = cells.last_lines > cells.lines
    spans = zip(cells.lines[several].tolist(), cells.last_lines[several].tolist(), strict=True)
    for first, last in spans:
        text = b"\n".join(lines[first : last + 1]).decode()
        may_be_rows = text.count(delimiter) >= 2 * (len(cells.positions) - 1)
        is_merged = may_be_rows and sum(map(is_row, text.split("\n"))) > 1
        if is_merged or not well_quoted.fullmatch(text):
            raise DataError(f"{cells.origin}, row {first}: {_STRAY_QUOTE}")
