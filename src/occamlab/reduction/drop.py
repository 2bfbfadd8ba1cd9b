"""DROP1 to DROP5 (Wilson and Martinez 2000): remove the members that others can do without."""

from typing import NamedTuple

import numpy as np

from occamlab.neighbors.compiled import kernel
from occamlab.reduction.associates import Shrinking, effect_of_removal, remove
from occamlab.reduction.base import Reducer
from occamlab.reduction.editing import edit
from occamlab.reduction.lists import is_misclassified
from occamlab.reduction.passes import Passes
from occamlab.reduction.subset import Subset


class Rule(NamedTuple):
    #: Whether associates still count after their own removal.
    counts_outsiders: bool = True
    #: Whether a member stays if its leave-one-out vote is right.
    only_misclassified: bool = False


class DROP1(Reducer):
    """Decremental reduction optimisation procedure 1 (Wilson and Martinez 2000).

    Visits the rows in order. Removes one if at least as many of its *associates*, the kept rows
    that have it among their nearest, are classified correctly without it as with it.
    """

    def _reduce(self, subset: Subset) -> None:
        Passes(subset).once(_drop, subset.in_order(), Rule(counts_outsiders=False))


class DROP2(Reducer):
    """Decremental reduction optimisation procedure 2 (Wilson and Martinez 2000).

    As DROP1, but removed rows go on counting as associates, and the rows farthest from another
    class are visited first.
    """

    def _reduce(self, subset: Subset) -> None:
        Passes(subset).once(_drop, subset.far_first(), Rule())


class DROP3(Reducer):
    """Decremental reduction optimisation procedure 3 (Wilson and Martinez 2000).

    ENN, then DROP2's pass over the survivors.
    """

    def _reduce(self, subset: Subset) -> None:
        passes = Passes(subset)
        edit(subset, passes.lists, [subset.k])
        passes.once(_drop, subset.far_first(), Rule())


class DROP4(Reducer):
    """Decremental reduction optimisation procedure 4 (Wilson and Martinez 2000).

    As DROP3, with a more careful filter: a misclassified row goes only if its associates can do
    without it.
    """

    def _reduce(self, subset: Subset) -> None:
        passes = Passes(subset)
        passes.once(_drop, subset.in_order(), Rule(only_misclassified=True))
        passes.once(_drop, subset.far_first(), Rule())


class DROP5(Reducer):
    """Decremental reduction optimisation procedure 5 (Wilson and Martinez 2000).

    A pass that starts with the rows nearest to another class, then passes in the opposite order
    until one removes nothing.
    """

    def _reduce(self, subset: Subset) -> None:
        passes, far_first = Passes(subset), subset.far_first()
        passes.once(_drop, far_first[::-1].copy(), Rule())
        passes.until_stable(_drop, far_first, Rule())


@kernel
def _drop(state: Shrinking, candidates: np.ndarray, rule: Rule) -> None:
    for member in candidates:
        if rule.only_misclassified and not is_misclassified(
            state.index, state.lists, state.scratch, member
        ):
            continue
        effect = effect_of_removal(state, member)
        if effect.on_members + (effect.on_outsiders if rule.counts_outsiders else 0) >= 0:
            remove(state, member)
