"""Downloads with patience: a server that has been found may be slow, or fail for a while."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import requests

from occamlab.datasets.cache import Content, download_and_keep, read_kept
from occamlab.datasets.errors import SourceError
from occamlab.datasets.outages import Mark, require_host, root_cause
from occamlab.datasets.sources import Sources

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
