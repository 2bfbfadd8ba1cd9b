import numpy as np
import pandas as pd
import pytest

from occamlab.evaluation.experiment import Record
from occamlab.report.view import MEAN
from occamlab.studies.reduction import slides
from occamlab.studies.replication import prediction_reach, replication_tables
from tests.studies.runs import PUBLISHED, Run, scoring
from tests.tables import fold_of


def test_the_spread_covers_another_seeds_run_nineteen_times_in_twenty():
    draws = pd.DataFrame(np.random.default_rng(0).normal(50, 5, (4000, 6)))
    theirs, runs = draws[0], draws.loc[:, 1:]
    reach = prediction_reach(runs.std(axis=1), runs.count(axis=1))
    assert ((theirs - runs.mean(axis=1)).abs() <= reach).mean() == pytest.approx(0.95, abs=0.015)


@pytest.mark.parametrize(
    ("right", "reseeds", "expected"),
    [(9574, 2, (True, True)), (9576, 2, (True, False)), (9570, 0, (False, False))],
)
def test_a_figure_that_no_seed_moves_must_match_to_the_slides_rounding(
    tmp_path, right, reseeds, expected
):
    def record(task):
        return Record(task, "ok", [fold_of([[right, 10000 - right], [10000 - right, right]])], "ab")

    run = Run(tmp_path, record, datasets=["wine"], methods=["GNB"], reseeds=reseeds)
    (figure,) = run.results["gmdl"].replicas.dropna(subset="ours").itertuples()
    assert (figure.published, figure.has_spread, figure.is_within) == (0.957, *expected)


def test_every_published_figure_is_listed_even_if_not_run(tmp_path):
    run = Run(tmp_path, datasets=["iris", "wine"], methods=["kNN"], unavailable=["wine"])
    gmdl, reduction = run.results["gmdl"].replicas, run.results["reduction"].replicas
    assert (len(gmdl), len(reduction)) == (16 * (5 + 3 * 4), 3 * 2 * 14 * 3 + 14 * 2 + 10 * 3 * 2)
    rerun = gmdl.dropna(subset="difference")[["slide", "condition", "dataset", "method"]]
    assert rerun.to_numpy().tolist() == [[70, "offline", "iris", "kNN"]]
    assert reduction["ours"].isna().all()
    assert set(reduction["why_not"]) == {"not run", "incomplete"}
    assert "unavailable" in set(gmdl["why_not"])


def test_means_are_taken_as_on_the_slides_and_reseeds_give_the_spread(tmp_path):
    def record(task):
        right, kept = (94 + task.reseed, 100) if task.method.name == "kNN" else (80, 10)
        return scoring(task, right, right, kept=kept)

    run = Run(tmp_path, record, datasets="small", protocols=["published"], reseeds=2)
    figures = run.results["reduction"].replicas
    by_distance = figures[figures["method"] == MEAN]
    assert set(zip(by_distance["slide"], by_distance["ours"], strict=True)) == {(19, 81), (20, 10)}
    knn = figures[figures["dataset"] == MEAN].iloc[0]
    assert list(knn[["published", "ours", "mean", "count"]]) == [82.45, 94, 95, 3]
    assert not figures[figures["is_time"]]["has_spread"].any()


def test_a_spread_keeps_within_what_is_possible(tmp_path):
    def record(task):
        return scoring(task, (99, 2)[task.reseed], kept=(1, 99)[task.reseed])

    figures = Run(tmp_path, record, datasets=["hepatitis"], reseeds=1).results["reduction"].replicas
    measured = figures[figures["has_spread"]]
    assert (set(measured["low"]), set(measured["high"])) == ({0}, {100})


def test_a_miss_gets_the_first_cause_that_applies_or_none(tmp_path):
    def record(task):
        return scoring(task, 30 + task.reseed)

    run = Run(tmp_path, record, datasets=["wine"], methods=["SGD", "RF"], reseeds=2)
    figures = run.results["gmdl"].replicas
    assert figures[figures["has_spread"]].groupby("method")["cause"].agg(set).to_dict() == {
        "RF": {"unexplained"},
        "SGD": {"scikit-learn's version"},
    }
    assert set(figures["cause"][~figures["has_spread"]]) == {""}
    view = run.results["gmdl"].views[0]
    _, table, _ = replication_tables(view, figures, run.results["gmdl"].study.publication.causes)
    assert "Of 4 figures with a measured spread, 4 lie outside" in table.notes[0]


def test_the_slides_tables_agree_with_their_printed_means():
    figures, metrics = slides.read(PUBLISHED), ["accuracy", "storage"]
    by_distance = figures[figures["method"] == MEAN].groupby("distance", sort=False)[metrics].mean()
    printed = [[79.12, 37.03], [78.61, 37.72], [80.03, 36.22]]
    np.testing.assert_allclose(by_distance, printed, atol=0.006)
    means = figures[figures["dataset"] == MEAN][metrics].mean()
    assert list(means) == pytest.approx([80.74, 43.19], abs=0.006)
