"""MDLReducer: keep the rows that describe the labels most briefly.

Each round of its search makes the best moves within a *pool*: the subset's members and some
candidates. Each training row lists its nearest friends (rows of its class) and enemies in the
pool, so pricing a move needs no new distance and visits only the rows that list the candidate.
What each member's removal would cost is kept up to date, and so one visit prices a candidate's
swaps with all members, as in FasterPAM.

Costs are counted in exceptions: a label that is certainly wrong costs 1.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from occamlab.inputs.parameters import class_weights
from occamlab.neighbors.queries import leave_one_out, nearest_friends, nearest_rows
from occamlab.neighbors.uniques import NONE
from occamlab.reduction.base import Reducer, Subset, rows_for, stratified_draw
from occamlab.runtime.compilation import inline, no_alloc

FRIENDS, ENEMIES = 0, 1

# The costs. The manual gives the formulas, and the tables that these were chosen on.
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
#: A move must save more than rounding errors can add up to.
LEAST_SAVING = 1e-6
#: After so many candidates, the members that are cheapest to remove are looked up anew.
CANDIDATES_PER_PIECE = 256


@dataclass(repr=False, eq=False)
class _SizeFirst:
    """Parameters are ordered from the last base class on, so this puts ``size`` first."""

    size: float | None = None


@dataclass(repr=False, eq=False)
class MDLReducer(Reducer, _SizeFirst):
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
        row: a smaller share is raised to that, and a smaller number is an error. None keeps as
        many rows as pay for themselves.
    n_neighbors : int, default=1
        The number of neighbours that vote. One needs the fewest rows. With three or more, every
        class keeps enough rows for a majority, if the size allows.
    class_weight : "balanced", dict or None, default=None
        How much each label counts. "balanced" makes all classes count the same, which protects
        the rare ones; a dict gives the weights by class. With weights, every class keeps a row.
    """

    n_neighbors: int = 1
    class_weight: Any = None

    def _reduce(self, subset: Subset) -> None:
        labels, majority = subset.index.rows.label, (subset.k + 1) // 2
        n_rows, is_free = len(labels), self.size is None
        weight = class_weights(self.class_weight, subset.classes, np.bincount(labels))[labels]
        weight = weight / weight.mean()
        if is_free:
            size = max(int(FIRST_SHARE * n_rows), majority * len(subset.classes))
            n_rounds = MOST_ROUNDS
        else:
            size = rows_for(self.size, labels)
            if size == n_rows:
                return
            rounds_per_sweep = math.ceil((n_rows - size) / _n_candidates(size))
            n_rounds = min(MOST_ROUNDS, MOST_SWEEPS * rounds_per_sweep)
        # A class with too few rows for a majority gains nothing from one more, so it never returns.
        may_drop_classes = is_free and self.class_weight is None and majority == 1
        sharpness_per_bit = SHARPNESS_PER_BIT if is_free else SHARPNESS_PER_BIT_AT_A_SIZE
        members = stratified_draw(labels, size, subset.generator, first=majority)
        queue = subset.generator.permutation(n_rows)
        to_friends = _distances_to_friends(subset, majority)
        error_of_all = error = _error(subset, to_friends, queue, weight) if is_free else 0.0
        for _ in subset.executor.steps("searching", n_rounds):
            queue = queue[np.isin(queue, members, invert=True)]
            candidates, waiting = np.split(queue, [_n_candidates(len(members))])
            rows = np.concatenate([members, candidates])
            queue = np.concatenate([waiting, rows])
            bits_per_row = math.log2(max(n_rows / len(members), 2))
            costs = Costs(
                sharpness=round(sharpness_per_bit * bits_per_row),
                price=_price(bits_per_row, error, error_of_all) if is_free else math.inf,
                weight=weight,
                fewest_of_a_class=0 if may_drop_classes else majority,
            )
            pool = _pool(subset, members, candidates, to_friends[:, 0], majority)
            state = _improve(pool, costs, len(members), majority)
            members = rows[state.is_kept]
            error = _share_wrong(state.nearest_distance[:, :, majority - 1], weight)
        subset.keep_rows(members)


class Candidates(NamedTuple):
    """The pool. Its rows are numbered from 0, members first. Lists go by row, side and place."""

    label: np.ndarray
    listed: np.ndarray
    distance: np.ndarray
    #: By row and side: the distance assumed where too few of the listed rows are kept.
    fallback: np.ndarray


class Costs(NamedTuple):
    #: How fast a label's probability falls with the ratio of its two distances.
    sharpness: int
    #: What a kept row costs. Infinite, if the size is fixed.
    price: float
    #: How many times each row's label counts.
    weight: np.ndarray
    #: No removal takes a class below this many rows.
    fewest_of_a_class: int


