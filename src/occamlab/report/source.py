"""A recipe as Python source."""

import inspect
import math
import sys
from collections import defaultdict
from typing import Any

import numpy as np

from occamlab.evaluation.specs import Recipe
from occamlab.reading.options import ReadOptions

LINE_LENGTH = 88
INDENT = "    "


def model_source(recipe: Recipe, path: str | None, options: ReadOptions | None) -> str:
    """A program that builds the model and fits it: on X and y, or on a file with its options."""
    program = Program()
    try:
        expression = program.expression(recipe)
        lines = [*program.imports(), "", f"model = {expression}"]
    except UnprintableError:
        lines = ["import joblib", "from sklearn.base import clone", ""]
        lines.append("# A part of this model cannot be written as an import.")
        lines.append('model = clone(joblib.load("model.joblib"))')
    call = Recipe(ReadOptions, (path,), vars(options)) if path and options else None
    fit = f"fit_file({', '.join(program.arguments(call))})" if call else "fit(X, y)"
    return "\n".join([*lines, f"model.{fit}", ""])


class UnprintableError(ValueError):
    """A value that no line of Python can spell."""


class Program:
    """Collects the imports that its expressions need."""

    def __init__(self) -> None:
        self._modules: dict[str, str] = {}

    def imports(self) -> list[str]:
        names = defaultdict(list)
        for name, module in sorted(self._modules.items()):
            names[module].append(name)
        return [f"from {module} import {', '.join(names[module])}" for module in sorted(names)]

    def expression(self, value: Any, depth: int = 0) -> str:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return f'float("{value}")'
        if value is None or type(value) in (bool, int, float, str, bytes, range, slice):
            return repr(value)
        if isinstance(value, Recipe):
            opening = f"{self._name(value.constructor)}("
            return _wrapped(opening, self.arguments(value, depth), ")", depth)
        if inspect.isclass(value) or inspect.isroutine(value) or isinstance(value, np.ufunc):
            return self._name(value)
        if isinstance(value, np.ndarray):
            return self.expression(Recipe(np.array, (value.tolist(),)), depth)
        if isinstance(value, dict):
            pairs = (
                f"{self.expression(key)}: {self.expression(item, depth + 1)}"
                for key, item in value.items()
            )
            return _wrapped("{", list(pairs), "}", depth)
        if type(value) in (list, tuple):
            items = [self.expression(item, depth + 1) for item in value]
            if isinstance(value, list):
                return _wrapped("[", items, "]", depth)
            return f"({items[0]},)" if len(items) == 1 else _wrapped("(", items, ")", depth)
        if hasattr(value, "get_params"):
            return self.expression(Recipe.of(value), depth)
        raise UnprintableError(repr(value))

    def arguments(self, recipe: Recipe, depth: int = 0) -> list[str]:
        """Those of its call that are not the defaults."""
        defaults = recipe.defaults
        return [self.expression(value, depth + 1) for value in recipe.arguments] + [
            f"{name}={self.expression(value, depth + 1)}"
            for name, value in recipe.parameters.items()
            if name not in defaults or repr(value) != repr(defaults[name])
        ]

    def _name(self, thing: Any) -> str:
        """Import it from the shortest path that offers it."""
        name, parts = thing.__name__, (getattr(thing, "__module__", None) or "numpy").split(".")
        paths = (".".join(parts[:end]) for end in range(1, len(parts) + 1))
        module = next((one for one in paths if getattr(sys.modules.get(one), name, 0) is thing), "")
        if module in ("", "__main__") or self._modules.setdefault(name, module) != module:
            raise UnprintableError(name)
        return str(name)


def _wrapped(opening: str, items: list[str], closing: str, depth: int) -> str:
    line = f"{opening}{', '.join(items)}{closing}"
    if "\n" not in line and len(line) + len(INDENT) * (depth + 2) <= LINE_LENGTH:
        return line
    inner = "".join(f"{INDENT * (depth + 1)}{item},\n" for item in items)
    return f"{opening}\n{inner}{INDENT * depth}{closing}"
