"""The online kernel density of one variable (Kristan, Leonardis and Skočaj, 2011).

A density is one ``DENSITY`` record, all zeros at first. ``add`` its values, ``settle`` it, and
then ``read`` it. When it has too many components, it is *compressed*: what has grown apart is
revived, what is alike is grouped, and each group is merged.

A *set* is an array of Gaussians' records and a bit mask, ``members``, that picks some of them.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from occamlab.gmdl.numerics import exp2
from occamlab.runtime.compilation import inline, kernel

Record = Any  # One element of a structured array; compiled code reads its fields as attributes.

CAPACITY = 30  # Components of a mixture. Their details, two each, must fit in one mask.
MOST_GROUPS = 20  # Leaves room below CAPACITY for new and revived components.
HEADROOM = 128  # `read` scales by 2^HEADROOM, so that the least densities do not underflow.
NO_VARIANCE = 1e-20
_DECAY = -0.5 / math.log(2)  # exp(-q / 2) = 2^(_DECAY q)
_LEAST_WEIGHT = 1e-100  # Forgetting must not wear a weight down to 0.
_LEAST_BANDWIDTH = 1e-10
_FIRST_LIMIT = 3
# Compression.
_TOLERANCE = 0.1**2  # On the squared error.
_DETAIL_WIDENING = 1 / 8
_POINT_VARIANCE = 1e-12
_MOST_SPLIT_ROUNDS = 20
_BOTH = 0b11
_LANES = 8
_MOST_POINTS = 3 * (CAPACITY + 1) + _LANES

_GAUSSIAN = np.dtype([("weight", "f8"), ("mean", "f8"), ("variance", "f8")], align=True)
_DETAIL = np.dtype([("pair", _GAUSSIAN, 2)], align=True)  # A lone one has a second of weight 0.
_WIDENED = np.dtype([("mean", "f8"), ("height", "f8"), ("decay", "f8")], align=True)
DENSITY = np.dtype(
    [
        ("n_values", "i8"),
        ("size", "i8"),
        ("bells", _WIDENED, CAPACITY),  # Ready to read. Stored models hold this name.
        ("count", "f8"),  # n_values, less what has been forgotten.
        ("limit", "f8"),  # More components than this are compressed.
        ("fixed_widening", "f8"),  # If not 0, it is read with this in place of its bandwidth.
        ("components", _GAUSSIAN, CAPACITY),
        ("details", _DETAIL, CAPACITY),
    ],
    align=True,
)
_SIGMA_POINTS = np.dtype(
    [(name, "f8", _MOST_POINTS) for name in ("position", "weight", "density", "term")], align=True
)
WORKSPACE = np.dtype(
    [
        ("points", _SIGMA_POINTS),
        ("groups", "i8", MOST_GROUPS),
        ("errors", "f8", MOST_GROUPS),
        ("matches", _GAUSSIAN, MOST_GROUPS),
        ("details", _DETAIL, MOST_GROUPS),
        ("pool", _GAUSSIAN, 2 * CAPACITY),
    ],
    align=True,
)
_first_of: Any = trailing_zeros  # The position of a mask's first member.


class Gaussian(NamedTuple):
    weight: float
    mean: float
    variance: float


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
        component.weight = max(component.weight * (1 - weight), _LEAST_WEIGHT)
    _place(density, density.size, Gaussian(weight, x, 0.0))
    density.size += 1
    density.fixed_widening = 0.0
    if density.size <= density.limit and density.size < CAPACITY:
        return

    h = bandwidth(density)
    _compress(density, h, work)
    if density.size > density.limit:
        density.limit *= 1.5
    elif density.size < density.limit / 2:
        density.limit *= 0.6
    if density.size < 3:
        density.fixed_widening = _DETAIL_WIDENING * h


@kernel
def bandwidth(density: Record) -> float:
    """The plug-in bandwidth, as a variance, from the roughness of a pilot density."""
    components = density.components
    variance = _moment_match(components, _first_n(density.size)).variance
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
            curvature = 3.0 if i == j else 2 * exp2(_DECAY * q) * (3 - 6 * q + q * q)
            roughness += a.weight * b.weight * precision**2 * math.sqrt(precision) * curvature
    return max(variance * (math.sqrt(2) * density.count * roughness) ** -0.4, _LEAST_BANDWIDTH)


@inline
def settle(density: Record, widening: float) -> None:
    """Prepare for reading, with ``widening`` added to every component's variance."""
    for i in range(density.size):
        component, widened = density.components[i], density.bells[i]
        variance = component.variance + widening
        widened.mean = component.mean
        widened.height = component.weight / math.sqrt(2 * math.pi * variance)
        widened.decay = _DECAY / variance


@inline
def read(density: Record, values: np.ndarray, out: np.ndarray) -> None:
    """Write the density at each value, times 2^HEADROOM, to ``out``."""
    if len(values) == 1:  # As in a stream, where starting the loops below costs more than they do.
        total = 0.0
        for i in range(density.size):
            widened = density.bells[i]
            total += _component_at(widened.mean, widened.height, widened.decay, values[0])
        out[0] = total
        return
    out[: len(values)] = 0.0
    for i in range(density.size):
        widened = density.bells[i]
        mean, height, decay = widened.mean, widened.height, widened.decay
        for r in range(len(values)):
            out[r] += _component_at(mean, height, decay, values[r])


