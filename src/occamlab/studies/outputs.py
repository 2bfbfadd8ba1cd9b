"""A study's files: its scores, tables and figures, and the model for each of a user's tables."""

import json
import pkgutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from occamlab.comparison.result import Comparison
from occamlab.comparison.tables import from_table
from occamlab.evaluation.experiment import Record
from occamlab.evaluation.metrics import FOR_PAGES, fold_scores, task_scores
from occamlab.evaluation.specs import OWN_ORIGINS, Method
from occamlab.report.figure import Figure, Style, method_styles, save_figures
from occamlab.report.folders import replacing, withdraw
from occamlab.report.formats import ReportTable, write_csv, write_tables
from occamlab.report.page import Image
from occamlab.report.plots import critical_differences, mean_ranks, rank_diagrams
from occamlab.report.tables import every_model, versus
from occamlab.report.view import View
from occamlab.studies.replication import published_against_ours, replication_tables
from occamlab.studies.results import Results
from occamlab.table import Status, load_table, read_status
from occamlab.workflow.config import Dataset


def save_scores(results: Results, path: Path) -> None:
    """Reruns with other seeds are left out."""
    study, config = results.study, results.plan.config
    score = fold_scores if study.scores_by_fold else task_scores
    frames = []
    for protocol in results.protocols:
        reported = [record for record in results.records(protocol) if not record.task.reseed]
        frames.append(score(reported, study.metrics).assign(protocol=protocol))
    scores = pd.concat(frames)
    kinds = {
        name: "generated" if one.is_generated else "real" for name, one in config.datasets.items()
    }
    scores["data"] = scores["dataset"].map(kinds)
    if config.subset_rows:
        scores["data"] += ", cut down for a smoke run"
    errors = [f"{metric.key}_error" for metric in study.metrics]
    placed = [*study.first_columns, "experiment", "reseed", *errors, *FOR_PAGES]
    write_csv(scores[[*study.first_columns, *scores.columns.difference(placed, sort=False)]], path)


def view_tables(results: Results, view: View) -> Iterator[ReportTable]:
    study = results.study
    if view.section == "datasets":
        axes = study.experiments[0].axes
        yield every_model(view, axes[0].name if axes else "condition")
        return
    if study.publication and view.published is not None:
        yield from replication_tables(view, results.replicas, study.publication.causes)
    for make in study.tables:
        yield from make(view)
    for method in view.scores["method"][view.scores["origin"].isin(OWN_ORIGINS)].unique():
        yield from versus(view, method)


def save_tables(results: Results, folder: Path) -> None:
    with replacing(folder) as scratch:
        for view in results.views:
            prefix = results.name, view.folder
            write_tables(view_tables(results, view), scratch / view.folder, prefix)


def view_figures(results: Results, view: View, styles: Mapping[str, Style]) -> Iterator[Figure]:
    for draw in (*results.study.figures, mean_ranks, critical_differences):
        yield from draw(view, styles)
    if not (view.is_papers and results.study.publication):
        yield from rank_diagrams(view, styles)
    if view.published is not None:
        yield from published_against_ours(view, styles, results.replicas)


def save_study_figures(results: Results) -> None:
    styles, kinds = method_styles(results.scores["method"]), {}
    with replacing(results.figure_index.parent) as scratch:
        for view in results.shown_views:
            figures, prefix = view_figures(results, view, styles), (results.name, view.folder)
            for image in save_figures(figures, scratch / view.folder, prefix):
                kinds[image.path.relative_to(scratch).as_posix()] = image.kind
    results.figure_index.write_text(json.dumps(kinds), encoding="utf-8")


def view_images(results: Results, view: View) -> list[Image]:
    """Those that `save_study_figures` saved for the view, and that are still there."""
    folder, kinds = results.figure_index.parent, json.loads(results.figure_index.read_bytes())
    images = (Image(folder / path, kind) for path, kind in kinds.items())
    return [one for one in images if one.path.parent == folder / view.folder and one.path.exists()]


def save_illustration(function: str, methods: Sequence[Method], folder: Path) -> None:
    save_figures(pkgutil.resolve_name(function)(methods), folder)


def candidates(results: Results, dataset: Dataset) -> tuple[list[Record], Status, list[str]]:
    """What a recommendation rests on: all studies' records, the status, and its tables' labels."""
    records = [one for job in results.plan.candidate_jobs(dataset) for one in results.read(job)]
    labels = [f"{dataset.name} is generated data."] if dataset.is_generated else []
    if results.plan.config.subset_rows:
        labels.append("SMOKE RUN: not a result.")
    return records, read_status(results.status_files[dataset.name]), labels


def save_model(results: Results, dataset: Dataset, table: str, folder: Path) -> None:
    """Refit the recommended model on all rows, and save it beside its own report."""
    records, status, labels = candidates(results, dataset)
    if status.available:
        loaded = from_table(load_table(table), status, dataset.path, dataset.options)
        Comparison(records, {dataset.name: loaded}, labels=labels).write_report(folder)
    else:
        withdraw(folder)
