"""Reduce each training fold, then classify its test fold by the rows kept."""

import inspect
import pkgutil
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from occamlab.experiments.encoding import Arrays
from occamlab.experiments.folds import shuffled_folds, stratified_subset
from occamlab.experiments.methods import Method
from occamlab.experiments.records import Part
from occamlab.experiments.scoring import confusion_matrix
from occamlab.planning.settings import ReductionSettings, scales_columns
from occamlab.reduction import ReducedKNNClassifier
from occamlab.runtime.threads import progress

NEIGHBORS = 3
REHEARSAL_ROWS = 50


def run_reduction(
    data: Arrays,
    method: Method,
    settings: ReductionSettings,
    *,
    distance: str,
    seed: int,
    label: str | None = None,
) -> Iterator[Part]:
    """Cross-validate. With one seed, every method meets the same folds, order and noise."""

    def classifier(seed: int) -> ReducedKNNClassifier:
        study: dict[str, Any] = {
            "metric": distance,
            "n_neighbors": NEIGHBORS,
            "categorical_features": list(data.nominal),
            "scale": scales_columns(settings.scale_columns, has_nominal=bool(data.nominal)),
            "random_state": seed,
        }
        return ReducedKNNClassifier(_reducer(method, study), **study)

    _rehearse(classifier(seed), data)
    splits = shuffled_folds(data.y, settings.reduction_folds, seed, settings.repeats)
    for split in progress(splits, label, settings.reduction_folds * settings.repeats):
        X_train, X_test = data.X[split.train], data.X[split.test]
        y_train = flip_labels(data.y[split.train], data.n_classes, settings.label_noise, split.seed)
        model = classifier(split.seed)
        # Processor time, so that other jobs on the machine do not count.
        start = time.process_time()
        model.fit(X_train, y_train)
        reduced = time.process_time()
        predicted = model.predict(X_test)
        classified = time.process_time()
        yield Part(
            confusion_matrix(data.y[split.test], predicted, data.n_classes),
            seconds=reduced - start,
            predict_seconds=classified - reduced,
            repeat=split.repeat,
            fold=split.fold,
            training_rows=len(split.train),
            kept_rows=int(model.n_kept_),
        )


def _reducer(method: Method, study: dict[str, Any]) -> Any:
    """Build it with those of the study's settings that it takes and config leaves open."""
    accepted = inspect.signature(pkgutil.resolve_name(method.path)).parameters
    open_settings = {name: study[name] for name in study.keys() - method.parameters.keys()}
    reducer = method.build(
        **{name: open_settings[name] for name in open_settings.keys() & accepted}
    )
    # A function may return a reducer that takes more than the function does.
    for name, parameter in inspect.signature(type(reducer)).parameters.items():
        if name in open_settings and repr(getattr(reducer, name, None)) == repr(parameter.default):
            setattr(reducer, name, open_settings[name])
    return reducer


def flip_labels(y: np.ndarray, n_classes: int, share: float, seed: int) -> np.ndarray:
    """Move this share of the rows to another class, each other class being equally likely."""
    if not share:
        return y
    generator = np.random.default_rng(seed)
    rows = generator.choice(len(y), round(share * len(y)), replace=False)
    flipped = y.copy()
    flipped[rows] = (y[rows] + generator.integers(1, n_classes, len(rows))) % n_classes
    return flipped


def _rehearse(model: ReducedKNNClassifier, data: Arrays) -> None:
    """Load compiled code before the clock starts."""
    rows = stratified_subset(data.y, REHEARSAL_ROWS, seed=0)
    # A user's method may need more rows than these. A real fault shows in the first fold.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        model.fit(data.X[rows], data.y[rows]).predict(data.X[rows])
