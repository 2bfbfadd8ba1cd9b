"""What a refined GMDL classifier holds, and how its columns' scales turn a row into its forms.

A row takes three forms. As it came, it has numbers, codes of levels, and NaN. Its *vector*, for
the Student-t codes, has the numbers in their columns' own units and then indicators of levels.
Its *point*, for distances, has one coordinate for each column.

A value far outside its column's usual range is *soft-clipped*: it stays the most extreme of its
column, so it is still evidence, but it cannot swamp the column's scale.
"""

import math
from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from occamlab.gmdl.density import DENSITY, Record
from occamlab.gmdl.numerics import steps_from
from occamlab.runtime.compilation import inline, no_alloc
from occamlab.runtime.numba_internals import by_reference

#: Every code, with its weight before any row is learnt. The prior is always in the blend.
FIRST_WEIGHTS = {
    "prior": 0.1,
    "densities": 0.05,
    "prototype": 0.15,
    "pooled": 0.15,
    "additive": 0.35,
    "nearest": 0.28,
    "neighbors": 0.45,
    "whitened": 0.15,
    "recent": 0.0,
    "trend": 0.0,
    "previous": 0.0,
}
CODES = tuple(FIRST_WEIGHTS)[1:]
N_CODES = len(FIRST_WEIGHTS)
PRIOR, DENSITIES, PROTOTYPE, POOLED, ADDITIVE = range(5)
NEAREST, NEIGHBORS, WHITENED, RECENT, TREND, PREVIOUS = range(5, N_CODES)

_RANK_STEPS = 16
BINS = 9
N_NEIGHBORS = 24
TERMS_PER_COLUMN = BINS + 1  # The last is the column's slope.
_SOFT_LIMIT = 3.0
_INDICATORS_PER_COLUMN, _MOST_INDICATORS = 16, 512
_KEPT_BITS = 31
_TRIMMED_SHARE = 0.04
_LEAST_TRIMMED = 2
_MOST_EXCESS = 3.0  # Beyond where clipping starts, in widths of the usual range.
_RESCALING = math.e**2  # Not round, so that round data never lands on it.
_LEAST_STEP = 0.05  # In deviations. Ranks would make much of values that hardly differ.
_RANK_SCALE = math.sqrt(12) / _RANK_STEPS  # Gives ranks a variance of 1.
_LEVEL_SPACING = 2.0  # Wider than the cap on a nominal column's distance.

STATE = np.dtype(
    [
        ("n_rows", "i8"),
        ("n_remembered", "i8"),
        ("has_returned", "i8"),  # Whether any class has come back after another one.
        *[("has_missed", "i8"), ("misses_allowed", "i8")],  # Of rows that came with predictions.
        ("soft_limit", "f8"),
        ("pooled_log_det", "f8"),
        ("is_used", "i8", N_CODES),
        ("weights", "f8", N_CODES),
        ("first_weights", "f8", N_CODES),
        ("curvature", "f8", (N_CODES, N_CODES)),  # Of the labels' length, by the weights.
    ]
)
COLUMN = np.dtype(
    [
        ("slot", "i8"),  # Its place in a vector; -1 if it is nominal.
        *[("origin", "f8"), ("half_unit", "f8")],  # The unit is 0 while the column is constant.
        *[("low", "f8"), ("high", "f8")],  # Its usual range. From here on, all is in its units.
        ("first_width", "f8"),  # Of that range, when the units were chosen.
        *[("mean", "f8"), ("variance", "f8")],
        ("spread", "f8"),  # The variance within classes; 0 while it is constant.
        *[("step_centres", "f8", _RANK_STEPS), ("step_slopes", "f8", _RANK_STEPS)],
        *[("log_weight", "f8"), ("gradient_squares", "f8")],  # Of its weight in distances.
    ]
)
#: What a class has learnt about one bin of a column, one slope, or one level.
TERM = np.dtype([("effect", "f8"), ("gradient_squares", "f8"), ("trend", "f8"), ("count", "f8")])


