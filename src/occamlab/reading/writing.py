"""Writes some rows of a user's file to another, with every value as the user had it."""

import codecs
import gzip
import io
import os
import re
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from python_calamine import CalamineWorkbook, CellError

from occamlab.reading import formats
from occamlab.reading.cells import Cells
from occamlab.reading.options import ReadOptions
from occamlab.reading.reader import as_table
from occamlab.table import DataError, Table

# What XML cannot hold, and text that Excel would take for such an escape.
_ESCAPED_IN_XLSX = re.compile(r"[\x00-\x08\x0b-\x1f]|_(?=x[0-9a-fA-F]{4}_)")


def check_output(path: str | os.PathLike[str], out: str | os.PathLike[str]) -> None:
    """Refuse an output that `write_rows` would refuse, before any long work."""
    source, target = Path(path).expanduser(), Path(out).expanduser()
    if not source.exists():
        return  # Reading it says so.
    parts = source.rglob("*") if source.is_dir() else [source]
    is_input = target.exists() and any(part.exists() and target.samefile(part) for part in parts)
    if is_input or any(
        place.resolve().is_relative_to(source.resolve()) for place in (target, target.parent)
    ):
        raise DataError(f"{target} is the input, or part of it. Choose another output.")
    if target.is_dir():
        raise DataError(f"{target} is a folder. The output must be a file.")
    if not target.parent.is_dir():
        raise DataError(f"There is no folder {target.parent.absolute()} for the output.")
    kind = formats.ending(source)
    if kind in formats.WORKBOOK:
        allowed = [".xlsx"]
    elif kind in formats.PARQUET:
        allowed = [*formats.PARQUET]
    else:
        allowed = [kind, f"{kind}.gz"]
    if not target.name.lower().endswith(tuple(allowed)):
        raise DataError(
            f"{target}: the output keeps the format of {source.name}, so its name must end in "
            f"{' or '.join(allowed)}."
        )


def write_rows(
    path: str | os.PathLike[str], rows: Iterable[int], out: str | os.PathLike[str], **settings: Any
) -> list[str]:
    """Write the rows at these positions of the table that `read_own` gives for ``settings``.

    They are written in the order given, under whatever stood above the table. ``out`` appears
    whole or not at all. Returns a note if the rows, being fewer, need settings to be read alike.
    """
    source, target = Path(path).expanduser(), Path(out).expanduser()
    options = ReadOptions.of(settings)
    check_output(source, target)
    cells = formats.read_cells(source, options)
    kept = np.asarray(list(rows))
    if (
        not len(kept)
        or kept.dtype.kind not in "iu"
        or kept.min() < 0
        or kept.max() >= len(cells.lines)
    ):
        raise ValueError(f"The rows to write must be positions from 0 to {len(cells.lines) - 1}.")
    try:
        with TemporaryDirectory(prefix=".occamlab-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            if formats.ending(source) in formats.PARQUET:
                pq.write_table(formats.open_parquet(source).to_table().take(kept), draft)
            elif cells.sheet is not None:
                _write_sheet(source, cells, kept, draft)
            else:
                _write_lines(source, cells, kept, draft, options.encoding)
            notes = _notes_on_reading_back(as_table(cells, options)[0], draft, target, options)
            draft.replace(target)
    except OSError as error:
        raise DataError(f"{target} cannot be written: {error.strerror or error}.") from error
    return notes


def _write_lines(source: Path, cells: Cells, kept: np.ndarray, out: Path, encoding: str) -> None:
    with formats.open_bytes(source) as file:
        content = file.read()
    # These codecs drop the byte-order mark, and would write their own.
    encoding = codecs.lookup(encoding).name.removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += (
            "-be" if content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le"
        )
    text = content.decode(encoding)
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines = io.StringIO(text.removeprefix(mark), newline="").readlines()
    if not lines[-1].endswith(("\n", "\r")):
        lines[-1] += lines[0][len(lines[0].rstrip("\r\n")) :]
    last_lines = cells.lines if cells.last_lines is None else cells.last_lines
    chosen = [mark, *lines[: cells.lines[0] - 1]]
    for first, last in zip(cells.lines[kept].tolist(), last_lines[kept].tolist(), strict=True):
        chosen += lines[first - 1 : last]
    content = "".join(chosen).encode(encoding)
    out.write_bytes(gzip.compress(content, 6, mtime=0) if out.suffix.lower() == ".gz" else content)


def _write_sheet(source: Path, cells: Cells, kept: np.ndarray, out: Path) -> None:
    from openpyxl import Workbook  # Slow to import, and needed only here.
    from openpyxl.cell import WriteOnlyCell

    assert cells.sheet is not None
    numbers = [*range(1, cells.lines[0]), *cells.lines[kept].tolist()]
    wanted = set(numbers)
    with CalamineWorkbook.from_path(source) as original:
        rows = formats.sheet_rows(original, cells.sheet, errors=True)
        stored = {number: values for number, values in rows if number in wanted}
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet(re.sub(r"[\\*?:/\[\]]", "_", cells.sheet))

    def cell(value: object) -> object:
        if isinstance(value, CellError):
            text, kind = value.value, "e"
        elif isinstance(value, str):  # Left to openpyxl, =1+1 would become a formula.
            text, kind = _ESCAPED_IN_XLSX.sub(lambda m: f"_x{ord(m[0]):04X}_", value), "s"
        elif isinstance(value, float):  # It would also round to 16 digits.
            text, kind = repr(value).removesuffix(".0"), "n"
        else:
            return value
        typed = WriteOnlyCell(sheet, text)
        typed.data_type = kind
        return typed if text else None

    for number in numbers:
        sheet.append([cell(value) for value in stored.get(number, ())])
    workbook.save(out)


def _notes_on_reading_back(
    table: Table, draft: Path, target: Path, options: ReadOptions
) -> list[str]:
    """Types and marks are found from the values, and the rows that showed them may be gone."""
    try:
        copy, _ = as_table(formats.read_cells(draft, options), options)
    except DataError as error:
        message = str(error).replace(str(draft), str(target))
        return [f"These rows alone cannot be read with the same settings. {message}"]
    was_nominal = set(table.features.select_dtypes("category"))
    if changed := [name for name in copy.features.select_dtypes(float) if name in was_nominal]:
        names = ", ".join(map(repr, changed))
        return [f"Only numbers are left in {names}. To read {target}, list that under `nominal`."]
    return []
