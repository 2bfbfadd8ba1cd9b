"""An order of points in which each run of 32, 32², … is compact: that of a k-d tree."""

import math

import numpy as np

from occamlab.neighbors.compiled import kernel, step
from occamlab.neighbors.lanes import LANES

SAMPLED_PAIRS = 48
#: Equal coordinates are not parted if this share of a run has them.
LARGE_TIE = 0.4


def compact_order(points: np.ndarray, chosen: np.ndarray, caps: np.ndarray) -> np.ndarray:
    """The chosen points, reordered. Only the first ``len(caps)`` axes count."""
    order = chosen.copy()
    if len(caps):
        keys, stops = np.empty(len(order), np.float32), np.empty(len(order) + 1, np.int64)
        _split_all(points, caps, order, keys, stops, np.empty_like(caps))
    return order


@kernel
def _split_all(
    points: np.ndarray,
    caps: np.ndarray,
    order: np.ndarray,
    keys: np.ndarray,
    stops: np.ndarray,
    spreads: np.ndarray,
) -> None:
    """Cut the first run that reaches into two leaves, until there is none."""
    start, depth = 0, 0
    stops[depth] = len(order)
    while depth >= 0:
        stop = stops[depth]
        if start // LANES >= (stop - 1) // LANES:
            start = stop
            depth -= 1
            continue
        axis = _widest_axis(points, caps, order, start, stop, spreads)
        for place in range(start, stop):
            key = points[order[place], axis]
            keys[place] = np.inf if math.isnan(key) else key
        middle = _aligned_middle(start, stop)
        _select(keys, order, start, stop, middle)
        cut = _beside_large_tie(keys, start, stop, middle)
        if cut != middle:
            _select(keys, order, start, stop, cut)
        depth += 1
        stops[depth] = cut


@step
def _aligned_middle(start: int, stop: int) -> int:
    """The place nearest to the middle at which one of the largest subtrees ends."""
    subtree = LANES
    while start // (subtree * LANES) < (stop - 1) // (subtree * LANES):
        subtree *= LANES
    return (start + stop + subtree) // (2 * subtree) * subtree


@step
def _beside_large_tie(keys: np.ndarray, start: int, stop: int, middle: int) -> int:
    """Where to cut instead, if the middle falls among many equal keys.

    A cut through the zeros of an indicator column would leave zeros and ones in one half, again
    and again, and no box could tell them apart.
    """
    tie_start, tie_stop = start, start
    for place in range(start, stop):
        tie_start += keys[place] < keys[middle]
        tie_stop += keys[place] <= keys[middle]
    size = tie_stop - tie_start
    if size < LARGE_TIE * (stop - start) or size == stop - start:
        return middle
    return tie_start if tie_start - start > stop - tie_stop else tie_stop


@step
def _widest_axis(
    points: np.ndarray,
    caps: np.ndarray,
    order: np.ndarray,
    start: int,
    stop: int,
    spreads: np.ndarray,
) -> int:
    """The axis that adds most to the distances between some pairs of these points."""
    half = (stop - start) // 2
    for axis in range(len(caps)):
        spreads[axis] = 0
    for place in range(start, start + half, half // SAMPLED_PAIRS + 1):
        one, other = order[place], order[place + half]
        for axis in range(len(caps)):
            difference = points[one, axis] - points[other, axis]
            square = difference * difference
            if not math.isnan(square):
                spreads[axis] += square if square < caps[axis] else caps[axis]
    widest = 0
    for axis in range(len(caps)):
        if spreads[axis] > spreads[widest]:
            widest = axis
    return widest


@step
def _select(keys: np.ndarray, order: np.ndarray, start: int, stop: int, cut: int) -> None:
    """Hoare's quickselect: bring the smallest keys, and their points, in front of the cut."""
    low, high = start, stop - 1
    while low < high:
        pivot = keys[(low + high) // 2]
        left, right = low, high
        while left <= right:
            while keys[left] < pivot:
                left += 1
            while keys[right] > pivot:
                right -= 1
            if left <= right:
                keys[left], keys[right] = keys[right], keys[left]
                order[left], order[right] = order[right], order[left]
                left += 1
                right -= 1
        if right < cut:
            low = left
        if cut < left:
            high = right
