"""Ways to choose the training rows that a nearest-neighbour classifier keeps."""

from occamlab.estimator import publish
from occamlab.reduction.base import KeepAll, ReductionWarning
from occamlab.reduction.classifier import ReducedKNNClassifier
from occamlab.reduction.condensing import CNN, FCNN, IB2, RNN
from occamlab.reduction.drop import DEL, DROP1, DROP2, DROP3, DROP4, DROP5
from occamlab.reduction.editing import ENN, HMNEI, RENN, AllKNN
from occamlab.reduction.ib3 import IB3
from occamlab.reduction.local_sets import ICF, LSBo, LSSm
from occamlab.reduction.mdl import MDLReducer
from occamlab.reduction.sampling import RMHC, RandomSubset
from occamlab.reduction.ssma import SSMA

# `occamlab` reads this list from the source, so keep it a literal, and the only assignment here.
__all__ = [
    "CNN",
    "DEL",
    "DROP1",
    "DROP2",
    "DROP3",
    "DROP4",
    "DROP5",
    "ENN",
    "FCNN",
    "HMNEI",
    "IB2",
    "IB3",
    "ICF",
    "RENN",
    "RMHC",
    "RNN",
    "SSMA",
    "AllKNN",
    "KeepAll",
    "LSBo",
    "LSSm",
    "MDLReducer",
    "RandomSubset",
    "ReducedKNNClassifier",
    "ReductionWarning",
]

publish(__name__)
