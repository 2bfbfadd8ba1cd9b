"""GMDL's experiments on a generated table of susy's shape. Its scores say nothing about susy."""

import argparse
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import peak_megabytes
from occamlab.evaluation.cross_validation import Offline
from occamlab.evaluation.experiment import Task
from occamlab.evaluation.metrics import MACRO_F
from occamlab.evaluation.specs import Method
from occamlab.evaluation.streams import Incremental
from occamlab.table import Table, load_table, write_table

COLUMNS = 18
SCENARIOS = ("offline", "immediate", "limited", "delayed")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.growth", description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    rows = parser.parse_args().rows
    print("| Data | Scenario | CPU seconds | Peak MB | Macro-F |\n|---|---|--:|--:|--:|")
    # A process for each step, so that each peak is that step's own.
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, max_tasks_per_child=1) as pool,
    ):
        path = Path(folder, "generated.parquet")
        pool.submit(generate, rows, path).result()
        for scenario in SCENARIOS:
            seconds, megabytes, score = pool.submit(measure, path, scenario).result()
            cells = f"{scenario} | {seconds:.0f} | {megabytes:.0f} | {score:.3f}"
            print(f"| generated, {rows:,} × {COLUMNS} | {cells} |", flush=True)


def generate(rows: int, path: Path) -> None:
    """Two overlapping classes; every other column has a heavy tail."""
    generator = np.random.default_rng(0)
    y = (generator.random(rows) < 0.46).astype(np.int8)
    columns = {}
    for column in range(COLUMNS):
        values = generator.normal(y * generator.uniform(0, 0.5), 1)
        columns[f"x{column}"] = np.exp(values / 2) if column % 2 else values
    labels = pd.Series(pd.Categorical.from_codes(y, ["0", "1"]))
    write_table(Table(pd.DataFrame(columns, copy=False), labels), path)


def measure(path: Path, scenario: str) -> tuple[float, float, float]:
    """Five shuffled folds with fixed parameters, or one standardised stream."""
    start = time.process_time()
    method = Method("GMDL", "occamlab.GMDLClassifier", {"scale": False}, takes_missing=True)
    experiment = Offline(folds=5) if scenario == "offline" else Incremental()
    task = Task(experiment, "generated", method, {"scenario": scenario, "scaling": "standardised"})
    score = MACRO_F.value(list(experiment.run(load_table(path), task)))
    return time.process_time() - start, peak_megabytes(), score


if __name__ == "__main__":
    main()
