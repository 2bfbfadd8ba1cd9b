"""What the report and the docs' page of results draw on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from occamlab.report.folders import written
from occamlab.report.table import Table
from occamlab.report.wording import counted
from occamlab.studies.claims.verdicts import Judgement, judgements, main_protocols, tallies
from occamlab.studies.outputs import view_tables
from occamlab.studies.replication import replicas
from occamlab.studies.results import Results
from occamlab.studies.study import StudyView


@dataclass(frozen=True)
class Chapter:
    """A view's tables and PNG files, both by name. ``lead_figure`` may open the report."""

    results: Results
    view: StudyView
    tables: dict[str, Table]
    figures: dict[str, Path]
    lead_figure: Path | None

    @property
    def title(self) -> str:
        parts = f"{self.results.study.title}, {self.view.protocol}", self.view.subject
        return ": ".join(filter(None, parts))


@dataclass(frozen=True)
class Contents:
    """``figure_folders`` are by study. ``illustrations`` show how the methods work."""

    studies: Sequence[Results]
    figure_folders: Mapping[str, str]
    illustrations: Sequence[Path]

    @cached_property
    def judged(self) -> list[Judgement]:
        return [judgement for results in self.studies for judgement in judgements(results)]

    @cached_property
    def chapters(self) -> list[Chapter]:
        return [chapter for results in self.studies for chapter in self._chapters(results)]

    @cached_property
    def measured_replicas(self) -> pd.DataFrame:
        """The published figures that have a seed spread. A run with no verdicts has none."""
        studies = [one.results for one in self.chapters if one.view.published is not None]
        measured = [replicas(one).query("has_spread") for one in studies if self.judged]
        return pd.concat(measured) if measured else pd.DataFrame()

    @cached_property
    def headlines(self) -> list[str]:
        lines, measured = list(tallies(self.judged)), self.measured_replicas
        if len(measured):
            lines.append(
                f"Of {counted(len(measured), 'published figure')} with a measured seed spread, "
                f"{measured['is_within'].sum()} lie within it."
            )
        return lines

    @property
    def verdicts(self) -> dict[str, Any]:
        """What a template needs in order to show them."""
        publications = [one.results.study.publication for one in self.judged]
        roles = self.studies[0].roles
        headings = {name: name for results in self.studies for name in results.protocols}
        headings |= {roles.noise: "With wrong labels", roles.replication: "Authors' way"}
        return {
            "headings": headings | {roles.fair: "Fair experiment"},
            "judged": self.judged,
            "protocols": main_protocols(self.judged),
            "roles": roles,
            "unjudged": dict(item for one in publications if one for item in one.unjudged.items()),
            "counted": counted,
        }

    def _chapters(self, results: Results) -> Iterator[Chapter]:
        folder = Path(self.figure_folders[results.name])
        images = [one for one in written(folder) if one.suffix == ".png"]
        for view in results.views:
            if not results.is_minor(view.protocol):
                tables = {table.name: table for table in view_tables(results, view)}
                paths = {one.stem: one for one in images if one.parent == folder / view.folder}
                # A figure with a LaTeX file is one diagram of another, set apart for a paper.
                figures = {
                    name: path
                    for name, path in paths.items()
                    if not path.with_suffix(".tex").exists()
                }
                yield Chapter(results, view, tables, figures, paths.get(results.study.lead_figure))
