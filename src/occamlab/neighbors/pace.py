"""How long work is run: in pieces, so that threads can share it and Ctrl-C can stop it."""

from collections.abc import Callable
from dataclasses import dataclass

from occamlab.runtime.threads import run_pieces

ROWS_PER_PIECE = 1024


@dataclass(frozen=True)
class Pace:
    """With a ``title``, each stage shows its progress."""

    n_jobs: int | None = None
    title: str | None = None

    def in_threads(self, stage: str, count: int, work: Callable[[slice], object]) -> None:
        self._run(stage, count, work, self.n_jobs)

    def in_order(self, stage: str, count: int, work: Callable[[slice], object]) -> None:
        self._run(stage, count, work, None)

    def _run(
        self, stage: str, count: int, work: Callable[[slice], object], n_jobs: int | None
    ) -> None:
        pieces = [slice(start, start + ROWS_PER_PIECE) for start in range(0, count, ROWS_PER_PIECE)]
        run_pieces(work, pieces, n_jobs=n_jobs, label=self.title and f"{self.title}: {stage}")
