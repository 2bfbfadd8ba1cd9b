"""From a planned task to its records. Heavy imports wait until there is a table to run on."""

from collections.abc import Iterator
from functools import cache, partial
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from occamlab.datasets.status import read_status
from occamlab.experiments.budget import Runner, run_within_budget
from occamlab.experiments.methods import Method
from occamlab.experiments.records import Cell, Part, Record
from occamlab.planning.selection import Entry
from occamlab.planning.settings import LONG_TABLE_ROWS, SETTINGS
from occamlab.runtime.logs import log_to

SCENARIOS = ("immediate", "limited", "delayed")
SCALINGS = ("raw", "standardised")


def run_task(task: Entry, status: str, table: str, log: str, threads: int) -> list[Record]:
    """One record for each cell of the task, whatever becomes of the cell."""
    dataset = read_status(status)
    Path(log).write_text("")
    is_long = (dataset.rows or 0) > LONG_TABLE_ROWS
    settings = {
        name: SETTINGS[task["experiment"]](
            **entry["settings"] | (entry.get("long_table_settings", {}) if is_long else {})
        )
        for name, entry in task["methods"].items()
    }
    cells = list(_cells(task, settings))
    if not dataset.available:
        return [Record(cell, "unavailable", detail="; ".join(dataset.problems)) for cell in cells]
    prepare = partial(_prepare, task, settings, table, log, threads)
    return run_within_budget(prepare, cells, task["budget_seconds"], task.get("job_seconds"))


def _cells(task: Entry, settings: dict[str, Any]) -> Iterator[Cell]:
    for reseed, method in product(task["reseeds"], task["methods"]):
        cell = partial(Cell, task["dataset"], method, reseed=reseed)
        if task["experiment"] == "reduction":
            yield from (cell(distance=distance) for distance in settings[method].distances)
        elif task["experiment"] == "offline":
            yield cell(scenario="offline", scaling="standardised")
        else:
            for scenario, scaling in product(SCENARIOS, SCALINGS):
                yield cell(scenario=scenario, scaling=scaling)


def _prepare(task: Entry, settings: dict[str, Any], table: str, log: str, threads: int) -> Runner:
    log_to(log)
    from occamlab.experiments.encoding import Arrays, load_arrays

    experiment = task["experiment"]
    run_experiment = getattr(import_module(f"{__package__}.{experiment}"), f"run_{experiment}")
    # A method's threads come through n_jobs. OpenMP's would change how kNN breaks ties.
    threadpool_limits(1)

    @cache
    def arrays(leak_label: bool) -> Arrays:
        return load_arrays(
            table,
            nominal_as_codes=experiment == "reduction",
            leak_label=leak_label,
            subset_rows=task["subset_rows"],
        )

    def run(cell: Cell) -> list[Part]:
        chosen = settings[cell.method]
        conditions = {
            "reduction": {"distance": cell.distance},
            "offline": {},
            "incremental": {"scenario": cell.scenario, "scaling": cell.scaling},
        }
        parts = run_experiment(
            arrays(getattr(chosen, "leak_label", False)),
            Method.from_entry(task["methods"][cell.method], threads),
            chosen,
            **conditions[experiment],
            seed=task["seed"] + cell.reseed,
            label=str(cell),
        )
        return list(parts)

    return run
