"""MDLReducer: keep the rows that describe the labels most briefly."""

import math
from typing import Any

import numpy as np

from occamlab.inputs.parameters import class_weights
from occamlab.neighbors.selection import leave_one_out, nearest_friends, nearest_rows
from occamlab.neighbors.uniques import NONE
from occamlab.reduction.base import Reducer
from occamlab.reduction.mdl_search import ENEMIES, FRIENDS, Code, Pool, improve, share_wrong
from occamlab.reduction.sizes import rows_for, stratified_draw
from occamlab.reduction.subset import Subset

# The code. docs/mdl-reducer.md gives the formulas, and the tables that these were chosen on.
SHARPNESS_PER_BIT = 3.5
#: With a given size no price keeps spare rows from fitting noise, so the code is softer.
SHARPNESS_PER_BIT_AT_A_SIZE = 2.5
PRICE_PER_BIT = 0.51
LEAST_ERROR = 0.02
FEEDBACK = 6

# The search.
FIRST_SHARE = 0.03
CANDIDATES_PER_MEMBER = 3
FEWEST_CANDIDATES = 32
MOST_ROUNDS = 20
#: A search for a given size ends sooner, once it has offered each row this many times.
MOST_SWEEPS = 2
#: A row lists this many members and candidates of each side for each that a majority needs.
LISTED_MEMBERS, LISTED_CANDIDATES = 3, 8
#: The error of the whole training set is measured on this many rows.
SAMPLE_FOR_ERROR = 5000


