"""The instance-reduction study of Pereira and Cavalcanti."""

from occamlab.evaluation.cross_validation import Reduction
from occamlab.evaluation.metrics import (
    ACCURACY,
    BALANCED_ACCURACY,
    PREDICTION_TIME,
    REDUCTION_TIME,
    STORAGE,
)
from occamlab.report.plots import against_storage
from occamlab.studies.reduction import claims, slides
from occamlab.studies.study import Publication, Study

STUDY = Study(
    title="Instance reduction",
    introduction=(
        "Pereira and Cavalcanti compared 13 methods of instance reduction, which choose the "
        "training rows that a nearest-neighbour classifier keeps."
    ),
    experiments=[Reduction],
    metrics=[ACCURACY, BALANCED_ACCURACY, STORAGE, REDUCTION_TIME, PREDICTION_TIME],
    ranked=[ACCURACY, STORAGE, REDUCTION_TIME],
    tables=[slides.tables],
    figures=[against_storage, slides.diagrams, slides.distance_chart, slides.time_chart],
    first_columns=[
        *("protocol", "dataset", "distance", "method", "repeat", "fold", "accuracy", "storage"),
        *("seconds", "predict_seconds", "status", "balanced_accuracy", "data", "detail"),
    ],
    publication=Publication(
        read=slides.read,
        decimals={ACCURACY: 2, STORAGE: 2, REDUCTION_TIME: 3},
        covers=("dataset", "method", "distance", "n_neighbors"),
        with_means=slides.with_means,
        claims=claims.CLAIMS,
        remarks=slides.REMARKS,
        causes=slides.CAUSES,
    ),
    illustration=("kept-rows", "occamlab.studies.illustrations.kept_rows"),
)
