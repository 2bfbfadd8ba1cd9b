"""The jobs that compile and experiment, and what a run leaves for the next to try again."""

import json
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np

from occamlab.evaluation.experiment import Record, write_records
from occamlab.evaluation.runner import Pool, run_tasks
from occamlab.table import read_status
from occamlab.workflow.plan import Job

COMPILED_PACKAGES = ("occamlab.reduction", "occamlab.gmdl")


def warm_up(package: str) -> None:
    """Run everything that the package exports on random rows."""
    X = np.random.default_rng(0).normal(size=(60, 3))
    y = (X[:, 0] > 0).astype(np.int64)
    module = import_module(package)
    exports = [getattr(module, name) for name in module.__all__]
    for model in (export() for export in exports if hasattr(export, "fit")):
        for setting in ({"metric": "adaptive"}, {"tau": 1}):
            if setting.keys() <= model.get_params().keys():
                model.set_params(**setting)  # These need more code than the defaults do.
        with warnings.catch_warnings(action="ignore"):
            model.fit(X, y)
        if hasattr(model, "predict"):
            model.predict(X)


def run_job(
    pool: Pool, job: Job, status: str, table: str, records: str, log: str, threads: int
) -> None:
    dataset = read_status(status)
    tasks = [replace(task, threads=threads) for task in job.tasks(dataset.rows)]
    Path(log).write_text("")
    if dataset.available:
        limits = {"budget_seconds": job.budget_seconds, "job_seconds": job.working_seconds}
        outcomes = list(run_tasks(pool, tasks, table, log=log, **limits))
    else:
        outcomes = [
            Record(task, "unavailable", detail="; ".join(dataset.problems)) for task in tasks
        ]
    write_records(outcomes, records)


def mark_unavailable_for_retry(status_paths: Iterable[str]) -> Iterator[str]:
    """Delete the status of each unavailable dataset, and describe it and any doubtful one."""
    for path in filter(Path.exists, map(Path, status_paths)):
        status = read_status(path)
        yield from (f"Note on {status.name}: {note}" for note in status.notes)
        if not status.available:
            path.unlink()
            causes = "".join(f"\n  - {problem}" for problem in status.problems)
            yield f"Unavailable: {status.name}{causes}\n  {status.remedy}"


def mark_failed_for_retry(logs_by_records: Mapping[str, str]) -> Iterator[str]:
    """Delete the records of each job in which a method failed, and describe what it lost."""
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
            more = f" (and {others} more of this job's tasks)" if others else ""
            yield f"Failed: {first['task']}{more}: {first['detail']}\n  Log: {log}"
