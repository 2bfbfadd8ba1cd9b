"""The field benchmark: both studies again on 40 other tables, with the later methods too."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from occamlab.evaluation.cross_validation import DISTANCE, Offline
from occamlab.evaluation.metrics import ACCURACY, BALANCED_ACCURACY, REDUCTION_TIME, STORAGE
from occamlab.evaluation.streams import Incremental
from occamlab.report.formats import ReportTable, Value, columns_of, mark_best
from occamlab.report.plots import against_storage, front, storage_diagrams
from occamlab.report.recommendation import best_first, smallest_within
from occamlab.report.statistics import Ranking
from occamlab.report.tables import metric_columns
from occamlab.report.view import View
from occamlab.studies import gmdl, reduction
from occamlab.studies.study import Study
from occamlab.wording import counted
from occamlab.workflow.config import Overrides

METRICS = (ACCURACY, BALANCED_ACCURACY, STORAGE, REDUCTION_TIME)


def standings(view: View) -> pd.DataFrame:
    """Each method under each condition, the most accurate first, on the datasets that all have."""
    entries = ["method", "n_neighbors", "distance"]
    scores = view.scores.dropna(subset=ACCURACY.key)
    accuracy = scores.pivot(index="dataset", columns=entries, values=ACCURACY.key).dropna()
    shared = scores[scores["dataset"].isin(accuracy.index)]
    means = shared.groupby(entries)[[metric.key for metric in METRICS]].mean()
    rows = means.assign(
        datasets=len(accuracy),
        rank=Ranking("", ACCURACY, accuracy, []).mean_ranks,
        is_on_front=means.index.isin(front(means[[STORAGE.key, ACCURACY.key]]).index),
    )
    return best_first(rows.reset_index(), ACCURACY, STORAGE.key)


def leaderboard(view: View) -> Iterator[ReportTable]:
    if view.is_papers or (rows := standings(view)).empty:
        return
    title = f"Leaderboard: means over {counted(rows['datasets'].iloc[0], 'dataset')}"
    names, distances = {"method": rows["method"]}, rows["distance"].map(DISTANCE.label)
    if distances.nunique() > 1:
        names["distance"] = distances
    else:
        title += f", under {distances.iloc[0]}"
    ranks = (Value(rank, ".1f") for rank in rows["rank"])
    columns = [
        *columns_of(names | {"k": rows["n_neighbors"]}, {"k": ".0f"}),
        *metric_columns(rows, METRICS),
        ("mean rank in accuracy", mark_best(ranks, higher_is_better=False)),
        ("on the front", ["yes" if one else "" for one in rows["is_on_front"]]),
    ]
    note = (
        "k neighbours vote. An entry is on the front if no other is as accurate with fewer rows, "
        "or more accurate with as many."
    )
    yield ReportTable("leaderboard", title, view.labels, [note], columns, "leaderboard")


def front_in_words(view: View) -> Iterator[str]:
    """The most accurate entry, and the smallest of those within a point of it."""

    def described(row: pd.Series) -> str:
        return (
            f"{row['method']} with k = {row['n_neighbors']:.0f} ({row[ACCURACY.key]:.1f}% right, "
            f"{row[STORAGE.key]:.1f}% of the rows kept)"
        )

    if (rows := standings(view)).empty:
        return
    best, smallest = rows.iloc[0], smallest_within(1, rows, ACCURACY, STORAGE.key)
    words = f"the most accurate on average is {described(best)}"
    if smallest.name != best.name:
        words += f", and the smallest within a point is {described(smallest)}"
    yield f"Of {counted(rows['method'].nunique(), 'method')}, {words}."


def _on_other_datasets(study: Study) -> Study:
    """The same claims and rules, for the papers' methods on whichever datasets it has."""
    assert study.publication
    covers = [column for column in study.publication.covers if column != "dataset"]
    publication = replace(study.publication, covers=covers)
    return replace(study, is_benchmark=True, publication=publication, illustration=None)


REDUCERS = replace(
    _on_other_datasets(reduction.STUDY),
    overrides=Overrides(repeats=1, n_neighbors=(1, 3)),
    findings=front_in_words,
    ranked=[ACCURACY, STORAGE],
    tables=[leaderboard, *reduction.STUDY.tables],
    figures=[against_storage, storage_diagrams],
)
CLASSIFIERS = replace(_on_other_datasets(gmdl.STUDY), experiments=[Offline, Incremental])
