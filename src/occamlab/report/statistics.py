"""Tests for methods compared over datasets, as in Demšar (2006).

scipy's Wilcoxon test turns approximate where there are ties or zeros, and its Friedman test
refuses two methods. These two are exact, and defined for any input.
"""

import math
from functools import cache

import numpy as np
import scipy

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
