"""The figures on the reduction slides, and the averages that they print.

They give single cells for two datasets only. For all ten they give each method's mean under HVDM,
and each distance's mean over the methods.
"""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from occamlab.report.view import MEAN
from occamlab.studies.study import Cause

UNREDUCED = "kNN"
SLIDE_OF_CELLS = {"euclidean": 14, "adaptive": 15, "hvdm": 16}
REMARKS = (
    "Three of the slides' methods cannot have followed their definitions. The replication runs the "
    "variants that the slides' tables imply. These are inferred: the authors' code is not known.",
    "By definition All-kNN keeps a subset of ENN's rows, yet slide 17 has it keep more (90.51% "
    "against 82.64%). The variant removes a row only if neither of its two nearest shares its "
    "class.",
    "RNN keeps a subset of CNN's rows, usually a smaller one, yet the slide has it keep as many "
    "(35.32% against 35.17%). The variant removes a row only if every row is right without it.",
    "RENN equals ENN in every published cell. The variant stops after one round.",
)
CAUSES = (
    Cause(
        "the slides disagree",
        "Slide 20 cannot be the mean of the methods on slides 14 to 17. It is lower wherever they "
        "can be compared: under HVDM, 36.22% against 38.82%.",
        "slide == 20",
    ),
    Cause(
        "IB3's open details",
        "IB3 is defined for one neighbour, and the slides do not say how they extend it to three.",
        "method == 'IB3'",
    ),
    Cause(
        "an inferred variant",
        "The variant of All-kNN is a guess from the slides' figures, and fits them only roughly.",
        "method == 'AllKNN'",
    ),
    Cause(
        "an asymmetric distance",
        "The adaptive distance depends on its direction, and the slides do not say which one the "
        "DROP methods use to sort rows and to find their associates.",
        "condition == 'adaptive' and method.str.startswith('DROP')",
    ),
    Cause(
        "missing values",
        "Only HVDM's definition covers missing values. The slides do not say what the other two "
        "distances do with those of breast-w, crx and hepatitis.",
        "condition != 'HVDM' and dataset in ['breast-w', 'crx', 'hepatitis']",
    ),
)


def read(folder: Path) -> pd.DataFrame:
    cells = pd.read_csv(folder / "reduction_two_datasets.csv")
    cells.columns = cells.columns.str.replace("_pm", "_error")
    by_method = pd.read_csv(folder / "reduction_hvdm_means.csv")
    by_distance = pd.read_csv(folder / "reduction_by_dataset.csv").assign(method=MEAN)
    figures = [
        cells.assign(slide=cells["distance"].map(SLIDE_OF_CELLS)),
        by_method.assign(slide=17, dataset=MEAN, distance="hvdm"),
        by_distance.drop(columns="storage").assign(slide=19),
        by_distance.drop(columns="accuracy").assign(slide=20),
    ]
    return pd.concat(figures, ignore_index=True).assign(experiment="reduction", n_neighbors=3)


def with_means(scores: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """A mean is missing unless all that the slides average is there."""
    datasets, methods = (set(published[column]) - {MEAN} for column in ("dataset", "method"))
    means = [
        mean_over(scores, column, metric, names)
        for metric in ("accuracy", "storage")
        for column, names in (("dataset", datasets), ("method", averaged(methods, metric)))
    ]
    return pd.concat([scores, *means], ignore_index=True)


def averaged(methods: Collection[str], metric: str) -> list[str]:
    """The methods behind a distance's mean. Slide 20 leaves out kNN, which keeps every row."""
    return [method for method in methods if metric != "storage" or method != UNREDUCED]


def mean_over(
    scores: pd.DataFrame, column: str, metric: str, names: Collection[str]
) -> pd.DataFrame:
    """Rows whose ``column`` is ``MEAN``: the average over these names, where all have a result."""
    others = [one for one in ("condition", "dataset", "method") if one != column]
    groups = scores[scores[column].isin(names)].groupby(others, sort=False)[metric]
    return groups.mean().where(groups.count() == len(names)).reset_index().assign(**{column: MEAN})
