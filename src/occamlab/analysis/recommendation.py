"""The model to take for one dataset, and the Python that builds it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import occamlab
from occamlab.analysis.results import OFFLINE, SCALINGS, Key, Result, Results
from occamlab.analysis.views import View
from occamlab.planning.selection import Entry
from occamlab.planning.settings import scales_columns

Name = TypeVar("Name")


@dataclass(frozen=True)
class Recommendation:
    key: Key
    reason: str
    code: str


def front(points: Mapping[Name, tuple[float, float]]) -> list[Name]:
    """Of these (storage, accuracy) points, those that none outdoes in both, fewest rows first."""
    best: list[Name] = []
    for name in sorted(points, key=lambda name: (points[name][0], -points[name][1])):
        if not best or points[name][1] > points[best[-1]][1] or points[name] == points[best[-1]]:
            best.append(name)
    return best


def front_of(results: Results) -> list[Key]:
    scores = {key: result.values for key, result in results.items() if result.status == "ok"}
    return front({key: (one["storage"], one["accuracy"]) for key, one in scores.items()})


def recommend(view: View) -> list[Recommendation]:
    """One model for each experiment that has a result on the view's dataset."""
    finished = {key: result for key, result in view.results.items() if result.status == "ok"}
    if view.study.name == "reduction":
        return [_reducer(view, finished)] if finished else []
    return list(_classifiers(view, finished))


def _reducer(view: View, results: Results) -> Recommendation:
    def balanced(key: Key) -> float:
        return results[key].values["balanced_accuracy"]

    candidates = front_of(results)
    top = max(candidates, key=balanced)
    floor = balanced(top) - results[top].errors["balanced_accuracy"]
    key = next(key for key in candidates if balanced(key) >= floor)
    values = results[key].values
    reason = (
        f"{key.method} under {key.condition} keeps {values['storage']:.1f}% of the rows, "
        f"at {values['accuracy']:.1f}% accuracy ({balanced(key):.1f}% balanced). Of the models on "
        "the front, it is the smallest within one standard error of their best balanced accuracy."
    )
    method = view.study.methods["reduction"][key.method]
    arguments: dict[str, Any] = {"metric": key.condition.distance}
    if nominal := _nominal_columns(view, key):
        arguments["categorical_features"] = nominal
    if scales_columns(view.settings["scale_columns"], has_nominal=bool(nominal)):
        arguments["scale"] = True
    code = [
        *_imports("occamlab.ReducedKNNClassifier", method["class"]),
        f"model = ReducedKNNClassifier(reducer={_call(method, {})}, {_keywords(arguments)})",
    ]
    return Recommendation(key, reason, "\n".join(code))


def _classifiers(view: View, results: Results) -> Iterator[Recommendation]:
    offline = {key: result for key, result in results.items() if key.condition == OFFLINE}
    streams = {
        key: result
        for key, result in results.items()
        if key.condition.scenario == "immediate" and key.condition.scaling in SCALINGS
    }
    for candidates in (offline, streams):
        if candidates:
            key = max(candidates, key=lambda key: results[key].values["macro_f"])
            method = view.study.methods[key.condition.experiment][key.method]
            reason = (
                f"{key.method} has the best macro-F ({key.condition}): "
                f"{results[key].values['macro_f']:.3f}."
            )
            lines = (
                _pipeline(method, results[key], _nominal_columns(view, key))
                if key.condition == OFFLINE
                else _learner(method, results[key])
            )
            yield Recommendation(key, reason, "\n".join(lines))


def _nominal_columns(view: View, key: Key) -> list[Any]:
    """By name in a user's table. The papers' tables have no names, so there by position."""
    nominal = view.study.statuses[key.dataset].nominal
    return list(nominal if view.study.datasets[key.dataset]["own"] else nominal.values())


def _pipeline(method: Entry, result: Result, nominal: list[Any]) -> list[str]:
    steps = ["StandardScaler()"]
    paths = [
        "sklearn.preprocessing.StandardScaler",
        "sklearn.pipeline.make_pipeline",
        method["class"],
    ]
    if nominal:
        paths += ["sklearn.compose.make_column_transformer", "sklearn.preprocessing.OneHotEncoder"]
        encoder = 'OneHotEncoder(handle_unknown="ignore", sparse_output=False)'
        steps.insert(0, f'make_column_transformer(({encoder}, {nominal}), remainder="passthrough")')
    if not method.get("keeps_gaps"):
        paths.append("sklearn.impute.SimpleImputer")
        steps.append("SimpleImputer()")
    steps.append(_call(method, result.parameters))
    return [*_imports(*paths), "model = make_pipeline(", *(f"    {step}," for step in steps), ")"]


def _learner(method: Entry, result: Result) -> list[str]:
    call = _call(method, result.parameters)
    return [*_imports(method["class"]), f"model = {call}  # learns numeric rows by partial_fit"]


def _imports(*paths: str) -> list[str]:
    names = defaultdict(list)
    for module, _, name in sorted(path.rpartition(".") for path in paths):
        is_exported = module.startswith("occamlab.") and name in occamlab.__all__
        names["occamlab" if is_exported else module].append(name)
    return [f"from {module} import {', '.join(sorted(names[module]))}" for module in names]


def _call(method: Entry, chosen: dict[str, Any]) -> str:
    name = method["class"].rpartition(".")[2]
    return f"{name}({_keywords(method.get('parameters', {}) | chosen)})"


def _keywords(arguments: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in arguments.items())
