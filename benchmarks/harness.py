"""Times our code beside a peer's, in one process, and measures the memory that ours takes."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

ENOUGH_SECONDS = 0.4
FEWEST_RUNS = 5  # One run can be half as slow again as the next.
TOO_LONG_TO_REPEAT = 1.5
MOST_RUNS = 200


@dataclass(frozen=True)
class Race:
    """Ready-made calls on the same data. ``ours`` takes ``n_jobs``."""

    ours: Callable[[int], object]
    peer: Callable[[], object] | None = None
    threaded: bool = True


@dataclass(frozen=True)
class Case:
    """One row of the table.

    Cases with ``shares_peer`` and the same ``peer`` and ``data`` have the peer timed once.
    Those that are ``long`` take minutes, and run only on request.
    """

    work: str
    data: str
    peer: str
    prepare: Callable[[Path], Race]
    shares_peer: bool = False
    long: bool = False


@dataclass(frozen=True)
class Timing:
    one_thread: float
    all_cores: float | None
    peer: float | None
    peak_megabytes: float


def measure(
    cases: Iterable[Case], mirror: Path, modules: list[str], *, threads: bool
) -> Iterator[tuple[Case, Timing]]:
    """Run each case in a process of its own, so that the peak memory is that case's alone.

    ``modules`` are imported once, for all those processes.
    """
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(modules)
    shared: dict[tuple[str, str], float | None] = {}
    for case in cases:
        known = shared.get((case.peer, case.data)) if case.shares_peer else None
        with ProcessPoolExecutor(1, mp_context=context) as pool:
            timing = pool.submit(_measure, case, mirror, known, threads).result()
        if case.shares_peer:
            shared[case.peer, case.data] = timing.peer
        yield case, timing


def _measure(case: Case, mirror: Path, peer: float | None, threads: bool) -> Timing:
    race = case.prepare(mirror)
    with threadpool_limits(1):
        one_thread = best_time(lambda: race.ours(1), time.process_time)
        all_cores = None
        if threads and race.threaded:
            all_cores = best_time(lambda: race.ours(-1), time.perf_counter)
        peak = peak_megabytes()
        if race.peer and peer is None:
            peer = best_time(race.peer, time.process_time)
    return Timing(one_thread, all_cores, peer, peak)


def best_time(call: Callable[[], object], clock: Callable[[], float]) -> float:
    times: list[float] = []
    while len(times) < MOST_RUNS and sum(times) < (
        ENOUGH_SECONDS if len(times) >= FEWEST_RUNS else TOO_LONG_TO_REPEAT
    ):
        start = clock()
        call()
        times.append(clock() - start)
    return min(times)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 1e-3:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


def peak_megabytes(who: int = resource.RUSAGE_SELF) -> float:
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(who).ru_maxrss * bytes_per_unit / 1e6
