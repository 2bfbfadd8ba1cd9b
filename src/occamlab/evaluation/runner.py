"""Runs tasks in worker processes, and makes a record of each, whatever becomes of it.

Each worker is a loky executor of one process. Unlike ``multiprocessing``, loky never runs the
user's script again, and it can be given classes that were defined there or in a notebook.
"""

import logging
import math
import os
import re
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, lru_cache
from importlib import import_module
from multiprocessing.connection import Connection, Pipe
from pickle import PicklingError
from typing import Any, TypeVar

from joblib.externals.loky import process_executor as loky
from tqdm import tqdm

from occamlab.evaluation.experiment import Fold, Record, Task
from occamlab.evaluation.splits import stratified_subset
from occamlab.runtime.files import log_to
from occamlab.table import Table, load_table

Result = TypeVar("Result")

# A method's threads come through n_jobs. OpenMP's would change how k-NN breaks ties.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
#: Without it, a user's file such as random.py would hide a module while the worker starts.
_SAFE_PATH = {"PYTHONSAFEPATH": "1"}
_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")
_SECONDS_BETWEEN_NOTICES = 0.2
_STOPPED = "The run was stopped."


class WorkerError(Exception):
    """A call raised, or cost the worker its life."""

    def __init__(self, message: str, traceback: str = "") -> None:
        super().__init__(message)
        self.traceback = traceback


class Worker:
    def __init__(self) -> None:
        self._notices, theirs = Pipe()
        self._executor = loky.ProcessPoolExecutor(
            1, initializer=_start, initargs=(theirs,), env=_ONE_THREAD | _SAFE_PATH
        )
        self.is_alive = True

    def call(
        self, function: Callable[..., Result], *arguments: Any, seconds: float = math.inf
    ) -> Result:
        """Raises `TimeoutError`, `WorkerError`, or `InterruptedError` if the run is stopped."""
        deadline = time.monotonic() + seconds
        try:
            future, is_done = self._executor.submit(_guarded, function, *arguments), False
            while not is_done:
                if time.monotonic() > deadline:
                    self.stop()
                    raise TimeoutError
                is_done = bool(wait([future], _SECONDS_BETWEEN_NOTICES).done)
                while self._notices.poll():
                    _say_once(self._notices.recv())
            return future.result()
        except PicklingError as error:
            raise WorkerError(
                "it cannot be sent to another process", str(error.__cause__)
            ) from None
        except loky.ShutdownExecutorError:
            raise InterruptedError(_STOPPED) from None
        except loky.BrokenProcessPool as error:
            self.is_alive = False
            raise _death(error) from None

    def stop(self) -> None:
        self.is_alive = False
        self._executor.shutdown(kill_workers=True)


class Pool:
    """Workers that are kept between calls, since starting one takes longer than most jobs do."""

    def __init__(self) -> None:
        self._all: list[Worker] = []
        self._idle: list[Worker] = []
        self._lock = threading.RLock()
        self._is_stopped = False

    @contextmanager
    def worker(self) -> Iterator[Worker]:
        with self._lock:
            if self._is_stopped:
                raise InterruptedError(_STOPPED)
            if not self._idle:
                self._all.append(Worker())
                self._idle.append(self._all[-1])
            worker = self._idle.pop()
        try:
            yield worker
        finally:
            if worker.is_alive:
                with self._lock:
                    self._idle.append(worker)

    def call(self, log: str, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call a function in a worker, whose output goes to a new ``log``."""
        with self.worker() as worker:
            worker.call(log_to, log)
            return worker.call(function, *arguments)

    def stop(self) -> None:
        """End every worker. Calls that are under way raise `InterruptedError`."""
        with self._lock:
            self._is_stopped = True
            while self._all:
                self._all.pop().stop()


@cache
def _say_once(notice: str) -> None:
    print(file=sys.stderr)  # to leave a line of progress
    logging.getLogger("occamlab").warning(notice)


def _death(error: Exception) -> Exception:
    """loky tells how a process ended only in its message, as in "{SIGKILL(-9)}"."""
    ending = re.search(r"\{(\w+)\((-?\d+)\)\}", str(error))
    if not ending:
        return WorkerError(str(error), str(error.__cause__ or ""))
    name, code = ending[1], int(ending[2])
    if name in _STOP_SIGNALS:  # That is no fault of the call's.
        return InterruptedError(_STOPPED)
    if code >= 0:
        return WorkerError(f"its process exited with code {code}")
    hint = ", perhaps for lack of memory" if name == "SIGKILL" else ""
    return WorkerError(f"its process was ended by signal {-code}{hint}")


def _start(parent: Connection) -> None:
    """Prepare a worker's process."""

    class Notices(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            parent.send(record.getMessage())

    def exit_with_parent() -> None:
        with suppress(EOFError, OSError):
            parent.recv()
        os._exit(1)

    # The library's notices, such as that it is compiling, are for the user and not for a log.
    logging.getLogger("occamlab").addHandler(Notices())
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # at once, even in compiled code
    # A loky worker would outlive a run that is killed.
    threading.Thread(target=exit_with_parent, daemon=True).start()
    # It would also take a loaded table for a leak, and restart.
    loky._MAX_MEMORY_LEAK_SIZE = math.inf
    tqdm.set_lock(threading.RLock())  # Its own is a semaphore, which a stopped worker would leak.


def _guarded(function: Callable[..., Result], *arguments: Any) -> Result:
    """A user's own exception might not survive the way back."""
    try:
        return function(*arguments)
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        raise WorkerError(f"{type(error).__name__}: {error}", traceback.format_exc()) from None
    finally:
        sys.stdout.flush()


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
                folds = worker.call(_run, task, table, seconds=seconds)
                record = Record(task, "ok", folds, classes)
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
