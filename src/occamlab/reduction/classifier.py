"""A nearest-neighbour classifier that stores only the rows that a reducer keeps."""

import inspect
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, clone
from sklearn.utils import _safe_indexing

from occamlab.estimator import Estimator
from occamlab.inputs.encoding import Encoding, fit_encoding
from occamlab.inputs.one_hot import OneHot, fit_one_hot
from occamlab.inputs.parameters import DISTANCES, check_count, is_integer, random_generator
from occamlab.inputs.validation import (
    TableLike,
    check_labels,
    check_table,
    is_from_dtype,
    nominal_columns,
)
from occamlab.neighbors.index import restored_index, stored_index
from occamlab.neighbors.queries import nearest_members, vote_shares, winners
from occamlab.neighbors.search import Training, fit_training
from occamlab.reduction.base import Reducer
from occamlab.reduction.drop import DROP3
from occamlab.runtime.threads import Executor

#: Each with the test of whether another library's value means what ours would.
VOTE_PARAMETERS = {
    "metric": lambda value: value in DISTANCES,
    "scale": lambda value: isinstance(value, bool),
    "n_neighbors": is_integer,
    "random_state": lambda value: value is not None,
}


@dataclass(kw_only=True, repr=False, eq=False)
class ReducedKNNClassifier(ClassifierMixin, Estimator):
    """Reduce the training set, then classify by the vote of the nearest rows kept.

    The reducer keeps its own k, distance and seed. Those given here govern the vote alone.

    Parameters
    ----------
    reducer : object with ``fit_resample``, default=None
        One of this package's reducers, or any other, such as imbalanced-learn's. None means
        ``DROP3()``. A reducer that takes no ``categorical_features`` is given imputed, one-hot
        rows.
    metric : {"hvdm", "euclidean", "adaptive", "cosine"} or None, default=None
        The distance of the vote. None means the reducer's, or "hvdm" if it has none.
    n_neighbors : int or None, default=None
        The number of neighbours that vote. None means the reducer's, or 3.
    categorical_features : "from_dtype", list of str, int or bool, or None, default=None
        The nominal columns, as names, positions or a mask. None means the reducer's, or
        "from_dtype". The reducer gets them too; if it names others, that is an error.
    scale : bool or None, default=None
        Divide each numeric column by its range, in the vote and in one-hot rows. None means the
        reducer's, or False.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the order that decides among equally distant rows in the vote. None means the
        reducer's, or 0.

    Attributes
    ----------
    reducer_ : object
        The fitted copy of ``reducer``.
    metric_ : str
        The distance that the vote uses: "euclidean" if the reducer made new one-hot rows.
    n_neighbors_ : int
        Its k.
    n_kept_ : int
        The number of rows stored.
    classes_ : ndarray of shape (classes,)
        The classes of the training set, whether or not the reducer kept a row of each.
    n_features_in_ : int
        The number of columns of ``X``.
    feature_names_in_ : ndarray of shape (features,)
        Their names, if ``X`` had names that are all text.

    References
    ----------
    D. R. Wilson and T. R. Martinez, "Reduction techniques for instance-based learning algorithms",
    Machine Learning 38, 2000.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import DROP3, ReducedKNNClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = ReducedKNNClassifier(DROP3(metric="euclidean")).fit(X, y)
    >>> model.n_kept_, model.metric_
    (14, 'euclidean')
    >>> model.predict([[5.0, 3.4, 1.5, 0.2]])
    array([0])
    """

    _working_state = ("_index", "_encoding", "_one_hot", "_k")

    reducer: Any = field(default=None, kw_only=False)
    metric: str | None = None
    n_neighbors: int | None = None
    categorical_features: Any = None
    scale: bool | None = None
    random_state: Any = None

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the distance on all of ``X``, and store the rows that the reducer keeps.

        Parameters
        ----------
        X : array or DataFrame of shape (rows, features)
            Numeric and nominal columns; NaN and None are missing values.
        y : array of shape (rows,)
            The labels, as integers or text.
        """
        with self._all_or_nothing():
            table = check_table(self, X, reset=True)
            self.classes_, labels = check_labels(y, len(table))
            reducer = _copy_of(DROP3() if self.reducer is None else self.reducer)
            nominal = _share_nominal_columns(reducer, self.categorical_features, table)
            settings = _vote_settings(self, reducer)
            self.metric_ = settings["metric"]
            check_count("n_neighbors", settings["n_neighbors"])
            self._one_hot: OneHot | None = None
            if _fits_the_distance(reducer, settings):
                check_table(reducer, table, reset=True)
                training = reducer._fit_checked(table, nominal, self.classes_, labels)
                self._index = training.index_of(reducer.sample_indices_)
            else:
                training = self._fit_any(reducer, table, nominal, labels, settings)
            self._encoding = training.encoding
            self.n_kept_ = int(self._index.size[0])
            self._k = min(int(settings["n_neighbors"]), self.n_kept_)
            self.reducer_ = reducer
        return self

    @property
    def n_neighbors_(self) -> int:
        self._check_fitted()
        return int(_vote_settings(self, self.reducer_)["n_neighbors"])

    def predict(self, X: Any) -> np.ndarray:
        """The class with most votes; of tied classes, the one with the nearest neighbour."""
        voters = self._voters(X)
        return self.classes_[winners(self._index.rows.label, voters)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the votes. The winner of a tie gets a billionth of a vote more."""
        voters = self._voters(X)
        return vote_shares(self._index.rows.label, voters, len(self.classes_))

    def _fit_any(
        self,
        reducer: Any,
        table: TableLike,
        nominal: list[int],
        labels: np.ndarray,
        settings: dict[str, Any],
    ) -> Training:
        """Run a reducer through ``fit_resample`` alone, and fit a distance apart from it."""
        order, scale = np.arange(len(labels)), settings["scale"]
        if getattr(reducer, "shuffle", True):
            order = random_generator(settings["random_state"]).permutation(order)
        if _takes_nominal_columns(reducer):
            rows, new_labels, positions = _resample(reducer, table, nominal, self.classes_, labels)
        else:
            one_hot = fit_one_hot(table, nominal, scale=scale)
            offered = one_hot.rows(table)
            rows, new_labels, positions = _resample(reducer, offered, [], self.classes_, labels)
            if positions is None:  # Its new rows exist in that encoding alone.
                self._one_hot, self.metric_ = one_hot, "euclidean"
                table, nominal, scale = offered, [], False
        training = fit_training(
            table, nominal, labels, order, Executor(), metric=self.metric_, scale=scale
        )
        if positions is None:
            self._index = training.index_of_new(rows, new_labels)
        elif np.array_equal(new_labels, labels[positions]):
            self._index = training.index_of(positions)
        else:
            self._index = training.index_of_new(_safe_indexing(table, positions), new_labels)
        return training

    def _voters(self, X: Any) -> np.ndarray:
        self._check_fitted()
        table = check_table(self, X, reset=False)
        queries = self._encoding.rows(self._one_hot.rows(table) if self._one_hot else table)
        n_jobs = self.reducer_.n_jobs if isinstance(self.reducer_, Reducer) else None
        return nearest_members(self._index, queries, self._k, Executor(n_jobs)).rows

    def _stored(self) -> dict[str, Any]:
        return {
            "encoding": self._encoding.stored(),
            "index": stored_index(self._index),
            "one_hot": self._one_hot and self._one_hot.stored(),
            "k": self._k,
        }

    def _restore(self, learnt: dict[str, Any]) -> None:
        self._encoding = Encoding.restored(learnt["encoding"])
        self._index = restored_index(learnt["index"])
        self._one_hot = learnt["one_hot"] and OneHot.restored(learnt["one_hot"])
        self._k = learnt["k"]


