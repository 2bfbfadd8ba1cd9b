"""Finds out which hosts can be reached, so that a run with no network waits once, not once a job.

A job that needs a server calls them all at the same time. If its own cannot be reached, it leaves
a mark in the cache for each that failed, which spares the jobs after it that wait.
"""

import hashlib
import shutil
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import ProtocolError, ReadTimeoutError

from occamlab.datasets.errors import SourceError
from occamlab.datasets.sources import Sources

_REMEMBER_UNREACHABLE_SECONDS = 60


class Mark:
    """A finding about a server, which the jobs of a run share for some seconds."""

    def __init__(self, kind: str, server: str, sources: Sources, seconds: float) -> None:
        digest = hashlib.sha256(server.encode()).hexdigest()[:16]
        self._path, self._seconds = sources.cache_dir / "outages" / f"{digest}.{kind}", seconds

    def write(self, cause: str) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.write_text(cause, encoding="utf-8")

    def read(self) -> str | None:
        with suppress(FileNotFoundError):
            if time.time() - self._path.stat().st_mtime < self._seconds:
                return self._path.read_text(encoding="utf-8")
        return None


def forget_outages(cache_dir: str | Path) -> None:
    """Call at the start of a run, so that it tries every server again."""
    shutil.rmtree(Path(cache_dir, "outages"), ignore_errors=True)


def require_host(source: str, sources: Sources) -> None:
    """Raise `SourceError` unless the host of ``source`` takes a connection in time."""
    if source not in sources.servers:
        raise SourceError("not listed under `sources`")
    wanted, seconds = sources.servers[source], sources.timeout_seconds
    marks = {
        server: Mark("unreachable", server, sources, _REMEMBER_UNREACHABLE_SECONDS)
        for server in sources.servers.values()
    }
    if cause := marks[wanted].read():
        raise SourceError(f"{cause} (under a minute ago)")
    servers = [wanted, *(other for other in marks if other != wanted and not marks[other].read())]
    failures = {server: f"cannot reach {server} within {seconds:g} s" for server in servers}

    def call(server: str) -> None:
        if cause := _why_unreachable(server, seconds):
            failures[server] = f"cannot reach {server}: {cause}"
        else:
            del failures[server]

    # Daemon threads, because a request's timeout does not cover looking up the host's name.
    calls = [Thread(target=call, args=(server,), daemon=True) for server in servers]
    deadline = time.monotonic() + seconds
    for thread in calls:
        thread.start()
    for thread in calls:
        thread.join(deadline - time.monotonic())
        if (own_cause := failures.get(wanted)) is None:
            return
    for server, cause in failures.copy().items():
        marks[server].write(cause)
    raise SourceError(own_cause)


def root_cause(error: BaseException) -> str:
    """The innermost error's message, without the layers that HTTP libraries wrap around it."""
    for inner in (error.__cause__, *error.args):
        if isinstance(inner, BaseException):
            return root_cause(inner)
    return str(error) or type(error).__name__


def _why_unreachable(server: str, seconds: float) -> str | None:
    """A request, and no bare socket, so that a proxy is honoured. Its reply does not matter."""
    # Four tries, with pauses that add up to three tenths of the time.
    retry = Retry(3, read=False, backoff_factor=seconds / 20, respect_retry_after_header=False)
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        try:
            session.head(server, timeout=(seconds, seconds / 10))
        except requests.RequestException as error:
            connected = isinstance(error.__context__, ProtocolError | ReadTimeoutError)
            return None if connected else root_cause(error)
    return None
