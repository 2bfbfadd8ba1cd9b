"""Warm a learner up, then score it on a stream under one feedback scenario."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from occamlab.evaluation.data import Data
from occamlab.evaluation.experiment import Axis, Task, setting
from occamlab.evaluation.experiments.feedback import SCENARIOS, FeedbackLoop, Stream, schedule
from occamlab.evaluation.experiments.streaming import SCALING, Streaming
from occamlab.evaluation.specs import Method, Settings


@dataclass(frozen=True, kw_only=True)
class Incremental(Streaming):
    """The ``gmdl_`` settings reach only a method that is marked ``takes_gmdl_settings``."""

    name = "incremental"
    axes = (Axis("scenario", SCENARIOS), SCALING)
    windows = 20

    gmdl_queues_every_row: bool = setting("gmdl_queues_every_row_on", False)
    gmdl_warm_up_loses_labels: bool = False
    gmdl_warm_up_moves_weights: bool = False
    gmdl_min_weight: float | None = None
    warm_up_scale: Literal["own", "whole_dataset"] = "own"

    @classmethod
    def under(cls, settings: Settings, dataset: str, method: Method) -> Self:
        experiment = super().under(settings, dataset, method)
        if method.takes_gmdl_settings:
            return experiment
        return replace(
            cls(), leak_label=experiment.leak_label, warm_up_scale=experiment.warm_up_scale
        )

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

    def parameters(self) -> dict[str, Any]:
        return {} if self.gmdl_min_weight is None else {"min_weight": self.gmdl_min_weight}

    def start(self, learner: Any, stream: Stream, task: Task, n_classes: int) -> FeedbackLoop:
        labels = stream.y_warm_up
        if task.axes["scaling"] == "standardised" and self.gmdl_warm_up_loses_labels:
            labels = np.zeros_like(labels)
        extras: dict[str, Any] = {"predicted": labels} if self.gmdl_warm_up_moves_weights else {}
        learner.partial_fit(stream.X_warm_up, labels, classes=np.arange(n_classes), **extras)
        due = schedule(task.axes["scenario"], len(stream.y), task.seed)
        return FeedbackLoop(learner, stream.X, stream.y, n_classes, due, self.gmdl_queues_every_row)