@inline
def _component_at(mean: float, height: float, decay: float, x: float) -> float:
    return height * exp2(HEADROOM + decay * (x - mean) ** 2)


@kernel
def evaluate(densities: np.ndarray, feature: int, values: np.ndarray, out: np.ndarray) -> None:
    """Fill ``out``, classes × values, with one feature's densities."""
    for c in range(len(densities)):
        read(densities[c, feature], values, out[c])
        for r in range(len(values)):
            out[c, r] *= 2.0**-HEADROOM


@kernel
def _compress(mixture: Record, bandwidth: float, work: Record) -> None:
    """Replace the components by as few as describe them within the tolerance."""
    _revive(mixture, bandwidth, work)
    n_groups = _group(mixture, bandwidth, work)
    for g in range(n_groups):
        _merge_details(mixture, bandwidth, work, g)
    for g in range(n_groups):
        mixture.components[g], mixture.details[g] = work.matches[g], work.details[g]
    mixture.size = n_groups


@inline
def _place(mixture: Record, i: int, component: Gaussian) -> None:
    """Make a new component, whose detail is its halves, or itself if it is a point."""
    _store(mixture.components[i], component)
    if component.variance > _POINT_VARIANCE:
        first, second = _halves(component.mean, component.variance)
    else:
        first, second = _reweigh(component, 1.0), _reweigh(component, 0.0)
    _store(mixture.details[i].pair[0], first)
    _store(mixture.details[i].pair[1], second)


@inline
def _part(detail: Record, weight: float) -> Gaussian:
    """One of a component's details, weighted by the component."""
    return _reweigh(_load(detail), max(weight * detail.weight, _LEAST_WEIGHT))


@inline
def _may_err(whole: Gaussian) -> bool:
    """Whether a set with this match can exceed the tolerance: its weight bounds its error²."""
    return whole.variance > NO_VARIANCE and whole.weight > _TOLERANCE


@inline
def _revive(mixture: Record, bandwidth: float, work: Record) -> None:
    """Replace each component that no longer resembles its two details by those details."""
    i = 0
    while i < mixture.size < CAPACITY:
        component, pair = _load(mixture.components[i]), mixture.details[i].pair
        if pair[1].weight > 0 and _may_err(component):
            single = _widen(_reweigh(component, 1.0), bandwidth)
            error = component.weight * _squared_error(pair, _BOTH, bandwidth, single, work.points)
            if error > _TOLERANCE:
                _place(mixture, mixture.size, _part(pair[1], component.weight))
                _place(mixture, i, _part(pair[0], component.weight))
                mixture.size += 1
        i += 1


@inline
def _group(mixture: Record, bandwidth: float, work: Record) -> int:
    """Split the worst group until each resembles its match. Return the number of groups."""
    components = mixture.components
    _set_group(components, _first_n(mixture.size), bandwidth, 0.0, work, 0)
    for n_groups in range(1, MOST_GROUPS):
        worst = 0
        for g in range(1, n_groups):
            if work.errors[g] > work.errors[worst]:
                worst = g
        if work.errors[worst] <= _TOLERANCE:
            return n_groups
        members = work.groups[worst]
        side = _split(components, members, bandwidth, _load(work.matches[worst]))
        _set_group(components, side, bandwidth, bandwidth, work, worst)
        _set_group(components, members ^ side, bandwidth, bandwidth, work, n_groups)
    return MOST_GROUPS


@inline
def _set_group(
    components: np.ndarray,
    members: int,
    bandwidth: float,
    match_widening: float,
    work: Record,
    g: int,
) -> None:
    whole = _moment_match(components, members)
    work.groups[g] = members
    _store(work.matches[g], whole)
    work.errors[g] = 0.0
    if _but_first(members) and _may_err(whole):
        single = _widen(whole, match_widening)
        work.errors[g] = _squared_error(components, members, bandwidth, single, work.points)


@inline
def _merge_details(mixture: Record, bandwidth: float, work: Record, g: int) -> None:
    """Pool a group's details, and reduce them to the two that its merged component keeps."""
    members, pool = work.groups[g], work.pool
    if not _but_first(members):
        work.details[g] = mixture.details[_first_of(members)]
        return
    count = 0
    while members:
        i = _first_of(members)
        for k in range(2):
            detail = mixture.details[i].pair[k]
            _store(pool[count], _part(detail, mixture.components[i].weight))
            count += detail.weight > 0
        members = _but_first(members)
    pooled, widening = _first_n(count), _DETAIL_WIDENING * bandwidth
    whole = _moment_match(pool, pooled)
    side = _split(pool, pooled, widening, _widen(whole, widening))
    first, second = _moment_match(pool, side), _moment_match(pool, pooled ^ side)
    _store(work.details[g].pair[0], _reweigh(first, first.weight / whole.weight))
    _store(work.details[g].pair[1], _reweigh(second, second.weight / whole.weight))


