"""A call that builds an estimator, so that what is scored can also be printed and refitted."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache
from typing import Any


@dataclass(frozen=True)
class Recipe:
    """``target`` is a callable or its import path. An argument may be a recipe itself."""

    target: str | Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, estimator: Any) -> "Recipe":
        """The call that builds an unfitted copy, with the parameters that are not the defaults."""
        if not hasattr(estimator, "get_params"):
            return cls(deepcopy, (estimator,))
        defaults = cls(type(estimator)).defaults
        changed = {
            name: value
            for name, value in estimator.get_params(deep=False).items()
            if name not in defaults or repr(value) != repr(defaults[name])
        }
        return cls(type(estimator), parameters=changed)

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
