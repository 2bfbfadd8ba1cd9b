"""Reads the cells of an Excel or OpenDocument workbook, as its sheet shows them."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum

from occamlab.datasets.errors import DataError, suggestion
from occamlab.datasets.own import grids
from occamlab.datasets.own.cells import CHUNK, Cells, cell_text, check_size
from occamlab.datasets.own.grids import Row
from occamlab.datasets.sources import Entry

_CELLS_AT_ONCE = 500_000
_XLSX_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)([0-9]+)"[^>/]*>')
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[ />])([^>]*)>")
_ODS_SPAN = re.compile(rb'rows-spanned="([0-9]+)"')
_ODS_REPEATS = re.compile(rb'-repeated="([0-9]+)"')


def read_workbook(path: Path, entry: Entry) -> Cells:
    """The sheet is the one that holds the label."""
    if zipfile.is_zipfile(path):
        _refuse_vast_sheets(path)
    decimal = entry.get("decimal", ".")
    found: dict[str, tuple[Row, Iterator[Row]]] = {}
    tops = []
    with CalamineWorkbook.from_path(path) as workbook:
        names = [s.name for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if "sheet" in entry:
            wanted = str(entry["sheet"])
            if wanted not in names:
                raise DataError(
                    f"{path}: no `sheet` is named {wanted!r}. {suggestion(wanted, names)}"
                )
            names = [wanted]
        for name in names:
            rows: Any = (
                Row(number, number, [cell_text(value, decimal) for value in values])
                for number, values in sheet_rows(workbook, name)
            )
            tops.append(list(islice(rows, grids.TOP_ROWS)))
            if header := grids.find_header(tops[-1], entry):
                found[name] = header, chain(tops[-1], rows)
    if not found:
        raise grids.no_header(str(path), tops, entry)
    if len(found) > 1:
        raise DataError(
            f"{path}: the sheets {', '.join(map(repr, found))} each have a column "
            f"{entry['label']!r}. Set `sheet` to one of them."
        )
    name, (header, rows) = found.popitem()
    body = (row for row in rows if row.first > header.last)
    pieces: list[list[pa.Array]] = [[] for _ in header.cells]
    lines: list[int] = []
    while piece := list(islice(body, _CELLS_AT_ONCE // len(pieces) + 100)):
        lines += (row.first for row in piece)
        for column, texts in zip(pieces, zip(*(r.cells for r in piece), strict=True), strict=True):
            column.append(pa.array(texts, pa.string()))
    columns = [pa.chunked_array(column, pa.string()) for column in pieces]
    origin = f"{path}, sheet {name!r}"
    return replace(grids.below_header(origin, header, columns, np.array(lines), entry), sheet=name)


def sheet_rows(
    workbook: CalamineWorkbook, name: str, *, errors: bool = False
) -> Iterator[tuple[int, list]]:
    """The number and the values of each row that has any. Error cells are empty unless kept."""
    is_ods = str(workbook.path).lower().removesuffix(".gz").endswith(".ods")
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
    margin: list = [""] * (sheet.start or (0, 0))[1]
    # A cell merged down several rows shows its value in all of them, but stores it in the first.
    merges = defaultdict(list)
    for (top, left), (bottom, _) in (
        _ods_merges(workbook, name) if is_ods else sheet.merged_cell_ranges
    ):
        merges[top].append((left, bottom))
    shown_below: list[tuple[int, int, object]] = []
    for index, stored in enumerate(sheet.iter_rows(preserve_errors=errors)):
        values = [*margin, *cast(list, stored)]
        shown_below = [merge for merge in shown_below if merge[1] >= index]
        shown_below += [(*m, values[m[0]]) for m in merges.get(index, ()) if m[0] < len(values)]
        for left, _, value in shown_below:
            values[left] = value
        if values.count("") < len(values):
            yield index + 1, values


def _refuse_vast_sheets(path: Path) -> None:
    """The library sets memory aside for every cell up to the last, filled or not."""
    with zipfile.ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".bin"))]
        check_size(path, {"bytes of text": sum(part.file_size for part in parts)})
        for part in parts:
            if part.filename == "content.xml":
                extents = _ods_extents(archive)
            elif "worksheets/" in part.filename:
                extents = _xlsx_extents(_tags(archive.open(part), _XLSX_CELL))
            else:
                continue
            for rows, columns, filled in extents:
                if rows * columns > max(5_000_000, 20 * filled):
                    raise DataError(
                        f"{path} has a sheet that is nearly empty, but reaches row {rows:,} and "
                        f"column {columns:,}. Delete the stray cells outside the table."
                    )
                check_size(path, {"cells in a sheet": rows * columns})


def _tags(xml: IO[bytes], pattern: re.Pattern[bytes]) -> Iterator[list[tuple[bytes, bytes]]]:
    """The matches in each piece of the file."""
    rest = b""
    while chunk := xml.read(CHUNK):
        whole, end, rest = (rest[-CHUNK:] + chunk).rpartition(b">")
        yield pattern.findall(whole + end)


def _xlsx_extents(pieces: Iterator[list[tuple[bytes, bytes]]]) -> Iterator[tuple[int, int, int]]:
    """The last row and column of a sheet, and how many of its cells are filled."""
    rows = columns = filled = 0
    for references in filter(None, pieces):
        letters, numbers = map(set, zip(*references, strict=True))
        rows, filled = max(rows, *map(int, numbers)), filled + len(references)
        for name in letters:
            columns = max(columns, sum((c - 64) * 26**n for n, c in enumerate(reversed(name))))
    yield rows, columns, filled


def _ods_cells(archive: zipfile.ZipFile) -> Iterator[tuple[int, int, int, bytes]]:
    """The sheet, row and column of each filled cell, from 1, and its XML attributes.

    Of a row or a cell that is repeated, only the last copy is given.
    """
    sheet = row = column = 0
    for tag, attributes in chain.from_iterable(_tags(archive.open("content.xml"), _ODS_TAG)):
        times = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
        if tag == b"table":
            sheet, row = sheet + 1, 0
        elif tag == b"table-row":
            row, column = row + times, 0
        else:
            column += times
            if b"value-type" in attributes:
                yield sheet, row, column, attributes


def _ods_extents(archive: zipfile.ZipFile) -> Iterator[tuple[int, int, int]]:
    """As `_xlsx_extents`, for each sheet."""
    for _sheet, cells in groupby(_ods_cells(archive), key=lambda cell: cell[0]):
        rows = columns = filled = 0
        for _, row, column, _ in cells:
            rows, columns, filled = row, max(columns, column), filled + 1
        yield rows, columns, filled


def _ods_merges(workbook: CalamineWorkbook, name: str) -> Iterator[tuple[tuple[int, int], ...]]:
    """The first and last cell of each downward merge, which the library gives only for Excel."""
    wanted = workbook.sheet_names.index(name) + 1
    with zipfile.ZipFile(str(workbook.path)) as archive:
        for sheet, row, column, attributes in _ods_cells(archive):
            if sheet == wanted and (span := _ODS_SPAN.search(attributes)):
                yield (row - 1, column - 1), (row - 2 + int(span[1]), column - 1)
