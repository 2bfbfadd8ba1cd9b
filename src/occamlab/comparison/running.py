"""Runs a comparison's tasks on several cores, through the workflow's runner."""

import sys
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from joblib import effective_n_jobs
from tqdm import tqdm

from occamlab.datasets.table import Table, write_table
from occamlab.evaluation.experiment import Task
from occamlab.evaluation.records import Record
from occamlab.evaluation.runner import run_tasks
from occamlab.evaluation.workers import Pool

#: Dividing a cell among more workers than it has folds would only start idle ones.
MOST_SHARES = 10


def run_all(
    tasks: Sequence[Task], tables: Mapping[str, Table], n_jobs: int | None, *, verbose: bool
) -> list[Record]:
    """A record for each task. Its folds are shared out, so that one slow method uses every core."""
    workers = effective_n_jobs(n_jobs)
    shares = min(workers, MOST_SHARES)
    pool, threads = Pool(), ThreadPoolExecutor(workers)
    with tempfile.TemporaryDirectory() as folder:
        files = {name: str(Path(folder, f"{number}.parquet")) for number, name in enumerate(tables)}
        for name, table in tables.items():
            write_table(table, files[name])

        def run(task: Task, share: int) -> Record:
            (record,) = run_tasks(pool, [replace(task, share=(share, shares))], files[task.dataset])
            return record

        try:
            futures = [[threads.submit(run, task, one) for one in range(shares)] for task in tasks]
            finished = as_completed([future for each in futures for future in each])
            for future in tqdm(
                finished,
                "Comparing",
                total=len(tasks) * shares,
                leave=False,
                disable=not verbose,
                mininterval=0.1 if sys.stderr.isatty() else 5,
                bar_format="{l_bar}{bar}| {elapsed}",
            ):
                future.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            pool.stop()
    return [
        _joined(task, [one.result() for one in each])
        for task, each in zip(tasks, futures, strict=True)
    ]


def _joined(task: Task, shares: Sequence[Record]) -> Record:
    """A cell counts only if all of its folds do."""
    if lost := [share for share in shares if share.status != "ok"]:
        return replace(lost[0], task=task)
    folds = [fold for share in shares for fold in share.folds]
    return replace(
        shares[0], task=task, folds=sorted(folds, key=lambda one: (one.repeat, one.fold))
    )
