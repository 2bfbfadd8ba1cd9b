"""The leaderboard of reducers, and its front in words."""

from collections.abc import Iterator

import pandas as pd

from occamlab.evaluation.metrics import ACCURACY, BALANCED_ACCURACY, REDUCTION_TIME, STORAGE
from occamlab.report.plots.storage import front
from occamlab.report.ranking import Ranking
from occamlab.report.table import Cell, Table, Value, columns_of, mark_best
from occamlab.report.view import View
from occamlab.report.wording import counted
from occamlab.studies.study import LEADERBOARD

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
