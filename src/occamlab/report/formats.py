"""A table as CSV, Markdown and LaTeX. Whatever a name contains, it stays plain text."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from occamlab.report.table import Cell, Table, Value

FORMULA_SIGNS = ("=", "+", "-", "@")
MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
LATEX_TEXT = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    # After a row's end, a bracket or a star would be read as an option; the rest form ligatures.
    | {sign: f"{{{sign}}}" for sign in "[]*-`'"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "×": r"$\times$",
        "–": "--",
    }
)
MOST_ROWS_ON_A_PAGE = 40
MOST_NUMBERS_ACROSS = 6


def write_table(table: Table, folder: Path, label_prefix: Sequence[str] = ()) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    _write_rows(folder / f"{table.name}.csv", zip(*_csv_columns(table), strict=True))
    (folder / f"{table.name}.md").write_text(markdown(table), encoding="utf-8")
    label = latex_label("tab", *label_prefix, table.name)
    (folder / f"{table.name}.tex").write_text(latex(table, label), encoding="utf-8")


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """A missing value is an empty cell, and a dictionary is JSON."""
    cells = frame.astype(object).where(frame.notna(), None)
    _write_rows(path, [frame.columns, *cells.itertuples(index=False, name=None)])


def markdown_text(text: str) -> str:
    return MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def latex_text(text: str) -> str:
    return " ".join(text.split()).translate(LATEX_TEXT)


def latex_label(kind: str, *parts: str) -> str:
    return rf"\label{{{kind}:{re.sub('[^A-Za-z0-9]+', '-', '-'.join(parts))}}}"


def markdown(table: Table) -> str:
    header, *rows = _text_rows(table, markdown_text, "**{}**")
    alignment = ["--:" if is_numeric else ":--" for is_numeric in table.numeric]
    lines = [f"| {' | '.join(row)} |" for row in (header, alignment, *rows)]
    caption = markdown_text(" ".join([*table.labels, *table.notes]))
    return "\n".join([f"**{markdown_text(table.title)}.** {caption}", "", *lines, ""])


def latex(table: Table, label: str) -> str:
    text = " ".join([f"{table.title}.", *table.labels, *table.notes])
    caption = rf"\caption{{{latex_text(text)}}}{label}"
    if len(table.rows) > MOST_ROWS_ON_A_PAGE:
        alignment, head, body = _latex_parts(table)
        lines = [
            r"% Needs \usepackage{booktabs,longtable}",
            r"{\scriptsize\setlength{\tabcolsep}{3pt}",
            rf"\begin{{longtable}}{{{alignment}}}",
            *(rf"{caption} \\", *head, r"\endfirsthead", *head, r"\endhead", *body),
            r"\end{longtable}}",
        ]
    else:
        lines = [r"% Needs \usepackage{booktabs,graphicx}", r"\begin{table}\centering", caption]
        for alignment, head, body in map(_latex_parts, _narrow_blocks(table)):
            lines += [
                r"\par\medskip\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                *(rf"\begin{{tabular}}{{{alignment}}}", *head, *body, r"\end{tabular}}"),
            ]
        lines.append(r"\end{table}")
    return "\n".join([*lines, ""])


def _latex_parts(table: Table) -> tuple[str, list[str], list[str]]:
    """Its columns' alignment, and the lines of its head and of its body."""
    cells = _text_rows(table, latex_text, r"\textbf{{{}}}")
    header, *rows = (rf"{' & '.join(row)} \\" for row in cells)
    alignment = "".join("r" if is_numeric else "l" for is_numeric in table.numeric)
    return alignment, [r"\toprule", header, r"\midrule"], [*rows, r"\bottomrule"]


def _narrow_blocks(table: Table) -> Iterator[Table]:
    """A wide table of numbers in pieces that stay legible, each with the first column."""
    step = MOST_NUMBERS_ACROSS if all(table.numeric[1:]) else len(table.header)
    for start in range(1, len(table.header), step):
        yield replace(table, columns=table.columns[:1] + table.columns[start : start + step])


def _text_rows(table: Table, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    def text(cell: Cell) -> str:
        if isinstance(cell, str):
            return escape(cell)
        own = bold.format(escape(cell.own_text)) if cell.is_best else escape(cell.own_text)
        return f"{own} {escape(cell.published_text)}" if cell.published else own

    return [list(map(escape, table.header)), *(list(map(text, row)) for row in table.rows)]


def _csv_columns(table: Table) -> Iterator[list[object]]:
    """Each number gets a column of its own, and each row the table's labels."""
    for name, cells in table.columns:
        values = [Value(cell) if isinstance(cell, str) else cell for cell in cells]
        published = [value.published or Value("") for value in values]
        yield [name, *(value.number for value in values)]
        extras: dict[str, list[object]] = {
            "error": [value.error for value in values],
            "published": [value.number for value in published],
            "published error": [value.error for value in published],
        }
        for suffix, column in extras.items():
            if any(number not in (None, "") for number in column):
                yield [f"{name} {suffix}", *column]
    yield ["about", *[" ".join(table.labels)] * len(table.rows)]


def _write_rows(path: Path, rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(map(_inert, row) for row in rows)


def _inert(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run."""
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=str) if value else None
    is_formula = isinstance(value, str) and value.lstrip().startswith(FORMULA_SIGNS)
    return f"'{value}" if is_formula else value
