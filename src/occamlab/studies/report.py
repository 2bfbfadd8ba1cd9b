"""The workflow's ``report.html``. It opens with the user's data and methods, if there are any."""

import json
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from occamlab.report import provenance, sections
from occamlab.report.folders import replacing
from occamlab.report.formats import write_table
from occamlab.report.page import Block, Folded, Image, Section, Text, folded, templates, write_page
from occamlab.report.table import Table
from occamlab.runtime.files import file_name
from occamlab.studies.claims.verdicts import write_claims
from occamlab.studies.contents import Chapter, Contents
from occamlab.studies.recommended import comparison_of, recommended_datasets
from occamlab.studies.study import LEADERBOARD
from occamlab.studies.summary import summary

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
    facts = {"Commit": provenance.commit(), "Seed": f"{config.seed}{seeds}"}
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
        sections.problems(scores, statuses),
        sections.origins(statuses, facts, Folded("The effective config", [effective])),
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
            yield from sections.result_blocks(result.by_dataset[0], notes, result.code)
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
