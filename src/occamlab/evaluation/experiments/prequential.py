"""Ordinary stream evaluation: each row in its own order is predicted, and then learnt."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from occamlab.evaluation.data import Data
from occamlab.evaluation.experiment import Axis, Task
from occamlab.evaluation.experiments.feedback import FeedbackLoop, Stream, schedule
from occamlab.evaluation.experiments.streaming import SCALING, Streaming
from occamlab.evaluation.specs import Dataset, Method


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

    def suits(self, dataset: Dataset) -> bool:
        return self.prequential and dataset.is_ordered

    def order(self, data: Data, seed: int) -> tuple[np.ndarray, np.ndarray]:
        times = data.rows.times
        order = np.arange(len(data.y)) if times is None else np.argsort(times, kind="stable")
        return order[:1], order[1:]

    def start(self, learner: Any, stream: Stream, task: Task, n_classes: int) -> FeedbackLoop:
        learner.partial_fit(stream.X_warm_up, stream.y_warm_up, classes=np.arange(n_classes))
        due = schedule("immediate", len(stream.y), task.seed)
        return FeedbackLoop(learner, stream.X, stream.y, n_classes, due, queue_every_row=True)
