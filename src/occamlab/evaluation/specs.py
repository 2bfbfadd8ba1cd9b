"""A method, and the recipe that builds its estimator."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from typing import Any, Literal, NamedTuple


@dataclass(frozen=True)
class Recipe:
    """``target`` is a callable or its import path. An argument may be a recipe itself."""

    target: str | Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, estimator: Any) -> "Recipe":
        """The call that builds an unfitted copy, as scikit-learn's ``clone`` does."""
        if not hasattr(estimator, "get_params"):
            return cls(deepcopy, (estimator,))
        return cls(type(estimator), parameters=estimator.get_params(deep=False))

    @property
    def constructor(self) -> Callable[..., Any]:
        return pkgutil.resolve_name(self.target) if isinstance(self.target, str) else self.target

    @property
    def defaults(self) -> Mapping[str, Any]:
        """Every parameter that the constructor names, with its default."""
        return _defaults(self.constructor)

    def build(self) -> Any:
        parameters = {name: _built(value) for name, value in self.parameters.items()}
        return self.constructor(*map(_built, self.arguments), **parameters)


def _built(value: Any) -> Any:
    # A copy, or one fold's model could pass what it learnt to the next through a parameter.
    return value.build() if isinstance(value, Recipe) else deepcopy(value)


@cache
def _defaults(constructor: Callable[..., Any]) -> dict[str, Any]:
    return {name: one.default for name, one in inspect.signature(constructor).parameters.items()}


TableForm = Literal["codes", "one-hot", "frame"]
#: A "baseline" is someone else's method that a study adds. A "shipped" one comes with occamlab.
Origin = Literal["papers", "baseline", "shipped", "user"]
OWN_ORIGINS = ("shipped", "user")


class Sweep(NamedTuple):
    """One fit serves every value of ``parameter``. ``by`` names a function in ``tuning``."""

    parameter: str
    by: str


@dataclass(frozen=True)
class Method:
    """``estimator`` is an object, or the import path of a class or function that makes one.

    A ``grid`` is selected from, while the points of a ``curve`` are only drawn. ``inferred`` is
    the variant that a paper seems to have run. Catalog datasets above ``most_rows`` are skipped.

    The fields that are left out of the repr change no score, so changing them reruns nothing.
    """

    name: str
    estimator: Any
    parameters: Mapping[str, Any] = field(default_factory=dict)
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    sweep: Sweep | None = None
    encoding: TableForm | None = None  # None leaves it to the experiment
    takes_missing: bool = False
    takes_gmdl_settings: bool = False
    inferred: str | None = None
    curve: Mapping[str, Sequence[Any]] = field(default_factory=dict, repr=False)
    most_rows: int | None = field(default=None, repr=False)
    protocols: Sequence[str] | None = field(default=None, repr=False)
    batch: str | None = field(default=None, repr=False)
    origin: Origin = field(default="user", repr=False)

    @property
    def module(self) -> str:
        if isinstance(self.estimator, str):
            return self.estimator.rpartition(".")[0]
        return type(self.estimator).__module__

    def recipe(self, **offered: Any) -> Recipe:
        """Its call, with those offered values that it takes and that the user has not set.

        An object has set all its parameters, but for those that it leaves open.
        """
        is_object = not isinstance(self.estimator, str)
        call = Recipe.of(self.estimator) if is_object else Recipe(self.estimator)
        taken = {
            name: value
            for name, value in offered.items()
            if value is not None
            and name in call.defaults
            and (not is_object or is_left_open(getattr(self.estimator, name, False)))
        }
        return replace(call, parameters={**call.parameters, **taken, **self.parameters})

    def at(self, point: Mapping[str, Any]) -> "Method":
        """The method with one point of its grid as parameters."""
        return replace(self, parameters={**self.parameters, **point}, grid={})


def is_left_open(parameter: Any) -> bool:
    return parameter is None or (isinstance(parameter, str) and parameter == "from_dtype")


def grid_points(grid: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    """Every combination, with the last name varying fastest."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
