"""Gets a dataset of the catalog from the first source that can supply it."""

from occamlab.datasets.conformity import checked_table
from occamlab.datasets.errors import SourceError
from occamlab.datasets.folders import file_names, read_bundled, read_uci_files
from occamlab.datasets.openml_copies import from_openml
from occamlab.datasets.sources import Entry, Sources
from occamlab.datasets.status import Status
from occamlab.datasets.table import Table
from occamlab.datasets.uci import file_urls, from_uci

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
