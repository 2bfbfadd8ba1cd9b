"""One measure over datasets and whatever is compared on them: methods, or distances."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from occamlab.analysis.measures import Measure
from occamlab.analysis.results import Condition, Key, Results


@dataclass(frozen=True)
class Grid:
    """``values`` has a row for each dataset and a column for each name, and NaN for no result."""

    datasets: list[str]
    names: list[str]
    values: np.ndarray

    def __getitem__(self, name: str) -> np.ndarray:
        return self.values[:, self.names.index(name)]

    def means(self) -> dict[str, float]:
        return {name: float(self[name].mean()) for name in self.names if self.datasets}

    def on(self, datasets: Collection[str]) -> "Grid":
        rows = [dataset in datasets for dataset in self.datasets]
        return Grid(list(compress(self.datasets, rows)), self.names, self.values[rows])

    def of(self, names: Sequence[str]) -> "Grid":
        columns = [self.names.index(name) for name in names]
        return Grid(self.datasets, list(names), self.values[:, columns])

    def complete(self) -> "Grid":
        """Leave out names with no result at all, then datasets on which another has none."""
        present = self.of(list(compress(self.names, np.isfinite(self.values).any(axis=0))))
        is_whole = np.isfinite(present.values).all(axis=1) & bool(present.names)
        return present.on(list(compress(self.datasets, is_whole)))


def method_grid(
    results: Results,
    condition: Condition,
    measure: Measure,
    datasets: Sequence[str],
    methods: Sequence[str],
    *,
    unfinished_scores_zero: bool = False,
) -> Grid:
    values = np.full((len(datasets), len(methods)), np.nan)
    for row, column in np.ndindex(values.shape):
        result = results.get(Key(condition, datasets[row], methods[column]))
        if result is None:
            continue
        if result.status == "unfinished" and unfinished_scores_zero:
            values[row, column] = 0
        else:
            values[row, column] = result.values.get(measure.key, np.nan)
    return Grid(list(datasets), list(methods), values)


def distance_grid(
    results: Results,
    conditions: Sequence[Condition],
    measure: Measure,
    datasets: Sequence[str],
    methods: Sequence[str],
) -> Grid:
    """Each distance's mean over these methods, where all of them have a result."""
    values = np.full((len(datasets), len(conditions)), np.nan)
    for column, condition in enumerate(conditions if methods else []):
        by_method = method_grid(results, condition, measure, datasets, methods)
        values[:, column] = by_method.values.mean(axis=1)
    return Grid(list(datasets), list(map(str, conditions)), values)
