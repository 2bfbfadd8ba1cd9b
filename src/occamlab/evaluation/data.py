"""A table in the form that an experiment's methods take."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from occamlab.datasets.encoding import MOST_LEVELS, indicator_codes, level_codes, one_hot
from occamlab.datasets.table import Table
from occamlab.evaluation.specs import Encoding
from occamlab.evaluation.splits import Rows


@dataclass(frozen=True)
class Data:
    """The ``nominal`` columns of ``X`` hold level codes, or categories if it is a frame."""

    X: Any
    rows: Rows
    n_classes: int
    nominal: tuple[int, ...] = ()

    @property
    def y(self) -> np.ndarray:
        return self.rows.y


@lru_cache(maxsize=1)
def encoded(
    table: Table, encoding: Encoding, *, leak_label: bool = False, most_levels: float = MOST_LEVELS
) -> Data:
    """Encode the whole table at once. That looks at no label, unless told to leak it."""
    rows = Rows.of(table)
    X: Any = table.features
    nominal = tuple(np.flatnonzero(table.features.dtypes == "category").tolist())
    if encoding != "frame":
        X = level_codes(table.features)
    if encoding == "one-hot":
        X, nominal = one_hot(X, nominal, indicator_codes(X, nominal, most_levels))
    if leak_label:
        X = np.column_stack([X, rows.y])
    return Data(X, rows, len(table.labels.cat.categories), nominal)
