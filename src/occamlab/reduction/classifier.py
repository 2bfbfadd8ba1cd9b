"""A nearest-neighbour classifier that stores only the rows that a reducer keeps."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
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
from occamlab.reduction.settings import (
    DISTANCE_PARAMETERS,
    SHARED_PARAMETERS,
    configured,
    fits_the_distance,
    own_settings,
    takes,
)


class ReducedKNNClassifier(ClassifierMixin, BaseEstimator):
    """Reduce the training set, then classify by the vote of the nearest rows kept.

    Parameters
    ----------
    reducer : object with ``fit_resample``, default=None
        One of this package's reducers, or any other, such as imbalanced-learn's. None means
        ``DROP3()``. A reducer that takes no ``categorical_features`` is given imputed, one-hot
        rows.
    metric, n_neighbors, categorical_features, scale, random_state : default=None
        As for the reducers; None means the reducer's own. A value given here governs the final
        vote. The reducer gets it too, if it has that parameter and has left it at its default.

    Attributes
    ----------
    reducer_ : object
        The fitted copy of ``reducer``.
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
        given = {name: getattr(self, name) for name in SHARED_PARAMETERS}
        given = {name: value for name, value in given.items() if value is not None}
        reducer = configured(DROP3() if self.reducer is None else self.reducer, given)
        settings = own_settings(reducer) | given
        check_n_neighbors(settings["n_neighbors"])
        self._one_hot: OneHot | None = None
        if fits_the_distance(reducer, settings):
            check_table(reducer, X, reset=True)
            training = reducer._fit_checked(table, self.classes_, labels)
            self._index = training.index_of(reducer.sample_indices_)
        else:
            training = self._fit_any(reducer, table, labels, settings)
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
        self, reducer: Any, table: Table, labels: np.ndarray, settings: dict[str, Any]
    ) -> Training:
        """Run a reducer through ``fit_resample`` alone, and fit a distance apart from it."""
        distance = {name: settings[name] for name in DISTANCE_PARAMETERS}
        order = np.arange(len(labels))
        if getattr(reducer, "shuffle", True):
            order = random_generator(settings["random_state"]).permutation(order)
        one_hot, offered = None, table
        if not takes(reducer, "categorical_features"):
            one_hot = fit_one_hot(table, settings["categorical_features"], scale=settings["scale"])
            offered = one_hot.rows(table)
        X_kept, y_kept = reducer.fit_resample(offered.copy(), self.classes_[labels])
        if len(y_kept) == 0:
            raise ValueError(f"{type(reducer).__name__} kept no rows.")
        if hasattr(reducer, "sample_indices_"):
            training = fit_training(table, labels, order, Pace(), **distance)
            self._index = training.index_of(np.arange(len(labels))[reducer.sample_indices_])
            return training
        if one_hot:
            self._one_hot = one_hot
            distance = {"metric": "euclidean", "categorical_features": [], "scale": False}
        training = fit_training(offered, labels, order, Pace(), **distance)
        new_labels = pd.Index(self.classes_).get_indexer(np.ravel(y_kept))
        if (new_labels < 0).any():
            raise ValueError(f"{type(reducer).__name__} returned a label that is not in y.")
        new_table = X_kept if isinstance(X_kept, pd.DataFrame) else np.asarray(X_kept)
        self._index = training.index_of_new(new_table, new_labels, Pace())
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
