"""A study's files: its scores, tables and figures, and the model for each of a user's tables."""

import pkgutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from occamlab.comparison.result import Comparison
from occamlab.comparison.tables import Source
from occamlab.evaluation.cross_validation import CrossValidation
from occamlab.evaluation.scores import cell_scores, fold_scores
from occamlab.evaluation.specs import OWN_ORIGINS, Dataset, Method
from occamlab.report.figure import Figure, Style, method_styles, save_figures
from occamlab.report.folders import replacing
from occamlab.report.formats import Table, write_csv, write_table
from occamlab.report.plots import critical_differences, mean_ranks
from occamlab.report.tables import every_model, versus
from occamlab.studies import replication
from occamlab.studies.results import Results
from occamlab.studies.study import StudyView
from occamlab.table import load_table
from occamlab.workflow.plan import Job, Plan


def write_scores(results: Results, path: Path) -> None:
    """Reruns with other seeds are left out."""
    study, config = results.study, results.plan.config
    score = fold_scores if study.scores_by_fold else cell_scores
    scores = pd.concat(
        score([one for one in records if not one.task.reseed], study.metrics).assign(protocol=name)
        for name, records in results.records.items()
    )
    cut = ", cut down for a smoke run" * bool(config.subset_rows)
    kinds = {
        name: "generated" if one.is_generated else "real" for name, one in config.datasets.items()
    }
    scores["data"] = scores["dataset"].map(kinds) + cut
    errors = [f"{metric.key}_error" for metric in study.metrics]
    rest = scores.columns.difference([*study.first_columns, *errors], sort=False)
    rest = rest.difference(["experiment", "reseed", "origin", "record", "procedure"], sort=False)
    write_csv(scores[[*study.first_columns, *rest]], path)


def view_tables(results: Results, view: StudyView) -> Iterator[Table]:
    if view.scope == "dataset":
        axes = results.study.experiments[0].axes
        yield every_model(view, view.metrics, axes[0].name if axes else "condition")
        return
    if view.published is not None:
        figures = replication.replicas(results)
        yield replication.summary_table(view, figures)
        yield from replication.misses_tables(view, figures, results)
        yield replication.figures_table(view, figures)
    yield from results.study.tables(view)
    for method in view.scores["method"][view.scores["origin"].isin(OWN_ORIGINS)].unique():
        yield from versus(view, method)


def write_tables(results: Results, folder: Path) -> None:
    with replacing(folder) as scratch:
        for view in results.views:
            for table in view_tables(results, view):
                write_table(table, scratch / view.folder, [results.name, view.folder])


def view_figures(
    results: Results, view: StudyView, styles: Mapping[str, Style]
) -> Iterator[Figure]:
    yield from results.study.figures(view, styles)
    yield from mean_ranks(view, styles)
    yield from critical_differences(view, styles)
    if view.scope == "extended" or not results.study.publication:
        yield from critical_differences(view, styles, single=True)
    if view.published is not None:
        yield from replication.published_against_ours(view, styles, replication.replicas(results))


def write_figures(results: Results, folder: Path) -> None:
    """A protocol that turns one setting gets tables and verdicts, but no figures."""
    styles = method_styles(results.scores["method"])
    with replacing(folder) as scratch:
        for view in results.views:
            if not results.is_minor(view.protocol):
                figures = view_figures(results, view, styles)
                save_figures(figures, scratch / view.folder, [results.name, view.folder])


def write_illustration(function: str, methods: Mapping[str, Method], folder: Path) -> None:
    save_figures(pkgutil.resolve_name(function)(methods), folder)


def candidate_jobs(plan: Plan, dataset: Dataset) -> list[Job]:
    """Those that cross-validate on it under the fair protocol."""
    return [
        job
        for study in plan.studies()
        for protocol, job in plan.runs[study]
        if (protocol, job.dataset.name) == (plan.config.roles.fair, dataset.name)
        and isinstance(job.experiment, CrossValidation)
    ]


def recommended_datasets(plan: Plan) -> list[Dataset]:
    """The user's, and a dataset that is alone in the run."""
    datasets = plan.config.datasets.values()
    return [
        one for one in datasets if (one.is_own or len(datasets) == 1) and candidate_jobs(plan, one)
    ]


def comparison_of(studies: Sequence[Results], dataset: Dataset) -> Comparison:
    results, plan = studies[0], studies[0].plan
    records = [record for job in candidate_jobs(plan, dataset) for record in results.read(job)]
    status = next(one.statuses[dataset.name] for one in studies if dataset.name in one.statuses)
    source = Source(status, dataset.source if "path" in dataset.source else None)
    labels = [f"{dataset.name} is generated data."] * dataset.is_generated
    if plan.config.subset_rows:
        labels.append("SMOKE RUN: not a result.")
    return Comparison(records, {dataset.name: source}, labels=labels)


def write_model(studies: Sequence[Results], dataset: Dataset, table: str, folder: Path) -> None:
    """Refit the recommended model on all rows, and save it beside its own report."""
    comparison = comparison_of(studies, dataset)
    if comparison.by_dataset[0].exists:
        comparison.best_model = comparison.best_recipe.build()._fit_table(load_table(table))
    comparison.write_report(folder)
