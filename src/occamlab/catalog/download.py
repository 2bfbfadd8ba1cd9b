"""Downloads, and the cache that keeps them."""

import json
import logging
import os
import shutil
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any, TypeVar
from unittest.mock import patch

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import ReadTimeoutError

from occamlab.catalog.entries import SourceError, SourceSettings

Content = TypeVar("Content")

_ABANDONED_AFTER_SECONDS = 24 * 3600
_OPENML_ERROR_STATUS = 412  # The body explains it, and the openml package reads that.
_OPENML_LOCK = Lock()


def cached(
    folder: Path, routes: Iterable[Callable[[Path], None]], read: Callable[[Path], Content]
) -> Content:
    """``read(folder)``. If it is absent or refused, the first of ``routes`` that can fills it.

    A download gets the folder's name in one step, and only once ``read`` has accepted it.
    """
    if folder.is_dir():
        with suppress(SourceError):
            return read(folder)
        shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    prefix, causes = f"{folder.name}.partial-", []
    for leftover in folder.parent.glob(f"{prefix}*"):
        with suppress(OSError):
            if time.time() - leftover.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                shutil.rmtree(leftover)
    for download in routes:
        with TemporaryDirectory(prefix=prefix, dir=folder.parent) as scratch:
            fresh = Path(scratch, folder.name)
            fresh.mkdir()
            try:
                download(fresh)
                content = read(fresh)
            except SourceError as error:
                causes.append(str(error))
                continue
            with suppress(OSError):  # Another job got there first, with the same content.
                fresh.rename(folder)
            return content
    raise SourceError("; ".join(dict.fromkeys(causes)))


def download_files(urls: list[str], seconds: float, folder: Path) -> None:
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, _Adapter(seconds))
        for url in urls:
            try:
                with session.get(url, stream=True) as reply:
                    reply.raise_for_status()
                    with (folder / PurePosixPath(url).name).open("wb") as file:
                        file.writelines(reply.iter_content(2**16))
            except requests.RequestException as error:
                raise SourceError(f"{url} did not arrive whole: {_cause(error)}") from error


def download_openml(dataset_id: int, sources: SourceSettings, folder: Path) -> None:
    """Leave dataset.arff in the folder, and in roles.json what OpenML says of its columns."""
    if "openml" not in sources.order:
        raise SourceError("not listed under `sources`")
    # The package takes no timeout, writes in the user's home from its import on, and configures
    # the root logger. Each remedy is undone on the way out, as the process goes on to other jobs.
    with (
        _OPENML_LOCK,
        TemporaryDirectory(dir=folder) as home,
        patch.dict(os.environ, HOME=home, XDG_CONFIG_HOME=home, OPENML_CACHE_DIR=home),
        patch.dict(os.environ, OPENML_SKIP_PARQUET="true"),  # Only the ARFF file has a checksum.
        patch.object(logging.root, "handlers", [logging.NullHandler()]),
        closing(_Adapter(sources.timeout_seconds)) as adapter,
        patch.object(requests.Session, "get_adapter", return_value=adapter),
    ):
        import openml  # It takes seconds.

        openml.config.server = sources.openml_server
        openml.config.set_root_cache_directory(home)
        # These tries are for a body cut short, a wrong checksum and a busy database.
        openml.config.set_retry_policy("human", 3)
        try:
            dataset = openml.datasets.get_dataset(dataset_id, download_data=True)
        except Exception as error:  # A stray web page raises whatever its parsing does.
            raise SourceError(f"dataset {dataset_id}: {_cause(error)}") from error
        Path(str(dataset.data_file)).rename(folder / "dataset.arff")
    not_features = filter(None, [dataset.row_id_attribute, *(dataset.ignore_attribute or ())])
    roles = {"target": dataset.default_target_attribute, "not_features": list(not_features)}
    (folder / "roles.json").write_text(json.dumps(roles), encoding="utf-8")


class _RetryUnlessSilent(Retry):
    """urllib3 counts a silence with the dropped lines, but each would cost the whole timeout."""

    def increment(self, *arguments: Any, **outcome: Any) -> Any:
        if isinstance(outcome.get("error"), ReadTimeoutError):
            raise outcome["error"]
        return super().increment(*arguments, **outcome)


class _Adapter(HTTPAdapter):
    """Limits each silence, and asks a busy server again, but not one that cannot be reached."""

    def __init__(self, seconds: float) -> None:
        retry = _RetryUnlessSilent(
            total=4,
            connect=0,
            other=0,
            status_forcelist=(408, 429, *range(500, 600)),
            backoff_factor=seconds / 10,
            raise_on_status=False,
            respect_retry_after_header=False,  # It may ask for hours.
        )
        super().__init__(max_retries=retry)
        self._seconds = seconds

    def send(self, request: Any, *_: Any, **settings: Any) -> requests.Response:
        settings["timeout"] = self._seconds
        try:
            reply = super().send(request, **settings)
        except requests.Timeout as error:
            problem = f"is silent for {self._seconds:g} s (see `timeout_seconds`)"
            raise SourceError(f"{request.url} {problem}") from error
        except requests.RequestException as error:
            raise SourceError(f"{request.url} does not answer: {_cause(error)}") from error
        if not reply.ok and reply.status_code != _OPENML_ERROR_STATUS:
            reply.close()
            raise SourceError(f"{request.url} answers {reply.status_code} {reply.reason}")
        reply.encoding = "utf-8"  # openml checks the sum of the text, which a guess would alter.
        return reply


def _cause(error: BaseException) -> str:
    """The message, without the layers that requests and urllib3 wrap around it."""
    if type(error).__module__.startswith(("requests", "urllib3")):
        for inner in (error.__cause__, *error.args):
            if isinstance(inner, BaseException):
                return _cause(inner)
    return str(error) or type(error).__name__
