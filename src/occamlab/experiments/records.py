"""What a run leaves behind: counts, from which any score can be computed later."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Outcome = Literal["ok", "unavailable", "unfinished", "failed"]


@dataclass(frozen=True)
class Cell:
    """One method on one dataset, under one condition.

    Reduction cells have a ``distance``; GMDL cells a ``scenario`` and a ``scaling``. ``reseed`` is
    0 for the run that is reported, and counts up for its reruns with other seeds.
    """

    dataset: str
    method: str
    distance: str | None = None
    scenario: str | None = None
    scaling: str | None = None
    reseed: int = 0

    def __str__(self) -> str:
        condition = filter(None, (self.distance, self.scenario, self.scaling))
        reseed = [f"reseed {self.reseed}"] if self.reseed else []
        return ", ".join([f"{self.method} on {self.dataset}", *condition, *reseed])


@dataclass(frozen=True)
class Part:
    """One test fold, or one stretch of a stream, in order.

    ``confusion[true][predicted]`` covers all the dataset's classes. ``seconds`` is the time to
    reduce or to fit; in a stream, to predict and to learn. ``parameters`` are those selected.
    """

    confusion: list[list[int]]
    seconds: float
    predict_seconds: float = 0.0
    repeat: int = 0
    fold: int = 0
    training_rows: int | None = None
    kept_rows: int | None = None
    parameters: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Record:
    """A cell's outcome. Unless the status is ``ok`` there are no parts, and ``detail`` says why."""

    cell: Cell
    status: Outcome
    parts: list[Part] = field(default_factory=list)
    detail: str = ""


def write_records(records: Iterable[Record], path: str | Path) -> None:
    Path(path).write_text(json.dumps(list(records), default=vars), encoding="utf-8")


def read_records(path: str | Path) -> list[Record]:
    return [
        Record(
            Cell(**record["cell"]),
            record["status"],
            [Part(**part) for part in record["parts"]],
            record["detail"],
        )
        for record in json.loads(Path(path).read_bytes())
    ]
