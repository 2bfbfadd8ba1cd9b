from itertools import product

import numpy as np
import pytest
import scikit_posthocs
from scipy import stats

from occamlab.analysis import significance
from occamlab.analysis.comparison import compare
from occamlab.analysis.grid import Grid
from occamlab.analysis.measures import ACCURACY, STORAGE


def grid(values):
    values = np.array(values, dtype=float)
    rows, columns = values.shape
    return Grid([f"d{row}" for row in range(rows)], list("ABCDEFGHIJKLMN"[:columns]), values)


def tied_scores(seed, datasets, methods):
    generator = np.random.default_rng(seed)
    return generator.integers(0, 5, (datasets, methods)) + np.arange(methods) // 2


@pytest.mark.parametrize("size", [1, 2, 5, 6, 16, 40])
def test_wilcoxon_equals_scipy_without_ties(size):
    differences = np.random.default_rng(size).normal(0.4, 1, size)
    expected = stats.wilcoxon(differences, method="exact").pvalue
    assert significance.wilcoxon(differences) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_wilcoxon_equals_scipys_permutation_test_with_ties_and_zeros(seed):
    differences = np.random.default_rng(seed).integers(-2, 4, 7).astype(float)
    expected = stats.wilcoxon(differences, method=stats.PermutationMethod()).pvalue
    assert significance.wilcoxon(differences) == pytest.approx(expected)


def test_wilcoxon_stays_exact_where_scipy_approximates():
    differences = np.array([1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 5, 6, -1, -2, 7, 0], dtype=float)
    nonzero = differences[differences != 0]
    ranks = stats.rankdata(abs(nonzero))
    sums = np.array(list(product((-1, 1), repeat=len(ranks)))) @ ranks
    expected = np.mean(abs(sums) >= abs(np.sign(nonzero) @ ranks))
    assert significance.wilcoxon(differences) == pytest.approx(expected)


def test_wilcoxon_of_no_differences_is_one():
    assert significance.wilcoxon(np.zeros(8)) == significance.wilcoxon(np.zeros(0)) == 1


def test_rounding_error_hides_no_tie():
    differences = np.array([0.93 - 0.92, 0.56 - 0.57, 0.1 + 0.2 - 0.3])
    assert significance.signed_ranks(differences).tolist() == [1.5, -1.5]


def test_six_datasets_are_the_fewest_that_can_be_significant():
    fewest = significance.FEWEST_DATASETS
    assert (
        significance.wilcoxon(np.ones(fewest)) < 0.05 < significance.wilcoxon(np.ones(fewest - 1))
    )


def test_holm_steps_down_with_ties_and_stops_at_one():
    adjusted = significance.holm([0.02, 0.7, 0.001, 0.02, 0.6])
    assert adjusted == pytest.approx([0.08, 1, 0.005, 0.08, 1])


@pytest.mark.parametrize(("datasets", "methods"), [(2, 3), (10, 4), (10, 14)])
def test_friedman_equals_scipy(datasets, methods):
    scores = tied_scores(methods, datasets, methods)
    expected = stats.friedmanchisquare(*scores.T)
    assert compare("", ACCURACY, grid(scores)).friedman == pytest.approx(tuple(expected))


def test_friedman_of_two_methods_is_the_chi_squared_sign_test():
    scores = [[1, 0]] * 7 + [[0, 1]] * 2 + [[1, 1]]
    assert compare("", ACCURACY, grid(scores)).friedman == pytest.approx(stats.chisquare([7, 2]))


@pytest.mark.parametrize(("datasets", "methods"), [(7, 2), (12, 5), (10, 14)])
def test_nemenyi_equals_scikit_posthocs(datasets, methods):
    scores = grid(tied_scores(0, datasets, methods))
    expected = scikit_posthocs.posthoc_nemenyi_friedman(scores.values).to_numpy()
    for pair in compare("", ACCURACY, scores).pairs:
        place = scores.names.index(pair.first), scores.names.index(pair.second)
        assert pair.nemenyi_p == pytest.approx(expected[place], abs=1e-9)


def test_pairs_equal_scikit_posthocs_wilcoxon_with_holm():
    scores = grid(np.random.default_rng(1).normal(np.arange(4) / 2, 1, (12, 4)))
    expected = scikit_posthocs.posthoc_wilcoxon(scores.values.T, p_adjust="holm").to_numpy()
    for pair in compare("", ACCURACY, scores).pairs:
        place = scores.names.index(pair.first), scores.names.index(pair.second)
        assert pair.holm_p == pytest.approx(expected[place])


@pytest.mark.parametrize(("methods", "datasets"), [(2, 2), (5, 16), (14, 10), (40, 2)])
def test_critical_difference_equals_scipys_studentized_range(methods, datasets):
    quantile = stats.studentized_range.ppf(0.95, methods, np.inf)
    expected = quantile * np.sqrt(methods * (methods + 1) / (12 * datasets))
    assert significance.critical_difference(methods, datasets) == pytest.approx(expected)


def test_a_table_of_ties_gives_no_nan():
    comparison = compare("", ACCURACY, grid(np.ones((8, 3))))
    assert comparison.friedman == (0, 1)
    for pair in comparison.pairs:
        assert (pair.wilcoxon_p, pair.holm_p, pair.nemenyi_p) == pytest.approx((1, 1, 1))
        assert pair.winner is None


@pytest.mark.parametrize("values", [[[1, 2, 3]], [[1], [2]], [[np.nan] * 2] * 3])
def test_one_dataset_or_one_method_is_not_compared(values):
    assert compare("", ACCURACY, grid(values)) is None


def test_missing_cells_drop_a_dataset_and_an_empty_column_drops_its_method():
    scores = tied_scores(3, 9, 4).astype(float)
    scores[2, 1] = scores[:, 3] = np.nan
    comparison = compare("", ACCURACY, grid(scores))
    assert comparison.left_out == ["d2", "D"]
    expected = stats.friedmanchisquare(*np.delete(scores, 2, axis=0).T[:3])
    assert comparison.friedman == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("measure", "order"), [(ACCURACY, "CBA"), (STORAGE, "ABC")])
def test_ranks_and_winners_follow_the_better_direction(measure, order):
    comparison = compare("", measure, grid([[1, 2, 3]] * 60))
    assert comparison.mean_ranks == dict(zip(order, [1, 2, 3], strict=True))
    assert [pair.winner for pair in comparison.pairs] == [order[0], order[0], order[1]]
    assert comparison.groups == []


@pytest.mark.parametrize("seed", range(5))
def test_the_diagrams_groups_join_exactly_the_pairs_that_nemenyi_cannot_separate(seed):
    comparison = compare("", ACCURACY, grid(tied_scores(seed, 12, 9)))
    for pair in comparison.pairs:
        is_joined = any({pair.first, pair.second} <= set(group) for group in comparison.groups)
        assert is_joined == (pair.nemenyi_p >= 0.05)
