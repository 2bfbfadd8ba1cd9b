import logging
import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from occamlab.evaluation.experiment import Task, read_records, write_records
from occamlab.evaluation.runner import Pool, WorkerError, run_tasks
from occamlab.evaluation.specs import Method
from occamlab.table import write_table
from tests.evaluation.misbehaving import Misbehaving
from tests.tables import as_table


@pytest.fixture
def pool():
    pool = Pool()
    yield pool
    pool.stop()


@pytest.fixture
def table(tmp_path):
    write_table(as_table([[0.0], [1.0]], [0, 1]), tmp_path / "table.parquet")
    return str(tmp_path / "table.parquet")


def tasks(*names):
    return [Task(Misbehaving(), "d", Method(name, "")) for name in names]


@pytest.mark.slow
def test_a_cell_that_overruns_raises_or_dies_costs_no_other(pool, table, tmp_path):
    given = tasks("fine", "endless", "raises", "quits", "killed", "exits", "fine")
    records = list(run_tasks(pool, given, table, budget_seconds=3.6))
    assert [record.task for record in records] == given
    assert [(record.status, record.detail) for record in records] == [
        ("ok", ""),
        ("unfinished", "did not finish in 0.001 h"),
        ("failed", "ZeroDivisionError: division by zero"),
        ("failed", "SystemExit: enough"),
        ("failed", "its process was ended by signal 9, perhaps for lack of memory"),
        ("failed", "its process exited with code 3"),
        ("ok", ""),
    ]
    assert "misbehaving.py" in records[2].traceback

    write_records(records, tmp_path / "records.json")
    *_, last = read_records(tmp_path / "records.json", given)
    assert (last.task, last.classes, last.folds[0].parameters) == (given[-1], ["0", "1"], {"C": 1})
    assert last.folds[0].counts.tolist() == [[1, 1]] * 3


@pytest.mark.slow
def test_a_job_that_runs_out_of_time_keeps_its_finished_cells(pool, table):
    list(run_tasks(pool, tasks("fine"), table))  # starts the worker, off the clock
    records = run_tasks(pool, tasks("fine", "endless", "fine"), table, job_seconds=3)
    late = ("unfinished", "did not finish within its job's time limit")
    assert [(record.status, record.detail) for record in records] == [("ok", ""), late, late]


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["interrupted", "terminated"])
def test_stopping_the_run_leaves_no_record_that_blames_the_method(pool, table, ending):
    with pytest.raises(InterruptedError):
        list(run_tasks(pool, tasks(ending, "fine"), table))


def test_stopping_the_pool_ends_a_call_that_is_under_way(pool):
    threading.Timer(1, pool.stop).start()
    with pytest.raises(InterruptedError), pool.worker() as worker:
        worker.call(time.sleep, 600)


@pytest.mark.slow
def test_a_table_that_cannot_be_loaded_fails_the_job_and_blames_no_method(pool, tmp_path):
    with pytest.raises(WorkerError, match=r"absent\.parquet"):
        list(run_tasks(pool, tasks("fine"), str(tmp_path / "absent.parquet")))


def test_a_call_that_cannot_be_pickled_leaves_its_worker_usable(pool):
    with pool.worker() as worker:
        with pytest.raises(WorkerError, match="cannot be sent"):
            worker.call(id, threading.Lock())
        assert worker.call(lambda number: number + 1, 1) == 2


def test_a_notice_of_the_library_reaches_the_user_once(pool, caplog):
    for _ in range(2):
        with pool.worker() as worker:
            worker.call(logging.getLogger("occamlab").warning, "Still at it.")
    assert caplog.messages == ["Still at it."]


@pytest.mark.slow
def test_a_worker_that_holds_a_large_table_is_not_replaced(pool):
    def hold():
        sys.held = np.ones(50_000_000)
        time.sleep(1.5)  # loky looks at the memory once a second.

    with pool.worker() as worker:
        first = worker.call(os.getpid)
        worker.call(hold)
        assert worker.call(os.getpid) == first


def test_a_users_file_hides_no_module_from_a_worker(pool, tmp_path, monkeypatch):
    (tmp_path / "random.py").write_text("raise SystemExit('the wrong module')")
    monkeypatch.chdir(tmp_path)
    assert pool.call(os.devnull, abs, -1) == 1


def test_a_worker_ends_when_its_run_is_killed():
    program = (
        "import os, time\n"
        "from occamlab.evaluation.runner import Worker\n"
        "Worker().call(lambda: (print('busy', flush=True), time.sleep(600)))\n"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as run:
        assert run.stdout.readline() == b"busy\n"
        run.kill()
        run.communicate(timeout=60)  # The worker holds this pipe for as long as it lives.
