"""Rows that are copies of one another, which must not meet on both sides of a split."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from occamlab.table import Table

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
