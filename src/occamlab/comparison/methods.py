"""The methods that `compare` knows by name, those that it tries unasked, and a user's own."""

import inspect
import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from occamlab import reduction
from occamlab.evaluation.specs import Method, TableForm, is_left_open
from occamlab.inputs.parameters import choose
from occamlab.inputs.preparation import MOST_LEVELS
from occamlab.table import Table

BASELINE = "Majority"
# The classes are weighted, since the methods are ranked on balanced accuracy.
_BALANCED = {"class_weight": "balanced"}
CLASSIFIERS = {
    method.name: replace(method, origin="shipped")
    for method in (
        Method(BASELINE, "sklearn.dummy.DummyClassifier", encoding="codes"),
        Method("GMDL", "occamlab.GMDLClassifier", takes_missing=True),
        Method("RefinedGMDL", "occamlab.RefinedGMDLClassifier", _BALANCED, encoding="codes"),
        Method("GNB", "sklearn.naive_bayes.GaussianNB"),
        Method(
            "Logistic", "sklearn.linear_model.LogisticRegression", _BALANCED | {"max_iter": 300}
        ),
        Method("SVM", "sklearn.svm.LinearSVC", _BALANCED),
        Method("RF", "sklearn.ensemble.RandomForestClassifier", _BALANCED),
        Method("Boosting", "sklearn.ensemble.HistGradientBoostingClassifier", _BALANCED),
    )
}
REDUCERS = {"kNN": Method("kNN", "occamlab.reduction.KeepAll", origin="shipped")} | {
    name: Method(name, f"occamlab.{name}", origin="shipped")
    for name in reduction.__all__
    if hasattr(getattr(reduction, name), "fit_resample") and name != "KeepAll"
}
KNOWN = REDUCERS | CLASSIFIERS
KNOWN["MDLReducer"] = replace(KNOWN["MDLReducer"], parameters=_BALANCED)


class Limits(NamedTuple):
    """The tables that a method is quick on. Columns and values count after one-hot encoding."""

    most_rows: float = math.inf
    most_columns: float = math.inf
    most_values: float = math.inf
    most_classes: float = math.inf
    fewest_rows: int = 0

    def admit(self, table: Table) -> bool:
        rows, classes = len(table.labels), len(table.classes)
        levels = [len(one.categories) if one == "category" else 1 for one in table.features.dtypes]
        columns = sum(count if count <= MOST_LEVELS else classes for count in levels)
        return (
            self.fewest_rows <= rows <= self.most_rows
            and columns <= self.most_columns
            and rows * columns <= self.most_values
            and classes <= self.most_classes
        )


_DEFAULTS = {
    BASELINE: Limits(),
    "kNN": Limits(),
    "ENN": Limits(most_rows=50_000, most_values=5e6),
    "CNN": Limits(most_rows=10_000, most_values=1e6),
    "DROP3": Limits(most_values=5e7),
    "MDLReducer": Limits(most_values=5e7),
    "RefinedGMDL": Limits(most_columns=1_000, most_values=5e7),
    "Logistic": Limits(),
    "RF": Limits(most_rows=100_000, most_values=2e7),
    # It grows a tree for each class in each round, and needs rows to fill its leaves.
    "Boosting": Limits(most_columns=300, most_classes=12, fewest_rows=2_000),
}


def default_methods(tables: Collection[Table]) -> list[str]:
    """A short list that suits every one of the tables."""
    return [name for name, limits in _DEFAULTS.items() if all(map(limits.admit, tables))]


def as_methods(given: Any) -> list[Method]:
    """From a list of names and estimators, or a dictionary that gives each a name of its own."""
    if isinstance(given, Mapping):
        methods = [replace(_as_method(one), name=str(name)) for name, one in given.items()]
    else:
        is_one = isinstance(given, str) or hasattr(given, "fit") or not isinstance(given, Iterable)
        methods = list(map(_as_method, [given] if is_one else given))
    names = [method.name for method in methods]
    if not names:
        raise ValueError("methods is empty. Leave it out for a default choice.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"Two methods are named {twice[0]!r}. Name them in a dictionary.")
    return methods


def known_name(name: str, known: Mapping[str, Method] = KNOWN) -> str:
    """In any letter case."""
    spelt = {one.casefold(): one for one in known}.get(name.casefold(), name)
    return choose("method", [spelt], known)[0]


def is_reducer(method: Method) -> bool:
    if isinstance(method.estimator, str):
        return any(method.estimator == one.estimator for one in REDUCERS.values())
    return hasattr(method.estimator, "fit_resample") and not hasattr(method.estimator, "predict")


def _as_method(given: Any) -> Method:
    if isinstance(given, str):
        return KNOWN[known_name(given)]
    if isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], Mapping):
        return replace(_as_method(given[0]), grid={key: list(one) for key, one in given[1].items()})
    if inspect.isclass(given):
        raise TypeError(f"A method must be an object, not a class: write {given.__name__}().")
    if not (
        hasattr(given, "fit_resample") or (hasattr(given, "fit") and hasattr(given, "predict"))
    ):
        raise TypeError(
            "A method must be a name, an object with fit_resample, or one with fit and predict; "
            f"got {given!r}."
        )
    return Method(type(given).__name__, given, encoding=_encoding(given))


def _encoding(estimator: Any) -> TableForm | None:
    """A pipeline prepares its own columns, and an estimator may have named its nominal ones."""
    parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
    nominal = [one for name, one in parameters.items() if name.endswith("categorical_features")]
    if "steps" in parameters or not all(map(is_left_open, nominal)):
        return "frame"
    return "codes" if "categorical_features" in parameters else None
