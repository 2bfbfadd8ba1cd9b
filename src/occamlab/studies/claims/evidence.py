"""The figures that a claim is judged on: the published ones, or those of one protocol."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from occamlab.evaluation.metrics import Metric
from occamlab.report.ranking import complete
from occamlab.report.statistics import FEWEST_DATASETS
from occamlab.report.view import MEAN, pivot
from occamlab.report.wording import counted, listed


class Topic(NamedTuple):
    """The methods under a condition; without one, the conditions by their mean over methods."""

    metric: Metric
    condition: str | None = None


class InsufficientError(Exception):
    """The figures at hand cannot settle a claim. The message says what they lack."""

    def __init__(self, reason: str, datasets: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.datasets = list(datasets)


@dataclass(frozen=True)
class Figures:
    """Means over ``datasets``, and the values behind them where those are known."""

    datasets: list[str]
    means: pd.Series
    values: pd.DataFrame | None = None

    @classmethod
    def of(cls, values: pd.DataFrame) -> "Figures":
        return cls(list(values.index), values.mean(), values)


@dataclass(frozen=True)
class Evidence:
    """A row of ``scores`` whose dataset is ``MEAN`` is a published mean over all the others."""

    scores: pd.DataFrame
    is_published: bool = False

    @property
    def datasets(self) -> list[str]:
        return [
            name for name in self.scores["dataset"].drop_duplicates(keep="last") if name != MEAN
        ]

    def on(self, datasets: Collection[str]) -> "Evidence":
        kept = [*datasets, *[MEAN] * (set(self.datasets) <= set(datasets))]
        return replace(self, scores=self.scores[self.scores["dataset"].isin(kept)])

    def figures(self, topics: Sequence[Topic], names: Sequence[str]) -> list[Figures]:
        """One for each topic, on the datasets that have all these names' results in all of them."""
        tables = [self._table(topic).reindex(columns=names) for topic in topics]
        if any(MEAN in table.index for table in tables):
            # A topic with no printed mean takes that of the datasets which the source does give.
            means = (table.loc[MEAN] if MEAN in table.index else table.mean() for table in tables)
            return [Figures(self.datasets, one) for one in means]
        if self.is_published and any(table.empty for table in tables):
            raise InsufficientError("The slides give no figures that could settle it.")
        tables = list(map(complete, tables))
        if lacking := [name for name in names if any(name not in table for table in tables)]:
            raise InsufficientError(f"The results that it needs are missing for {listed(lacking)}.")
        shared = [name for name in tables[0].index if all(name in one.index for one in tables)]
        if len(shared) < FEWEST_DATASETS:
            found = counted(len(shared), "dataset")
            raise InsufficientError(f"Only {found}; a verdict needs {FEWEST_DATASETS}.", shared)
        return [Figures.of(table.loc[shared]) for table in tables]

    def _table(self, topic: Topic) -> pd.DataFrame:
        rows = self.scores.dropna(subset=topic.metric.key)
        if topic.condition is None:
            return pivot(rows[rows["method"] == MEAN], topic.metric.key, "condition")
        return pivot(rows[rows["condition"] == topic.condition], topic.metric.key)
