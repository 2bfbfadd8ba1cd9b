"""The workflow's ``report.html``. It opens with the user's data and methods, if there are any."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from occamlab.report.folders import replacing, written
from occamlab.report.formats import Table, write_table
from occamlab.report.page import (
    Block,
    Folded,
    Image,
    Section,
    Text,
    commit,
    folded,
    origins,
    problems,
    result_blocks,
    templates,
    write_page,
)
from occamlab.report.wording import counted
from occamlab.runtime.files import file_name
from occamlab.studies.outputs import comparison_of, recommended_datasets, view_tables
from occamlab.studies.replication import by_chance, replicas
from occamlab.studies.results import Results
from occamlab.studies.study import LEADERBOARD, StudyView
from occamlab.studies.verdicts import Judgement, judgements, main_protocols, tallies, write_claims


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


STUDIES = {1: "a published study", 2: "two published studies"}


def summary(contents: Contents) -> Iterator[Block]:
    if found := sentences(contents):
        yield " ".join(found)
    figures = (one.lead_figure for one in _fair_chapters(contents) if one.lead_figure)
    if figure := next(figures, None):
        yield Image(figure)


def sentences(contents: Contents) -> list[str]:
    studies = [results.study for results in contents.studies]
    found = [
        *_purpose(contents),
        *(study.introduction for study in studies),
        *_verdicts_in_words(contents),
        *_replication_in_words(contents),
    ]
    found += [one.results.study.finding(one.view) for one in _fair_chapters(contents)[:1]]
    return list(filter(None, found))


def _fair_chapters(contents: Contents) -> list[Chapter]:
    """A replication leads with the papers' methods, and a benchmark with all methods."""
    return [
        one
        for one in contents.chapters
        if one.view.protocol == one.results.roles.fair
        and one.view.scope == ("extended" if one.results.study.is_benchmark else "papers")
    ]


def _purpose(contents: Contents) -> Iterator[str]:
    replicated = [results for results in contents.studies if results.study.publication]
    if not replicated:
        return
    studies = STUDIES.get(len(replicated), f"{len(replicated)} published studies")
    if replicated[0].study.is_benchmark:
        tables = counted(len({name for one in replicated for name in one.datasets}), "dataset")
        yield f"This benchmark tests the methods of {studies}, and later ones, on {tables}."
    else:
        yield (
            f"This project repeats {studies} in machine learning, and asks whether the conclusions "
            "survive a fair experiment."
        )


def _verdicts_in_words(contents: Contents) -> Iterator[str]:
    fair = contents.studies[0].roles.fair
    findings = [one.findings[fair] for one in contents.judged if fair in one.findings]
    if not findings:
        return
    counts = Counter(finding.verdict for finding in findings)
    datasets = {name for finding in findings for name in finding.datasets}
    on = f" on {counted(len(datasets), 'dataset')}" * bool(datasets)
    yield (
        f"Of the authors' {counted(len(findings), 'claim')}, a fair experiment{on} confirms "
        f"{counts['holds']}, refutes {counts['fails']}, and cannot settle {counts['inconclusive']}."
    )


def _replication_in_words(contents: Contents) -> Iterator[str]:
    measured = contents.measured_replicas
    if len(measured):
        yield (
            f"When the experiments are run the authors' way, {measured['is_within'].sum()} of "
            f"{counted(len(measured), 'published figure')} come back within the range that random "
            f"seeds produce, where chance alone would miss about {by_chance(measured)}."
        )


WHERE_FILES_ARE = (
    "The best cell for each dataset or metric is marked. Every table is also in its study's folder "
    "named tables, as CSV, Markdown and LaTeX. Every figure is in a folder named figures, as PNG "
    "and PDF."
)


