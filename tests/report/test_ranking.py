from itertools import product

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy import stats

from occamlab.evaluation.metrics import ACCURACY, STORAGE
from occamlab.report import statistics
from occamlab.report.statistics import rank


def grid(values):
    frame = pd.DataFrame(values, dtype=float).rename(index=lambda row: f"d{row}")
    return frame.rename(columns=lambda column: "ABCDEFGHIJKLMN"[column])


def wilcoxon(differences):
    return statistics.wilcoxon(statistics.signed_ranks(differences))


def tied_scores(seed, datasets, methods):
    generator = np.random.default_rng(seed)
    return generator.integers(0, 5, (datasets, methods)) + np.arange(methods) // 2


@pytest.mark.parametrize("size", [1, 2, 5, 6, 16, 40])
def test_wilcoxon_equals_scipy_without_ties(size):
    differences = np.random.default_rng(size).normal(0.4, 1, size)
    expected = stats.wilcoxon(differences, method="exact").pvalue
    assert wilcoxon(differences) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_wilcoxon_equals_scipys_permutation_test_with_ties_and_zeros(seed):
    differences = np.random.default_rng(seed).integers(-2, 4, 7).astype(float)
    expected = stats.wilcoxon(differences, method=stats.PermutationMethod()).pvalue
    assert wilcoxon(differences) == pytest.approx(expected)


def test_wilcoxon_stays_exact_where_scipy_approximates():
    differences = np.array([1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 5, 6, -1, -2, 7, 0], dtype=float)
    nonzero = differences[differences != 0]
    ranks = stats.rankdata(abs(nonzero))
    sums = np.array(list(product((-1, 1), repeat=len(ranks)))) @ ranks
    expected = np.mean(abs(sums) >= abs(np.sign(nonzero) @ ranks))
    assert wilcoxon(differences) == pytest.approx(expected)


def test_wilcoxon_of_no_differences_is_one():
    assert wilcoxon(np.zeros(8)) == wilcoxon(np.zeros(0)) == 1


def test_rounding_error_hides_no_tie():
    differences = np.array([0.93 - 0.92, 0.56 - 0.57, 0.1 + 0.2 - 0.3])
    assert statistics.signed_ranks(differences).tolist() == [1.5, -1.5]


def test_six_datasets_are_the_fewest_that_can_be_significant():
    fewest = statistics.FEWEST_DATASETS
    assert wilcoxon(np.ones(fewest)) < 0.05 < wilcoxon(np.ones(fewest - 1))


def test_holm_steps_down_with_ties_and_stops_at_one():
    adjusted = statistics.holm(np.array([0.02, 0.7, 0.001, 0.02, 0.6]))
    assert adjusted == pytest.approx([0.08, 1, 0.005, 0.08, 1])


@pytest.mark.parametrize(("datasets", "methods"), [(2, 3), (10, 4), (10, 14)])
def test_friedman_equals_scipy(datasets, methods):
    scores = tied_scores(methods, datasets, methods)
    expected = stats.friedmanchisquare(*scores.T)
    assert rank("", ACCURACY, grid(scores)).friedman == pytest.approx(tuple(expected))


def test_friedman_of_two_methods_is_the_chi_squared_sign_test():
    scores = [[1, 0]] * 7 + [[0, 1]] * 2 + [[1, 1]]
    assert rank("", ACCURACY, grid(scores)).friedman == pytest.approx(stats.chisquare([7, 2]))


@pytest.mark.parametrize(("datasets", "methods"), [(7, 2), (12, 5), (10, 14)])
def test_nemenyi_equals_scikit_posthocs(datasets, methods):
    scores = grid(tied_scores(0, datasets, methods))
    expected = scikit_posthocs.posthoc_nemenyi_friedman(scores.values).to_numpy()
    for pair in rank("", ACCURACY, scores).pairs.itertuples():
        place = scores.columns.get_loc(pair.first), scores.columns.get_loc(pair.second)
        assert pair.nemenyi_p == pytest.approx(expected[place], abs=1e-9)