class MDLState(NamedTuple):
    pool: Candidates
    costs: Costs
    #: The inverse lists. Pool row p has the entries from start[p] up to start[p + 1], and each
    #: names a list that holds it (2 * row + side) and its distance there.
    start: np.ndarray
    entry_list: np.ndarray
    entry_distance: np.ndarray
    is_kept: np.ndarray
    kept_of_class: np.ndarray
    #: By row and side: the nearest kept rows. The last but one decides, and the last stands by.
    nearest: np.ndarray
    nearest_distance: np.ndarray
    #: By row: its label's cost. By row and side: the change, should the one that stands by decide.
    cost: np.ndarray
    cost_on_loss: np.ndarray
    #: By pool row: the sum of those changes that its removal would bring.
    removal_cost: np.ndarray
    #: Scratch: what the present candidate changes in those sums, and where.
    correction: np.ndarray
    corrected: np.ndarray
    is_corrected: np.ndarray


def _price(bits_per_row: float, error: float, error_of_all: float) -> float:
    """What a kept row costs, in exceptions. It falls while the subset does worse than all rows."""
    bits_per_exception = math.log2(2 / (error_of_all + LEAST_ERROR))
    correction = math.exp(FEEDBACK * (error_of_all - error))
    return PRICE_PER_BIT * bits_per_row / bits_per_exception * correction


def _n_candidates(n_members: int) -> int:
    return max(CANDIDATES_PER_MEMBER * n_members, FEWEST_CANDIDATES)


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
    return _share_wrong(np.c_[to_friends[rows, -1], found.distances[:, -1]], weight[rows])


def _share_wrong(distances: np.ndarray, weight: np.ndarray) -> float:
    """Given each row's distance to either side. A tie counts half."""
    friend, enemy = distances.T
    return float(np.average((friend > enemy) + 0.5 * (friend == enemy), weights=weight))


def _pool(
    subset: Subset,
    members: np.ndarray,
    candidates: np.ndarray,
    to_friend: np.ndarray,
    majority: int,
) -> Candidates:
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
    return Candidates(index.rows.label[rows], listed, distance, fallback)


def _improve(pool: Candidates, costs: Costs, n_members: int, majority: int) -> MDLState:
    """Offer each candidate once. Unless the size is fixed, remove what does not pay."""
    state = _new_state(pool, costs, n_members, majority)
    candidates = np.arange(n_members, len(pool.label))
    is_fixed = math.isinf(costs.price)
    if not is_fixed:
        _remove_costly(state, _cheapest(state, len(pool.label)))
    for start in range(0, len(candidates), CANDIDATES_PER_PIECE):
        spare = _cheapest(state, CANDIDATES_PER_PIECE) if is_fixed else candidates[:0]
        _offer(state, candidates[start : start + CANDIDATES_PER_PIECE], spare)
    if not is_fixed:
        _remove_costly(state, _cheapest(state, len(pool.label)))
    return state


def _cheapest(state: MDLState, count: int) -> np.ndarray:
    """The members whose removal costs least, in that order."""
    members = np.flatnonzero(state.is_kept)
    costs = state.removal_cost[members]
    if len(members) > count:
        is_cheap = costs <= np.partition(costs, count)[count]
        members, costs = members[is_cheap], costs[is_cheap]
    return members[np.argsort(costs, kind="stable")[:count]]


def _new_state(pool: Candidates, costs: Costs, n_members: int, majority: int) -> MDLState:
    """A row's distance to either side is that to its ``majority``-th nearest kept row there."""
    n_rows, n_pool = len(pool.listed), len(pool.label)
    start = np.bincount(pool.listed.ravel() + 1, minlength=n_pool + 1)
    start[0] = 0
    start = start.cumsum()
    state = MDLState(
        pool,
        costs,
        start,
        entry_list=np.empty(start[-1], np.int64),
        entry_distance=np.empty(start[-1]),
        is_kept=np.arange(n_pool) < n_members,
        kept_of_class=np.bincount(pool.label[:n_members], minlength=pool.label.max() + 1),
        nearest=np.full((n_rows, 2, majority + 1), NONE),
        nearest_distance=np.empty((n_rows, 2, majority + 1)),
        cost=np.zeros(n_rows),
        cost_on_loss=np.zeros((n_rows, 2)),
        removal_cost=np.zeros(n_pool),
        correction=np.zeros(n_pool),
        corrected=np.empty(n_pool, np.int64),
        is_corrected=np.zeros(n_pool, bool),
    )
    _fill(state, start.copy())
    return state


@no_alloc
def _fill(state: MDLState, next_entry: np.ndarray) -> None:
    for row in range(len(state.cost)):
        for side in range(2):
            for place, listed in enumerate(state.pool.listed[row, side]):
                if listed != NONE:
                    entry = next_entry[listed]
                    state.entry_list[entry] = 2 * row + side
                    state.entry_distance[entry] = state.pool.distance[row, side, place]
                    next_entry[listed] += 1
        _refresh(state, row)


@no_alloc
def _remove_costly(state: MDLState, members: np.ndarray) -> None:
    """Remove, in this order, the members that save less than they cost."""
    n_kept = len(members)
    for member in members:
        is_costly = state.removal_cost[member] < state.costs.price
        if is_costly and n_kept > 1 and _is_dispensable(state, member):
            _toggle(state, member)
            n_kept -= 1


