"""Worker processes, so that a call that overruns or crashes ends alone.

A worker is a new interpreter. Unlike those of ``multiprocessing``, it never runs the user's script
again, and it can be given classes that were defined there or in a notebook.
"""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

import cloudpickle

from occamlab.runtime.files import log_to

Result = TypeVar("Result")

# A method's threads come through n_jobs. OpenMP's would change how k-NN breaks ties.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_LONGEST_WAIT_SECONDS = 2_000_000  # 23 days: the most that poll() takes
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class WorkerError(Exception):
    """A call raised, or cost the worker its life."""

    def __init__(self, message: str, traceback: str = "") -> None:
        super().__init__(message)
        self.traceback = traceback


class Worker:
    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[theirs.fileno()],
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        theirs.close()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def call(
        self, function: Callable[..., Result], *arguments: Any, seconds: float = float("inf")
    ) -> Result:
        """Raises `TimeoutError`, `WorkerError`, or `InterruptedError` if the run is stopped."""
        try:
            request = cloudpickle.dumps((function, arguments))
        except Exception as error:
            raise WorkerError(f"it cannot be sent to another process: {error}") from error
        deadline = time.monotonic() + min(seconds, _LONGEST_WAIT_SECONDS)
        try:
            self._connection.send_bytes(request)
            while self._connection.poll(max(deadline - time.monotonic(), 0)):
                kind, content = cloudpickle.loads(self._connection.recv_bytes())
                if kind == "result":
                    return content
                if kind == "failure":
                    raise WorkerError(*content)
                _say_once(content)
        except (EOFError, OSError):
            raise _death(self._process.wait()) from None
        self.stop(signal.SIGKILL)
        raise TimeoutError

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        self._process.send_signal(how)
        self._process.communicate()  # Closing its input ends even one that ignores the signal.


class Pool:
    """Workers that are kept between calls, since starting one takes longer than most jobs do."""

    def __init__(self) -> None:
        self._all: list[Worker] = []
        self._idle: list[Worker] = []
        self._lock = threading.RLock()
        self._is_stopped = False

    @contextmanager
    def worker(self) -> Iterator[Worker]:
        with self._lock:
            if self._is_stopped:
                raise InterruptedError("The run was stopped.")
            if not self._idle:
                self._all.append(Worker())
                self._idle.append(self._all[-1])
            worker = self._idle.pop()
        try:
            yield worker
        finally:
            if worker.is_alive:
                with self._lock:
                    self._idle.append(worker)

    def call(self, log: str, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call a function in a worker, whose output goes to a new ``log``."""
        with self.worker() as worker:
            worker.call(log_to, log)
            return worker.call(function, *arguments)

    def stop(self) -> None:
        """End every worker. Calls that are under way raise `InterruptedError`."""
        with self._lock:
            self._is_stopped = True
            while self._all:
                self._all.pop().stop()


@cache
def _say_once(notice: str) -> None:
    print(file=sys.stderr)  # to leave a line of progress
    logging.getLogger("occamlab").warning(notice)


def _death(exit_code: int) -> Exception:
    if -exit_code in _STOP_SIGNALS:  # That is no fault of the call's.
        return InterruptedError("The run was stopped.")
    if exit_code >= 0:
        return WorkerError(f"its process exited with code {exit_code}")
    hint = ", perhaps for lack of memory" if exit_code == -signal.SIGKILL else ""
    return WorkerError(f"its process was ended by signal {-exit_code}{hint}")


class _Forwarder(logging.Handler):
    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection

    def emit(self, record: logging.LogRecord) -> None:
        self._connection.send_bytes(cloudpickle.dumps(("notice", record.getMessage())))


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # at once, even in compiled code
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # The library's notices, such as that it is compiling, are for the user and not for a log.
    logging.getLogger("occamlab").addHandler(_Forwarder(connection))
    while True:
        try:
            request = connection.recv_bytes()
        except (EOFError, OSError):
            os._exit(0)
        try:
            function, arguments = cloudpickle.loads(request)
            reply = cloudpickle.dumps(("result", function(*arguments)))
        except (Exception, SystemExit) as error:
            traceback.print_exc()
            failure = f"{type(error).__name__}: {error}", traceback.format_exc()
            reply = cloudpickle.dumps(("failure", failure))
        sys.stdout.flush()
        connection.send_bytes(reply)


def _exit_with_parent() -> None:
    """A run that is killed must not leave a long call running."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
