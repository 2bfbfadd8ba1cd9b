"""Compiles a package's estimators once, before parallel jobs would each do it."""

import warnings
from importlib import import_module

import numpy as np

COMPILED_PACKAGES = ("occamlab.reduction", "occamlab.gmdl")


def warm_up(package: str) -> None:
    """Run everything that the package exports on random rows."""
    X = np.random.default_rng(0).normal(size=(60, 3))
    y = (X[:, 0] > 0).astype(np.int64)
    module = import_module(package)
    exports = [getattr(module, name) for name in module.__all__]
    for model in (export() for export in exports if hasattr(export, "fit")):
        for setting in ({"metric": "adaptive"}, {"tau": 1}):
            if setting.keys() <= model.get_params().keys():
                model.set_params(**setting)  # These need more code than the defaults do.
        with warnings.catch_warnings(action="ignore"):
            model.fit(X, y)
        if hasattr(model, "predict"):
            model.predict(X)