class RefinedSettings(NamedTuple):
    shrinkage: float
    degrees_of_freedom: float


@by_reference
class RefinedModel(NamedTuple):
    """A matrix over a vector's slots is kept as the square blocks on its diagonal."""

    state: np.ndarray  # One record.
    columns: np.ndarray
    level_slots: np.ndarray  # For each level's code, its indicator's place in a vector, or -1.
    class_rows: np.ndarray
    class_densities: np.ndarray  # classes × columns; for a nominal one, only `n_values` counts
    class_terms: np.ndarray  # classes × (the columns' terms, then one for each level)
    # The shapes of the Student-t codes.
    centre: np.ndarray  # The mean vector.
    pooled_whitener: np.ndarray  # blocks × width × width
    class_counts: np.ndarray  # classes × slots
    class_means: np.ndarray  # classes × slots
    class_whiteners: np.ndarray  # classes × blocks × width × width
    class_log_dets: np.ndarray
    class_has_whitener: np.ndarray
    # The memory, oldest first, with room for the rows that come before the next refresh.
    rows: np.ndarray
    labels: np.ndarray
    surprises: np.ndarray
    points: np.ndarray  # columns × rows
    whitened: np.ndarray  # slots × rows
    # The moments of the rows that have left the memory.
    class_past_counts: np.ndarray
    class_past_means: np.ndarray
    class_past_scatters: np.ndarray


@by_reference
class CodedRow(NamedTuple):
    """What is worked out about one row. Learning goes on from there."""

    vector: np.ndarray  # 1 × slots
    point: np.ndarray  # columns × 1
    whitened: np.ndarray  # 1 × slots
    terms: np.ndarray  # For each column, its slope or its level; -1 if it tells nothing.
    distances: np.ndarray
    neighbors: np.ndarray
    radii: np.ndarray
    codes: np.ndarray  # codes × classes, in nats
    unlimited: np.ndarray  # The same before the soft limit.
    lengths: np.ndarray  # The blend's, in nats.
    spare: np.ndarray  # 2 × slots
    axes: np.ndarray


def blank_model(n_classes: int, is_nominal: np.ndarray, codes: tuple[str, ...]) -> RefinedModel:
    """Vectors have no slots until the first refresh."""
    n_columns = len(is_nominal)
    state, columns = np.zeros(1, STATE), np.zeros(n_columns, COLUMN)
    is_used = np.array([True, *(code in codes for code in CODES)])
    weights = np.array(list(FIRST_WEIGHTS.values()))
    # Codes that are left out pass their weight on to the others.
    weights[1:] *= is_used[1:] * weights[1:].sum() / (weights[1:] @ is_used[1:] or 1)
    state["is_used"], state["weights"], state["first_weights"] = is_used, weights, weights
    state["soft_limit"] = _SOFT_LIMIT
    columns["slot"] = np.where(is_nominal, -1, np.cumsum(~is_nominal) - 1)
    return RefinedModel(
        state=state,
        columns=columns,
        level_slots=np.full(1, -1, np.int64),
        centre=np.zeros(0),
        pooled_whitener=np.zeros((0, 0, 0)),
        rows=np.zeros((1, n_columns)),
        labels=np.zeros(1, np.int64),
        surprises=np.zeros(1),
        points=np.zeros((n_columns, 1), np.float32),
        whitened=np.zeros((0, 1), np.float32),
        **blank_classes(n_classes, n_columns, TERMS_PER_COLUMN * n_columns + 1, (0, 0, 0)),
    )


def blank_classes(n: int, n_columns: int, n_terms: int, blocks: tuple) -> dict[str, np.ndarray]:
    """The fields that go by class, for ``n`` of them. ``blocks`` is the shape of a whitener."""
    n_slots = blocks[0] * blocks[1]
    return {
        "class_rows": np.zeros(n, np.int64),
        "class_densities": np.zeros((n, n_columns), DENSITY),
        "class_terms": np.zeros((n, n_terms), TERM),
        "class_counts": np.zeros((n, n_slots)),
        "class_means": np.zeros((n, n_slots)),
        "class_whiteners": np.zeros((n, *blocks)),
        "class_log_dets": np.zeros(n),
        "class_has_whitener": np.zeros(n, bool),
        "class_past_counts": np.zeros((n, n_slots)),
        "class_past_means": np.zeros((n, n_slots)),
        "class_past_scatters": np.zeros((n, *blocks)),
    }


