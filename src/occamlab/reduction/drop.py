"""DROP1 to DROP5 and DEL (Wilson and Martinez 2000): remove members that others can do without."""

import math
from functools import partial

import numpy as np

from occamlab.reduction.base import Reducer, Subset
from occamlab.reduction.editing import edit
from occamlab.reduction.shrinking import (
    Passes,
    Shrinking,
    effect_of_removal,
    is_misclassified,
    remove,
)
from occamlab.runtime.compilation import inline, no_alloc

#: In DEL's code, a rise of fewer bits than this is rounding error.
TOLERANCE = 1e-9
#: A term that is this small beside the sum so far ends a series.
NEGLIGIBLE = 1e-17


class DROP1(Reducer):
    """Decremental reduction optimisation procedure 1 (Wilson and Martinez 2000).

    Visits the rows in order. Removes one if at least as many of its *associates*, the kept rows
    that have it among their nearest, are classified correctly without it as with it.

    References
    ----------
    D. R. Wilson and T. R. Martinez, "Reduction techniques for instance-based learning algorithms",
    Machine Learning 38, 2000.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import DROP1
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = DROP1().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 18)
    """

    def _reduce(self, subset: Subset) -> None:
        Passes(subset, counts_outsiders=False).once(_drop_any, subset.in_order())


class DROP2(Reducer):
    """Decremental reduction optimisation procedure 2 (Wilson and Martinez 2000).

    As DROP1, but removed rows go on counting as associates, and the rows farthest from another
    class are visited first.

    References
    ----------
    D. R. Wilson and T. R. Martinez, "Reduction techniques for instance-based learning algorithms",
    Machine Learning 38, 2000.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import DROP2
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = DROP2().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 24)
    """

    def _reduce(self, subset: Subset) -> None:
        passes = Passes(subset)
        passes.once(_drop_any, passes.far_first())


class DROP3(Reducer):
    """Decremental reduction optimisation procedure 3 (Wilson and Martinez 2000).

    ENN, then DROP2's pass over the survivors.

    References
    ----------
    D. R. Wilson and T. R. Martinez, "Reduction techniques for instance-based learning algorithms",
    Machine Learning 38, 2000.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import DROP3
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = DROP3().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 21)
    """

    def _reduce(self, subset: Subset) -> None:
        passes = Passes(subset)
        edit(subset, passes.lists, [subset.k])
        passes.once(_drop_any, passes.far_first())


class DROP4(Reducer):
    """Decremental reduction optimisation procedure 4 (Wilson and Martinez 2000).

    As DROP3, with a more careful filter: a misclassified row goes only if its associates can do
    without it.

    References
    ----------
    D. R. Wilson and T. R. Martinez, "Reduction techniques for instance-based learning algorithms",
    Machine Learning 38, 2000.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import DROP4
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = DROP4().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 21)
    """

    def _reduce(self, subset: Subset) -> None:
        passes = Passes(subset)
        passes.once(_drop_misclassified, subset.in_order())
        passes.once(_drop_any, passes.far_first())


class DROP5(Reducer):
    """Decremental reduction optimisation procedure 5 (Wilson and Martinez 2000).

    A pass that starts with the rows nearest to another class, then passes in the opposite order
    until one removes nothing.

    References
    ----------
    D. R. Wilson and T. R. Martinez, "Reduction techniques for instance-based learning algorithms",
    Machine Learning 38, 2000.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import DROP5
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = DROP5().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 15)
    """

    def _reduce(self, subset: Subset) -> None:
        passes = Passes(subset)
        far_first = passes.far_first()
        passes.once(_drop_any, far_first[::-1].copy())
        passes.until_stable(_drop_any, far_first)


class DEL(Reducer):
    """Decremental encoding length (Wilson and Martinez 2000).

    Removes a row if that does not lengthen the code for the kept rows and for the other rows
    that they misclassify: first the misclassified rows, in order, then all, those farthest from
    another class first, until a pass removes nothing.

    References
    ----------
    D. R. Wilson and T. R. Martinez, "Reduction techniques for instance-based learning algorithms",
    Machine Learning 38, 2000.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import DEL
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = DEL().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 24)
    """

    def _reduce(self, subset: Subset) -> None:
        passes = Passes(subset)
        shorten = partial(_shorten, n_classes=len(subset.classes), exceptions=np.zeros(1, np.int64))
        passes.once(partial(shorten, only_misclassified=True), subset.in_order())
        passes.until_stable(partial(shorten, only_misclassified=False), passes.far_first())


@no_alloc
def _drop(state: Shrinking, candidates: np.ndarray, only_misclassified: bool) -> None:
    for member in candidates:
        if only_misclassified and not is_misclassified(state, member):
            continue
        effect = effect_of_removal(state, member)
        if effect.on_members + effect.on_outsiders >= 0:
            remove(state, member)


_drop_any = partial(_drop, only_misclassified=False)
_drop_misclassified = partial(_drop, only_misclassified=True)


@no_alloc
def _shorten(
    state: Shrinking,
    candidates: np.ndarray,
    n_classes: int,
    exceptions: np.ndarray,
    only_misclassified: bool,
) -> None:
    """``exceptions`` holds one number: how many rows outside S are misclassified."""
    index = state.index
    n_rows = len(index.rows.unique)
    cost = _cost(n_rows, index.size[0], exceptions[0], n_classes)
    for member in candidates:
        misclassified = is_misclassified(state, member)
        if only_misclassified and not misclassified:
            continue
        effect = effect_of_removal(state, member)
        n_exceptions = exceptions[0] + misclassified - effect.on_outsiders
        new_cost = _cost(n_rows, index.size[0] - 1, n_exceptions, n_classes)
        if new_cost <= cost + TOLERANCE and remove(state, member):
            cost, exceptions[0] = new_cost, n_exceptions


@inline
def _cost(n_rows: int, n_members: int, n_exceptions: int, n_classes: int) -> float:
    """The bits that say which rows are kept and which are exceptions, and their classes."""
    return (
        _choice_bits(n_members, n_rows)
        + n_members * math.log2(n_classes)
        + _choice_bits(n_exceptions, n_rows - n_members)
        + n_exceptions * math.log2(max(n_classes - 1, 1))
    )


@no_alloc
def _choice_bits(most: int, among: int) -> float:
    """log* of the number of ways to choose up to ``most`` things."""
    if most >= among:
        term = float(among)
    elif 2 * most < among:
        term = _log2_lower_tail(most, among)
    else:
        term = among + math.log2(1 - math.exp2(_log2_lower_tail(among - most - 1, among) - among))
    total = 0.0
    while term > 0:
        total += term
        term = math.log2(term)
    return total


@inline
def _log2_lower_tail(most: int, among: int) -> float:
    """log₂ Σ binomial(among, j) for j ≤ most < among / 2, where the terms fall quickly."""
    total, term = 1.0, 1.0
    for j in range(most, 0, -1):
        term *= j / (among - j + 1)
        total += term
        if term < total * NEGLIGIBLE:
            break
    largest = math.lgamma(among + 1) - math.lgamma(among - most + 1) - math.lgamma(most + 1)
    return largest / math.log(2) + math.log2(total)
