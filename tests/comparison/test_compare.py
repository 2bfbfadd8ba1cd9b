import doctest
import os
import re
from html import unescape
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris, load_wine, make_classification
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder

from occamlab import DROP3, ENN, ReducedKNNClassifier, TableClassifier, compare
from occamlab.comparison.methods import default_methods
from tests.comparison.awkward import awkward_table
from tests.tables import as_table

IRIS = load_iris(return_X_y=True)


def quietly(*arguments, **options):
    return compare(*arguments, **{"cv": 3, "verbose": False} | options)


@pytest.mark.slow
def test_the_default_list_ranks_reducers_and_classifiers_beside_the_baseline(tmp_path, capfd):
    X, y = make_classification(400, 6, weights=[0.93], flip_y=0, class_sep=0.6, random_state=1)
    result = compare(X, y, n_jobs=2)
    assert "Comparing" in capfd.readouterr().err
    summary = result.summary.set_index("method")
    assert list(result.summary)[:5] == [
        "method",
        "accuracy",
        "balanced_accuracy",
        "storage",
        "seconds",
    ]
    assert {"Majority", "kNN", "DROP3", "MDLReducer", "RF"} <= set(summary.index)
    assert summary["balanced_accuracy"].is_monotonic_decreasing
    assert list(summary.loc["Majority", ["accuracy", "balanced_accuracy"]]) == pytest.approx(
        [100 * np.mean(y == 0), 50]
    )
    assert summary.loc["kNN", "storage"] == 100 > summary.loc["DROP3", "storage"]
    assert len(result.scores) == 10 * len(summary)
    assert result.recommendation.startswith(f"Recommended: {summary.index[0]}, with")
    assert set(result.best_model.predict(X)) == {0, 1}
    recalls = result.recalls.groupby("method")["recall"].mean()
    np.testing.assert_allclose(recalls[summary.index], summary["balanced_accuracy"])

    page = result.write_report(tmp_path / "report").read_text(encoding="utf-8")
    assert re.findall(r'<h2 id="(\w+)"', page)[0] == "result"
    assert result.code in unescape(page)
    assert len(pd.read_csv(tmp_path / "report/scores.csv")) == len(result.scores)
    assert r"\label{tab:ranking}" in (tmp_path / "report/tables/ranking.tex").read_text()


def test_the_default_list_is_sized_to_the_table():
    def default(rows, columns):
        X = np.broadcast_to(0.0, (rows, columns))
        return set(default_methods([as_table(X, np.arange(rows) % 2)]))

    assert {"CNN", "RF", "RefinedGMDL"} <= default(300, 10)
    assert "RefinedGMDL" not in default(300, 2000)
    assert not {"CNN", "RF"} & default(300_000, 4)


@pytest.mark.slow
@pytest.mark.parametrize("cv", [StratifiedKFold(4, shuffle=True, random_state=0), GroupKFold(4)])
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_a_splitters_scores_equal_scikit_learns_on_any_number_of_cores(cv):
    (X, y), groups = load_wine(return_X_y=True), np.arange(178) % 9
    methods = {"GNB": make_pipeline(GaussianNB()), "ENN": ENN(n_neighbors=5, metric="adaptive")}
    scores = quietly(X, y, methods=methods, cv=cv, groups=groups, n_jobs=3).scores
    for name, model in (("GNB", methods["GNB"]), ("ENN", ReducedKNNClassifier(methods["ENN"]))):
        expected = 100 * cross_val_score(model, X, y, cv=cv, groups=groups)
        np.testing.assert_allclose(scores[scores["method"] == name]["accuracy"], expected)
    used = scores[scores["method"] == "ENN"][["distance", "n_neighbors"]]
    assert used.drop_duplicates().to_numpy().tolist() == [["adaptive", 5]]


@pytest.mark.slow
@pytest.mark.parametrize(
    "method",
    [
        "DROP3",
        "RF",
        (DROP3(metric="euclidean", scale=True), {"n_neighbors": [1, 5]}),
        make_pipeline(
            make_column_transformer((TargetEncoder(cv=StratifiedKFold(3)), ["town"])), GaussianNB()
        ),
    ],
)
def test_the_printed_code_and_the_saved_file_are_the_recommended_model(
    method, tmp_path, monkeypatch
):
    table, new = awkward_table(), awkward_table(300, seed=1)
    X, y = table.drop(columns=["sick", "it's an id"]), table["sick"]
    result = quietly(
        X, y, methods={"mine": method}, categorical_features=["town", "ward", "smoker"]
    )
    result.write_report(tmp_path)
    monkeypatch.chdir(tmp_path)
    namespace = {"X": X, "y": y}
    exec(result.code, namespace)
    expected = result.best_model.predict_proba(new)
    for model in (namespace["model"], joblib.load("model.joblib")):
        np.testing.assert_array_equal(model.predict_proba(new), expected)
    accuracy = 100 * result.best_model.score(new, new["sick"])
    assert -3 < accuracy - result.summary["accuracy"][0] < 12