def new_coded_row(model: RefinedModel) -> CodedRow:
    (n_classes, n_slots), (n_columns, n_rows) = model.class_means.shape, model.points.shape
    return CodedRow(
        np.empty((1, n_slots)),
        np.empty((n_columns, 1), np.float32),
        np.empty((1, n_slots)),
        np.empty(n_columns, np.int64),
        np.empty(n_rows, np.float32),
        np.empty(N_NEIGHBORS, np.int64),
        np.empty(N_NEIGHBORS),
        np.empty((N_CODES, n_classes)),
        np.empty((N_CODES, n_classes)),
        np.empty(n_classes),
        np.empty((2, n_slots)),
        np.empty(model.pooled_whitener.shape[1:]),
    )


def with_levels(model: RefinedModel, codes: Sequence[Collection[int]]) -> RefinedModel:
    """The model with room for each nominal column's codes. Its first levels get indicators."""
    firsts = sorted(code for column in codes for code in islice(column, _INDICATORS_PER_COLUMN))
    firsts = firsts[:_MOST_INDICATORS]
    n_codes = 1 << sum(map(len, codes)).bit_length()  # Room to spare, so that copying is rare.
    n_terms, terms = TERMS_PER_COLUMN * len(model.columns) + n_codes, model.class_terms
    slots = np.full(n_codes, -1, np.int64)
    slots[firsts] = np.count_nonzero(model.columns["slot"] >= 0) + np.arange(len(firsts))
    if terms.shape[1] < n_terms:
        terms = padded(terms, len(terms), n_terms)
    return model._replace(level_slots=slots, class_terms=terms)


def padded(array: np.ndarray, *shape: int) -> np.ndarray:
    """A copy with zeros added to give it that shape."""
    larger = np.zeros(shape, array.dtype)
    larger[tuple(map(slice, array.shape))] = array
    return larger


def update_ranges(columns: np.ndarray, rows: np.ndarray, may_change: np.ndarray) -> np.ndarray:
    """Take the usual ranges from the rows, and return the columns that got new units.

    Those are the ones that have begun to vary, or whose width has changed many times over, as when
    the only value that differed turns out to be a sentinel.
    """
    low, high = _usual_range(np.sort(rows, axis=0))
    half_width = high / 2 - low / 2  # The whole could overflow.
    is_measured = may_change & (columns["slot"] >= 0) & (half_width > 0)
    with np.errstate(all="ignore"):
        change = half_width / np.abs(columns["half_unit"]) / columns["first_width"]
        rescaled = np.flatnonzero(is_measured & ~(np.abs(np.log(change)) < math.log(_RESCALING)))
        for j in rescaled:
            values = rows[~np.isnan(rows[:, j]), j]
            # The first step sets the direction, so that a column may be negated too.
            rises = values[(values != values[0]).argmax()] > values[0]
            columns["origin"][j] = low[j] if rises else high[j]
            columns["half_unit"][j] = half_width[j] if rises else -half_width[j]
            columns["first_width"][j] = 1
        ends = (np.array([low, high]) / 2 - columns["origin"] / 2) / columns["half_unit"]
    np.copyto(columns["low"], ends.min(axis=0), where=is_measured)
    np.copyto(columns["high"], ends.max(axis=0), where=is_measured)
    return rescaled


