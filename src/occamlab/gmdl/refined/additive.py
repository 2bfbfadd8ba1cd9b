"""Two logistic regressions: the additive code, which settles, and the trend, which keeps moving.

A numeric column has a slope in both, and an effect for each of its bins in the additive code. A
level has an effect in both.
"""

import math

import numpy as np

from occamlab.gmdl.gaussians import Record
from occamlab.gmdl.numerics import bare, bare_inlined
from occamlab.gmdl.refined.model import BINS, TERMS_PER_COLUMN

_BINS_PER_UNIT = 2
_RATE, _SQUARES_FADING = 0.15, 0.999
_TREND_RATE, _TREND_FADING = 0.4, 0.998


@bare_inlined
def level_term(n_columns: int, code: float) -> int:
    return TERMS_PER_COLUMN * n_columns + int(code)


@bare_inlined
def slope_term(j: int) -> int:
    return TERMS_PER_COLUMN * j + BINS


@bare_inlined
def _bin_term(slope: int, x: float) -> int:
    return slope - BINS + int(min(max(_BINS_PER_UNIT * x + BINS / 2, 0.0), BINS - 1.0))


@bare
def charge_term(
    terms: np.ndarray, term: int, is_slope: bool, x: float, additive: np.ndarray, trend: np.ndarray
) -> None:
    """Take one column's effects off each class's two lengths."""
    value = x if is_slope else 1.0
    for c in range(len(terms)):
        additive[c] -= terms[c, term].effect * value
        trend[c] -= terms[c, term].trend * value
        if is_slope:
            additive[c] -= terms[c, _bin_term(term, x)].effect


@bare
def learn_term(
    terms: np.ndarray,
    term: int,
    is_slope: bool,
    x: float,
    errors: np.ndarray,
    trend_errors: np.ndarray,
) -> None:
    """One gradient step for a column, given each class's error under the two codes."""
    value = x if is_slope else 1.0
    for c in range(len(terms)):
        own = terms[c, term]
        own.trend = _TREND_FADING * own.trend + _TREND_RATE * trend_errors[c] * value
        _step(own, errors[c] * value)
        if is_slope:
            _step(terms[c, _bin_term(term, x)], errors[c])


@bare_inlined
def _step(term: Record, gradient: float) -> None:
    term.gradient_squares = _SQUARES_FADING * term.gradient_squares + gradient**2
    term.effect += _RATE * gradient / math.sqrt(term.gradient_squares + 1)
