"""A table as CSV, Markdown and LaTeX. Whatever a name contains, it stays plain text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from occamlab.analysis.spreadsheet import write_csv
from occamlab.analysis.tables.table import Cell, Table, Value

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


def write_table(table: Table, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    header, *rows = zip(*_csv_columns(table), strict=True)
    write_csv(folder / f"{table.name}.csv", header, rows)
    (folder / f"{table.name}.md").write_text(markdown(table), encoding="utf-8")
    (folder / f"{table.name}.tex").write_text(latex(table), encoding="utf-8")


def markdown_text(text: str) -> str:
    return MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def latex_text(text: str) -> str:
    return " ".join(text.split()).translate(LATEX_TEXT)


def markdown(table: Table) -> str:
    header, *rows = _text_rows(table, markdown_text, "**{}**")
    alignment = ["--:" if is_numeric else ":--" for is_numeric in table.numeric]
    lines = [f"| {' | '.join(row)} |" for row in (header, alignment, *rows)]
    caption = markdown_text(" ".join([*table.labels, *table.notes]))
    return "\n".join([f"**{markdown_text(table.title)}.** {caption}", "", *lines, ""])


def latex(table: Table) -> str:
    text = " ".join([f"{table.title}.", *table.labels, *table.notes])
    caption = rf"\caption{{{latex_text(text)}}}"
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
        piece = slice(start, start + step)
        rows = [row[:1] + row[piece] for row in table.rows]
        yield replace(table, header=table.header[:1] + table.header[piece], rows=rows)


def _text_rows(table: Table, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    def text(cell: Cell) -> str:
        if isinstance(cell, str):
            return escape(cell)
        own = bold.format(escape(cell.own_text)) if cell.is_best else escape(cell.own_text)
        return f"{own} {escape(cell.published_text)}" if cell.published else own

    return [list(map(escape, table.header)), *(list(map(text, row)) for row in table.rows)]


def _csv_columns(table: Table) -> Iterator[list[object]]:
    """Each number gets a column of its own, and each row the table's labels."""
    for name, cells in zip(table.header, table.columns, strict=True):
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
