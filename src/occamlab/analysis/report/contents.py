"""What the report and the docs draw on, and the templates that present it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from occamlab.analysis.claims.verdicts import Judgement, judgements
from occamlab.analysis.recommendation import Recommendation, recommend
from occamlab.analysis.report import provenance
from occamlab.analysis.report.summary import main_protocols, tallies
from occamlab.analysis.study import Study, load_study
from occamlab.analysis.tables.study import view_tables
from occamlab.analysis.tables.table import Table
from occamlab.analysis.views import View, views
from occamlab.analysis.wording import counted
from occamlab.planning.selection import Entry


@dataclass(frozen=True)
class Section:
    """A view's tables and PNG files, both by name."""

    view: View
    tables: dict[str, Table]
    figures: dict[str, Path]
    recommendations: list[Recommendation]


@dataclass(frozen=True)
class Contents:
    """``explanations`` are the PNG files that show how the methods work."""

    studies: list[Study]
    judged: list[Judgement]
    sections: list[Section]
    explanations: list[Path]

    def templates(self, *, autoescape: bool) -> Environment:
        environment = Environment(
            loader=PackageLoader("occamlab.analysis.report"),
            autoescape=autoescape,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        environment.globals.update(
            vars(self),
            protocols=main_protocols(self.judged),
            tallies=list(tallies(self.judged, self.studies)),
            counted=counted,
            provenance=provenance,
        )
        return environment


def gather(
    sources: Sequence[Entry], figures: Sequence[str], explanations: Sequence[str]
) -> Contents:
    """Each study has the arguments of ``load_study``, and a folder of figures."""
    studies = [load_study(**source) for source in sources]
    sections = [
        _section(view, Path(folder, view.folder))
        for study, folder in zip(studies, figures, strict=True)
        for view in views(study)
        if not study.is_minor(view.protocol)
    ]
    judged = [judgement for study in studies for judgement in judgements(study)]
    return Contents(studies, judged, sections, list(map(Path, explanations)))


def _section(view: View, figures: Path) -> Section:
    return Section(
        view,
        {table.name: table for table in view_tables(view)},
        {path.stem: path for path in sorted(figures.glob("*.png"))},
        recommend(view) if view.scope == "dataset" else [],
    )
