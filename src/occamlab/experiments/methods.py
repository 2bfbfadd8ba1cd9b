"""A method as config describes it."""

import inspect
import pkgutil
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Method:
    """``path`` names a class, or a function that returns an estimator."""

    path: str
    parameters: dict[str, Any] = field(default_factory=dict)
    grid: dict[str, list[Any]] = field(default_factory=dict)
    sweep: dict[str, str] | None = None
    keeps_gaps: bool = False
    threads: int = 1

    @classmethod
    def from_entry(cls, entry: dict[str, Any], threads: int = 1) -> "Method":
        optional = {
            key: entry[key] for key in ("parameters", "grid", "sweep", "keeps_gaps") if key in entry
        }
        return cls(entry["class"], threads=threads, **optional)

    def build(self, seed: int | None = None, **chosen: Any) -> Any:
        """Construct it, with the seed and threads where it takes them and config sets none."""
        constructor = pkgutil.resolve_name(self.path)
        accepted = inspect.signature(constructor).parameters
        offered = {"random_state": seed, "n_jobs": self.threads if self.threads > 1 else None}
        defaults = {
            name: value for name, value in offered.items() if name in accepted and value is not None
        }
        return constructor(**defaults | self.parameters | chosen)
