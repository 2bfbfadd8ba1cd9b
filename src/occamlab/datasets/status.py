"""What became of a dataset: who supplied it, or why nobody could."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Status:
    """The outcome of fetching one dataset.

    ``notes`` are warnings for the report, ``problems`` say why each source that was tried failed,
    and ``remedy`` says how to supply a dataset that is unavailable.
    """

    name: str
    available: bool
    source: str | None = None
    fingerprint: str | None = None
    rows: int | None = None
    features: int | None = None
    classes: dict[str, int] = field(default_factory=dict)
    nominal: dict[str, int] = field(default_factory=dict)  # those columns, with their positions
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    remedy: str = ""


def write_status(status: Status, path: str | Path) -> None:
    Path(path).write_text(json.dumps(asdict(status), indent=2) + "\n", encoding="utf-8")


def read_status(path: str | Path) -> Status:
    return Status(**json.loads(Path(path).read_text(encoding="utf-8")))
