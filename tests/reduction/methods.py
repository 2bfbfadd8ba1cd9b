"""The reducers, for tests that go through them all."""

import pytest

from occamlab import reduction
from occamlab.reduction.base import Reducer
from tests.reduction.oracle import Oracle

REDUCERS = [
    kind
    for kind in vars(reduction).values()
    if isinstance(kind, type) and issubclass(kind, Reducer)
]
#: Those of Wilson and Martinez, and KeepAll.
CLASSICS = [kind for kind in REDUCERS if hasattr(Oracle, kind.__name__)]
each_reducer = pytest.mark.parametrize("kind", REDUCERS, ids=lambda kind: kind.__name__)
ignore_warnings = pytest.mark.filterwarnings("ignore::occamlab.reduction.ReductionWarning")


def kept(kind, X, y, **parameters):
    return kind(**parameters).fit(X, y).sample_indices_.tolist()
