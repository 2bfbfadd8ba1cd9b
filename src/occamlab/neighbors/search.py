"""Where a user's table meets the compiled search: the estimators that index their rows."""

import inspect
import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from occamlab.estimator import Estimator
from occamlab.inputs.encoding import Encoding
from occamlab.inputs.parameters import (
    DISTANCES,
    check_choice,
    check_count,
    check_n_jobs,
    random_generator,
)
from occamlab.inputs.validation import TableLike, check_labels, check_table, nominal_columns
from occamlab.neighbors.distance import FITTING
from occamlab.neighbors.index import (
    RowIndex,
    build_index,
    restored_index,
    set_members,
    stored_index,
    toggle_members,
    with_radii,
)
from occamlab.neighbors.queries import (
    all_distances,
    enemy_distances,
    nearest_members,
    nearest_others,
    winners,
)
from occamlab.neighbors.uniques import NONE
from occamlab.neighbors.walk import Neighbors, Queries, new_queries, stored_queries
from occamlab.runtime.threads import Executor


@dataclass(frozen=True)
class Training:
    """Row i of ``index`` is row ``order[i]`` of the table."""

    encoding: Encoding
    index: RowIndex
    order: np.ndarray
    is_adaptive: bool

    def index_of(self, positions: np.ndarray) -> RowIndex:
        """An index of these rows of the table alone, under the same distance and order."""
        index = self.index
        copies = np.bincount(positions, minlength=len(self.order))[self.order]
        uniques, chosen = index.uniques, index.rows.unique.repeat(copies)
        return build_index(
            index.distance, uniques.values[chosen], uniques.label[chosen], uniques.radius[chosen]
        )

    def index_of_new(self, table: TableLike, labels: np.ndarray) -> RowIndex:
        """An index of other rows than the table's, under the same distance."""
        index, values = self.index, self.encoding.rows(table)
        radii = np.full(len(values), index.distance.one)
        if self.is_adaptive:
            euclidean = with_radii(index, np.full(len(index.uniques.label), index.distance.one))
            radii = _adaptive_radii(euclidean, new_queries(euclidean, values), labels, Executor())
        return build_index(index.distance, values, labels, radii)


def fit_training(
    table: TableLike,
    nominal: list[int],
    labels: np.ndarray,
    order: np.ndarray,
    executor: Executor,
    *,
    metric: str,
    scale: bool,
) -> Training:
    check_choice("metric", metric, DISTANCES)
    check_choice("scale", scale, (True, False))
    fit_distance, is_adaptive = FITTING[metric]
    distance, encoding, values = fit_distance(table, nominal, labels, scale)
    index = build_index(distance, values, labels, np.full(len(order), distance.one), order)
    if is_adaptive:
        radii = _adaptive_radii(index, stored_queries(index), index.uniques.label, executor)
        index = with_radii(index, radii)
    return Training(encoding, index, order, is_adaptive)


def _adaptive_radii(
    euclidean: RowIndex, queries: Queries, labels: np.ndarray, executor: Executor
) -> np.ndarray:
    """The length to the nearest enemy at a positive distance, or that of 1 if there is none."""
    distances = enemy_distances(euclidean, queries._replace(beyond=0.0), labels, executor)
    return np.where(np.isinf(distances), 1.0, distances) * euclidean.distance.one


@dataclass(kw_only=True, repr=False, eq=False)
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

    #: The parameters that a subclass adds, or describes anew.
    _parameters_doc = ""
    #: What a kind of estimator adds to the attributes above.
    _attributes_doc = ""

    n_neighbors: int = 3
    metric: str = "hvdm"
    categorical_features: Any = "from_dtype"
    scale: bool = False
    shuffle: bool = True
    random_state: Any = 0
    n_jobs: int | None = None
    verbose: bool = False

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
        self, table: TableLike, nominal: list[int], labels: np.ndarray
    ) -> tuple[Training, np.random.Generator]:
        """Also return the generator that drew the order, for any further draws."""
        generator = random_generator(self.random_state)
        check_count("n_neighbors", self.n_neighbors)
        check_n_jobs(self.n_jobs)
        check_choice("shuffle", self.shuffle, (True, False))
        check_choice("verbose", self.verbose, (True, False))
        order = generator.permutation(len(labels)) if self.shuffle else np.arange(len(labels))
        training = fit_training(
            table, nominal, labels, order, self._executor, metric=self.metric, scale=self.scale
        )
        return training, generator


