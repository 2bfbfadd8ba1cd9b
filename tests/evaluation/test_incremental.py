import math
from collections import namedtuple

import numpy as np
import pytest

from occamlab.evaluation.experiment import pool
from occamlab.evaluation.specs import Method
from occamlab.evaluation.splits import Data, Rows
from occamlab.evaluation.stream_scaling import make_stream
from occamlab.evaluation.streams import SCENARIOS, FeedbackLoop, Incremental
from tests.tables import as_table, run

BUILT = []


class Recorder:
    """Its predictions depend on everything that it has learnt, and in which order."""

    def __init__(self, min_weight=None):
        self.calls, self.state, self.min_weight = [], 0, min_weight
        BUILT.append(self)

    def partial_fit(self, X, y, classes=None, predicted=None):
        self.calls.append((X.tolist(), list(y), None if predicted is None else list(predicted)))
        self.state = (31 * self.state + int(abs(X).sum())) % 1009

    def predict(self, X):
        return ((abs(X[:, 0]).astype(int) + self.state) % 7 == 0).astype(int)


Stream = namedtuple("Stream", "X_warm_up y_warm_up X y")


def stream_of(data, seed, **how):
    return Stream(*make_stream(data, *Incremental().order(data, seed), **how))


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
    loop = FeedbackLoop(ours, X, y, 2, SCENARIOS[scenario](600, seed), every_row)
    for stop in (1, 250, 600):
        loop.advance(stop)
    assert list(loop.predicted) == one_row_at_a_time(plain, X, y, scenario, every_row, seed)
    assert ours.calls == plain.calls != []


def test_the_delay_does_not_overflow_on_a_long_stream():
    assert not SCENARIOS["delayed"](0, 0)(5_000_000, 0, 5_000_000)


@pytest.mark.parametrize("warm_up_scale", ["own", "whole_dataset"])
def test_a_stream_row_is_standardised_by_the_rows_before_it(warm_up_scale):
    X = np.random.default_rng(0).normal(1e6, 3, (55, 3))
    X[:, 1], X[::7, 2] = 0.1, np.nan
    data = Data(X.copy(), Rows(np.arange(55)), 55)
    stream = stream_of(
        data, 9, standardise=True, impute=True, scale_by_whole_dataset=warm_up_scale != "own"
    )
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


def test_raw_missing_values_take_the_mean_of_earlier_rows_unless_the_method_keeps_them():
    order = np.random.RandomState(0).permutation(10)
    X = np.empty((10, 1))
    X[order, 0] = [4, np.nan, 0, 0, 0, 0, 0, 0, 0, 2]
    data = Data(X, Rows(np.zeros(10, int)), 1)
    assert list(stream_of(data, 0, standardise=False, impute=True).X[:2, 0]) == [4, 3]
    assert np.isnan(stream_of(data, 0, standardise=False, impute=False).X[1, 0])


def test_a_table_with_times_streams_in_their_order():
    times = np.random.default_rng(0).permutation(50).astype(float)
    data = Data(times[:, None].copy(), Rows(np.zeros(50, int), times=times), 1)
    stream = stream_of(data, 0, standardise=False, impute=False)
    assert [*stream.X_warm_up[:, 0], *stream.X[:, 0]] == list(range(50))
    assert len(stream.X_warm_up) == 5


def test_a_copy_is_not_streamed_after_its_original():
    originals = np.arange(80) % 20
    data = Data(originals[:, None] * 1.0, Rows(originals % 2, originals), 2)
    stream = stream_of(data, 0, standardise=False, impute=False)
    assert sorted([*stream.X_warm_up[:, 0], *stream.X[:, 0]]) == list(range(20))


@pytest.mark.parametrize(
    "predict", [lambda X: 0, lambda X: [0], lambda X: np.full(len(X), 0.7), lambda X: X[:, :2] * 0]
)
def test_one_label_for_a_block_or_probabilities_fail_the_cell(predict):
    learner = Recorder()
    learner.predict = predict
    table = as_table(np.zeros((100, 2)), [0] * 99 + [1])
    with pytest.raises(ValueError, match=r"predict\(\) must return"):
        run(Incremental(), table, Method("", learner))


@pytest.mark.parametrize("scaling", ["raw", "standardised"])
def test_each_gmdl_setting_does_what_it_says(scaling):
    table = as_table(np.arange(100.0)[:, None], np.arange(100) % 2)

    def learn(**settings):
        folds = run(
            Incremental(**settings), table, Method("", f"{__name__}.Recorder"), scaling=scaling
        )
        learner = BUILT[-1]
        return learner.calls[0], len(learner.calls) - 1, pool(folds).counts, learner.min_weight

    (_, labels, predicted), learnt, (actual, _, hits), floor = learn()
    assert (set(labels), predicted, floor) == ({0, 1}, None, None)
    assert (actual.sum(), learnt) == (90, 90 - hits.sum())
    assert learn(gmdl_queues_every_row_on=["table"])[1] == 90
    assert learn(gmdl_warm_up_moves_weights=True)[0][2] == labels
    assert learn(gmdl_warm_up_loses_labels=True)[0][1] == (labels if scaling == "raw" else [0] * 10)
    assert learn(gmdl_min_weight=0.25)[3] == 0.25
