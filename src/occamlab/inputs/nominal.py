"""Which columns are nominal."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from occamlab.inputs.parameters import is_integer
from occamlab.inputs.tables import Table, column_of, names_of
from occamlab.inputs.text import holds_levels


def nominal_columns(table: Table, categorical_features: Any) -> list[int]:
    """The ascending positions of the columns that ``categorical_features`` stands for."""
    if is_from_dtype(categorical_features):
        dtypes = table.dtypes if isinstance(table, pd.DataFrame) else [table.dtype] * table.shape[1]
        return [column for column, dtype in enumerate(dtypes) if _is_nominal(table, column, dtype)]
    if isinstance(categorical_features, str) or not isinstance(categorical_features, Iterable):
        raise ValueError(
            "categorical_features must be 'from_dtype', a list of column names, a list of "
            f"integer positions or a boolean mask; got {categorical_features!r}."
        )
    features = list(categorical_features)
    if features and all(isinstance(feature, bool | np.bool_) for feature in features):
        if len(features) != table.shape[1]:
            raise ValueError(
                f"categorical_features is a mask of {len(features)} values, but X has "
                f"{table.shape[1]} columns."
            )
        return np.flatnonzero(features).tolist()
    return sorted({_position(table, feature) for feature in features})


def is_from_dtype(categorical_features: Any) -> bool:
    """A bare ``==`` would compare each element of an array."""
    return isinstance(categorical_features, str) and categorical_features == "from_dtype"


def _is_nominal(table: Table, column: int, dtype: Any) -> bool:
    if dtype.kind not in "OUST":
        return dtype.kind == "b"
    if isinstance(dtype, pd.CategoricalDtype) or dtype.name.startswith("dictionary"):
        return True
    values = column_of(table, column)
    if dtype.kind == "O" and not isinstance(dtype, pd.StringDtype):
        values = np.asarray(values)
        kind = pd.api.types.infer_dtype(values[~pd.isna(values)])
        if kind not in ("string", "bytes"):
            return kind in ("boolean", "interval")
    positions, texts = pd.factorize(values)
    counts = np.bincount(positions + 1)[1:]
    return holds_levels(texts.tolist(), counts.tolist(), names_of(table)[column])


def _position(table: Table, feature: Any) -> int:
    if is_integer(feature) and 0 <= feature < table.shape[1]:
        return int(feature)
    names = list(table.columns) if isinstance(table, pd.DataFrame) else []
    if isinstance(feature, str) and feature in names:
        return names.index(feature)
    valid = f"positions 0 to {table.shape[1] - 1}" + (f" and the names {names}" if names else "")
    raise ValueError(f"categorical_features holds {feature!r}; the valid choices are {valid}.")
