"""Runs tasks in workers, and makes a record of each, whatever becomes of it."""

import math
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from importlib import import_module

from occamlab.evaluation.experiment import Fold, Record, Task
from occamlab.evaluation.splits import stratified_subset
from occamlab.evaluation.workers import Pool, WorkerError
from occamlab.runtime.files import log_to
from occamlab.table import Table, load_table

OUT_OF_TIME = "did not finish within its job's time limit"


def run_tasks(
    pool: Pool,
    tasks: Iterable[Task],
    table: str,
    *,
    log: str = os.devnull,
    budget_seconds: float = math.inf,
    job_seconds: float = math.inf,
) -> Iterator[Record]:
    """Run the tasks in turn, on the table in that file.

    Each gets ``budget_seconds``, and all of them together ``job_seconds``.
    """
    deadline = time.monotonic() + job_seconds
    for task in tasks:
        if time.monotonic() >= deadline:
            yield Record(task, "unfinished", detail=OUT_OF_TIME)
            continue
        with pool.worker() as worker:
            # Off the clock, and no fault of the method's if it fails.
            classes = worker.call(_prepare, table, task.subset_rows, log)
            seconds = min(budget_seconds, deadline - time.monotonic())
            try:
                record = Record(
                    task, "ok", worker.call(_run, task, table, seconds=seconds), classes
                )
            except TimeoutError:
                overrun = f"did not finish in {budget_seconds / 3600:g} h"
                detail = overrun if seconds == budget_seconds else OUT_OF_TIME
                record = Record(task, "unfinished", detail=detail)
            except WorkerError as error:
                record = Record(task, "failed", detail=str(error), traceback=error.traceback)
        yield record


def _prepare(table: str, subset_rows: int | None, log: str) -> list[str]:
    log_to(log, append=True)
    import_module("occamlab.tabular")
    return list(_load(table, subset_rows).labels.cat.categories)


def _run(task: Task, table: str) -> list[Fold]:
    return list(task.experiment.run(_load(table, task.subset_rows), task))


@lru_cache(maxsize=1)
def _load(path: str, subset_rows: int | None) -> Table:
    table = load_table(path)
    if not subset_rows:
        return table
    rows = stratified_subset(table.labels.cat.codes.to_numpy(), subset_rows, seed=0)
    columns = {"features": table.features, "labels": table.labels, **table.split_columns}
    return replace(table, **{role: column.iloc[rows] for role, column in columns.items()})
