"""Small sets of weighted Gaussians: their moment match, its error, and how they split.

A set is an array of ``GAUSSIAN`` records and a bit mask, ``members``, that picks some of them.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from occamlab.gmdl.numerics import exp2, inlined, kernel

Record = Any  # One element of a structured array; compiled code reads its fields as attributes.

CAPACITY = 30  # Components of a mixture. Their details, two each, must fit in one mask.
NO_VARIANCE = 1e-20
DECAY = -0.5 / math.log(2)  # exp(-q / 2) = 2^(DECAY q)
_MOST_SPLIT_ROUNDS = 20
_LANES = 8
_MOST_POINTS = 3 * (CAPACITY + 1) + _LANES

GAUSSIAN = np.dtype([("weight", "f8"), ("mean", "f8"), ("variance", "f8")], align=True)
SIGMA_POINTS = np.dtype(
    [(name, "f8", _MOST_POINTS) for name in ("position", "weight", "density", "term")], align=True
)


class Gaussian(NamedTuple):
    weight: float
    mean: float
    variance: float


@inlined
def load(record: Record) -> Gaussian:
    return Gaussian(record.weight, record.mean, record.variance)


@inlined
def store(record: Record, gaussian: Gaussian) -> None:
    record.weight, record.mean, record.variance = gaussian


@inlined
def widen(gaussian: Gaussian, widening: float) -> Gaussian:
    return Gaussian(gaussian.weight, gaussian.mean, gaussian.variance + widening)


@inlined
def reweigh(gaussian: Gaussian, weight: float) -> Gaussian:
    return Gaussian(weight, gaussian.mean, gaussian.variance)


@inlined
def halves(mean: float, variance: float) -> tuple[Gaussian, Gaussian]:
    """Two Gaussians of weight ½ whose joint mean and variance are the given ones."""
    offset = math.sqrt(variance) / 2
    return (
        Gaussian(0.5, mean + offset, 0.75 * variance),
        Gaussian(0.5, mean - offset, 0.75 * variance),
    )


@inlined
def first_n(n: int) -> int:
    """The mask of the first ``n`` Gaussians."""
    return (1 << n) - 1


@inlined
def first_of(members: int) -> int:
    """The position of a mask's first member."""
    return trailing_zeros(members)  # type: ignore[call-arg]


@inlined
def but_first(members: int) -> int:
    """A mask without its first member."""
    return members & (members - 1)


@inlined
def moment_match(gaussians: np.ndarray, members: int) -> Gaussian:
    """The one Gaussian with the set's total weight, mean and variance."""
    # Measured from a member, so that equal means give a variance of exactly 0.
    origin = gaussians[first_of(members)].mean
    weight = shift = spread = 0.0
    rest = members
    while rest:
        member = gaussians[first_of(rest)]
        weight += member.weight
        shift += member.weight * (member.mean - origin)
        rest = but_first(rest)
    mean = origin + shift / weight
    rest = members
    while rest:
        member = gaussians[first_of(rest)]
        spread += member.weight * (member.variance + (member.mean - mean) ** 2)
        rest = but_first(rest)
    return Gaussian(weight, mean, spread / weight)


@kernel
def squared_error(
    gaussians: np.ndarray, members: int, widening: float, single: Gaussian, points: Record
) -> float:
    """The squared unscented Hellinger distance from a widened set of two or more to ``single``."""
    count = _add_sigma_points(points, 0, single)
    rest = members
    while rest:
        count = _add_sigma_points(points, count, widen(load(gaussians[first_of(rest)]), widening))
        rest = but_first(rest)
    n_vectors = (count + _LANES - 1) // _LANES  # The last one's surplus is left out of the sum.

    # Most sets are pairs, so the last two members are left to the loop that makes the terms.
    rest, is_pair = members, True
    while but_first(but_first(rest)):
        member = widen(load(gaussians[first_of(rest)]), widening)
        for i in range(n_vectors * _LANES):
            earlier = 0.0 if is_pair else points.density[i]
            points.density[i] = earlier + _density_at(member, points.position[i])
        rest, is_pair = but_first(rest), False
    one = widen(load(gaussians[first_of(rest)]), widening)
    other = widen(load(gaussians[first_of(but_first(rest))]), widening)
    for vector in range(n_vectors):
        for lane in range(_LANES):  # With a fixed length, LLVM vectorises even a short loop.
            i = vector * _LANES + lane
            x, earlier = points.position[i], 0.0 if is_pair else points.density[i]
            p, q = earlier + _density_at(one, x) + _density_at(other, x), _density_at(single, x)
            points.term[i] = points.weight[i] * (math.sqrt(p) - math.sqrt(q)) ** 2 / (p + q)
    total = 0.0
    for i in range(0, count, 3):
        total += points.term[i] + points.term[i + 1] + points.term[i + 2]
    return total / 2


@inlined
def _add_sigma_points(points: Record, count: int, gaussian: Gaussian) -> int:
    reach = math.sqrt(3 * gaussian.variance)
    points.position[count] = gaussian.mean
    points.position[count + 1] = gaussian.mean + reach
    points.position[count + 2] = gaussian.mean - reach
    points.weight[count] = gaussian.weight * (2 / 3)
    points.weight[count + 1] = points.weight[count + 2] = gaussian.weight * (1 / 6)
    return count + 3


@inlined
def _density_at(gaussian: Gaussian, x: float) -> float:
    """The weighted density at x, times √2π."""
    height = gaussian.weight / math.sqrt(gaussian.variance)
    return height * exp2(DECAY / gaussian.variance * (x - gaussian.mean) ** 2)


@kernel
def split(gaussians: np.ndarray, members: int, widening: float, start: Gaussian) -> int:
    """Cluster two or more members around two centres, and return the first side's mask.

    The centres begin as the halves of ``start``.
    """
    others = but_first(members)
    if not but_first(others):
        return members ^ others
    first, second = halves(start.mean, start.variance)
    side = 0
    for _ in range(_MOST_SPLIT_ROUNDS):
        nearer = _nearer_to_first(gaussians, members, widening, first, second)
        if nearer == 0:
            return members ^ others
        if nearer == members:
            return others
        if nearer == side:
            break
        side = nearer
        first = widen(moment_match(gaussians, side), widening)
        second = widen(moment_match(gaussians, members ^ side), widening)
    return side


@inlined
def _nearer_to_first(
    gaussians: np.ndarray, members: int, widening: float, first: Gaussian, second: Gaussian
) -> int:
    """The members whose Kullback-Leibler divergence is no greater from the first centre."""
    log_ratio = math.log(first.variance / second.variance)
    nearer = 0
    while members:
        i = first_of(members)
        member = gaussians[i]
        to_first = first.variance + (first.mean - member.mean) ** 2
        to_second = second.variance + (second.mean - member.mean) ** 2
        nearer |= int(to_first - to_second <= log_ratio * (member.variance + widening)) << i
        members = but_first(members)
    return nearer
