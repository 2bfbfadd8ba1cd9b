"""Each column's own units and usual range, which free the model from units and from outliers.

A value far outside the usual range is *soft-clipped*: it stays the most extreme of its column,
so it is still evidence, but it cannot swamp the column's scale.
"""

import math

import numpy as np

from occamlab.gmdl.gaussians import Record
from occamlab.gmdl.numerics import bare, bare_inlined, steps_from
from occamlab.gmdl.refined.model import RANK_STEPS

_KEPT_BITS = 31
_TRIMMED_SHARE = 0.04
_LEAST_TRIMMED = 2
_MOST_EXCESS = 3.0  # Beyond where clipping starts, in widths of the usual range.
_RESCALING = math.e**2  # Not round, so that round data never lands on it.
_LEAST_STEP = 0.05  # In deviations. Ranks would make much of values that hardly differ.
_RANK_SCALE = math.sqrt(12) / RANK_STEPS  # Gives ranks a variance of 1.
_LEVEL_SPACING = 2.0  # Wider than the cap on a nominal column's distance.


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
    places = (np.arange(RANK_STEPS + 1)[:, None] * last + RANK_STEPS // 2) // RANK_STEPS
    quantiles = np.nan_to_num(np.take_along_axis(ordered, places, axis=0))
    widths = np.diff(quantiles, axis=0) + _LEAST_STEP * np.sqrt(columns["variance"][is_numeric])
    columns["step_centres"][is_numeric] = (quantiles[1:] + quantiles[:-1]).T / 2
    columns["step_slopes"][is_numeric] = 1 / np.where(widths > 0, widths, 1).T


@bare
def to_vectors(
    columns: np.ndarray, level_slots: np.ndarray, rows: np.ndarray, vectors: np.ndarray
) -> None:
    """Fill ``vectors``, rows × slots. A column without units counts as missing."""
    n_slots = vectors.shape[1]
    for r in range(len(rows)):
        for slot in range(n_slots):
            vectors[r, slot] = 0.0
        for j in range(len(columns)):
            column, x = columns[j], rows[r, j]
            if column.slot < 0:
                if not math.isnan(x) and 0 <= level_slots[int(x)] < n_slots:
                    vectors[r, level_slots[int(x)]] = 1.0
            elif column.slot < n_slots:
                is_known = column.half_unit != 0 and not math.isnan(x)
                vectors[r, column.slot] = _soft_clipped(column, x) if is_known else np.nan


@bare_inlined
def _soft_clipped(column: Record, x: float) -> float:
    """In the column's units, and on a logarithmic scale from one width outside its usual range."""
    z = steps_from(column.origin, column.half_unit, x, _KEPT_BITS)
    width = column.high - column.low
    inside = min(max(z, column.low - width), column.high + width)
    if inside == z:
        return z
    excess = width * min(math.log1p(abs(z - inside) / width), _MOST_EXCESS)
    return inside + math.copysign(excess, z - inside)


@bare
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
                for step in range(RANK_STEPS):
                    ramp = (z - column.step_centres[step]) * column.step_slopes[step]
                    rank += min(max(ramp, -0.5), 0.5)
                score = (z - column.mean) / math.sqrt(column.variance)
                points[j, r] = (score + _RANK_SCALE * rank) / 2
