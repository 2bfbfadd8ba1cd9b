"""The codes' weights, which minimise what the labels cost before their rows were learnt."""

import math

import numpy as np

from occamlab.gmdl.gaussians import Record
from occamlab.gmdl.numerics import bare
from occamlab.gmdl.prototypes import factorise
from occamlab.gmdl.refined.model import N_CODES, RECENT, TREND

_FADING = 0.999  # Of a row's say in the weights, with each later row.
# Toward the first weights: the precisions of a Gaussian prior. Most tables have no drift, and
# there two of its codes would add much noise, so they need more evidence.
_PULLS = np.where(np.isin(np.arange(N_CODES), (RECENT, TREND)), 80.0, 12.0)
_IMPOSSIBLE = 1e3  # In nats: a probability of exactly 0, in a length that stays finite.


@bare
def normalise(lengths: np.ndarray, class_rows: np.ndarray) -> None:
    """Shift lengths, in nats, so that they are a code for the classes that have rows."""
    shortest, total = np.inf, 0.0
    for c in range(len(lengths)):
        if class_rows[c]:
            shortest = min(shortest, lengths[c])
    for c in range(len(lengths)):
        if class_rows[c]:
            total += math.exp(shortest - lengths[c])
    log_total = math.log(total)
    for c in range(len(lengths)):
        lengths[c] = lengths[c] - shortest + log_total if class_rows[c] else _IMPOSSIBLE


@bare
def blend(state: Record, codes: np.ndarray, class_rows: np.ndarray, lengths: np.ndarray) -> None:
    """Fill ``lengths`` with the normalised, weighted sum of ``codes``, codes × classes."""
    for c in range(len(lengths)):
        lengths[c] = 0.0
        for code in range(N_CODES):
            lengths[c] += state.weights[code] * codes[code, c]
    normalise(lengths, class_rows)


@bare
def learn_blend(
    state: Record, codes: np.ndarray, lengths: np.ndarray, c: int, system: np.ndarray
) -> None:
    """One online Newton step on the length of the label ``c``. ``codes`` is used up."""
    matrix, step = system[:N_CODES], system[N_CODES]
    for k in range(N_CODES):
        step[k] = 0.0
        for m in range(k, N_CODES):
            state.curvature[k, m] *= _FADING
    for label in range(len(lengths)):
        probability = math.exp(-lengths[label])
        for k in range(N_CODES):
            step[k] += probability * codes[k, label]
    for label in range(len(lengths)):
        probability = math.exp(-lengths[label])
        for k in range(N_CODES - 1, -1, -1):
            codes[k, label] -= step[k]
            for m in range(k, N_CODES):
                state.curvature[k, m] += probability * codes[k, label] * codes[m, label]

    for k in range(N_CODES):
        strayed = state.weights[k] - state.first_weights[k]
        step[k] = codes[k, c] + (1 - _FADING) * _PULLS[k] * strayed
        for m in range(k, N_CODES):
            matrix[k, m] = state.curvature[k, m] + _PULLS[k] * (k == m)
    factorise(matrix)
    for k in range(N_CODES):
        for m in range(k):
            step[k] -= matrix[m, k] * step[m]
        step[k] /= matrix[k, k]
    for k in range(N_CODES - 1, -1, -1):
        for m in range(k + 1, N_CODES):
            step[k] -= matrix[k, m] * step[m]
        step[k] /= matrix[k, k]
        state.weights[k] -= step[k]
