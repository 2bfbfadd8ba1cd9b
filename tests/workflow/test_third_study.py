"""A study of one's own, with an axis, a setting and a metric of its own, is all in this file."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import yaml

from occamlab.evaluation.experiment import Axis, Experiment, Fold, count_predictions, recalls
from occamlab.evaluation.metrics import ACCURACY, Metric
from occamlab.evaluation.splits import encoded, shuffled_folds
from occamlab.studies.study import Study
from tests.conftest import ROOT

pytestmark = pytest.mark.slow


@dataclass(frozen=True, kw_only=True)
class FewRows(Experiment):
    """How well does a classifier do on the first few rows of each training fold?"""

    name = "few_rows"
    axes = (Axis("rows", "row_counts", template="{} rows"),)

    row_counts: tuple[int, ...] = (10,)
    folds: int = 5

    def run(self, table, task):
        data = encoded(table, "one-hot")
        for split in shuffled_folds(data.rows, self.folds, task.seed):
            few = split.train[: task.axes["rows"]]
            model = (
                task.method.recipe(random_state=split.seed).build().fit(data.X[few], data.y[few])
            )
            predicted = model.predict(data.X[split.test])
            counts = count_predictions(data.y[split.test], predicted, data.n_classes)
            yield Fold(counts, fold=split.fold)


WORST_RECALL = Metric("worst_recall", "worst recall", lambda fold: np.nanmin(recalls(fold.counts)))
STUDY = Study(title="Few rows", experiments=[FewRows], metrics=[WORST_RECALL, ACCURACY])

CONFIG = {
    "studies": {"toy": "tests.workflow.test_third_study.STUDY"},
    "protocol_settings": {"few": {"studies": ["toy"], "row_counts": [9, 30]}},
    "own_methods": {
        "few_rows": {
            "Bayes": {"class": "sklearn.naive_bayes.GaussianNB"},
            "Guess": {"class": "sklearn.dummy.DummyClassifier"},
        }
    },
    "datasets": ["iris", "wine"],
    "methods": ["Bayes", "Guess"],
}


def test_a_third_study_gets_scores_tables_tests_figures_and_a_report(lab):
    (lab.folder / "toy.yaml").write_text(yaml.safe_dump(CONFIG))
    lab.environment["PYTHONPATH"] = str(ROOT)
    lab.run(targets=["toy", "all"], options=["--configfile", "toy.yaml"])

    scores = pd.read_csv(lab.folder / "results/toy/scores.csv")
    assert len(scores) == 2 * 2 * 2 * 2  # datasets, methods, row counts, folds
    means = scores.groupby(["method", "rows"])["worst_recall"].mean()
    assert means["Guess", 30] == 0 <= means["Bayes", 9] < means["Bayes", 30]

    tables = lab.folder / "results/toy/tables/few"
    table = pd.read_csv(tables / "worst-recall-30-rows.csv", index_col="dataset")
    assert table.loc["mean of 2", "Bayes"] == pytest.approx(means["Bayes", 30])
    assert pd.read_csv(tables / "wilcoxon-30-rows.csv").loc[0, ["first", "wins"]].tolist() == [
        "Bayes",
        2,
    ]
    assert (lab.folder / "figures/toy/few/critical-difference-9-rows.pdf").exists()
    assert "Worst recall, 9 rows" in (lab.folder / "results/report.html").read_text()
