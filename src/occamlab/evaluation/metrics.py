"""Metrics: functions of a fold, with how each is printed and which way is better."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from occamlab.evaluation.experiment import Fold, macro_f, pool, recalls

_NUDGE = 1e-6
_PERCENT = 0, 100


@dataclass(frozen=True)
class Metric:
    """``key`` is its column in the scores.

    A task's value is the mean over its folds, or if ``is_pooled`` that of the folds as one.
    """

    key: str
    name: str
    of: Callable[[Fold], float]
    unit: str = ""
    decimals: int = 3
    higher_is_better: bool = True
    is_pooled: bool = False
    #: The lowest and highest value that it can take.
    bounds: tuple[float, float] = (-math.inf, math.inf)

    @property
    def format(self) -> str:
        return f".{self.decimals}f"

    def pooled(self) -> "Metric":
        return replace(self, is_pooled=True)

    def value(self, folds: Sequence[Fold]) -> float:
        if self.is_pooled:
            return float(self.of(pool(folds)))
        return float(np.mean([self.of(fold) for fold in folds]))

    def standard_error(self, folds: Sequence[Fold]) -> float:
        """Repeats test the same rows again, so they do not shrink it."""
        if len(folds) < 2:
            return np.nan
        values = self._influences(folds) if self.is_pooled else list(map(self.of, folds))
        return float(np.std(values, ddof=1) / np.sqrt(len({fold.fold for fold in folds})))

    def running(self, folds: Sequence[Fold]) -> list[float]:
        """Its value on all that came so far, after each fold."""
        return [self.of(whole) for whole in accumulate(folds, lambda *both: pool(both))]

    def _influences(self, folds: Sequence[Fold]) -> list[float]:
        """How far each fold moves the pooled value: the infinitesimal jackknife.

        The folds' own values would also vary with which rare classes each happens to hold.
        """
        whole = pool(folds)

        def nudged(fold: Fold) -> float:
            totals = {name: one + _NUDGE * fold.total(name) for name, one in whole.totals.items()}
            return self.of(Fold(whole.counts + _NUDGE * fold.counts, totals))

        return (
            (np.array(list(map(nudged, folds))) - self.of(whole)) * len(folds) / _NUDGE
        ).tolist()

    def __str__(self) -> str:
        return self.name[0].upper() + self.name[1:] + (f" ({self.unit})" if self.unit else "")


def _accuracy(fold: Fold) -> float:
    actual, _, hits = fold.counts.sum(axis=1)
    return 100 * hits / actual


def _balanced_accuracy(fold: Fold) -> float:
    found = recalls(fold.counts)[fold.counts[0] > 0]
    return 100 * found.sum() / len(found)


def _storage(fold: Fold) -> float:
    return 100 * fold.total("kept_rows") / fold.total("training_rows")


def _log_loss(fold: Fold) -> float:
    return fold.total("log_loss") / fold.counts[0].sum()


def _time(key: str, name: str, decimals: int) -> Metric:
    return Metric(key, name, lambda fold: fold.total(key), "s", decimals, higher_is_better=False)


ACCURACY = Metric("accuracy", "accuracy", _accuracy, "%", 2, bounds=_PERCENT)
# A rare class is absent from most folds, so its recall comes from all of them together.
BALANCED_ACCURACY = Metric(
    "balanced_accuracy",
    "balanced accuracy",
    _balanced_accuracy,
    "%",
    2,
    is_pooled=True,
    bounds=_PERCENT,
)
MACRO_F = Metric(
    "macro_f", "macro-F", lambda fold: macro_f(fold.counts), is_pooled=True, bounds=(0, 1)
)
LOG_LOSS = Metric("log_loss", "log-loss", _log_loss, higher_is_better=False, is_pooled=True)
STORAGE = Metric(
    "storage", "storage", _storage, "% of rows kept", 2, higher_is_better=False, bounds=_PERCENT
)
FIT_TIME = _time("seconds", "fit time", 3)
REDUCTION_TIME = _time("seconds", "reduction time", 5)
RUN_TIME = _time("seconds", "run time", 3).pooled()
PREDICTION_TIME = _time("predict_seconds", "classification time", 5)
