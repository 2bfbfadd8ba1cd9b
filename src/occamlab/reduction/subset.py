"""The subset S that a method grows or shrinks, within the training set T."""

from dataclasses import dataclass, field

import numpy as np

from occamlab.neighbors.executor import Executor
from occamlab.neighbors.index import Index, set_members


@dataclass
class Subset:
    """S is the members of ``index``. Rows are numbered in their presentation order."""

    index: Index
    #: The labels that the index knows by their positions here.
    classes: np.ndarray
    k: int
    generator: np.random.Generator
    executor: Executor
    #: One flag, which compiled code can set: a removal was skipped, lest S become empty.
    spared: np.ndarray = field(default_factory=lambda: np.zeros(1, bool))

    def __len__(self) -> int:
        return int(self.index.size[0])

    @property
    def is_member(self) -> np.ndarray:
        return self.index.rows.is_member

    def in_order(self) -> np.ndarray:
        return np.flatnonzero(self.is_member)

    def clear(self) -> None:
        set_members(self.index, np.zeros_like(self.is_member))

    def keep_only(self, wanted: np.ndarray) -> bool:
        """Remove all other members at once, unless none would remain. Return whether any went."""
        remaining = self.is_member & wanted
        count = np.count_nonzero(remaining)
        self.spared |= count == 0
        if count in (0, len(self)):
            return False
        set_members(self.index, remaining)
        return True

    def keep_rows(self, rows: np.ndarray) -> bool:
        """As ``keep_only``, for rows given by their numbers."""
        return self.keep_only(np.bincount(rows, minlength=len(self.is_member)) > 0)
