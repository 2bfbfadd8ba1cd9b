"""The GMDL classifier."""

import math
from functools import partial
from numbers import Integral
from operator import call, itemgetter
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from occamlab.gmdl.base import OnlineMDLClassifier
from occamlab.gmdl.density import evaluate
from occamlab.gmdl.inputs import Range, settings_reader
from occamlab.gmdl.numerics import HUGE
from occamlab.gmdl.thesis.learning import learn_columns, learn_prototype, learn_rows
from occamlab.gmdl.thesis.lengths import describe
from occamlab.gmdl.thesis.model import Model, Settings, blank_model
from occamlab.runtime.threads import run_pieces

_read_settings = settings_reader(
    Settings,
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


class GMDLClassifier(OnlineMDLClassifier):
    """Gaussian mixture description length: an online classifier on per-feature densities.

    Each class keeps a compressed kernel density of each feature. A row goes to the class whose
    densities encode it in the fewest bits. The result depends on the features' units, so
    standardise them.

    Parameters
    ----------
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
    learning_rate, momentum : float, default=0.001 and 0.9
        Of the descent on the feature weights, which move only in ``partial_fit`` with
        ``predicted``.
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
    feature_weights_ : ndarray of shape (features,)
    n_components_ : ndarray of shape (classes, features)
    n_samples_seen_ : int

    References
    ----------
    B. L. Freitas, R. M. Silva and T. A. Almeida, "Gaussian Mixture Descriptors Learner", 2019.

    M. Kristan, A. Leonardis and D. Skočaj, "Multivariate online kernel density estimation with
    Gaussian kernels", Pattern Recognition 44, 2011.
    """

    _model: Model

    def __init__(
        self,
        *,
        sigma: float = 2,
        tau: float = 0,
        beta: float = -32,
        omega: float = 32,
        forgetting: float = 1,
        learning_rate: float = 0.001,
        momentum: float = 0.9,
        min_weight: float = 0.9,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.sigma = sigma
        self.tau = tau
        self.beta = beta
        self.omega = omega
        self.forgetting = forgetting
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.min_weight = min_weight
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @property
    def feature_weights_(self) -> np.ndarray:
        """θ: the exponent of each feature's bits."""
        self._check_fitted()
        return self._model.weights.copy()

    def _settings(self) -> Settings:
        settings = _read_settings(self)
        if settings.tau > 0 and self.__sklearn_is_fitted__() and not self._model.class_means.size:
            raise ValueError("A model fitted with tau=0 keeps no prototypes: fit it again.")
        return settings

    def _blank_model(self, n_classes: int) -> Model:
        if self.__sklearn_is_fitted__():
            with_prototypes, seed = self._model.class_means.size > 0, self._model.seed
        else:
            with_prototypes, seed = self.tau > 0, _seed(self.random_state)
        return blank_model(n_classes, self.n_features_in_, with_prototypes, seed)

    def _learn(
        self, settings: Settings, X: np.ndarray, y: np.ndarray, predicted: np.ndarray
    ) -> None:
        model, rows_before = self._model, self.n_samples_seen_
        if len(predicted) or len(X) <= _FEW_ROWS:
            learn_rows(model, settings, X, y, predicted, rows_before)
            return
        pieces = []  # (values to learn, call)
        for c in np.flatnonzero(np.bincount(y)).tolist():
            rows = np.flatnonzero(y == c)
            pieces.append((len(rows), partial(learn_prototype, model, X, c, rows)))
            learn = partial(learn_columns, model, settings, X, c, rows, rows_before)
            width = math.ceil(_PIECE_VALUES / len(rows))
            for first in range(0, X.shape[1], width):
                end = min(first + width, X.shape[1])
                pieces.append((len(rows) * (end - first), partial(learn, first, end)))
        pieces.sort(key=itemgetter(0), reverse=True)  # So that the threads end together.
        n_jobs = self.n_jobs if X.size > _PIECE_VALUES else None
        run_pieces(call, [piece for _, piece in pieces], n_jobs=n_jobs)

    def _describe(self, settings: Settings, X: np.ndarray, lengths: np.ndarray) -> None:
        describe(self._model, settings, X, lengths)

    def _evaluate(self, feature: int, values: np.ndarray, densities: np.ndarray) -> None:
        evaluate(self._model.class_densities, feature, values, densities)


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    raise ValueError(
        "random_state must be an integer from 0 to 2**32 - 1, a RandomState or None, "
        f"not {random_state!r}."
    )
