"""A table, and its CSV, Markdown and LaTeX. Whatever a name contains, it stays plain text."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd

NO_VALUE = "–"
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


@dataclass(frozen=True)
class Value:
    """A number, or the words that stand in its place, with the published figure beside it."""

    number: float | str
    format: str = ""
    error: float | None = None
    published: "Value | None" = None
    is_best: bool = False

    @classmethod
    def of(cls, number: float, format: str = "", error: float = math.nan) -> "Value":
        """NaN means that there is no such number."""
        if pd.isna(number):
            return BLANK
        return cls(number, format, None if math.isnan(error) else error)

    def beside(self, published: "Value | None") -> "Value":
        return replace(self, published=None if published == BLANK else published)

    @property
    def own_text(self) -> str:
        if isinstance(self.number, str):
            return self.number or NO_VALUE
        error = "" if self.error is None else f" ± {self.error:{self.format}}"
        return f"{self.number:{self.format}}{error}"

    @property
    def published_text(self) -> str:
        return f"({self.published.own_text})" if self.published else ""


Entry = Value | str
Column = tuple[str, Sequence[Entry]]
BLANK = Value("")


@dataclass(frozen=True)
class ReportTable:
    """``name`` is its file's stem. ``labels`` say what data it shows, ``notes`` how to read it.

    Its ``kind`` decides its place on a page.
    """

    name: str
    title: str
    labels: list[str]
    notes: list[str]
    columns: Sequence[Column]
    kind: Literal["scores", "versus", "pairs", "replication", "leaderboard"] = "scores"

    @property
    def header(self) -> list[str]:
        return [name for name, _ in self.columns]

    @property
    def rows(self) -> list[tuple[Entry, ...]]:
        return list(zip(*(entries for _, entries in self.columns), strict=True))

    @property
    def numeric(self) -> list[bool]:
        return [isinstance(entry, Value) for entry in self.rows[0]]


def columns_of(frame: Mapping[str, Any], formats: Mapping[str, str] = {}) -> list[Column]:
    """A frame's columns: as numbers those that have a format, and the others as text."""
    return [
        (name, [Value.of(one, formats[name]) if name in formats else str(one) for one in column])
        for name, column in frame.items()
    ]


def mark_best(values: Iterable[Value], *, higher_is_better: bool) -> list[Entry]:
    """Mark the best number, and those that print the same. One that has no rival is not marked."""
    values = list(values)
    shown = [
        math.nan if isinstance(value.number, str) else float(f"{value.number:{value.format}}")
        for value in values
    ]
    numbers = [number for number in shown if not math.isnan(number)]
    best = (max if higher_is_better else min)(numbers) if len(numbers) > 1 else None
    return [
        replace(value, is_best=True) if number == best else value
        for value, number in zip(values, shown, strict=True)
    ]


def write_tables(tables: Iterable[ReportTable], folder: Path, prefix: Sequence[str] = ()) -> None:
    """``prefix`` keeps their LaTeX labels apart from those of other folders."""
    for table in tables:
        folder.mkdir(parents=True, exist_ok=True)
        _write_rows(folder / f"{table.name}.csv", zip(*_csv_columns(table), strict=True))
        (folder / f"{table.name}.md").write_text(markdown(table), encoding="utf-8")
        label = latex_label("tab", *prefix, table.name)
        (folder / f"{table.name}.tex").write_text(latex(table, label), encoding="utf-8")


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """A missing value is an empty field, and a dictionary is JSON."""
    entries = frame.astype(object).where(frame.notna(), None)
    _write_rows(path, [frame.columns, *entries.itertuples(index=False, name=None)])


def markdown_text(text: str) -> str:
    return MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def latex_text(text: str) -> str:
    return " ".join(text.split()).translate(LATEX_TEXT)


def latex_label(kind: str, *parts: str) -> str:
    return rf"\label{{{kind}:{re.sub('[^A-Za-z0-9]+', '-', '-'.join(parts))}}}"


def markdown(table: ReportTable) -> str:
    header, *rows = _text_rows(table, markdown_text, "**{}**")
    alignment = ["--:" if is_numeric else ":--" for is_numeric in table.numeric]
    lines = [f"| {' | '.join(row)} |" for row in (header, alignment, *rows)]
    caption = markdown_text(" ".join([*table.labels, *table.notes]))
    return "\n".join([f"**{markdown_text(table.title)}.** {caption}", "", *lines, ""])


def latex(table: ReportTable, label: str) -> str:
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


def _latex_parts(table: ReportTable) -> tuple[str, list[str], list[str]]:
    """Its columns' alignment, and the lines of its head and of its body."""
    entries = _text_rows(table, latex_text, r"\textbf{{{}}}")
    header, *rows = (rf"{' & '.join(row)} \\" for row in entries)
    alignment = "".join("r" if is_numeric else "l" for is_numeric in table.numeric)
    return alignment, [r"\toprule", header, r"\midrule"], [*rows, r"\bottomrule"]


def _narrow_blocks(table: ReportTable) -> Iterator[ReportTable]:
    """A wide table of numbers in pieces that stay legible, each with the first column."""
    step = MOST_NUMBERS_ACROSS if all(table.numeric[1:]) else len(table.header)
    for start in range(1, len(table.header), step):
        yield replace(table, columns=[table.columns[0], *table.columns[start : start + step]])


def _text_rows(table: ReportTable, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    def text(entry: Entry) -> str:
        if isinstance(entry, str):
            return escape(entry)
        own = bold.format(escape(entry.own_text)) if entry.is_best else escape(entry.own_text)
        return f"{own} {escape(entry.published_text)}" if entry.published else own

    return [list(map(escape, table.header)), *(list(map(text, row)) for row in table.rows)]


def _csv_columns(table: ReportTable) -> Iterator[list[object]]:
    """Each number gets a column of its own, and each row the table's labels."""
    for name, entries in table.columns:
        values = [Value(entry) if isinstance(entry, str) else entry for entry in entries]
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
