"""Reads the cells of a user's file, whatever its format, and says why when it cannot."""

import gzip
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from occamlab.reading import arff, headers
from occamlab.reading.cells import (
    CHUNK,
    LIMITS,
    Cells,
    Kind,
    as_columns,
    as_text,
    check_shape,
    check_size,
    joined,
)
from occamlab.reading.delimited import read_delimited
from occamlab.reading.headers import Row
from occamlab.reading.options import ReadOptions
from occamlab.table import DataError, suggestion

TEXT = (".csv", ".tsv", ".txt", ".tab", ".data", ".dat", ".arff")
PARQUET = (".parquet", ".pq")
WORKBOOK = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_DAMAGE = (
    *(OSError, EOFError, zlib.error, zipfile.BadZipFile),
    *(arff.ArffError, CalamineError, pa.ArrowException),
)
_XLSX_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)([0-9]+)"[^>/]*>')
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[ />])([^>]*)>")
_ODS_SPAN = re.compile(rb'rows-spanned="([0-9]+)"')
_ODS_REPEATS = re.compile(rb'-repeated="([0-9]+)"')


def ending(path: Path) -> str:
    """The extension that tells the format, be the file gzipped. A folder is Parquet."""
    return ".parquet" if path.is_dir() else Path(path.name.lower().removesuffix(".gz")).suffix


def read_cells(path: Path, options: ReadOptions) -> Cells:
    if not path.exists():
        raise DataError(f"There is no file {path.absolute()}. Correct `path`.")
    try:
        if ending(path) in TEXT:
            return _read_text(path, options)
        if ending(path) in PARQUET:
            return _read_parquet(path)
        if ending(path) in WORKBOOK:
            return _read_workbook(path, options)
    except UnicodeError as error:
        raise DataError(
            f"{path} is not {options.encoding} text. Save it as UTF-8, or set "
            "`encoding`: cp1252 for Excel's CSV in western languages, utf-16 for its Unicode text."
        ) from error
    except _DAMAGE as error:
        raise DataError(f"{path} cannot be read as a {ending(path)} file: {error}") from error
    raise DataError(f"{path}: the name must end in one of {', '.join(TEXT + PARQUET + WORKBOOK)}.")


# Text


def open_bytes(path: Path) -> gzip.GzipFile | io.BufferedReader:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def _read_text(path: Path, options: ReadOptions) -> Cells:
    line_count = _count_lines(path)
    try:
        "".encode(options.encoding)
    except LookupError as error:
        raise DataError(f"{path}: {error}. Correct `encoding`.") from error
    with _open_text(path, options.encoding) as file:
        top = [*islice(file, 5), *file.readlines(CHUNK)]
    with _open_text(path, options.encoding) as file:
        if ending(path) == ".arff" or arff.is_arff(top):
            return arff.read_arff(str(path), file, line_count)
        return read_delimited(str(path), file, options, top[: headers.TOP_ROWS], line_count)


def _open_text(path: Path, encoding: str) -> IO[str]:
    file = io.TextIOWrapper(open_bytes(path), encoding)
    if file.read(1) != "\ufeff":
        file.seek(0)
    return file


def _count_lines(path: Path) -> int:
    """Refuse a file past the limits before any of it is held in memory."""
    size = lines = open_line = 0
    with open_bytes(path) as file:
        while chunk := file.read(CHUNK):
            line_end = b"\n" if b"\n" in chunk else b"\r"
            size += len(chunk)
            lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord(line_end)))
            first, last = chunk.find(line_end), chunk.rfind(line_end)
            longest = open_line + (len(chunk) if first < 0 else first)
            open_line = longest if first < 0 else len(chunk) - last - 1
            # The header takes lines too.
            rows = lines - LIMITS["columns"]
            check_size(path, {"rows": rows, "bytes of text": size, "bytes in a line": longest})
    return lines


# Parquet


def open_parquet(path: Path) -> pyarrow.dataset.Dataset:
    """A file, or a folder of parts whose subfolders may be named column=value."""
    partitioning = "hive" if path.is_dir() else None
    dataset = pyarrow.dataset.dataset(path, format="parquet", partitioning=partitioning)
    parts = list(dataset.get_fragments())
    if not parts:
        raise DataError(f"The folder {path} holds no Parquet files.")
    for part in parts:
        if set(part.physical_schema.names) != set(parts[0].physical_schema.names):
            raise DataError(f"{part.path} and {parts[0].path} do not have the same columns.")
    if len(parts) == 1:
        return dataset
    schemas = [dataset.schema, *(part.physical_schema for part in parts)]
    schema = pa.unify_schemas(schemas, promote_options="permissive")
    return pyarrow.dataset.dataset(path, schema, "parquet", partitioning=partitioning)


