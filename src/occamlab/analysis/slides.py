"""The figures on the two slide decks, read from ``data/published``."""

import csv
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from occamlab.analysis.grid import Grid
from occamlab.analysis.measures import ACCURACY, MACRO_F, REDUCTION_TIME, STORAGE, Measure
from occamlab.analysis.results import (
    BETTER_SCALING,
    DISTANCE_NAMES,
    OFFLINE,
    Condition,
    Key,
    Result,
    Results,
)

DECIMALS = {ACCURACY: 2, STORAGE: 2, REDUCTION_TIME: 3, MACRO_F: 3}
SLIDE_OF_CELLS = {
    **{"euclidean": 14, "adaptive": 15, "hvdm": 16},
    **{"offline": 70, "immediate": 75, "limited": 77, "delayed": 79},
}
SLIDE_OF_METHOD_MEANS = 17
SLIDE_OF_DISTANCE_MEANS = {ACCURACY: 19, STORAGE: 20}
UNREDUCED = "kNN"


@dataclass(frozen=True)
class Slides:
    """One study's figures.

    The reduction slides give single ``cells`` for two datasets only. For all ten they give each
    method's mean under HVDM, and each distance's mean over the methods.
    """

    datasets: list[str]
    cells: Results
    method_means: dict[Measure, dict[str, float]] = field(default_factory=dict)
    distance_means: dict[Measure, Grid] = field(default_factory=dict)

    def methods(self, experiment: str) -> list[str]:
        keys = (key for key in self.cells if key.condition.experiment == experiment)
        return list(dict.fromkeys(key.method for key in keys))


def averaged_methods(methods: list[str], measure: Measure) -> list[str]:
    """Those behind a distance's mean. Slide 20 leaves out kNN, which keeps every row."""
    return [method for method in methods if measure != STORAGE or method != UNREDUCED]


def read_slides(study: str, folder: Path) -> Slides:
    return _reduction(folder) if study == "reduction" else _gmdl(folder)


def _reduction(folder: Path) -> Slides:
    measures = [measure.key for measure in (ACCURACY, STORAGE, REDUCTION_TIME)]
    cells = {
        Key(Condition(row["distance"]), row["dataset"], row["method"]): Result(
            values={measure: float(row[measure]) for measure in measures},
            errors={measure: float(row[f"{measure}_pm"]) for measure in measures},
        )
        for row in _read(folder / "reduction_two_datasets.csv")
    }
    by_method = _read(folder / "reduction_hvdm_means.csv")
    by_distance = {
        (row["dataset"], row["distance"]): row for row in _read(folder / "reduction_by_dataset.csv")
    }
    datasets = list(dict.fromkeys(dataset for dataset, _ in by_distance))
    slides = Slides(datasets, cells)
    for measure in (ACCURACY, STORAGE):
        slides.method_means[measure] = {row["method"]: float(row[measure.key]) for row in by_method}
        values = [
            [float(by_distance[dataset, distance][measure.key]) for distance in DISTANCE_NAMES]
            for dataset in datasets
        ]
        names = list(DISTANCE_NAMES.values())
        slides.distance_means[measure] = Grid(datasets, names, np.array(values))
    return slides


def _gmdl(folder: Path) -> Slides:
    cells = {}
    for row in _read(folder / "gmdl_macro_f.csv"):
        incremental = Condition(scenario=row["scenario"], scaling=BETTER_SCALING)
        condition = OFFLINE if row["scenario"] == OFFLINE.scenario else incremental
        key = Key(condition, row["dataset"], row["method"])
        cells[key] = Result(values={MACRO_F.key: float(row["macro_f"])})
    return Slides(list(dict.fromkeys(key.dataset for key in cells)), cells)


def _read(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
