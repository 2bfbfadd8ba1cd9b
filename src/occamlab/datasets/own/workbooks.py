"""Reads a user's Excel or OpenDocument workbook."""

from pathlib import Path

from python_calamine import CalamineWorkbook

from occamlab.datasets.errors import DataError
from occamlab.datasets.own.cells import Cells, suggestion
from occamlab.datasets.own.grid import Row, below_header, find_header, no_header
from occamlab.datasets.sources import Entry


def read_workbook(path: Path, entry: Entry) -> Cells:
    """The sheet is the one that holds the label's name."""
    label = str(entry["label"])
    with CalamineWorkbook.from_path(path) as workbook:
        names = workbook.sheet_names
        if "sheet" in entry:
            wanted = str(entry["sheet"])
            if wanted not in names:
                raise DataError(
                    f"{path}: no `sheet` is named {wanted!r}. {suggestion(wanted, names)}"
                )
            names = [wanted]
        sheets = {name: _rows(workbook, name, entry.get("decimal", ".")) for name in names}
    headers = {name: row for name, rows in sheets.items() if (row := find_header(rows, label))}
    if not headers:
        raise no_header(str(path), label, sheets.values())
    if len(headers) > 1:
        raise DataError(
            f"{path}: the sheets {', '.join(map(repr, headers))} each have a column {label!r}. "
            "Set `sheet` to one of them."
        )
    name, header = headers.popitem()
    origin = f"{path}, sheet {name!r}"
    frame, notes = below_header(origin, header, sheets[name])
    return Cells(origin, frame, notes=notes)


def _rows(workbook: CalamineWorkbook, sheet: str, decimal: str) -> list[Row]:
    def text(value: object) -> str:
        # Written with the mark that is set for numbers typed as text, both read alike.
        is_number = isinstance(value, float)
        return str(value).removesuffix(".0").replace(".", decimal) if is_number else str(value)

    has_merges = Path(str(workbook.path)).suffix.lower() != ".ods"  # The library's limit.
    content = workbook.get_sheet_by_name(sheet, load_merged_cells=has_merges)
    values = content.to_python(skip_empty_area=False)
    # A cell merged down several rows shows its value in all of them, but stores it in the first.
    for (top, left), (bottom, _) in content.merged_cell_ranges or ():
        for row in values[top + 1 : bottom + 1]:
            row[left : left + 1] = values[top][left : left + 1]
    return [(number, [text(value) for value in row]) for number, row in enumerate(values, 1)]