def _usual_range(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The range of each column's distinct values, without the few most extreme ones."""
    is_known, each = ~np.isnan(ordered), np.arange(ordered.shape[1])
    places = np.cumsum(np.vstack([is_known[:1], ordered[1:] > ordered[:-1]]), axis=0)
    n_distinct, n_known = places[-1], is_known.sum(axis=0)
    trimmed = _n_trimmed(n_distinct)
    low = ordered[(places > trimmed).argmax(axis=0), each]
    high = ordered[(places >= n_distinct - trimmed).argmax(axis=0), each]
    # Too few distinct values to spare one: then it is rows that are trimmed, if a range is left.
    trimmed_rows = _n_trimmed(n_known)
    inner = ordered[trimmed_rows, each], ordered[n_known - 1 - trimmed_rows, each]
    by_rows = (trimmed == 0) & (inner[0] < inner[1])
    return np.where(by_rows, inner[0], low), np.where(by_rows, inner[1], high)


def _n_trimmed(counts: np.ndarray) -> np.ndarray:
    others = np.maximum(counts - 1, 0)
    return np.maximum(
        (others * _TRIMMED_SHARE).astype(int), np.minimum(others // 4, _LEAST_TRIMMED)
    )


def update_ranks(columns: np.ndarray, numbers: np.ndarray) -> None:
    """Fit a ramp between each two quantiles of the numeric columns. Their sum is a value's rank."""
    ordered, is_numeric = np.sort(numbers, axis=0), columns["slot"] >= 0
    last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=0) - 1, 0)
    places = (np.arange(_RANK_STEPS + 1)[:, None] * last + _RANK_STEPS // 2) // _RANK_STEPS
    quantiles = np.nan_to_num(np.take_along_axis(ordered, places, axis=0))
    widths = np.diff(quantiles, axis=0) + _LEAST_STEP * np.sqrt(columns["variance"][is_numeric])
    columns["step_centres"][is_numeric] = (quantiles[1:] + quantiles[:-1]).T / 2
    columns["step_slopes"][is_numeric] = 1 / np.where(widths > 0, widths, 1).T


@no_alloc
def to_vectors(
    columns: np.ndarray, level_slots: np.ndarray, rows: np.ndarray, vectors: np.ndarray
) -> None:
    """Fill ``vectors``, rows × slots. A column without units counts as missing."""
    n_slots = vectors.shape[1]
    for r in range(len(rows)):
        vectors[r] = 0.0
        for j in range(len(columns)):
            column, x = columns[j], rows[r, j]
            if column.slot < 0:
                if not math.isnan(x) and 0 <= level_slots[int(x)] < n_slots:
                    vectors[r, level_slots[int(x)]] = 1.0
            elif column.slot < n_slots:
                is_known = column.half_unit != 0 and not math.isnan(x)
                vectors[r, column.slot] = _soft_clipped(column, x) if is_known else np.nan


@inline
def _soft_clipped(column: Record, x: float) -> float:
    """In the column's units, and on a logarithmic scale from one width outside its usual range."""
    z = steps_from(column.origin, column.half_unit, x, _KEPT_BITS)
    width = column.high - column.low
    inside = min(max(z, column.low - width), column.high + width)
    if inside == z:
        return z
    excess = width * min(math.log1p(abs(z - inside) / width), _MOST_EXCESS)
    return inside + math.copysign(excess, z - inside)


@no_alloc
def to_points(
    columns: np.ndarray, rows: np.ndarray, vectors: np.ndarray, points: np.ndarray
) -> None:
    """Fill ``points``, columns × rows. A number is the mean of its standard score and its rank."""
    for j in range(len(columns)):
        column = columns[j]
        for r in range(len(rows)):
            if math.isnan(rows[r, j]) or (column.slot >= 0 and column.spread == 0):
                points[j, r] = np.nan
            elif column.slot < 0:
                points[j, r] = _LEVEL_SPACING * rows[r, j]
            else:
                z, rank = vectors[r, column.slot], 0.0
                for step in range(_RANK_STEPS):
                    ramp = (z - column.step_centres[step]) * column.step_slopes[step]
                    rank += min(max(ramp, -0.5), 0.5)
                score = (z - column.mean) / math.sqrt(column.variance)
                points[j, r] = (score + _RANK_SCALE * rank) / 2
