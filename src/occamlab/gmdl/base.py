"""What the two classifiers share: scikit-learn's interface around a compiled online model."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin

from occamlab.estimator import Estimator
from occamlab.inputs.parameters import check_n_jobs
from occamlab.inputs.validation import (
    TableLike,
    all_numbers,
    as_kernel_rows,
    check_table,
    label_vector,
    merged_classes,
)
from occamlab.runtime.threads import progress, run_pieces
from occamlab.storage import split_records

_NO_LABELS = np.empty(0, np.int64)
# Work is counted in values learnt, each under a microsecond.
_BLOCK_WORK = 2**20  # Between two chances to show progress or to stop.
_READS_PER_WORK = 64
_PIECE_READS = 2**19  # Worth handing to a thread.


class OnlineMDLClassifier(ClassifierMixin, Estimator, ABC):
    """Predicts the class under which a row has the shortest description.

    A subclass supplies the model: a named tuple of arrays.
    """

    n_jobs: int | None
    verbose: bool
    n_samples_seen_: int
    _model: Any
    _working_state: ClassVar[tuple[str, ...]] = ("_model", "_code_of")
    _most_densities: ClassVar[int] = 1_000_000  # 3 GB

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Forget everything, and learn the rows in one pass.

        Parameters
        ----------
        X : array or DataFrame of shape (rows, features)
            Numbers, and nominal columns if the classifier takes them. NaN is a missing value.
        y : array of shape (rows,)
            The labels, as integers or text.
        """
        with self._all_or_nothing():
            self.__dict__.pop("_model", None)
            return self._learn_table(X, y, None, None, is_whole=True)

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        predicted: ArrayLike | None = None,
    ) -> Self:
        """Learn more rows. The model is the same however they are split among calls.

        Parameters
        ----------
        X : array or DataFrame of shape (rows, features)
            Numbers, and nominal columns if the classifier takes them. NaN is a missing value.
        y : array of shape (rows,)
            The labels. A new class may come at any time.
        classes : array, optional
            Classes to list in ``classes_`` even before they have rows.
        predicted : array of shape (rows,), optional
            What the model predicted for these rows earlier.
        """
        if hasattr(self, "_model"):
            return self._learn_table(X, y, classes, predicted)
        with self._all_or_nothing():
            return self._learn_table(X, y, classes, predicted)

    def _learn_table(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None,
        predicted: ArrayLike | None,
        is_whole: bool = False,
    ) -> Self:
        settings = self._settings()
        check_n_jobs(self.n_jobs)
        is_new = not hasattr(self, "_model")
        table = check_table(self, X, reset=is_new)
        rows = self._rows(table)
        labels = label_vector(y, "y", len(rows))
        guesses = (
            _NO_LABELS if predicted is None else label_vector(predicted, "predicted", len(rows))
        )
        declared = _NO_LABELS if classes is None else label_vector(classes, "classes")
        if is_new:
            self._admit(labels, guesses, declared)
        try:
            y_codes, guess_codes = self._codes(labels), self._codes(guesses)
            if classes is not None:
                self._codes(declared)
        except KeyError:
            self._admit(labels, guesses, declared)
            y_codes, guess_codes = self._codes(labels), self._codes(guesses)
        self._admit_levels(table, rows)
        order = self._start_whole_table(rows, y_codes) if is_whole else None

        if len(rows) == 1:
            self._learn(settings, as_kernel_rows(rows), y_codes, guess_codes)
            self.n_samples_seen_ += 1
            return self
        step = max(_BLOCK_WORK // self._work_per_row(), 1)
        starts = range(0, len(rows), step)
        for start in progress(starts, type(self).__name__ if self.verbose else None, len(starts)):
            piece = slice(start, start + step)
            block = piece if order is None else order[piece]
            self._learn(settings, as_kernel_rows(rows[block]), y_codes[block], guess_codes[piece])
            self.n_samples_seen_ += min(step, len(rows) - start)
        return self

    def description_length(self, X: ArrayLike) -> np.ndarray:
        """The bits that each row takes under each class; infinite for a class without rows."""
        self._check_fitted()
        settings = self._settings()
        rows = self._rows(check_table(self, X, reset=False))
        lengths = np.empty((len(rows), len(self.classes_)))
        if len(rows) == 1:
            self._describe(settings, as_kernel_rows(rows), lengths)
            return lengths
        step = max(_PIECE_READS // self._reads_per_row(), 1)
        run_pieces(
            lambda piece: self._describe(settings, as_kernel_rows(rows[piece]), lengths[piece]),
            [slice(start, start + step) for start in range(0, len(rows), step)],
            n_jobs=self.n_jobs,
        )
        return lengths

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class of the shortest description; the first such class on a tie."""
        shortest = self.description_length(X).argmin(axis=1)
        return self.classes_.take(shortest)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Probabilities in proportion to 2^-length."""
        lengths = self.description_length(X)
        odds = np.exp2(lengths.min(axis=1, keepdims=True) - lengths)
        return odds / odds.sum(axis=1, keepdims=True)

    def density(self, feature: int | str, values: ArrayLike) -> np.ndarray:
        """The learnt density of one feature, by position or name: values × classes."""
        self._check_fitted()
        positions = list(range(self.n_features_in_))
        names = list(getattr(self, "feature_names_in_", ()))
        if feature not in positions + names:
            choices = f"a position from 0 to {positions[-1]}" + (f" or in {names}" if names else "")
            raise ValueError(f"feature must be {choices}, not {feature!r}.")
        points = np.array(values, dtype=np.float64).ravel()
        if not np.isfinite(points).all():
            raise ValueError("values must be finite numbers.")
        densities = np.empty((len(self.classes_), len(points)))
        position = names.index(feature) if isinstance(feature, str) else int(feature)
        self._evaluate(position, points, densities)
        return densities.T

    @property
    def n_components_(self) -> np.ndarray:
        """The number of Gaussians in each density: classes × features."""
        self._check_fitted()
        return self._model.class_densities["size"].copy()

    @abstractmethod
    def _settings(self) -> Any:
        """The parameters, checked, in the form that the kernels take."""

    @abstractmethod
    def _blank_model(self, n_classes: int) -> Any:
        """A model that has learnt nothing."""

    @abstractmethod
    def _blank_classes(self, n_classes: int) -> dict[str, np.ndarray]:
        """The fields of the present model that go by class, for so many classes without rows."""

    @abstractmethod
    def _learn(self, settings: Any, X: np.ndarray, y: np.ndarray, predicted: np.ndarray) -> None:
        """Learn a block of rows. Labels are positions in ``classes_``; predicted may be empty."""

    @abstractmethod
    def _describe(self, settings: Any, X: np.ndarray, lengths: np.ndarray) -> None:
        """Fill ``lengths``, rows × classes."""

    @abstractmethod
    def _evaluate(self, feature: int, values: np.ndarray, densities: np.ndarray) -> None:
        """Fill ``densities``, classes × values."""

    def _rows(self, table: TableLike) -> np.ndarray:
        """The table as numbers."""
        return all_numbers(table)

    def _admit_levels(self, table: TableLike, rows: np.ndarray) -> None:
        """Make room for the new levels of nominal columns, once a call has passed every check."""

    def _start_whole_table(self, rows: np.ndarray, y: np.ndarray) -> np.ndarray | None:
        """Prepare for ``fit``, and return the order in which to learn the rows, if not theirs."""
        return None

    def _reads_per_row(self) -> int:
        return self._model.class_densities.size

    def _work_per_row(self) -> int:
        """Its values, and what it may take to read every density and to update a prototype."""
        n_features = self.n_features_in_
        reads = self._reads_per_row() + n_features**2 // 16
        return n_features + reads // _READS_PER_WORK

    def _codes(self, labels: np.ndarray) -> np.ndarray:
        if not len(labels):
            return _NO_LABELS
        return np.array([self._code_of[label] for label in labels.tolist()], np.int64)

    def _admit(self, *labels: np.ndarray) -> None:
        """Start the model, or make room in it for new classes, which keep ``classes_`` sorted."""
        fitted = hasattr(self, "_model")
        classes = merged_classes(self.classes_ if fitted else _NO_LABELS, *labels)
        if len(classes) * self.n_features_in_ > self._most_densities:
            raise ValueError(
                f"{len(classes):,} classes × {self.n_features_in_:,} features is past the limit "
                f"of {self._most_densities:,} densities. Are the labels really classes?"
            )
        code_of = {label: code for code, label in enumerate(classes.tolist())}
        if fitted:
            fields = self._blank_classes(len(classes))
            places = [code_of[label] for label in self.classes_.tolist()]
            for name, values in fields.items():
                values[places] = getattr(self._model, name)
            self._model = self._model._replace(**fields)
        else:
            self._model, self.n_samples_seen_ = self._blank_model(len(classes)), 0
        self.classes_: np.ndarray = classes
        self._code_of = code_of

    def _stored(self) -> dict[str, Any]:
        return {"model": split_records(self._model)}

    def _restore(self, learnt: dict[str, Any]) -> None:
        """A subclass makes ``_model`` too."""
        self._code_of = {label: code for code, label in enumerate(self.classes_.tolist())}
