import os

import joblib
import pandas as pd
import pytest
import yaml

from benchmarks.data import load
from tests.conftest import ROOT
from tests.workflow.conftest import SCORES
from tests.workflow.scores import read_scores

pytestmark = pytest.mark.slow

BROKEN = "class Broken:\n    def fit(self, X, y):\n        raise ValueError('no luck')\n"
SLOW = "import time\nclass Slow:\n    def fit(self, X, y):\n        time.sleep(600)\n"


def test_the_example_methods_run_on_a_users_table_and_a_failure_costs_only_its_cell(lab):
    features, labels = load("hepatitis", None)
    table = features.assign(Outcome=labels)
    table.loc[0, "Outcome"] = "None"  # a class of one row
    table.to_csv(lab.folder / "my table.csv", sep=";", decimal=",", index=False)
    (lab.folder / "broken.py").write_text(BROKEN)
    config = yaml.safe_load((lab.folder / "examples/own-methods.yaml").read_text())
    examples = [name for methods in config["own_methods"].values() for name in methods]
    config["own_methods"]["offline"]["50% {broken}"] = {"class": "broken.Broken"}
    nominal = list(features.select_dtypes("category"))
    config |= {
        "own_datasets": {
            "my/table": {"path": "my table.csv", "label": "outcome", "nominal": nominal}
        },
        "datasets": "own",
        "methods": [*examples, "50% {broken}", "ENN", "SVM", "GMDL", "PA"],
        "distances": ["hvdm"],
    }
    (lab.folder / "mine.yaml").write_text(yaml.safe_dump(config))
    how = {"options": ["--configfile", "mine.yaml"]}

    last_lines = lab.run("subset_rows=", **how).rpartition("done")[2]
    assert (
        "Failed: 50% {broken} on my/table, offline, standardised: ValueError: no luck" in last_lines
    )
    scores = pd.concat(read_scores(lab.folder, study) for study in ("reduction", "gmdl"))
    assert set(scores.method) == set(config["methods"])
    assert set(scores[scores.status != "ok"].method) == {"50% {broken}"}
    assert scores[scores.scenario.isna() | (scores.scenario == "offline")].accuracy.min() > 55

    def pending():
        jobs = lab.pending("subset_rows=", **how, targets=["reduction", "gmdl"])
        return sorted(job.rpartition("/")[2].partition(".")[0] for job in jobs)

    assert pending() == ["own-50_broken_"]
    lab.append("examples/own_classifiers.py", "# edited\n")
    assert pending() == ["own-50_broken_", "own-RunningMeans", "own-TrimmedCentroids"]
    (lab.folder / "my table.csv").touch()
    assert len(pending()) == 3
    table[:-1].to_csv(lab.folder / "my table.csv", index=False)
    os.utime(lab.folder / "my table.csv", (1e9, 1e9))  # Its content decides, and not its date.
    assert len(pending()) == len(config["methods"]) + 1  # GMDL runs in two experiments


def test_a_fault_in_a_users_file_stops_the_run_before_any_experiment(lab):
    rows = [f"{row if row != 7 else 'seven'},{'ab'[row % 2]}" for row in range(40)]
    (lab.folder / "mine.csv").write_text("\n".join(["size,kind", *rows]))
    entry = "own_datasets={mine: {path: mine.csv, label: kind}}"
    output = lab.run(entry, "datasets=[mine,iris]", succeeds=False)
    assert all(word in output for word in ("mine.csv", "size", "seven", "9"))
    assert not any(lab.folder.glob("results/runs/*/*/*"))


def test_a_run_past_its_budget_is_marked_and_the_workflow_goes_on(lab):
    (lab.folder / "slow.py").write_text(SLOW)
    choice = ("datasets=[iris]", "protocols=[corrected]", "methods=[GNB,Slow]")
    slow = "own_methods={offline: {Slow: {class: slow.Slow}}}"
    output = lab.run(*choice, slow, "time_budget_hours=0.001", targets=SCORES[1:])
    assert "Unfinished: Slow on iris" in output
    scores = read_scores(lab.folder, "gmdl")
    assert dict(zip(scores.method, scores.status, strict=True)) == {
        "GNB": "ok",
        "Slow": "unfinished",
    }


def test_a_users_table_gets_one_recommended_model_and_its_copies_stay_in_one_fold(lab):
    source = ROOT / "tests/comparison/cases/repeated-rows-a.csv"
    entry = f"own_datasets={{mine: {{path: {source}, label: outcome, distances: [hvdm]}}}}"
    choice = (entry, "datasets=own", "methods=[kNN,CNN,GNB]", "subset_rows=", "n_neighbors=[1]")
    output = lab.run(*choice, targets=[])
    assert "mine. Recommended: " in output
    assert "rows are copies of other rows" in output
    assert read_scores(lab.folder, "reduction").accuracy.mean() < 65

    folder, namespace = lab.folder / "results/models/mine", {}
    exec((folder / "model.py").read_text(), namespace)
    rows = pd.read_csv(source)
    predicted = joblib.load(folder / "model.joblib").predict(rows)
    assert list(predicted) == list(namespace["model"].predict(rows))
    assert set(predicted) == {"yes", "no"}