def test_pairs_equal_scikit_posthocs_wilcoxon_with_holm():
    scores = grid(np.random.default_rng(1).normal(np.arange(4) / 2, 1, (12, 4)))
    expected = scikit_posthocs.posthoc_wilcoxon(scores.values.T, p_adjust="holm").to_numpy()
    for pair in rank("", ACCURACY, scores).pairs.itertuples():
        place = scores.columns.get_loc(pair.first), scores.columns.get_loc(pair.second)
        assert pair.holm_p == pytest.approx(expected[place])


@pytest.mark.parametrize(("methods", "quantile"), [(2, 1.960), (5, 2.728), (10, 3.164)])
def test_critical_difference_equals_demsars_table(methods, quantile):
    expected = quantile * np.sqrt(methods * (methods + 1) / (6 * 14))
    assert statistics.critical_difference(14, methods) == pytest.approx(expected, rel=3e-4)


@pytest.mark.parametrize("metric", [ACCURACY, STORAGE])
def test_one_method_against_the_rest_equals_scipy_with_holm_over_those_pairs_alone(metric):
    scores = grid(np.random.default_rng(2).normal(np.arange(4) / 2, 1, (12, 4)))
    tests = rank("", metric, scores).versus("B").set_index("second").sort_values("p")
    assert sorted(tests.index) == ["A", "C", "D"]
    for rival, test in tests.iterrows():
        leads = (scores["B"] - scores[rival]) * (1 if metric.higher_is_better else -1)
        assert (test.wins, test.ties, test.losses) == ((leads > 0).sum(), 0, (leads < 0).sum())
        assert test.p == pytest.approx(stats.wilcoxon(leads).pvalue)
        interval = stats.ttest_rel(scores["B"], scores[rival]).confidence_interval()
        assert (test.low, test.high, test.difference) == pytest.approx(
            (*interval, np.mean(interval))
        )
    expected = np.maximum.accumulate(tests["p"].to_numpy() * [3, 2, 1]).clip(max=1)
    assert list(tests["holm_p"]) == pytest.approx(expected)


def test_a_table_of_ties_gives_no_nan():
    ranking = rank("", ACCURACY, grid(np.ones((8, 3))))
    assert ranking.friedman == (0, 1)
    for pair in ranking.pairs.itertuples():
        assert (pair.p, pair.holm_p, pair.nemenyi_p) == pytest.approx((1, 1, 1))


@pytest.mark.parametrize("values", [[[1, 2, 3]], [[1], [2]], [[np.nan] * 2] * 3])
def test_one_dataset_or_one_method_is_not_compared(values):
    assert rank("", ACCURACY, grid(values)) is None


def test_missing_cells_drop_a_dataset_and_an_empty_column_drops_its_method():
    scores = tied_scores(3, 9, 4).astype(float)
    scores[2, 1] = scores[:, 3] = np.nan
    ranking = rank("", ACCURACY, grid(scores))
    assert ranking.left_out == ["d2", "D"]
    expected = stats.friedmanchisquare(*np.delete(scores, 2, axis=0).T[:3])
    assert ranking.friedman == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("measure", "order"), [(ACCURACY, "CBA"), (STORAGE, "ABC")])
def test_ranks_and_winners_follow_the_better_direction(measure, order):
    ranking = rank("", measure, grid([[1, 2, 3]] * 60))
    assert ranking.mean_ranks.to_dict() == dict(zip(order, [1, 2, 3], strict=True))
    assert [pair.leader for pair in ranking.pairs.itertuples()] == [order[0], order[0], order[1]]
    assert ranking.groups == []


@pytest.mark.parametrize("seed", range(5))
def test_the_diagrams_groups_join_exactly_the_pairs_that_nemenyi_cannot_separate(seed):
    ranking = rank("", ACCURACY, grid(tied_scores(seed, 12, 9)))
    for pair in ranking.pairs.itertuples():
        is_joined = any({pair.first, pair.second} <= set(group) for group in ranking.groups)
        assert is_joined == (pair.nemenyi_p >= 0.05)
