"""DROP1 to DROP5 (Wilson and Martinez 2000): remove the members that others can do without."""

from functools import partial

import numpy as np

from occamlab.neighbors.compiled import kernel
from occamlab.reduction.associates import Shrinking, effect_of_removal, remove
from occamlab.reduction.base import Reducer
from occamlab.reduction.editing import edit
from occamlab.reduction.lists import is_misclassified
from occamlab.reduction.passes import Passes
from occamlab.reduction.subset import Subset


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


@kernel
def _drop(state: Shrinking, candidates: np.ndarray, only_misclassified: bool) -> None:
    index, lists, scratch = state.index, state.lists, state.scratch
    for member in candidates:
        if only_misclassified and not is_misclassified(index, lists, scratch, member):
            continue
        effect = effect_of_removal(state, member)
        if effect.on_members + effect.on_outsiders >= 0:
            remove(state, member)


_drop_any = partial(_drop, only_misclassified=False)
_drop_misclassified = partial(_drop, only_misclassified=True)
