"""A job of the workflow: running it, and leaving what it could not do for the next run."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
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


def reopen_unavailable(status_paths: Iterable[str]) -> Iterator[str]:
    """Delete the status of each unavailable dataset, and describe it and any doubtful one."""
    for path in filter(Path.exists, map(Path, status_paths)):
        status = read_status(path)
        yield from (f"Note on {status.name}: {note}" for note in status.notes)
        if not status.available:
            path.unlink()
            causes = "".join(f"\n  - {problem}" for problem in status.problems)
            yield f"Unavailable: {status.name}{causes}\n  {status.remedy}"


def reopen_failed(logs_by_records: Mapping[str, str]) -> Iterator[str]:
    """Delete the records of each job in which a method failed, and describe its lost cells."""
    for path, log in logs_by_records.items():
        records = json.loads(Path(path).read_bytes()) if Path(path).exists() else []
        for record in records:
            if record["status"] == "unfinished":
                settings = "time_budget_hours and max_job_minutes"
                yield f"Unfinished: {record['task']} {record['detail']}. See {settings}."
        failures = [record for record in records if record["status"] == "failed"]
        if failures:
            Path(path).unlink()
            first, others = failures[0], len(failures) - 1
            more = f" (and {others} more of this job's cells)" if others else ""
            yield f"Failed: {first['task']}{more}: {first['detail']}\n  Log: {log}"
