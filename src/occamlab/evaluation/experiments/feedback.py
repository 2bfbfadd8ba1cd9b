"""The test-then-train loop that every incremental learner passes through."""

import inspect
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from occamlab.evaluation.folds import checked_predictions

# Given the step, the oldest queued row's step and the count ever queued: is that row learnt now?
Schedule = Callable[[int, int, int], bool]

SCENARIOS = ("immediate", "limited", "delayed")
LIMITED_PROBABILITY = 0.5
DELAY_GROWTH = 1.1
LARGEST_EXPONENT = 1_000  # longer than any stream, and short of overflow
LONGEST_LOOK_AHEAD = 4_096


@dataclass(frozen=True)
class Stream:
    X_warm_up: np.ndarray
    y_warm_up: np.ndarray
    X: np.ndarray
    y: np.ndarray


def schedule(scenario: str, steps: int, seed: int) -> Schedule:
    """When feedback arrives. With one seed, every learner meets the same draws."""
    if scenario == "immediate":
        return lambda step, oldest, queued: True
    if scenario == "limited":
        draws = (np.random.default_rng(seed).random(steps) < LIMITED_PROBABILITY).tolist()
        return lambda step, oldest, queued: draws[step]
    if scenario == "delayed":
        waits = [math.floor(DELAY_GROWTH**queued) for queued in range(LARGEST_EXPONENT + 1)]
        return lambda step, oldest, queued: step - oldest >= waits[min(queued, LARGEST_EXPONENT)]
    raise ValueError(f"Unknown scenario {scenario!r}. Choose immediate, limited or delayed.")


def takes_predictions(learner: Any) -> bool:
    return "predicted" in inspect.signature(learner.partial_fit).parameters


class FeedbackLoop:
    """Predicts each row, queues the mistakes, and learns the oldest when the schedule says so."""

    def __init__(
        self,
        learner: Any,
        X: np.ndarray,
        y: np.ndarray,
        n_classes: int,
        due: Schedule,
        queue_every_row: bool,
    ) -> None:
        self.learner, self.X, self.y, self.due = learner, X, y, due
        self.n_classes, self.queue_every_row = n_classes, queue_every_row
        self.predicted = np.empty_like(y)
        self._takes_predictions = takes_predictions(learner)
        self._queue: deque[int] = deque()
        self._ever_queued = 0
        self._step = 0
        self._look_ahead = 1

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
