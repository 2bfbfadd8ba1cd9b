"""Made-up records for a real plan, so that the analysis is tested without any experiment."""

import zlib
from itertools import product
from pathlib import Path

import numpy as np
import yaml
from snakemake.utils import update_config

from occamlab.analysis.report.contents import gather
from occamlab.analysis.scores import write_scores
from occamlab.analysis.study import load_study
from occamlab.datasets.status import Status, write_status
from occamlab.experiments.records import Cell, Part, Record, write_records
from occamlab.planning.plan import Plan

ROOT = Path(__file__).parents[2]
PUBLISHED = str(ROOT / "data/published")


def make_config(**overrides):
    """The shipped config, without the user's methods that it ships."""
    config = {}
    for name in ("config", "protocols", "methods", "datasets"):
        config |= yaml.safe_load((ROOT / f"config/{name}.yaml").read_text(encoding="utf-8"))
    config["own_methods"] = {"reduction": {}, "offline": {}, "incremental": {}}
    config |= {"protocols": ["published", "corrected", "noisy"], "reseeds": 0, "folds": 2}
    update_config(config, overrides)
    return config


def random_record(cell, settings):
    """Its numbers depend on the cell and the settings alone."""
    generator = np.random.default_rng(zlib.crc32(f"{cell} {settings}".encode()))
    counts = generator.integers([[30, 1], [1, 30]], [[60, 20], [20, 60]], size=(2, 2, 2)).tolist()
    kept = generator.integers(5, 100)
    parts = [
        Part(
            confusion,
            0.001 * kept,
            0.0001,
            fold=fold,
            training_rows=101,
            kept_rows=int(kept) + fold,
        )
        for fold, confusion in enumerate(counts)
    ]
    return Record(cell, "ok", parts)


class Run:
    """``record(cell, settings)`` makes each record, but for those of ``unavailable`` datasets."""

    def __init__(self, folder, record=random_record, unavailable=(), **overrides):
        self.folder, self.config = folder, make_config(**overrides)
        self.plan = Plan(self.config)
        folder.mkdir(exist_ok=True)
        statuses = {name: folder / f"status-{i}.json" for i, name in enumerate(self.plan.datasets)}
        for name, path in statuses.items():
            status = Status(
                name, True, "bundled", "0123abcd", 100, 4, {"a": 50, "b": 50}, {"ward": 1}
            )
            missing = Status(name, False, problems=["no copy"], remedy="Supply a mirror.")
            write_status(missing if name in unavailable else status, path)

        paths = {id(job): str(folder / f"job-{i}.json") for i, job in enumerate(self.plan.jobs)}
        for job in self.plan.jobs:
            records = [
                Record(cell, "unavailable")
                if cell.dataset in unavailable
                else record(cell, settings)
                for cell, settings in _cells(job.task)
            ]
            write_records(records, paths[id(job)])

        self.sources = {}
        for study, runs in self.plan.runs.items():
            design, summary = self.plan.design(study), folder / f"{study}.json"
            files = [(protocol, paths[id(job)]) for protocol, job in runs]
            write_scores(design, files, folder / f"{study}.csv", summary)
            self.sources[study] = {
                "design": design,
                "summary": summary,
                "statuses": [statuses[name] for name in design["datasets"]],
                "published": PUBLISHED,
            }

    def study(self, name):
        return load_study(**self.sources[name])

    def contents(self):
        figures = [self.folder / "figures" / study for study in self.sources]
        return gather(list(self.sources.values()), figures, [])


def _cells(task):
    for reseed, (method, entry) in product(task["reseeds"], task["methods"].items()):
        settings = entry["settings"]
        conditions = {
            "reduction": [(distance, None, None) for distance in settings.get("distances", ())],
            "offline": [(None, "offline", "standardised")],
            "incremental": product(
                [None], ("immediate", "limited", "delayed"), ("raw", "standardised")
            ),
        }
        for condition in conditions[task["experiment"]]:
            yield Cell(task["dataset"], method, *condition, reseed=reseed), settings
