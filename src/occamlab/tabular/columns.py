"""Any table as a frame of floats and categories, which is the form that `read_table` gives."""

from typing import Any

import numpy as np
import pandas as pd

from occamlab.datasets.table import as_nominal
from occamlab.inputs.encoding import LARGEST_VALUE
from occamlab.inputs.text import UNKNOWN, Levels, distinct_levels
from occamlab.inputs.validation import Table, column_of, names_of, nominal_columns, numbers_beside


def find_levels(table: Table, categorical_features: Any) -> dict[int, list[Any]]:
    """The levels of each nominal column, in ascending order."""
    levels = {}
    for column in nominal_columns(table, categorical_features):
        _, values = distinct_levels(column_of(table, column))
        ranks = as_nominal(pd.Series(list(map(str, values)), dtype=object)).cat.codes
        levels[column] = [values[one] for one in np.unique(ranks, return_index=True)[1]]
    return levels


def typed_frame(table: Table, levels: dict[int, list[Any]]) -> pd.DataFrame:
    """A level that is not among its column's ``levels`` comes after those."""
    names = names_of(table)
    frame = pd.DataFrame(numbers_beside(table, levels, LARGEST_VALUE), copy=False)
    for column, known in levels.items():
        positions, values = pd.factorize(column_of(table, column))
        texts = list(map(str, known))
        codes = Levels(known, UNKNOWN + 1).encode(values.tolist(), names[column])
        spelt = [
            None if np.isnan(code) else str(value) if code == UNKNOWN else texts[int(code) - 1]
            for value, code in zip(values.tolist(), codes, strict=True)
        ]
        categories = pd.Index(dict.fromkeys([*texts, *filter(pd.notna, spelt)]), dtype=str)
        places = np.append(categories.get_indexer(spelt), -1)
        frame[column] = pd.Categorical.from_codes(places[positions], categories)
    return frame.set_axis([str(name) for name in names], axis=1)
