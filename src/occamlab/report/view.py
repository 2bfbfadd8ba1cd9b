"""A slice of the scores that gets tables and figures of its own."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from occamlab.evaluation.experiment import Experiment
from occamlab.evaluation.metrics import Metric
from occamlab.report.statistics import Ranking, complete, rank
from occamlab.report.wording import listed

STATUS_NAMES = {"unavailable": "unavailable", "unfinished": "did not finish", "failed": "failed"}
#: In place of a dataset or a method: the row is an average over them.
MEAN = "mean"


@dataclass(frozen=True)
class View:
    """``scores`` has a row for each cell, and a ``condition`` that names its axes' values.

    ``published`` has the same columns. ``grid_points`` has the cells that only curves show.
    ``ranked`` are the metrics on which the methods are ranked and tested, and ``describe`` gives
    the sentences that a table or figure of some of the rows must carry.
    """

    scores: pd.DataFrame
    ranked: Sequence[Metric]
    describe: Callable[[pd.DataFrame], list[str]]
    published: pd.DataFrame | None = None
    grid_points: pd.DataFrame = field(default_factory=pd.DataFrame)

    @cached_property
    def datasets(self) -> list[str]:
        return list(self.scores["dataset"].unique())

    @cached_property
    def methods(self) -> list[str]:
        return list(self.scores["method"].unique())

    @cached_property
    def by_condition(self) -> dict[str, "View"]:
        def part(rows: pd.DataFrame, condition: str) -> pd.DataFrame:
            return rows[rows["condition"] == condition] if len(rows) else rows

        return {
            condition: replace(
                self,
                scores=part(self.scores, condition),
                published=None if self.published is None else part(self.published, condition),
                grid_points=part(self.grid_points, condition),
            )
            for condition in self.scores["condition"].unique()
        }

    @cached_property
    def rankings(self) -> dict[tuple[str, Metric], Ranking]:
        """The methods ranked under each condition, wherever there is enough to rank."""
        found = {}
        for condition, part in self.by_condition.items():
            for metric in self.ranked:
                names = [condition, metric.name] if len(self.ranked) > 1 else [condition]
                title = ", ".join(filter(None, names)) or metric.name
                if ranking := rank(title, metric, pivot(part.scores, metric.key)):
                    found[condition, metric] = ranking
        return found

    @cached_property
    def labels(self) -> list[str]:
        return [*self.describe(self.scores), *_departures(self.scores)]

    def complete(self, metric: Metric) -> pd.DataFrame:
        """Datasets × methods, where every method has a result. There must be one condition."""
        return complete(pivot(self.scores, metric.key))


def pivot(scores: pd.DataFrame, values: str, columns: str = "method") -> pd.DataFrame:
    """Datasets × methods, in the order in which they first come."""
    table = scores.pivot(index="dataset", columns=columns, values=values)
    return table.reindex(index=scores["dataset"].unique(), columns=scores[columns].unique())


def with_conditions(scores: pd.DataFrame, experiments: Iterable[type[Experiment]]) -> pd.DataFrame:
    """Add the column ``condition``. It leaves out an axis that only has its usual value."""
    conditions = pd.Series("", scores.index, dtype=object)
    for experiment in experiments:
        rows = scores[scores["experiment"] == experiment.name]
        axes = [
            axis for axis in experiment.axes if len(rows) and set(rows[axis.name]) != {axis.usual}
        ]
        if axes:
            labels = zip(*(map(axis.label, rows[axis.name]) for axis in axes), strict=True)
            conditions[rows.index] = list(map(", ".join, labels))
    return scores.assign(condition=conditions)


def procedures(scores: pd.DataFrame) -> str:
    """How the tables were split, as in "10 folds × 5; 5 folds on adult"."""
    rows = scores[scores["procedure"].notna() & (scores["procedure"] != "")]
    by_words: Mapping[str, Iterable[str]] = rows.groupby("procedure", sort=False)[
        "dataset"
    ].unique()
    (usual, _), *others = sorted(by_words.items(), key=lambda one: -len(list(one[1]))) or [("", [])]
    return "; ".join([usual, *(f"{words} on {listed(datasets)}" for words, datasets in others)])


def lost_runs(scores: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """A sentence for the cells of one method that ended in the same way, and a traceback."""
    lost = scores[scores["status"].isin(["failed", "unfinished"])]
    for (method, status, detail), cells in lost.groupby(["method", "status", "detail"], sort=False):
        datasets = ", ".join(cells["dataset"].unique())
        sentence = f"{method} {STATUS_NAMES[status]} on {datasets}: {detail}"
        yield sentence, cells["record"].iloc[0].traceback


def _departures(scores: pd.DataFrame) -> list[str]:
    """A sentence for each method whose own parameters replace those of its condition."""
    sentences = {}
    for record in scores["record"]:
        task = record.task
        used = record.folds[0].axes if record.folds else {}
        own = {name: value for name, value in used.items() if task.axes[name] not in (value, None)}
        if own:
            sentences[f"{task.method.name} votes with {listed(task.experiment.describe(own))}."] = 0
    return list(sentences)
