"""Made-up records for a real plan, so that the reports are tested without any experiment."""

import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import yaml
from snakemake.utils import update_config

from occamlab.evaluation.experiment import Record, write_records
from occamlab.studies.report import write_report
from occamlab.studies.results import Results
from occamlab.table import Status, write_status
from occamlab.workflow.config import read_config
from occamlab.workflow.plan import Plan
from tests.tables import fold_of

ROOT = Path(__file__).parents[2]
PUBLISHED = ROOT / "data/published"
SHIPPED = "\n".join(
    (ROOT / f"config/{name}.yaml").read_text(encoding="utf-8")
    for name in ("config", "protocols", "methods", "datasets")
)


def make_config(**overrides):
    """The shipped config, without the further methods that it ships."""
    config = yaml.load(SHIPPED, yaml.CSafeLoader) | {"shipped_methods": {}}
    config |= {"protocols": ["published", "corrected", "noisy"], "reseeds": 0, "folds": 2}
    update_config(config, overrides)
    return config


def scoring(task, *rights, kept=50):
    """A record with a fold for each of these accuracies."""
    confusions = ([[right, 100 - right], [100 - right, right]] for right in rights)
    folds = [fold_of(one, fold, kept=kept) for fold, one in enumerate(confusions)]
    return Record(task, "ok", folds, ["a", "b"])


def axes_of(task):
    return {axis.values: () for axis in task.experiment.axes if isinstance(axis.values, str)}


def random_record(task):
    """Its numbers depend on the task alone."""
    generator = np.random.default_rng(
        zlib.crc32(f"{task} {replace(task.experiment, **axes_of(task))}".encode())
    )
    counts = generator.integers([[30, 1], [1, 30]], [[60, 20], [20, 60]], size=(2, 2, 2))
    kept = int(generator.integers(5, 99))
    folds = [fold_of(one, i, kept=kept + i, seconds=0.001 * kept) for i, one in enumerate(counts)]
    return Record(task, "ok", folds, ["a", "b"])


class Run:
    """``record(task)`` makes each record, but for those of ``unavailable`` datasets."""

    def __init__(self, folder, record=random_record, unavailable=(), targets=(), **overrides):
        self.folder, self.config = folder, make_config(**overrides)
        self.plan = plan = Plan(read_config(self.config), targets)
        folder.mkdir(exist_ok=True)
        statuses = {
            name: folder / f"status-{i}.json" for i, name in enumerate(plan.config.datasets)
        }
        for name, path in statuses.items():
            status = Status(
                name, True, "bundled", "0123abcd", 100, 4, {"a": 50, "b": 50}, {"ward": 1}
            )
            missing = Status(name, False, problems=["no copy"], remedy="Supply a mirror.")
            write_status(missing if name in unavailable else status, path)
        files = {name: folder / f"job-{i}.json" for i, name in enumerate(plan.jobs)}
        for name, job in plan.jobs.items():
            make = (
                (lambda task: Record(task, "unavailable"))
                if job.dataset.name in unavailable
                else record
            )
            write_records(map(make, job.short_table_tasks), files[name])
        self.results = {}
        for study in plan.runs:
            index = folder / "figures" / study / ".index.json"
            index.parent.mkdir(parents=True, exist_ok=True)
            index.write_text("{}")
            self.results[study] = Results(study, plan, files, statuses, PUBLISHED, index)

    def studies(self, benchmark=None):
        return [self.results[one] for one in self.plan.studies(benchmark)]

    def page(self, benchmark=None):
        folder = self.folder / (benchmark or "")
        files = folder / "report.html", folder / "claims.csv"
        write_report(self.studies(benchmark), *files, [], folder / "models", self.config)
        return files[0].read_text(encoding="utf-8")
