"""Finds the table in the rows of a text file or a sheet: its header, its columns, its body."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import pandas as pd

from occamlab.datasets.errors import DataError
from occamlab.datasets.own.cells import SPACES, name_key, suggestion, tidy

_HEADER_SEARCH_ROWS = 200
_CELLS_AT_ONCE = 500_000

Row = tuple[int, list[str]]  # The number that an editor shows beside it, and its cells.


def find_header(rows: Iterable[Row], label: str) -> Row | None:
    """The first row that holds the label's name. A row with one cell filled is a title."""
    for number, cells in islice(rows, _HEADER_SEARCH_ROWS):
        names = [name for name in map(name_key, cells) if name]
        if len(names) > 1 and name_key(label) in names:
            return number, cells
    return None


def no_header(
    origin: str, label: str, readings: Iterable[Iterable[Row]], advice: str = ""
) -> DataError:
    """The error for a file in none of whose ``readings`` `find_header` found anything."""
    tops = (cells for rows in readings for _, cells in islice(rows, _HEADER_SEARCH_ROWS))
    filled = filter(None, ([cell for cell in map(tidy, cells) if cell] for cells in tops))
    # The likeliest header is the row with the most words.
    likeliest = max(filled, key=lambda cells: sum(cell[0].isalpha() for cell in cells), default=[])
    if not likeliest:
        return DataError(f"{origin} is empty.")
    return DataError(
        f"{origin}: none of the first {_HEADER_SEARCH_ROWS} rows holds the label's name, "
        f"{label!r}, beside other names. {suggestion(label, likeliest)} The table needs a header "
        f"row, and `label` must name one of its columns.{advice}"
    )


def below_header(origin: str, header: Row, rows: Iterable[Row]) -> tuple[pd.DataFrame, list[str]]:
    """The rows under the header, indexed by row number, and notes on what was left out."""
    names = [tidy(name) for name in header[1]]
    body = _body(origin, header, rows)
    pieces = [pd.DataFrame(columns=range(len(names)), dtype=str)]
    while piece := dict(islice(body, _CELLS_AT_ONCE // len(names) + 1)):
        pieces.append(pd.DataFrame(list(piece.values()), index=list(piece), dtype=str))
    frame = pd.concat(pieces)

    notes = []
    unnamed = [position for position, name in enumerate(names) if not name]
    for position in unnamed:
        values = frame[position].str.strip(SPACES)
        if (values == "").all():
            del frame[position]
        elif position == frame.columns[0] and _are_row_names(values):
            del frame[position]
            notes.append("The first column has no name and only names the rows. It is left out.")
        else:
            names[position] = f"column {position + 1}"
            notes.append(f"Column {position + 1} has no name. It is used as {names[position]!r}.")
    frame.columns = pd.Index([names[position] for position in frame])
    for name, times in Counter(frame.columns).items():
        if times > 1:
            raise DataError(
                f"{origin}, row {header[0]}: {times} columns are named {name!r}. Rename them."
            )
    return frame, notes


def _are_row_names(values: pd.Series) -> bool:
    """As pandas and R write them: all different, and no measurements."""
    return values.is_unique and not values.str.contains(r"\d[.,]\d").any()


def _body(origin: str, header: Row, rows: Iterable[Row]) -> Iterator[Row]:
    header_number, names = header
    named_width = max(position for position, name in enumerate(names, 1) if tidy(name))
    for number, cells in rows:
        if number <= header_number or not "".join(cells).strip(SPACES):
            continue
        if cells == names:
            raise DataError(f"{origin}, row {number}: the header appears again. Delete this row.")
        if len(cells) != len(names):
            if len(cells) < named_width or "".join(cells[len(names) :]).strip(SPACES):
                raise DataError(
                    f"{origin}, row {number}: the header in row {header_number} has {named_width} "
                    f"cells, and this row {len(cells)}. Delete the row if it is not data; else "
                    "give it a cell for each column, and quote values that contain the delimiter."
                )
            cells = (cells + [""] * len(names))[: len(names)]
        yield number, cells
