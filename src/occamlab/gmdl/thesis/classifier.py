"""The GMDL classifier."""

import math
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from operator import call, itemgetter
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from occamlab.gmdl.base import OnlineMDLClassifier
from occamlab.gmdl.density import DENSITY, evaluate
from occamlab.gmdl.numerics import HUGE
from occamlab.gmdl.thesis import kernels
from occamlab.gmdl.thesis.kernels import MOST_WEIGHT, UNIT, ThesisModel, ThesisSettings
from occamlab.inputs.parameters import Range, check_choice, settings_reader
from occamlab.runtime.threads import run_pieces
from occamlab.storage import join_records

_read_settings = settings_reader(
    ThesisSettings,
    sigma=Range(0, HUGE),
    tau=Range(0, 100),
    beta=Range(-512, 0, "[)"),
    omega=Range(0, 1e6),
    forgetting=Range(0, 1, "(]"),
    learning_rate=Range(0, 1e6),
    momentum=Range(0, 1, "[)"),
    min_weight=Range(0, 1, "(]"),
)
_FEW_ROWS = 16
_PIECE_VALUES = 2**13  # Worth handing to a thread.


@dataclass(kw_only=True, repr=False, eq=False)
class GMDLClassifier(OnlineMDLClassifier):
    """Gaussian mixture description length: an online classifier on per-feature densities.

    Each class keeps a compressed kernel density of each feature. A row goes to the class whose
    densities encode it in the fewest bits.

    Parameters
    ----------
    scale : bool, default=True
        Measure each feature in its running standard deviation, so that no shift or scale of a
        column changes the result. False is the thesis's method exactly, which depends on units.
    sigma : float, default=2
        Deviation of the noise that moves a density's second value away from its first.
        0 turns that off.
    tau : float, default=0
        Exponent of the penalty for lying far from a class's prototype. A model fitted with any
        ``tau`` above 0 can be read with any other, through ``set_params``.
    beta : float, default=-32
        The penalty of the farthest class is (1 - beta)^tau.
    omega : float, default=32
        Bits charged for a feature of which the class has seen one value only.
    forgetting : float, default=1
        Factor by which each new value discounts the earlier ones. 1 forgets nothing.
    learning_rate : float, default=0.001
        Step of the descent on the feature weights, which move only in ``partial_fit`` with
        ``predicted``.
    momentum : float, default=0.9
        Momentum of that descent.
    min_weight : float, default=0.9
        Floor of the feature weights.
    random_state : int, RandomState or None, default=0
        Seed of the noise.
    n_jobs : int or None, default=None
        Threads; -1 for all cores. The result does not depend on it.
    verbose : bool, default=False
        Show progress while learning.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The labels that were learnt or declared, sorted.
    feature_weights_ : ndarray of shape (features,)
        The exponent of each feature's bits.
    n_components_ : ndarray of shape (classes, features)
        The number of Gaussians in each density.
    n_samples_seen_ : int
        The number of rows learnt.
    n_features_in_ : int
        The number of columns of ``X``.
    feature_names_in_ : ndarray of shape (features,)
        Their names, if ``X`` had names that are all text.

    References
    ----------
    B. L. Freitas, R. M. Silva and T. A. Almeida, "Gaussian Mixture Descriptors Learner", 2019.

    M. Kristan, A. Leonardis and D. Skočaj, "Multivariate online kernel density estimation with
    Gaussian kernels", Pattern Recognition 44, 2011.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from occamlab import GMDLClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = GMDLClassifier().fit(X[::2], y[::2])
    >>> model.predict(X[[1, 51, 101]])
    array([0, 1, 2])
    >>> model.partial_fit(X[1::2], y[1::2]).n_samples_seen_
    150
    """

    _model: ThesisModel = field(init=False)

    scale: bool = True
    sigma: float = 2
    tau: float = 0
    beta: float = -32
    omega: float = 32
    forgetting: float = 1
    learning_rate: float = 0.001
    momentum: float = 0.9
    min_weight: float = 0.9
    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = None
    verbose: bool = False

    @property
    def feature_weights_(self) -> np.ndarray:
        """θ: the exponent of each feature's bits."""
        self._check_fitted()
        return self._model.weights.copy()

    def _settings(self) -> ThesisSettings:
        settings = _read_settings(self)
        if settings.tau > 0 and hasattr(self, "_model") and not self._model.class_means.size:
            raise ValueError("A model fitted with tau=0 keeps no prototypes: fit it again.")
        return settings

    def _blank_model(self, n_classes: int) -> ThesisModel:
        check_choice("scale", self.scale, (True, False))
        n_features = self.n_features_in_
        return ThesisModel(
            **self._blank_classes(n_classes),
            units=np.zeros(n_features if self.scale else 0, UNIT),
            weights=np.full(n_features, MOST_WEIGHT),
            velocities=np.zeros(n_features),
            seed=_seed(self.random_state),
        )

    def _blank_classes(self, n_classes: int) -> dict[str, np.ndarray]:
        has_prototypes = self._model.class_means.size if hasattr(self, "_model") else self.tau
        width = self.n_features_in_ if has_prototypes else 0
        return {
            "class_rows": np.zeros(n_classes, np.int64),
            "class_densities": np.zeros((n_classes, self.n_features_in_), DENSITY),
            "class_means": np.full((n_classes, width), np.nan),
            # The scatter starts as the identity, so constant features and small classes are safe.
            "class_factors": np.eye(width)[np.newaxis].repeat(n_classes, axis=0),
            "class_priors": np.ones((n_classes, width)),
        }

    def _learn(
        self, settings: ThesisSettings, X: np.ndarray, y: np.ndarray, predicted: np.ndarray
    ) -> None:
        model, n_seen = self._model, self.n_samples_seen_
        if len(predicted) or len(X) <= _FEW_ROWS:
            kernels.learn_rows(model, settings, X, y, predicted, n_seen)
            return
        Z, deviations = np.empty((2, *X.shape))
        kernels.learn_units(model.units, X, Z, deviations)
        pieces = []  # (values to learn, call)
        for c in np.flatnonzero(np.bincount(y)).tolist():
            rows = np.flatnonzero(y == c)
            prototype = partial(kernels.learn_prototype, model, Z, deviations, c, rows)
            pieces.append((len(rows), prototype))
            learn = partial(kernels.learn_columns, model, settings, Z, deviations, c, rows, n_seen)
            width = math.ceil(_PIECE_VALUES / len(rows))
            for first in range(0, X.shape[1], width):
                end = min(first + width, X.shape[1])
                pieces.append((len(rows) * (end - first), partial(learn, first, end)))
        pieces.sort(key=itemgetter(0), reverse=True)  # So that the threads end together.
        n_jobs = self.n_jobs if X.size > _PIECE_VALUES else None
        run_pieces(call, [piece for _, piece in pieces], n_jobs=n_jobs)

    def _describe(self, settings: ThesisSettings, X: np.ndarray, lengths: np.ndarray) -> None:
        kernels.describe(self._model, settings, X, lengths)

    def _evaluate(self, feature: int, values: np.ndarray, densities: np.ndarray) -> None:
        origin, half_step, gain = 0.0, 0.5, 1.0
        if len(self._model.units):
            unit = self._model.units[feature]
            origin = unit["origin"]
            if unit["half_step"]:
                half_step, gain = unit["half_step"], unit["gain"]
        with np.errstate(over="ignore"):  # Infinitely far is as good as very far.
            in_units = (values / 2 - origin / 2) / half_step * gain
            evaluate(self._model.class_densities, feature, in_units, densities)
            densities *= gain / 2
            densities /= abs(half_step)

    def _restore(self, learnt: dict[str, Any]) -> None:
        super()._restore(learnt)
        fields = learnt["model"]
        fields["class_densities"] = join_records(fields["class_densities"], DENSITY)
        units = fields["units"]
        fields["units"] = np.zeros(0, UNIT) if units is None else join_records(units, UNIT)
        self._model = ThesisModel(**fields)


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    raise ValueError(
        "random_state must be an integer from 0 to 2**32 - 1, a RandomState or None, "
        f"not {random_state!r}."
    )
