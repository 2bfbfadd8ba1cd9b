from pathlib import Path

import numpy as np
import pytest

from occamlab.analysis.measures import ACCURACY, MACRO_F, REDUCTION_TIME, STORAGE
from occamlab.analysis.replication import MEAN, Place, Replica, replicas
from occamlab.analysis.results import OFFLINE
from occamlab.analysis.slides import read_slides
from occamlab.experiments.records import Part, Record
from tests.analysis.runs import PUBLISHED, Run

PLACE = Place(70, OFFLINE, "iris", "RF", MACRO_F)


def test_the_spread_covers_another_seeds_run_nineteen_times_in_twenty():
    draws = np.random.default_rng(0).normal(50, 5, (4000, 6)).tolist()
    within = [
        Replica(PLACE, theirs, ours, reruns).is_within_spread for theirs, ours, *reruns in draws
    ]
    assert np.mean(within) == pytest.approx(0.95, abs=0.015)


def test_a_figure_that_no_seed_moves_must_match_to_the_slides_rounding():
    assert Replica(PLACE, 0.953, 0.9534, [0.9534] * 4).is_within_spread is True
    assert Replica(PLACE, 0.953, 0.9536, [0.9536] * 4).is_within_spread is False
    assert Replica(PLACE, 0.953, 0.953, []).is_within_spread is None


def test_every_published_figure_is_listed_even_if_not_run(tmp_path):
    run = Run(tmp_path, datasets=["iris", "wine"], methods=["kNN"], unavailable=["wine"])
    gmdl, reduction = replicas(run.study("gmdl")), replicas(run.study("reduction"))
    assert (len(gmdl), len(reduction)) == (16 * (5 + 3 * 4), 3 * 2 * 14 * 3 + 14 * 2 + 10 * 3 * 2)
    assert [one.place for one in gmdl if one.difference is not None] == [
        PLACE._replace(method="kNN")
    ]
    assert {one.ours for one in reduction} == {"not run", "incomplete"}
    assert "unavailable" in {one.ours for one in gmdl}


def test_means_are_taken_as_on_the_slides_and_reseeds_give_the_spread(tmp_path):
    def record(cell, settings):
        right, kept = (94 + cell.reseed, 100) if cell.method == "kNN" else (80, 10)
        parts = [
            Part([[right, 100 - right], [0, 0]], 1, fold=fold, training_rows=100, kept_rows=kept)
            for fold in range(2)
        ]
        return Record(cell, "ok", parts)

    run = Run(tmp_path, record, datasets="small", protocols=["published"], reseeds=2)
    figures = replicas(run.study("reduction"))
    by_distance = {(one.place.measure, one.ours) for one in figures if one.place.method == MEAN}
    assert by_distance == {(ACCURACY, 81), (STORAGE, 10)}
    knn = next(one for one in figures if one.place.dataset == MEAN)
    assert (knn.published, knn.ours, knn.reruns) == (82.45, 94, [95, 96])
    assert all(one.spread is None for one in figures if one.place.measure == REDUCTION_TIME)


def test_the_slides_tables_agree_with_their_printed_means():
    slides = read_slides("reduction", Path(PUBLISHED))
    for measure, means in ((ACCURACY, [79.12, 78.61, 80.03]), (STORAGE, [37.03, 37.72, 36.22])):
        ours = list(slides.distance_means[measure].means().values())
        assert ours == pytest.approx(means, abs=0.006)
    for measure, mean in ((ACCURACY, 80.74), (STORAGE, 43.19)):
        assert np.mean(list(slides.method_means[measure].values())) == pytest.approx(
            mean, abs=0.006
        )
