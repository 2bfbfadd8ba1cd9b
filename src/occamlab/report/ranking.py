"""Methods ranked and tested on one metric. Tables and diagrams all draw on this one result."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from occamlab.evaluation.metrics import Metric
from occamlab.report import statistics
from occamlab.report.wording import listed


@dataclass(frozen=True)
class Ranking:
    """``values`` is datasets × methods, and complete. ``left_out`` was dropped to make it so."""

    title: str
    metric: Metric
    values: pd.DataFrame
    left_out: list[str]

    @property
    def can_conclude(self) -> bool:
        return len(self.values) >= statistics.FEWEST_DATASETS

    @cached_property
    def mean_ranks(self) -> pd.Series:
        """Best first."""
        return self._ranks.mean().sort_values(kind="stable")

    @cached_property
    def friedman(self) -> tuple[float, float]:
        return statistics.friedman(self._ranks.to_numpy())

    @cached_property
    def critical_difference(self) -> float:
        return statistics.critical_difference(*self.values.shape)

    @cached_property
    def groups(self) -> list[list[str]]:
        """The longest runs of methods that Nemenyi's test cannot tell apart."""
        groups: list[list[str]] = []
        for start, first in enumerate(self.mean_ranks):
            rest = self.mean_ranks.iloc[start:]
            group = list(rest.index[rest < first + self.critical_difference])
            if len(group) > 1 and not (groups and group[-1] in groups[-1]):
                groups.append(group)
        return groups

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Every pair, the better mean rank first."""
        pairs = self._tests(list(combinations(self.mean_ranks.index, 2)))
        ranks = self.mean_ranks.to_dict()
        differences = pairs["second"].map(ranks) - pairs["first"].map(ranks)
        return pairs.assign(
            nemenyi_p=statistics.nemenyi(differences.to_numpy(), *self.values.shape)
        )

    def versus(self, method: str) -> pd.DataFrame:
        """One method against each other, with the mean difference and its 95% interval."""
        rivals = [rival for rival in self.mean_ranks.index if rival != method]
        differences = self.values[rivals].rsub(self.values[method], axis=0).to_numpy()
        mean, reach = statistics.mean_interval(differences)
        pairs = self._tests([(method, rival) for rival in rivals])
        return pairs.assign(difference=mean, low=mean - reach, high=mean + reach)

    def conclusion(self, method: str) -> str:
        """What `versus` shows, in a sentence."""
        if not self.can_conclude:
            return f"Under {statistics.FEWEST_DATASETS} datasets, no difference can be significant."
        tests = self.versus(method)
        decided = tests[tests["holm_p"] < statistics.ALPHA]
        is_ahead = decided["leader"] == method
        rivals = {"better": decided["second"][is_ahead], "worse": decided["second"][~is_ahead]}
        parts = [
            f"significantly {how} than {listed(names)}"
            for how, names in rivals.items()
            if len(names)
        ]
        found = ", and ".join(parts) or "not significantly different from any other method"
        return f"{method} is {found} (Wilcoxon tests with Holm's adjustment)."

    @cached_property
    def _ranks(self) -> pd.DataFrame:
        rounded = self.values.round(statistics.TIE_DECIMALS)
        return rounded.rank(axis=1, ascending=not self.metric.higher_is_better)

    def _tests(self, pairs: list[tuple[str, str]]) -> pd.DataFrame:
        """Wilcoxon's test of each pair. ``leader`` has the larger sum of ranks."""
        sign = 1 if self.metric.higher_is_better else -1
        merit = {name: sign * column.to_numpy() for name, column in self.values.items()}
        rows = []
        for first, second in pairs:
            signed = statistics.signed_ranks(merit[first] - merit[second])
            wins, losses = np.count_nonzero(signed > 0), np.count_nonzero(signed < 0)
            ties, leader = len(self.values) - len(signed), first if signed.sum() > 0 else second
            rows.append((first, second, wins, ties, losses, leader, statistics.wilcoxon(signed)))
        columns = ["first", "second", "wins", "ties", "losses", "leader", "p"]
        tests = pd.DataFrame(rows, columns=columns)
        return tests.assign(holm_p=statistics.holm(tests["p"].to_numpy()))


def complete(values: pd.DataFrame) -> pd.DataFrame:
    """Leave out the methods with no result at all, then the datasets on which another has none."""
    present = values.dropna(axis=1, how="all")
    return present.dropna() if present.shape[1] else present.iloc[:0]


def rank(title: str, metric: Metric, values: pd.DataFrame) -> Ranking | None:
    """Nothing, unless two methods have results on two datasets."""
    whole = complete(values)
    if min(whole.shape) < 2:
        return None
    datasets, methods = values.index.drop(whole.index), values.columns.drop(whole.columns)
    return Ranking(title, metric, whole, [*datasets, *methods])
