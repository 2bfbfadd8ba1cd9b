"""Running anyone's ``fit_resample``: what it returned, checked, and traced to the training rows."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from occamlab.inputs.encoding import fit_encoding
from occamlab.inputs.tables import Table


class Sample(NamedTuple):
    rows: Table
    #: Positions in ``classes``.
    labels: np.ndarray
    #: Which training rows these are; None if some are new.
    positions: np.ndarray | None


def resample(
    reducer: Any, table: Table, nominal: list[int], classes: np.ndarray, labels: np.ndarray
) -> Sample:
    name = type(reducer).__name__
    result = reducer.fit_resample(table.copy(), classes[labels])
    rows, new_labels = _checked(result, name, table, classes)
    ids, new_ids = _identify(table, rows, nominal)
    if (indices := getattr(reducer, "sample_indices_", None)) is None:
        positions = _match(ids * len(classes) + labels, new_ids * len(classes) + new_labels)
        return Sample(rows, new_labels, _match(ids, new_ids) if positions is None else positions)

    positions = _checked_positions(indices, name, len(table), len(rows))
    # The rows may come in another order, or transformed.
    are_training_rows = np.isin(new_ids, ids).all()
    if not _same_items(labels[positions], new_labels) or (
        are_training_rows and not _same_items(ids[positions], new_ids)
    ):
        raise ValueError(
            f"{name}.sample_indices_ names other rows or labels than fit_resample returned. It "
            "must hold their positions in the X that was passed."
        )
    return Sample(rows, labels[positions], positions)


def _checked(result: Any, name: str, table: Table, classes: np.ndarray) -> tuple[Table, np.ndarray]:
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise ValueError(f"{name}.fit_resample must return a pair: the rows and their labels.")
    rows, y = result
    if not isinstance(rows, pd.DataFrame):
        # numpy would turn the numbers in a list into text, if any value is text.
        rows = np.asarray(rows, object if isinstance(rows, list) else None)
    elif isinstance(table, pd.DataFrame) and set(rows) == set(table) and rows.columns.is_unique:
        rows = rows[table.columns]
    y = np.ravel(y)
    if rows.ndim and len(rows) != len(y):
        raise ValueError(f"{name}.fit_resample returned {len(rows)} rows, but {len(y)} labels.")
    if not len(y):
        raise ValueError(f"{name} kept no rows.")
    if rows.shape[1:] != table.shape[1:]:
        raise ValueError(
            f"{name}.fit_resample was given {table.shape[1]} columns, but returned rows of shape "
            f"{rows.shape}. It must return the same columns."
        )
    labels = pd.Index(classes).get_indexer(y)
    if (labels < 0).any():
        raise ValueError(
            f"{name} returned a label that is not in y: {y[labels < 0].tolist()[0]!r}."
        )
    return rows, labels


def _checked_positions(indices: Any, name: str, n_rows: int, n_returned: int) -> np.ndarray:
    positions = np.asarray(indices)
    if positions.dtype == bool and positions.shape == (n_rows,):
        positions = np.flatnonzero(positions)
    is_vector = positions.ndim == 1 and positions.dtype.kind in "iu"
    if not is_vector or ((positions < 0) | (positions >= n_rows)).any():
        raise ValueError(
            f"{name}.sample_indices_ must be a vector of integer positions from 0 to {n_rows - 1}; "
            f"got {np.array2string(positions, threshold=6)}."
        )
    if len(positions) != n_returned:
        raise ValueError(
            f"{name}.sample_indices_ names {len(positions)} rows, but fit_resample returned "
            f"{n_returned}."
        )
    return positions.astype(np.intp)


def _identify(table: Table, rows: Table, nominal: list[int]) -> list[np.ndarray]:
    """A number for each row of either table, the same for equal rows."""
    encoding, values = fit_encoding(table, nominal)
    both = np.vstack([values, encoding.rows(rows)])
    if isinstance(rows, np.ndarray) and rows.dtype == np.float32:
        both = both.astype(np.float32)  # The reducer has rounded them.
    both = np.where(np.isnan(both), np.inf, both + 0)  # One pattern of bits for NaN, one for ±0.
    ids, _ = pd.factorize(np.array([row.tobytes() for row in both], object))
    return np.split(ids, [len(values)])


def _match(ids: np.ndarray, wanted: np.ndarray) -> np.ndarray | None:
    """A position in ``ids`` for each of ``wanted``, if all are there. Copies take turns."""
    order = np.argsort(ids, kind="stable")
    first, end = (np.searchsorted(ids[order], wanted, side) for side in ("left", "right"))
    if (first == end).any():
        return None
    turns = pd.Series(wanted).groupby(wanted).cumcount().to_numpy()
    return order[first + turns % (end - first)]


def _same_items(a: np.ndarray, b: np.ndarray) -> bool:
    return np.array_equal(np.sort(a), np.sort(b))
