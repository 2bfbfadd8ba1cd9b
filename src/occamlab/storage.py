"""Stored models: their plain form, and the way from each older format to the present one.

| Format | Written by | Holds |
|---|---|---|
| 1 | commit 6e5e711 | The estimator's attributes as they were, in private classes |
| 2 | later ones | "format", the public "attributes", and what was "learnt", as plain values |

Nothing here depends on today's estimators: each step turns one format's state into the next's.
The private classes that format 1 names get plain stand-ins, so no live one may take their place.
"""

import sys
from collections import namedtuple
from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

FORMAT = 2

#: The named tuples of format 1, with their fields.
_TUPLES = {
    "neighbors.index.Index": "metric sketch sites rows tree size",
    "neighbors.metric.Metric": "nominal unit gap_cost class_shares one",
    "neighbors.sites.Rows": "label site slot is_member",
    "neighbors.sites.Sites": "values label radius start n_members row_in_slot member_bits",
    "neighbors.sketch.Sketch": "column component centre unit gap_cost cap places span",
    "neighbors.tree.Tree": "low high radius label occupied first_child parent n_levels scale",
    "gmdl.thesis.model.Model": (
        "class_rows class_densities class_means class_factors weights velocities seed"
    ),
    "gmdl.refined.model.Model": (
        "class_rows class_densities class_means class_strays class_scatters class_factors "
        "pooled_factor columns blends blend_lengths blend"
    ),
}
_DATACLASSES = (
    "neighbors.encoding.Encoding",
    "neighbors.training.Training",
    "reduction.one_hot.OneHot",
)
_REFINED_CODES = (
    *("densities", "prototype", "pooled", "additive", "nearest", "neighbors", "whitened"),
    *("recent", "trend", "previous"),
)
#: Format 1 names these by the module that defined them.
_ESTIMATORS = (
    "neighbors.search.NeighborSearch",
    "reduction.base.KeepAll",
    "reduction.classifier.ReducedKNNClassifier",
    *(f"reduction.condensing.{name}" for name in ("CNN", "IB2", "RNN")),
    *(f"reduction.drop.DROP{number}" for number in range(1, 6)),
    *(f"reduction.editing.{name}" for name in ("ENN", "RENN", "AllKNN")),
    "reduction.encoding_length.DEL",
    "reduction.ib3.IB3",
    "gmdl.thesis.classifier.GMDLClassifier",
    "gmdl.refined.classifier.RefinedGMDLClassifier",
)


def split_records(value: Any) -> Any:
    """A named tuple or an array of records as a dict of its plain fields. Other values pass."""
    if hasattr(value, "_asdict"):
        return {name: split_records(field) for name, field in value._asdict().items()}
    if isinstance(value, np.ndarray) and value.dtype.names:
        return {name: split_records(value[name].copy()) for name in value.dtype.names}
    return value


def join_records(fields: dict[str, Any], dtype: np.dtype) -> np.ndarray:
    """The reverse of ``split_records``, for a dtype whose first field is a single number."""
    records = np.zeros(next(iter(fields.values())).shape, dtype)
    _fill(records, fields)
    return records


def _fill(records: np.ndarray, fields: dict[str, Any]) -> None:
    for name in records.dtype.names or ():
        if isinstance(fields[name], dict):
            _fill(records[name], fields[name])
        else:
            records[name] = fields[name]


def in_memory(value: Any) -> Any:
    """A copy with arrays of its own: joblib may load them as read-only maps of a file."""
    if isinstance(value, dict):
        return {key: in_memory(item) for key, item in value.items()}
    return np.array(value, order="C") if isinstance(value, np.ndarray) else value


def upgraded(state: dict[str, Any]) -> dict[str, Any]:
    """An estimator's stored state, in the present format."""
    if not isinstance(state.get("format"), int):
        state = _from_format_1(dict(state))
    if state["format"] > FORMAT:
        raise ValueError(
            f"This model is stored in format {state['format']}, by a newer occamlab. This one "
            f"reads formats up to {FORMAT}: upgrade occamlab to load it."
        )
    return state


def stand_in_for_old_names(package: str) -> None:
    """Let pickle find all that format 1 names in a public package, which has just been imported."""
    for path in (*_TUPLES, *_DATACLASSES, *_ESTIMATORS):
        module_name, _, name = f"occamlab.{path}".rpartition(".")
        if not module_name.startswith(f"{package}."):
            continue
        names = vars(_module(module_name))
        if path in _ESTIMATORS:
            names.setdefault(name, getattr(sys.modules[package], name))
        elif path in _DATACLASSES:
            names.setdefault(name, SimpleNamespace)
        else:
            names[name] = namedtuple(name, _TUPLES[path])


def _module(name: str) -> ModuleType:
    """The module of that name, or an empty one in its place."""
    if name not in sys.modules:
        _module(name.rpartition(".")[0])
        try:
            import_module(name)
        except ModuleNotFoundError:
            sys.modules[name] = ModuleType(name, "Stands in for a module that old pickles name.")
    return sys.modules[name]


