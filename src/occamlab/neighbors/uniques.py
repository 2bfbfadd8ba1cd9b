"""Rows grouped into unique samples, and which of them are members of the searched subset.

A *unique sample* is a distinct pair of values and label. Its rows are equally far from everything,
so duplicates cost one distance, one query and one neighbour list between them.
"""

from typing import NamedTuple

import numpy as np

from occamlab.neighbors.simd import first_bit
from occamlab.runtime.compilation import GOLDEN_GAMMA, inline, no_alloc, scramble
from occamlab.runtime.numba_internals import by_reference

#: No row, unique sample or class.
NONE = -1
WORD = 64


@by_reference
class Uniques(NamedTuple):
    """Each unique sample has a run of *slots* that hold its rows, the latest first."""

    values: np.ndarray
    label: np.ndarray
    radius: np.ndarray
    #: Unique sample s has the slots from start[s] up to start[s + 1].
    start: np.ndarray
    n_members: np.ndarray
    row_in_slot: np.ndarray
    #: One bit a slot, set for members.
    member_bits: np.ndarray


@by_reference
class IndexedRows(NamedTuple):
    """By position in the presentation order."""

    label: np.ndarray
    unique: np.ndarray
    slot: np.ndarray
    is_member: np.ndarray


def find_uniques(values: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each unique sample's first row, and each row's unique sample."""
    buckets = np.full(1 << (2 * len(labels)).bit_length(), NONE)
    first_rows, unique_of = np.empty((2, len(labels)), np.int64)
    n_uniques = _group(values.view(np.uint64), labels, buckets, first_rows, unique_of)
    return first_rows[:n_uniques], unique_of


@no_alloc
def _group(
    bits: np.ndarray,
    labels: np.ndarray,
    buckets: np.ndarray,
    first_rows: np.ndarray,
    unique_of: np.ndarray,
) -> int:
    """Number the distinct rows with an open-addressed hash table."""
    n_uniques = 0
    for row in range(len(labels)):
        digest = np.uint64(labels[row])
        for column in range(bits.shape[1]):
            salt = np.uint64(column + 1) * GOLDEN_GAMMA  # A value hashes anew in each column.
            digest += scramble(bits[row, column] + salt)
        bucket = np.int64(digest) & (len(buckets) - 1)
        while buckets[bucket] != NONE and not _same(bits, labels, row, buckets[bucket]):
            bucket = (bucket + 1) & (len(buckets) - 1)
        if buckets[bucket] == NONE:
            buckets[bucket] = first_rows[n_uniques] = row
            unique_of[row] = n_uniques
            n_uniques += 1
        else:
            unique_of[row] = unique_of[buckets[bucket]]
    return n_uniques


@inline
def _same(bits: np.ndarray, labels: np.ndarray, a: int, b: int) -> bool:
    for column in range(bits.shape[1]):
        if bits[a, column] != bits[b, column]:
            return False
    return labels[a] == labels[b]


def lay_out(
    values: np.ndarray, labels: np.ndarray, radii: np.ndarray, unique_of: np.ndarray
) -> tuple[Uniques, IndexedRows]:
    """``values``, ``labels`` and ``radii`` are the unique samples'. No row is a member yet."""
    n_rows = len(unique_of)
    start = np.zeros(len(labels) + 1, np.int64)
    np.bincount(unique_of).cumsum(out=start[1:])
    uniques = Uniques(
        values,
        labels,
        radii,
        start,
        n_members=np.zeros(len(labels), np.int64),
        row_in_slot=np.empty(n_rows, np.int64),
        member_bits=np.zeros(n_rows // WORD + 1, np.int64),
    )
    rows = IndexedRows(
        labels[unique_of], unique_of, np.empty(n_rows, np.int64), np.zeros(n_rows, bool)
    )
    _assign_slots(unique_of, start[1:].copy(), rows.slot, uniques.row_in_slot)
    return uniques, rows


@no_alloc
def _assign_slots(
    unique_of: np.ndarray, ends: np.ndarray, slot_of: np.ndarray, row_in_slot: np.ndarray
) -> None:
    for row in range(len(unique_of)):
        ends[unique_of[row]] -= 1
        slot_of[row] = ends[unique_of[row]]
        row_in_slot[slot_of[row]] = row


def assign_members(uniques: Uniques, rows: IndexedRows, wanted: np.ndarray) -> None:
    rows.is_member[:] = wanted
    by_slot = rows.is_member[uniques.row_in_slot]
    uniques.n_members[:] = np.add.reduceat(by_slot, uniques.start[:-1])
    flags = np.packbits(by_slot, bitorder="little")
    uniques.member_bits.view(np.uint8)[: len(flags)] = flags


@inline
def member_slot(uniques: Uniques, slot: int) -> int:
    """The first slot from this one on that holds a member. There must be one."""
    while True:
        bits = uniques.member_bits[slot // WORD] >> (slot % WORD)
        if bits:
            return slot + first_bit(bits)
        slot += WORD - slot % WORD
