"""Downloads a catalog dataset from the UCI archive."""

from functools import partial
from pathlib import Path, PurePosixPath

import requests

from occamlab.datasets.cache import read_through_cache
from occamlab.datasets.conformity import checked_table
from occamlab.datasets.errors import SourceError
from occamlab.datasets.folders import read_uci_files
from occamlab.datasets.outages import require_answer, root_cause
from occamlab.datasets.sources import Entry, Sources
from occamlab.datasets.table import Table

_BLOCK_BYTES = 1 << 20


class _NotServed(SourceError):
    """The server answers, but not with the file."""


def file_urls(entry: Entry, server: str) -> list[str]:
    """Where the archive keeps the dataset's files."""
    return [f"{server}/ml/machine-learning-databases/{path}" for path in entry["uci"]["files"]]


def from_uci(name: str, entry: Entry, sources: Sources) -> Table:
    if "archive" not in entry["uci"]:
        raise SourceError("withdrawn from the archive")
    return read_through_cache(
        sources.cache_dir / "uci" / name,
        download=partial(_download_dataset, entry, sources),
        read=lambda folder: checked_table(read_uci_files(folder, entry), entry),
    )


def _download_dataset(entry: Entry, sources: Sources, folder: Path) -> None:
    """Take the files themselves or, once those older addresses are gone, the dataset's zip."""
    require_answer("uci", sources)
    server = sources.servers["uci"]
    download = partial(_download, folder=folder, timeout=sources.timeout_seconds)
    try:
        for url in file_urls(entry, server):
            download(url)
    except _NotServed:
        download(f"{server}/static/public/{entry['uci']['archive']}")


def _download(url: str, folder: Path, timeout: float) -> None:
    try:
        with requests.get(url, stream=True, timeout=timeout) as reply:
            if not reply.ok:
                raise _NotServed(f"{url} answers {reply.status_code} {reply.reason}")
            with (folder / PurePosixPath(url).name).open("wb") as file:
                file.writelines(reply.iter_content(_BLOCK_BYTES))
    except requests.RequestException as error:
        raise SourceError(f"{url} did not arrive whole: {root_cause(error)}") from error
