"""Checks on parameters and names. Planning uses them, so they need no scikit-learn."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from numbers import Integral, Real
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np

Checked = TypeVar("Checked")

DISTANCES = ("euclidean", "adaptive", "hvdm", "cosine")


class Range(NamedTuple):
    """The valid values of a parameter. ``ends`` says which of the two are included."""

    low: float
    high: float
    ends: str = "[]"

    def check(self, name: str, value: Any) -> float:
        inside = isinstance(value, Real) and (
            self.low < float(value) < self.high
            or (value == self.low and self.ends[0] == "[")
            or (value == self.high and self.ends[1] == "]")
        )
        if not inside:
            span = f"{self.ends[0]}{self.low:.10g}, {self.high:.10g}{self.ends[1]}"
            raise ValueError(f"{name} must be a number in {span}, not {value!r}.")
        return float(value)


def settings_reader(make: Callable[..., Checked], **ranges: Range) -> Callable[[Any], Checked]:
    """A function that checks an estimator's numeric parameters, and returns ``make`` of them."""
    parameters = attrgetter(*ranges)

    def checked(values: tuple) -> Checked:
        checks = zip(ranges.items(), values, strict=True)
        return make(**{name: valid.check(name, value) for (name, valid), value in checks})

    remembered = lru_cache(checked)

    def read(estimator: Any) -> Checked:
        try:
            return remembered(parameters(estimator))
        except TypeError:  # A list, say, cannot be remembered, and deserves the usual message.
            return checked(parameters(estimator))

    return read


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if not (np.isscalar(value) and value in choices):
        raise ValueError(f"Unknown {name} {value!r}. Choose from: {', '.join(map(str, choices))}.")


def choose(kind: str, names: Collection[str], known: Collection[str]) -> list[str]:
    """These names, checked, in the order of ``known``."""
    for name in names:
        check_choice(kind, name, known)
    return [name for name in known if name in names]


def check_count(name: str, value: Any, *, least: int = 1) -> None:
    if not is_integer(value) or value < least:
        raise ValueError(f"{name} must be an integer of {least} or more; got {value!r}.")


def check_n_jobs(value: Any) -> None:
    if value is not None and (not is_integer(value) or value == 0):
        raise ValueError(
            f"n_jobs must be None, a number of threads, or -1 for all cores; got {value!r}."
        )


def class_weights(
    class_weight: Any, classes: np.ndarray, counts: np.ndarray, *, more_may_come: bool = False
) -> np.ndarray:
    """A weight for each class, given their counts of rows. Only the ratios have a meaning."""
    if class_weight is None:
        return np.ones(len(classes))
    if isinstance(class_weight, str) and class_weight == "balanced":
        return 1 / np.maximum(counts, 1)
    if not isinstance(class_weight, Mapping):
        raise ValueError(
            f"class_weight must be None, 'balanced' or a dict by class; got {class_weight!r}."
        )
    names, check = classes.tolist(), Range(0, math.inf, "()").check
    weights = {name: check(f"class_weight[{name!r}]", w) for name, w in class_weight.items()}
    # A fold may lack a class, but a stray key beside an unnamed class is a misspelling.
    if not more_may_come and set(weights) - set(names) and set(names) - set(weights):
        raise ValueError(f"class_weight names {list(weights)}; the classes are {names}.")
    return np.array([weights.get(name, 1.0) for name in names])


def is_integer(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def random_generator(random_state: Any) -> np.random.Generator:
    """Seeding a ``Generator`` takes a tenth of the time that a ``RandomState`` does."""
    if is_integer(random_state) and random_state >= 0:
        return np.random.default_rng(random_state)
    if isinstance(random_state, np.random.Generator):
        return random_state
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return np.random.default_rng((random_state or np.random).randint(2**31))
    raise ValueError(
        "random_state must be None, an integer of 0 or more, a RandomState or a Generator; "
        f"got {random_state!r}."
    )
