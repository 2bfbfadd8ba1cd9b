"""Instance reduction and minimum-description-length classifiers, in scikit-learn's style."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Names are imported at first use, so that jobs which only read data do not pay for numba and
# scikit-learn. Each stands here twice: for type checkers and editors, and in `_MODULES`.
if TYPE_CHECKING:
    from occamlab.comparison.call import compare as compare
    from occamlab.comparison.result import Comparison as Comparison
    from occamlab.gmdl import GMDLClassifier as GMDLClassifier
    from occamlab.gmdl import RefinedGMDLClassifier as RefinedGMDLClassifier
    from occamlab.reading import read_table as read_table
    from occamlab.reduction import CNN as CNN
    from occamlab.reduction import DEL as DEL
    from occamlab.reduction import DROP1 as DROP1
    from occamlab.reduction import DROP2 as DROP2
    from occamlab.reduction import DROP3 as DROP3
    from occamlab.reduction import DROP4 as DROP4
    from occamlab.reduction import DROP5 as DROP5
    from occamlab.reduction import ENN as ENN
    from occamlab.reduction import FCNN as FCNN
    from occamlab.reduction import HMNEI as HMNEI
    from occamlab.reduction import IB2 as IB2
    from occamlab.reduction import IB3 as IB3
    from occamlab.reduction import ICF as ICF
    from occamlab.reduction import RENN as RENN
    from occamlab.reduction import RMHC as RMHC
    from occamlab.reduction import RNN as RNN
    from occamlab.reduction import SSMA as SSMA
    from occamlab.reduction import AllKNN as AllKNN
    from occamlab.reduction import LSBo as LSBo
    from occamlab.reduction import LSSm as LSSm
    from occamlab.reduction import MDLReducer as MDLReducer
    from occamlab.reduction import RandomSubset as RandomSubset
    from occamlab.reduction import ReducedKNNClassifier as ReducedKNNClassifier
    from occamlab.tabular import TableClassifier as TableClassifier

    __all__: list[str]
    __version__: str

_REDUCERS = (
    *("CNN", "RNN", "IB2", "IB3", "ENN", "RENN", "AllKNN", "DEL"),
    *("DROP1", "DROP2", "DROP3", "DROP4", "DROP5", "MDLReducer"),
    *("RandomSubset", "ICF", "LSSm", "LSBo", "FCNN", "HMNEI", "RMHC", "SSMA"),
)
_MODULES = {
    "reading": ("read_table",),
    "comparison.call": ("compare",),
    "comparison.result": ("Comparison",),
    "tabular": ("TableClassifier",),
    "gmdl": ("GMDLClassifier", "RefinedGMDLClassifier"),
    "reduction": (*_REDUCERS, "ReducedKNNClassifier"),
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