class MDLReducer(Reducer):
    """Keep the rows that describe the labels most briefly (minimum description length).

    The description names the kept rows, and then the *exceptions*: the rows whose labels those
    get wrong. A row counts as an exception by degrees, from the ratio of its distances to the
    nearest kept row of its own class and of another, so a wide margin is rewarded. A local search
    adds, swaps and removes rows while that shortens the description. Memory is linear.

    References
    ----------
    J. Rissanen, "Modeling by shortest data description", Automatica 14, 1978.

    E. Schubert and P. J. Rousseeuw, "Fast and eager k-medoids clustering", Information Systems
    101, 2021.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import MDLReducer
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = MDLReducer().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 6)
    """

    _parameters_doc = """
    size : int, float or None, default=None
        The number of rows to keep, or their share, which is rounded down. Every class keeps a
        row, and a size too small for that is an error. None keeps as many rows as pay for
        themselves.
    n_neighbors : int, default=1
        The number of neighbours that vote. One needs the fewest rows. With three or more, every
        class keeps enough rows for a majority, if the size allows.
    class_weight : "balanced", dict or None, default=None
        How much each label counts. "balanced" makes all classes count the same, which protects
        the rare ones; a dict gives the weights by class. With weights, every class keeps a row.
    """

    _share_grows_to_fit = False

    def __init__(
        self,
        size: float | None = None,
        n_neighbors: int = 1,
        class_weight: Any = None,
        *,
        metric: str = "hvdm",
        categorical_features: Any = "from_dtype",
        scale: bool = False,
        shuffle: bool = True,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        super().__init__(
            n_neighbors=n_neighbors,
            metric=metric,
            categorical_features=categorical_features,
            scale=scale,
            shuffle=shuffle,
            random_state=random_state,
            n_jobs=n_jobs,
            verbose=verbose,
        )
        self.size = size
        self.class_weight = class_weight

    def _reduce(self, subset: Subset) -> None:
        labels, majority = subset.index.rows.label, (subset.k + 1) // 2
        n_rows, is_free = len(labels), self.size is None
        weight = _row_weights(self.class_weight, subset.classes, labels)
        if is_free:
            size = max(int(FIRST_SHARE * n_rows), majority * len(subset.classes))
        else:
            size = rows_for(self.size, labels, grows_to_fit=self._share_grows_to_fit)
            if size == n_rows:
                return
        # A class with too few rows for a majority gains nothing from one more, so it never returns.
        may_drop_classes = is_free and self.class_weight is None and majority == 1
        sharpness_per_bit = SHARPNESS_PER_BIT if is_free else SHARPNESS_PER_BIT_AT_A_SIZE
        members = stratified_draw(labels, size, subset.generator, first=majority)
        queue = subset.generator.permutation(n_rows)
        to_friends = _distances_to_friends(subset, majority)
        error_of_all = error = _error(subset, to_friends, queue, weight) if is_free else 0.0
        for _ in subset.executor.steps(
            "searching", MOST_ROUNDS if is_free else _rounds(size, n_rows)
        ):
            queue = queue[np.isin(queue, members, invert=True)]
            candidates, waiting = np.split(queue, [_n_candidates(len(members))])
            rows = np.concatenate([members, candidates])
            queue = np.concatenate([waiting, rows])
            bits_per_row = math.log2(max(n_rows / len(members), 2))
            code = Code(
                sharpness=round(sharpness_per_bit * bits_per_row),
                price=_price(bits_per_row, error, error_of_all) if is_free else math.inf,
                weight=weight,
                fewest_of_a_class=0 if may_drop_classes else majority,
            )
            pool = _pool(subset, members, candidates, to_friends[:, 0], majority)
            search = improve(pool, code, len(members), majority)
            members = rows[search.is_kept]
            error = share_wrong(search.nearest_distance[:, :, majority - 1], weight)
        subset.keep_rows(members)


def _price(bits_per_row: float, error: float, error_of_all: float) -> float:
    """What a kept row costs, in exceptions. It falls while the subset does worse than all rows."""
    bits_per_exception = math.log2(2 / (error_of_all + LEAST_ERROR))
    correction = math.exp(FEEDBACK * (error_of_all - error))
    return PRICE_PER_BIT * bits_per_row / bits_per_exception * correction


def _n_candidates(n_members: int) -> int:
    return max(CANDIDATES_PER_MEMBER * n_members, FEWEST_CANDIDATES)


def _rounds(size: int, n_rows: int) -> int:
    return min(MOST_ROUNDS, MOST_SWEEPS * math.ceil((n_rows - size) / _n_candidates(size)))


def _row_weights(class_weight: Any, classes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """They have a mean of 1."""
    weights = class_weights(class_weight, classes, np.bincount(labels))
    return weights[labels] / weights[labels].mean()


def _distances_to_friends(subset: Subset, count: int) -> np.ndarray:
    """From each row to the nearest other rows of its class."""
    rows = subset.in_order()
    found = nearest_friends(subset.index, rows, count + 1, subset.executor.quiet)
    return leave_one_out(found, rows).distances


def _error(
    subset: Subset, to_friends: np.ndarray, shuffled: np.ndarray, weight: np.ndarray
) -> float:
    """The leave-one-out error with all rows kept."""
    rows, majority = shuffled[:SAMPLE_FOR_ERROR], to_friends.shape[1]
    found = nearest_rows(
        subset.index, rows, shuffled, majority, subset.executor.quiet, enemies=True
    )
    return share_wrong(np.c_[to_friends[rows, -1], found.distances[:, -1]], weight[rows])


def _pool(
    subset: Subset,
    members: np.ndarray,
    candidates: np.ndarray,
    to_friend: np.ndarray,
    majority: int,
) -> Pool:
    """List each row's nearest members and candidates, of its own class and of the others."""
    index, executor, everyone = subset.index, subset.executor.quiet, subset.in_order()
    rows = np.concatenate([members, candidates])
    number = np.full(len(everyone) + 1, NONE)  # The last entry answers for NONE.
    number[rows] = np.arange(len(rows))
    n_members, n_candidates = LISTED_MEMBERS * majority, LISTED_CANDIDATES * majority
    listed = np.empty((len(everyone), 2, n_members + n_candidates), np.int32)
    distance = np.empty(listed.shape)
    for among, k, places in (
        (members, n_members, slice(n_members)),
        (candidates, n_candidates, slice(n_members, None)),
    ):
        friends = nearest_friends(index, among, k, executor)
        # A new row would not lie on a kept one, but as far from it as its nearest friend does.
        is_own = (friends.rows == everyone[:, None]) & np.isfinite(to_friend)[:, None]
        np.copyto(friends.distances, to_friend[:, None], where=is_own)
        enemies = nearest_rows(index, everyone, among, k, executor, enemies=True)
        for side, found in ((FRIENDS, friends), (ENEMIES, enemies)):
            listed[:, side, places], distance[:, side, places] = number[found.rows], found.distances
    # Of the members beyond a list, assume the worst: no friend, and enemies right at its end.
    fallback = np.c_[np.full(len(everyone), np.inf), distance[:, ENEMIES, n_members - 1]]
    return Pool(index.rows.label[rows], listed, distance, fallback)
