"""Times our code beside a peer's, in one process, and measures the memory that ours takes."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

ENOUGH_SECONDS = 1.0
MOST_RUNS = 200


@dataclass(frozen=True)
class Race:
    """Ready-made calls on the same data. ``ours`` takes ``n_jobs``."""

    ours: Callable[[int], object]
    peer: Callable[[], object] | None = None
    threaded: bool = True


@dataclass(frozen=True)
class Case:
    """One row of the table. ``target`` is the least wanted ratio of the peer's time to ours."""

    work: str
    data: str
    peer: str
    prepare: Callable[[Path], Race]
    target: float | None = None


@dataclass(frozen=True)
class Timing:
    one_thread: float
    all_cores: float | None
    peer: float | None
    peak_megabytes: float


def measure(case: Case, mirror: Path) -> Timing:
    """Run a case in a process of its own, so that the peak memory is that case's alone."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, case, mirror).result()


def _measure(case: Case, mirror: Path) -> Timing:
    race = case.prepare(mirror)
    with threadpool_limits(1):
        one_thread = _best_time(lambda: race.ours(1), time.process_time)
        all_cores = _best_time(lambda: race.ours(-1), time.perf_counter) if race.threaded else None
        peak = peak_megabytes()
        peer = _best_time(race.peer, time.process_time) if race.peer else None
    return Timing(one_thread, all_cores, peer, peak)


def _best_time(call: Callable[[], object], clock: Callable[[], float]) -> float:
    times: list[float] = []
    while sum(times) < ENOUGH_SECONDS and len(times) < MOST_RUNS:
        start = clock()
        call()
        times.append(clock() - start)
    return min(times)


def peak_megabytes(who: int = resource.RUSAGE_SELF) -> float:
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(who).ru_maxrss * bytes_per_unit / 1e6
