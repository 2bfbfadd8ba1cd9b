"""Cross-validate a classifier on standardised folds."""

import time
from collections.abc import Iterator

from occamlab.experiments.encoding import Arrays
from occamlab.experiments.folds import Split, consecutive_folds, shuffled_folds
from occamlab.experiments.methods import Method
from occamlab.experiments.records import Part
from occamlab.experiments.scoring import confusion_matrix
from occamlab.experiments.standardising import fill_gaps, fit_scaler
from occamlab.experiments.tuning import select_parameters
from occamlab.planning.settings import OfflineSettings
from occamlab.runtime.threads import progress


def run_offline(
    data: Arrays, method: Method, settings: OfflineSettings, *, seed: int, label: str | None = None
) -> Iterator[Part]:
    """Yield one part a fold. Nothing that is learnt or chosen sees a test row."""
    folds = shuffled_folds if settings.shuffle_folds else consecutive_folds
    splits = folds(data.y, settings.offline_folds, seed)
    for split in progress(splits, label, settings.offline_folds):
        yield _run_fold(data, method, split, tune=settings.select_parameters)


def _run_fold(data: Arrays, method: Method, split: Split, *, tune: bool) -> Part:
    X_train, y_train = data.X[split.train], data.y[split.train]
    scaler = fit_scaler(X_train)
    X_train, X_test = scaler.transform(X_train), scaler.transform(data.X[split.test])
    if not method.keeps_gaps:
        fill_gaps(X_train, 0.0)  # the training mean
        fill_gaps(X_test, 0.0)

    start = time.perf_counter()
    chosen = select_parameters(method, X_train, y_train, data.n_classes, split.seed) if tune else {}
    model = method.build(split.seed, **chosen)
    model.fit(X_train, y_train)
    fitted = time.perf_counter()
    predicted = model.predict(X_test)
    return Part(
        confusion_matrix(data.y[split.test], predicted, data.n_classes),
        seconds=fitted - start,
        predict_seconds=time.perf_counter() - fitted,
        fold=split.fold,
        training_rows=len(split.train),
        parameters=chosen,
    )
