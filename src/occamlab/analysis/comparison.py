"""Methods ranked and tested on one measure. Tables and diagrams all draw on this one result."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from occamlab.analysis import significance
from occamlab.analysis.grid import Grid
from occamlab.analysis.measures import Measure


class Pair(NamedTuple):
    """Two methods, the better mean rank first. ``winner`` is by the unadjusted Wilcoxon test."""

    first: str
    second: str
    wins: int
    ties: int
    losses: int
    wilcoxon_p: float
    holm_p: float
    nemenyi_p: float
    winner: str | None


@dataclass(frozen=True)
class Comparison:
    """``grid`` is complete. ``left_out`` names the datasets and methods dropped to make it so."""

    title: str
    measure: Measure
    grid: Grid
    left_out: list[str]

    @property
    def n_datasets(self) -> int:
        return len(self.grid.datasets)

    @property
    def can_conclude(self) -> bool:
        return self.n_datasets >= significance.FEWEST_DATASETS

    @cached_property
    def mean_ranks(self) -> dict[str, float]:
        """Best first."""
        means = zip(self.grid.names, self._ranks.mean(axis=0).tolist(), strict=True)
        return dict(sorted(means, key=lambda item: item[1]))

    @cached_property
    def friedman(self) -> tuple[float, float]:
        return significance.friedman(self._ranks)

    @cached_property
    def critical_difference(self) -> float:
        return significance.critical_difference(len(self.grid.names), self.n_datasets)

    @cached_property
    def groups(self) -> list[list[str]]:
        """The longest runs of methods that Nemenyi's test cannot tell apart."""
        names, groups = list(self.mean_ranks), list[list[str]]()
        for start, first in enumerate(names):
            reach = self.mean_ranks[first] + self.critical_difference
            group = [name for name in names[start:] if self.mean_ranks[name] < reach]
            if len(group) > 1 and not (groups and group[-1] in groups[-1]):
                groups.append(group)
        return groups

    @cached_property
    def pairs(self) -> list[Pair]:
        names = list(combinations(self.mean_ranks, 2))
        leads = [self._merit(first) - self._merit(second) for first, second in names]
        p_values = list(map(significance.wilcoxon, leads))
        rows = zip(names, leads, p_values, significance.holm(p_values), strict=True)
        return [self._pair(*both, lead, p, adjusted) for both, lead, p, adjusted in rows]

    @cached_property
    def _ranks(self) -> np.ndarray:
        return significance.ranks(-np.column_stack(list(map(self._merit, self.grid.names))))

    def _merit(self, name: str) -> np.ndarray:
        return self.grid[name] if self.measure.higher_is_better else -self.grid[name]

    def _pair(self, first: str, second: str, lead: np.ndarray, p: float, holm_p: float) -> Pair:
        signed = significance.signed_ranks(lead)
        wins, losses = int((signed > 0).sum()), int((signed < 0).sum())
        gap = self.mean_ranks[second] - self.mean_ranks[first]
        nemenyi_p = significance.nemenyi(gap, len(self.grid.names), self.n_datasets)
        leader = first if signed.sum() > 0 else second
        winner = leader if p < significance.ALPHA else None
        return Pair(
            first, second, wins, len(lead) - wins - losses, losses, p, holm_p, nemenyi_p, winner
        )


def compare(title: str, measure: Measure, grid: Grid) -> Comparison | None:
    """Nothing, unless two methods have results on two datasets."""
    complete = grid.complete()
    if min(complete.values.shape) < 2:
        return None
    left_out = [name for name in grid.datasets if name not in complete.datasets]
    left_out += [name for name in grid.names if name not in complete.names]
    return Comparison(title, measure, complete, left_out)
