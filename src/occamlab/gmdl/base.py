"""What the two classifiers share: scikit-learn's interface around a compiled online model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from occamlab.gmdl.inputs import (
    as_kernel_rows,
    check_n_jobs,
    checked_labels,
    checked_rows,
    merged_classes,
)
from occamlab.runtime.threads import progress, run_pieces

_NO_LABELS = np.empty(0, np.int64)
# Work is counted in values learnt, about a microsecond each.
_BLOCK_WORK = 2**19  # Between two chances to show progress or to stop.
_PIECE_WORK = 2**13  # Worth handing to a thread.
_READS_PER_WORK = 64


class OnlineMDLClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Predicts the class under which a row has the shortest description.

    A subclass supplies the model: a named tuple of arrays, in which the fields called
    ``class_...`` have one entry for each class.
    """

    n_jobs: int | None
    verbose: bool
    _model: Any

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Forget everything, and learn the rows in one pass."""
        vars(self).pop("_model", None)
        return self.partial_fit(X, y)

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
            Numbers; NaN is a missing value.
        y : array of shape (rows,)
            The labels. A new class may come at any time.
        classes : array, optional
            Classes to list in ``classes_`` even before they have rows.
        predicted : array of shape (rows,), optional
            What the model predicted for these rows earlier.
        """
        settings = self._settings()
        check_n_jobs(self.n_jobs)
        rows = checked_rows(self, X, reset=not self.__sklearn_is_fitted__())
        labels = checked_labels(y, "y", len(rows))
        guesses = (
            _NO_LABELS if predicted is None else checked_labels(predicted, "predicted", len(rows))
        )
        declared = _NO_LABELS if classes is None else checked_labels(classes, "classes")
        if not self._knows(labels, guesses, declared):
            self._admit(labels, guesses, declared)

        step = max(_BLOCK_WORK // self._work_per_row(predicted is not None), 1)
        for start in progress(range(0, len(rows), step), self._label(), -(-len(rows) // step)):
            block = slice(start, start + step)
            y_codes = self._codes(labels[block])
            self._learn(settings, as_kernel_rows(rows[block]), y_codes, self._codes(guesses[block]))
            self.n_samples_seen_ += len(y_codes)
        return self

    def description_length(self, X: ArrayLike) -> np.ndarray:
        """The bits that each row takes under each class; infinite for a class without rows."""
        self._check_fitted()
        settings = self._settings()
        rows = checked_rows(self, X, reset=False)
        lengths = np.empty((len(rows), len(self.classes_)))
        if lengths.size * rows.shape[1] <= _PIECE_WORK * _READS_PER_WORK:
            self._describe(settings, as_kernel_rows(rows), lengths)
            return lengths
        step = max(_PIECE_WORK * _READS_PER_WORK // self._model.class_densities.size, 1)
        run_pieces(
            lambda piece: self._describe(settings, as_kernel_rows(rows[piece]), lengths[piece]),
            [slice(start, start + step) for start in range(0, len(rows), step)],
            n_jobs=self.n_jobs,
        )
        return lengths

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class of the shortest description; the first such class on a tie."""
        shortest = self.description_length(X).argmin(axis=1)
        return self.classes_[shortest]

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
    def _learn(self, settings: Any, X: np.ndarray, y: np.ndarray, predicted: np.ndarray) -> None:
        """Learn a block of rows. Labels are positions in ``classes_``; predicted may be empty."""

    @abstractmethod
    def _describe(self, settings: Any, X: np.ndarray, lengths: np.ndarray) -> None:
        """Fill ``lengths``, rows × classes."""

    @abstractmethod
    def _evaluate(self, feature: int, values: np.ndarray, densities: np.ndarray) -> None:
        """Fill ``densities``, classes × values."""

    def _work_per_row(self, with_predictions: bool) -> int:
        reads = self._model.class_densities.size if with_predictions else 0
        return self.n_features_in_ + (self.n_features_in_**2 // 16 + reads) // _READS_PER_WORK

    def _run(self, pieces: list[tuple[int, Callable[[], None]]]) -> None:
        """Run (work, call) pairs in threads, the longest first, so that they end together."""
        worth_threads = sum(work for work, _ in pieces) > _PIECE_WORK
        calls = [call for _, call in sorted(pieces, key=lambda piece: -piece[0])]
        run_pieces(lambda call: call(), calls, n_jobs=self.n_jobs if worth_threads else None)

    def _column_pieces(
        self, learn: Callable[[int, int], None], n_rows: int
    ) -> Iterator[tuple[int, Callable[[], None]]]:
        """Cut ``learn(first_column, end_column)`` into pieces for `_run`."""
        step = -(-_PIECE_WORK // n_rows)
        for first in range(0, self.n_features_in_, step):
            end = min(first + step, self.n_features_in_)
            yield n_rows * (end - first), partial(learn, first, end)

    def _label(self) -> str | None:
        return type(self).__name__ if self.verbose else None

    def _codes(self, labels: np.ndarray) -> np.ndarray:
        if not len(labels):
            return _NO_LABELS
        return np.array([self._code_of[label] for label in labels.tolist()], np.int64)

    def _knows(self, labels: np.ndarray, guesses: np.ndarray, declared: np.ndarray) -> bool:
        return self.__sklearn_is_fitted__() and self._code_of.keys() >= {
            *labels.tolist(),
            *guesses.tolist(),
            *declared.tolist(),
        }

    def _admit(self, *labels: np.ndarray) -> None:
        """Start the model, or make room in it for new classes, which keep ``classes_`` sorted."""
        fitted = self.__sklearn_is_fitted__()
        classes = merged_classes(self.classes_ if fitted else _NO_LABELS, *labels)
        model = self._blank_model(len(classes))
        self._code_of = {label: code for code, label in enumerate(classes.tolist())}
        if fitted:
            places = self._codes(self.classes_)
            for name, learnt in self._model._asdict().items():
                if name.startswith("class_"):
                    getattr(model, name)[places] = learnt
                else:
                    model = model._replace(**{name: learnt})
        else:
            self.n_samples_seen_ = 0
        self.classes_: np.ndarray = classes
        self._model = model

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __setstate__(self, state: dict[str, Any]) -> None:
        # joblib may load arrays as read-only maps of a file, and the model must go on learning.
        if "_model" in state:
            model = state["_model"]
            fields = (np.array(f) if isinstance(f, np.ndarray) else f for f in model)
            state = state | {"_model": model._make(fields)}
        super().__setstate__(state)
