"""Finds out which servers answer, so that a run with no network waits once and not once a job.

The first job that needs a server calls them all at the same time. If it had to wait for a
failure, it leaves a mark in the cache, which spares the jobs after it that wait.
"""

import hashlib
import shutil
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread

import requests

from occamlab.datasets.errors import SourceError
from occamlab.datasets.sources import Sources

_REMEMBER_SECONDS = 60
_SHARE_OF_TIMEOUT_WORTH_SPARING = 0.05


def forget_outages(cache_dir: str | Path) -> None:
    """Call at the start of a run, so that it tries every server again."""
    shutil.rmtree(Path(cache_dir, "outages"), ignore_errors=True)


def require_answer(source: str, sources: Sources) -> None:
    """Raise `SourceError` unless the server of ``source`` answers, with any reply."""
    if source not in sources.servers:
        raise SourceError("not listed under `sources`")
    server = sources.servers[source]
    if _is_marked(server, sources):
        raise SourceError(f"no answer from {server} at the last try, under a minute ago")
    started = time.monotonic()
    unmarked = [other for other in sources.servers.values() if not _is_marked(other, sources)]
    failures = _call_all(unmarked, sources.timeout_seconds)
    if time.monotonic() - started > _SHARE_OF_TIMEOUT_WORTH_SPARING * sources.timeout_seconds:
        for mark in (_mark(failed, sources) for failed in failures):
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch()
    if server in failures:
        raise SourceError(failures[server])


def root_cause(error: BaseException) -> str:
    """The innermost error's message, without the layers that HTTP libraries wrap around it."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error) or type(error).__name__


def _call_all(servers: list[str], seconds: float) -> dict[str, str]:
    """Why each server that gave no answer in time did not."""
    failures = {server: f"no answer from {server} within {seconds:g} s" for server in servers}

    def call(server: str) -> None:
        try:
            requests.head(server, timeout=seconds)
            failures.pop(server, None)
        except requests.Timeout:
            pass
        except requests.RequestException as error:
            failures[server] = f"cannot reach {server}: {root_cause(error)}"

    # Daemon threads, because a request's timeout does not cover looking up the host's name.
    calls = [Thread(target=call, args=(server,), daemon=True) for server in failures]
    deadline = time.monotonic() + seconds
    for thread in calls:
        thread.start()
    for thread in calls:
        thread.join(deadline - time.monotonic())
    return dict(failures)


def _mark(server: str, sources: Sources) -> Path:
    return sources.cache_dir / "outages" / hashlib.sha256(server.encode()).hexdigest()[:16]


def _is_marked(server: str, sources: Sources) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - _mark(server, sources).stat().st_mtime < _REMEMBER_SECONDS
    return False
