"""The online kernel density of one variable (Kristan, Leonardis and Skočaj, 2011).

A density is one ``DENSITY`` record, all zeros at first.
``add`` its values, ``settle`` it, and then ``read`` it.
"""

import math

import numpy as np

from occamlab.gmdl.compression import DETAIL, DETAIL_WIDENING, LEAST_WEIGHT, compress, place
from occamlab.gmdl.gaussians import (
    CAPACITY,
    DECAY,
    GAUSSIAN,
    NO_VARIANCE,
    Gaussian,
    Record,
    first_n,
    moment_match,
)
from occamlab.gmdl.numerics import exp2, inlined, kernel

HEADROOM = 128  # `read` scales by 2^HEADROOM, so that the least densities do not underflow.
_LEAST_BANDWIDTH = 1e-10
_FIRST_LIMIT = 3

_WIDENED = np.dtype([("mean", "f8"), ("height", "f8"), ("decay", "f8")], align=True)
DENSITY = np.dtype(
    [
        ("n_values", "i8"),
        ("size", "i8"),
        ("bells", _WIDENED, CAPACITY),  # Ready to read. Stored models hold this name.
        ("count", "f8"),  # n_values, less what has been forgotten.
        ("limit", "f8"),  # More components than this are compressed.
        ("fixed_widening", "f8"),  # If not 0, it is read with this in place of its bandwidth.
        ("components", GAUSSIAN, CAPACITY),
        ("details", DETAIL, CAPACITY),
    ],
    align=True,
)


@kernel
def add(density: Record, x: float, forgetting: float, work: Record) -> None:
    """Learn one value. ``work`` is a ``WORKSPACE`` record."""
    if density.n_values == 0:
        density.limit = _FIRST_LIMIT
    density.n_values += 1
    density.count = forgetting * density.count + 1
    weight = 1 / density.count
    for i in range(density.size):
        component = density.components[i]
        component.weight = max(component.weight * (1 - weight), LEAST_WEIGHT)
    place(density, density.size, Gaussian(weight, x, 0.0))
    density.size += 1
    density.fixed_widening = 0.0
    if density.size <= density.limit and density.size < CAPACITY:
        return

    h = bandwidth(density)
    compress(density, h, work)
    if density.size > density.limit:
        density.limit *= 1.5
    elif density.size < density.limit / 2:
        density.limit *= 0.6
    if density.size < 3:
        density.fixed_widening = DETAIL_WIDENING * h


@kernel
def bandwidth(density: Record) -> float:
    """The plug-in bandwidth, as a variance, from the roughness of a pilot density."""
    components = density.components
    variance = moment_match(components, first_n(density.size)).variance
    if variance <= NO_VARIANCE:
        return _LEAST_BANDWIDTH
    # In units of the mixture's own variance, where no power can overflow.
    unit = 1 / variance
    pilot = (4 / (3 * density.count)) ** 0.4
    roughness = 0.0
    for i in range(density.size):
        for j in range(i + 1):
            a, b = components[i], components[j]
            precision = 1 / (pilot + (a.variance + b.variance) * unit)
            q = (a.mean - b.mean) ** 2 * unit * precision
            curvature = 3.0 if i == j else 2 * exp2(DECAY * q) * (3 - 6 * q + q * q)
            roughness += a.weight * b.weight * precision**2 * math.sqrt(precision) * curvature
    return max(variance * (math.sqrt(2) * density.count * roughness) ** -0.4, _LEAST_BANDWIDTH)


@kernel
def settle(density: Record) -> None:
    """Prepare for reading, with the widening that the thesis uses."""
    if density.size:
        settle_with(density, density.fixed_widening or bandwidth(density))


@inlined
def settle_with(density: Record, widening: float) -> None:
    """Prepare for reading, with ``widening`` added to every component's variance."""
    for i in range(density.size):
        component, widened = density.components[i], density.bells[i]
        variance = component.variance + widening
        widened.mean = component.mean
        widened.height = component.weight / math.sqrt(2 * math.pi * variance)
        widened.decay = DECAY / variance


@inlined
def read(density: Record, values: np.ndarray, out: np.ndarray) -> None:
    """Write the density at each value, times 2^HEADROOM, to ``out``."""
    if len(values) == 1:  # As in a stream, where starting the loops below costs more than they do.
        total = 0.0
        for i in range(density.size):
            widened = density.bells[i]
            total += _component_at(widened.mean, widened.height, widened.decay, values[0])
        out[0] = total
        return
    for r in range(len(values)):
        out[r] = 0.0
    for i in range(density.size):
        widened = density.bells[i]
        mean, height, decay = widened.mean, widened.height, widened.decay
        for r in range(len(values)):
            out[r] += _component_at(mean, height, decay, values[r])


@inlined
def _component_at(mean: float, height: float, decay: float, x: float) -> float:
    return height * exp2(HEADROOM + decay * (x - mean) ** 2)


@kernel
def evaluate(densities: np.ndarray, feature: int, values: np.ndarray, out: np.ndarray) -> None:
    """Fill ``out``, classes × values, with one feature's densities."""
    for c in range(len(densities)):
        read(densities[c, feature], values, out[c])
        for r in range(len(values)):
            out[c, r] *= 2.0**-HEADROOM
