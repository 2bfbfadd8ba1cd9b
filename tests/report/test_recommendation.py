import numpy as np
import pandas as pd
import pytest

from occamlab.evaluation.cross_validation import Offline, Reduction
from occamlab.evaluation.experiment import Record, Task
from occamlab.evaluation.specs import Method
from occamlab.report.plots import front
from occamlab.report.recommendation import model_names, model_view, ranked_models, recommendation
from tests.tables import fold_of


def task(name, distance="hvdm"):
    axes = {"distance": distance, "n_neighbors": 3}
    return Task(Reduction(folds=2), "mine", Method(name, ""), axes)


def recommend(**models):
    """Each model has its size, and a confusion matrix for each fold."""
    records = [
        Record(
            task(name),
            "ok",
            [fold_of(one, i, kept=size, model_bytes=size) for i, one in enumerate(confusions)],
            list("abc")[: len(confusions[0])],
        )
        for name, (size, confusions) in models.items()
    ]
    return model_view(records)


def around(mean):
    return [[[right, 100 - right], [100 - right, right]] for right in (mean - 2, mean + 2)]


@pytest.mark.parametrize("seed", range(10))
def test_the_front_has_exactly_the_points_that_nothing_outdoes(seed):
    points = list(map(tuple, np.random.default_rng(seed).integers(0, 6, (14, 2))))
    expected = {
        place
        for place, own in enumerate(points)
        if not any(one != own and one[0] <= own[0] and one[1] >= own[1] for one in points)
    }
    assert set(front(pd.DataFrame(points)).index) == expected


def test_the_best_is_recommended_and_the_smallest_within_a_standard_error_is_named():
    found = recommend(
        DROP1=(8, around(80)), kNN=(100, around(90)), DROP3=(12, around(89)), CNN=(30, around(89))
    )
    assert list(ranked_models(found)["method"]) == ["kNN", "DROP3", "CNN", "DROP1"]
    first, second = recommendation(found)
    assert first.startswith("Recommended: kNN, with 90.0% balanced accuracy, 100.0% of the rows")
    assert "within a standard error of it is DROP3" in second


def test_a_class_of_one_row_does_not_make_a_poor_model_look_as_good_as_the_best():
    def folds(right):
        rows = [[right, 100 - right, 0], [100 - right, right, 0]]
        return [[*rows, [fold == 0, 0, 0]] for fold in range(3)]

    _, smallest, *_ = recommendation(recommend(kNN=(100, folds(94)), IB3=(14, folds(80))))
    assert smallest.startswith("It is also the smallest")


def test_at_93_to_7_the_model_that_finds_the_minority_wins_over_the_more_accurate_one():
    blind, seeing = (1, [[[93, 0], [7, 0]]] * 2), (50, [[[75, 18], [4, 3]]] * 2)
    found = recommend(blind=blind, seeing=seeing)
    assert ranked_models(found)["method"].iloc[0] == "seeing"
    assert "seeing misses most rows of the class 'b' (43% found)." in recommendation(found)
    alone = list(recommendation(recommend(blind=blind)))
    assert "blind never predicts the class 'b'." in alone
    assert "That is not clearly better than guessing, which scores 50.0%." in alone


def test_models_are_named_by_what_tells_them_apart():
    offline = Task(Offline(folds=2), "mine", Method("kNN", ""), {"scenario": "offline"})
    tasks = [task("CNN"), task("ENN"), task("ENN", "euclidean"), task("kNN"), offline]
    assert model_names([Record(one, "ok") for one in tasks]) == [
        *("CNN", "ENN (HVDM)", "ENN (Euclidean)", "kNN (reduction)", "kNN (offline)")
    ]
