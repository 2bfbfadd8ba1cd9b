"""The tables that are compared, with the way to fit a model on each."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from occamlab.evaluation.splits import keep_copies_together
from occamlab.reading import read_own, warnings_about
from occamlab.reading.options import ReadOptions
from occamlab.table import Status, Table

_ORDERED = ("integer", "floating", "date", "datetime", "datetime64", "timedelta64", "period")


@dataclass(frozen=True)
class LoadedTable:
    """``fit`` fits a `TableClassifier` on all of it. A file has a path and options."""

    table: Table
    status: Status
    fit: Callable[[Any], Any]
    path: str | None = None
    options: ReadOptions | None = None
    categorical_features: Any = "from_dtype"


def from_file(name: str, path: Path, options: ReadOptions) -> LoadedTable:
    table, notes = read_own(path, **vars(options))
    grouped, copies = keep_copies_together(table)
    status = table.status(name, "file", [*notes, *copies])
    return from_table(grouped, status, str(path), options)


def from_table(
    table: Table, status: Status, path: str | None, options: ReadOptions | None
) -> LoadedTable:
    def fit(model: Any) -> Any:
        from occamlab.tabular import fit_table

        return fit_table(model, table)

    return LoadedTable(table, status, fit, path, options)


def from_memory(
    name: str,
    X: Any,
    y: Any,
    groups: Any = None,
    times: Any = None,
    *,
    categorical_features: Any,
    has_own_folds: bool = False,
) -> LoadedTable:
    # These need scikit-learn and numba, which a file's table can do without.
    from occamlab.inputs.preparation import find_levels, typed_frame
    from occamlab.inputs.validation import check_labels, check_table

    values = check_table(SimpleNamespace(), X, reset=True)
    classes, codes = check_labels(y, len(values))
    if len(classes) < 2:
        raise ValueError(f"y has a single class, {classes.tolist()[0]!r}. It needs two or more.")
    features = typed_frame(values, find_levels(values, categorical_features))
    labels = pd.Series(pd.Categorical.from_codes(codes, list(map(str, classes.tolist()))), name="y")
    split = {}
    if groups is not None:
        split["groups"] = pd.Series(
            _vector("groups", groups, len(values)).factorize()[0], name="group"
        )
    if times is not None:
        moments = _vector("times", times, len(values))
        if pd.api.types.infer_dtype(moments) not in _ORDERED:
            raise ValueError("times must be numbers or dates. Parse text with pandas.to_datetime.")
        split["times"] = moments.rank(method="dense")
    table = Table(features, labels, **split)
    grouped, copies = keep_copies_together(table, has_own_folds=has_own_folds)
    columns = {
        key: one.array if one.dtype == "category" else one.to_numpy()
        for key, one in features.items()
    }
    status = table.status(name, "memory", [*warnings_about(columns, labels.array), *copies])
    return LoadedTable(
        grouped, status, lambda model: model.fit(X, y), categorical_features=categorical_features
    )


def _vector(name: str, values: Any, n_rows: int) -> pd.Series:
    if np.shape(values) != (n_rows,):
        raise ValueError(f"X has {n_rows} rows, but {name} has shape {np.shape(values)}.")
    vector = pd.Series(values, name=name).reset_index(drop=True)
    if vector.isna().any():
        raise ValueError(f"{name} has a missing value in row {vector.isna().argmax()}.")
    return vector
