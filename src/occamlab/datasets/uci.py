"""Downloads a catalog dataset from the UCI archive."""

from functools import partial
from pathlib import Path, PurePosixPath

from occamlab.datasets.cache import read_through_cache
from occamlab.datasets.conformity import checked_table
from occamlab.datasets.errors import SourceError
from occamlab.datasets.folders import read_uci_files
from occamlab.datasets.outages import require_answer, root_cause
from occamlab.datasets.sources import Entry, Sources
from occamlab.datasets.table import Table

_BLOCK_BYTES = 1 << 20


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
    import requests

    require_answer("uci", sources)
    server = sources.servers["uci"]

    def download(url: str) -> None:
        try:
            with requests.get(url, stream=True, timeout=sources.timeout_seconds) as reply:
                reply.raise_for_status()
                with (folder / PurePosixPath(url).name).open("wb") as file:
                    file.writelines(reply.iter_content(_BLOCK_BYTES))
        except requests.HTTPError:
            raise
        except requests.RequestException as error:
            raise SourceError(f"{url} stopped short: {root_cause(error)}") from error

    try:
        try:
            for url in file_urls(entry, server):
                download(url)
        except requests.HTTPError:
            download(f"{server}/static/public/{entry['uci']['archive']}")
    except requests.HTTPError as error:
        raise SourceError(str(error)) from error
