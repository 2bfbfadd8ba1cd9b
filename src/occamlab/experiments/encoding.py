"""Tables as the arrays that the experiments take."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from occamlab.datasets.table import Table, load_table
from occamlab.experiments.folds import stratified_subset

# An id column would otherwise become one column a row. The papers' widest has 42 levels.
MOST_LEVELS = 100


@dataclass(frozen=True)
class Arrays:
    """``y`` holds class codes from 0. The ``nominal`` columns of ``X`` hold level codes."""

    X: np.ndarray
    y: np.ndarray
    n_classes: int
    nominal: tuple[int, ...] = ()


def load_arrays(
    path: str, *, nominal_as_codes: bool, leak_label: bool, subset_rows: int | None
) -> Arrays:
    table = load_table(path)
    if subset_rows:
        rows = stratified_subset(table.labels.cat.codes.to_numpy(), subset_rows, seed=0)
        table = Table(table.features.iloc[rows], table.labels.iloc[rows])
    return level_codes(table) if nominal_as_codes else one_hot(table, leak_label=leak_label)


def level_codes(table: Table) -> Arrays:
    """Keep the columns as they are, with a code for each level and NaN for a gap."""
    columns = [column for _, column in table.features.items()]
    nominal = tuple(position for position, column in enumerate(columns) if _is_nominal(column))
    for position in nominal:
        codes = columns[position].cat.codes
        columns[position] = codes.where(codes >= 0)
    return _assemble(columns, table, nominal)


def one_hot(table: Table, *, leak_label: bool = False) -> Arrays:
    """The numeric columns, then an indicator for each level, where a gap is the first level."""
    originals = [column for _, column in table.features.items()]
    columns = [column for column in originals if not _is_nominal(column)]
    for column in filter(_is_nominal, originals):
        codes = column.cat.codes
        commonest = codes.value_counts().sort_index().nlargest(MOST_LEVELS).index
        columns += [codes == level for level in sorted(commonest)]
    if leak_label:
        columns.append(table.labels.cat.codes)
    return _assemble(columns, table)


def _is_nominal(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def _assemble(columns: list[pd.Series], table: Table, nominal: tuple[int, ...] = ()) -> Arrays:
    X = np.stack([column.to_numpy() for column in columns], axis=1, dtype=np.float64)
    labels = table.labels.cat
    return Arrays(X, labels.codes.to_numpy(dtype=np.int64), len(labels.categories), nominal)
