"""The local codes, which read the remembered rows; their distance; and which rows stay."""

import math
from typing import Any

import numpy as np

from occamlab.gmdl.gaussians import Record
from occamlab.gmdl.numerics import bare, bare_inlined

N_NEIGHBORS = 24
RECENT_ROWS = 64
#: Added to a column's distance, so that no ratio of distances is infinite.
FLOOR = 0.01
WHITENED_FLOOR = 0.02
_NUMERIC_CAP, _NOMINAL_CAP = 3.0, 1.25  # The most that one column adds to a distance.
_NEAREST_POWER, _MOST_LOG_RATIO = 4.0, 2.0
_VOTE_DECAY, _VOTE_SMOOTHING = 3.0, 0.05
_FAR = 1e30
# How the columns' weights are learnt.
_ATTENTION_POWER, _LEAST_ATTENTION = 5.0, 0.1
_RATE, _FIRST_SQUARES, _SQUARES_FADING = 0.4, 0.3, 0.999
_WEIGHT_FADING, _MOST_LOG_WEIGHT = 0.9999, 10.0
# Which rows stay.
_LATEST_SHARE = 4  # One place in so many is for the latest rows, and as many for each class's.
SURPRISE_HALF_LIFE = 7_000  # In rows.


@bare_inlined
def _cap(column: Record) -> float:
    return _NOMINAL_CAP if column.slot < 0 else _NUMERIC_CAP


@bare_inlined
def _distance(x: Any, other: Any, cap: Any) -> Any:
    """In float32. To a missing value, it is about the mean distance to a known one."""
    return min(abs(other - x) if other == other else max(abs(x), np.float32(1)), cap)


@bare
def add_distances(column: Record, x: float, points: np.ndarray, distances: np.ndarray) -> None:
    """Add one column's part of the distance to each remembered row."""
    weight, cap = np.float32(math.exp(column.log_weight)), np.float32(_cap(column))
    for i in range(len(distances)):
        distances[i] += weight * _distance(x, points[i], cap)


@bare
def whitened_distances(vector: np.ndarray, whitened: np.ndarray, distances: np.ndarray) -> None:
    """Euclidean distances under the pooled covariance."""
    for i in range(len(distances)):
        distances[i] = 0.0
    for slot in range(len(vector)):
        x, values = np.float32(vector[slot]), whitened[slot]
        for i in range(len(distances)):
            distances[i] += (values[i] - x) * (values[i] - x)
    for i in range(len(distances)):
        distances[i] = math.sqrt(distances[i])


@bare
def charge_nearest(
    distances: np.ndarray, labels: np.ndarray, floor: float, lengths: np.ndarray
) -> None:
    """Charge each class by how much farther its nearest row lies than the nearest of all."""
    for c in range(len(lengths)):
        lengths[c] = _FAR
    for i in range(len(distances)):
        label = np.uint64(labels[i])  # Unsigned, an index needs no check for wrapping around.
        if distances[i] < lengths[label]:
            lengths[label] = distances[i]
    least = _FAR
    for c in range(len(lengths)):
        least = min(least, lengths[c])
    for c in range(len(lengths)):
        log_ratio = math.log((lengths[c] + floor) / (least + floor))
        lengths[c] = _NEAREST_POWER * min(log_ratio, _MOST_LOG_RATIO)


@bare
def find_neighbors(
    distances: np.ndarray, floor: float, neighbors: np.ndarray, radii: np.ndarray
) -> None:
    """Fill in the nearest rows, the later first on a tie, and their distances plus the floor."""
    for place in range(len(radii)):
        radii[place] = _FAR
    farthest = np.float32(_FAR)
    for i in range(len(distances) - 1, -1, -1):
        distance = distances[np.uint64(i)]
        if distance < farthest:
            place = len(radii) - 1
            while place and radii[place - 1] > distance:
                neighbors[place], radii[place] = neighbors[place - 1], radii[place - 1]
                place -= 1
            neighbors[place], radii[place] = i, distance
            farthest = np.float32(radii[-1])
    for place in range(len(radii)):
        radii[place] += floor


@bare
def charge_neighbors(
    neighbors: np.ndarray, radii: np.ndarray, labels: np.ndarray, lengths: np.ndarray
) -> None:
    """Charge each class by its share of the neighbours' votes. ``lengths`` starts at zero."""
    total = 0.0
    for place in range(len(radii)):
        vote = math.exp(-_VOTE_DECAY * (radii[place] / radii[-1]) ** 2)
        lengths[labels[neighbors[place]]] += vote
        total += vote
    for c in range(len(lengths)):
        lengths[c] = -math.log((lengths[c] / total if total else 0.0) + _VOTE_SMOOTHING)


@bare
def to_pulls(neighbors: np.ndarray, radii: np.ndarray, labels: np.ndarray, c: int) -> None:
    """Replace each radius by the slope, along it, of the log of the attention that class c gets.

    Attention falls as a power of the distance. This is neighbourhood components analysis.
    """
    total = own = 0.0
    nearest = radii[0]
    for place in range(len(radii)):
        attention = (nearest / radii[place]) ** _ATTENTION_POWER
        total += attention
        own += attention * (labels[neighbors[place]] == c)
    own /= total
    for place in range(len(radii)):
        attention = (nearest / radii[place]) ** _ATTENTION_POWER / total
        gain = ((labels[neighbors[place]] == c) - own) / (own + _LEAST_ATTENTION)
        radii[place] = -_ATTENTION_POWER * attention * gain / radii[place]


@bare
def learn_weight(
    column: Record, x: float, points: np.ndarray, neighbors: np.ndarray, pulls: np.ndarray
) -> None:
    """One RMSProp step on the logarithm of a column's weight."""
    gradient, cap = 0.0, np.float32(_cap(column))
    for place in range(len(pulls)):
        gradient += pulls[place] * (_distance(x, points[neighbors[place]], cap) + FLOOR)
    gradient *= math.exp(column.log_weight)
    column.gradient_squares = _SQUARES_FADING * column.gradient_squares + gradient**2
    step = _RATE * gradient / math.sqrt(column.gradient_squares + _FIRST_SQUARES)
    # Fading lets a column come back: at a weight near zero its gradient vanishes.
    log_weight = _WEIGHT_FADING * column.log_weight + step
    column.log_weight = min(max(log_weight, -_MOST_LOG_WEIGHT), _MOST_LOG_WEIGHT)


def rows_to_keep(labels: np.ndarray, surprises: np.ndarray, size: int) -> np.ndarray:
    """A mask of the latest rows, each class's latest, and then those that were most surprising."""
    if len(labels) <= size:
        return np.ones(len(labels), bool)
    worth, share = surprises.copy(), size // _LATEST_SHARE
    counts = np.bincount(labels)
    by_class = np.argsort(labels, kind="stable")
    n_later = np.cumsum(counts)[labels[by_class]] - 1 - np.arange(len(labels))
    worth[by_class[n_later < share // np.count_nonzero(counts)]] = np.inf
    worth[-max(share, 1) :] = np.inf
    is_kept = np.zeros(len(labels), bool)
    is_kept[np.argsort(worth, kind="stable")[-size:]] = True
    return is_kept