class NeighborSearch(NeighborEstimator):
    """Exact nearest neighbours among any subset of the training rows: the *members*.

    After ``fit`` every row is a member. Changing the members changes no distance. ``rows``
    arguments name training rows, as positions or as a mask; None means all.

    References
    ----------
    D. R. Wilson and T. R. Martinez, "Improved heterogeneous distance functions", Journal of
    Artificial Intelligence Research 6, 1997.

    J. Wang, P. Neskovic and L. N. Cooper, "Improving nearest neighbor rule with a simple adaptive
    distance measure", Pattern Recognition Letters 28, 2007.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab.neighbors import NeighborSearch
    >>> X, y = load_iris(return_X_y=True)
    >>> search = NeighborSearch().fit(X, y)
    >>> search.remove(search.misclassified())  # This is ENN.
    >>> len(search.members_)
    142
    >>> distances, rows = search.kneighbors(X[:1])
    >>> rows
    array([[ 0, 17, 27]])
    """

    _attributes_doc = """
    members_ : ndarray of shape (members,)
        The positions of the members, ascending.
    order_ : ndarray of shape (rows,)
        The positions of all rows, in their presentation order.
    """
    _working_state = ("_training", "_turn_of_row")

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the distance and index the rows.

        Parameters
        ----------
        X : array or DataFrame of shape (rows, features)
            Numeric and nominal columns; NaN and None are missing values.
        y : array of shape (rows,)
            The labels, as integers or text.
        """
        with self._all_or_nothing():
            table = check_table(self, X, reset=True)
            _, labels = check_labels(y, len(table))
            nominal = nominal_columns(table, self.categorical_features)
            self._training, _ = self._fit_training(table, nominal, labels)
            self.order_ = self._training.order
            self._turn_of_row = np.argsort(self.order_)
        return self

    @property
    def members_(self) -> np.ndarray:
        """The positions of the members, ascending."""
        return np.flatnonzero(self._index.rows.is_member[self._turn_of_row])

    def keep_only(self, rows: Any) -> None:
        """Make these rows the members, and no others."""
        wanted = np.zeros_like(self._index.rows.is_member)
        wanted[self._turns(rows)] = True
        set_members(self._index, wanted)

    def add(self, rows: Any) -> None:
        """Make these rows members too. It takes about a microsecond a row."""
        turns = np.unique(self._turns(rows))
        toggle_members(self._index, turns[~self._index.rows.is_member[turns]])

    def remove(self, rows: Any) -> None:
        """Take these rows out of the members."""
        turns = np.unique(self._turns(rows))
        toggle_members(self._index, turns[self._index.rows.is_member[turns]])

    def distances(self, X: Any) -> np.ndarray:
        """The matrix of distances from each row of ``X`` to each training row."""
        found = all_distances(self._index, self._encoded(X), self._uniques(None), self._executor)
        return self._as_distances(found)

    def kneighbors(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The distances and positions of each new row's nearest members, the nearest first.

        Places that there are too few members to fill hold infinity and -1.
        """
        found = nearest_members(self._index, self._encoded(X), self.n_neighbors, self._executor)
        return self._as_positions(found)

    def kneighbors_of(self, rows: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """As ``kneighbors``, for training rows. A row is not its own neighbour."""
        found = nearest_others(self._index, self._turns(rows), self.n_neighbors, self._executor)
        return self._as_positions(found)

    def misclassified(self, rows: Any = None) -> np.ndarray:
        """Whether each row's leave-one-out vote is wrong, as it is with no one to vote."""
        labels, turns = self._index.rows.label, self._turns(rows)
        found = nearest_others(self._index, turns, self.n_neighbors, self._executor)
        return winners(labels, found.rows) != labels[turns]

    def enemy_distances(self, rows: Any = None) -> np.ndarray:
        """Each row's distance to the nearest member of another class; infinity if none."""
        index, chosen = self._index, self._uniques(rows)
        queries, labels = stored_queries(index, chosen), index.uniques.label[chosen]
        return self._as_distances(enemy_distances(index, queries, labels, self._executor))

    @property
    def _index(self) -> RowIndex:
        self._check_fitted()
        return self._training.index

    def _turns(self, rows: Any) -> np.ndarray:
        """The rows' places in the presentation order, by which the index knows them."""
        if rows is None:
            return self._turn_of_row
        return self._turn_of_row[np.ravel(rows) if np.size(rows) else []]

    def _uniques(self, rows: Any) -> np.ndarray:
        return self._index.rows.unique[self._turns(rows)]

    def _encoded(self, X: Any) -> np.ndarray:
        self._check_fitted()
        return self._training.encoding.rows(check_table(self, X, reset=False))

    def _as_positions(self, found: Neighbors) -> tuple[np.ndarray, np.ndarray]:
        positions = np.where(found.rows == NONE, NONE, self.order_[found.rows])
        return self._as_distances(found.distances), positions

    def _as_distances(self, found: np.ndarray) -> np.ndarray:
        """Half a squared chord is 1 − cos θ, without its cancellation at small angles."""
        return found if self._training.encoding.direction_units is None else found * found / 2

    def _stored(self) -> dict[str, Any]:
        return {
            "encoding": self._training.encoding.stored(),
            "index": stored_index(self._index),
            "is_adaptive": self._training.is_adaptive,
        }

    def _restore(self, learnt: dict[str, Any]) -> None:
        encoding, index = Encoding.restored(learnt["encoding"]), restored_index(learnt["index"])
        self._training = Training(encoding, index, self.order_, learnt["is_adaptive"])
        self._turn_of_row = np.argsort(self.order_)
