"""Between the arrays that kernels use and the plain ones that are stored."""

from typing import Any

import numpy as np


def split_records(value: Any) -> Any:
    """An array of records as a dict with a plain array for each field. Other values pass."""
    if isinstance(value, np.ndarray) and value.dtype.names:
        return {name: split_records(value[name].copy()) for name in value.dtype.names}
    return value


def join_records(fields: dict[str, Any], dtype: np.dtype) -> np.ndarray:
    """The reverse of ``split_records``, for a dtype whose first field is a single number."""
    records = np.zeros(next(iter(fields.values())).shape, dtype)
    _fill(records, fields)
    return records


def _fill(records: np.ndarray, fields: dict[str, Any]) -> None:
    for name in records.dtype.names or ():
        if isinstance(fields[name], dict):
            _fill(records[name], fields[name])
        else:
            records[name] = fields[name]


def in_memory(value: Any) -> Any:
    """A copy with arrays of its own: joblib may load them as read-only maps of a file."""
    if isinstance(value, dict):
        return {key: in_memory(item) for key, item in value.items()}
    return np.array(value, order="C") if isinstance(value, np.ndarray) else value
