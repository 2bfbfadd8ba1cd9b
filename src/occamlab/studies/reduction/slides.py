"""The figures on the reduction slides, and the averages that they print.

They give single cells for two datasets only. For all ten they give each method's mean under HVDM,
and each distance's mean over the methods.
"""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from occamlab.report.view import MEAN

UNREDUCED = "kNN"
SLIDE_OF_CELLS = {"euclidean": 14, "adaptive": 15, "hvdm": 16}
REMARKS = (
    "Three of slide 17's storage figures cannot follow from the slides' own definitions. We build "
    "the definitions, so these do not come back.",
    "All-kNN keeps a subset of ENN's rows, yet the slide has it keep more (90.51% against 82.64%).",
    "RNN keeps a subset of CNN's rows, usually a smaller one, yet the slide has it keep more "
    "(35.32% against 35.17%).",
    "RENN equals ENN in every published cell, which suggests that its repeat never ran.",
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
