import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from occamlab.analysis.results import BETTER_SCALING, Condition, Key
from occamlab.analysis.scores import score
from occamlab.experiments.records import Cell, Part, Record
from tests.analysis.runs import Run

REDUCTION = Cell("iris", "CNN", "hvdm")


def folds_of_predictions(count):
    """Class 3 has one row, and so is missing from most folds."""
    generator = np.random.default_rng(0)
    true, predicted = generator.integers(0, 3, (2, count, 30))
    true[0, 0] = predicted[0, 0] = 3
    confusions = [
        metrics.confusion_matrix(*fold, labels=range(4)).tolist()
        for fold in zip(true, predicted, strict=True)
    ]
    return true, predicted, confusions


def test_reduction_scores_equal_scikit_learns():
    true, predicted, confusions = folds_of_predictions(4)
    parts = [
        Part(confusion, 1, repeat=i // 2, fold=i % 2, training_rows=200, kept_rows=10 + i)
        for i, confusion in enumerate(confusions)
    ]
    _, result, rows = score(Record(REDUCTION, "ok", parts))
    accuracies = 100 * (true == predicted).mean(axis=1)
    balanced = [
        100 * metrics.balanced_accuracy_score(*fold) for fold in zip(true, predicted, strict=True)
    ]
    assert [row["accuracy"] for row in rows] == pytest.approx(accuracies)
    assert [row["balanced_accuracy"] for row in rows] == pytest.approx(balanced)
    assert [row["storage"] for row in rows] == [5, 5.5, 6, 6.5]
    assert result.values["accuracy"] == pytest.approx(accuracies.mean())
    assert result.errors["accuracy"] == pytest.approx(accuracies.std(ddof=1) / np.sqrt(2))
    pooled = metrics.balanced_accuracy_score(true.ravel(), predicted.ravel())
    assert result.values["balanced_accuracy"] == pytest.approx(100 * pooled)


def test_a_streams_score_comes_from_its_summed_stretches():
    true, predicted, confusions = folds_of_predictions(3)
    cell = Cell("iris", "PA", scenario="limited", scaling="raw")
    _, result, (row,) = score(Record(cell, "ok", [Part(one, 2) for one in confusions]))
    expected = []
    for end in (1, 2, 3):
        precision, recall, _, _ = metrics.precision_recall_fscore_support(
            true[:end].ravel(), predicted[:end].ravel(), average="macro"
        )
        expected.append(2 * precision * recall / (precision + recall))
    assert result.curve == pytest.approx(expected)
    assert (row["macro_f"], row["seconds"]) == pytest.approx((expected[-1], 6))


def test_the_parameters_are_those_selected_most_often():
    cell = Cell("iris", "SVM", scenario="offline", scaling="standardised")
    parts = [Part([[1]], 0, parameters={"C": value}) for value in (1, 10, 10)]
    assert score(Record(cell, "ok", parts)).rows[0]["parameters"] == '{"C": 10}'


def test_scores_files_have_the_fixed_columns_and_no_reseeded_runs(tmp_path):
    Run(tmp_path, datasets=["iris", "wine"], methods=["kNN"], reseeds=2, unavailable=["wine"])
    reduction, gmdl = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("reduction", "gmdl"))
    assert " ".join(reduction.columns[:11]) == (
        "protocol dataset distance method repeat fold accuracy storage seconds predict_seconds "
        "status"
    )
    assert (
        " ".join(gmdl.columns[:8])
        == "protocol scenario dataset method scaling macro_f seconds status"
    )
    assert gmdl[["protocol", "dataset", "status"]].to_numpy().tolist() == [
        [protocol, *outcome]
        for protocol in ("published", "corrected")
        for outcome in (("iris", "ok"), ("wine", "unavailable"))
    ]
    assert reduction.groupby("status")["accuracy"].count().to_dict() == {"ok": 14, "unavailable": 0}


def test_the_better_scaling_is_the_higher_score(tmp_path):
    results = Run(tmp_path, datasets="small", methods=["PA"]).study("gmdl").results["published"][0]
    winners = set()
    for dataset in {key.dataset for key in results}:
        raw, standardised, better = (
            results[Key(Condition("", "delayed", scaling), dataset, "PA")].values["macro_f"]
            for scaling in ("raw", "standardised", BETTER_SCALING)
        )
        assert better == max(raw, standardised)
        winners.add(raw > standardised)
    assert winners == {True, False}
