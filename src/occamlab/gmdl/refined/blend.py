"""The three codes' shares, learnt from how briefly each blend would have coded the labels."""

import numpy as np

from occamlab.gmdl.numerics import exp2, inlined, kernel, log2
from occamlab.gmdl.refined.lengths import blended, code_lengths, label_lengths
from occamlab.gmdl.refined.model import Model, Settings

_MEMORY = 512  # Trials that count; after so many rows, ever fewer rows are trials.


@inlined
def is_trial(rows_before: int) -> bool:
    return rows_before % (1 + rows_before // _MEMORY) == 0


@kernel
def try_blends(model: Model, settings: Settings, row: np.ndarray, c: int, rows_before: int) -> None:
    """Charge each candidate for the label ``c`` of a row not yet learnt, and average them anew."""
    codes, labels = code_lengths(model, settings, row), label_lengths(model)
    lengths = np.empty(len(labels))
    # An escape to an even guess bounds what one odd row can cost.
    escape = 1 / (rows_before + 1)
    even_guess = 1 / np.count_nonzero(model.class_rows)
    fading = 1 - 1 / (min(rows_before, _MEMORY) + 1)
    for b in range(len(model.blends)):
        for k in range(len(labels)):
            lengths[k] = labels[k] + blended(model.blends[b], codes, k, 0)
        _to_probabilities(lengths)
        bits = -log2((1 - escape) * lengths[c] + escape * even_guess)
        model.blend_lengths[b] = fading * model.blend_lengths[b] + bits

    shares = model.blend_lengths.copy()
    _to_probabilities(shares)
    for code in range(len(model.blend)):
        model.blend[code] = 0.0
        for b, share in enumerate(shares):
            model.blend[code] += share * model.blends[b, code]


@kernel
def _to_probabilities(lengths: np.ndarray) -> None:
    """Replace lengths by probabilities in proportion to 2^-length."""
    shortest, total = np.inf, 0.0
    for length in lengths:
        shortest = min(shortest, length)
    for k in range(len(lengths)):
        lengths[k] = exp2(shortest - lengths[k])
    for odds in lengths:
        total += odds
    for k in range(len(lengths)):
        lengths[k] /= total
