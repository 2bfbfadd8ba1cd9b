"""Cross-validation: the one loop that scores reducers and classifiers alike."""

import pickle
import warnings
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, ClassVar, Literal, cast

import cloudpickle
import numpy as np

from occamlab.evaluation import splits
from occamlab.evaluation.experiment import (
    Axis,
    Experiment,
    Fold,
    Task,
    count_predictions,
    leak_setting,
    setting,
    unfinished_setting,
)
from occamlab.evaluation.specs import Method, Recipe, TableForm
from occamlab.evaluation.splits import Data, Rows, Split, encoded
from occamlab.evaluation.tuning import select_parameters
from occamlab.runtime.threads import progress
from occamlab.table import Table
from occamlab.wording import counted

SMALLEST_PROBABILITY = np.finfo(float).eps  # as in scikit-learn's log_loss


def measure(model: Any, X: Any, y: np.ndarray, n_classes: int) -> dict[str, float]:
    """Its log-loss on the test rows if it has probabilities, and its rows if it keeps any."""
    totals = {}
    if hasattr(model, "predict_proba"):
        totals["log_loss"] = _log_loss(model, X, y, n_classes)
    last_step = model.steps[-1][1] if hasattr(model, "named_steps") else model
    for attribute in ("n_samples_fit_", "n_kept_"):  # scikit-learn's name, and ours
        if hasattr(last_step, attribute):
            totals["kept_rows"] = int(getattr(last_step, attribute))
    return totals


def _log_loss(model: Any, X: Any, y: np.ndarray, n_classes: int) -> float:
    """Summed over the rows. A class that the training rows lacked has probability 0."""
    probabilities = np.zeros((len(y), n_classes))
    given = np.asarray(model.predict_proba(X))
    classes = getattr(model, "classes_", range(n_classes))
    if given.shape != (len(y), len(classes)):
        raise ValueError(
            "predict_proba() must return a column for each of classes_, but gave shape "
            f"{given.shape} for {len(y)} rows and {len(classes)} classes."
        )
    probabilities[:, np.asarray(classes, int)] = given
    return float(-np.log(probabilities[np.arange(len(y)), y].clip(SMALLEST_PROBABILITY, 1)).sum())


class _ByteCounter:
    """A file that keeps nothing, since a forest may be as large as the memory."""

    size = 0

    def write(self, data: Any) -> None:
        self.size += memoryview(data).nbytes


def pickled_size(model: Any) -> int | None:
    counter = _ByteCounter()
    try:
        cloudpickle.dump(model, counter, pickle.HIGHEST_PROTOCOL)
    except (pickle.PicklingError, AttributeError, TypeError):
        return None
    return counter.size


Folds = int | Sequence[tuple[np.ndarray, np.ndarray]]

WARM_UP_ROWS = 50
UNSPLITTABLE = (
    "The table cannot be split into training and test rows. That takes two groups or more, two "
    "times or more, and with both a group that ends before another begins."
)


