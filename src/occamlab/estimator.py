"""What every estimator promises: a fit is all or nothing, and a stored model outlives the code."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from occamlab.storage import FORMAT, in_memory, stand_in_for_old_names, upgraded


class Estimator(BaseEstimator):
    """A pickle holds the format's number, the public attributes, and what ``_stored`` returns."""

    #: The private attributes that ``_stored`` replaces and ``_restore`` makes again. A fitted
    #: model has all of them.
    _working_state: ClassVar[tuple[str, ...]] = ()

    def _stored(self) -> dict[str, Any]:
        """What was learnt, as arrays, numbers and text in dicts and lists.

        This is a file format. A change needs a new number and a step in ``storage.py``.
        """
        raise NotImplementedError

    def _restore(self, learnt: dict[str, Any]) -> None:
        raise NotImplementedError

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Undo a fit that fails or is interrupted. It may replace attributes, not change them."""
        before = self.__dict__.copy()
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _check_fitted(self) -> None:
        """scikit-learn's check takes longer than predicting a row, so it only words the error."""
        if not hasattr(self, self._working_state[0]):
            check_is_fitted(self, self._working_state[0])

    def __getstate__(self) -> dict[str, Any]:
        working = self._working_state
        attributes = {name: value for name, value in vars(self).items() if name not in working}
        learnt = self._stored() if working and hasattr(self, working[0]) else None
        return {"format": FORMAT, "attributes": attributes, "learnt": learnt}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = upgraded(state)
        self.__dict__.update(state["attributes"])
        if state["learnt"] is not None:
            self._restore(in_memory(state["learnt"]))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags


def publish(package: str) -> None:
    """Make pickles name a package's exports by the package, so that its modules can change."""
    module = sys.modules[package]
    for name in module.__all__:
        getattr(module, name).__module__ = package
    stand_in_for_old_names(package)
