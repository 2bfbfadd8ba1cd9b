"""Reads the cells of a user's file, whatever its format, and says why when it cannot."""

import gzip
import io
import zipfile
import zlib
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pyarrow.parquet as pq
from python_calamine import CalamineError

from occamlab.datasets import arff_files
from occamlab.datasets.arff_files import Kind
from occamlab.datasets.errors import DataError
from occamlab.datasets.own import grids
from occamlab.datasets.own.cells import CHUNK, LIMITS, Cells, check_shape, check_size
from occamlab.datasets.own.delimited import read_delimited
from occamlab.datasets.own.workbooks import read_workbook
from occamlab.datasets.sources import Entry

TEXT = (".csv", ".tsv", ".txt", ".tab", ".data", ".dat", ".arff")
PARQUET = (".parquet", ".pq")
WORKBOOK = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_DAMAGE = (
    *(OSError, EOFError, zlib.error, zipfile.BadZipFile),
    *(arff_files.ArffError, CalamineError, pa.ArrowException),
)


def ending(path: Path) -> str:
    """The extension that tells the format, be the file gzipped. A folder is Parquet."""
    return ".parquet" if path.is_dir() else Path(path.name.lower().removesuffix(".gz")).suffix


def read_cells(path: Path, entry: Entry) -> Cells:
    if not path.exists():
        raise DataError(f"There is no file {path.absolute()}. Correct `path`.")
    try:
        if ending(path) in TEXT:
            return _read_text(path, entry)
        if ending(path) in PARQUET:
            return _read_parquet(path)
        if ending(path) in WORKBOOK:
            return read_workbook(path, entry)
    except UnicodeError as error:
        raise DataError(
            f"{path} is not {entry.get('encoding', 'UTF-8')} text. Save it as UTF-8, or set "
            "`encoding`: cp1252 for Excel's CSV in western languages, utf-16 for its Unicode text."
        ) from error
    except _DAMAGE as error:
        raise DataError(f"{path} cannot be read as a {ending(path)} file: {error}") from error
    raise DataError(f"{path}: the name must end in one of {', '.join(TEXT + PARQUET + WORKBOOK)}.")


def typed_cells(origin: str, table: pa.Table, declared: dict[str, Kind], **more: Any) -> Cells:
    """The cells of a format that declares its columns."""
    names = table.column_names
    if len(set(names)) < len(names):
        name, times = Counter(names).most_common(1)[0]
        raise DataError(f"{origin}: {times} columns are named {name!r}. Rename them.")
    columns = dict(zip(names, map(grids.joined, table.columns), strict=True))
    more.setdefault("lines", np.arange(1, len(table) + 1))
    return Cells(origin, columns, positions=names, declared=declared, counts_data_rows=True, **more)


# Text


def open_bytes(path: Path) -> gzip.GzipFile | io.BufferedReader:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def _open_text(path: Path, entry: Entry) -> IO[str]:
    encoding = entry.get("encoding", "utf-8")
    try:
        "".encode(encoding)
    except LookupError as error:
        raise DataError(f"{path}: {error}. Correct `encoding`.") from error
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


def _read_text(path: Path, entry: Entry) -> Cells:
    lines = _count_lines(path)
    with _open_text(path, entry) as file:
        top = [*islice(file, 5), *file.readlines(CHUNK)]
    if ending(path) == ".arff" or arff_files.is_arff(top):
        return _read_arff(path, entry, lines)
    with _open_text(path, entry) as file:
        return read_delimited(str(path), file, entry, top[: grids.TOP_ROWS], lines)


def _read_arff(path: Path, entry: Entry, line_count: int) -> Cells:
    with _open_text(path, entry) as file:
        lines = enumerate(file, 1)
        header = arff_files.read_header(lines)
        check_shape(path, line_count - len(header.attributes), len(header.attributes))
        columns, numbers = arff_files.read_data(lines, header)
    used = {*header.inputs, *header.outputs}
    # A name with spaces is split in @inputs, so only a list of whole names is heeded.
    heeded = header.inputs and header.outputs and used <= set(columns)
    return typed_cells(
        str(path),
        pa.table(columns),
        {attribute.name: attribute.kind for attribute in header.attributes},
        lines=numbers,
        not_missing=("?",),
        not_features=[name for name in columns if name not in header.inputs] if heeded else [],
    )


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
    table = dataset.to_table(list(dict.fromkeys(plain)), use_threads=False)
    stored = dict(zip(table.column_names, table.columns, strict=True))
    columns = []
    declared: dict[str, Kind] = {}
    for field in fields:
        name, kind = field.name, field.type
        column = stored.get(name, pa.nulls(0 if name in stored else rows, pa.string()))
        known = in_pandas.get(name, {})
        if known.get("numpy_type", "").startswith("period"):
            periods = table.select([name]).to_pandas().reset_index()[name]
            column = pa.array(pd.PeriodIndex(periods).astype(str).where(periods.notna()))
            declared[name] = "date"
        elif pa.types.is_dictionary(kind) or known.get("pandas_type") == "categorical":
            declared[name] = "nominal"
        elif pa.types.is_temporal(kind):
            declared[name] = "date"
        elif pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
            declared[name] = "numeric"
        columns.append(column)
    return typed_cells(str(path), pa.table(columns, [field.name for field in fields]), declared)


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
