"""The instance-reduction study of Pereira and Cavalcanti."""

from collections.abc import Iterator

from occamlab.evaluation.cross_validation import Reduction
from occamlab.evaluation.metrics import (
    ACCURACY,
    BALANCED_ACCURACY,
    PREDICTION_TIME,
    REDUCTION_TIME,
    STORAGE,
)
from occamlab.evaluation.specs import Settings
from occamlab.studies.reduction import claims, slides
from occamlab.studies.study import Publication, Study


def defects(experiment: str, settings: Settings) -> Iterator[str]:
    if settings["scale_columns"] != "always":
        where = " in the all-numeric datasets" * (settings["scale_columns"] == "beside_nominal")
        yield f"the Euclidean and adaptive distances use unscaled columns{where}"
    if settings["inferred_reducers"]:
        yield "RNN, RENN and All-kNN depart from their definitions, in ways that we inferred"


STUDY = Study(
    title="Instance reduction",
    introduction=(
        "Pereira and Cavalcanti compared 13 methods of instance reduction, which choose the "
        "training rows that a nearest-neighbour classifier keeps."
    ),
    lead_figure="accuracy-storage-hvdm",
    experiments=[Reduction],
    metrics=[ACCURACY, BALANCED_ACCURACY, STORAGE, REDUCTION_TIME, PREDICTION_TIME],
    ranked=[ACCURACY, STORAGE, REDUCTION_TIME],
    tables=slides.tables,
    figures=slides.figures,
    first_columns=[
        *("protocol", "dataset", "distance", "method", "repeat", "fold", "accuracy", "storage"),
        *("seconds", "predict_seconds", "status", "balanced_accuracy", "data", "detail"),
    ],
    defects=defects,
    setting_names={
        "reduction_folds": "the number of folds",
        "repeats": "how often the cross-validation is repeated",
        "label_noise": "the share of wrong labels",
        "scale_columns": "which columns are scaled",
        "inferred_reducers": "whether RNN, RENN and All-kNN follow their definitions",
    },
    publication=Publication(
        read=slides.read,
        decimals={ACCURACY: 2, STORAGE: 2, REDUCTION_TIME: 3},
        covers=("dataset", "method", "distance", "n_neighbors"),
        with_means=slides.with_means,
        claims=claims.CLAIMS,
        remarks=slides.REMARKS,
        causes=slides.CAUSES,
    ),
    illustration=("kept-rows", "occamlab.studies.reduction.kept_rows.draw"),
)
