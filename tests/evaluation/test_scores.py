import numpy as np
import pytest
from scipy.stats import hmean
from sklearn import metrics

from occamlab.evaluation.cross_validation import Reduction
from occamlab.evaluation.experiment import Record, Task, count_predictions, macro_f
from occamlab.evaluation.metrics import (
    ACCURACY,
    BALANCED_ACCURACY,
    MACRO_F,
    RUN_TIME,
    STORAGE,
    fold_scores,
    task_scores,
)
from occamlab.evaluation.specs import Method
from tests.tables import counts_of, fold_of

TASK = Task(Reduction(folds=2), "iris", Method("CNN", ""), {"distance": "hvdm", "n_neighbors": 3})
METRICS = [ACCURACY, BALANCED_ACCURACY, STORAGE]


def predictions(count):
    """Class 3 has one row, and so is missing from most folds."""
    true, predicted = np.random.default_rng(0).integers(0, 3, (2, count, 30))
    true[0, 0] = predicted[0, 0] = 3
    pairs = zip(true, predicted, strict=True)
    return true, predicted, [metrics.confusion_matrix(*pair, labels=range(4)) for pair in pairs]


@pytest.mark.parametrize("seed", range(10))
def test_counts_and_macro_f_agree_with_scikit_learn(seed):
    generator = np.random.default_rng(seed)
    true, predicted = generator.integers(0, 4, 30), generator.integers(1, 5, 30)
    counts = count_predictions(true, predicted, 6)
    expected = counts_of(metrics.confusion_matrix(true, predicted, labels=range(6)))
    assert counts.tolist() == expected.tolist()
    precision, recall, _, _ = metrics.precision_recall_fscore_support(
        true, predicted, labels=range(6), average="macro", zero_division=0
    )
    assert macro_f(counts) == pytest.approx(hmean([precision, recall]))


def test_no_hits_score_zero():
    assert macro_f(counts_of([[0, 3], [2, 0]])) == 0


@pytest.mark.parametrize(
    "predicted", [[0, 2], [0, -1], [0.5, 1], [[0], [1]], [0], 1, ["a", "b"], None]
)
def test_predictions_that_are_not_a_label_for_each_row_are_refused(predicted):
    with pytest.raises(ValueError, match=r"predict\(\) must return"):
        count_predictions(np.array([0, 1]), predicted, 2)


def test_the_scores_of_folds_and_of_cells_equal_scikit_learns():
    true, predicted, confusions = predictions(4)
    folds = [fold_of(one, i % 2, i // 2, kept=10 + i) for i, one in enumerate(confusions)]
    records = [Record(TASK, "ok", folds, list("abcd"))]
    rows, (cell,) = fold_scores(records, METRICS), task_scores(records, METRICS).itertuples()
    accuracies = 100 * (true == predicted).mean(axis=1)
    balanced = [
        100 * metrics.balanced_accuracy_score(*one) for one in zip(true, predicted, strict=True)
    ]
    assert list(rows["accuracy"]) == pytest.approx(accuracies)
    assert list(rows["balanced_accuracy"]) == pytest.approx(balanced)
    assert list(rows["storage"]) == [10, 11, 12, 13]
    assert [sorted(one) for one in rows["recalls"][:2]] == [list("abcd"), list("abc")]
    assert cell.accuracy == pytest.approx(accuracies.mean())
    assert cell.accuracy_error == pytest.approx(accuracies.std(ddof=1) / np.sqrt(2))
    recalls = 100 * metrics.recall_score(true.ravel(), predicted.ravel(), average=None)
    assert list(cell.recalls.values()) == pytest.approx(recalls)
    assert cell.balanced_accuracy == pytest.approx(recalls.mean())


def test_a_pooled_metrics_error_is_the_usual_one_where_pooling_changes_nothing():
    folds = [fold_of([[right, 50 - right], [10, 40]], i) for i, right in enumerate((30, 41, 47))]
    expected = ACCURACY.standard_error(folds)
    assert BALANCED_ACCURACY.standard_error(folds) == pytest.approx(expected, rel=1e-4)


def test_a_streams_score_comes_from_all_its_windows_so_far():
    true, predicted, confusions = predictions(3)
    folds, expected = [fold_of(one, seconds=2) for one in confusions], []
    for end in (1, 2, 3):
        precision, recall, _, _ = metrics.precision_recall_fscore_support(
            true[:end].ravel(), predicted[:end].ravel(), average="macro"
        )
        expected.append(hmean([precision, recall]))
    assert MACRO_F.running(folds) == pytest.approx(expected)
    assert (MACRO_F.value(folds), RUN_TIME.value(folds)) == pytest.approx((expected[-1], 6))


def test_the_parameters_are_those_selected_most_often():
    folds = [fold_of([[1]], i, parameters={"C": value}) for i, value in enumerate((1, 10, 10))]
    assert task_scores([Record(TASK, "ok", folds, ["a"])], METRICS)["parameters"][0] == {"C": 10}


def test_a_cell_without_folds_has_one_row_and_no_numbers():
    for score in (fold_scores, task_scores):
        (row,) = score([Record(TASK, "failed", detail="why")], METRICS).itertuples()
        assert (row.status, row.detail, np.isnan(row.accuracy)) == ("failed", "why", True)