def _from_format_1(attributes: dict[str, Any]) -> dict[str, Any]:
    """Move the private attributes to what was learnt. Their names tell which estimator it is."""
    private = ("_model", "_code_of", "_opening", "_training", "_turn_of_row")
    private += ("_index", "_encoding", "_one_hot", "_k")  # type: ignore[assignment]
    old = {name: attributes.pop(name) for name in private if name in attributes}
    is_thesis = attributes.keys() >= {"sigma", "tau", "omega"}
    if is_thesis:
        attributes["scale"] = False
    if attributes.keys() >= {"codes", "shrinkage"}:
        attributes |= {"memory": 4096, "categorical_features": "from_dtype", "class_weight": None}
        if tuple(attributes["codes"]) == _REFINED_CODES[:3]:  # The default: all that there were.
            attributes["codes"] = _REFINED_CODES
    learnt: dict[str, Any] | None = None
    if "_model" in old and is_thesis:
        model = split_records(old["_model"])
        model["class_priors"], model["units"] = np.ones(model["class_means"].shape), None
        learnt = {"model": model}
    elif "_model" in old:
        learnt = _refined(old["_model"])
    elif "_training" in old:
        training = old["_training"]
        learnt = {"encoding": _encoding(training.encoding), "index": _index(training.index)}
        learnt["is_adaptive"] = training.is_adaptive
    elif "_k" in old:
        one_hot = old["_one_hot"] and _one_hot(old["_one_hot"])
        learnt = {"encoding": _encoding(old["_encoding"]), "index": _index(old["_index"])}
        learnt |= {"one_hot": one_hot, "k": old["_k"]}
        metric = attributes["metric"] or getattr(attributes["reducer_"], "metric", None)
        metric = metric if metric in ("euclidean", "adaptive") else "hvdm"
        attributes["metric_"] = "euclidean" if one_hot else metric
    return {"format": 2, "attributes": attributes, "learnt": learnt}


def _refined(values: tuple) -> dict[str, Any]:
    """Its densities, moments and blend carry over. Its memory is empty, and new codes weigh 0."""
    old = split_records(values)
    ranges, n_columns = old["columns"], old["class_means"].shape[1]
    origin, unit = ranges["origin"], ranges["unit"]
    with np.errstate(all="ignore"):
        ends = (np.array([ranges["low"], ranges["high"]]) / 2 - origin / 2) / unit
    low, high = np.sort(np.where(unit != 0, ends, 0), axis=0)
    # That model took values up to π widths away as they were, and this one up to one width.
    low, high = low - (high - low), high + (high - low)
    columns = {"slot": np.arange(n_columns), "origin": origin, "half_unit": unit}
    columns |= {"low": low, "high": high, "first_width": (high - low) / 6}
    for name in ("mean", "variance", "spread", "log_weight", "gradient_squares"):
        columns[name] = np.zeros(n_columns)
    columns["step_centres"] = columns["step_slopes"] = np.zeros((n_columns, 16))

    weights = np.array([[1, *old["blend"], *[0] * 7]])
    state = {
        "n_rows": old["class_rows"].sum(keepdims=True),
        **dict.fromkeys(("n_remembered", "has_returned", "pooled_log_det"), 0),
        **dict.fromkeys(("has_missed", "misses_allowed"), 0),
        "soft_limit": 100,  # Its blend was learnt without one.
        "is_used": [1, *(old["blend"] > 0), *[old["blend"].all()] * 7],
        **dict.fromkeys(("weights", "first_weights"), weights),
        "curvature": 0,
    }
    model = {
        "state": state,
        "columns": columns,
        **{name: old[name] for name in ("class_rows", "class_densities")},
        "class_past_counts": old["class_densities"]["n_values"].astype(float),
        "class_past_means": old["class_means"],
        "class_past_scatters": old["class_scatters"][:, None],
    }
    return {"model": model, "encoding": {"levels": {}, "codes": {}, "varying": columns["slot"]}}


def _index(index: Any) -> dict[str, Any]:
    sites, rows, metric = index.sites, index.rows, split_records(index.metric)
    metric["missing_cost"] = metric.pop("gap_cost")
    return {
        "metric": metric,
        "values": sites.values[rows.site],
        "labels": rows.label,
        "radii": sites.radius[rows.site],
        "is_member": rows.is_member,
    }


def _encoding(encoding: Any) -> dict[str, Any]:
    levels = {column: list(codes) for column, codes in encoding.codes.items()}
    return {"levels": levels, "kinds": {}, "varying": encoding.varying}


def _one_hot(one_hot: Any) -> dict[str, Any]:
    old = vars(one_hot)
    encoding = _encoding(old["encoding"])
    return {
        "encoding": encoding,
        **{name: old[name] for name in ("filling", "origin", "unit")},
        "level_codes": old["level_codes"].astype(np.intp),
        "signed_columns": np.empty(0, np.intp),
        "signatures": np.zeros(1 + sum(map(len, encoding["levels"].values())), np.int64),
    }
