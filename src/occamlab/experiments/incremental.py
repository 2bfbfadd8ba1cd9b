"""Warm a learner up, then score it on a stream under one feedback scenario."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.utils import gen_even_slices

from occamlab.experiments.encoding import Arrays
from occamlab.experiments.feedback import FeedbackLoop, schedule
from occamlab.experiments.methods import Method
from occamlab.experiments.records import Part
from occamlab.experiments.scoring import confusion_matrix
from occamlab.experiments.streams import make_stream
from occamlab.planning.settings import IncrementalSettings
from occamlab.runtime.threads import progress

STRETCHES = 20  # the points of a learning curve


def run_incremental(
    data: Arrays,
    method: Method,
    settings: IncrementalSettings,
    *,
    scenario: str,
    scaling: str,
    seed: int,
    label: str | None = None,
) -> Iterator[Part]:
    """Yield one part for each stretch of the stream."""
    standardise = scaling == "standardised"
    stream = make_stream(
        data,
        seed,
        standardise=standardise,
        fill=not method.keeps_gaps,
        warm_up_scale=settings.warm_up_scale,
    )
    start = time.perf_counter()
    floor = {} if settings.gmdl_min_weight is None else {"min_weight": settings.gmdl_min_weight}
    learner = method.build(seed, **floor)
    labels = stream.y_warm_up
    if standardise and settings.gmdl_warm_up_loses_labels:
        labels = np.zeros_like(labels)
    extras: dict[str, Any] = {"predicted": labels} if settings.gmdl_warm_up_moves_weights else {}
    learner.partial_fit(stream.X_warm_up, labels, classes=np.arange(data.n_classes), **extras)

    due = schedule(scenario, len(stream.y), seed)
    loop = FeedbackLoop(
        learner, stream.X, stream.y, due, queue_every_row=settings.gmdl_queues_every_row
    )
    stretches = gen_even_slices(len(stream.y), STRETCHES)
    for number, stretch in enumerate(progress(stretches, label, STRETCHES)):
        # The warm-up has checked the parameters, and the table's values were checked on reading.
        with config_context(assume_finite=True, skip_parameter_validation=True):
            loop.advance(stretch.stop)
        confusion = confusion_matrix(stream.y[stretch], loop.predicted[stretch], data.n_classes)
        yield Part(confusion, seconds=time.perf_counter() - start, fold=number)
        start = time.perf_counter()
