"""Reads a user's file by its extension, and says why when it cannot."""

import zlib
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.api.types import is_any_real_numeric_dtype
from python_calamine import CalamineError

from occamlab.datasets.arff_files import ArffError, read_arff
from occamlab.datasets.errors import DataError
from occamlab.datasets.own.cells import Cells
from occamlab.datasets.own.delimited import read_delimited
from occamlab.datasets.own.workbooks import read_workbook
from occamlab.datasets.sources import Entry

_DAMAGE = (OSError, EOFError, zlib.error, ArffError, CalamineError, pa.ArrowException)


def read_cells(path: Path, entry: Entry) -> Cells:
    if not path.is_file():
        raise DataError(f"There is no file {path.absolute()}. Correct `path`.")
    name = path.name.lower()
    reader = next((read for ending, read in _READERS.items() if name.endswith(ending)), None)
    if reader is None:
        raise DataError(f"{path}: the file's name must end in one of {', '.join(_READERS)}.")
    try:
        return reader(path, entry)
    except UnicodeError as error:
        raise DataError(
            f"{path} is not {entry.get('encoding', 'UTF-8')} text. Save it as UTF-8, or set "
            "`encoding`: cp1252 for Excel's CSV in western languages, utf-16 for its Unicode text."
        ) from error
    except LookupError as error:
        raise DataError(f"{path}: {error}. Correct `encoding`.") from error
    except _DAMAGE as error:
        raise DataError(f"{path} cannot be read as a {path.suffix} file: {error}") from error


def declared_cells(origin: str, frame: pd.DataFrame, numeric: dict[str, bool]) -> Cells:
    """The cells of a format that declares its columns, and whose rows are counted from 1."""
    numbered = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    return Cells(origin, numbered, numeric, row_word="data row")


def _read_arff(path: Path, entry: Entry) -> Cells:
    return declared_cells(str(path), *read_arff(path, entry.get("encoding", "utf-8-sig")))


def _read_parquet(path: Path, entry: Entry) -> Cells:
    columns, numeric = {}, {}
    with pq.ParquetFile(path) as file:
        # Parquet itself forgets that a column of numbers was categorical in pandas.
        described = (file.schema_arrow.pandas_metadata or {}).get("columns", ())
        categorical = {c["field_name"] for c in described if c["pandas_type"] == "categorical"}
        for field in file.schema_arrow:
            name = field.name
            if name.startswith("__index_level_"):  # An index of pandas that had no name.
                continue
            if pa.types.is_nested(field.type) or "binary" in str(field.type):
                column = pd.Series(index=range(file.metadata.num_rows), dtype=float)
            else:
                column = file.read([name], use_threads=False).column(0).to_pandas()
            if name in categorical or column.dtype == "category":
                numeric[name] = False
            elif is_any_real_numeric_dtype(column):
                numeric[name] = True
            columns[name] = column if numeric.get(name) else column.astype(str)
    return declared_cells(str(path), pd.DataFrame(columns, copy=False), numeric)


_TEXT = (".csv", ".tsv", ".txt", ".tab", ".data", ".dat", ".csv.gz", ".tsv.gz")
_READERS: dict[str, Callable[[Path, Entry], Cells]] = {
    **dict.fromkeys(_TEXT, read_delimited),
    ".arff": _read_arff,
    **dict.fromkeys((".parquet", ".pq"), _read_parquet),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
}
