"""Long compiled work, cut into pieces: for threads, for progress and for Ctrl-C."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import effective_n_jobs
from tqdm import tqdm

Piece = TypeVar("Piece")
Result = TypeVar("Result")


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
    seconds_between_updates = 0.1 if sys.stderr.isatty() else 10
    return iter(tqdm(steps, desc=label, total=total, mininterval=seconds_between_updates))
