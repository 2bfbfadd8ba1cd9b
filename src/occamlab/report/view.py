"""A slice of the frame of scores that gets tables and figures of its own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from occamlab.evaluation.experiment import Experiment
from occamlab.evaluation.metrics import Metric
from occamlab.report.statistics import Ranking, complete, rank
from occamlab.wording import listed

#: What a table shows in place of a number.
STATUS_NAMES = {
    "unavailable": "unavailable",
    "unfinished": "did not finish",
    "failed": "failed",
    "incomplete": "incomplete",  # a mean that lacks one of its parts
}
#: In place of a dataset or a method: the row is an average over them.
MEAN = "mean"


@dataclass(frozen=True)
class View:
    """``rows`` are those of `task_scores`, with a ``condition`` that names their axes' values.

    Its tables show ``metrics``, and the methods are ranked and tested on ``ranked``. ``describe``
    gives the sentences that a table or figure of some of the rows must carry. ``published`` has
    the same columns as ``rows``. The workflow puts its files in ``folder``, and its blocks in the
    page's ``section``.
    """

    rows: pd.DataFrame
    metrics: Sequence[Metric]
    ranked: Sequence[Metric]
    describe: Callable[[pd.DataFrame], list[str]]
    published: pd.DataFrame | None = None
    title: str = ""
    folder: str = ""
    section: str = ""

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The rows that tables show."""
        return self.rows[(self.rows["grid_point"] == "") & self.rows["is_tabulated"]]

    @property
    def grid_points(self) -> pd.DataFrame:
        """The rows that only curves show."""
        return self.rows[self.rows["grid_point"] != ""]

    @cached_property
    def datasets(self) -> list[str]:
        return list(self.scores["dataset"].unique())

    @cached_property
    def methods(self) -> list[str]:
        return list(self.scores["method"].unique())

    @property
    def protocol(self) -> str:
        return self.rows["protocol"].iloc[0]

    @property
    def is_papers(self) -> bool:
        """Whether it has nothing that the papers did not have."""
        return self.rows["is_papers"].all()

    @cached_property
    def by_condition(self) -> dict[str, "View"]:
        return self.split("condition")

    def split(self, column: str) -> dict[str, "View"]:
        """A view for each value of that column."""

        def part(rows: pd.DataFrame | None, value: str) -> pd.DataFrame | None:
            return None if rows is None else rows[rows[column] == value]

        return {
            value: replace(self, rows=part(self.rows, value), published=part(self.published, value))
            for value in self.scores[column].unique()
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
        return [*self.describe(self.scores), *self.scores["departure"].dropna().unique()]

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
    by_words = rows.groupby("procedure", sort=False)["dataset"].unique()
    (usual, _), *others = sorted(by_words.items(), key=lambda one: -len(one[1])) or [("", [])]
    return "; ".join([usual, *(f"{words} on {listed(datasets)}" for words, datasets in others)])


def lost_runs(scores: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """A sentence for the tasks of one method that ended in the same way, and a traceback."""
    lost = scores[scores["status"].isin(["failed", "unfinished"])]
    for (method, status, detail), rows in lost.groupby(["method", "status", "detail"], sort=False):
        datasets = ", ".join(rows["dataset"].unique())
        yield f"{method} {STATUS_NAMES[status]} on {datasets}: {detail}", rows["traceback"].iloc[0]
