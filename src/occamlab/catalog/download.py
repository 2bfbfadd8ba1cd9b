"""Downloads, and the cache that keeps them.

A job that needs a server calls them all at the same time. If its own cannot be reached, it leaves
a mark in the cache for each that failed, which spares the jobs after it that wait.
"""

import hashlib
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import TypeVar

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import ProtocolError, ReadTimeoutError

from occamlab.catalog.entries import Sources
from occamlab.table import SourceError

Content = TypeVar("Content")

_ABANDONED_AFTER_SECONDS = 24 * 3600


def read_kept(folder: Path, read: Callable[[Path], Content]) -> Content | None:
    """``read(folder)``, or None if the folder is absent. One that ``read`` refuses is deleted."""
    if folder.is_dir():
        with suppress(SourceError):
            return read(folder)
        shutil.rmtree(folder, ignore_errors=True)
    return None


def download_and_keep(
    folder: Path, download: Callable[[Path], None], read: Callable[[Path], Content]
) -> Content:
    """A download gets the folder's name in one step, and only once ``read`` has accepted it."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    prefix = f"{folder.name}.partial-"
    for leftover in folder.parent.glob(f"{prefix}*"):
        with suppress(OSError):
            if time.time() - leftover.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                shutil.rmtree(leftover)
    with TemporaryDirectory(prefix=prefix, dir=folder.parent) as scratch:
        fresh = Path(scratch, folder.name)
        fresh.mkdir()
        download(fresh)
        content = read(fresh)
        with suppress(OSError):  # Another job got there first, with the same content.
            fresh.rename(folder)
    return content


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


_PATIENCE_IN_TIMEOUTS = 6
_FIRST_PAUSE_IN_TIMEOUTS = 0.1
_REMEMBER_FAILING_SECONDS = 300
_BLOCK_BYTES = 1 << 16
_BUSY_STATUSES = (408, 429)


class DownloadError(SourceError):
    """A file did not arrive. ``body`` is the start of what the server sent in its place."""

    def __init__(self, message: str, *, may_pass: bool, body: bytes = b"") -> None:
        super().__init__(message)
        self.may_pass, self.body = may_pass, body


class Client:
    """Saves files, and spends its patience on pauses and on silences that end in a failure.

    Time in which data arrives costs nothing, so a large file gets as many tries as a small one.
    urllib3's ``Retry`` would not do: it stops watching once a reply's headers have come.
    """

    def __init__(self, timeout: float, patience: float) -> None:
        self.timeout, self.patience = timeout, patience
        self._pauses = 0

    def save(self, url: str, path: Path) -> None:
        # The first try is brief, so that a line that has gone dead leaves time for another.
        silence = max(self.timeout, self.patience if self._pauses else 0)
        last_heard = time.monotonic()
        try:
            with requests.get(url, stream=True, timeout=(self.timeout, silence)) as reply:
                reply_blocks = reply.iter_content(_BLOCK_BYTES)
                if not reply.ok:
                    raise DownloadError(
                        f"{url} answers {reply.status_code} {reply.reason}",
                        may_pass=reply.status_code >= 500 or reply.status_code in _BUSY_STATUSES,
                        body=next(reply_blocks, b""),
                    )
                with path.open("wb") as file:
                    for block in reply_blocks:
                        file.write(block)
                        last_heard = time.monotonic()
        except requests.RequestException as error:
            message = f"{url} did not arrive whole: {root_cause(error)}"
            raise DownloadError(message, may_pass=True) from error
        finally:
            self.patience -= time.monotonic() - last_heard

    def pause(self) -> None:
        seconds = min(self.patience, _FIRST_PAUSE_IN_TIMEOUTS * self.timeout * 2**self._pauses)
        time.sleep(seconds)
        self.patience -= seconds
        self._pauses += 1


Route = Callable[[Client, Path], None]


def obtain(
    source: str,
    sources: Sources,
    folder: Path,
    routes: Sequence[Route],
    read: Callable[[Path], Content],
) -> Content:
    """``read(folder)`` from the cache or, failing that, after one of ``routes`` has filled it.

    Each try takes the routes in turn. A route is given up after a failure that will not pass.
    """
    if (content := read_kept(folder, read)) is not None:
        return content
    require_host(source, sources)
    # Without this, a server that is down would cost every dataset the whole patience.
    failing = Mark("failing", sources.servers[source], sources, _REMEMBER_FAILING_SECONDS)
    timeout = sources.timeout_seconds
    client = Client(timeout, timeout * (1 if failing.read() else _PATIENCE_IN_TIMEOUTS))
    failures: dict[Route, SourceError] = {}
    tries = 0
    while True:
        tries += 1
        for route in routes:
            try:
                return download_and_keep(folder, partial(route, client), read)
            except SourceError as error:
                failures[route] = error
        routes = [route for route in routes if _may_pass(failures[route])]
        causes = "; ".join(dict.fromkeys(map(str, failures.values())))
        if not routes:
            break
        if client.patience <= 0:
            failing.write(causes)
            break
        client.pause()
    raise SourceError(causes + (f" (after {tries} tries)" if tries > 1 else ""))


def _may_pass(error: SourceError) -> bool:
    return isinstance(error, DownloadError) and error.may_pass
