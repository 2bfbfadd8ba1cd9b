"""Rank tests for methods compared over datasets, as in Demšar (2006).

scipy's Wilcoxon test turns approximate where there are ties or zeros, and its Friedman test
refuses two methods. These are exact, and defined for any input.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.special import chdtrc, ndtr

ALPHA = 0.05
# With fewer, even a win on every dataset has a two-sided p above ALPHA.
FEWEST_DATASETS = math.ceil(math.log2(2 / ALPHA))
# Rounding error would hide ties: 0.93 - 0.92 is not 0.57 - 0.56.
TIE_DECIMALS = 10


def ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 1 along the last axis, lowest first, with ties averaged."""
    rounded = values.round(TIE_DECIMALS)
    own, other = rounded[..., :, None], rounded[..., None, :]
    return (other < own).sum(axis=-1) + ((other == own).sum(axis=-1) + 1) / 2


def signed_ranks(differences: np.ndarray) -> np.ndarray:
    """The rank of each non-zero difference's size, with the difference's sign."""
    nonzero = differences[differences.round(TIE_DECIMALS) != 0]
    return np.sign(nonzero) * ranks(np.abs(nonzero))


def wilcoxon(differences: np.ndarray) -> float:
    """The exact two-sided p of the signed-rank test. Zeros are dropped; ties share their ranks."""
    doubled = (2 * signed_ranks(differences)).astype(int)
    smaller_sum = min(doubled[doubled > 0].sum(), -doubled[doubled < 0].sum())
    return min(1.0, 2 * float(_chance_of_at_most(tuple(sorted(map(abs, doubled))))[smaller_sum]))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()


def friedman(dataset_ranks: np.ndarray) -> tuple[float, float]:
    """The chi-squared statistic, corrected for ties, and its p, from datasets × methods ranks."""
    n_methods = dataset_ranks.shape[1]
    centred = dataset_ranks - (n_methods + 1) / 2
    if not centred.any():
        return 0.0, 1.0
    statistic = (n_methods - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum()
    return float(statistic), float(chdtrc(n_methods - 1, statistic))


@cache
def nemenyi(rank_gap: float, n_methods: int, n_datasets: int) -> float:
    """The p of a gap between two mean ranks: the chance that normal draws have such a range."""
    spread = rank_gap / math.sqrt(n_methods * (n_methods + 1) / (12 * n_datasets))
    lowest, step = np.linspace(-12, 12, 241, retstep=True)
    density = np.exp(-(lowest**2) / 2) / math.sqrt(2 * math.pi)
    above = ndtr(-lowest)
    # Given the lowest draw, all the others lie above it, but not all within the spread.
    beyond = above ** (n_methods - 1) - (above - ndtr(-lowest - spread)) ** (n_methods - 1)
    return min(1.0, float(n_methods * (density * beyond).sum() * step))


def critical_difference(n_methods: int, n_datasets: int) -> float:
    """The smallest gap between mean ranks that Nemenyi's test calls significant."""
    step = 1e-9
    steps = range(round(2 * n_methods / step))
    return step * bisect_left(
        steps, True, key=lambda count: nemenyi(count * step, n_methods, n_datasets) < ALPHA
    )


@cache
def _chance_of_at_most(weights: tuple[int, ...]) -> np.ndarray:
    """The cumulative distribution of a sum that takes each weight with probability one half."""
    chances = np.zeros(sum(weights) + 1)
    chances[0] = 1
    for weight in weights:
        chances[weight:] += chances[:-weight].copy()
        chances /= 2
    return chances.cumsum()
