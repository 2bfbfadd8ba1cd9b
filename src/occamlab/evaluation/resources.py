"""What a job should ask a scheduler for. The estimates are generous, and rest on table size."""

import math
from pathlib import Path

from occamlab.evaluation.plan import Job
from occamlab.evaluation.specs import Dataset
from occamlab.runtime.files import files_at

BASE_MEGABYTES = 1_000  # the interpreter, the libraries and a compilation
TABLE_COPIES = 5  # the table, a training fold, a validation split and a model
FILE_BYTES_PER_VALUE = 3
LARGE_TABLE_THREADS = 4
SHORT_MINUTES = 10  # also the lowest max_job_minutes
SPARE_MINUTES = 3  # of an allocation, to start Snakemake and to write the records
VALUES_PER_MINUTE = 4_000  # of the slowest, a forest's search over ten folds, with room to spare


def values(dataset: Dataset) -> int:
    """Rows times columns. A user's table is not yet read, so its file's size stands in."""
    if not dataset.is_own:
        return dataset.source["rows"] * dataset.source["features"]
    files = files_at(Path(dataset.source["path"])) if "path" in dataset.source else []
    return sum(file.stat().st_size for file in files) // FILE_BYTES_PER_VALUE or 1_000_000


def megabytes(dataset: Dataset) -> int:
    return BASE_MEGABYTES + TABLE_COPIES * 8 * values(dataset) // 10**6


def reading_minutes(dataset: Dataset) -> int:
    return SHORT_MINUTES + values(dataset) // 10**6


def refitting_minutes(dataset: Dataset, limit: int | None) -> int:
    """One fit, of the dozens that a cell's estimate allows for."""
    wanted = SHORT_MINUTES + values(dataset) // (10 * VALUES_PER_MINUTE)
    return min(wanted, limit or wanted)


def threads(job: Job) -> int:
    return LARGE_TABLE_THREADS if job.experiment.is_threaded and job.dataset.is_large else 1


def minutes(job: Job, limit: int | None) -> int:
    wanted = _wanted_minutes(job)
    return min(wanted, limit or wanted)


def working_seconds(job: Job, limit: int | None) -> float:
    """When a job that wants more than ``limit`` must stop, or the scheduler would kill it."""
    if limit is None or _wanted_minutes(job) <= limit:
        return math.inf
    return (limit - SPARE_MINUTES) * 60


def group(job: Job, jobs_in_group: int, limit: int | None) -> str | None:
    """Snakemake sums the run times of a group's layers, and at worst each job is a layer."""
    fits = limit is None or jobs_in_group * SHORT_MINUTES <= limit
    return "short" if job.dataset.is_small and fits else None


def _wanted_minutes(job: Job) -> int:
    """The estimate, or the time budget of the job's cells where that is less."""
    if job.dataset.is_small:
        return SHORT_MINUTES
    budget = len(job.short_table_tasks) * job.budget_seconds / 60
    return SHORT_MINUTES + math.ceil(min(budget, values(job.dataset) / VALUES_PER_MINUTE))
