"""The refined GMDL classifier."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from occamlab.gmdl.base import OnlineMDLClassifier
from occamlab.gmdl.density import DENSITY, evaluate
from occamlab.gmdl.refined.columns import COLUMN, blank_columns
from occamlab.gmdl.refined.learning import learn_rows
from occamlab.gmdl.refined.lengths import describe
from occamlab.gmdl.refined.model import CODES, Model, Settings, blank_model, candidate_blends
from occamlab.inputs.numeric import as_kernel_rows
from occamlab.inputs.parameters import Range, settings_reader
from occamlab.storage.plain import join_records

_OPENING_ROWS = 32
MOST_FEATURES = 2_000
_PIECE_STEPS = 2**34  # Of classes × features³: about a second.
_read_settings = settings_reader(
    Settings, shrinkage=Range(1e-3, 1e9), degrees_of_freedom=Range(0.1, 1e6)
)


class RefinedGMDLClassifier(OnlineMDLClassifier):
    """An online classifier that blends three codes for a row, with weights that it learns.

    The codes are GMDL's per-feature densities, a Student-t on the class's covariance, and a
    Student-t on the covariance pooled over the classes. It draws nothing at random, needs no
    scaling, and treats far outliers as missing values.

    Parameters
    ----------
    codes : sequence of {"densities", "prototype", "pooled"}, default=all three
        The codes that may have a share in the blend. The others are not computed.
    shrinkage : float, default=3
        A class's covariance is shrunk toward the pooled one, as if by so many rows.
    degrees_of_freedom : float, default=5
        Of the Student-t codes; fewer give heavier tails.
    n_jobs : int or None, default=None
        Threads for prediction; -1 for all cores. The result does not depend on it.
    verbose : bool, default=False
        Show progress while learning.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The labels that were learnt or declared, sorted.
    blend_ : dict
        Each code's share. Rows learnt with ``predicted`` leave it alone.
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

    _model: Model
    _working_state = ("_model", "_code_of", "_opening")

    def __init__(
        self,
        *,
        codes: Sequence[str] = CODES,
        shrinkage: float = 3,
        degrees_of_freedom: float = 5,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.codes = codes
        self.shrinkage = shrinkage
        self.degrees_of_freedom = degrees_of_freedom
        self.n_jobs = n_jobs
        self.verbose = verbose

    @property
    def blend_(self) -> dict[str, float]:
        """Each code's share in the description length."""
        self._check_fitted()
        return dict(zip(CODES, self._model.blend.tolist(), strict=True))

    def _settings(self) -> Settings:
        return _read_settings(self)

    def _blank_model(self, n_classes: int) -> Model:
        if self.__sklearn_is_fitted__():
            return blank_model(n_classes, self.n_features_in_, self._model.blends)
        if self.n_features_in_ > MOST_FEATURES:
            raise ValueError(
                f"X has {self.n_features_in_} features, and the limit is {MOST_FEATURES}, since "
                "each class keeps a covariance matrix. Reduce them, or use GMDLClassifier."
            )
        blends = candidate_blends(_checked_codes(self.codes))
        self._opening: list[tuple[np.ndarray, np.ndarray, bool]] = []
        return blank_model(n_classes, self.n_features_in_, blends)

    def _learn(
        self, settings: Settings, X: np.ndarray, y: np.ndarray, predicted: np.ndarray
    ) -> None:
        is_feedback = len(predicted) > 0
        if (wanted := _OPENING_ROWS - self.n_samples_seen_) > 0:
            self._opening.append((X[:wanted].copy(), self.classes_[y[:wanted]], is_feedback))
            self._learn_opening(settings)
            if len(X) >= wanted:
                self._opening.clear()
            X, y = X[wanted:], y[wanted:]
        _learn_in_pieces(self._model, settings, X, y, is_feedback)

    def _learn_opening(self, settings: Settings) -> None:
        """Learn the first rows anew: only together do they show which of them are outliers."""
        row_parts, label_parts, _ = zip(*self._opening, strict=True)
        model = self._blank_model(len(self.classes_))
        model.columns[:] = blank_columns(np.concatenate(row_parts))
        counts = np.bincount(self._codes(np.concatenate(label_parts)))
        model.class_strays[np.flatnonzero(counts > 1)] = 0  # Only a lone row gets a long reach.
        for rows, labels, is_feedback in self._opening:
            _learn_in_pieces(
                model, settings, as_kernel_rows(rows), self._codes(labels), is_feedback
            )
        self._model = model

    def _describe(self, settings: Settings, X: np.ndarray, lengths: np.ndarray) -> None:
        describe(self._model, settings, X, lengths)

    def _evaluate(self, feature: int, values: np.ndarray, densities: np.ndarray) -> None:
        if not self.blend_["densities"]:
            raise ValueError('No density was learnt, since "densities" is not among the codes.')
        column = self._model.columns[feature]
        with np.errstate(over="ignore"):  # Infinitely far is as good as very far.
            step = 2 * column["unit"] or 1.0
            in_units = (values - column["origin"]) / step
            evaluate(self._model.class_densities, feature, in_units, densities)
            densities /= abs(step)

    def _stored(self) -> dict[str, Any]:
        return super()._stored() | {"opening": self._opening}

    def _restore(self, learnt: dict[str, Any]) -> None:
        super()._restore(learnt)
        fields = learnt["model"]
        fields["class_densities"] = join_records(fields["class_densities"], DENSITY)
        fields["columns"] = join_records(fields["columns"], COLUMN)
        self._model, self._opening = Model(**fields), list(learnt["opening"])


def _learn_in_pieces(
    model: Model, settings: Settings, X: np.ndarray, y: np.ndarray, is_feedback: bool
) -> None:
    """Any row may bring a refresh, which on a wide table would keep Ctrl-C waiting."""
    step = max(_PIECE_STEPS // (model.class_factors.size * X.shape[1]), 1)
    for start in range(0, len(X), step):
        learn_rows(model, settings, X[start : start + step], y[start : start + step], is_feedback)


def _checked_codes(codes: Any) -> tuple[str, ...]:
    if not isinstance(codes, list | tuple) or not codes or any(c not in CODES for c in codes):
        raise ValueError(f"codes must be a list of one or more of {CODES}, not {codes!r}.")
    return tuple(codes)
