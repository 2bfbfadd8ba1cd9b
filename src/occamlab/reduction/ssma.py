"""SSMA: an evolutionary search over subsets, each improved by dropping rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from occamlab.inputs.parameters import check_count
from occamlab.neighbors.queries import all_distances, vote
from occamlab.neighbors.uniques import NONE
from occamlab.reduction.base import Reducer, Subset
from occamlab.reduction.shrinking import add_link
from occamlab.runtime.compilation import inline, no_alloc
from occamlab.runtime.threads import Executor

#: Every pair of rows takes four bytes: 400 MB at this limit.
MOST_ROWS = 10_000
MUTATION_RATE = 0.001
#: The chance that a child no better than the worst member gets a local search.
SECOND_CHANCE = 1 / 16
#: The generations without a gain after which the local search's threshold moves.
PATIENCE = 10


@dataclass(kw_only=True, repr=False, eq=False)
class SSMA(Reducer):
    """Steady-state memetic algorithm (García, Cano and Herrera 2008).

    Evolves subsets towards the highest sum of the leave-one-out accuracy on the training set and
    the share of rows removed. A local search drops rows from promising children. It ranks every
    pair of rows, and so takes at most 10,000 rows.

    References
    ----------
    S. García, J. R. Cano and F. Herrera, "A memetic algorithm for evolutionary prototype
    selection: a scaling up approach", Pattern Recognition 41, 2008.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import SSMA
    >>> X, y = load_iris(return_X_y=True)
    >>> X_kept, y_kept = SSMA().fit_resample(X, y)
    >>> len(X), len(X_kept)
    (150, 6)
    """

    _parameters_doc = """
    population_size : int, default=30
        The number of subsets that evolve.
    n_evaluations : int, default=10000
        The budget. Classifying every training row once counts as one evaluation.
    n_neighbors : int, default=1
        The number of neighbours that vote.
    """

    population_size: int = 30
    n_evaluations: int = 10_000
    n_neighbors: int = 1

    def _reduce(self, subset: Subset) -> None:
        check_count("population_size", self.population_size, least=2)
        check_count("n_evaluations", self.n_evaluations)
        if len(subset) > MOST_ROWS:
            raise ValueError(
                f"SSMA takes at most {MOST_ROWS:,} rows, since it ranks every pair of them; X has "
                f"{len(subset):,}. Use MDLReducer, or give SSMA a sample."
            )
        evolution = Evolution(_new_state(subset), self.population_size, subset.generator)
        for spent in subset.executor.steps("evolving", self.n_evaluations):
            while evolution.rows_classified < (spent + 1) * len(subset):
                evolution.breed()
        subset.keep_only(evolution.subsets[evolution.fitness.argmax()])


class SSMAState(NamedTuple):
    """What it takes to classify the training rows by one subset at a time, leave-one-out."""

    labels: np.ndarray
    #: For each row, all rows from the nearest to the farthest, and then the row itself.
    ranked: np.ndarray
    #: The inverse: place[a, b] is where b stands in ranked[a].
    place: np.ndarray
    #: The subset's rows, at the front. Those that a local search has dropped stay listed.
    members: np.ndarray
    is_right: np.ndarray
    #: The associates of each member are a linked list. Row r owns the k links from r * k on.
    first_link: np.ndarray
    next_link: np.ndarray
    voters: np.ndarray


class Evolution:
    """Fitness is counted in rows: those classified correctly, less those kept."""

    def __init__(
        self, state: SSMAState, population_size: int, generator: np.random.Generator
    ) -> None:
        self.state, self.generator, self.n_rows = state, generator, len(state.labels)
        self.subsets = generator.random((population_size, self.n_rows)) < 0.5
        self.subsets[~self.subsets.any(axis=1)] = True
        self.n_right = np.array([_evaluate(state, kept) for kept in self.subsets])
        self.fitness = self.n_right - self.subsets.sum(axis=1)
        self.rows_classified = population_size * self.n_rows
        self.threshold = 0
        self.most_right, self.fewest_kept = self._best()
        self.accuracy_stalled = self.reduction_stalled = 0

    def breed(self) -> None:
        """One generation."""
        for child in self._children():
            worst = self.fitness.argmin()
            n_right = _evaluate(self.state, child)
            self.rows_classified += self.n_rows
            members = np.flatnonzero(child)
            if not len(members):
                continue
            is_promising = n_right - len(members) > self.fitness[worst]
            if is_promising or self.generator.random() < SECOND_CHANCE:
                self.generator.shuffle(members)
                gain, work = _drop_rows(self.state, child, members, self.threshold)
                n_right += gain
                self.rows_classified += work
            fitness = n_right - np.count_nonzero(child)
            if fitness > self.fitness[worst]:
                self.subsets[worst], self.n_right[worst] = child, n_right
                self.fitness[worst] = fitness
        self._adapt_threshold()

    def _children(self) -> Iterator[np.ndarray]:
        generator, fitness = self.generator, self.fitness
        rivals = generator.integers(len(fitness), size=(2, 2)).tolist()
        mother, father = (self.subsets[a if fitness[a] >= fitness[b] else b] for a, b in rivals)
        crossed = mother ^ father
        crossed[crossed] = generator.random(np.count_nonzero(crossed)) < 0.5
        for child in (mother ^ crossed, father ^ crossed):
            n_mutations = generator.binomial(self.n_rows, MUTATION_RATE)
            if n_mutations:
                child[generator.choice(self.n_rows, n_mutations, replace=False)] ^= True
            yield child

    def _best(self) -> tuple[int, int]:
        """The rows that the fittest subset gets right, and the rows that it keeps."""
        best = self.fitness.argmax()
        return self.n_right[best], self.n_right[best] - self.fitness[best]

    def _adapt_threshold(self) -> None:
        n_right, n_kept = self._best()
        self.accuracy_stalled = 0 if n_right > self.most_right else self.accuracy_stalled + 1
        self.reduction_stalled = 0 if n_kept < self.fewest_kept else self.reduction_stalled + 1
        self.most_right, self.fewest_kept = n_right, n_kept
        if self.accuracy_stalled == PATIENCE:
            self.threshold, self.accuracy_stalled = self.threshold + 1, 0
        if self.reduction_stalled == PATIENCE:
            self.threshold, self.reduction_stalled = self.threshold - 1, 0


def _new_state(subset: Subset) -> SSMAState:
    index, rows = subset.index, subset.in_order()
    ranked, place = np.empty((2, len(rows), len(rows)), np.uint16)

    def rank_rows(piece: slice) -> None:
        queries, values = rows[piece], index.uniques.values[index.rows.unique[piece]]
        distances = all_distances(index, values, index.rows.unique, Executor())
        distances[np.arange(len(queries)), queries] = np.nan  # It sorts last.
        order = rows[-1] - np.argsort(distances[:, ::-1], axis=1, kind="stable")
        ranked[piece] = order
        np.put_along_axis(place[piece], order, rows, axis=1)

    subset.executor.in_threads("ranking", len(rows), rank_rows)
    return SSMAState(
        index.rows.label,
        ranked,
        place,
        members=np.empty_like(rows),
        is_right=np.empty(len(rows), bool),
        first_link=np.empty_like(rows),
        next_link=np.empty(len(rows) * subset.k, np.int64),
        voters=np.empty(subset.k, np.int64),
    )


@no_alloc
def _evaluate(state: SSMAState, kept: np.ndarray) -> int:
    """Make ``kept`` the present subset, and count the rows that it classifies correctly."""
    n_listed = n_right = 0
    for row in range(len(kept)):
        state.first_link[row], state.members[n_listed] = NONE, row
        n_listed += kept[row]
    for row in range(len(kept)):
        voters = state.voters[: _find_voters(state, kept, n_listed, row)]
        state.is_right[row] = vote(state.labels, voters) == state.labels[row]
        n_right += state.is_right[row]
        for place, voter in enumerate(voters):
            add_link(state.first_link, state.next_link, voter, row * len(state.voters) + place)
    return n_right


@no_alloc
def _drop_rows(
    state: SSMAState, kept: np.ndarray, members: np.ndarray, threshold: int
) -> tuple[int, int]:
    """Try to drop each member of the present subset, in the given order.

    Return the gain in rows classified correctly, and the number of rows classified on the way.
    """
    k, n_kept = len(state.voters), len(members)
    total_gain = work = 0
    for member in members:
        if n_kept == 1:
            break
        kept[member], gain = False, 0
        link = state.first_link[member]
        while link != NONE:
            row = link // k
            voters = state.voters[: _find_voters(state, kept, len(members), row)]
            gain += (vote(state.labels, voters) == state.labels[row]) - state.is_right[row]
            link, work = state.next_link[link], work + 1
        if gain < threshold:
            kept[member] = True
            continue
        total_gain, n_kept = total_gain + gain, n_kept - 1
        link = state.first_link[member]
        while link != NONE:
            row, following = link // k, state.next_link[link]
            voters = state.voters[: _find_voters(state, kept, len(members), row)]
            state.is_right[row] = vote(state.labels, voters) == state.labels[row]
            if len(voters) == k:
                add_link(state.first_link, state.next_link, voters[-1], link)
            link = following
    return total_gain, work


@inline
def _find_voters(state: SSMAState, kept: np.ndarray, n_listed: int, row: int) -> int:
    """Put a row's nearest other members in ``state.voters``, and return how many there are.

    Among many members, the ranking soon meets them. Few are quicker to look up one by one.
    """
    voters, count, last = state.voters, 0, len(kept) - 1
    if n_listed * n_listed > len(kept):
        for other in state.ranked[row, :last]:
            if kept[other]:
                voters[count] = other
                count += 1
                if count == len(voters):
                    break
        return count
    previous = -1
    while count < len(voters):
        nearest = last
        for member in state.members[:n_listed]:
            place = int(state.place[row, member])
            nearest = min(nearest, place if kept[member] & (place > previous) else last)
        if nearest == last:
            break
        voters[count], previous = state.ranked[row, nearest], nearest
        count += 1
    return count
