"""Splits into training and test rows. Unlike scikit-learn's, they accept classes of any size."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import scipy

from occamlab.evaluation.specs import TableForm
from occamlab.table import Table

VALIDATION_SHARE = 5  # one training row in five


@dataclass(frozen=True)
class Rows:
    """What a split must know: each row's class code and, if the table has them, group and time."""

    y: np.ndarray
    groups: np.ndarray | None = None
    times: np.ndarray | None = None

    @classmethod
    def of(cls, table: Table) -> "Rows":
        groups = None if table.groups is None else table.groups.factorize()[0]
        times = None if table.times is None else table.times.rank(method="dense").to_numpy()
        return cls(table.labels.cat.codes.to_numpy(dtype=np.int64), groups, times)

    def take(self, positions: np.ndarray) -> "Rows":
        groups, times = (
            None if one is None else one[positions] for one in (self.groups, self.times)
        )
        return Rows(self.y[positions], groups, times)


@dataclass(frozen=True)
class Split:
    """Row positions, and a seed for whatever is random within this split."""

    train: np.ndarray
    test: np.ndarray
    seed: int
    repeat: int = 0
    fold: int = 0


def shuffled_folds(rows: Rows, count: int, seed: int, repeats: int = 1) -> Iterator[Split]:
    """Stratified folds that keep each group whole, with the training rows in shuffled order."""
    for repeat in range(repeats):
        order = np.random.default_rng([seed, repeat]).permutation(len(rows.y))
        shuffled = rows.take(order)
        folds = _deal(shuffled.y, count) if rows.groups is None else _deal_groups(shuffled, count)
        for fold in range(folds.max() + 1):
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


def forward_folds(rows: Rows, count: int, seed: int) -> Iterator[Split]:
    """Cut time into ``count + 1`` periods, and test each but the first on all that came before.

    Rows of one time share a period. A group that is tested is left out of that fold's training.
    """
    assert rows.times is not None
    cuts = np.quantile(rows.times, np.arange(1, count + 1) / (count + 1), method="lower")
    last_cut = rows.times[rows.times < rows.times.max()].max(initial=rows.times.min())
    periods = np.searchsorted(np.unique(np.minimum(cuts, last_cut)), rows.times)
    order = np.random.default_rng(seed).permutation(len(periods))
    for fold in range(periods.max()):
        train, test = order[periods[order] <= fold], order[periods[order] == fold + 1]
        if rows.groups is not None:
            train = train[~np.isin(rows.groups[train], rows.groups[test])]
        yield Split(train, test, _seed(seed, 0, fold), fold=fold)


def given_folds(pairs: Sequence[tuple[np.ndarray, np.ndarray]], seed: int) -> Iterator[Split]:
    """A splitter's folds. One that tests no new row starts the next repeat."""
    repeat, fold, tested = 0, 0, np.empty(0, int)
    for train, test in pairs:
        if np.isin(test, tested).all():
            repeat, fold, tested = repeat + 1, 0, np.empty(0, int)
        fold_seed = _seed(seed, repeat, fold)
        shuffled = np.random.default_rng(fold_seed).permutation(train)
        yield Split(shuffled, test, fold_seed, repeat, fold)
        fold, tested = fold + 1, np.union1d(tested, test)


def validation_split(rows: Rows, seed: int) -> Split:
    """A hold-out that keeps the rows' order: the latest rows if there are times."""
    if rows.times is None:
        split = next(shuffled_folds(rows, VALIDATION_SHARE, seed))
    else:
        *_, split = forward_folds(rows, VALIDATION_SHARE - 1, seed)
    return replace(split, train=np.sort(split.train), test=np.sort(split.test))


def stratified_subset(y: np.ndarray, size: int, seed: int) -> np.ndarray:
    """About ``size`` ascending row positions, with each class in its share."""
    return np.sort(next(shuffled_folds(Rows(y), max(1, round(len(y) / size)), seed)).test)


def _deal(y: np.ndarray, count: int, sizes: np.ndarray | None = None) -> np.ndarray:
    """Deal to the folds like cards: one class after another, and the largest groups first."""
    order = np.argsort(y, kind="stable") if sizes is None else np.lexsort((-sizes, y))
    folds = np.empty(len(y), dtype=np.int32)
    folds[order] = np.arange(len(y)) % count
    return folds


