"""The model that `occamlab.compare` scores and recommends."""

import os
import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from occamlab.estimator import Estimator, publish
from occamlab.inputs.parameters import check_choice
from occamlab.inputs.preparation import (
    Standardiser,
    find_levels,
    indicator_codes,
    level_codes,
    one_hot,
    typed_frame,
)
from occamlab.inputs.validation import check_labels, check_table
from occamlab.reading import read_columns, read_own
from occamlab.table import Reading, Table

__all__ = ["TableClassifier"]


class TableClassifier(ClassifierMixin, Estimator):
    """Fit any classifier on a table with text, missing values and mixed units.

    It predicts from raw columns. Where they have names, their order does not matter, and columns
    that it was not fitted on are ignored.

    Parameters
    ----------
    estimator : object with ``fit`` and ``predict``
        It is given the encoded table, and class codes from 0.
    encoding : {"one-hot", "codes", "frame"}, default="one-hot"
        With "one-hot", the rows are shuffled, each level gets an indicator, and every column is
        standardised. A column of more than 100 levels becomes each class's share of the rows at
        that level instead. With "codes", numbers stay as they are, each level gets a code, and a
        missing value is NaN. With "frame", the estimator gets a DataFrame of floats and categories.
    impute : bool, default=True
        Whether a missing number takes the column's mean under "one-hot".
    categorical_features : "from_dtype", list of names or positions, or mask, default="from_dtype"
        The nominal columns, as for the reducers.
    random_state : int or None, default=0
        Seeds the shuffle.

    Attributes
    ----------
    estimator_ : object
        The fitted copy of ``estimator``.
    classes_ : ndarray of shape (n_classes,)
        The labels.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if they had any.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn.linear_model import LogisticRegression
    >>> from occamlab import TableClassifier
    >>> X = pd.DataFrame({"weight": [60, 64, None, 95], "ward": ["a", "a", "b", "b"]})
    >>> model = TableClassifier(LogisticRegression()).fit(X, ["well", "well", "ill", "ill"])
    >>> model.predict(pd.DataFrame({"id": [7], "ward": ["b"], "weight": ["?"]})).tolist()
    ['ill']
    """

    _working_state = ("_levels", "_indicators", "_standardiser", "_reading")

    def __init__(
        self,
        estimator: Any,
        *,
        encoding: str = "one-hot",
        impute: bool = True,
        categorical_features: Any = "from_dtype",
        random_state: int | None = 0,
    ) -> None:
        self.estimator = estimator
        self.encoding = encoding
        self.impute = impute
        self.categorical_features = categorical_features
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn how to encode the columns, and fit a copy of the estimator."""
        with self._all_or_nothing():
            table = check_table(self, X, reset=True)
            self.classes_, labels = check_labels(y, len(table))
            self._fit(table, labels, None)
        return self

    def fit_file(self, path: str | os.PathLike[str], label: str | int, **settings: Any) -> Self:
        """Fit on a file, which is read as by `read_table`, and with its ``settings``.

        New rows are then read in the same way, with the file's missing markers and decimal mark.
        Labels that are all whole numbers, or all True or False, are predicted as such.
        """
        table, notes = read_own(path, label=label, **settings)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        fit_table(self, table)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The label of each row."""
        rows = self._new_rows(X)
        return self.classes_[np.asarray(self.estimator_.predict(rows), np.intp)]

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each of ``classes_``."""
        rows = self._new_rows(X)
        return np.asarray(self.estimator_.predict_proba(rows))

    def _fit(self, table: Any, labels: np.ndarray, reading: Reading | None) -> None:
        check_choice("encoding", self.encoding, ("one-hot", "codes", "frame"))
        self._levels, self._reading = find_levels(table, self.categorical_features), reading
        self._indicators: dict[int, np.ndarray] = {}
        self._standardiser: Standardiser | None = None
        rows = self._coded(table)
        if self.encoding == "one-hot":
            self._indicators = indicator_codes(rows, list(self._levels))
            rows, nominal = one_hot(rows, list(self._levels), self._indicators)
            order = np.random.default_rng(self.random_state).permutation(len(labels))
            labels = labels[order]
            self._standardiser = Standardiser(nominal, self.impute, self.random_state)
            rows = self._standardiser.fit_transform(rows.take(order, axis=0), labels)
        self.estimator_ = clone(self.estimator, safe=False)
        self.estimator_.fit(rows, labels)

    def _coded(self, table: Any) -> Any:
        frame = typed_frame(table, self._levels)
        return frame if self.encoding == "frame" else level_codes(frame)

    def _new_rows(self, X: Any) -> Any:
        check_is_fitted(self, "estimator_")
        names = list(getattr(self, "feature_names_in_", ()))
        if self._reading:
            X = read_columns(X, self._reading)
        elif names and set(names) <= set(getattr(X, "columns", ())):
            X = X[names]
        rows = self._coded(check_table(self, X, reset=False))
        if self._standardiser is None:
            return rows
        return self._standardiser.transform(one_hot(rows, list(self._levels), self._indicators)[0])

    def _stored(self) -> dict[str, Any]:
        standardiser = self._standardiser and vars(self._standardiser)
        learnt = {"levels": self._levels, "indicators": self._indicators, "reading": self._reading}
        return learnt | {"standardiser": standardiser}

    def _restore(self, learnt: dict[str, Any]) -> None:
        self._levels, self._indicators = learnt["levels"], learnt["indicators"]
        self._reading = learnt["reading"]
        self._standardiser = learnt["standardiser"] and Standardiser(**learnt["standardiser"])


def fit_table(model: TableClassifier, table: Table) -> TableClassifier:
    """Fit on a table that has been read, so that new rows are read in the same way."""
    with model._all_or_nothing():
        model.classes_ = _as_parsed(table.labels.cat.categories.tolist())
        labels = table.labels.cat.codes.to_numpy(np.int64)
        model._fit(check_table(model, table.features, reset=True), labels, table.reading)
    return model


def _as_parsed(labels: list[str]) -> np.ndarray:
    """The labels of a file, as `pandas.read_csv` gives them where no spelling is lost by that."""
    if set(labels) <= {"False", "True"} or set(labels) <= {"FALSE", "TRUE"}:
        return np.array([label.lower() == "true" for label in labels])
    numbers = pd.to_numeric(pd.Series(labels), errors="coerce")
    is_whole = numbers.dtype.kind == "i" and numbers.astype(str).tolist() == labels
    return numbers.to_numpy() if is_whole else np.array(labels, object)


publish(__name__)
