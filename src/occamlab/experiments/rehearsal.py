"""Compiling the papers' methods once, before parallel jobs would each do it.

Each function runs a method on a few random rows, and imports only its own study.
"""

import numpy as np

from occamlab.experiments.encoding import Arrays
from occamlab.experiments.methods import Method
from occamlab.planning.settings import IncrementalSettings, ReductionSettings


def rehearse_reduction(method: Method) -> None:
    from occamlab.experiments.reduction import run_reduction

    settings = ReductionSettings(["adaptive", "hvdm"], 2, 1, "always", label_noise=0)
    for distance in settings.distances:
        list(run_reduction(_random_rows(), method, settings, distance=distance, seed=0))


def rehearse_gmdl(method: Method) -> None:
    from occamlab.experiments.incremental import run_incremental

    data, settings = _random_rows(), IncrementalSettings(leak_label=False, warm_up_scale="own")
    list(run_incremental(data, method, settings, scenario="immediate", scaling="raw", seed=0))


def _random_rows() -> Arrays:
    X = np.random.default_rng(0).normal(size=(60, 3))
    return Arrays(X, (X[:, 0] > 0).astype(np.int64), n_classes=2)
