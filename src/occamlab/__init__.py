"""Instance reduction and minimum-description-length classifiers, in scikit-learn's style."""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

# Names are imported at first use, so that jobs which only read data do not pay for numba and
# scikit-learn. Type checkers and editors read these imports in place of `_MODULES`.
if TYPE_CHECKING:
    from occamlab.comparison.call import compare as compare
    from occamlab.comparison.result import Comparison as Comparison
    from occamlab.gmdl import GMDLClassifier as GMDLClassifier
    from occamlab.gmdl import RefinedGMDLClassifier as RefinedGMDLClassifier
    from occamlab.reading import read_table as read_table
    from occamlab.reduction import *  # noqa: F403
    from occamlab.tabular import TableClassifier as TableClassifier

    __all__: list[str]
    __version__: str


def _exports_of(package: str) -> list[str]:
    """A package's ``__all__``, read from its source: importing it would load numba."""
    source = Path(__file__).with_name(package).joinpath("__init__.py").read_bytes()
    (names,) = (node.value for node in ast.parse(source).body if isinstance(node, ast.Assign))
    return ast.literal_eval(names)


_MODULES = {
    "reading": ("read_table",),
    "comparison.call": ("compare",),
    "comparison.result": ("Comparison",),
    "tabular": ("TableClassifier",),
    "gmdl": ("GMDLClassifier", "RefinedGMDLClassifier"),
    "reduction": _exports_of("reduction"),
}

if not TYPE_CHECKING:  # A type checker would take any misspelt name for a lazy one.
    __all__ = [name for names in _MODULES.values() for name in names]

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
