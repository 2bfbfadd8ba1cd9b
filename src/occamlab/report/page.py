"""One self-contained HTML page, built from blocks. Text is escaped, whoever wrote it."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from jinja2 import Environment, PackageLoader, StrictUndefined

from occamlab.report.table import Table


@dataclass(frozen=True)
class Text:
    """``kind`` is h3, pre, or the style of a paragraph: lead, note or warning."""

    text: str
    kind: str = ""


@dataclass(frozen=True)
class Image:
    path: Path

    @property
    def embedded(self) -> str:
        return "data:image/png;base64," + base64.b64encode(self.path.read_bytes()).decode()


@dataclass(frozen=True)
class Folded:
    """Blocks under a line that opens them."""

    summary: str
    blocks: Sequence["Block"]
    is_open: bool = False


#: A string is a paragraph, unless it is ``markupsafe.Markup``.
Block: TypeAlias = str | Text | Image | Table | Folded


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    blocks: Sequence[Block]


def folded(table: Table, *, is_open: bool = False) -> Folded:
    return Folded(table.title, [table], is_open)


def templates(package: str, *, autoescape: bool) -> Environment:
    return Environment(
        loader=PackageLoader(package),
        autoescape=autoescape,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def write_page(
    path: Path, title: str, warnings: Sequence[str], sections: Sequence[Section]
) -> None:
    """A section without blocks is left out."""
    environment = templates("occamlab.report", autoescape=True)
    environment.filters["kind"] = lambda block: type(block).__name__
    page = environment.get_template("page.html.jinja").render(
        title=title, warnings=warnings, sections=[one for one in sections if one.blocks]
    )
    path.write_text(page, encoding="utf-8")
