"""The experiments on streams, and the test-then-train loop that every learner passes through."""

import math
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any, Literal, Self, cast

import numpy as np
import pandas as pd

from occamlab.evaluation.experiment import (
    Axis,
    Experiment,
    Fold,
    Task,
    checked_predictions,
    count_predictions,
    leak_setting,
    setting,
    unfinished_setting,
)
from occamlab.evaluation.specs import Method
from occamlab.evaluation.splits import Data, encoded
from occamlab.runtime.threads import progress
from occamlab.table import Table
from occamlab.wording import counted

# Given the step, the oldest queued row's step and the count ever queued: is that row learnt now?
Schedule = Callable[[int, int, int], bool]

SCALINGS = ("raw", "standardised")
SCALING = Axis("scaling", SCALINGS)
LIMITED_PROBABILITY = 0.5
DELAY_GROWTH = 1.1
LARGEST_EXPONENT = 1_000  # longer than any stream, and short of overflow
LONGEST_LOOK_AHEAD = 4_096


def immediate(steps: int, seed: int) -> Schedule:
    return lambda step, oldest, queued: True


def limited(steps: int, seed: int) -> Schedule:
    """With one seed, every learner meets the same draws."""
    draws = (np.random.default_rng(seed).random(steps) < LIMITED_PROBABILITY).tolist()
    return lambda step, oldest, queued: draws[step]


def delayed(steps: int, seed: int) -> Schedule:
    waits = [math.floor(DELAY_GROWTH**queued) for queued in range(LARGEST_EXPONENT + 1)]
    return lambda step, oldest, queued: step - oldest >= waits[min(queued, LARGEST_EXPONENT)]


#: When feedback arrives.
SCENARIOS = {schedule.__name__: schedule for schedule in (immediate, limited, delayed)}


@dataclass
class FeedbackLoop:
    """Predicts each row, queues the mistakes, and learns the oldest when the schedule says so."""

    learner: Any
    X: np.ndarray
    y: np.ndarray
    n_classes: int
    due: Schedule
    queue_every_row: bool

    def __post_init__(self) -> None:
        self.predicted = np.empty_like(self.y)
        self._takes_predictions = "predicted" in signature(self.learner.partial_fit).parameters
        self._queue: deque[int] = deque()
        self._ever_queued, self._step, self._look_ahead = 0, 0, 1

    def advance(self, stop: int) -> None:
        """Go on up to row ``stop``, filling in ``predicted``.

        Rows are predicted in blocks, since a call costs far more than a row. What was predicted
        beyond a row that changes the model is thrown away.
        """
        while (start := self._step) < stop:
            block = slice(start, min(start + self._look_ahead, stop))
            predicted = self.learner.predict(self.X[block])
            self.predicted[block] = checked_predictions(
                predicted, block.stop - start, self.n_classes
            )
            due_row = self._pass_until_feedback(block)
            if due_row is None:
                self._look_ahead = min(2 * self._look_ahead, LONGEST_LOOK_AHEAD)
            else:
                self._learn(slice(due_row, due_row + 1))
                self._look_ahead = (self._look_ahead + self._step - start) // 2

    def _pass_until_feedback(self, block: slice) -> int | None:
        """Step through the block, and stop at the first step that brings feedback."""
        queue, predicted, true = self._queue, self.predicted[block], self.y[block]
        for step, right in enumerate((predicted == true).tolist(), block.start):
            if self.queue_every_row or not right:
                queue.append(step)
                self._ever_queued += 1
            if queue and self.due(step, queue[0], self._ever_queued):
                self._step = step + 1
                return queue.popleft()
        self._step = block.stop
        return None

    def _learn(self, row: slice) -> None:
        if self._takes_predictions:
            self.learner.partial_fit(self.X[row], self.y[row], predicted=self.predicted[row])
        else:
            self.learner.partial_fit(self.X[row], self.y[row])


class RiverLearner:
    """It gives the learner each row as a dictionary, without the values that are missing."""

    def __init__(self, learner: Any) -> None:
        self.learner = learner

    def partial_fit(self, X: np.ndarray, y: np.ndarray, classes: Any = None) -> Self:
        for row, label in zip(X.tolist(), y.tolist(), strict=True):
            self.learner.learn_one(_as_dictionary(row), label)
        return self

    def predict(self, X: np.ndarray) -> list[int]:
        # river answers None until it has an opinion, and False or True for two classes.
        return [int(self.learner.predict_one(_as_dictionary(row)) or 0) for row in X.tolist()]


def _as_dictionary(row: list[float]) -> dict[int, float]:
    return {column: value for column, value in enumerate(row) if not math.isnan(value)}


