"""What became of a task, and the file in which a job keeps that."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from occamlab.evaluation.experiment import Task
from occamlab.evaluation.folds import Fold

Outcome = Literal["ok", "unavailable", "unfinished", "failed"]


@dataclass(frozen=True)
class Record:
    """Unless the status is ``ok`` there are no folds, and ``detail`` says why."""

    task: Task
    status: Outcome
    folds: Sequence[Fold] = ()
    classes: Sequence[str] = ()
    detail: str = ""
    traceback: str = ""


def write_records(records: Iterable[Record], path: str | Path) -> None:
    entries = [vars(record) | {"task": str(record.task)} for record in records]
    Path(path).write_text(json.dumps(entries, default=_plain), encoding="utf-8")


def read_records(path: str | Path, tasks: Sequence[Task]) -> list[Record]:
    """``tasks`` are those of the job that wrote the file."""
    return [
        Record(**entry | {"task": task, "folds": list(map(_fold, entry["folds"]))})
        for task, entry in zip(tasks, json.loads(Path(path).read_bytes()), strict=True)
    ]


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else vars(value)


def _fold(entry: dict[str, Any]) -> Fold:
    return Fold(np.array(entry.pop("counts")), **entry)
