"""The parameters that the neighbour search and all reducers share."""

import inspect
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from occamlab.neighbors.inputs import Table, check_choice, check_n_jobs, check_n_neighbors
from occamlab.neighbors.pace import Pace
from occamlab.neighbors.training import Training, fit_training


class NeighborEstimator(BaseEstimator):
    """
    Parameters
    ----------
    n_neighbors : int, default=3
        The number of neighbours that vote.
    metric : {"hvdm", "euclidean", "adaptive"}, default="hvdm"
        The distance. Its statistics come from the whole training set.
    categorical_features : "from_dtype", list of str or list of int, default="from_dtype"
        The nominal columns: those of category, string or bool dtype, or their names or positions.
    scale : bool, default=False
        Divide each numeric column by its range. HVDM scales columns itself.
    shuffle : bool, default=True
        Present the rows in a random order. Of equally distant rows, the later is the nearer.
    random_state : int, RandomState, Generator or None, default=0
        Seeds that order, which is the same for every method.
    n_jobs : int or None, default=None
        Threads for the neighbour searches; -1 for all cores. It changes no result.
    verbose : bool, default=False
        Show progress.
    """

    def __init__(
        self,
        *,
        n_neighbors: int = 3,
        metric: str = "hvdm",
        categorical_features: Any = "from_dtype",
        scale: bool = False,
        shuffle: bool = True,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.categorical_features = categorical_features
        self.scale = scale
        self.shuffle = shuffle
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def __init_subclass__(cls, **options: Any) -> None:
        """Let ``help`` show the shared parameters under each class's own description."""
        super().__init_subclass__(**options)
        if cls.__doc__ and cls.__init__ is NeighborEstimator.__init__:
            cls.__doc__ = f"{inspect.getdoc(cls)}\n\n{inspect.getdoc(NeighborEstimator)}"

    @property
    def _pace(self) -> Pace:
        return Pace(self.n_jobs, type(self).__name__ if self.verbose else None)

    def _fit_training(
        self, table: Table, labels: np.ndarray, generator: np.random.Generator
    ) -> Training:
        check_n_neighbors(self.n_neighbors)
        check_n_jobs(self.n_jobs)
        check_choice("shuffle", self.shuffle, (True, False))
        check_choice("verbose", self.verbose, (True, False))
        return fit_training(
            table,
            labels,
            generator.permutation(len(labels)) if self.shuffle else np.arange(len(labels)),
            self._pace,
            metric=self.metric,
            categorical_features=self.categorical_features,
            scale=self.scale,
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags
