"""A job of the workflow: from the files of its dataset to the file of its records."""

import math
from dataclasses import replace
from pathlib import Path

from occamlab.datasets.status import read_status
from occamlab.evaluation.plan import Job
from occamlab.evaluation.records import Record, write_records
from occamlab.evaluation.runner import run_tasks
from occamlab.evaluation.workers import Pool


def run_job(
    pool: Pool,
    job: Job,
    status: str,
    table: str,
    records: str,
    log: str,
    threads: int = 1,
    seconds: float = math.inf,
) -> None:
    dataset = read_status(status)
    tasks = [replace(task, threads=threads) for task in job.tasks(dataset.rows)]
    Path(log).write_text("")
    if dataset.available:
        limits = {"budget_seconds": job.budget_seconds, "job_seconds": seconds}
        outcomes = list(run_tasks(pool, tasks, table, log=log, **limits))
    else:
        outcomes = [
            Record(task, "unavailable", detail="; ".join(dataset.problems)) for task in tasks
        ]
    write_records(outcomes, records)