def _copy_of(reducer: Any) -> Any:
    if isinstance(reducer, type) or not hasattr(reducer, "fit_resample"):
        raise ValueError(
            f"reducer must be None or an object with fit_resample, like DROP3(); got {reducer!r}."
        )
    # Cloning takes a tenth of a small fit, and ours keep nothing from one fit to the next.
    return deepcopy(reducer) if isinstance(reducer, Reducer) else clone(reducer, safe=False)


def _share_nominal_columns(reducer: Any, categorical_features: Any, table: TableLike) -> list[int]:
    """The columns that the classifier or the reducer calls nominal. The reducer is told them."""
    own: Any = getattr(reducer, "categorical_features", None)
    is_ours = isinstance(reducer, Reducer)
    is_set = not is_from_dtype(own) if is_ours else np.ndim(own) == 1
    if categorical_features is None:
        return nominal_columns(table, own if is_set else "from_dtype")
    nominal = nominal_columns(table, categorical_features)
    if is_set and nominal_columns(table, own) != nominal:
        raise ValueError(
            f"categorical_features is {categorical_features!r} on the classifier, but {own!r} on "
            f"its {type(reducer).__name__}. Both describe the same table: set only one of them."
        )
    if not is_set and _takes_nominal_columns(reducer):
        if not hasattr(reducer, "categorical_features"):
            raise ValueError(
                f"{type(reducer).__name__} cannot be given categorical_features: its constructor "
                "must store that parameter as self.categorical_features."
            )
        # Another library's reducer need know neither masks nor "from_dtype".
        reducer.categorical_features = categorical_features if is_ours else nominal
    return nominal


def _vote_settings(classifier: Any, reducer: Any) -> dict[str, Any]:
    """The classifier's values; for None, the reducer's if they mean what ours do, else defaults."""
    settings = {}
    for name, is_usable in VOTE_PARAMETERS.items():
        given, default = getattr(classifier, name), getattr(Reducer, name)
        value = getattr(reducer, name, default)
        own = value if isinstance(reducer, Reducer) or is_usable(value) else default
        settings[name] = own if given is None else given
    return settings


def _fits_the_distance(reducer: Any, settings: dict[str, Any]) -> bool:
    """Whether the reducer is one of ours, and its distance and order serve the final vote."""
    return isinstance(reducer, Reducer) and all(
        _same(getattr(reducer, name), settings[name])
        for name in ("metric", "scale", "random_state")
    )


