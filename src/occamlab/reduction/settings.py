"""How the classifier's parameters and its reducer's are reconciled."""

import inspect
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
from sklearn.base import clone

from occamlab.neighbors.inputs import METRICS, is_integer
from occamlab.reduction.base import Reducer

DISTANCE_PARAMETERS = ("metric", "categorical_features", "scale")
SHARED_PARAMETERS = (*DISTANCE_PARAMETERS, "n_neighbors", "random_state")


def configured(reducer: Any, given: dict[str, Any]) -> Any:
    """A copy of the reducer, with the given values in place of its untouched defaults."""
    if isinstance(reducer, type) or not hasattr(reducer, "fit_resample"):
        raise ValueError(
            f"reducer must be None or an object with fit_resample, like DROP3(); got {reducer!r}."
        )
    # Cloning takes a tenth of a small fit, and ours keep nothing from one fit to the next.
    reducer = deepcopy(reducer) if isinstance(reducer, Reducer) else clone(reducer, safe=False)
    defaults = _defaults(reducer.__class__)
    for name, value in given.items():
        if name not in defaults or _same(value, defaults[name]):
            continue
        if not hasattr(reducer, name):
            raise ValueError(
                f"{type(reducer).__name__} cannot be given {name}: its constructor must store "
                f"that parameter as self.{name}."
            )
        if _same(getattr(reducer, name), defaults[name]):
            setattr(reducer, name, value)
    return reducer


def own_settings(reducer: Any) -> dict[str, Any]:
    """The reducer's parameters where they mean what ours do, else our defaults."""
    defaults = _defaults(Reducer)
    own = {name: getattr(reducer, name, defaults[name]) for name in SHARED_PARAMETERS}
    if isinstance(reducer, Reducer):
        return own
    is_usable = {
        "metric": own["metric"] in METRICS,
        "categorical_features": np.ndim(own["categorical_features"]) == 1,
        "scale": isinstance(own["scale"], bool),
        "n_neighbors": is_integer(own["n_neighbors"]),
        "random_state": own["random_state"] is not None,
    }
    return {name: own[name] if is_usable[name] else defaults[name] for name in own}


def fits_the_distance(reducer: Any, settings: dict[str, Any]) -> bool:
    """Whether the reducer is one of ours, and its distance and order serve the final vote."""
    return isinstance(reducer, Reducer) and all(
        _same(getattr(reducer, name), settings[name])
        for name in (*DISTANCE_PARAMETERS, "random_state")
    )


def takes(reducer: Any, parameter: str) -> bool:
    return parameter in _defaults(reducer.__class__)


@cache
def _defaults(kind: type) -> dict[str, Any]:
    return {name: each.default for name, each in inspect.signature(kind).parameters.items()}


def _same(a: Any, b: Any) -> bool:
    return a is b or (np.isscalar(a) and np.isscalar(b) and a == b)
