"""A nearest-neighbour classifier that stores only the rows that a reducer keeps."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, _safe_indexing
from sklearn.utils.validation import check_is_fitted

from occamlab.neighbors.inputs import (
    Table,
    check_labels,
    check_n_neighbors,
    check_table,
    random_generator,
)
from occamlab.neighbors.pace import Pace
from occamlab.neighbors.queries import nearest_members
from occamlab.neighbors.training import Training, fit_training
from occamlab.neighbors.vote import vote_shares, winners
from occamlab.reduction.base import Reducer
from occamlab.reduction.drop import DROP3
from occamlab.reduction.one_hot import OneHot, fit_one_hot
from occamlab.reduction.resampling import resample
from occamlab.reduction.settings import (
    copy_of,
    fits_the_distance,
    share_nominal_columns,
    takes_nominal_columns,
    vote_settings,
)


class ReducedKNNClassifier(ClassifierMixin, BaseEstimator):
    """Reduce the training set, then classify by the vote of the nearest rows kept.

    Parameters
    ----------
    reducer : object with ``fit_resample``, default=None
        One of this package's reducers, or any other, such as imbalanced-learn's. None means
        ``DROP3()``. A reducer that takes no ``categorical_features`` is given imputed, one-hot
        rows.
    metric, n_neighbors, scale, random_state : default=None
        As for the reducers, but for the final vote alone. None means the reducer's own.
    categorical_features : default=None
        The nominal columns. The reducer gets them too; if it names others, that is an error.

    Attributes
    ----------
    reducer_ : object
        The fitted copy of ``reducer``.
    metric_ : str
        The distance that the vote uses.
    n_kept_ : int
        The number of rows stored.
    classes_ : ndarray
        The classes of the training set, whether or not the reducer kept a row of each.
    """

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
        """Fit the distance on all of ``X``, and store the rows that the reducer keeps."""
        table = check_table(self, X, reset=True)
        self.classes_, labels = check_labels(y, len(table))
        reducer = copy_of(DROP3() if self.reducer is None else self.reducer)
        nominal = share_nominal_columns(reducer, self.categorical_features, table)
        settings = vote_settings(self, reducer)
        self.metric_ = settings["metric"]
        check_n_neighbors(settings["n_neighbors"])
        self._one_hot: OneHot | None = None
        if fits_the_distance(reducer, settings):
            check_table(reducer, X, reset=True)
            training = reducer._fit_checked(table, self.classes_, labels)
            self._index = training.index_of(reducer.sample_indices_)
        else:
            training = self._fit_any(reducer, table, nominal, labels, settings)
        self._encoding = training.encoding
        self.n_kept_ = int(self._index.size[0])
        self._k = min(int(settings["n_neighbors"]), self.n_kept_)
        self.reducer_ = reducer
        return self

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
            table,
            labels,
            order,
            Pace(),
            metric=self.metric_,
            categorical_features=nominal,
            scale=scale,
        )
        if sample.positions is None:
            self._index = training.index_of_new(sample.rows, sample.labels, Pace())
        elif np.array_equal(sample.labels, labels[sample.positions]):
            self._index = training.index_of(sample.positions)
        else:
            relabelled = _safe_indexing(table, sample.positions)
            self._index = training.index_of_new(relabelled, sample.labels, Pace())
        return training

    def _voters(self, X: Any) -> np.ndarray:
        if not hasattr(self, "reducer_"):
            check_is_fitted(self, "reducer_")
        table = check_table(self, X, reset=False)
        queries = self._encoding.rows(self._one_hot.rows(table) if self._one_hot else table)
        n_jobs = self.reducer_.n_jobs if isinstance(self.reducer_, Reducer) else None
        return nearest_members(self._index, queries, self._k, Pace(n_jobs)).rows

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
