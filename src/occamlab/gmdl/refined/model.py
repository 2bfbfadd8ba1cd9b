"""What a refined GMDL classifier holds, in the form that compiled code takes.

A row takes three forms. As it came, it has numbers, codes of levels, and NaN. Its *vector*, for
the Student-t codes, has the numbers in their columns' own units and then indicators of levels.
Its *point*, for distances, has one coordinate for each column.
"""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from occamlab.gmdl.density import DENSITY
from occamlab.runtime.references import by_reference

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

RANK_STEPS = 16
BINS = 9
TERMS_PER_COLUMN = BINS + 1  # The last is the column's slope.
_SOFT_LIMIT = 3.0
_INDICATORS_PER_COLUMN, _MOST_INDICATORS = 16, 512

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
        *[("step_centres", "f8", RANK_STEPS), ("step_slopes", "f8", RANK_STEPS)],
        *[("log_weight", "f8"), ("gradient_squares", "f8")],  # Of its weight in distances.
    ]
)
#: What a class has learnt about one bin of a column, one slope, or one level.
TERM = np.dtype([("effect", "f8"), ("gradient_squares", "f8"), ("trend", "f8"), ("count", "f8")])


class Settings(NamedTuple):
    shrinkage: float
    degrees_of_freedom: float


@by_reference
class Model(NamedTuple):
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


def blank_model(n_classes: int, is_nominal: np.ndarray, codes: tuple[str, ...]) -> Model:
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
    return Model(
        state=state,
        columns=columns,
        level_slots=np.full(1, -1, np.int64),
        class_rows=np.zeros(n_classes, np.int64),
        class_densities=np.zeros((n_classes, n_columns), DENSITY),
        class_terms=np.zeros((n_classes, TERMS_PER_COLUMN * n_columns + 1), TERM),
        centre=np.zeros(0),
        pooled_whitener=np.zeros((0, 0, 0)),
        class_counts=np.zeros((n_classes, 0)),
        class_means=np.zeros((n_classes, 0)),
        class_whiteners=np.zeros((n_classes, 0, 0, 0)),
        class_log_dets=np.zeros(n_classes),
        class_has_whitener=np.zeros(n_classes, bool),
        rows=np.zeros((1, n_columns)),
        labels=np.zeros(1, np.int64),
        surprises=np.zeros(1),
        points=np.zeros((n_columns, 1), np.float32),
        whitened=np.zeros((0, 1), np.float32),
        class_past_counts=np.zeros((n_classes, 0)),
        class_past_means=np.zeros((n_classes, 0)),
        class_past_scatters=np.zeros((n_classes, 0, 0, 0)),
    )


def with_levels(model: Model, codes: Sequence[Collection[int]]) -> Model:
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
