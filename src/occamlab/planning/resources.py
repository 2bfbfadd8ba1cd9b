"""What a job should ask a scheduler for. The estimates are generous, and rest on table size."""

import math
from pathlib import Path

from occamlab.planning.plan import Job
from occamlab.planning.selection import Entry

BASE_MEGABYTES = 1_000  # the interpreter, the libraries and a compilation
TABLE_COPIES = 5  # the table, a training fold, a validation split and a model
FILE_BYTES_PER_VALUE = 3
LARGE_TABLE_THREADS = 4
SHORT_MINUTES = 10  # also the lowest max_job_minutes
SPARE_MINUTES = 3  # of an allocation, to start Snakemake and to write the records
VALUES_PER_MINUTE = 4_000  # of the slowest, a forest's search over ten folds, with room to spare


def values(dataset: Entry) -> int:
    """Rows times columns. A user's table is not yet read, so its file's size stands in."""
    if not dataset["own"]:
        return dataset["rows"] * dataset["features"]
    path = Path(dataset.get("path", "")).expanduser()
    return path.stat().st_size // FILE_BYTES_PER_VALUE if path.is_file() else 1_000_000


def megabytes(dataset: Entry) -> int:
    return BASE_MEGABYTES + TABLE_COPIES * 8 * values(dataset) // 10**6


def reading_minutes(dataset: Entry) -> int:
    return SHORT_MINUTES + values(dataset) // 10**6


def threads(job: Job, dataset: Entry) -> int:
    """Reductions are timed on one thread, and a stream is sequential."""
    return LARGE_TABLE_THREADS if job.experiment == "offline" and dataset.get("large") else 1


def minutes(job: Job, dataset: Entry, limit: int | None) -> int:
    wanted = _wanted_minutes(job, dataset)
    return min(wanted, limit or wanted)


def working_seconds(job: Job, dataset: Entry, limit: int | None) -> int | None:
    """When a job that wants more than ``limit`` must stop, or the scheduler would kill it."""
    if limit is None or _wanted_minutes(job, dataset) <= limit:
        return None
    return (limit - SPARE_MINUTES) * 60


def group(dataset: Entry, jobs_in_group: int, limit: int | None) -> str | None:
    """Snakemake sums the run times of a group's layers, and at worst each job is a layer."""
    fits = limit is None or jobs_in_group * SHORT_MINUTES <= limit
    return "short" if dataset["small"] and fits else None


def _wanted_minutes(job: Job, dataset: Entry) -> int:
    """The estimate, or the time budget of the job's cells where that is less."""
    if dataset["small"]:
        return SHORT_MINUTES
    most_cells = {"reduction": 3, "offline": 1, "incremental": 6}[job.experiment]
    budget = most_cells * job.task["budget_seconds"] / 60
    return SHORT_MINUTES + math.ceil(min(budget, values(dataset) / VALUES_PER_MINUTE))
