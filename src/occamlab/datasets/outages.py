"""Finds out which servers answer, so that a run with no network waits once and not once a job.

The first job that needs a server calls them all at the same time. It leaves a mark in the cache
for each that stays silent, and the jobs after it read the mark.
"""

import hashlib
import shutil
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread

from occamlab.datasets.errors import SourceError
from occamlab.datasets.sources import Sources

_REMEMBER_SECONDS = 60


def forget_outages(cache_dir: str | Path) -> None:
    """Call at the start of a run, so that it tries every server again."""
    shutil.rmtree(Path(cache_dir, "outages"), ignore_errors=True)


def require_answer(source: str, sources: Sources) -> None:
    """Raise `SourceError` unless the server of ``source`` answers, with any reply."""
    if source not in sources.servers:
        raise SourceError("not listed under `sources`")
    server = sources.servers[source]
    if not _marked(server, sources):
        # Threads, because the timeout of a request does not cover looking up the host's name.
        failures: dict[str, str] = {}
        calls = {
            address: Thread(target=_call, args=(address, sources, failures), daemon=True)
            for address in sources.servers.values()
        }
        for call in calls.values():
            call.start()
        calls[server].join(sources.timeout_seconds)
        if server in failures:
            raise SourceError(failures[server])
        if not calls[server].is_alive():
            return
        for address, call in calls.items():
            if call.is_alive():
                _mark(address, sources).parent.mkdir(parents=True, exist_ok=True)
                _mark(address, sources).touch()
    raise SourceError(f"no answer from {server} within {sources.timeout_seconds:g} s")


def _call(server: str, sources: Sources, failures: dict[str, str]) -> None:
    import requests  # Jobs that are served locally do without its import time.

    try:
        # Longer than the caller waits, which thus tells silence by the thread being alive.
        requests.head(server, timeout=2 * sources.timeout_seconds + 1)
    except requests.RequestException as error:
        failures[server] = f"cannot reach {server}: {root_cause(error)}"


def root_cause(error: BaseException) -> str:
    """The innermost error's message, without the layers that HTTP libraries wrap around it."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error) or type(error).__name__


def _mark(server: str, sources: Sources) -> Path:
    return sources.cache_dir / "outages" / hashlib.sha256(server.encode()).hexdigest()[:16]


def _marked(server: str, sources: Sources) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - _mark(server, sources).stat().st_mtime < _REMEMBER_SECONDS
    return False