@pytest.mark.slow
def test_copies_stay_in_one_fold():
    table = pd.read_csv(Path(__file__).with_name("cases") / "repeated-rows-a.csv")
    with pytest.warns(UserWarning, match="rows are copies"):
        result = quietly(
            table.drop(columns="outcome"), table["outcome"], methods=["kNN", "RF"], cv=10
        )
    assert result.summary["accuracy"].max() < 65


@pytest.mark.slow
def test_groups_and_times_decide_the_splits():
    generator = np.random.default_rng(0)
    period = np.arange(300) // 5
    X, y = (period + generator.random(300) / 9)[:, None], generator.integers(0, 2, 60)[period]
    dates = pd.Timestamp("2020") + pd.to_timedelta(period, "D")
    plain, grouped, timed = (
        quietly(X, y, methods=["kNN"], n_neighbors=1, **how).summary["accuracy"][0]
        for how in ({}, {"groups": period.astype(str)}, {"times": dates})
    )
    assert plain > 95 > 70 > max(grouped, timed)


@pytest.mark.slow
def test_a_method_that_fails_or_crashes_does_not_stop_the_rest(tmp_path):
    class Crashing(DummyClassifier):
        def fit(self, X, y):
            os._exit(7)

    class Probabilities(GaussianNB):
        def predict(self, X):
            return self.predict_proba(X)

    class Local(GaussianNB):
        pass

    with pytest.warns(UserWarning, match="failed on") as caught:
        result = quietly(*IRIS, methods=[Crashing(), Probabilities(), Local()])
    messages = " ".join(str(one.message) for one in caught)
    assert "exited with code 7" in messages
    assert "must return one label for each row" in messages
    assert list(result.summary["status"]) == ["ok", "failed", "failed"]
    assert "exited with code 7" in result.write_report(tmp_path).read_text(encoding="utf-8")
    assert joblib.load(tmp_path / "model.joblib").score(*IRIS) > 0.9
    with pytest.raises(RuntimeError, match="Every method failed"):
        quietly(*IRIS, methods=[Probabilities()])


@pytest.mark.slow
def test_several_tables_add_ranks_and_one_method_against_the_rest(tmp_path):
    tables = {
        f"<t{seed}>": make_classification(90, 5, class_sep=1.5, random_state=seed)
        for seed in range(7)
    }
    result = quietly(
        tables, methods={"base": "Majority", "<b>mine": GaussianNB(), "DROP3": "DROP3"}
    )
    assert result.best_model is None
    assert list(result.summary["mean_rank"])[-1] == 3
    against = result.versus().set_index("against")
    assert list(against.loc["base", ["wins", "ties", "losses"]]) == [7, 0, 0]
    assert list(against.loc["base", ["p", "holm_p"]]) == pytest.approx([2 / 2**7, 2 * 2 / 2**7])
    assert "<b>mine is significantly better than base" in result.recommendation
    page = result.write_report(tmp_path).read_text(encoding="utf-8")
    assert "<b>mine" not in page
    assert "<b>mine against each other method on 7 datasets" in unescape(page)
    assert (tmp_path / "figures/critical-difference-balanced-accuracy.pdf").exists()
    assert not (tmp_path / "model.joblib").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["DROP6"]}, "Unknown method 'DROP6'. Choose from: kNN, CNN"),
        ({"methods": [DROP3]}, r"write DROP3\(\)"),
        ({"methods": [ENN(), ENN(n_neighbors=1)]}, "Two methods are named 'ENN'"),
        ({"methods": []}, "methods is empty"),
        ({"metric": "manhattan"}, "Unknown metric"),
        ({"n_neighbors": [0]}, "n_neighbors must be"),
        ({"cv": 1}, "2 folds or more"),
        ({"cv": 0.2}, "cv must be a number of folds"),
        ({"groups": [1, 2]}, "groups has shape"),
        ({"groups": [1] * 150}, "cannot be split"),
        ({"times": ["1/2/2020"] * 150}, "times must be numbers or dates"),
        ({"times": [np.nan] * 150}, "missing value in row 0"),
        ({"focus": "mine"}, "Unknown method 'mine'"),
        ({"y": [0] * 150}, "single class"),
        ({"y": np.linspace(0, 1, 150)}, "continuous"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        quietly(IRIS[0], **{"y": IRIS[1]} | options)


@pytest.mark.slow
@pytest.mark.parametrize("documented", [compare, TableClassifier])
def test_the_example_in_help_runs(documented):
    example = doctest.DocTestParser().get_doctest(documented.__doc__, {}, "help", None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted
    assert not failed
