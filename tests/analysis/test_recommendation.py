import numpy as np
import pandas as pd
import pytest
from sklearn.neural_network import MLPClassifier

from occamlab.analysis.recommendation import front, recommend
from occamlab.analysis.views import views
from occamlab.experiments.records import Part, Record
from tests.analysis.runs import Run

OWN = {"datasets": "own", "own_datasets": {"mine": {"path": "mine.csv", "label": "y"}}}


def recommended(run, study):
    (view,) = views(run.study(study))
    return recommend(view)


def built(recommendation):
    namespace = {}
    exec(recommendation.code, namespace)
    return namespace["model"]


@pytest.mark.parametrize("seed", range(10))
def test_the_front_has_exactly_the_points_that_nothing_outdoes(seed):
    points = dict(enumerate(map(tuple, np.random.default_rng(seed).integers(0, 6, (14, 2)))))
    expected = {
        name
        for name, own in points.items()
        if not any(one != own and one[0] <= own[0] and one[1] >= own[1] for one in points.values())
    }
    assert set(front(points)) == expected


def test_the_smallest_model_within_a_standard_error_is_recommended(tmp_path):
    outcomes = {"kNN": (90, 100), "DROP3": (89, 12), "DROP1": (80, 8), "CNN": (88, 30)}

    def record(cell, settings):
        mean, kept = outcomes[cell.method]
        parts = [
            Part([[right, 100 - right], [100 - right, right]], 1, 1, 0, fold, 100, kept)
            for fold, right in enumerate((mean - 2, mean + 2))
        ]
        return Record(cell, "ok", parts)

    run = Run(tmp_path, record, methods=list(outcomes), distances="adaptive", **OWN)
    model = built(*recommended(run, "reduction"))
    assert type(model.reducer).__name__ == "DROP3"
    assert (model.metric, model.scale, model.categorical_features) == ("adaptive", True, ["ward"])


def test_a_class_of_one_row_does_not_make_a_poor_model_look_as_good_as_the_best(tmp_path):
    outcomes = {"kNN": (94, 100), "IB3": (80, 14)}

    def record(cell, settings):
        right, kept = outcomes[cell.method]
        rows = [[right, 100 - right, 0], [100 - right, right, 0]]
        parts = [Part([*rows, [fold == 0, 0, 0]], 1, 1, 0, fold, 100, kept) for fold in range(3)]
        return Record(cell, "ok", parts)

    run = Run(tmp_path, record, methods=list(outcomes), distances="hvdm", **OWN)
    assert [one.key.method for one in recommended(run, "reduction")] == ["kNN"]


def test_the_offline_model_has_the_selected_parameters_and_takes_a_mixed_table(tmp_path):
    def record(cell, settings):
        right, parameters = (9, {"C": 0.1}) if cell.method == "SVM" else (6, {})
        return Record(cell, "ok", [Part([[right, 1], [1, right]], 1, parameters=parameters)])

    offline, stream = recommended(
        Run(tmp_path, record, methods=["SVM", "GNB", "MLP"], **OWN), "gmdl"
    )
    X = pd.DataFrame({"size": [1, 2, np.nan, 8, 9, 7], "ward": [1, 1, 1, 2, 2, None]})
    model = built(offline).fit(X, [0, 0, 0, 1, 1, 1])
    assert model[-1].C == 0.1
    assert model.predict(X).tolist() == [0, 0, 0, 1, 1, 1]
    assert model[0].transform(X).shape == (6, 4)
    assert type(built(stream)) is MLPClassifier