@dataclass(frozen=True, kw_only=True)
class Streaming(Experiment):
    leak_label_on: Sequence[str] = leak_setting()
    unfinished_scores_zero: bool = unfinished_setting()
    # A subclass makes settings of these by declaring them as fields.
    warm_up_scale, gmdl_min_weight = "own", cast(float | None, None)
    gmdl_warm_up_loses_labels = gmdl_warm_up_moves_weights = False

    @abstractmethod
    def order(self, data: Data, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the warm-up, which is only learnt, and of the rows to predict."""

    @abstractmethod
    def feedback(self, task: Task, steps: int) -> tuple[Schedule, bool]:
        """When it arrives, and whether for every row or for mistakes alone."""

    def run(self, table: Table, task: Task) -> Iterator[Fold]:
        from sklearn import config_context

        from occamlab.evaluation.stream_scaling import make_stream
        from occamlab.runtime.clock import working_seconds

        data = encoded(
            table, "one-hot", leak_label=task.dataset in self.leak_label_on, encode_all=True
        )
        is_standardised = task.axes["scaling"] == "standardised"
        X_warm_up, labels, X, y = make_stream(
            data,
            *self.order(data, task.seed),
            standardise=is_standardised,
            impute=not task.method.takes_missing,
            scale_by_whole_dataset=self.warm_up_scale == "whole_dataset",
        )
        floor = {} if self.gmdl_min_weight is None else {"min_weight": self.gmdl_min_weight}
        learner = task.method.at(floor).recipe(random_state=task.seed, seed=task.seed).build()
        if hasattr(learner, "learn_one") and not hasattr(learner, "partial_fit"):
            learner = RiverLearner(learner)
        if is_standardised and self.gmdl_warm_up_loses_labels:
            labels = np.zeros_like(labels)
        extras = {"predicted": labels} if self.gmdl_warm_up_moves_weights else {}
        start = working_seconds()
        learner.partial_fit(X_warm_up, labels, classes=np.arange(data.n_classes), **extras)
        loop = FeedbackLoop(learner, X, y, data.n_classes, *self.feedback(task, len(y)))
        procedure = "" if data.rows.times is None else "streams in time order"
        windows = np.array_split(np.arange(len(y)), min(self.windows, len(y)))
        for number, window in enumerate(progress(windows, str(task), len(windows))):
            # The warm-up has checked the parameters, and the values were checked on reading.
            with config_context(assume_finite=True, skip_parameter_validation=True):
                loop.advance(int(window[-1]) + 1)
            counts = count_predictions(y[window], loop.predicted[window], data.n_classes)
            seconds = {"seconds": working_seconds() - start, "predict_seconds": 0.0}
            yield Fold(counts, seconds, fold=number, procedure=procedure)
            start = working_seconds()


@dataclass(frozen=True, kw_only=True)
class Incremental(Streaming):
    """The ``gmdl_`` settings reach only a method that is marked ``takes_gmdl_settings``."""

    name = "incremental"
    axes = (Axis("scenario", list(SCENARIOS)), SCALING)
    windows = 20

    gmdl_queues_every_row_on: Sequence[str] = setting(
        (),
        "whether GMDL gets more feedback than its rivals",
        defect=lambda datasets: (
            f"on {counted(len(datasets), 'dataset')} GMDL gets feedback on "
            "every row, the baselines only on mistakes"
        ),
        lists_datasets=True,
    )
    gmdl_warm_up_loses_labels: bool = setting(
        False,
        "whether GMDL's warm-up loses its labels",
        defect=lambda _: "GMDL's standardised warm-up loses its labels",
    )
    gmdl_warm_up_moves_weights: bool = setting(
        False,
        "whether GMDL's warm-up moves its feature weights",
        defect=lambda _: "GMDL's warm-up moves its feature weights",
    )
    gmdl_min_weight: float | None = setting(
        None,
        "the floor of GMDL's feature weights",
        defect=lambda floor: f"GMDL's weights may sink to {floor:.1e}",
    )
    warm_up_scale: Literal["own", "whole_dataset"] = setting(
        "own",
        "which rows the warm-up is scaled by",
        defect=lambda _: "the warm-up is scaled by the whole dataset's statistics",
    )
    table_cell: Literal["each_scaling", "best_scaling"] = setting(
        "each_scaling",
        "whether raw and standardised features are judged apart",
        defect=lambda _: "tables take the better of raw and standardised",
        affects_records=False,
    )

    def narrowed(self, dataset: str, method: Method) -> Self:
        own = super().narrowed(dataset, method)
        if method.takes_gmdl_settings:
            return own
        return type(self)(leak_label_on=own.leak_label_on, warm_up_scale=own.warm_up_scale)

    def order(self, data: Data, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """A tenth of the rows is the warm-up. They are shuffled, unless they have times."""
        order = np.random.RandomState(seed).permutation(len(data.y))
        if data.rows.groups is not None and data.rows.times is None:
            # A learner would know a copy's label from the original.
            rows = pd.DataFrame(data.X).assign(group=data.rows.groups)
            hashes = pd.util.hash_pandas_object(rows, index=False).iloc[order]
            order = order[~hashes.duplicated()]
        length = min(-(-9 * len(order) // 10), len(order) - 1)
        if data.rows.times is None:
            return order[length:], order[:length]
        order = order[np.argsort(data.rows.times[order], kind="stable")]
        return order[:-length], order[-length:]

    def feedback(self, task: Task, steps: int) -> tuple[Schedule, bool]:
        schedule = SCENARIOS[task.axes["scenario"]](steps, task.seed)
        return schedule, task.dataset in self.gmdl_queues_every_row_on


class LastLabel:
    """The baseline that repeats the last label. Where labels come in runs, it is hard to beat."""

    def partial_fit(self, X: np.ndarray, y: np.ndarray, classes: Any = None) -> Self:
        self.label_ = y[-1]
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.full(len(X), self.label_)


@dataclass(frozen=True, kw_only=True)
class Prequential(Streaming):
    """There is no warm-up: only the first row is learnt without being predicted."""

    name = "prequential"
    axes = (Axis("scenario", ["prequential"]), SCALING)
    methods_of = "incremental"
    baselines = (
        Method("LastLabel", f"{__name__}.LastLabel", takes_missing=True, origin="shipped"),
    )
    windows = 50

    prequential: bool = True

    def suits(self, *, is_ordered: bool) -> bool:
        return self.prequential and is_ordered

    def order(self, data: Data, seed: int) -> tuple[np.ndarray, np.ndarray]:
        times = data.rows.times
        order = np.arange(len(data.y)) if times is None else np.argsort(times, kind="stable")
        return order[:1], order[1:]

    def feedback(self, task: Task, steps: int) -> tuple[Schedule, bool]:
        return immediate(steps, task.seed), True
