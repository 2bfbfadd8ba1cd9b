"""Every public estimator, for tests that go through them all."""

import pytest

from occamlab import gmdl, neighbors, reduction

ESTIMATORS = [
    kind
    for package in (neighbors, reduction, gmdl)
    for name in package.__all__
    if hasattr(kind := getattr(package, name), "fit")
]
each_estimator = pytest.mark.parametrize("kind", ESTIMATORS, ids=lambda kind: kind.__name__)
