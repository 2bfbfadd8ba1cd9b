"""Downloads a catalog dataset from the UCI archive."""

from functools import partial
from pathlib import Path, PurePosixPath

from occamlab.datasets.conformity import checked_table
from occamlab.datasets.downloads import Client, obtain
from occamlab.datasets.errors import SourceError
from occamlab.datasets.folders import read_uci_files
from occamlab.datasets.sources import Entry, Sources
from occamlab.datasets.table import Table


def file_urls(entry: Entry, server: str) -> list[str]:
    """Where the archive keeps the dataset's files."""
    return [f"{server}/ml/machine-learning-databases/{path}" for path in entry["uci"]["files"]]


def from_uci(name: str, entry: Entry, sources: Sources) -> Table:
    """Take the files themselves or, after any failure of those, the dataset's zip."""
    if "archive" not in entry["uci"]:
        raise SourceError("withdrawn from the archive")
    server = sources.servers["uci"]
    zip_url = f"{server}/static/public/{entry['uci']['archive']}"
    return obtain(
        "uci",
        sources,
        sources.cache_dir / "uci" / name,
        routes=[partial(_download, urls) for urls in (file_urls(entry, server), [zip_url])],
        read=lambda folder: checked_table(read_uci_files(folder, entry), entry),
    )


def _download(urls: list[str], client: Client, folder: Path) -> None:
    for url in urls:
        client.save(url, folder / PurePosixPath(url).name)
