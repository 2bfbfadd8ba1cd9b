"""The field benchmark: both studies again on 40 other tables, with the later methods too."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import pandas as pd

from occamlab.evaluation.cross_validation import Offline
from occamlab.evaluation.experiment import Task
from occamlab.evaluation.metrics import ACCURACY, BALANCED_ACCURACY, REDUCTION_TIME, STORAGE
from occamlab.evaluation.streams import Incremental
from occamlab.report.figure import Figure, Style
from occamlab.report.formats import Cell, Table, Value, columns_of, mark_best
from occamlab.report.plots import against_storage, front
from occamlab.report.statistics import Ranking
from occamlab.report.view import View
from occamlab.report.wording import counted
from occamlab.studies import gmdl, reduction
from occamlab.studies.reduction.claims import FILTERS
from occamlab.studies.reduction.slides import UNREDUCED
from occamlab.studies.study import LEADERBOARD, Study, StudyView

METRICS = (ACCURACY, BALANCED_ACCURACY, STORAGE, REDUCTION_TIME)


def standings(view: View) -> pd.DataFrame:
    """Each method with each k, the most accurate first, on the datasets that all have."""
    entries = ["method", "n_neighbors"]
    scores = view.scores.dropna(subset=ACCURACY.key)
    accuracy = scores.pivot(index="dataset", columns=entries, values=ACCURACY.key).dropna()
    shared = scores[scores["dataset"].isin(accuracy.index)]
    means = shared.groupby(entries)[[metric.key for metric in METRICS]].mean()
    return (
        means.assign(
            datasets=len(accuracy),
            rank=Ranking("", ACCURACY, accuracy, []).mean_ranks,
            is_on_front=means.index.isin(front(means[[STORAGE.key, ACCURACY.key]]).index),
        )
        .sort_values(ACCURACY.key, ascending=False, kind="stable")
        .reset_index()
    )


def leaderboard(view: View) -> Iterator[Table]:
    rows = standings(view)
    if rows.empty:
        return
    named = rows[["method", "n_neighbors"]].rename(columns={"n_neighbors": "k"})
    columns: list[tuple[str, list[Cell]]] = columns_of(named, {"k": ".0f"})
    for metric in METRICS:
        values = (Value.of(mean, metric.format) for mean in rows[metric.key])
        columns.append((str(metric), mark_best(values, higher_is_better=metric.higher_is_better)))
    ranks = (Value(rank, ".1f") for rank in rows["rank"])
    columns.append(("mean rank in accuracy", mark_best(ranks, higher_is_better=False)))
    columns.append(("on the front", ["yes" * one for one in rows["is_on_front"]]))
    title = f"Leaderboard: means over {counted(int(rows['datasets'][0]), 'dataset')}, under HVDM"
    note = (
        "k neighbours vote. An entry is on the front if no other is as accurate with fewer rows, "
        "or more accurate with as many."
    )
    yield Table(LEADERBOARD, title, view.labels, [note], columns)


def front_in_words(view: View) -> str:
    """The most accurate entry, and the smallest of those within a point of it."""
    rows = standings(view)
    if rows.empty:
        return ""
    best = rows.iloc[0]
    smallest = rows.loc[rows[rows[ACCURACY.key] >= best[ACCURACY.key] - 1][STORAGE.key].idxmin()]

    def described(row: pd.Series) -> str:
        return (
            f"{row['method']} with k = {row['n_neighbors']:.0f} ({row[ACCURACY.key]:.1f}% right, "
            f"{row[STORAGE.key]:.1f}% of the rows kept)"
        )

    sentence = f"Of {counted(rows['method'].nunique(), 'method')}, the most accurate on average is "
    if smallest.name == best.name:
        return f"{sentence}{described(best)}."
    return f"{sentence}{described(best)}, and the smallest within a point is {described(smallest)}."


PAPERS_K = 3


def admits(task: Task) -> bool:
    """Every reducer runs under HVDM, and the curves for k = 1. The rest serves the claims."""
    if task.grid_point and task.method.curve and task.axes["n_neighbors"] != 1:
        return False
    is_papers = task.method.origin == "papers" and task.axes["n_neighbors"] == PAPERS_K
    if getattr(task.experiment, "label_noise", 0):
        return is_papers and task.method.name in (UNREDUCED, *FILTERS)
    return is_papers or task.axes["distance"] == "hvdm"


def tables(view: StudyView) -> Iterator[Table]:
    if view.scope == "extended":
        yield from leaderboard(view)
    yield from reduction.STUDY.tables(view)


def figures(view: StudyView, styles: Mapping[str, Style]) -> Iterator[Figure]:
    yield from against_storage(view, styles, ACCURACY)
    yield from against_storage(view, styles, ACCURACY, single=True)


def _on_other_datasets(study: Study) -> Study:
    """The same claims and rules, for the papers' methods on whichever datasets it has."""
    assert study.publication
    covers = [column for column in study.publication.covers if column != "dataset"]
    publication = replace(study.publication, covers=covers)
    return replace(study, is_benchmark=True, publication=publication, illustration=None)


REDUCERS = replace(
    _on_other_datasets(reduction.STUDY),
    overrides={"repeats": 1, "n_neighbors": [1, PAPERS_K]},
    admits=admits,
    finding=front_in_words,
    lead_figure="accuracy-storage-hvdm-k-1",
    ranked=[ACCURACY, STORAGE],
    tables=tables,
    figures=figures,
)
CLASSIFIERS = replace(_on_other_datasets(gmdl.STUDY), experiments=[Offline, Incremental])
