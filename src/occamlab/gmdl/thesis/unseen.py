"""What a class pays for the features that other classes have seen and it has not.

It gets neutral figures, so that its own features decide. But neutral figures alone would beat
every class on a row that lies between them, so a class that has seen less than half of a row's
features gets the worst ones.
"""

import math

import numpy as np

from occamlab.gmdl.numerics import kernel
from occamlab.gmdl.thesis.model import Model

_MOST_UNSEEN = 0.5


@kernel
def unseen_shares(model: Model, Z: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """The share of each row's usable values whose feature a class never saw: classes × rows."""
    densities, n_rows = model.class_densities, Z.shape[1]
    shares, n_usable = np.zeros((len(densities), n_rows)), np.zeros(n_rows)
    for i in range(len(Z)):
        is_seen = False
        for c in range(len(densities)):
            is_seen |= densities[c, i].n_values > 0
        for r in range(n_rows):
            if is_seen and deviations[i] and not math.isnan(Z[i, r]):
                n_usable[r] += 1
                for c in range(len(densities)):
                    shares[c, r] += densities[c, i].n_values == 0
    for c in range(len(densities)):
        for r in range(n_rows):
            shares[c, r] /= max(n_usable[r], 1)
    return shares


@kernel
def price_unseen(densities: np.ndarray, i: int, shares: np.ndarray, costs: np.ndarray) -> None:
    """Complete a feature's ``costs``: neutral is the cost under the other classes' even mixture."""
    for r in range(costs.shape[1]):
        least, most, odds, n_seen = np.inf, 0.0, 0.0, 0
        for c in range(len(costs)):
            if densities[c, i].n_values:
                least, most = min(least, costs[c, r]), max(most, costs[c, r])
        for c in range(len(costs)):
            if densities[c, i].n_values:
                odds += 2.0 ** (least - costs[c, r])
                n_seen += 1
        neutral = least - math.log2(odds / n_seen)
        for c in range(len(costs)):
            if not densities[c, i].n_values:
                costs[c, r] = most if shares[c, r] > _MOST_UNSEEN else neutral


@kernel
def extend_distances(class_rows: np.ndarray, shares: np.ndarray, distances: np.ndarray) -> None:
    """Neutral is as far, feature for feature, as the nearest class that has seen them all."""
    for r in range(distances.shape[1]):
        nearest, farthest = np.inf, 0.0
        for c in range(len(class_rows)):
            if class_rows[c] and shares[c, r] <= _MOST_UNSEEN:
                farthest = max(farthest, distances[c, r])
                if not shares[c, r]:
                    nearest = min(nearest, distances[c, r])
        for c in range(len(class_rows)):
            if shares[c, r] > _MOST_UNSEEN:
                distances[c, r] = farthest
            elif shares[c, r] and nearest < np.inf:
                distances[c, r] = math.sqrt(distances[c, r] ** 2 + shares[c, r] * nearest**2)
