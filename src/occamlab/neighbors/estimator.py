"""The parameters that the neighbour search and all reducers share."""

import inspect
import re
from typing import Any

import numpy as np

from occamlab.estimator import Estimator
from occamlab.inputs.parameters import check_choice, check_count, check_n_jobs
from occamlab.inputs.tables import Table
from occamlab.neighbors.executor import Executor
from occamlab.neighbors.training import Training, fit_training


class NeighborEstimator(Estimator):
    """
    Parameters
    ----------
    n_neighbors : int, default=3
        The number of neighbours that vote.
    metric : {"hvdm", "euclidean", "adaptive", "cosine"}, default="hvdm"
        The distance. Its statistics come from the whole training set. "cosine" takes neither
        nominal columns nor missing values.
    categorical_features : "from_dtype", list of str, int or bool, default="from_dtype"
        The nominal columns, as names, positions or a mask; the others are read as numbers.
        "from_dtype" takes the columns of categories, booleans and text, unless that text spells
        numbers.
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

    Attributes
    ----------
    n_features_in_ : int
        The number of columns of ``X``.
    feature_names_in_ : ndarray of shape (features,)
        Their names, if ``X`` had names that are all text.
    """

    #: The parameters that an estimator with its own constructor adds, or describes anew.
    _parameters_doc = ""
    #: What a kind of estimator adds to the attributes above.
    _attributes_doc = ""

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
        """Let ``help`` show the shared sections under each class's own description."""
        super().__init_subclass__(**options)
        if cls.__doc__ and (cls.__init__ is NeighborEstimator.__init__ or cls._parameters_doc):
            description, heading, rest = inspect.cleandoc(cls.__doc__).partition("\n\nReferences")
            shared = inspect.cleandoc(NeighborEstimator.__doc__ or "")
            if own := inspect.cleandoc(cls._parameters_doc):
                for name in re.findall(r"^\w+ :", own, re.MULTILINE):
                    shared = re.sub(rf"\n{name}.*(\n    .*)+", "", shared)
                shared = shared.replace("-\n", f"-\n{own}\n", 1)
            attributes = inspect.cleandoc(cls._attributes_doc)
            cls.__doc__ = f"{description}\n\n{shared}\n{attributes}{heading}{rest}"

    @property
    def _executor(self) -> Executor:
        return Executor(self.n_jobs, type(self).__name__ if self.verbose else None)

    def _fit_training(
        self, table: Table, nominal: list[int], labels: np.ndarray, generator: np.random.Generator
    ) -> Training:
        check_count("n_neighbors", self.n_neighbors)
        check_n_jobs(self.n_jobs)
        check_choice("shuffle", self.shuffle, (True, False))
        check_choice("verbose", self.verbose, (True, False))
        return fit_training(
            table,
            nominal,
            labels,
            generator.permutation(len(labels)) if self.shuffle else np.arange(len(labels)),
            self._executor,
            metric=self.metric,
            scale=self.scale,
        )
