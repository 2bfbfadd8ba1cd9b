"""The refined GMDL classifier."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from occamlab.gmdl.base import OnlineMDLClassifier
from occamlab.gmdl.density import DENSITY, WORKSPACE, evaluate
from occamlab.gmdl.refined.learning import describe, learn_rows, refreshed
from occamlab.gmdl.refined.state import (
    CODES,
    COLUMN,
    DENSITIES,
    FIRST_WEIGHTS,
    N_CODES,
    STATE,
    TERM,
    CodedRow,
    RefinedModel,
    RefinedSettings,
    blank_classes,
    blank_model,
    new_coded_row,
    with_levels,
)
from occamlab.inputs.encoding import GrowingEncoding
from occamlab.inputs.parameters import Range, class_weights, is_integer, settings_reader
from occamlab.inputs.validation import TableLike, nominal_columns
from occamlab.storage import join_records

_DEVIATIONS = 4.0  # Beyond chance, for rows to count as sorted.
_MOST_PAIRS = 5_000
_RECORDS = {"state": STATE, "columns": COLUMN, "class_densities": DENSITY, "class_terms": TERM}
_DISTANCES_PER_READ = 32  # Of one column: they take as long as reading one density.
_read_settings = settings_reader(
    RefinedSettings, shrinkage=Range(1e-3, 1e9), degrees_of_freedom=Range(0.1, 1e6)
)


@dataclass(kw_only=True, repr=False, eq=False)
class RefinedGMDLClassifier(OnlineMDLClassifier):
    """An online classifier that blends global and local codes, with weights that it learns.

    It learns in one pass, stays within a bounded size, and gives calibrated probabilities. It takes
    raw tables: no scaling is needed, and columns may be nominal or have missing values and
    outliers.

    ``partial_fit`` takes its rows as a stream in time order, and follows drift. ``fit`` takes them
    as a table: if they are sorted or grouped, it learns them in a fixed, shuffled order.

    ``description_length`` gives the bits that each label would take, given the row. The model holds
    training rows, and so does a stored copy of it.

    Parameters
    ----------
    memory : int, default=4096
        The number of rows that the local codes keep. Up to 512 more are held between two
        refreshes. The time for a row grows in proportion.
    categorical_features : "from_dtype", list of str or int, or mask, default="from_dtype"
        The nominal columns. By default they are those that hold text, categories or booleans in the
        first call. A new level may come at any time.
    class_weight : None, "balanced" or dict, default=None
        Multiplies each class's probability in predictions. "balanced" makes all classes count
        equally, however rare. A class that a dict omits has the weight 1.
    codes : sequence of str, default=all ten
        The codes in the blend, beside the classes' prior. The global ones are "densities",
        "prototype", "pooled" and "additive"; the local ones "nearest", "neighbors" and "whitened";
        and "recent", "trend" and "previous" follow drift.
    shrinkage : float, default=3
        A class's covariance is shrunk toward the pooled one, as if by so many rows.
    degrees_of_freedom : float, default=5
        Of the Student-t codes, "prototype" and "pooled"; fewer give heavier tails.
    n_jobs : int or None, default=None
        Threads for prediction; -1 for all cores. The result does not depend on it.
    verbose : bool, default=False
        Show progress while learning.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The labels that were learnt or declared, sorted.
    blend_ : dict
        The weight of "prior" and of each code. Weights are free: they need not sum to 1, and may be
        negative. Rows learnt with ``predicted`` leave them alone while all are mistakes, or none.
    feature_weights_ : ndarray of shape (features,)
        Each column's learnt share of the distance between rows.
    n_components_ : ndarray of shape (classes, features)
        The number of Gaussians in each density; 0 for a nominal or constant column.
    n_remembered_ : int
        The number of rows in the memory.
    n_samples_seen_ : int
        The number of rows learnt.
    n_features_in_ : int
        The number of columns of ``X``.
    feature_names_in_ : ndarray of shape (features,)
        Their names, if ``X`` had names that are all text.

    See Also
    --------
    GMDLClassifier : The published method, which this one refines.

    References
    ----------
    The blend is this package's own. Its densities are those of B. L. Freitas, R. M. Silva and T. A.
    Almeida, "Gaussian Mixture Descriptors Learner", 2019.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import RefinedGMDLClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = RefinedGMDLClassifier().fit(X[::2], y[::2])
    >>> model.predict(X[[1, 51, 101]])
    array([0, 1, 2])
    >>> model.partial_fit(X[1::2], y[1::2]).n_samples_seen_
    150
    """

    _model: RefinedModel = field(init=False)
    #: In a stream, a row is learnt right after its prediction, and need not be coded twice.
    _last_read: deque[tuple[RefinedModel, RefinedSettings, bytes, CodedRow]] = field(init=False)
    _working_state = ("_model", "_code_of", "_encoding", "_last_read")
    _most_densities = 250_000  # With their covariances, 1.5 GB.

    memory: int = 4096
    categorical_features: Any = "from_dtype"
    class_weight: Mapping[Any, float] | str | None = None
    codes: Sequence[str] = CODES
    shrinkage: float = 3
    degrees_of_freedom: float = 5
    n_jobs: int | None = None
    verbose: bool = False

    @property
    def blend_(self) -> dict[str, float]:
        """Each code's weight in the description length."""
        self._check_fitted()
        return dict(zip(FIRST_WEIGHTS, self._model.state["weights"][0].tolist(), strict=True))

    @property
    def feature_weights_(self) -> np.ndarray:
        """Each column's share of the distance between rows; 0 if it is constant."""
        self._check_fitted()
        columns = self._model.columns
        varies = columns["spread"] > 0
        for column, levels in self._encoding.levels.items():
            varies[column] = len(levels.codes) > 1
        weights = np.exp(columns["log_weight"]) * varies
        return weights / (weights.sum() or 1)

    @property
    def n_remembered_(self) -> int:
        """The number of rows in the memory."""
        self._check_fitted()
        return int(self._model.state["n_remembered"][0])

    def _settings(self) -> RefinedSettings:
        if not (type(self.memory) is int or is_integer(self.memory)) or self.memory < 1:
            raise ValueError(f"memory must be a number of rows, 1 or more; got {self.memory!r}.")
        return _read_settings(self)

    def _rows(self, table: TableLike) -> np.ndarray:
        if not hasattr(self, "_model"):
            nominal = nominal_columns(table, self.categorical_features)
            self._encoding = GrowingEncoding.blank(table.shape[1], nominal)
            self._last_read = deque(maxlen=1)
        return self._encoding.rows(table)

    def _blank_model(self, n_classes: int) -> RefinedModel:
        codes = self.codes
        if not isinstance(codes, list | tuple) or not codes or any(c not in CODES for c in codes):
            raise ValueError(f"codes must be a list of one or more of {CODES}, not {codes!r}.")
        is_nominal = np.isin(np.arange(self.n_features_in_), list(self._encoding.levels))
        return blank_model(n_classes, is_nominal, tuple(codes))

    def _blank_classes(self, n_classes: int) -> dict[str, np.ndarray]:
        n_terms, blocks = self._model.class_terms.shape[1], self._model.pooled_whitener.shape
        return blank_classes(n_classes, self.n_features_in_, n_terms, blocks)

    def _admit(self, *labels: np.ndarray) -> None:
        earlier = self.classes_ if hasattr(self, "_model") else None
        super()._admit(*labels)
        if earlier is None:
            self._class_weights()
        else:
            self._model.labels[:] = self._codes(earlier)[self._model.labels]

    def _admit_levels(self, table: TableLike, rows: np.ndarray) -> None:
        if self._encoding.levels and self._encoding.admit(table, rows):
            codes = [levels.codes.values() for levels in self._encoding.levels.values()]
            self._model = with_levels(self._model, codes)

    def _start_whole_table(self, rows: np.ndarray, y: np.ndarray) -> np.ndarray | None:
        self._class_weights(more_may_come=False)
        return _learning_order(rows, y)

    def _learn(
        self, settings: RefinedSettings, X: np.ndarray, y: np.ndarray, predicted: np.ndarray
    ) -> None:
        system, spare = np.empty((N_CODES + 1, N_CODES)), np.zeros(1, WORKSPACE)
        while len(y):
            model, first = self._model, self._coded_already(settings, X[0])
            coded, is_coded = first or new_coded_row(model), first is not None
            n_learnt = learn_rows(model, settings, X, y, predicted, coded, is_coded, system, spare)
            if model.state["n_remembered"][0] == len(model.labels):
                self._model = refreshed(model, settings, self.memory)
            X, y, predicted = X[n_learnt:], y[n_learnt:], predicted[n_learnt:]

    def _coded_already(self, settings: RefinedSettings, row: np.ndarray) -> CodedRow | None:
        """What the last prediction worked out, if it was for this row under the present model."""
        if not self._last_read:
            return None
        model, *read, coded = self._last_read.pop()
        return coded if model is self._model and read == [settings, row.tobytes()] else None

    def _describe(self, settings: RefinedSettings, X: np.ndarray, lengths: np.ndarray) -> None:
        coded = new_coded_row(self._model)
        describe(self._model, settings, X, lengths, coded)
        self._last_read.append((self._model, settings, X[-1].tobytes(), coded))
        if self.class_weight is not None:
            lengths -= np.log2(self._class_weights())
            lengths += np.logaddexp2.reduce(-lengths, axis=1, keepdims=True)

    def _class_weights(self, more_may_come: bool = True) -> np.ndarray:
        counts = self._model.class_rows
        return class_weights(self.class_weight, self.classes_, counts, more_may_come=more_may_come)

    def _reads_per_row(self) -> int:
        model = self._model
        return model.class_densities.size + model.points.size // _DISTANCES_PER_READ

    def _evaluate(self, feature: int, values: np.ndarray, densities: np.ndarray) -> None:
        if not self._model.state["is_used"][0, DENSITIES]:
            raise ValueError('No density was learnt, since "densities" is not among the codes.')
        if feature in self._encoding.levels:
            raise ValueError(f"Column {feature} is nominal, so it has no density.")
        column = self._model.columns[feature]
        with np.errstate(over="ignore"):  # Infinitely far is as good as very far.
            step = 2 * column["half_unit"] or 1.0
            in_units = (values - column["origin"]) / step
            evaluate(self._model.class_densities, feature, in_units, densities)
            densities /= abs(step)

    def _stored(self) -> dict[str, Any]:
        return super()._stored() | {"encoding": self._encoding.stored()}

    def _restore(self, learnt: dict[str, Any]) -> None:
        super()._restore(learnt)
        self._encoding = GrowingEncoding.restored(learnt["encoding"])
        self._last_read = deque(maxlen=1)
        fields = learnt["model"]
        for name in _RECORDS.keys() & fields.keys():
            fields[name] = join_records(fields[name], _RECORDS[name])
        if "rows" in fields:
            self._model = RefinedModel(**fields)
        else:  # From before there was a memory.
            blank = blank_model(len(self.classes_), np.zeros(self.n_features_in_, bool), CODES)
            self._model = refreshed(blank._replace(**fields), self._settings(), self.memory)


def _learning_order(rows: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """A fixed shuffle if the labels, or any column's sides of its median, come in runs or turns."""
    if len(rows) < 2:
        return None
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    if not _is_beyond_chance(labels[1:] == labels[:-1], shares @ shares):
        step = -(-len(rows) // _MOST_PAIRS)
        pairs = np.array([rows[:-1:step], rows[1::step]], np.float64)
        ordered = np.sort(pairs[0], axis=0)
        last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=0) - 1, 0)
        low, high = np.take_along_axis(ordered, np.array([last // 2, (last + 1) // 2]), axis=0)
        sides = (pairs > high).astype(np.int8) - (pairs < low)
        chance = sum((sides == side).mean(axis=(0, 1)) ** 2 for side in (-1, 0, 1))
        if not _is_beyond_chance(sides[0] == sides[1], chance):
            return None
    return np.random.RandomState(0).permutation(len(rows))  # numpy never changes this generator.


def _is_beyond_chance(repeats: np.ndarray, chance: np.ndarray | float) -> bool:
    deviation = np.sqrt(chance * (1 - chance) / len(repeats))
    return bool(np.any(np.abs(repeats.mean(axis=0) - chance) > _DEVIATIONS * deviation))
