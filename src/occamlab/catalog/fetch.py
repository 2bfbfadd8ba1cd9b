"""Gets a dataset of the catalog from the first source that can supply it."""

import hashlib
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote, urlsplit
from xml.etree import ElementTree

import pandas as pd

from occamlab.catalog.download import Client, Content, DownloadError, obtain
from occamlab.catalog.entries import (
    Entry,
    Sources,
    checked_openml_table,
    checked_table,
    file_names,
    read_bundled,
    read_uci_files,
)
from occamlab.reading.arff import read_arff
from occamlab.table import SourceError, Status, Table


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
        routes=[partial(_download_files, urls) for urls in (file_urls(entry, server), [zip_url])],
        read=lambda folder: checked_table(read_uci_files(folder, entry), entry),
    )


def _download_files(urls: list[str], client: Client, folder: Path) -> None:
    for url in urls:
        client.save(url, folder / PurePosixPath(url).name)


_DATABASE_IS_BUSY = "107"  # The one error of OpenML's own that passes.


class OpenMLCopy(NamedTuple):
    """A dataset's cells, and what OpenML says of its columns."""

    cells: pd.DataFrame
    numeric: dict[str, bool]
    target: str | None
    not_features: list[str]


def from_openml(name: str, entry: Entry, sources: Sources) -> Table:
    if "openml" not in entry:
        raise SourceError("no copy of this dataset is known there")
    return read_openml(entry["openml"]["id"], sources, partial(_catalog_table, entry))


def _catalog_table(entry: Entry, copy: OpenMLCopy) -> Table:
    settings = entry["openml"]
    label = settings.get("label", copy.target)
    if label not in copy.cells:
        raise SourceError(f"the label column {label!r} is missing")
    unused = {label, *settings.get("drop", ())}
    features = [name for name in copy.cells if name not in unused][: settings.get("keep_first")]
    return checked_openml_table(copy.cells[[*features, label]], entry)


def read_openml(
    dataset_id: int, sources: Sources, accept: Callable[[OpenMLCopy], Content]
) -> Content:
    """What ``accept`` makes of a dataset. One that it refuses is not kept in the cache."""
    host = quote(urlsplit(sources.openml_server).netloc, safe="")
    return obtain(
        "openml",
        sources,
        sources.cache_dir / "openml" / host / str(dataset_id),
        routes=[partial(_download, dataset_id, sources)],
        read=lambda folder: accept(_read(folder)),
    )


def _read(folder: Path) -> OpenMLCopy:
    try:
        roles = json.loads((folder / "roles.json").read_text(encoding="utf-8"))
        return OpenMLCopy(*read_arff(folder / "dataset.arff"), **roles)
    except (OSError, ValueError) as error:
        raise SourceError(f"cannot read the ARFF file: {error}") from error


def _download(dataset_id: int, sources: Sources, client: Client, folder: Path) -> None:
    url = f"{sources.servers['openml']}/data/{dataset_id}"
    _save(client, url, folder / "description.xml")
    description = _fields((folder / "description.xml").read_bytes())
    if "url" not in description:
        raise DownloadError(f"{url} answers with no description of a dataset", may_pass=True)
    file_url = description["url"][0]
    _save(client, file_url, folder / "dataset.arff")
    with (folder / "dataset.arff").open("rb") as file:
        checksum = hashlib.file_digest(file, partial(hashlib.md5, usedforsecurity=False))
    if description.get("md5_checksum") not in (None, [checksum.hexdigest()]):
        raise DownloadError(f"{file_url} does not have OpenML's checksum", may_pass=True)
    roles = {
        "target": description.get("default_target_attribute", [None])[0],
        "not_features": [
            name
            for key in ("row_id_attribute", "ignore_attribute")
            for name in description.get(key, ())
        ],
    }
    (folder / "roles.json").write_text(json.dumps(roles), encoding="utf-8")


def _save(client: Client, url: str, path: Path) -> None:
    """OpenML answers most of its own errors with status 412, and explains them in the body."""
    try:
        client.save(url, path)
    except DownloadError as error:
        fields = _fields(error.body)
        if "code" not in fields:
            raise
        code = fields["code"][0]
        words = ": ".join([*fields.get("message", ()), *fields.get("additional_information", ())])
        raise DownloadError(
            f"{error}, with OpenML's error {code}: {words}",
            may_pass=error.may_pass or code == _DATABASE_IS_BUSY,
        ) from error


def _fields(reply: bytes) -> dict[str, list[str]]:
    """The texts in a reply, by tag. There are none if it is not XML."""
    try:
        root = ElementTree.fromstring(reply)
    except ElementTree.ParseError:
        return {}
    fields: dict[str, list[str]] = {}
    for element in root:
        if text := (element.text or "").strip():
            fields.setdefault(element.tag.rpartition("}")[2], []).append(text)
    return fields


__all__ = ["Sources", "fetch"]


def fetch(name: str, entry: Entry, sources: Sources) -> tuple[Table | None, Status]:
    """The checked table and its status, or None and a status that says why there is none."""
    problems = []
    order = sources.order if "uci" in entry else ["bundled"]
    for source in sorted(order, key=lambda source: _caveat(source, entry) is not None):
        try:
            table = _SUPPLIERS[source](name, entry, sources)
        except (SourceError, OSError) as error:
            problems.append(f"{source}: {error}")
        else:
            return table, table.status(name, source, _notes(table, source, entry), problems)
    return None, Status(name, available=False, problems=problems, remedy=_remedy(entry, sources))


def _from_mirror(name: str, entry: Entry, sources: Sources) -> Table:
    if sources.mirror is None:
        raise SourceError("none is set")
    if not sources.mirror.is_dir():
        raise SourceError(f"there is no folder {sources.mirror}")
    return checked_table(read_uci_files(sources.mirror, entry), entry)


def _from_bundled(name: str, entry: Entry, sources: Sources) -> Table:
    return checked_table(read_bundled(sources.bundled, name, entry), entry)


_SUPPLIERS = {
    "mirror": _from_mirror,
    "bundled": _from_bundled,
    "openml": from_openml,
    "uci": from_uci,
}


def _caveat(source: str, entry: Entry) -> str | None:
    """How the source's copy may differ from the UCI file."""
    return entry.get(source, {}).get("caveat")


def _notes(table: Table, source: str, entry: Entry) -> list[str]:
    caveat = _caveat(source, entry)
    if caveat is None or table.fingerprint == entry.get("fingerprint"):
        return []
    return [f"The copy from {source} {caveat}, so results may differ from those on the UCI file."]


def _remedy(entry: Entry, sources: Sources) -> str:
    if "uci" not in entry:
        return f"Restore its file in {sources.bundled}; `occamlab init` lays out a fresh copy."
    mirror = "in a folder, and run with --config mirror=FOLDER"
    if "archive" not in entry["uci"]:
        files = " and ".join(file_names(entry))
        return f"Run with the source openml and a network; or put {files} {mirror}."
    urls = " and ".join(file_urls(entry, sources.uci_server.rstrip("/")))
    return f"Run with the source uci and a network; or put {urls} {mirror}."
