"""An order of points in which each run of 32, 32², … is compact: that of a k-d tree."""

import math

import numpy as np

from occamlab.neighbors.compiled import kernel, step
from occamlab.neighbors.lanes import LANES

SAMPLED_PAIRS = 48
MOST_PENDING_RUNS = 128


def compact_order(points: np.ndarray, caps: np.ndarray) -> np.ndarray:
    order = np.arange(len(points))
    keys = np.empty(len(points), np.float32)
    _split_all(points, caps, order, keys, np.empty(MOST_PENDING_RUNS, np.int64))
    return order


@kernel
def _split_all(
    points: np.ndarray, caps: np.ndarray, order: np.ndarray, keys: np.ndarray, stops: np.ndarray
) -> None:
    """Halve the first run that is longer than a leaf, until there is none."""
    start, depth = 0, 0
    stops[depth] = len(order)
    while depth >= 0 and len(caps):
        stop = stops[depth]
        if stop - start <= LANES:
            start = stop
            depth -= 1
            continue
        axis = _widest_axis(points, caps, order[start:stop])
        for place in range(start, stop):
            key = points[order[place], axis]
            keys[place] = np.inf if math.isnan(key) else key
        half = _aligned_half(stop - start)
        _select(keys[start:stop], order[start:stop], half)
        depth += 1
        stops[depth] = start + half


@step
def _aligned_half(size: int) -> int:
    """About half, in whole subtrees."""
    subtree = LANES
    while subtree * LANES < size:
        subtree *= LANES
    return (size + subtree) // (2 * subtree) * subtree


@step
def _widest_axis(points: np.ndarray, caps: np.ndarray, run: np.ndarray) -> int:
    """The axis that adds most to the distances between some pairs of these points."""
    half = len(run) // 2
    stride = half // SAMPLED_PAIRS + 1
    widest, widest_spread = 0, 0.0
    for axis in range(len(caps)):
        spread = 0.0
        for place in range(0, half, stride):
            difference = points[run[place], axis] - points[run[place + half], axis]
            if not math.isnan(difference):
                spread += min(difference * difference, caps[axis])
        if spread > widest_spread:
            widest, widest_spread = axis, spread
    return widest


@step
def _select(keys: np.ndarray, run: np.ndarray, count: int) -> None:
    """Hoare's quickselect: bring the ``count`` smallest keys, and their points, to the front."""
    low, high = 0, len(keys) - 1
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
                run[left], run[right] = run[right], run[left]
                left += 1
                right -= 1
        if right < count:
            low = left
        if count < left:
            high = right
