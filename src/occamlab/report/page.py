"""One self-contained HTML page, built from blocks. Text is escaped, whoever wrote it."""

import base64
import os
import platform
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TypeAlias

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from occamlab.report.formats import Table, columns_of
from occamlab.report.recommendation import Recommendation
from occamlab.report.view import lost_runs
from occamlab.table import Status

PACKAGES = (
    "occamlab",
    "numpy",
    "scipy",
    "numba",
    "scikit-learn",
    "pandas",
    "matplotlib",
)


def versions() -> dict[str, str]:
    return {"Python": platform.python_version()} | {name: version(name) for name in PACKAGES}


def commit() -> str:
    """The commit of the working directory, marked if files have changed since."""
    command = ["git", "describe", "--always", "--abbrev=12", "--exclude=*", "--dirty= with changes"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return "none: not a git checkout"


def hardware() -> str:
    return f"{_processor()}, {os.cpu_count()} cores, {platform.system()} {platform.machine()}"


def _processor() -> str:
    description = Path("/proc/cpuinfo")  # On Linux, platform.processor() names no model.
    lines = description.read_text().splitlines() if description.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(models, platform.processor() or "an unnamed processor")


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


def result_blocks(
    recommendation: Recommendation, notes: Sequence[str], code: str
) -> Iterator[Block]:
    """The answer for one table. ``notes`` are the warnings from reading it."""
    headline, *rest = recommendation.sentences()
    yield Text(headline, "lead")
    yield from rest
    yield from (Text(note, "warning") for note in notes)
    yield folded(recommendation.table(), is_open=True)
    if recommendation.exists:
        yield Text("The best of many models scores a little higher here than on new rows.", "note")
        yield folded(recommendation.recall_table())
    if code:
        yield Folded("The Python that builds the recommended model", [Text(code, "pre")], True)


def problems(scores: pd.DataFrame, statuses: Mapping[str, Status]) -> Section:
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


def origins(statuses: Mapping[str, Status], facts: Mapping[str, str], *more: Block) -> Section:
    software = ", ".join(map(" ".join, versions().items()))
    facts = {
        **facts,
        "Versions": software,
        "Hardware that built this report": hardware(),
    }
    datasets = pd.DataFrame(
        [
            (
                name,
                one.source or "unavailable",
                one.fingerprint or "",
                one.rows,
                one.features,
                len(one.classes) or None,
            )
            for name, one in statuses.items()
        ],
        columns=["dataset", "source", "fingerprint", "rows", "features", "classes"],
    )
    columns = columns_of(datasets, dict.fromkeys(datasets.columns[3:], ",.0f"))
    blocks: list[Block] = [
        *(f"{name}: {fact}" for name, fact in facts.items()),
        Table("", "", [], [], columns),
    ]
    summary = "The software, the machine and the data behind this report"
    return Section("provenance", "Provenance", [Folded(summary, [*blocks, *more])])
