"""How long work is run: in pieces, so that threads can share it and Ctrl-C can stop it."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from occamlab.runtime.threads import Piece, progress, run_pieces

ROWS_PER_PIECE = 1024


@dataclass(frozen=True)
class Executor:
    """With a ``title``, each stage shows its progress."""

    n_jobs: int | None = None
    title: str | None = None

    def in_threads(self, stage: str, count: int, work: Callable[[slice], object]) -> None:
        self._run(stage, count, work, self.n_jobs)

    def in_order(self, stage: str, count: int, work: Callable[[slice], object]) -> None:
        self._run(stage, count, work, None)

    def in_rounds(
        self, stage: str, rounds: Sequence[Sequence[Piece]], work: Callable[[Piece], object]
    ) -> None:
        """Threads share the pieces of a round, and finish it before they start the next."""
        for pieces in progress(rounds, self._label(stage), len(rounds)):
            run_pieces(work, pieces, n_jobs=self.n_jobs)

    def steps(self, stage: str, count: int | None = None) -> Iterator[int]:
        """Count the steps of the caller's own loop: up to ``count``, or without end."""
        steps = itertools.count() if count is None else range(count)
        return progress(steps, self._label(stage), count or 0)

    @property
    def quiet(self) -> "Executor":
        """For the work inside a stage that already shows its progress."""
        return Executor(self.n_jobs)

    def _label(self, stage: str) -> str | None:
        return self.title and f"{self.title}: {stage}"

    def _run(
        self, stage: str, count: int, work: Callable[[slice], object], n_jobs: int | None
    ) -> None:
        pieces = [slice(start, start + ROWS_PER_PIECE) for start in range(0, count, ROWS_PER_PIECE)]
        run_pieces(work, pieces, n_jobs=n_jobs, label=self._label(stage))
