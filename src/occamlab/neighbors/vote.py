"""One vote a neighbour. Of tied classes, the one that owns the nearest neighbour wins."""

import numpy as np

from occamlab.neighbors.compiled import kernel, step
from occamlab.neighbors.uniques import NONE, WORD

#: Added to a tied winner's votes, so that the largest share always names the winner.
CASTING_VOTE = 1e-9


@step
def vote(labels: np.ndarray, voters: np.ndarray) -> int:
    """The winning class among ``voters``, rows given nearest first; NONE if there are none."""
    winner, most, uncounted, counted_labels = NONE, 0, len(voters), 0
    for first in range(len(voters)):
        if most >= uncounted:
            break
        label, votes = labels[voters[first]], 1
        if label < WORD and counted_labels >> label & 1:
            continue
        for other in range(first + 1, len(voters)):
            votes += labels[voters[other]] == label
        if votes > most:
            winner, most = label, votes
        # A class beyond the word's bits may be counted again, so only its first vote is struck.
        uncounted -= votes if label < WORD else 1
        counted_labels |= 1 << label if label < WORD else 0
    return winner


def winners(labels: np.ndarray, voters: np.ndarray) -> np.ndarray:
    """The vote of each row of ``voters``, which may be filled up with NONE."""
    found = np.empty(len(voters), np.int64)
    _vote_all(labels, voters, found)
    return found


@kernel
def _vote_all(labels: np.ndarray, voters: np.ndarray, found: np.ndarray) -> None:
    for query in range(len(voters)):
        count = voters.shape[1]
        while count > 0 and voters[query, count - 1] == NONE:
            count -= 1
        found[query] = vote(labels, voters[query, :count])


def vote_shares(labels: np.ndarray, voters: np.ndarray, n_classes: int) -> np.ndarray:
    """Each class's share of the votes, for each row of ``voters``."""
    queries = np.arange(len(voters))
    votes = np.zeros((len(voters), n_classes))
    for ballots in labels[voters].T:
        votes[queries, ballots] += 1
    tied = np.count_nonzero(votes == votes.max(axis=1, keepdims=True), axis=1) > 1
    votes[queries, winners(labels, voters)] += CASTING_VOTE * tied
    return votes / votes.sum(axis=1, keepdims=True)
