"""A way to force each search strategy on, and tables that are hard on float32 bounds."""

import numpy as np
import pytest

from occamlab.neighbors import projection, queries, scan
from occamlab.reduction import shrinking

STRATEGIES = ("walk", "scan", "scan with short lists", "principal axes", "principal axes and scan")
each_strategy = pytest.mark.parametrize("strategy", STRATEGIES)


def force(strategy, monkeypatch):
    for module in (queries, shrinking):
        monkeypatch.setattr(module, "scan_is_quicker", lambda *_: "scan" in strategy)
    monkeypatch.setattr(scan, "MOST_GROUPS_PER_BLOCK", 2)
    if "short lists" in strategy:
        monkeypatch.setattr(scan, "SPARE_CANDIDATES", 1)
    if "principal" in strategy:
        monkeypatch.setattr(projection, "FEWEST_ROWS", 1)
        monkeypatch.setattr(projection, "FEWEST_AXES", 2)
        monkeypatch.setattr(projection, "AXES_PER_PRINCIPAL_AXIS", 2)
        monkeypatch.setattr(projection, "LEAST_SHARE", 0)


def _labelled(generator, X, nominal=()):
    """Noisy classes that follow the first column, and some duplicates that disagree."""
    y = np.argsort(np.argsort(X[:, 0])) * 3 // len(X)
    y[::9] = generator.integers(3, size=len(y[::9]))
    X[::11] = X[generator.integers(len(X), size=len(X[::11]))]
    return X, y, list(nominal)


def _correlated(generator, n):
    X = generator.normal(size=(n, 3)) @ generator.normal(size=(3, 21))
    return _labelled(generator, X + generator.normal(size=X.shape) * 1e-4)


def _ties(generator, n):
    return _labelled(generator, (generator.random((n, 19)) < 0.15) * 1.0)


def _huge_offsets(generator, n):
    offsets = 1e12 + 1e7 * generator.integers(2, size=(n, 1)) * np.arange(17)
    return _labelled(generator, offsets + generator.normal(size=(n, 17)))


def _heavy_tails(generator, n):
    return _labelled(generator, generator.standard_cauchy((n, 18)) ** 3)


def _missing(generator, n):
    X = generator.standard_t(2, size=(n, 17))
    X[:, 5:][generator.random((n, 12)) < 0.3] = np.nan
    return _labelled(generator, X)


def _nominal(generator, n):
    return _labelled(generator, generator.integers(4, size=(n, 9)) * 1.0, range(9))


def _mixed(generator, n):
    X = np.round(generator.normal(size=(n, 12)) * 2)
    X[:, 2:8][generator.random((n, 6)) < 0.1] = np.nan
    return _labelled(generator, X, [1, 3, 4, 9])


def _sentinels(generator, n):
    X = generator.normal(size=(n, 50))
    X[generator.random(X.shape) < 0.002] = 9.97e36
    return _labelled(generator, X)


def _many_classes(generator, n):
    X = generator.integers([2, 3, 7, 20, 90, 9], size=(n, 6)) * 1.0
    X[:, 2:4][generator.random((n, 2)) < 0.1] = np.nan
    return X, generator.integers(12, size=n), [0, 1, 2, 3, 4]


SHAPES = {
    make.__name__[1:]: make
    for make in (
        _correlated,
        _ties,
        _huge_offsets,
        _heavy_tails,
        _missing,
        _nominal,
        _mixed,
        _sentinels,
        _many_classes,
    )
}
