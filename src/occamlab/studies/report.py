"""The workflow's ``report.html``. It opens with the user's data and methods, if there are any."""

import json
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from occamlab.report import page
from occamlab.report.folders import replacing
from occamlab.report.formats import ReportTable, write_tables
from occamlab.report.page import Block, Folded, Image, Section, Text, folded
from occamlab.report.recommendation import best_recipe, model_view, recommendation
from occamlab.report.source import model_source
from occamlab.report.view import View
from occamlab.runtime.files import file_name
from occamlab.studies.outputs import candidates, view_images, view_tables
from occamlab.studies.replication import by_chance
from occamlab.studies.results import Results
from occamlab.studies.verdicts import Judgement, judgements, main_protocols, tallies, write_claims
from occamlab.wording import counted

SECTIONS = {
    "datasets": "Dataset by dataset",
    "yours": "Your methods and datasets",
    "summary": "In short",
    "verdicts": "Verdicts",
    "leaderboard": "Leaderboard",
    "replication": "Do the published figures come back?",
    "tables": "Tables and figures",
    "methods": "How the methods work",
}
WHERE_FILES_ARE = (
    "The best entry for each dataset or metric is marked. Every table is also in its study's "
    "folder named tables, as CSV, Markdown and LaTeX. Every figure is in a folder named figures, "
    "as PNG and PDF."
)
#: The kinds of figure that stand beside their view's tables.
OVERVIEWS = ("scores", "ranks")
STUDIES = {1: "a published study", 2: "two published studies"}


def write_report(
    studies: Sequence[Results],
    path: Path,
    claims: Path,
    illustrations: Sequence[Path],
    models: Path,
    effective_config: object,
) -> list[str]:
    """Write the page, ``claims.csv`` and any leaderboard, and return the headlines.

    ``models`` is the folder of the recommended models.
    """
    config, judged = studies[0].plan.config, judgements(studies)
    benchmark = config.benchmark_of(studies[0].name)
    write_claims(judged, claims)
    blocks, boards = _comparisons(studies)
    if benchmark:
        with replacing(path.parent) as scratch:
            write_tables(boards[:1], scratch, [benchmark])
    blocks["datasets"], headlines = _datasets(studies, None if benchmark else models)
    if sentences := list(summary(studies, judged)):
        blocks["summary"].append(" ".join(sentences))
    for results, view in _leading_view(studies):
        images = view_images(results, view)
        blocks["summary"] += [one for one in images if one.kind in ("diagram", "ranks")][:1]
    if judged:
        template = page.templates("occamlab.studies").get_template("verdicts.html.jinja")
        names = {"protocols": main_protocols(judged), "roles": config.roles, "counted": counted}
        blocks["verdicts"].append(Markup(template.render(names, judged=judged)))
    if drawings := list(map(Image, illustrations)):
        blocks["methods"].append(Folded("Drawings on generated data", drawings))

    title, warnings = f"The {benchmark} benchmark" if benchmark else "occamlab report", []
    if config.subset_rows:
        title += " (smoke run)"
        warnings.append(
            f"SMOKE RUN. Each dataset was cut to at most {config.subset_rows} rows, to check the "
            "workflow. No number here is a result, and a smoke run gives no verdicts."
        )
    reseeds = f"; for the seed spread, also the next {config.reseeds}" if config.reseeds else ""
    settings = Text(json.dumps(effective_config, indent=2, ensure_ascii=False, default=str), "pre")
    page.write_page(
        path,
        title,
        [Section(name, heading, blocks[name]) for name, heading in SECTIONS.items()],
        pd.concat(results.scores.query("reseed == 0") for results in studies),
        {
            config.datasets[name].label: one
            for each in studies
            for name, one in each.statuses.items()
        },
        provenance=[
            f"Commit: {_commit()}",
            f"Seed: {config.seed}{reseeds}",
            Folded("The effective config", [settings]),
        ],
        warnings=warnings,
    )
    headlines += tallies(judged)
    if len(measured := _measured_replicas(studies, judged)):
        headlines.append(
            f"Of {counted(len(measured), 'published figure')} with a measured seed spread, "
            f"{measured['is_within'].sum()} lie within it."
        )
    return headlines


