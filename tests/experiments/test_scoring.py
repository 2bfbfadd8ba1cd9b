import numpy as np
import pytest
from scipy.stats import hmean
from sklearn import metrics

from occamlab.experiments.scoring import confusion_matrix, macro_f


@pytest.mark.parametrize("seed", range(10))
def test_counts_and_score_agree_with_scikit_learn(seed):
    generator = np.random.default_rng(seed)
    true, predicted = generator.integers(0, 4, 30), generator.integers(1, 5, 30)
    labels = range(6)
    confusion = confusion_matrix(true, predicted, 6)
    assert confusion == metrics.confusion_matrix(true, predicted, labels=labels).tolist()
    precision, recall, _, _ = metrics.precision_recall_fscore_support(
        true, predicted, labels=labels, average="macro", zero_division=0
    )
    assert macro_f(confusion) == pytest.approx(hmean([precision, recall]))


def test_no_hits_score_zero():
    assert macro_f([[0, 3], [2, 0]]) == 0


@pytest.mark.parametrize("predicted", [[0, 2], [0, -1], [0.5, 1], [[0], [1]], [0]])
def test_predictions_that_are_not_labels_are_refused(predicted):
    with pytest.raises(ValueError, match="one of the training labels"):
        confusion_matrix(np.array([0, 1]), predicted, 2)