@dataclass(frozen=True, kw_only=True)
class CrossValidation(Experiment):
    """With one seed, every method meets the same folds, in the same order.

    ``folds`` is their number, or the positions of each one's training and test rows.
    """

    method_options: ClassVar[Sequence[str]] = ("grid", "encoding")
    usual_encoding: ClassVar[TableForm]

    # A subclass makes settings of these by declaring them as fields.
    folds, repeats, label_noise = cast(Folds, 10), 1, 0.0
    shuffle_folds, select_parameters, leak_label_on = True, True, cast(Sequence[str], ())

    def encoding(self, method: Method) -> TableForm:
        return method.encoding or self.usual_encoding

    @abstractmethod
    def model(self, task: Task, nominal: Sequence[int], seed: int) -> Recipe:
        """The classifier that is fitted on the encoded rows."""

    def pipeline(self, task: Task, nominal: Sequence[int]) -> Recipe:
        """All that ``run`` scores, as one classifier of raw tables."""
        encoding = self.encoding(task.method)
        parameters: dict[str, Any] = {"encoding": encoding}
        if encoding == "one-hot":
            parameters |= {"impute": not task.method.takes_missing, "random_state": task.seed}
        model = self.model(task, nominal, task.seed)
        return Recipe("occamlab.TableClassifier", (model,), parameters)

    def run(self, table: Table, task: Task) -> Iterator[Fold]:
        data = encoded(
            table, self.encoding(task.method), leak_label=task.dataset in self.leak_label_on
        )
        # The splits are made twice, since all at once they can outweigh the table.
        repeats = [split.repeat for split in self.splits(data.rows, task.seed)]
        if not repeats:
            raise ValueError(UNSPLITTABLE)
        procedure = self.procedure(data.rows, repeats.count(0), repeats[-1] + 1)
        self._warm_up(task, data)
        first, step = task.share
        mine = islice(enumerate(self.splits(data.rows, task.seed)), first, None, step)
        for number, split in progress(mine, str(task), len(repeats[first::step])):
            fold = self._run_fold(task, data, split, measure_size=number == 0)
            yield replace(fold, procedure=procedure)

    def splits(self, rows: Rows, seed: int) -> Iterator[Split]:
        if not isinstance(self.folds, int):
            made = splits.given_folds(self.folds, seed)
        elif rows.times is not None:
            made = splits.forward_folds(rows, self.folds, seed)
        elif self.shuffle_folds or rows.groups is not None:
            made = splits.shuffled_folds(rows, self.folds, seed, self.repeats)
        else:
            made = splits.consecutive_folds(rows.y, self.folds, seed)
        return (split for split in made if len(split.train) and len(split.test))

    def procedure(self, rows: Rows, folds: int, repeats: int) -> str:
        words = counted(folds, "fold") + (f" × {repeats}" if repeats > 1 else "")
        if not isinstance(self.folds, int):
            return f"{words} as given"
        if rows.times is not None:
            words += " in time order"
        if rows.groups is not None:
            words += ", keeping groups or copies whole"
        if self.label_noise:
            words += f", {100 * self.label_noise:g}% of training labels flipped"
        return words

    def used_axes(self, model: Any) -> dict[str, Any]:
        """The axes' values that a fitted model used. A method may have its own."""
        return {}

    def _run_fold(self, task: Task, data: Data, split: Split, *, measure_size: bool) -> Fold:
        """Nothing that is learnt or chosen sees a test row."""
        from occamlab.inputs.preparation import Standardiser
        from occamlab.runtime.clock import working_seconds

        X_train, X_test = data.X.take(split.train, axis=0), data.X.take(split.test, axis=0)
        y_train = flip_labels(data.y[split.train], data.n_classes, self.label_noise, split.seed)
        y_test = data.y[split.test]
        if self.encoding(task.method) == "one-hot":
            standardiser = Standardiser(data.nominal, not task.method.takes_missing, split.seed)
            X_train = standardiser.fit_transform(X_train, y_train)
            X_test = standardiser.transform(X_test)

        def build(point: dict[str, Any]) -> Any:
            chosen = replace(task, method=task.method.at(point))
            return self.model(chosen, data.nominal, split.seed).build()

        start, chosen = working_seconds(), {}
        if task.method.grid and self.select_parameters:
            rows = replace(data.rows.take(split.train), y=y_train)
            training = Data(X_train, rows, data.n_classes)
            chosen = select_parameters(task.method, build, training, split.seed)
        selected = working_seconds()
        model = build(chosen)
        built = working_seconds()
        model.fit(X_train, y_train)
        fitted = working_seconds()
        predicted = model.predict(X_test)
        totals = {
            "predict_seconds": working_seconds() - fitted,
            "seconds": (selected - start) + (fitted - built),
            "training_rows": len(y_train),
        }
        counts = count_predictions(y_test, predicted, data.n_classes)
        return Fold(
            counts,
            totals | measure(model, X_test, y_test, data.n_classes),
            split.repeat,
            split.fold,
            chosen,
            self.used_axes(model),
            model_bytes=pickled_size(model) if measure_size else None,
        )

    def _warm_up(self, task: Task, data: Data) -> None:
        """A kernel's first call is slow even once it is compiled, beside a small table's fit."""
        from occamlab.estimator import Estimator

        # A user's method may need more rows than these. A real fault shows in the first fold.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            model = self.model(task, data.nominal, task.seed).build()
            if isinstance(model, Estimator):
                rows = splits.stratified_subset(data.y, WARM_UP_ROWS, seed=0)
                X = data.X.take(rows, axis=0)
                model.fit(X, data.y[rows]).predict(X)


