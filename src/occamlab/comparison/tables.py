"""The tables that are compared, with the way to fit a model on each."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from occamlab.evaluation.copies import keep_copies_together
from occamlab.reading import read_own, warnings_about
from occamlab.table import Status, Table

_ORDERED = ("integer", "floating", "date", "datetime", "datetime64", "timedelta64", "period")


@dataclass(frozen=True)
class Source:
    """Where a table came from: a file and the settings that it was read with, or else memory."""

    status: Status
    file: Mapping[str, Any] | None = None
    categorical_features: Any = "from_dtype"


@dataclass(frozen=True)
class Subject:
    """``fit`` fits a `TableClassifier` on all of the table."""

    table: Table
    source: Source
    fit: Callable[[Any], Any]


def from_file(name: str, path: Path, settings: Mapping[str, Any]) -> Subject:
    table, notes = read_own(path, **settings)
    grouped, copies = keep_copies_together(table)
    source = Source(table.status(name, "file", [*notes, *copies]), {"path": str(path), **settings})
    return Subject(grouped, source, lambda model: model._fit_table(table))


def from_memory(
    name: str,
    X: Any,
    y: Any,
    groups: Any = None,
    times: Any = None,
    *,
    categorical_features: Any,
    has_own_folds: bool = False,
) -> Subject:
    # These need scikit-learn and numba, which a file's table can do without.
    from occamlab.inputs.preparation import find_levels, typed_frame
    from occamlab.inputs.validation import check_labels, check_table

    cells = check_table(SimpleNamespace(), X, reset=True)
    classes, codes = check_labels(y, len(cells))
    if len(classes) < 2:
        raise ValueError(f"y has a single class, {classes.tolist()[0]!r}. It needs two or more.")
    features = typed_frame(cells, find_levels(cells, categorical_features))
    labels = pd.Series(pd.Categorical.from_codes(codes, list(map(str, classes.tolist()))), name="y")
    split = {}
    if groups is not None:
        split["groups"] = pd.Series(
            _vector("groups", groups, len(cells)).factorize()[0], name="group"
        )
    if times is not None:
        moments = _vector("times", times, len(cells))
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
    source = Source(status, categorical_features=categorical_features)
    return Subject(grouped, source, lambda model: model.fit(X, y))


def _vector(name: str, values: Any, n_rows: int) -> pd.Series:
    if np.shape(values) != (n_rows,):
        raise ValueError(f"X has {n_rows} rows, but {name} has shape {np.shape(values)}.")
    vector = pd.Series(values, name=name).reset_index(drop=True)
    if vector.isna().any():
        raise ValueError(f"{name} has a missing value in row {vector.isna().argmax()}.")
    return vector
