"""Compression of a mixture: revive what has grown apart, group what is alike, merge each group."""

import numpy as np

from occamlab.gmdl.gaussians import (
    CAPACITY,
    GAUSSIAN,
    NO_VARIANCE,
    SIGMA_POINTS,
    Gaussian,
    Record,
    but_first,
    first_n,
    first_of,
    halves,
    load,
    moment_match,
    reweigh,
    split,
    squared_error,
    store,
    widen,
)
from occamlab.gmdl.numerics import inlined, kernel

MOST_GROUPS = 20  # Leaves room below CAPACITY for new and revived components.
LEAST_WEIGHT = 1e-100  # Forgetting must not wear a weight down to 0.
DETAIL_WIDENING = 1 / 8
_TOLERANCE = 0.1**2  # On the squared error.
_POINT_VARIANCE = 1e-12
_BOTH = 0b11

# A lone detail has a second of weight 0.
DETAIL = np.dtype([("pair", GAUSSIAN, 2)], align=True)
WORKSPACE = np.dtype(
    [
        ("points", SIGMA_POINTS),
        ("groups", "i8", MOST_GROUPS),
        ("errors", "f8", MOST_GROUPS),
        ("matches", GAUSSIAN, MOST_GROUPS),
        ("details", DETAIL, MOST_GROUPS),
        ("pool", GAUSSIAN, 2 * CAPACITY),
    ],
    align=True,
)


@kernel
def compress(mixture: Record, bandwidth: float, work: Record) -> None:
    """Replace the components by as few as describe them within the tolerance."""
    _revive(mixture, bandwidth, work)
    n_groups = _group(mixture, bandwidth, work)
    for g in range(n_groups):
        _merge_details(mixture, work.groups[g], bandwidth, work.pool, work.details[g])
    for g in range(n_groups):
        store(mixture.components[g], load(work.matches[g]))
        _set_pair(mixture.details[g], load(work.details[g].pair[0]), load(work.details[g].pair[1]))
    mixture.size = n_groups


@inlined
def place(mixture: Record, i: int, component: Gaussian) -> None:
    """Make a new component, whose detail is its halves, or itself if it is a point."""
    store(mixture.components[i], component)
    if component.variance > _POINT_VARIANCE:
        first, second = halves(component.mean, component.variance)
    else:
        first, second = reweigh(component, 1.0), reweigh(component, 0.0)
    _set_pair(mixture.details[i], first, second)


@inlined
def _set_pair(detail: Record, first: Gaussian, second: Gaussian) -> None:
    store(detail.pair[0], first)
    store(detail.pair[1], second)


@inlined
def _part(detail: Record, weight: float) -> Gaussian:
    """One of a component's details, weighted by the component."""
    return reweigh(load(detail), max(weight * detail.weight, LEAST_WEIGHT))


@inlined
def _may_err(whole: Gaussian) -> bool:
    """Whether a set with this match can exceed the tolerance: its weight bounds its error²."""
    return whole.variance > NO_VARIANCE and whole.weight > _TOLERANCE


@inlined
def _revive(mixture: Record, bandwidth: float, work: Record) -> None:
    """Replace each component that no longer resembles its two details by those details."""
    i = 0
    while i < mixture.size < CAPACITY:
        component, pair = load(mixture.components[i]), mixture.details[i].pair
        if pair[1].weight > 0 and _may_err(component):
            single = widen(reweigh(component, 1.0), bandwidth)
            error = component.weight * squared_error(pair, _BOTH, bandwidth, single, work.points)
            if error > _TOLERANCE:
                place(mixture, mixture.size, _part(pair[1], component.weight))
                place(mixture, i, _part(pair[0], component.weight))
                mixture.size += 1
        i += 1


@inlined
def _group(mixture: Record, bandwidth: float, work: Record) -> int:
    """Split the worst group until each resembles its match. Return the number of groups."""
    components = mixture.components
    _set_group(components, first_n(mixture.size), bandwidth, 0.0, work, 0)
    for n_groups in range(1, MOST_GROUPS):
        worst = 0
        for g in range(1, n_groups):
            if work.errors[g] > work.errors[worst]:
                worst = g
        if work.errors[worst] <= _TOLERANCE:
            return n_groups
        members = work.groups[worst]
        side = split(components, members, bandwidth, load(work.matches[worst]))
        _set_group(components, side, bandwidth, bandwidth, work, worst)
        _set_group(components, members ^ side, bandwidth, bandwidth, work, n_groups)
    return MOST_GROUPS


@inlined
def _set_group(
    components: np.ndarray,
    members: int,
    bandwidth: float,
    match_widening: float,
    work: Record,
    g: int,
) -> None:
    whole = moment_match(components, members)
    work.groups[g] = members
    store(work.matches[g], whole)
    work.errors[g] = 0.0
    if but_first(members) and _may_err(whole):
        single = widen(whole, match_widening)
        work.errors[g] = squared_error(components, members, bandwidth, single, work.points)


@inlined
def _merge_details(
    mixture: Record, members: int, bandwidth: float, pool: np.ndarray, merged: Record
) -> None:
    """Pool a group's details, and reduce them to the two that its merged component keeps."""
    if not but_first(members):
        pair = mixture.details[first_of(members)].pair
        _set_pair(merged, load(pair[0]), load(pair[1]))
        return
    count = 0
    while members:
        i = first_of(members)
        for k in range(2):
            detail = mixture.details[i].pair[k]
            store(pool[count], _part(detail, mixture.components[i].weight))
            count += detail.weight > 0
        members = but_first(members)
    pooled, widening = first_n(count), DETAIL_WIDENING * bandwidth
    whole = moment_match(pool, pooled)
    side = split(pool, pooled, widening, widen(whole, widening))
    first, second = moment_match(pool, side), moment_match(pool, pooled ^ side)
    _set_pair(
        merged,
        reweigh(first, first.weight / whole.weight),
        reweigh(second, second.weight / whole.weight),
    )
