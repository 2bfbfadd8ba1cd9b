"""Compiling the papers' methods once, before parallel jobs would each do it."""

import numpy as np

from occamlab.experiments.encoding import Arrays
from occamlab.experiments.incremental import run_incremental
from occamlab.experiments.methods import Method
from occamlab.experiments.reduction import run_reduction
from occamlab.planning.selection import Entry
from occamlab.planning.settings import IncrementalSettings, ReductionSettings


def rehearse(study: str, methods: list[Entry]) -> None:
    """Run each method on a few random rows, and discard the results."""
    X = np.random.default_rng(0).normal(size=(60, 3))
    data = Arrays(X, (X[:, 0] > 0).astype(np.int64), n_classes=2)
    for method in map(Method.from_entry, methods):
        if study == "reduction":
            settings = ReductionSettings(["adaptive", "hvdm"], 2, 1, "always", label_noise=0)
            for distance in settings.distances:
                list(run_reduction(data, method, settings, distance=distance, seed=0))
        else:
            stream = IncrementalSettings(leak_label=False, warm_up_scale="own")
            list(run_incremental(data, method, stream, scenario="immediate", scaling="raw", seed=0))
