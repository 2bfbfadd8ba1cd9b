"""What is measured: how it is named and printed, and which way is better."""

from typing import NamedTuple


class Measure(NamedTuple):
    """``key`` is its column in ``scores.csv``."""

    key: str
    name: str
    unit: str
    decimals: int
    higher_is_better: bool

    @property
    def format(self) -> str:
        return f".{self.decimals}f"

    def __str__(self) -> str:
        return self.name[0].upper() + self.name[1:] + (f" ({self.unit})" if self.unit else "")


ACCURACY = Measure("accuracy", "accuracy", "%", 2, True)
BALANCED_ACCURACY = Measure("balanced_accuracy", "balanced accuracy", "%", 2, True)
STORAGE = Measure("storage", "storage", "% of rows kept", 2, False)
REDUCTION_TIME = Measure("seconds", "reduction time", "s", 5, False)
PREDICTION_TIME = Measure("predict_seconds", "classification time", "s", 5, False)
MACRO_F = Measure("macro_f", "macro-F", "", 3, True)
RUN_TIME = Measure("seconds", "run time", "s", 3, False)

# By study: the measures that are ranked and tested, those that get a table by dataset, and all.
COMPARED = {"reduction": (ACCURACY, STORAGE, REDUCTION_TIME), "gmdl": (MACRO_F,)}
TABULATED = {
    "reduction": (ACCURACY, STORAGE, REDUCTION_TIME, PREDICTION_TIME),
    "gmdl": (MACRO_F, RUN_TIME),
}
REPORTED = {
    "reduction": (ACCURACY, BALANCED_ACCURACY, STORAGE, REDUCTION_TIME, PREDICTION_TIME),
    "gmdl": (MACRO_F, ACCURACY, BALANCED_ACCURACY, RUN_TIME),
}
