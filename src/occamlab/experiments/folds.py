"""Stratified splits. Unlike scikit-learn's, they accept classes of any size."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

VALIDATION_SHARE = 5  # one training row in five


@dataclass(frozen=True)
class Split:
    """Row positions, and a seed for whatever is random within this split."""

    train: np.ndarray
    test: np.ndarray
    seed: int
    repeat: int = 0
    fold: int = 0


def shuffled_folds(y: np.ndarray, count: int, seed: int, repeats: int = 1) -> Iterator[Split]:
    """Stratified folds, with the training rows in shuffled order."""
    for repeat in range(repeats):
        order = np.random.default_rng([seed, repeat]).permutation(len(y))
        folds = _deal(y[order], count)
        for fold in range(min(count, len(y))):
            held_out = folds == fold
            yield Split(order[~held_out], order[held_out], _seed(seed, repeat, fold), repeat, fold)


def consecutive_folds(y: np.ndarray, count: int, seed: int) -> Iterator[Split]:
    """Each class's rows, in file order, cut into runs: the first ones a row longer if need be."""
    folds = np.empty(len(y), dtype=int)
    for label in np.unique(y):
        for fold, rows in enumerate(np.array_split(np.flatnonzero(y == label), count)):
            folds[rows] = fold
    for fold in range(folds.max() + 1):
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        yield Split(train, test, _seed(seed, 0, fold), fold=fold)


def validation_split(y: np.ndarray, seed: int) -> Split:
    """A stratified hold-out that keeps the rows' order."""
    split = next(shuffled_folds(y, VALIDATION_SHARE, seed))
    return Split(np.sort(split.train), np.sort(split.test), seed)


def stratified_subset(y: np.ndarray, size: int, seed: int) -> np.ndarray:
    """About ``size`` ascending row positions, with each class in its share."""
    parts = max(1, round(len(y) / size))
    return np.sort(next(shuffled_folds(y, parts, seed)).test)


def _deal(y: np.ndarray, count: int) -> np.ndarray:
    """Deal the rows to the folds like cards, one class after another."""
    folds = np.empty(len(y), dtype=np.int32)
    folds[np.argsort(y, kind="stable")] = np.arange(len(y)) % count
    return folds


def _seed(*identity: int) -> int:
    # The fourth word keeps these seeds apart from the shuffle's: trailing zeros do not count.
    return int(np.random.SeedSequence([*identity, 1]).generate_state(1)[0])
