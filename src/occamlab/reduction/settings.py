"""What the classifier takes from its reducer, and the one thing that it hands over."""

import inspect
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
from sklearn.base import clone

from occamlab.inputs.nominal import is_from_dtype, nominal_columns
from occamlab.inputs.parameters import is_integer
from occamlab.inputs.tables import Table
from occamlab.neighbors.metric import METRICS
from occamlab.reduction.base import Reducer

VOTE_PARAMETERS = ("metric", "scale", "n_neighbors", "random_state")


def copy_of(reducer: Any) -> Any:
    if isinstance(reducer, type) or not hasattr(reducer, "fit_resample"):
        raise ValueError(
            f"reducer must be None or an object with fit_resample, like DROP3(); got {reducer!r}."
        )
    # Cloning takes a tenth of a small fit, and ours keep nothing from one fit to the next.
    return deepcopy(reducer) if isinstance(reducer, Reducer) else clone(reducer, safe=False)


def share_nominal_columns(reducer: Any, categorical_features: Any, table: Table) -> list[int]:
    """The columns that the classifier or the reducer calls nominal. The reducer is told them."""
    own: Any = getattr(reducer, "categorical_features", None)
    is_ours = isinstance(reducer, Reducer)
    is_set = not is_from_dtype(own) if is_ours else np.ndim(own) == 1
    if categorical_features is None:
        return nominal_columns(table, own if is_set else "from_dtype")
    nominal = nominal_columns(table, categorical_features)
    if is_set and nominal_columns(table, own) != nominal:
        raise ValueError(
            f"categorical_features is {categorical_features!r} on the classifier, but {own!r} on "
            f"its {type(reducer).__name__}. Both describe the same table: set only one of them."
        )
    if not is_set and takes_nominal_columns(reducer):
        if not hasattr(reducer, "categorical_features"):
            raise ValueError(
                f"{type(reducer).__name__} cannot be given categorical_features: its constructor "
                "must store that parameter as self.categorical_features."
            )
        # Another library's reducer need know neither masks nor "from_dtype".
        reducer.categorical_features = categorical_features if is_ours else nominal
    return nominal


def vote_settings(classifier: Any, reducer: Any) -> dict[str, Any]:
    """The classifier's values; for None, the reducer's if they mean what ours do, else defaults."""
    defaults = _defaults(Reducer)
    own = {name: getattr(reducer, name, defaults[name]) for name in VOTE_PARAMETERS}
    if not isinstance(reducer, Reducer):
        is_usable = {
            "metric": own["metric"] in METRICS,
            "scale": isinstance(own["scale"], bool),
            "n_neighbors": is_integer(own["n_neighbors"]),
            "random_state": own["random_state"] is not None,
        }
        own = {name: own[name] if is_usable[name] else defaults[name] for name in own}
    given = {name: getattr(classifier, name) for name in VOTE_PARAMETERS}
    return own | {name: value for name, value in given.items() if value is not None}


def fits_the_distance(reducer: Any, settings: dict[str, Any]) -> bool:
    """Whether the reducer is one of ours, and its distance and order serve the final vote."""
    return isinstance(reducer, Reducer) and all(
        _same(getattr(reducer, name), settings[name])
        for name in ("metric", "scale", "random_state")
    )


def takes_nominal_columns(reducer: Any) -> bool:
    return isinstance(reducer, Reducer) or "categorical_features" in _defaults(reducer.__class__)


@cache
def _defaults(kind: type) -> dict[str, Any]:
    return {name: each.default for name, each in inspect.signature(kind).parameters.items()}


def _same(a: Any, b: Any) -> bool:
    return a is b or (np.isscalar(a) and np.isscalar(b) and a == b)