def flip_labels(y: np.ndarray, n_classes: int, share: float, seed: int) -> np.ndarray:
    """Move this share of the rows to another class, each other class being equally likely."""
    if not share:
        return y
    generator = np.random.default_rng(seed)
    rows = generator.choice(len(y), round(share * len(y)), replace=False)
    flipped = y.copy()
    flipped[rows] = (y[rows] + generator.integers(1, n_classes, len(rows))) % n_classes
    return flipped


@dataclass(frozen=True, kw_only=True)
class Offline(CrossValidation):
    name = "offline"
    axes = (Axis("scenario", ["offline"]), Axis("scaling", ["standardised"], usual="standardised"))
    is_threaded = True
    usual_encoding = "one-hot"

    leak_label_on: Sequence[str] = leak_setting()
    unfinished_scores_zero: bool = unfinished_setting()
    folds: Folds = setting(10, "the number of folds", key="offline_folds")
    shuffle_folds: bool = setting(
        True, "whether the folds are shuffled", defect=lambda _: "folds are not shuffled"
    )
    select_parameters: bool = setting(
        True,
        "whether parameters are selected",
        defect=lambda _: "parameters are fixed, not selected",
    )

    def model(self, task: Task, nominal: Sequence[int], seed: int) -> Recipe:
        has_codes = self.encoding(task.method) == "codes" and nominal
        return task.method.recipe(
            random_state=seed,
            n_jobs=task.threads if task.threads > 1 else None,
            categorical_features=list(nominal) if has_codes else None,
        )


DISTANCE = Axis("distance", "distances", {"euclidean": "Euclidean", "hvdm": "HVDM"})
NEIGHBORS = Axis("n_neighbors", "n_neighbors", template="k = {}", usual=3)


@dataclass(frozen=True, kw_only=True)
class Reduction(CrossValidation):
    name = "reduction"
    axes = (DISTANCE, NEIGHBORS)
    uses = ("occamlab.reduction",)
    method_options = ("grid", "curve", "encoding")
    usual_encoding = "codes"

    distances: Sequence[str] = ("hvdm",)
    #: None leaves k to the reducer.
    n_neighbors: Sequence[int | None] = (3,)
    folds: Folds = setting(10, "the number of folds", key="reduction_folds")
    repeats: int = setting(1, "how often the cross-validation is repeated")
    scale_columns: Literal["always", "beside_nominal", "never"] = setting(
        "always",
        "which columns are scaled",
        defect=lambda where: (
            "the Euclidean and adaptive distances use unscaled columns"
            + (" in the all-numeric datasets" if where == "beside_nominal" else "")
        ),
    )
    label_noise: float = setting(0, "the share of wrong labels")
    inferred_reducers: bool = setting(
        False,
        "whether RNN, RENN and All-kNN follow their definitions",
        defect=lambda _: (
            "RNN, RENN and All-kNN depart from their definitions, in ways that we inferred"
        ),
    )

    def model(self, task: Task, nominal: Sequence[int], seed: int) -> Recipe:
        """The reducer gets what it takes, and the vote follows it. The classifier gets the rest."""
        scale = {"always": True, "never": False, "beside_nominal": bool(nominal)}
        columns = {"codes": list(nominal), "one-hot": []}  # A frame has its own types.
        offered = {
            "metric": task.axes["distance"],
            "n_neighbors": task.axes["n_neighbors"],
            "categorical_features": columns.get(self.encoding(task.method)),
            "scale": scale[self.scale_columns],
            "random_state": seed,
        }
        method = task.method
        if self.inferred_reducers and method.inferred:
            method = replace(method, estimator=method.inferred)
        reducer = method.recipe(**offered)
        rest = {
            name: value
            for name, value in offered.items()
            if name not in reducer.defaults and value is not None
        }
        return Recipe("occamlab.ReducedKNNClassifier", (reducer,), rest)

    def used_axes(self, model: Any) -> dict[str, Any]:
        return {"distance": model.metric_, "n_neighbors": model.n_neighbors_}
