import numpy as np
import pytest

from occamlab.experiments.folds import (
    consecutive_folds,
    shuffled_folds,
    stratified_subset,
    validation_split,
)


@pytest.mark.parametrize("seed", range(20))
def test_shuffled_folds_partition_the_rows_and_each_class_evenly(seed):
    generator = np.random.default_rng(seed)
    y = generator.choice(4, generator.integers(3, 120), p=[0.6, 0.3, 0.08, 0.02])
    splits = list(shuffled_folds(y, 10, seed))
    assert len(splits) == min(10, len(y))
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(y)))
    for split in splits:
        assert sorted([*split.train, *split.test]) == list(range(len(y)))
    counts = np.array([np.bincount(y[split.test], minlength=4) for split in splits])
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1


def test_repeats_and_seeds_give_other_folds_and_the_first_repeat_stays():
    y = np.arange(60) % 3
    once, twice = list(shuffled_folds(y, 5, 0)), list(shuffled_folds(y, 5, 0, repeats=2))
    assert [list(split.train) for split in once] == [list(split.train) for split in twice[:5]]
    assert set(twice[0].test) != set(twice[5].test)
    assert set(once[0].test) != set(next(shuffled_folds(y, 5, 1)).test)
    assert len({split.seed for split in twice}) == 10
    assert list(once[0].train) != sorted(once[0].train)


def test_consecutive_folds_cut_each_class_in_file_order_longest_first():
    y = np.array([0, 1, 0, 0, 1, 0, 0, 2])
    splits = list(consecutive_folds(y, 3, seed=0))
    assert [list(split.test) for split in splits] == [[0, 1, 2, 7], [3, 4, 5], [6]]
    assert list(splits[1].train) == [0, 1, 2, 6, 7]


def test_validation_and_subset_are_stratified():
    y = np.repeat([0, 1], [80, 20])
    assert list(np.bincount(y[validation_split(y, 0).test])) == [16, 4]
    assert list(np.bincount(y[stratified_subset(y, 25, 0)])) == [20, 5]
    assert list(stratified_subset(y, 500, 0)) == list(range(100))
