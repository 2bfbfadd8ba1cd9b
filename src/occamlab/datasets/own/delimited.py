"""Reads a user's CSV or TSV file."""

import csv
import gzip
from collections.abc import Iterator
from pathlib import Path

from occamlab.datasets.errors import DataError
from occamlab.datasets.own.cells import Cells
from occamlab.datasets.own.grid import Row, below_header, find_header, no_header
from occamlab.datasets.sources import Entry

_DELIMITERS = ",;\t|"


def read_delimited(path: Path, entry: Entry) -> Cells:
    """The delimiter is the one that sets the label's name apart in the earliest row."""
    label, encoding = str(entry["label"]), entry.get("encoding", "utf-8-sig")
    candidates = entry.get("delimiter", _DELIMITERS)
    headers = {
        delimiter: header
        for delimiter in candidates
        if (header := find_header(_rows(path, encoding, delimiter), label))
    }
    if not headers:
        readings = [_rows(path, encoding, delimiter) for delimiter in candidates]
        advice = " If the names look run together or garbled, set `delimiter` or `encoding`."
        raise no_header(str(path), label, readings, advice)
    delimiter = min(headers, key=lambda mark: (headers[mark][0], -len(headers[mark][1])))
    header = headers[delimiter]
    rows_with_checked_quotes = _rows(path, encoding, delimiter, width=len(header[1]))
    frame, notes = below_header(str(path), header, rows_with_checked_quotes)
    return Cells(str(path), frame, decimal="." if delimiter == "," else None, notes=notes)


def _rows(path: Path, encoding: str, delimiter: str, width: int | None = None) -> Iterator[Row]:
    """Rows numbered by line. Given their ``width``, refuse a quote that swallows whole rows."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding=encoding) as file:
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                if width and reader.line_num > line and _holds_rows(cells, delimiter, width):
                    raise csv.Error
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            if width:
                raise DataError(
                    f'{path}, row {line}: a quote (") opens here and takes in the rows after it. '
                    "Close it or delete it."
                ) from error


def _holds_rows(cells: list[str], delimiter: str, width: int) -> bool:
    later_lines = (line for cell in cells for line in cell.split("\n")[1:])
    return any(line.count(delimiter) >= width - 1 for line in later_lines)
