"""Methods ranked and tested over datasets, as in Demšar (2006).

scipy's Wilcoxon test turns approximate where there are ties or zeros, and its Friedman test
refuses two methods. These two are exact, and defined for any input.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np
import pandas as pd
import scipy

from occamlab.evaluation.metrics import Metric
from occamlab.wording import listed

ALPHA = 0.05
# With fewer, even a win on every dataset has a two-sided p above ALPHA.
FEWEST_DATASETS = math.ceil(math.log2(2 / ALPHA))
# Rounding error would hide ties: 0.93 - 0.92 is not 0.57 - 0.56.
TIE_DECIMALS = 10


def signed_ranks(differences: np.ndarray) -> np.ndarray:
    """The rank of each non-zero difference's size, with the difference's sign."""
    rounded = differences.round(TIE_DECIMALS)
    nonzero = rounded[rounded != 0]
    return np.sign(nonzero) * scipy.stats.rankdata(np.abs(nonzero))


def wilcoxon(signed: np.ndarray) -> float:
    """The exact two-sided p of these signed ranks."""
    return min(1.0, 2 * min(wilcoxon_above(signed), wilcoxon_above(-signed)))


def wilcoxon_above(signed: np.ndarray) -> float:
    """The exact one-sided p, which is small if the differences lie above zero."""
    doubled = (2 * signed).astype(int)
    return float(_chance_of_at_most(tuple(sorted(map(abs, doubled))))[-doubled[doubled < 0].sum()])


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def friedman(dataset_ranks: np.ndarray) -> tuple[float, float]:
    """The chi-squared statistic, corrected for ties, and its p, from datasets × methods ranks."""
    n_methods = dataset_ranks.shape[1]
    centred = dataset_ranks - (n_methods + 1) / 2
    if not centred.any():
        return 0.0, 1.0
    statistic = (n_methods - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum()
    return float(statistic), float(scipy.stats.chi2.sf(statistic, n_methods - 1))


def nemenyi(rank_differences: np.ndarray, n_datasets: int, n_methods: int) -> np.ndarray:
    """The p of each difference between two mean ranks."""
    ranges = rank_differences / _rank_error(n_datasets, n_methods)
    return scipy.stats.studentized_range.sf(ranges, n_methods, np.inf)


@cache
def critical_difference(n_datasets: int, n_methods: int) -> float:
    """The smallest difference between mean ranks that Nemenyi's test calls significant."""
    quantile = scipy.stats.studentized_range.isf(ALPHA, n_methods, np.inf)
    return float(quantile * _rank_error(n_datasets, n_methods))


def mean_interval(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean, and how far Student's confidence interval reaches from it."""
    quantile = scipy.stats.t.isf(ALPHA / 2, len(samples) - 1)
    return samples.mean(axis=0), quantile * samples.std(axis=0, ddof=1) / math.sqrt(len(samples))


def _rank_error(n_datasets: int, n_methods: int) -> float:
    return math.sqrt(n_methods * (n_methods + 1) / (12 * n_datasets))


@cache
def _chance_of_at_most(weights: tuple[int, ...]) -> np.ndarray:
    """The cumulative distribution of a sum that takes each weight with probability one half."""
    chances = np.zeros(sum(weights) + 1)
    chances[0] = 1
    for weight in weights:
        chances[weight:] += chances[:-weight].copy()
        chances /= 2
    return chances.cumsum()


@dataclass(frozen=True)
class Ranking:
    """``values`` is datasets × methods, and complete. ``left_out`` was dropped to make it so."""

    title: str
    metric: Metric
    values: pd.DataFrame
    left_out: list[str]

    @property
    def can_conclude(self) -> bool:
        return len(self.values) >= FEWEST_DATASETS

    @cached_property
    def mean_ranks(self) -> pd.Series:
        """Best first."""
        return self._ranks.mean().sort_values(kind="stable")

    @cached_property
    def friedman(self) -> tuple[float, float]:
        return friedman(self._ranks.to_numpy())

    @cached_property
    def critical_difference(self) -> float:
        return critical_difference(*self.values.shape)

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
        return pairs.assign(nemenyi_p=nemenyi(differences.to_numpy(), *self.values.shape))

    def versus(self, method: str) -> pd.DataFrame:
        """One method against each other, with the mean difference and its 95% interval."""
        rivals = [rival for rival in self.mean_ranks.index if rival != method]
        differences = self.values[rivals].rsub(self.values[method], axis=0).to_numpy()
        mean, reach = mean_interval(differences)
        pairs = self._tests([(method, rival) for rival in rivals])
        return pairs.assign(difference=mean, low=mean - reach, high=mean + reach)

    def conclusion(self, method: str) -> str:
        """What `versus` shows, in a sentence."""
        if not self.can_conclude:
            return f"Under {FEWEST_DATASETS} datasets, no difference can be significant."
        tests = self.versus(method)
        decided = tests[tests["holm_p"] < ALPHA]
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
        rounded = self.values.round(TIE_DECIMALS)
        return rounded.rank(axis=1, ascending=not self.metric.higher_is_better)

    def _tests(self, pairs: list[tuple[str, str]]) -> pd.DataFrame:
        """Wilcoxon's test of each pair. ``leader`` has the larger sum of ranks."""
        sign = 1 if self.metric.higher_is_better else -1
        merit = {name: sign * column.to_numpy() for name, column in self.values.items()}
        rows = []
        for first, second in pairs:
            signed = signed_ranks(merit[first] - merit[second])
            wins, losses = np.count_nonzero(signed > 0), np.count_nonzero(signed < 0)
            ties, leader = len(self.values) - len(signed), first if signed.sum() > 0 else second
            rows.append((first, second, wins, ties, losses, leader, wilcoxon(signed)))
        columns = ["first", "second", "wins", "ties", "losses", "leader", "p"]
        tests = pd.DataFrame(rows, columns=columns)
        return tests.assign(holm_p=holm(tests["p"].to_numpy()))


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
