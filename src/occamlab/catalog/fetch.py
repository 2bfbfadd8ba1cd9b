"""Gets a dataset from the first source that can supply it."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlsplit

import pyarrow as pa

from occamlab.catalog.download import Content, cached, download_files, download_openml
from occamlab.catalog.entries import (
    CatalogEntry,
    Layout,
    SourceError,
    SourceSettings,
    checked_table,
    read_folder,
)
from occamlab.reading.arff import read_arff
from occamlab.reading.cells import Cells
from occamlab.table import Status, Table


def fetch(name: str, entry: CatalogEntry, sources: SourceSettings) -> tuple[Table | None, Status]:
    """The checked table and its status, or None and a status that says why there is none."""
    problems = []
    # A copy that may differ from the UCI file goes last.
    caveats = {"openml": entry.openml.caveat} if entry.openml and entry.openml.caveat else {}
    for source in sorted(sources.order if entry.files else ["bundled"], key=caveats.__contains__):
        try:
            table = _SUPPLIERS[source](name, entry, sources)
        except (SourceError, OSError) as error:
            problems.append(f"{source}: {error}")
            continue
        notes = []
        if source in caveats and table.fingerprint != entry.fingerprint:
            effect = "results may differ from those on the UCI file"
            notes.append(f"The copy from {source} {caveats[source]}, so {effect}.")
        return table, table.status(name, source, notes, problems)
    return None, Status(name, available=False, problems=problems, remedy=_remedy(entry, sources))


def read_openml(
    dataset_id: int, sources: SourceSettings, accept: Callable[[Cells, str | None], Content]
) -> Content:
    """What ``accept`` makes of a dataset and its default target. One it refuses is not kept."""

    def read(folder: Path) -> Content:
        try:
            roles = json.loads((folder / "roles.json").read_text(encoding="utf-8"))
            with (folder / "dataset.arff").open(encoding="utf-8-sig") as file:
                cells = read_arff(f"OpenML dataset {dataset_id}", file)
        except (OSError, ValueError) as error:
            raise SourceError(f"cannot read the ARFF file: {error}") from error
        return accept(replace(cells, not_features=roles["not_features"]), roles["target"])

    host = quote(urlsplit(sources.openml_server).netloc, safe="")
    folder = sources.cache_dir / "openml" / host / str(dataset_id)
    return cached(folder, [partial(download_openml, dataset_id, sources)], read)


def _from_mirror(name: str, entry: CatalogEntry, sources: SourceSettings) -> Table:
    if sources.mirror is None:
        raise SourceError("none is set")
    if not sources.mirror.is_dir():
        raise SourceError(f"there is no folder {sources.mirror}")
    return read_folder(sources.mirror, entry)


def _from_bundled(name: str, entry: CatalogEntry, sources: SourceSettings) -> Table:
    """A bundled table is comma-separated, with no header and the label last."""
    layout = Layout(members=[f"{name}.csv"], columns=entry.features + 1)
    return read_folder(sources.bundled, replace(entry, layout=layout))


def _from_openml(name: str, entry: CatalogEntry, sources: SourceSettings) -> Table:
    if (copy := entry.openml) is None:
        raise SourceError("no copy of this dataset is known there")

    def accept(cells: Cells, target: str | None) -> Table:
        if (label := copy.label or target) not in cells.columns:
            raise SourceError(f"the label column {label!r} is missing")
        features = [name for name in cells.columns if name not in (label, *copy.drop)]
        columns = pa.table(cells.columns).select([*features[: copy.keep_first], label])
        return checked_table(columns.to_pandas(), entry, copy)

    return read_openml(copy.id, sources, accept)


def _from_uci(name: str, entry: CatalogEntry, sources: SourceSettings) -> Table:
    """Take the files themselves or, after any failure of those, the dataset's zip."""
    if entry.archive is None:
        raise SourceError("withdrawn from the archive")
    archive = f"{sources.uci_server.rstrip('/')}/static/public/{entry.archive}"
    routes = [
        # A shorter wait, because a server that is down costs both.
        partial(download_files, _urls(entry, sources), sources.timeout_seconds / 2),
        partial(download_files, [archive], sources.timeout_seconds),
    ]
    return cached(sources.cache_dir / "uci" / name, routes, partial(read_folder, entry=entry))


_SUPPLIERS = {
    "mirror": _from_mirror,
    "bundled": _from_bundled,
    "openml": _from_openml,
    "uci": _from_uci,
}


def _urls(entry: CatalogEntry, sources: SourceSettings) -> list[str]:
    server = sources.uci_server.rstrip("/")
    return [f"{server}/ml/machine-learning-databases/{path}" for path in entry.files]


def _remedy(entry: CatalogEntry, sources: SourceSettings) -> str:
    if not entry.files:
        return f"Restore its file in {sources.bundled}; `occamlab init` lays out a fresh copy."
    source = "uci" if entry.archive else "openml"
    files = _urls(entry, sources) if entry.archive else entry.file_names
    return (
        f"Run with the source {source} and a network; or put {' and '.join(files)} in a folder, "
        "and run with --config mirror=FOLDER."
    )
