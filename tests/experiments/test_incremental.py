import math
from dataclasses import replace

import numpy as np
import pytest

from occamlab.experiments.encoding import Arrays
from occamlab.experiments.feedback import FeedbackLoop, schedule
from occamlab.experiments.incremental import run_incremental
from occamlab.experiments.methods import Method
from occamlab.experiments.streams import make_stream
from occamlab.planning.settings import IncrementalSettings

SCENARIOS = ["immediate", "limited", "delayed"]


class Recorder:
    """Its predictions depend on everything that it has learnt, and in which order."""

    def __init__(self):
        self.calls, self.state = [], 0

    def partial_fit(self, X, y, classes=None, predicted=None):
        self.calls.append((X.tolist(), list(y), None if predicted is None else list(predicted)))
        self.state = (31 * self.state + int(abs(X).sum())) % 1009

    def predict(self, X):
        return ((abs(X[:, 0]).astype(int) + self.state) % 7 == 0).astype(int)


def one_row_at_a_time(learner, X, y, scenario, every_row, seed):
    queue, queued, predictions = [], 0, []
    generator = np.random.default_rng(seed)
    for step in range(len(y)):
        predictions.append(learner.predict(X[[step]])[0])
        if every_row or predictions[step] != y[step]:
            queue.append(step)
            queued += 1
        lucky = generator.random() < 0.5
        if queue:
            waited = step - queue[0] >= math.floor(1.1**queued)
            if {"immediate": True, "limited": lucky, "delayed": waited}[scenario]:
                row = queue.pop(0)
                learner.partial_fit(X[[row]], y[[row]], predicted=[predictions[row]])
    return predictions


@pytest.mark.parametrize("every_row", [False, True])
@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.parametrize("seed", range(3))
def test_predicting_ahead_changes_nothing(scenario, every_row, seed):
    generator = np.random.default_rng(seed)
    X, y = generator.integers(0, 99, (600, 1)), (generator.random(600) < 0.05).astype(int)
    ours, plain = Recorder(), Recorder()
    loop = FeedbackLoop(ours, X, y, schedule(scenario, 600, seed), queue_every_row=every_row)
    for stop in (1, 250, 600):
        loop.advance(stop)
    assert list(loop.predicted) == one_row_at_a_time(plain, X, y, scenario, every_row, seed)
    assert ours.calls == plain.calls != []


def test_the_delay_does_not_overflow_on_a_long_stream():
    assert not schedule("delayed", 0, 0)(5_000_000, 0, 5_000_000)


@pytest.mark.parametrize("warm_up_scale", ["own", "whole_dataset"])
def test_a_stream_row_is_standardised_by_the_rows_before_it(warm_up_scale):
    X = np.random.default_rng(0).normal(1e6, 3, (55, 3))
    X[:, 1], X[::7, 2] = 0.1, np.nan
    data = Arrays(X.copy(), np.arange(55), 55)
    stream = make_stream(data, 9, standardise=True, fill=True, warm_up_scale=warm_up_scale)
    order = np.random.RandomState(9).permutation(55)
    assert [*stream.y, *stream.y_warm_up] == list(order)
    assert len(stream.y) == 50

    def standardised(rows, known):
        deviation = np.nanstd(known, axis=0) * [1, 0, 1] + [0, 1, 0]
        return np.nan_to_num((rows - np.nanmean(known, axis=0)) / deviation)

    for step in range(50):
        earlier = X[[*order[50:], *order[:step]]]
        np.testing.assert_allclose(stream.X[step], standardised(X[order[step]], earlier), atol=1e-8)
    known = X if warm_up_scale == "whole_dataset" else X[order[50:]]
    np.testing.assert_allclose(stream.X_warm_up, standardised(X[order[50:]], known), atol=1e-8)
    np.testing.assert_array_equal(data.X, X)


def test_raw_gaps_take_the_mean_of_earlier_rows_unless_the_method_keeps_them():
    order = np.random.RandomState(0).permutation(10)
    X = np.empty((10, 1))
    X[order, 0] = [4, np.nan, 0, 0, 0, 0, 0, 0, 0, 2]
    data = Arrays(X, np.zeros(10, int), 1)
    assert list(make_stream(data, 0, standardise=False, fill=True).X[:2, 0]) == [4, 3]
    assert np.isnan(make_stream(data, 0, standardise=False, fill=False).X[1, 0])


@pytest.mark.parametrize("scaling", ["raw", "standardised"])
def test_each_gmdl_setting_does_what_it_says(monkeypatch, scaling):
    data = Arrays(np.arange(100.0)[:, None], np.arange(100) % 2, 2)
    fair = IncrementalSettings(leak_label=False, warm_up_scale="own")

    def run(**changes):
        learner, built = Recorder(), {}
        monkeypatch.setattr(
            Method, "build", lambda _, seed, **given: built.update(given) or learner
        )
        settings = replace(fair, **changes)
        parts = run_incremental(
            data, Method(""), settings, scenario="immediate", scaling=scaling, seed=0
        )
        confusion = np.sum([part.confusion for part in parts], axis=0)
        return learner.calls[0], len(learner.calls) - 1, confusion, built

    (_, labels, predicted), learnt, confusion, built = run()
    assert (set(labels), predicted, built) == ({0, 1}, None, {})
    assert (confusion.sum(), learnt) == (90, 90 - confusion.trace())
    assert run(gmdl_queues_every_row=True)[1] == 90
    assert run(gmdl_warm_up_moves_weights=True)[0][2] == labels
    assert run(gmdl_warm_up_loses_labels=True)[0][1] == (labels if scaling == "raw" else [0] * 10)
    assert run(gmdl_min_weight=0.25)[3] == {"min_weight": 0.25}