def _read_parquet(path: Path) -> Cells:
    dataset = open_parquet(path)
    rows = dataset.count_rows()
    check_shape(path, rows, len(dataset.schema))
    # Parquet itself forgets that a column of numbers was categorical in pandas.
    described = (dataset.schema.pandas_metadata or {}).get("columns", ())
    in_pandas = {column["field_name"]: column for column in described}
    # An index of pandas that had no name is no column.
    fields = [field for field in dataset.schema if not field.name.startswith("__index_level_")]
    plain = [f.name for f in fields if not (f.type.num_fields or "binary" in str(f.type))]
    _refuse_vast_text(path, dataset, {f.name for f in fields if "string" in str(f.type)} & {*plain})
    table = dataset.to_table(plain, use_threads=False)
    stored = dict(zip(plain, map(joined, table.columns), strict=True))
    columns = {}
    declared: dict[str, Kind] = {}
    for field in fields:
        name, kind = field.name, field.type
        columns[name] = stored[name] if name in stored else pa.nulls(rows, pa.string())
        known = in_pandas.get(name, {})
        if known.get("numpy_type", "").startswith("period"):
            periods = table.select([name]).to_pandas().reset_index()[name]
            columns[name] = pa.array(pd.PeriodIndex(periods).astype(str).where(periods.notna()))
            declared[name] = "date"
        elif pa.types.is_dictionary(kind) or known.get("pandas_type") == "categorical":
            declared[name] = "nominal"
        elif pa.types.is_temporal(kind):
            declared[name] = "date"
        elif pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
            declared[name] = "numeric"
    lines = np.arange(1, rows + 1)
    return Cells(str(path), columns, lines, list(columns), declared, counts_data_rows=True)


def _refuse_vast_text(path: Path, dataset: pyarrow.dataset.Dataset, names: set[str]) -> None:
    """A text that Parquet stores once may stand in every row."""
    size = 0
    for part in dataset.files:
        stored = [name for name in pq.read_schema(part).names if name in names]
        with pq.ParquetFile(part, read_dictionary=stored) as file:
            for batch in file.iter_batches(columns=stored, use_threads=False):
                for column in batch.columns:
                    lengths = pc.binary_length(column.dictionary).take(column.indices)
                    size += pc.sum(lengths, min_count=0).as_py()
                check_size(path, {"bytes of text": size})


# Workbooks


def _read_workbook(path: Path, options: ReadOptions) -> Cells:
    """The sheet is the one that holds the label."""
    if zipfile.is_zipfile(path):
        _refuse_vast_sheets(path)
    decimal = options.decimal or "."
    found: dict[str, tuple[Row, Iterator[Row]]] = {}
    tops = []
    with CalamineWorkbook.from_path(path) as workbook:
        names = [s.name for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if options.sheet is not None:
            wanted = str(options.sheet)
            if wanted not in names:
                raise DataError(
                    f"{path}: no `sheet` is named {wanted!r}. {suggestion(wanted, names)}"
                )
            names = [wanted]
        for name in names:
            rows: Any = (
                Row(number, number, [as_text(value, decimal) for value in values])
                for number, values in sheet_rows(workbook, name)
            )
            tops.append(list(islice(rows, headers.TOP_ROWS)))
            if header := headers.find_header(tops[-1], options):
                found[name] = header, chain(tops[-1], rows)
    if not found:
        raise headers.no_header(str(path), tops, options)
    if len(found) > 1:
        raise DataError(
            f"{path}: the sheets {', '.join(map(repr, found))} each have a column "
            f"{options.label!r}. Set `sheet` to one of them."
        )
    name, (header, rows) = found.popitem()
    body = ((row.first, row.cells) for row in rows if row.first > header.last)
    columns, lines = as_columns(body, len(header.cells))
    origin = f"{path}, sheet {name!r}"
    return replace(headers.below_header(origin, header, columns, lines, options), sheet=name)


def sheet_rows(
    workbook: CalamineWorkbook, name: str, *, errors: bool = False
) -> Iterator[tuple[int, list]]:
    """The number and the values of each row that has any. Error cells are empty unless kept."""
    is_ods = ending(Path(str(workbook.path))) == ".ods"
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
    margin: list = [""] * (sheet.start or (0, 0))[1]
    # A cell merged down several rows shows its value in all of them, but stores it in the first.
    merges = defaultdict(list)
    ranges = _ods_merges(workbook, name) if is_ods else sheet.merged_cell_ranges
    for (top, left), (bottom, _) in ranges:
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
