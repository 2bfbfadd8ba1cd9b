"""Cross-validate a classifier, as a rule on one-hot, standardised columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from occamlab.evaluation.experiment import Axis, Task, setting
from occamlab.evaluation.experiments.cross_validation import CrossValidation
from occamlab.evaluation.recipes import Recipe


@dataclass(frozen=True, kw_only=True)
class Offline(CrossValidation):
    name = "offline"
    axes = (Axis("scenario", ["offline"]), Axis("scaling", ["standardised"], usual="standardised"))
    is_threaded = True
    usual_encoding = "one-hot"

    folds: int | Sequence[tuple[np.ndarray, np.ndarray]] = setting("offline_folds")
    shuffle_folds: bool = True
    select_parameters: bool = True
    leak_label: bool = setting("leak_label_on", False)

    def model(self, task: Task, nominal: Sequence[int], seed: int) -> Recipe:
        has_codes = self.encoding(task.method) == "codes" and nominal
        return task.method.recipe(
            random_state=seed,
            n_jobs=task.threads if task.threads > 1 else None,
            categorical_features=list(nominal) if has_codes else None,
        )
