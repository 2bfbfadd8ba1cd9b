"""Whether a table's rows are in an order that tells something, as when it is sorted."""

import numpy as np

_DEVIATIONS = 4.0
_MOST_PAIRS = 5_000


def learning_order(rows: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """A fixed shuffle if the labels, or any column's sides of its median, come in runs or turns."""
    if len(rows) < 2:
        return None
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    if not _is_beyond_chance(labels[1:] == labels[:-1], shares @ shares):
        step = -(-len(rows) // _MOST_PAIRS)
        pairs = np.array([rows[:-1:step], rows[1::step]], np.float64)
        ordered = np.sort(pairs[0], axis=0)
        last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=0) - 1, 0)
        low, high = np.take_along_axis(ordered, np.array([last // 2, (last + 1) // 2]), axis=0)
        sides = (pairs > high).astype(np.int8) - (pairs < low)
        chance = sum((sides == side).mean(axis=(0, 1)) ** 2 for side in (-1, 0, 1))
        if not _is_beyond_chance(sides[0] == sides[1], chance):
            return None
    return np.random.RandomState(0).permutation(len(rows))  # numpy never changes this generator.


def _is_beyond_chance(repeats: np.ndarray, chance: np.ndarray | float) -> bool:
    deviation = np.sqrt(chance * (1 - chance) / len(repeats))
    return bool(np.any(np.abs(repeats.mean(axis=0) - chance) > _DEVIATIONS * deviation))
