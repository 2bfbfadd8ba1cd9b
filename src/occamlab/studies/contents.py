"""What the report and the docs' page of results draw on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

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
    """A view's tables and PNG files, both by name."""

    results: Results
    view: StudyView
    tables: dict[str, Table]
    figures: dict[str, Path]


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
    def headlines(self) -> list[str]:
        lines = list(tallies(self.judged))
        for results in (one.results for one in self.chapters if one.view.published is not None):
            measured = replicas(results).query("has_spread")
            if len(measured) and self.judged:
                lines.append(
                    f"{results.study.title}: of {counted(len(measured), 'published figure')} with "
                    f"a measured seed spread, {measured['is_within'].sum()} lie within it."
                )
        return lines

    @property
    def verdicts(self) -> dict[str, Any]:
        """What a template needs in order to show them."""
        publications = [one.results.study.publication for one in self.judged]
        return {
            "judged": self.judged,
            "tallies": self.headlines,
            "protocols": main_protocols(self.judged),
            "roles": self.studies[0].roles,
            "unjudged": dict(item for one in publications if one for item in one.unjudged.items()),
            "counted": counted,
        }

    def _chapters(self, results: Results) -> Iterator[Chapter]:
        folder = Path(self.figure_folders[results.name])
        # A figure with a LaTeX file is one diagram of another, set apart for a paper.
        images = [one for one in written(folder) if one.suffix == ".png"]
        images = [one for one in images if not one.with_suffix(".tex").exists()]
        for view in results.views:
            if not results.is_minor(view.protocol):
                tables = {table.name: table for table in view_tables(results, view)}
                figures = {one.stem: one for one in images if one.parent == folder / view.folder}
                yield Chapter(results, view, tables, figures)
