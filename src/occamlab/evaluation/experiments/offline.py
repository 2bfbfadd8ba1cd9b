"""Cross-validate a classifier, as a rule on one-hot, standardised columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from occamlab.datasets.table import Table
from occamlab.evaluation.data import Data, encoded
from occamlab.evaluation.experiment import Axis, Task, setting
from occamlab.evaluation.experiments.cross_validation import CrossValidation
from occamlab.evaluation.recipes import Recipe
from occamlab.evaluation.specs import Encoding, Method
from occamlab.evaluation.splits import Rows, Split, consecutive_folds, shuffled_folds


@dataclass(frozen=True, kw_only=True)
class Offline(CrossValidation):
    name = "offline"
    axes = (Axis("scenario", ["offline"]), Axis("scaling", ["standardised"], usual="standardised"))
    is_threaded = True

    folds: int | Sequence[tuple[np.ndarray, np.ndarray]] = setting("offline_folds")
    shuffle_folds: bool = True
    select_parameters: bool = True
    leak_label: bool = setting("leak_label_on", False)

    def encoding(self, method: Method) -> Encoding:
        return method.encoding or "one-hot"

    def model(self, task: Task, nominal: Sequence[int], seed: int) -> Recipe:
        has_codes = self.encoding(task.method) == "codes" and nominal
        return task.method.recipe(
            random_state=seed,
            n_jobs=task.threads if task.threads > 1 else None,
            categorical_features=list(nominal) if has_codes else None,
        )

    def data(self, table: Table, method: Method) -> Data:
        return encoded(table, self.encoding(method), leak_label=self.leak_label)

    def stratified_splits(self, rows: Rows, count: int, seed: int) -> Iterator[Split]:
        if self.shuffle_folds or rows.groups is not None:
            return shuffled_folds(rows, count, seed)
        return consecutive_folds(rows.y, count, seed)

    def selects_parameters(self) -> bool:
        return self.select_parameters
