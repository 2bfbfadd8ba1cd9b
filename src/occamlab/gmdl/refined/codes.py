"""The codes of a label besides the Student-t ones: regressions, densities and remembered rows.

There are two logistic regressions: the additive code, which settles, and the trend, which keeps
moving. A numeric column has a slope in both, and an effect for each of its bins in the additive
code. A level has an effect in both.
"""

import math
from typing import Any

import numpy as np

from occamlab.gmdl.density import HEADROOM, Record, add, bandwidth, read, settle
from occamlab.gmdl.numerics import log2
from occamlab.gmdl.refined.state import (
    ADDITIVE,
    BINS,
    DENSITIES,
    TERMS_PER_COLUMN,
    TREND,
    CodedRow,
    RefinedModel,
)
from occamlab.runtime.compilation import inline, no_alloc

# The regressions.
NO_TERM = -1
_BINS_PER_UNIT = 2
_ADDITIVE_RATE, _ADDITIVE_FADING = 0.15, 0.999
_TREND_RATE, _TREND_FADING = 0.4, 0.998
# The code that takes each column by itself: GMDL's densities, and counts of levels.
_ESCAPE_VALUES = 0.1  # The escape code weighs as much as so many of a density's values.
_COMMON_WIDENING = 0.1
_PRIOR_LEVELS = 2.0  # A class's counts start from so many rows' worth of all classes' shares.
# The local codes, which read the remembered rows.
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
_WEIGHT_RATE, _FIRST_SQUARES, _SQUARES_FADING = 0.4, 0.3, 0.999
_WEIGHT_FADING, _MOST_LOG_WEIGHT = 0.9999, 10.0
# Which rows stay.
_LATEST_SHARE = 4  # One place in so many is for the latest rows, and as many for each class's.
SURPRISE_HALF_LIFE = 7_000  # In rows.


@inline
def level_term(n_columns: int, code: float) -> int:
    return TERMS_PER_COLUMN * n_columns + int(code)


@no_alloc
def term_of(terms: np.ndarray, n_columns: int, j: int, column: Record, x: float) -> int:
    """A missing value, a constant column and a level that no learnt row had tell nothing."""
    if math.isnan(x):
        return NO_TERM
    if column.slot >= 0:
        return TERMS_PER_COLUMN * j + BINS if column.spread else NO_TERM
    term = level_term(n_columns, x)
    for c in range(len(terms)):
        if terms[c, term].count:
            return term
    return NO_TERM


@inline
def _bin_term(slope: int, x: float) -> int:
    return slope - BINS + int(min(max(_BINS_PER_UNIT * x + BINS / 2, 0.0), BINS - 1.0))


@no_alloc
def add_length_of_term(terms: np.ndarray, j: int, is_slope: bool, coded: CodedRow) -> None:
    """Take column j's effects off each class's two lengths."""
    term, x = coded.terms[j], coded.point[j, 0]
    additive, trend = coded.codes[ADDITIVE], coded.codes[TREND]
    value = x if is_slope else 1.0
    for c in range(len(terms)):
        additive[c] -= terms[c, term].effect * value
        trend[c] -= terms[c, term].trend * value
        if is_slope:
            additive[c] -= terms[c, _bin_term(term, x)].effect


@no_alloc
def learn_term(terms: np.ndarray, j: int, is_slope: bool, coded: CodedRow) -> None:
    """One gradient step for column j. ``coded.unlimited`` holds the classes' errors by now."""
    term, x = coded.terms[j], coded.point[j, 0]
    errors, trend_errors = coded.unlimited[ADDITIVE], coded.unlimited[TREND]
    value = x if is_slope else 1.0
    for c in range(len(terms)):
        own = terms[c, term]
        own.trend = _TREND_FADING * own.trend + _TREND_RATE * trend_errors[c] * value
        _step(own, errors[c] * value)
        if is_slope:
            _step(terms[c, _bin_term(term, x)], errors[c])


@inline
def _step(term: Record, gradient: float) -> None:
    term.gradient_squares = _ADDITIVE_FADING * term.gradient_squares + gradient**2
    term.effect += _ADDITIVE_RATE * gradient / math.sqrt(term.gradient_squares + 1)


@no_alloc
def add_length_of_number(model: RefinedModel, j: int, coded: CodedRow) -> None:
    """Add the length of column j's value under each class, mixed with a Cauchy that all share."""
    column, lengths, spare = model.columns[j], coded.codes[DENSITIES], coded.spare[0]
    value = coded.vector[0, column.slot : column.slot + 1]
    score = (value[0] - column.mean) ** 2 / column.variance
    cauchy = 1 / (math.pi * math.sqrt(column.variance) * (1 + score))
    for c in range(len(lengths)):
        density = model.class_densities[c, j]
        read(density, value, spare)
        escape = _ESCAPE_VALUES / (density.n_values + _ESCAPE_VALUES)
        lengths[c] -= math.log(2) * log2((1 - escape) * 2.0**-HEADROOM * spare[0] + escape * cauchy)


