"""Reads a user's file by its extension, and says why when it cannot."""

import zlib
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa
from arff import ArffException
from pandas.api.types import is_any_real_numeric_dtype
from python_calamine import CalamineError

from occamlab.datasets.arff_files import read_arff
from occamlab.datasets.errors import DataError
from occamlab.datasets.own.cells import Cells
from occamlab.datasets.own.delimited import read_delimited
from occamlab.datasets.own.workbooks import read_workbook
from occamlab.datasets.sources import Entry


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
    except (
        OSError,
        EOFError,
        zlib.error,
        ArffException,
        CalamineError,
        pa.ArrowException,
    ) as error:
        raise DataError(f"{path} cannot be read as a {path.suffix} file: {error}") from error


def declared_cells(origin: str, frame: pd.DataFrame, numeric: dict[str, bool]) -> Cells:
    """The cells of a format that declares its columns, and whose rows are counted from 1."""
    numbered = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    return Cells(origin, numbered, numeric, row_word="data row")


def _read_arff(path: Path, entry: Entry) -> Cells:
    return declared_cells(str(path), *read_arff(path, entry.get("encoding", "utf-8-sig")))


def _read_parquet(path: Path, entry: Entry) -> Cells:
    frame = pd.read_parquet(path, to_pandas_kwargs={"split_blocks": True, "self_destruct": True})
    frame = frame.rename(columns=str)
    numeric = {}
    for name, column in frame.items():
        if is_any_real_numeric_dtype(column):
            numeric[name] = True
        else:
            frame[name] = column.astype(str)
            if column.dtype == "category":
                numeric[name] = False
    return declared_cells(str(path), frame, numeric)


_TEXT = (".csv", ".tsv", ".txt", ".tab", ".data", ".dat", ".csv.gz", ".tsv.gz")
_READERS: dict[str, Callable[[Path, Entry], Cells]] = {
    **dict.fromkeys(_TEXT, read_delimited),
    ".arff": _read_arff,
    **dict.fromkeys((".parquet", ".pq"), _read_parquet),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
}