def _deal_groups(rows: Rows, count: int) -> np.ndarray:
    """A group counts for the rarest class that it has, which is the hardest to spread."""
    assert rows.groups is not None
    _, first_rows, group_of_row = np.unique(rows.groups, return_index=True, return_inverse=True)
    group_of_row = np.argsort(np.argsort(first_rows))[group_of_row]  # in the shuffled order
    rarity = np.argsort(np.argsort(np.bincount(rows.y), kind="stable"))
    rarest = np.full(len(first_rows), len(rarity))
    np.minimum.at(rarest, group_of_row, rarity[rows.y])
    return _deal(rarest, count, np.bincount(group_of_row))[group_of_row]


def _seed(*identity: int) -> int:
    # The fourth word keeps these seeds apart from the shuffle's: trailing zeros do not count.
    return int(np.random.SeedSequence([*identity, 1]).generate_state(1)[0])


@dataclass(frozen=True)
class Data:
    """The ``nominal`` columns of ``X`` hold level codes, or categories if it is a frame."""

    X: Any
    rows: Rows
    n_classes: int
    nominal: tuple[int, ...] = ()

    @property
    def y(self) -> np.ndarray:
        return self.rows.y


@lru_cache(maxsize=1)
def encoded(
    table: Table, encoding: TableForm, *, leak_label: bool = False, encode_all: bool = False
) -> Data:
    """Encode the whole table at once. That looks at no label, unless told to leak it."""
    from occamlab.inputs.preparation import MOST_LEVELS, indicator_codes, level_codes, one_hot

    rows = Rows.of(table)
    X: Any = table.features
    nominal = tuple(np.flatnonzero(table.features.dtypes == "category").tolist())
    if encoding != "frame":
        X = level_codes(table.features)
    if encoding == "one-hot":
        most_levels = math.inf if encode_all else MOST_LEVELS
        X, nominal = one_hot(X, nominal, indicator_codes(X, nominal, most_levels))
    if leak_label:
        X = np.column_stack([X, rows.y])
    return Data(X, rows, len(table.labels.cat.categories), nominal)


# Both count the times that a row would turn up if every column were shuffled on its own.
_REPEATS_BY_CHANCE = 1.0
_NEVER_BY_CHANCE = 1e-3
_NOTED_SHARE = 0.01


def keep_copies_together(table: Table, *, has_own_folds: bool = False) -> tuple[Table, list[str]]:
    """The table with each row's copies in one group, and a note if there are many.

    A table with times is split by time alone: a row that comes again later is a new event.
    """
    rows = len(table.labels)
    groups = find_originals(table.features) if table.times is None else np.arange(rows)
    copies = np.count_nonzero(groups != np.arange(rows))
    if copies and table.groups is not None:
        groups = _merged(groups, table.groups.factorize()[0])
    if has_own_folds:
        outcome = "Your folds may test a row on its own copy."
    elif table.groups is not None and np.bincount(groups).max() > rows / 2:
        outcome = "They tie most groups together, so the folds follow the groups alone."
    else:
        outcome = "Copies are kept in one fold."
        table = replace(table, groups=pd.Series(groups, name="group")) if copies else table
    note = f"{copies:,} of {rows:,} rows are copies of other rows. {outcome}"
    return table, [note] if copies >= _NOTED_SHARE * rows else []


def find_originals(features: pd.DataFrame) -> np.ndarray:
    """For each row, the position of the first row that it is a copy of, or else its own.

    Repeats that shuffled columns would give too are chance, and no copies.
    """
    own = np.arange(len(features))
    hashes = pd.util.hash_pandas_object(features, index=False).to_numpy()
    _, firsts, pattern, counts = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    if len(firsts) == len(own):
        return own
    expected = np.full(len(firsts), float(len(own)))
    for _, column in features.items():
        values, _ = pd.factorize(column, use_na_sentinel=False)
        expected *= np.bincount(values)[values[firsts]] / len(own)

    is_rare = expected < _REPEATS_BY_CHANCE
    # A rare row that has turned up once has about half of its expected count in repeats.
    by_chance = expected[is_rare].sum() / 2
    is_beyond_chance = (counts[is_rare] - 1).sum() > 2 * by_chance + 3 * np.sqrt(by_chance)
    is_copied = is_rare if is_beyond_chance else expected < _NEVER_BY_CHANCE
    return np.where(is_copied[pattern], firsts[pattern], own)


def _merged(originals: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The groups, with those that share a copied row as one."""
    size = groups.max() + 1
    links = scipy.sparse.coo_array(
        (np.ones(len(groups), bool), (groups, groups[originals])), shape=(size, size)
    )
    return scipy.sparse.csgraph.connected_components(links, directed=False)[1][groups]
