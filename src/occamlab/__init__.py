"""Instance reduction and minimum-description-length classifiers, in scikit-learn's style."""

from importlib import import_module
from typing import Any

_SUBPACKAGES = {
    "reduction": (
        *("CNN", "RNN", "IB2", "IB3", "ENN", "RENN", "AllKNN", "DEL"),
        *("DROP1", "DROP2", "DROP3", "DROP4", "DROP5", "ReducedKNNClassifier"),
    ),
    "gmdl": ("GMDLClassifier", "RefinedGMDLClassifier"),
}
__all__ = [name for names in _SUBPACKAGES.values() for name in names]


def __getattr__(name: str) -> Any:
    # Lazy, so that jobs which only read data do not pay for numba and scikit-learn.
    for subpackage, names in _SUBPACKAGES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{subpackage}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
