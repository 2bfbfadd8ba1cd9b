"""Imported by the server that forks the experiments, so that they start with all this done."""

import gc
from importlib import import_module

import numba

for module in ("pyarrow.parquet", "sklearn.ensemble", "sklearn.neural_network"):
    import_module(module)

numba.njit(lambda: None)()  # numba sets itself up at its first call.
gc.freeze()  # or each child's collector would visit, and so copy, all of the above
