"""Checks on estimators' parameters."""

from collections.abc import Callable
from functools import lru_cache
from numbers import Integral, Real
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np
from sklearn.base import BaseEstimator

Settings = TypeVar("Settings")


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


def settings_reader(
    make: Callable[..., Settings], **ranges: Range
) -> Callable[[BaseEstimator], Settings]:
    """A function that checks an estimator's numeric parameters, and returns ``make`` of them."""
    parameters = attrgetter(*ranges)

    def checked(values: tuple) -> Settings:
        checks = zip(ranges.items(), values, strict=True)
        return make(**{name: valid.check(name, value) for (name, valid), value in checks})

    remembered = lru_cache(checked)

    def read(estimator: BaseEstimator) -> Settings:
        try:
            return remembered(parameters(estimator))
        except TypeError:  # A list, say, cannot be remembered, and deserves the usual message.
            return checked(parameters(estimator))

    return read


def check_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if not (np.isscalar(value) and value in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_n_neighbors(value: Any) -> None:
    if not is_integer(value) or value < 1:
        raise ValueError(f"n_neighbors must be an integer of 1 or more; got {value!r}.")


def check_n_jobs(value: Any) -> None:
    if value is not None and (not is_integer(value) or value == 0):
        raise ValueError(
            f"n_jobs must be None, a number of threads, or -1 for all cores; got {value!r}."
        )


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
