"""Reads a catalog dataset from a folder of UCI files, or from the bundled tables."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, cast
from zipfile import BadZipFile, ZipFile

import pandas as pd

from occamlab.datasets.errors import SourceError
from occamlab.datasets.layouts import READERS
from occamlab.datasets.sources import Entry

_DAMAGE = (OSError, EOFError, ValueError, KeyError, BadZipFile, zlib.error)


def file_names(entry: Entry) -> list[str]:
    """The names of the files that hold the dataset, unpacked."""
    downloads = [PurePosixPath(path).name.removesuffix(".gz") for path in entry["uci"]["files"]]
    return entry["layout"].get("members", downloads)


def read_uci_files(folder: Path, entry: Entry) -> pd.DataFrame:
    """Read the dataset's files, which may be plain, gzipped or still in UCI's zip archives."""
    paths = [*entry["uci"]["files"], entry["uci"].get("archive", "")]
    archives = [PurePosixPath(path).name for path in paths if path.endswith(".zip")]
    return _read(folder, file_names(entry), archives, entry)


def read_bundled(folder: Path, name: str, entry: Entry) -> pd.DataFrame:
    """Read a bundled table: comma-separated, with no header and the label last."""
    layout = {"columns": entry["features"] + 1, "label": entry["features"]}
    return _read(folder, [f"{name}.csv"], [], {**entry, "layout": layout})


def _read(folder: Path, names: list[str], archives: list[str], entry: Entry) -> pd.DataFrame:
    reader = READERS[entry["layout"].get("reader", "delimited")]
    try:
        with ExitStack() as stack:
            return reader([stack.enter_context(_open(folder, n, archives)) for n in names], entry)
    except _DAMAGE as error:
        raise SourceError(f"cannot read {' and '.join(names)}: {error}") from error


@contextmanager
def _open(folder: Path, name: str, archives: list[str]) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        for candidate in (name, f"{name}.gz", *archives):
            if (folder / candidate).is_file():
                outer = stack.enter_context((folder / candidate).open("rb"))
                if file := _unpack(outer, candidate, name, stack):
                    yield file
                    return
    raise SourceError(f"no file {name} or {name}.gz")


def _unpack(file: IO[bytes], called: str, wanted: str, stack: ExitStack) -> IO[bytes] | None:
    """The content of ``wanted``, if ``file`` is that file or holds it at any depth."""
    if called == wanted:
        return file
    if called == f"{wanted}.gz":
        return cast(IO[bytes], stack.enter_context(gzip.open(file)))
    # Archives made on a Mac shadow each member with a "._" file, which is no archive.
    if called.endswith(".zip") and not called.startswith("._"):
        archive = stack.enter_context(ZipFile(file))
        for member in archive.namelist():
            inner = stack.enter_context(archive.open(member))
            if found := _unpack(inner, PurePosixPath(member).name, wanted, stack):
                return found
    return None
