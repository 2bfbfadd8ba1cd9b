"""The noise that keeps a density from starting on a single point.

The draws are a hash of the seed and of the value's place in the stream. So they are the same
in any thread, however the rows are split among calls, and after the model is saved and loaded.
"""

import math

import numpy as np

from occamlab.gmdl.numerics import HUGE, inlined, kernel

_LEAST_GAP = 2.0
_MOST_DRAWS = 100


@kernel
def push_apart(
    first: float, second: float, sigma: float, unit: float, seed: int, place: int
) -> float:
    """Add Gaussian noise to a density's second value until it lies well away from the first."""
    state = _split_mix(_split_mix(np.uint64(seed)) + np.uint64(place))
    for _ in range(_MOST_DRAWS):
        if abs(second - first) > _LEAST_GAP * unit:
            break
        radius = math.sqrt(-2 * math.log(_uniform(state)))  # Box and Muller's transform.
        state = _split_mix(state)
        second += min(sigma * unit, HUGE) * radius * math.cos(2 * math.pi * _uniform(state))
        state = _split_mix(state)
    return second


@inlined
def _split_mix(state: np.uint64) -> np.uint64:
    """The hash of the SplitMix64 generator."""
    state += np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@inlined
def _uniform(state: np.uint64) -> float:
    """A number in (0, 1], from the state's top 53 bits."""
    return (float(state >> np.uint64(11)) + 1) * 2.0**-53