def write_report(
    contents: Contents, settings: Mapping[str, Any], path: Path, claims: Path
) -> list[str]:
    """Write the page, ``claims.csv`` and any leaderboard, and return the headlines.

    ``settings`` is the effective config.
    """
    write_claims(contents.judged, claims)
    config = contents.studies[0].plan.config
    benchmark = config.benchmark_of(contents.studies[0].name)
    boards = [one.tables[LEADERBOARD] for one in contents.chapters if LEADERBOARD in one.tables]
    if benchmark:
        with replacing(path.parent) as scratch:
            for board in boards[:1]:
                write_table(board, scratch, [benchmark])
    statuses = {
        config.datasets[name].label: status
        for results in contents.studies
        for name, status in results.statuses.items()
    }
    scores = pd.concat(results.scores.query("reseed == 0") for results in contents.studies)
    warnings = []
    if config.subset_rows:
        warnings.append(
            f"SMOKE RUN. Each dataset was cut to at most {config.subset_rows} rows, to check the "
            "workflow. No number here is a result, and a smoke run gives no verdicts."
        )
    if unavailable := [name for name, status in statuses.items() if not status.available]:
        warnings.append(f"Unavailable: {', '.join(unavailable)}. See the problems below.")
    if scores["status"].isin(["failed", "unfinished"]).any():
        warnings.append("Some runs failed or did not finish. See the problems below.")

    seeds = f"; for the seed spread, also the next {config.reseeds}" * bool(config.reseeds)
    facts = {"Commit": commit(), "Seed": f"{config.seed}{seeds}"}
    effective = Text(json.dumps(settings, indent=2, ensure_ascii=False, default=str), "pre")
    datasets = list(_datasets(contents, recommends=not benchmark))
    page = [
        Section("datasets", "Dataset by dataset", datasets),
        Section("yours", "Your methods and datasets", list(_additions(contents))),
        Section("summary", "In short", list(summary(contents))),
        Section("verdicts", "Verdicts", list(_verdicts(contents))),
        Section("leaderboard", "Leaderboard", list(map(folded, boards))),
        Section("replication", "Do the published figures come back?", list(_replication(contents))),
        Section("tables", "Tables and figures", list(_tables(contents))),
        Section("methods", "How the methods work", list(_illustrations(contents))),
        problems(scores, statuses),
        origins(statuses, facts, Folded("The effective config", [effective])),
    ]
    title = f"The {benchmark} benchmark" if benchmark else "occamlab report"
    write_page(path, title + " (smoke run)" * bool(config.subset_rows), warnings, page)
    # A table's recommendation comes right after its name.
    texts = [block for block in datasets if isinstance(block, Text)]
    leads = [f"{name.text}. {one.text}" for name, one in pairwise(texts) if one.kind == "lead"]
    return [*leads, *contents.headlines]


def _datasets(contents: Contents, *, recommends: bool) -> Iterator[Block]:
    single = [chapter for chapter in contents.chapters if chapter.view.scope == "dataset"]
    recommended = {
        dataset.label: dataset for dataset in recommended_datasets(contents.studies[0].plan)
    }
    for label in dict.fromkeys(chapter.view.datasets[0] for chapter in single):
        yield Text(label, "h3")
        if recommends and (dataset := recommended.get(label)):
            result = comparison_of(contents.studies, dataset)
            notes = result.sources[dataset.name].status.notes
            yield from result_blocks(result.by_dataset[0], notes, result.code)
            if dataset.is_own and result.code:
                yield f"The fitted model is in results/models/{file_name(dataset.name)}."
        for chapter in (one for one in single if one.view.datasets == [label]):
            yield from map(Image, chapter.figures.values())
            yield Folded(f"{chapter.results.study.title}: every model", [chapter.tables["means"]])


def _is_users(chapter: Chapter) -> bool:
    scores, own = (
        chapter.view.scores,
        [one.label for one in chapter.results.datasets.values() if one.is_own],
    )
    is_users = scores["dataset"].isin(own) | (scores["origin"] == "user")
    return chapter.view.scope != "dataset" and bool(is_users.any())


def _additions(contents: Contents) -> Iterator[Block]:
    """The fair protocol comes first, and each method against the rest before the other tables."""
    chapters = filter(_is_users, contents.chapters)
    for chapter in sorted(chapters, key=lambda one: one.view.protocol != one.results.roles.fair):
        yield Text(chapter.title, "h3")
        yield from _chapter(chapter)


def _verdicts(contents: Contents) -> Iterator[Block]:
    if contents.judged:
        environment = templates("occamlab.studies", autoescape=True)
        yield Markup(environment.get_template("verdicts.html.jinja").render(contents.verdicts))


def _replication(contents: Contents) -> Iterator[Block]:
    for chapter in contents.chapters:
        study = chapter.results.study
        if chapter.view.published is not None and study.publication:
            figures = [Image(one) for name, one in chapter.figures.items() if name == "replication"]
            tables = [one for name, one in chapter.tables.items() if name.startswith("replication")]
            blocks: list[Block] = [*figures, *study.publication.remarks]
            blocks += [folded(one, is_open=one is not tables[-1]) for one in tables]
            yield Folded(study.title, blocks)


def _illustrations(contents: Contents) -> Iterator[Block]:
    if contents.illustrations:
        yield Folded("Drawings on generated data", list(map(Image, contents.illustrations)))


def _tables(contents: Contents) -> Iterator[Block]:
    chapters = [
        one for one in contents.chapters if one.view.scope != "dataset" and not _is_users(one)
    ]
    if chapters:
        yield WHERE_FILES_ARE
    for chapter in chapters:
        yield Folded(chapter.title, list(_chapter(chapter)))


def _chapter(chapter: Chapter) -> Iterator[Block]:
    shown_apart = "versus", "wilcoxon", "replication", LEADERBOARD
    kinds: dict[str, list[Table]] = {kind: [] for kind in ("", *shown_apart)}
    for name, table in chapter.tables.items():
        kinds.get(name.partition("-")[0], kinds[""]).append(table)
    for tables in (kinds["versus"], kinds[""]):
        yield from (folded(table, is_open=table is tables[0]) for table in tables)
    if kinds["wilcoxon"]:
        yield Folded("Wilcoxon tests of every pair", list(map(folded, kinds["wilcoxon"])))
    yield from (Image(path) for name, path in chapter.figures.items() if name != "replication")
