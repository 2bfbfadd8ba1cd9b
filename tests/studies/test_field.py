"""What the field benchmark plans, and what it makes of made-up scores."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from occamlab import MDLReducer, RandomSubset, ReducedKNNClassifier
from occamlab.evaluation.sized import cluster_centroids
from occamlab.studies.field import front_in_words, standings
from occamlab.studies.outputs import save_scores
from tests.studies.runs import Run, scoring
from tests.workflow.test_plan import MINE, plan

ICF = {"reduction": {"ICF": {"class": "mine.ICF"}}}
#: Accuracy and rows kept. DROP3 is outdone by MDLReducer, and CNN by everything.
MERITS = {
    "kNN": (90, 100),
    "CNN": (70, 100),
    "DROP3": (80, 20),
    "SSMA": (85, 2),
    "MDLReducer": (89, 4),
}


def field_tasks(planned, study="field"):
    return [
        (protocol, task) for protocol, job in planned.runs[study] for task in job.short_table_tasks
    ]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    def record(task):
        right, kept = MERITS[task.method.name]
        return scoring(task, right - (task.axes.get("n_neighbors") == 3), kept=kept)

    folder = tmp_path_factory.mktemp("field")
    return Run(folder, record, targets=["field"], methods=list(MERITS), protocols=["corrected"])


def test_it_runs_only_when_asked_and_changes_no_other_job():
    usual, both = plan(own_datasets=MINE), plan(["field"], own_datasets=MINE)
    assert list(usual.runs) == both.studies() == ["reduction", "gmdl"]
    assert both.studies("field") == ["field", "field/gmdl"]
    assert usual.jobs.keys() < both.jobs.keys()
    assert len(both.datasets("field")) == len(both.datasets("field/gmdl")) == 40


def test_each_reducer_runs_under_its_conditions_in_one_pass_of_ten_folds():
    tasks = [one for one in field_tasks(plan(["field"])) if one[1].dataset == "zoo"]
    assert {(task.experiment.folds, task.experiment.repeats) for _, task in tasks} == {(10, 1)}
    assert not any(task.experiment.inferred_reducers for _, task in tasks)
    counts = Counter(
        (protocol, *task.axes.values(), bool(task.grid_point)) for protocol, task in tasks
    )
    assert counts == {
        ("corrected", "hvdm", 1, False): 22 + 2,  # with kNN and ClusterCentroids
        ("corrected", "hvdm", 3, False): 22 + 2,
        ("corrected", "euclidean", 3, False): 14,
        ("corrected", "adaptive", 3, False): 14,
        ("corrected", "hvdm", 1, True): 2 * 5,
        ("noisy", "hvdm", 3, False): 4,
    }


def test_a_users_settings_replace_the_studys():
    tasks = field_tasks(plan(["field"], repeats=2, n_neighbors=[5]))
    assert {(one.experiment.repeats, one.axes["n_neighbors"]) for _, one in tasks} == {(2, 5)}


def test_a_users_method_adds_its_own_jobs_and_changes_no_other():
    mine = {"reduction": {"Mine": {"class": "mine.Mine"}}}
    before, after = plan(["field"]), plan(["field"], own_methods=mine)
    assert before.jobs.keys() < after.jobs.keys()
    new = [job.name for _, job in after.runs["field"] if job.name not in before.jobs]
    assert len(new) == 40
    assert all("/own-Mine-" in name for name in new)


@pytest.mark.parametrize("taken", [{"own_methods": ICF}, {"own_datasets": {"car": MINE["mine"]}}])
def test_a_name_that_it_shares_with_the_user_matters_only_when_it_runs(taken):
    assert len(plan(**taken).jobs) > len(plan().jobs)
    with pytest.raises(ValueError, match="Give yours another name"):
        plan(["field"], **taken)


def test_a_method_that_skips_large_tables_is_compared_on_equal_sets(run):
    everywhere, small = (one for one in run.results["field"].views if not one.is_papers)
    assert set(everywhere.methods) == MERITS.keys() - {"SSMA"}
    assert set(small.methods) == MERITS.keys()
    for view, count in ((everywhere, 40), (small, 28)):
        assert set(view.scores.groupby(["condition", "method"]).size()) == {count}
        assert list(view.by_condition) == ["HVDM, k = 1", "HVDM, k = 3"]


def test_the_leaderboard_ranks_every_method_and_k_and_marks_the_front(run):
    view = run.results["field"].views[-1]
    rows = standings(view)
    assert rows["accuracy"].tolist() == [90, 89, 89, 88, 85, 84, 80, 79, 70, 69]
    assert rows["rank"].tolist() == [1, 2.5, 2.5, 4, 5, 6, 7, 8, 9, 10]
    front = rows[rows["is_on_front"]][["method", "n_neighbors"]].to_numpy().tolist()
    assert front == [["kNN", 1], ["MDLReducer", 1], ["SSMA", 1]]
    assert re.search("on average is kNN with k = 1.*point is MDLReducer", *front_in_words(view))


def test_it_writes_scores_claims_a_leaderboard_and_a_report(run):
    folder = run.folder / "field"
    folder.mkdir()
    save_scores(run.results["field"], folder / "scores.csv")
    save_scores(run.results["reduction"], folder / "reduction.csv")
    scores, papers = (pd.read_csv(folder / f"{name}.csv") for name in ("scores", "reduction"))
    assert {*papers, "n_neighbors"} == set(scores)

    page = run.page("field")
    claims = pd.read_csv(folder / "claims.csv")
    assert claims["evidence"].value_counts().to_dict() == {"slides": 11, "corrected": 11}
    assert len(pd.read_csv(folder / "leaderboard.csv")) == 4 * 2
    assert "on 40 datasets" in page


@pytest.mark.parametrize("size", [0.01, 0.1])
def test_the_sized_reducers_keep_as_many_rows_as_the_random_control(size):
    X, y = load_wine(return_X_y=True)
    drawn = np.bincount(RandomSubset(size).fit_resample(X, y)[1])
    assert np.bincount(cluster_centroids(size, 0).fit_resample(X, y)[1]).tolist() == drawn.tolist()
    assert ReducedKNNClassifier(MDLReducer(size)).fit(X, y).n_kept_ == drawn.sum()
