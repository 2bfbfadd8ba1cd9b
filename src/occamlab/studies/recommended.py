"""The recommended model for each of a user's datasets, from the runs of every study."""

from collections.abc import Sequence
from pathlib import Path

from occamlab.comparison.result import Comparison
from occamlab.comparison.tables import Source
from occamlab.datasets.table import load_table
from occamlab.evaluation.experiments.cross_validation import CrossValidation
from occamlab.evaluation.plan import Job, Plan
from occamlab.evaluation.specs import Dataset
from occamlab.studies.results import Results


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
