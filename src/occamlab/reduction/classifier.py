"""A nearest-neighbour classifier that stores only the rows that a reducer keeps."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_is_fitted

from occamlab.estimator import Estimator
from occamlab.inputs.encoding import Encoding
from occamlab.inputs.labels import check_labels
from occamlab.inputs.one_hot import OneHot, fit_one_hot
from occamlab.inputs.parameters import check_count, random_generator
from occamlab.inputs.tables import Table, check_table
from occamlab.neighbors.executor import Executor
from occamlab.neighbors.queries import nearest_members
from occamlab.neighbors.stored import restored_index, stored_index
from occamlab.neighbors.training import Training, fit_training
from occamlab.neighbors.vote import vote_shares, winners
from occamlab.reduction.base import Reducer
from occamlab.reduction.drop import DROP3
from occamlab.reduction.resampling import resample
from occamlab.reduction.settings import (
    copy_of,
    fits_the_distance,
    share_nominal_columns,
    takes_nominal_columns,
    vote_settings,
)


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

    def __init__(
        self,
        reducer: Any = None,
        *,
        metric: str | None = None,
        n_neighbors: int | None = None,
        categorical_features: Any = None,
        scale: bool | None = None,
        random_state: Any = None,
    ) -> None:
        self.reducer = reducer
        self.metric = metric
        self.n_neighbors = n_neighbors
        self.categorical_features = categorical_features
        self.scale = scale
        self.random_state = random_state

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
            reducer = copy_of(DROP3() if self.reducer is None else self.reducer)
            nominal = share_nominal_columns(reducer, self.categorical_features, table)
            settings = vote_settings(self, reducer)
            self.metric_ = settings["metric"]
            check_count("n_neighbors", settings["n_neighbors"])
            self._one_hot: OneHot | None = None
            if fits_the_distance(reducer, settings):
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
        check_is_fitted(self, "reducer_")
        return int(vote_settings(self, self.reducer_)["n_neighbors"])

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
        table: Table,
        nominal: list[int],
        labels: np.ndarray,
        settings: dict[str, Any],
    ) -> Training:
        """Run a reducer through ``fit_resample`` alone, and fit a distance apart from it."""
        order, scale = np.arange(len(labels)), settings["scale"]
        if getattr(reducer, "shuffle", True):
            order = random_generator(settings["random_state"]).permutation(order)
        if takes_nominal_columns(reducer):
            sample = resample(reducer, table, nominal, self.classes_, labels)
        else:
            one_hot = fit_one_hot(table, nominal, scale=scale)
            offered = one_hot.rows(table)
            sample = resample(reducer, offered, [], self.classes_, labels)
            if sample.positions is None:  # Its new rows exist in that encoding alone.
                self._one_hot, self.metric_ = one_hot, "euclidean"
                table, nominal, scale = offered, [], False
        training = fit_training(
            table, nominal, labels, order, Executor(), metric=self.metric_, scale=scale
        )
        if sample.positions is None:
            self._index = training.index_of_new(sample.rows, sample.labels, Executor())
        elif np.array_equal(sample.labels, labels[sample.positions]):
            self._index = training.index_of(sample.positions)
        else:
            relabelled = _safe_indexing(table, sample.positions)
            self._index = training.index_of_new(relabelled, sample.labels, Executor())
        return training

    def _voters(self, X: Any) -> np.ndarray:
        if not hasattr(self, "reducer_"):
            check_is_fitted(self, "reducer_")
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
