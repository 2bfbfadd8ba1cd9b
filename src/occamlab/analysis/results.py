"""The summary of a cell, which tables, tests and figures read in place of its records."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

DISTANCE_NAMES = {"euclidean": "Euclidean", "adaptive": "adaptive", "hvdm": "HVDM"}
FEEDBACK = ("immediate", "limited", "delayed")
SCALINGS = ("raw", "standardised")
BETTER_SCALING = "better scaling"
STATUS_NAMES = {"unavailable": "unavailable", "unfinished": "did not finish", "failed": "failed"}


class Condition(NamedTuple):
    """A distance in the reduction study; a scenario and a scaling in the GMDL study."""

    distance: str = ""
    scenario: str = ""
    scaling: str = ""

    @property
    def experiment(self) -> str:
        if self.distance:
            return "reduction"
        return "incremental" if self.scenario in FEEDBACK else "offline"

    def __str__(self) -> str:
        if self.experiment == "incremental":
            return f"{self.scenario}, {self.scaling}"
        return DISTANCE_NAMES.get(self.distance, self.scenario)


OFFLINE = Condition(scenario="offline", scaling="standardised")
HVDM = Condition("hvdm")


class Key(NamedTuple):
    condition: Condition
    dataset: str
    method: str


@dataclass(frozen=True)
class Result:
    """``values`` and their standard ``errors`` are by measure, and empty unless the run was ok.

    ``parameters`` are those selected most often. ``curve`` is a stream's macro-F so far, after
    each of its stretches.
    """

    status: str = "ok"
    detail: str = ""
    values: dict[str, float] = field(default_factory=dict)
    errors: dict[str, float] = field(default_factory=dict)
    parameters: dict[str, Any] = field(default_factory=dict)
    curve: list[float] = field(default_factory=list)


Results = dict[Key, Result]


def write_summary(cells: Iterable[tuple[str, int, Key, Result]], path: Path) -> None:
    """Save each (protocol, reseed, key, result)."""
    path.write_text(json.dumps(list(cells), default=vars), encoding="utf-8")


def read_summary(path: Path) -> dict[str, dict[int, Results]]:
    """The results by protocol and reseed, with cells added for the better of the two scalings."""
    protocols: dict[str, dict[int, Results]] = defaultdict(lambda: defaultdict(dict))
    for protocol, reseed, (place, dataset, method), fields in json.loads(path.read_bytes()):
        results, condition, result = (
            protocols[protocol][reseed],
            Condition(*place),
            Result(**fields),
        )
        results[Key(condition, dataset, method)] = result
        if condition.experiment == "incremental":
            better = Key(condition._replace(scaling=BETTER_SCALING), dataset, method)
            results[better] = max(results.get(better, result), result, key=_macro_f)
    return protocols


def _macro_f(result: Result) -> float:
    return result.values.get("macro_f", -1)