@inline
def _is_dispensable(state: MDLState, member: int) -> bool:
    return state.kept_of_class[state.pool.label[member]] > state.costs.fewest_of_a_class


@no_alloc
def _offer(state: MDLState, candidates: np.ndarray, spare: np.ndarray) -> None:
    """Add each candidate, or swap it for a member, if that shortens the description.

    It may replace any member that shares a training row with it, or one of ``spare``.
    """
    label = state.pool.label
    for candidate in candidates:
        change, n_corrected = _price_addition(state, candidate)
        for member in spare:
            n_corrected = _correct(state, member, 0.0, n_corrected)
        least, leaving = state.costs.price, NONE
        for member in state.corrected[:n_corrected]:
            cost = state.removal_cost[member] + state.correction[member]
            state.correction[member], state.is_corrected[member] = 0.0, False
            may_leave = _is_dispensable(state, member) or label[member] == label[candidate]
            if cost < least and state.is_kept[member] and may_leave:
                least, leaving = cost, member
        if change + least < -LEAST_SAVING:
            _toggle(state, candidate)
            if leaving != NONE:
                _toggle(state, leaving)


@inline
def _price_addition(state: MDLState, candidate: int) -> tuple[float, int]:
    """The change in the labels' cost, and the number of members whose removal it corrects."""
    change, n_corrected, decides = 0.0, 0, state.nearest.shape[2] - 2
    for entry in range(state.start[candidate], state.start[candidate + 1]):
        row, side = state.entry_list[entry] // 2, state.entry_list[entry] % 2
        new, near = state.entry_distance[entry], state.nearest_distance[row]
        if new >= near[side, decides + 1]:
            continue
        before = near[side, decides - 1] if decides else 0.0
        here, there = max(before, min(new, near[side, decides])), near[1 - side, decides]
        cost = _cost(state.costs, row, side, here, there)
        change += cost - state.cost[row]
        without_there = _cost(state.costs, row, side, here, near[1 - side, decides + 1])
        for place in range(decides + 1):
            moved_up = max(new, before if place == decides else near[side, decides])
            without_here = (
                cost if moved_up == here else _cost(state.costs, row, side, moved_up, there)
            )
            for lost, without in ((side, without_here), (1 - side, without_there)):
                amount = without - cost - state.cost_on_loss[row, lost]
                n_corrected = _correct(state, state.nearest[row, lost, place], amount, n_corrected)
    return change, n_corrected


@inline
def _correct(state: MDLState, member: int, amount: float, n_corrected: int) -> int:
    if member == NONE:
        return n_corrected
    state.correction[member] += amount
    if state.is_corrected[member]:
        return n_corrected
    state.is_corrected[member], state.corrected[n_corrected] = True, member
    return n_corrected + 1


@no_alloc
def _toggle(state: MDLState, pool_row: int) -> None:
    state.is_kept[pool_row] = not state.is_kept[pool_row]
    state.kept_of_class[state.pool.label[pool_row]] += 1 if state.is_kept[pool_row] else -1
    for entry in range(state.start[pool_row], state.start[pool_row + 1]):
        row, side = state.entry_list[entry] // 2, state.entry_list[entry] % 2
        if state.entry_distance[entry] <= state.nearest_distance[row, side, -1]:
            _refresh(state, row)


@inline
def _refresh(state: MDLState, row: int) -> None:
    """Find a row's nearest kept rows anew, with its cost and its part in the costs of removals."""
    pool, nearest, near = state.pool, state.nearest[row], state.nearest_distance[row]
    last = nearest.shape[1] - 1
    _add_removal_costs(state, row, -1.0)
    for side in range(2):
        nearest[side], near[side] = NONE, pool.fallback[row, side]
        for slot, listed in enumerate(pool.listed[row, side]):
            distance = pool.distance[row, side, slot]
            if distance < near[side, last] and state.is_kept[listed]:
                place = last
                while place > 0 and distance < near[side, place - 1]:
                    nearest[side, place] = nearest[side, place - 1]
                    near[side, place] = near[side, place - 1]
                    place -= 1
                nearest[side, place], near[side, place] = listed, distance
    state.cost[row] = _cost(state.costs, row, FRIENDS, near[0, last - 1], near[1, last - 1])
    for side in range(2):
        without = _cost(state.costs, row, side, near[side, last], near[1 - side, last - 1])
        state.cost_on_loss[row, side] = without - state.cost[row]
    _add_removal_costs(state, row, 1.0)


@inline
def _add_removal_costs(state: MDLState, row: int, sign: float) -> None:
    for side in range(2):
        for place in range(state.nearest.shape[2] - 1):
            member = state.nearest[row, side, place]
            if member != NONE:
                state.removal_cost[member] += sign * state.cost_on_loss[row, side]


@inline
def _cost(costs: Costs, row: int, side: int, here: float, there: float) -> float:
    """What a row's label costs, given its distances to one side and to the other."""
    friend, enemy = (here, there) if side == FRIENDS else (there, here)
    odds = 1.0 if friend == enemy else (enemy / friend) ** costs.sharpness
    return costs.weight[row] / (1 + odds)
