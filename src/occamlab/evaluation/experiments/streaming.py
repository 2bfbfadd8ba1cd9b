"""What the experiments on streams share: a learner, its loop, and a result for each window."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from occamlab.datasets.table import Table
from occamlab.evaluation.data import Data, encoded
from occamlab.evaluation.experiment import Axis, Experiment, Task, setting
from occamlab.evaluation.experiments.feedback import FeedbackLoop, Stream
from occamlab.evaluation.experiments.river_learners import as_learner
from occamlab.evaluation.folds import Fold, count_predictions
from occamlab.runtime.threads import progress

SCALINGS = ("raw", "standardised")
SCALING = Axis("scaling", SCALINGS)


@dataclass(frozen=True, kw_only=True)
class Streaming(Experiment):
    #: The points of its curves.
    windows: ClassVar[int]

    leak_label: bool = setting("leak_label_on", False)
    warm_up_scale = "own"

    @abstractmethod
    def order(self, data: Data, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the warm-up, which is only learnt, and of the rows to predict."""

    @abstractmethod
    def start(self, learner: Any, stream: Stream, task: Task, n_classes: int) -> FeedbackLoop:
        """Teach the learner the warm-up."""

    def parameters(self) -> dict[str, Any]:
        """Those that the settings give the learner."""
        return {}

    def run(self, table: Table, task: Task) -> Iterator[Fold]:
        from sklearn import config_context

        from occamlab.evaluation.experiments.streams import make_stream
        from occamlab.runtime.clock import working_seconds

        data = encoded(table, "one-hot", leak_label=self.leak_label, most_levels=math.inf)
        stream = make_stream(
            data,
            *self.order(data, task.seed),
            standardise=task.axes["scaling"] == "standardised",
            impute=not task.method.takes_missing,
            scale_by_whole_dataset=self.warm_up_scale == "whole_dataset",
        )
        recipe = task.method.at(self.parameters()).recipe(random_state=task.seed, seed=task.seed)
        learner = as_learner(recipe.build())
        start = working_seconds()
        loop = self.start(learner, stream, task, data.n_classes)
        procedure = "streams in time order" * (data.rows.times is not None)
        windows = np.array_split(np.arange(len(stream.y)), min(self.windows, len(stream.y)))
        for number, window in enumerate(progress(windows, str(task), len(windows))):
            # The warm-up has checked the parameters, and the values were checked on reading.
            with config_context(assume_finite=True, skip_parameter_validation=True):
                loop.advance(int(window[-1]) + 1)
            counts = count_predictions(stream.y[window], loop.predicted[window], data.n_classes)
            seconds = {"seconds": working_seconds() - start, "predict_seconds": 0.0}
            yield Fold(counts, seconds, fold=number, procedure=procedure)
            start = working_seconds()
