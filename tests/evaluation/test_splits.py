import numpy as np
import pytest
from sklearn.model_selection import RepeatedKFold

from occamlab.evaluation.splits import (
    Rows,
    consecutive_folds,
    forward_folds,
    given_folds,
    shuffled_folds,
    stratified_subset,
    validation_split,
)


@pytest.mark.parametrize("seed", range(20))
def test_shuffled_folds_partition_the_rows_and_each_class_evenly(seed):
    generator = np.random.default_rng(seed)
    y = generator.choice(4, generator.integers(3, 120), p=[0.6, 0.3, 0.08, 0.02])
    splits = list(shuffled_folds(Rows(y), 10, seed))
    assert len(splits) == min(10, len(y))
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(y)))
    for split in splits:
        assert sorted([*split.train, *split.test]) == list(range(len(y)))
    counts = np.array([np.bincount(y[split.test], minlength=4) for split in splits])
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1


def test_repeats_and_seeds_give_other_folds_and_the_first_repeat_stays():
    y = np.arange(60) % 3
    once, twice = (
        list(shuffled_folds(Rows(y), 5, 0)),
        list(shuffled_folds(Rows(y), 5, 0, repeats=2)),
    )
    assert [list(split.train) for split in once] == [list(split.train) for split in twice[:5]]
    assert set(twice[0].test) != set(twice[5].test)
    assert set(once[0].test) != set(next(shuffled_folds(Rows(y), 5, 1)).test)
    assert len({split.seed for split in twice}) == 10
    assert list(once[0].train) != sorted(once[0].train)


def test_consecutive_folds_cut_each_class_in_file_order_longest_first():
    y = np.array([0, 1, 0, 0, 1, 0, 0, 2])
    splits = list(consecutive_folds(y, 3, seed=0))
    assert [list(split.test) for split in splits] == [[0, 1, 2, 7], [3, 4, 5], [6]]
    assert list(splits[1].train) == [0, 1, 2, 6, 7]


def test_validation_and_subset_are_stratified():
    y = np.repeat([0, 1], [80, 20])
    assert list(np.bincount(y[validation_split(Rows(y), 0).test])) == [16, 4]
    assert list(np.bincount(y[stratified_subset(y, 25, 0)])) == [20, 5]
    assert list(stratified_subset(y, 500, 0)) == list(range(100))


@pytest.mark.parametrize("seed", range(20))
def test_no_group_is_on_both_sides_and_every_row_is_tested_once(seed):
    generator = np.random.default_rng(seed)
    groups = generator.integers(0, generator.integers(2, 40), 120)
    splits = list(shuffled_folds(Rows(generator.integers(0, 3, 120), groups), 5, seed))
    assert len(splits) == min(5, len(set(groups)))
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(120))
    assert not any(set(groups[split.train]) & set(groups[split.test]) for split in splits)


def test_groups_spread_a_rare_class_over_the_folds():
    groups = np.arange(400) // 4
    y = (np.arange(400) % 80 == 0).astype(int)
    splits = shuffled_folds(Rows(y, groups), 5, 0)
    assert [np.bincount(y[split.test]).tolist() for split in splits] == [[79, 1]] * 5


@pytest.mark.parametrize("seed", range(20))
def test_a_fold_in_time_trains_on_all_that_came_before_and_on_nothing_else(seed):
    generator = np.random.default_rng(seed)
    times = generator.integers(0, generator.integers(2, 50), 120).astype(float)
    splits = list(forward_folds(Rows(np.zeros(120, int), times=times), 4, seed))
    assert 1 <= len(splits) <= 4
    for split in splits:
        assert set(split.train) == set(np.flatnonzero(times < times[split.test].min()))
    tested = np.concatenate([split.test for split in splits])
    assert sorted([*splits[0].train, *tested]) == list(range(120))


def test_with_times_and_groups_a_tested_group_is_left_out_of_training():
    rows = Rows(np.zeros(60, int), np.arange(60) // 7, np.arange(60.0))
    for split in forward_folds(rows, 2, 0):
        assert len(split.train) > 0
        assert not set(rows.groups[split.train]) & set(rows.groups[split.test])


def test_validation_in_time_holds_out_the_latest_rows():
    split = validation_split(Rows(np.zeros(50, int), times=np.arange(50.0)[::-1]), 0)
    assert list(split.test) == list(range(10))


def test_a_splitters_repeats_are_told_apart():
    pairs = list(RepeatedKFold(n_splits=3, n_repeats=2, random_state=0).split(range(30)))
    splits = list(given_folds(pairs, 0))
    assert [(one.repeat, one.fold) for one in splits] == [(r, f) for r in (0, 1) for f in (0, 1, 2)]
    assert [sorted(one.train) for one in splits] == [list(train) for train, _ in pairs]
