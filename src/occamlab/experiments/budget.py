"""Running cells in a child process, so that one that overruns or crashes ends alone."""

import math
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection

from tqdm import tqdm

from occamlab.experiments.records import Cell, Part, Record
from occamlab.runtime.processes import forkserver

Runner = Callable[[Cell], list[Part]]

LONGEST_WAIT_SECONDS = 2_000_000  # 23 days: the most that poll() takes
TIDYING_SECONDS = 5
OUT_OF_TIME = "did not finish within its job's time limit"
# The run is being stopped, which is no fault of the cell's. 255 means that the server has gone.
INTERRUPTED = (-signal.SIGINT, -signal.SIGTERM, -signal.SIGHUP, 255)


def run_within_budget(
    prepare: Callable[[], Runner],
    cells: Sequence[Cell],
    seconds: float,
    job_seconds: float | None = None,
) -> list[Record]:
    """Give each cell ``seconds``, and all of them together ``job_seconds``.

    ``prepare`` runs in the child, off the cell's clock.
    """
    deadline = time.monotonic() + (job_seconds or math.inf)
    records: list[Record] = []
    while len(records) < len(cells) and time.monotonic() < deadline:
        records += _run_in_one_child(prepare, cells[len(records) :], seconds, deadline)
    return records + [
        Record(cell, "unfinished", detail=OUT_OF_TIME) for cell in cells[len(records) :]
    ]


def _run_in_one_child(
    prepare: Callable[[], Runner], cells: Sequence[Cell], seconds: float, deadline: float
) -> Iterator[Record]:
    """Yield records up to and including the first cell that costs the child its life."""
    context = forkserver()
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_serve, args=(prepare, cells, sender))
    child.start()
    sender.close()
    try:
        if not receiver.poll(min(deadline - time.monotonic(), LONGEST_WAIT_SECONDS)):
            return
        try:
            receiver.recv()
        except EOFError:
            raise RuntimeError("The experiment could not start; see its log.") from None
        for cell in cells:
            left = deadline - time.monotonic()
            if not receiver.poll(min(seconds, left, LONGEST_WAIT_SECONDS)):
                overrun = f"did not finish in {seconds / 3600:g} h"
                yield Record(cell, "unfinished", detail=overrun if seconds < left else OUT_OF_TIME)
                return
            try:
                yield receiver.recv()
            except EOFError:
                child.join()
                if child.exitcode in INTERRUPTED:
                    raise InterruptedError(f"{cell} was interrupted.") from None
                yield Record(cell, "failed", detail=_cause_of_death(child.exitcode or 0))
                return
        child.join(TIDYING_SECONDS)
    finally:
        child.kill()
        child.join()


def _serve(prepare: Callable[[], Runner], cells: Sequence[Cell], sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # at once, even in compiled code
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    tqdm.set_lock(threading.RLock())  # Its own is a semaphore, which a killed child would leak.
    run = prepare()
    sender.send("ready")
    for cell in cells:
        try:
            record = Record(cell, "ok", run(cell))
        except Exception as error:
            traceback.print_exc()
            record = Record(cell, "failed", detail=f"{type(error).__name__}: {error}")
        sender.send(record)


def _exit_with_parent() -> None:
    """A run that is killed must not leave a long cell running."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _cause_of_death(exit_code: int) -> str:
    if exit_code >= 0:
        return f"its process exited with code {exit_code}"
    hint = ", perhaps for lack of memory" if exit_code == -signal.SIGKILL else ""
    return f"its process was ended by signal {-exit_code}{hint}"
