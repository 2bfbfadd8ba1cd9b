"""Long compiled work, cut into pieces: for threads, for progress and for Ctrl-C."""

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from joblib import effective_n_jobs
from tqdm import tqdm

Piece = TypeVar("Piece")
Result = TypeVar("Result")
ROWS_PER_PIECE = 1024


def run_pieces(
    work: Callable[[Piece], Result],
    pieces: Sequence[Piece],
    *,
    n_jobs: int | None = None,
    label: str | None = None,
) -> list[Result]:
    """Call ``work`` on each piece, in ``n_jobs`` threads, and return the results in order.

    Compiled code cannot be interrupted, so keep a piece well under a second. With a ``label``,
    progress is shown.
    """
    threads = 1 if n_jobs is None or len(pieces) < 2 else effective_n_jobs(n_jobs)
    if threads == 1:
        return list(progress(map(work, pieces), label, len(pieces)))
    pool = ThreadPoolExecutor(threads)
    try:
        return list(progress(pool.map(work, pieces), label, len(pieces)))
    finally:
        pool.shutdown(cancel_futures=True)


def progress(steps: Iterable[Piece], label: str | None, total: int) -> Iterator[Piece]:
    """Pass ``steps`` through; with a ``label``, show the share done and the time left."""
    if label is None:
        return iter(steps)
    return iter(tqdm(steps, desc=label, total=total, mininterval=seconds_between_updates()))


def seconds_between_updates(in_a_log: float = 10) -> float:
    """Of a line of progress. A terminal redraws the line, but a log keeps every state of it."""
    return 0.1 if sys.stderr.isatty() else in_a_log


@dataclass(frozen=True)
class Executor:
    """With a ``title``, each stage shows its progress."""

    n_jobs: int | None = None
    title: str | None = None

    def in_threads(self, stage: str, count: int, work: Callable[[slice], object]) -> None:
        pieces = [slice(start, start + ROWS_PER_PIECE) for start in range(0, count, ROWS_PER_PIECE)]
        run_pieces(work, pieces, n_jobs=self.n_jobs, label=self._label(stage))

    def in_order(self, stage: str, work: Callable[..., object], *arrays: Any) -> None:
        """Call ``work`` on one piece of the arrays after the other."""
        alone = Executor(title=self.title)
        alone.in_threads(stage, len(arrays[0]), lambda piece: work(*(one[piece] for one in arrays)))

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
