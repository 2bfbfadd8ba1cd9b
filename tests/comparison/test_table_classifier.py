import pickle
import pickletools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

from occamlab import DROP3, ReducedKNNClassifier, TableClassifier
from occamlab.comparison.methods import KNOWN, is_reducer
from occamlab.comparison.tables import from_memory
from occamlab.evaluation.cross_validation import Offline, Reduction
from occamlab.evaluation.experiment import count_predictions
from occamlab.evaluation.splits import Rows
from tests.comparison.awkward import awkward_table

TABLE = awkward_table()
X, Y = TABLE.drop(columns=["sick", "it's an id"]), TABLE["sick"]
NOMINAL = ["town", "ward", "smoker"]


def fitted(X=X, y=Y):
    return TableClassifier(LogisticRegression(), categorical_features=NOMINAL).fit(X, y)


@pytest.mark.parametrize("name", ["DROP3", "kNN", "GNB", "SVM", "Majority"])
def test_the_pipeline_fitted_on_a_folds_raw_rows_predicts_as_that_fold_was_scored(name):
    method, columns = KNOWN[name], X if name in ("DROP3", "kNN") else X.drop(columns="town")
    nominal = [one for one in NOMINAL if one in columns]
    loaded = from_memory("", columns, Y, categorical_features=nominal)
    experiment = (Reduction if is_reducer(method) else Offline)(folds=3)
    (task,) = experiment.tasks("", method)
    splits = experiment.splits(Rows.of(loaded.table), task.seed)
    for fold, split in zip(experiment.run(loaded.table, task), splits, strict=True):
        seeded = type(task)(**vars(task) | {"base_seed": split.seed})
        model = experiment.pipeline(seeded, list(loaded.status.nominal.values())).build()
        model.set_params(categorical_features=nominal).fit(
            columns.iloc[split.train], Y[split.train]
        )
        predicted = model.predict(columns.iloc[split.test])
        assert (
            count_predictions(Y.to_numpy()[split.test], predicted, 2).tolist()
            == fold.counts.tolist()
        )


def test_new_rows_may_come_in_any_order_of_columns_and_with_other_types():
    model, new = fitted(), awkward_table(50, seed=1)
    expected = model.predict_proba(new[X.columns])
    assert model.score(new, new["sick"]) > 0.8
    as_text = new.astype({"ward": str, "income": object}).fillna({"income": "?"})
    for rows in (new.iloc[:, ::-1], as_text, pl.from_pandas(new)):
        np.testing.assert_allclose(model.predict_proba(rows), expected)
    np.testing.assert_allclose(model.predict_proba(new[7:8]), expected[7:8])
    with pytest.raises(ValueError, match="income"):
        model.predict(new.drop(columns="income"))


@pytest.mark.parametrize(
    "model",
    [
        TableClassifier(LogisticRegression()),
        TableClassifier(
            ReducedKNNClassifier(DROP3(), categorical_features=[0, 4]), encoding="codes"
        ),
        TableClassifier(ReducedKNNClassifier(), encoding="frame"),
    ],
)
def test_an_unseen_level_is_no_error_and_a_pickle_predicts_the_same(model):
    model.fit(X, Y.map({0: "well", 1: "sick"}))
    new = X[:40].assign(town="elsewhere", smoker="sometimes")
    stored = pickle.dumps(model)
    np.testing.assert_array_equal(pickle.loads(stored).predict_proba(new), model.predict_proba(new))
    assert set(model.predict(X)) == {"well", "sick"}
    names = {one for _, one, _ in pickletools.genops(stored) if str(one).startswith("occamlab")}
    assert names <= {"occamlab.tabular", "occamlab.reduction"}


def test_a_failed_refit_keeps_the_model():
    model = fitted()
    before = model.predict_proba(X)
    with pytest.raises(ValueError, match="class"):
        model.fit(X, ["one"] * len(X))
    np.testing.assert_array_equal(model.predict_proba(X), before)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [(["2", "10"], [2, 10]), (["01", "2"], ["01", "2"]), (["False", "True"], [False, True])],
)
def test_a_files_labels_are_predicted_as_pandas_reads_them_unless_that_loses_one(
    tmp_path, labels, expected
):
    pd.DataFrame({"x": [0.5, 9.5] * 10, "y": labels * 10}).to_csv(tmp_path / "a.csv", index=False)
    with pytest.warns(UserWarning, match="gives the label away"):
        model = TableClassifier(LogisticRegression()).fit_file(tmp_path / "a.csv", label="y")
    assert repr(model.predict(pd.DataFrame({"x": [0, 9]})).tolist()) == repr(expected)
