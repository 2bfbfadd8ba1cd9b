import sys

import pytest

from occamlab.experiments.budget import run_within_budget
from occamlab.experiments.records import Cell, read_records, write_records
from tests.experiments.misbehaving import PARTS, prepare


def test_a_cell_that_overruns_raises_or_dies_costs_no_other(tmp_path):
    cells = [Cell("d", name) for name in ("fine", "endless", "raises", "killed", "exits", "fine")]
    records = run_within_budget(prepare, cells, 1.8)
    assert [record.cell for record in records] == cells
    assert [(record.status, record.detail) for record in records] == [
        ("ok", ""),
        ("unfinished", "did not finish in 0.0005 h"),
        ("failed", "ZeroDivisionError: division by zero"),
        ("failed", "its process was ended by signal 9, perhaps for lack of memory"),
        ("failed", "its process exited with code 3"),
        ("ok", ""),
    ]
    assert records[-1].parts == PARTS
    write_records(records, tmp_path / "records.json")
    assert read_records(tmp_path / "records.json") == records


def test_a_job_that_runs_out_of_time_keeps_its_finished_cells():
    run_within_budget(prepare, [Cell("d", "fine")], 60)  # starts the server, off the clock
    cells = [Cell("d", name) for name in ("fine", "endless", "fine")]
    records = run_within_budget(prepare, cells, 600, job_seconds=3)
    late = ("unfinished", "did not finish within its job's time limit")
    assert [(record.status, record.detail) for record in records] == [("ok", ""), late, late]


@pytest.mark.parametrize("ending", ["interrupted", "terminated"])
def test_stopping_the_run_leaves_no_record_that_blames_the_method(ending):
    with pytest.raises(InterruptedError):
        run_within_budget(prepare, [Cell("d", ending), Cell("d", "fine")], 60)


def test_a_fault_before_the_first_cell_fails_the_job():
    with pytest.raises(RuntimeError, match="could not start"):
        run_within_budget(sys.exit, [Cell("d", "fine")], 60)