@no_alloc
def add_length_of_level(model: RefinedModel, j: int, term: int, lengths: np.ndarray) -> None:
    """Add the length of a level under each class."""
    densities, terms = model.class_densities, model.class_terms
    n_level, n_column = 0.0, 0
    for c in range(len(lengths)):
        n_level += terms[c, term].count
        n_column += densities[c, j].n_values
    for c in range(len(lengths)):
        count = terms[c, term].count + _PRIOR_LEVELS * n_level / n_column
        lengths[c] -= math.log(count / (densities[c, j].n_values + _PRIOR_LEVELS))


@no_alloc
def settle_with_floor(density: Record, spread: float, n_rows: int) -> None:
    """Widen by the bandwidth and a floor that fades with the counts, in place of GMDL's noise."""
    if density.size:
        floor = spread * (1 / density.n_values + _COMMON_WIDENING * n_rows**-0.4)
        settle(density, bandwidth(density) + floor)


@no_alloc
def refresh_densities(
    densities: np.ndarray,
    columns: np.ndarray,
    emptied: np.ndarray,
    vectors: np.ndarray,
    labels: np.ndarray,
    n_rows: int,
    spare: np.ndarray,
) -> None:
    """Learn the ``emptied`` columns from the vectors, and widen all by the present spreads."""
    for j in emptied:
        for r in range(len(labels)):
            z = vectors[r, columns[j].slot]
            if not math.isnan(z):
                add(densities[labels[r], j], z, 1.0, spare[0])
    for c in range(len(densities)):
        for j in range(len(columns)):
            settle_with_floor(densities[c, j], columns[j].spread, n_rows)


@inline
def _cap(column: Record) -> float:
    return _NOMINAL_CAP if column.slot < 0 else _NUMERIC_CAP


@inline
def _distance(x: Any, other: Any, cap: Any) -> Any:
    """In float32. To a missing value, it is about the mean distance to a known one."""
    return min(abs(other - x) if other == other else max(abs(x), np.float32(1)), cap)


@no_alloc
def add_distances(column: Record, x: float, points: np.ndarray, distances: np.ndarray) -> None:
    """Add one column's part of the distance to each remembered row."""
    weight, cap = np.float32(math.exp(column.log_weight)), np.float32(_cap(column))
    for i in range(len(distances)):
        distances[i] += weight * _distance(x, points[i], cap)


@no_alloc
def whitened_distances(vector: np.ndarray, whitened: np.ndarray, distances: np.ndarray) -> None:
    """Euclidean distances under the pooled covariance."""
    distances[:] = 0.0
    for slot in range(len(vector)):
        x, values = np.float32(vector[slot]), whitened[slot]
        for i in range(len(distances)):
            distances[i] += (values[i] - x) * (values[i] - x)
    for i in range(len(distances)):
        distances[i] = math.sqrt(distances[i])


@no_alloc
def fill_nearest_lengths(
    distances: np.ndarray, labels: np.ndarray, floor: float, lengths: np.ndarray
) -> None:
    """A class's length grows with how much farther its nearest row lies than the nearest of all."""
    lengths[:] = _FAR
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


@no_alloc
def find_neighbors(
    distances: np.ndarray, floor: float, neighbors: np.ndarray, radii: np.ndarray
) -> None:
    """Fill in the nearest rows, the later first on a tie, and their distances plus the floor."""
    radii[:] = _FAR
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


@no_alloc
def fill_vote_lengths(
    neighbors: np.ndarray, radii: np.ndarray, labels: np.ndarray, lengths: np.ndarray
) -> None:
    """A class's length is that of its share of the votes. ``lengths`` starts at zero."""
    total = 0.0
    for place in range(len(radii)):
        vote = math.exp(-_VOTE_DECAY * (radii[place] / radii[-1]) ** 2)
        lengths[labels[neighbors[place]]] += vote
        total += vote
    for c in range(len(lengths)):
        lengths[c] = -math.log((lengths[c] / total if total else 0.0) + _VOTE_SMOOTHING)


@no_alloc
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


@no_alloc
def learn_weight(
    column: Record, x: float, points: np.ndarray, neighbors: np.ndarray, pulls: np.ndarray
) -> None:
    """One RMSProp step on the logarithm of a column's weight."""
    gradient, cap = 0.0, np.float32(_cap(column))
    for place in range(len(pulls)):
        gradient += pulls[place] * (_distance(x, points[neighbors[place]], cap) + FLOOR)
    gradient *= math.exp(column.log_weight)
    column.gradient_squares = _SQUARES_FADING * column.gradient_squares + gradient**2
    step = _WEIGHT_RATE * gradient / math.sqrt(column.gradient_squares + _FIRST_SQUARES)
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