@inline
def _load(record: Record) -> Gaussian:
    return Gaussian(record.weight, record.mean, record.variance)


@inline
def _store(record: Record, gaussian: Gaussian) -> None:
    record.weight, record.mean, record.variance = gaussian


@inline
def _widen(gaussian: Gaussian, widening: float) -> Gaussian:
    return Gaussian(gaussian.weight, gaussian.mean, gaussian.variance + widening)


@inline
def _reweigh(gaussian: Gaussian, weight: float) -> Gaussian:
    return Gaussian(weight, gaussian.mean, gaussian.variance)


@inline
def _halves(mean: float, variance: float) -> tuple[Gaussian, Gaussian]:
    """Two Gaussians of weight ½ whose joint mean and variance are the given ones."""
    offset = math.sqrt(variance) / 2
    return (
        Gaussian(0.5, mean + offset, 0.75 * variance),
        Gaussian(0.5, mean - offset, 0.75 * variance),
    )


@inline
def _first_n(n: int) -> int:
    """The mask of the first ``n`` Gaussians."""
    return (1 << n) - 1


@inline
def _but_first(members: int) -> int:
    """A mask without its first member."""
    return members & (members - 1)


@inline
def _moment_match(gaussians: np.ndarray, members: int) -> Gaussian:
    """The one Gaussian with the set's total weight, mean and variance."""
    # Measured from a member, so that equal means give a variance of exactly 0.
    origin = gaussians[_first_of(members)].mean
    weight = shift = spread = 0.0
    rest = members
    while rest:
        member = gaussians[_first_of(rest)]
        weight += member.weight
        shift += member.weight * (member.mean - origin)
        rest = _but_first(rest)
    mean = origin + shift / weight
    rest = members
    while rest:
        member = gaussians[_first_of(rest)]
        spread += member.weight * (member.variance + (member.mean - mean) ** 2)
        rest = _but_first(rest)
    return Gaussian(weight, mean, spread / weight)


@kernel
def _squared_error(
    gaussians: np.ndarray, members: int, widening: float, single: Gaussian, points: Record
) -> float:
    """The squared unscented Hellinger distance from a widened set of two or more to ``single``."""
    count = _add_sigma_points(points, 0, single)
    rest = members
    while rest:
        count = _add_sigma_points(
            points, count, _widen(_load(gaussians[_first_of(rest)]), widening)
        )
        rest = _but_first(rest)
    n_vectors = (count + _LANES - 1) // _LANES  # The last one's surplus is left out of the sum.

    # Most sets are pairs, so the last two members are left to the loop that makes the terms.
    rest, is_pair = members, True
    while _but_first(_but_first(rest)):
        member = _widen(_load(gaussians[_first_of(rest)]), widening)
        for i in range(n_vectors * _LANES):
            earlier = 0.0 if is_pair else points.density[i]
            points.density[i] = earlier + _density_at(member, points.position[i])
        rest, is_pair = _but_first(rest), False
    one = _widen(_load(gaussians[_first_of(rest)]), widening)
    other = _widen(_load(gaussians[_first_of(_but_first(rest))]), widening)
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


@inline
def _add_sigma_points(points: Record, count: int, gaussian: Gaussian) -> int:
    reach = math.sqrt(3 * gaussian.variance)
    points.position[count] = gaussian.mean
    points.position[count + 1] = gaussian.mean + reach
    points.position[count + 2] = gaussian.mean - reach
    points.weight[count] = gaussian.weight * (2 / 3)
    points.weight[count + 1] = points.weight[count + 2] = gaussian.weight * (1 / 6)
    return count + 3


@inline
def _density_at(gaussian: Gaussian, x: float) -> float:
    """The weighted density at x, times √2π."""
    height = gaussian.weight / math.sqrt(gaussian.variance)
    return height * exp2(_DECAY / gaussian.variance * (x - gaussian.mean) ** 2)


@kernel
def _split(gaussians: np.ndarray, members: int, widening: float, start: Gaussian) -> int:
    """Cluster two or more members around two centres, and return the first side's mask.

    The centres begin as the halves of ``start``.
    """
    others = _but_first(members)
    if not _but_first(others):
        return members ^ others
    first, second = _halves(start.mean, start.variance)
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
        first = _widen(_moment_match(gaussians, side), widening)
        second = _widen(_moment_match(gaussians, members ^ side), widening)
    return side


@inline
def _nearer_to_first(
    gaussians: np.ndarray, members: int, widening: float, first: Gaussian, second: Gaussian
) -> int:
    """The members whose Kullback-Leibler divergence is no greater from the first centre."""
    log_ratio = math.log(first.variance / second.variance)
    nearer = 0
    while members:
        i = _first_of(members)
        member = gaussians[i]
        to_first = first.variance + (first.mean - member.mean) ** 2
        to_second = second.variance + (second.mean - member.mean) ** 2
        nearer |= int(to_first - to_second <= log_ratio * (member.variance + widening)) << i
        members = _but_first(members)
    return nearer