def _comparisons(studies: Sequence[Results]) -> tuple[dict[str, list[Block]], list[ReportTable]]:
    """Each section's blocks from the views of several datasets, and the leaderboards."""
    blocks: dict[str, list[Block]] = {name: [] for name in SECTIONS}
    views = [
        (one, view) for one in studies for view in one.shown_views if view.section != "datasets"
    ]
    # The user's own results open with the protocol that counts.
    views.sort(key=lambda one: one[1].section == "yours" and one[1].protocol != one[0].roles.fair)
    boards = []
    for results, view in views:
        tables, images = list(view_tables(results, view)), view_images(results, view)
        compared = page.several_tables(tables, [one for one in images if one.kind in OVERVIEWS])
        if view.section == "yours":
            blocks["yours"] += [Text(view.title, "h3"), *compared]
        else:
            blocks["tables"] = blocks["tables"] or [WHERE_FILES_ARE]
            blocks["tables"].append(Folded(view.title, list(compared)))
        boards += [one for one in tables if one.kind == "leaderboard"]
        if view.published is not None and (publication := results.study.publication):
            *overviews, every_figure = (one for one in tables if one.kind == "replication")
            about: list[Block] = [one for one in images if one.kind == "replication"]
            about += [*publication.remarks, *(folded(one, is_open=True) for one in overviews)]
            blocks["replication"].append(
                Folded(results.study.title, [*about, folded(every_figure)])
            )
    blocks["leaderboard"] += map(folded, boards)
    return blocks, boards


def _datasets(studies: Sequence[Results], models: Path | None) -> tuple[list[Block], list[str]]:
    """The blocks about single datasets and, with a folder of models, a headline for each."""
    plan, blocks, headlines = studies[0].plan, list[Block](), []
    views = [
        (one, view) for one in studies for view in one.shown_views if view.section == "datasets"
    ]
    recommended = {dataset.label: dataset for dataset in plan.recommended_datasets()}
    for label in dict.fromkeys(view.datasets[0] for _, view in views):
        blocks.append(Text(label, "h3"))
        if models and (dataset := recommended.get(label)):
            records, status, labels = candidates(studies[0], dataset)
            view = model_view(records, labels)
            recipe = best_recipe(view, records, status)
            blocks += page.one_table(
                view,
                status.notes,
                model_source(recipe, dataset.path, dataset.options) if recipe else "",
            )
            if recipe and dataset.is_own:
                blocks.append(f"The fitted model is in {models / file_name(dataset.name)}.")
            headlines.append(f"{label}. {next(recommendation(view))}")
        for results, view in (one for one in views if one[1].datasets == [label]):
            blocks += (one for one in view_images(results, view) if one.kind in OVERVIEWS)
            tables = list(view_tables(results, view))
            blocks.append(Folded(f"{results.study.title}: every model", tables))
    return blocks, headlines


def summary(studies: Sequence[Results], judged: Sequence[Judgement]) -> Iterator[str]:
    """What was tested and what was found, in a few sentences."""
    if replicated := [results for results in studies if results.study.publication]:
        count = STUDIES.get(len(replicated), f"{len(replicated)} published studies")
        tables = counted(len({name for one in replicated for name in one.datasets}), "dataset")
        yield (
            f"This benchmark tests the methods of {count}, and later ones, on {tables}."
            if replicated[0].study.is_benchmark
            else f"This project repeats {count} in machine learning, and asks whether the "
            "conclusions survive once the experiments' defects are corrected."
        )
    yield from filter(None, (results.study.introduction for results in studies))
    roles = studies[0].roles
    if findings := [one.findings[roles.fair] for one in judged if roles.fair in one.findings]:
        counts = Counter(finding.verdict for finding in findings)
        datasets = {name for finding in findings for name in finding.datasets}
        on = f" on {counted(len(datasets), 'dataset')}" if datasets else ""
        yield (
            f"Of the authors' {counted(len(findings), 'claim')}, the {roles.fair} protocol{on} "
            f"confirms {counts['holds']}, refutes {counts['fails']}, and cannot settle "
            f"{counts['inconclusive']}."
        )
    if len(measured := _measured_replicas(studies, judged)):
        yield (
            f"Under the {roles.replication} protocol, which repeats what the authors did, "
            f"{measured['is_within'].sum()} of {counted(len(measured), 'published figure')} come "
            "back within the range that random seeds produce, where chance alone would miss about "
            f"{by_chance(measured)}."
        )
    for results, view in _leading_view(studies):
        yield from results.study.findings(view)


def _leading_view(studies: Sequence[Results]) -> list[tuple[Results, View]]:
    """A replication leads with the papers' methods, and a benchmark with all methods."""
    return [
        (results, view)
        for results in studies
        for view in results.views
        if view.protocol == results.roles.fair and view.section != "datasets"
        if view.is_papers != results.study.is_benchmark
    ][:1]


def _measured_replicas(studies: Sequence[Results], judged: Sequence[Judgement]) -> pd.DataFrame:
    """The published figures that have a seed spread. A run with no verdicts has none."""
    replicated = (one for one in studies if any(view.published is not None for view in one.views))
    measured = [one.replicas.query("has_spread") for one in replicated if judged]
    return pd.concat(measured) if measured else pd.DataFrame()


def _commit() -> str:
    """The commit of the working directory, marked if files have changed since."""
    command = ["git", "describe", "--always", "--abbrev=12", "--exclude=*", "--dirty= with changes"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return "none: not a git checkout"