def _takes_nominal_columns(reducer: Any) -> bool:
    return isinstance(reducer, Reducer) or (
        "categorical_features" in inspect.signature(reducer.__class__).parameters
    )


def _same(a: Any, b: Any) -> bool:
    return a is b or (np.isscalar(a) and np.isscalar(b) and a == b)


def _resample(
    reducer: Any, table: TableLike, nominal: list[int], classes: np.ndarray, labels: np.ndarray
) -> tuple[TableLike, np.ndarray, np.ndarray | None]:
    """Run anyone's ``fit_resample``, and check what it returns.

    Return the rows, their labels' codes, and their positions in the table: None if some are new.
    """
    name = type(reducer).__name__
    result = reducer.fit_resample(table.copy(), classes[labels])
    rows, new_labels = _checked(result, name, table, classes)
    ids, new_ids = _identify(table, rows, nominal)
    if (indices := getattr(reducer, "sample_indices_", None)) is None:
        positions = _match(ids * len(classes) + labels, new_ids * len(classes) + new_labels)
        return rows, new_labels, _match(ids, new_ids) if positions is None else positions

    positions = _checked_positions(indices, name, len(table), len(rows))
    # The rows may come in another order, or transformed.
    are_training_rows = np.isin(new_ids, ids).all()
    if not _same_items(labels[positions], new_labels) or (
        are_training_rows and not _same_items(ids[positions], new_ids)
    ):
        raise ValueError(
            f"{name}.sample_indices_ names other rows or labels than fit_resample returned. It "
            "must hold their positions in the X that was passed."
        )
    return rows, labels[positions], positions


def _checked(
    result: Any, name: str, table: TableLike, classes: np.ndarray
) -> tuple[TableLike, np.ndarray]:
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise ValueError(f"{name}.fit_resample must return a pair: the rows and their labels.")
    rows, y = result
    if not isinstance(rows, pd.DataFrame):
        # numpy would turn the numbers in a list into text, if any value is text.
        rows = np.asarray(rows, object if isinstance(rows, list) else None)
    elif isinstance(table, pd.DataFrame) and set(rows) == set(table) and rows.columns.is_unique:
        rows = rows[table.columns]
    y = np.ravel(y)
    if rows.ndim and len(rows) != len(y):
        raise ValueError(f"{name}.fit_resample returned {len(rows)} rows, but {len(y)} labels.")
    if not len(y):
        raise ValueError(f"{name} kept no rows.")
    if rows.shape[1:] != table.shape[1:]:
        raise ValueError(
            f"{name}.fit_resample was given {table.shape[1]} columns, but returned rows of shape "
            f"{rows.shape}. It must return the same columns."
        )
    labels = pd.Index(classes).get_indexer(y)
    if (labels < 0).any():
        raise ValueError(
            f"{name} returned a label that is not in y: {y[labels < 0].tolist()[0]!r}."
        )
    return rows, labels


def _checked_positions(indices: Any, name: str, n_rows: int, n_returned: int) -> np.ndarray:
    positions = np.asarray(indices)
    if positions.dtype == bool and positions.shape == (n_rows,):
        positions = np.flatnonzero(positions)
    is_vector = positions.ndim == 1 and positions.dtype.kind in "iu"
    if not is_vector or ((positions < 0) | (positions >= n_rows)).any():
        raise ValueError(
            f"{name}.sample_indices_ must be a vector of integer positions from 0 to {n_rows - 1}; "
            f"got {np.array2string(positions, threshold=6)}."
        )
    if len(positions) != n_returned:
        raise ValueError(
            f"{name}.sample_indices_ names {len(positions)} rows, but fit_resample returned "
            f"{n_returned}."
        )
    return positions.astype(np.intp)


def _identify(table: TableLike, rows: TableLike, nominal: list[int]) -> list[np.ndarray]:
    """A number for each row of either table, the same for equal rows."""
    encoding, values = fit_encoding(table, nominal)
    both = np.vstack([values, encoding.rows(rows)])
    if isinstance(rows, np.ndarray) and rows.dtype == np.float32:
        both = both.astype(np.float32)  # The reducer has rounded them.
    both = np.where(np.isnan(both), np.inf, both + 0)  # One pattern of bits for NaN, one for ±0.
    ids, _ = pd.factorize(np.array([row.tobytes() for row in both], object))
    return np.split(ids, [len(values)])


def _match(ids: np.ndarray, wanted: np.ndarray) -> np.ndarray | None:
    """A position in ``ids`` for each of ``wanted``, if all are there. Copies take turns."""
    order = np.argsort(ids, kind="stable")
    first, end = (np.searchsorted(ids[order], wanted, side) for side in ("left", "right"))
    if (first == end).any():
        return None
    turns = pd.Series(wanted).groupby(wanted).cumcount().to_numpy()
    return order[first + turns % (end - first)]


def _same_items(a: np.ndarray, b: np.ndarray) -> bool:
    return np.array_equal(np.sort(a), np.sort(b))
