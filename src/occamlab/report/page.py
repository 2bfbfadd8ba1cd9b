"""One self-contained HTML page, built from blocks. Text is escaped, whoever wrote it."""

import base64
import os
import platform
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TypeAlias

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from occamlab.report.formats import ReportTable, columns_of
from occamlab.report.recommendation import model_tables, recommendation
from occamlab.report.view import View, lost_runs
from occamlab.table import Status

PACKAGES = ("occamlab", "numpy", "scipy", "numba", "scikit-learn", "pandas", "matplotlib")


@dataclass(frozen=True)
class Text:
    """``kind`` is h3, pre, or the style of a paragraph: lead, note or warning."""

    text: str
    kind: str = ""


@dataclass(frozen=True)
class Image:
    """A saved figure, with its kind."""

    path: Path
    kind: str = ""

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
Block: TypeAlias = str | Text | Image | ReportTable | Folded


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    blocks: Sequence[Block]


def folded(table: ReportTable, *, is_open: bool = False) -> Folded:
    return Folded(table.title, [table], is_open)


def templates(package: str) -> Environment:
    return Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def answer(sentences: Iterable[str]) -> list[Block]:
    headline, *rest = sentences
    return [Text(headline, "lead"), *rest]


def one_table(view: View, notes: Sequence[str] = (), source: str = "") -> Iterator[Block]:
    """The answer for the `model_view` of one table. ``notes`` are the warnings from reading it."""
    yield from answer(recommendation(view))
    yield from (Text(note, "warning") for note in notes)
    ranking, *others = model_tables(view)
    yield folded(ranking, is_open=True)
    if others:
        yield Text("The best of many models scores a little higher here than on new rows.", "note")
        yield from map(folded, others)
    if source:
        yield Folded("The Python that builds the recommended model", [Text(source, "pre")], True)


def several_tables(tables: Sequence[ReportTable], images: Sequence[Image]) -> Iterator[Block]:
    """Methods compared over datasets: one against the rest, the scores, the tests, the figures."""
    for kind in ("versus", "scores"):
        of_kind = [table for table in tables if table.kind == kind]
        yield from (folded(table, is_open=table is of_kind[0]) for table in of_kind)
    if pairs := [folded(table) for table in tables if table.kind == "pairs"]:
        yield Folded("Wilcoxon tests of every pair", pairs)
    yield from images


def write_page(
    path: Path,
    title: str,
    sections: Sequence[Section],
    scores: pd.DataFrame,
    statuses: Mapping[str, Status],
    *,
    provenance: Sequence[Block],
    warnings: Sequence[str] = (),
) -> None:
    """The sections that have blocks, then what went wrong, and what is behind the page."""
    warnings = [*warnings]
    if unavailable := [name for name, status in statuses.items() if not status.available]:
        warnings.append(f"Unavailable: {', '.join(unavailable)}. See the problems below.")
    if any(lost_runs(scores)):
        warnings.append("Some runs failed or did not finish. See the problems below.")
    sections = [*sections, _problems(scores, statuses), _provenance(statuses, provenance)]
    environment = templates("occamlab.report")
    environment.filters["kind"] = lambda block: type(block).__name__
    page = environment.get_template("page.html.jinja").render(
        title=title, warnings=warnings, sections=[one for one in sections if one.blocks]
    )
    path.write_text(page, encoding="utf-8")


def _problems(scores: pd.DataFrame, statuses: Mapping[str, Status]) -> Section:
    blocks: list[Block] = []
    for name, status in statuses.items():
        if not status.available:
            blocks.append(f"{name} was unavailable, so no mean or test has it. {status.remedy}")
            blocks += [Text(problem, "note") for problem in status.problems]
        blocks += [Text(f"{name}: {note}", "warning") for note in status.notes]
    for sentence, traceback in lost_runs(scores):
        blocks.append(Folded(sentence, [Text(traceback, "pre")]) if traceback else sentence)
    nothing = ["Every dataset was available, and no run failed or ran out of time."]
    return Section("problems", "Problems and warnings", blocks or nothing)


def _provenance(statuses: Mapping[str, Status], more: Sequence[Block]) -> Section:
    found = statuses.values()
    sizes = {
        "rows": [one.rows for one in found],
        "features": [one.features for one in found],
        "classes": [len(one.classes) or None for one in found],
    }
    datasets = {
        "dataset": statuses,
        "source": [one.source or "unavailable" for one in found],
        "fingerprint": [one.fingerprint or "" for one in found],
    }
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    blocks: list[Block] = [
        f"Versions: Python {platform.python_version()}, {versions}",
        f"Hardware that built this report: {hardware()}",
        ReportTable("", "", [], [], columns_of(datasets | sizes, dict.fromkeys(sizes, ",.0f"))),
    ]
    summary = "The software, the machine and the data behind this report"
    return Section("provenance", "Provenance", [Folded(summary, [*blocks, *more])])


def hardware() -> str:
    description = Path("/proc/cpuinfo")  # On Linux, platform.processor() names no model.
    lines = description.read_text().splitlines() if description.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    processor = next(models, platform.processor() or "an unnamed processor")
    return f"{processor}, {os.cpu_count()} cores, {platform.system()} {platform.machine()}"
