"""Reads the files of a catalog entry, and refuses a table that is not the catalog's.

Each returns the columns that matter as they are in the file: the features, then the label.
"""

import gzip
import math
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from occamlab.table import SourceError, Table, as_nominal

Entry = Mapping[str, Any]


@dataclass(frozen=True)
class Sources:
    """``order`` lists the sources to try, from mirror, bundled, openml and uci.

    ``timeout_seconds`` is the time to find a host. A download then has six times that of patience.
    """

    order: Sequence[str]
    mirror: Path | None
    bundled: Path
    cache_dir: Path
    openml_server: str
    uci_server: str
    timeout_seconds: float

    @property
    def servers(self) -> dict[str, str]:
        """The address of each remote source in use."""
        addresses = {"openml": self.openml_server, "uci": self.uci_server}
        return {name: addresses[name].rstrip("/") for name in self.order if name in addresses}


# Rounding every value to six decimals moves the mean of any catalog dataset by less than this.
_MEAN_TOLERANCE = 1e-5


def checked_table(columns: pd.DataFrame, entry: Entry) -> Table:
    """The table in ``columns`` (the features, then the label), if it is the catalog's."""
    table = _typed(columns, entry)
    _check_classes(table, entry)
    _check_fingerprint(table, entry.get("fingerprint"))
    return table


def checked_openml_table(columns: pd.DataFrame, entry: Entry) -> Table:
    """As `checked_table`, for OpenML's copy, which renames classes and may be inexact."""
    table = _with_catalog_classes(_typed(columns, entry), entry)
    _check_classes(table, entry)
    copy = entry["openml"]
    if "mean" in copy:
        mean = table.features.select_dtypes("number").mean().mean()
        if not math.isclose(mean, copy["mean"], rel_tol=_MEAN_TOLERANCE):
            raise SourceError(f"other values: their mean is {mean:.7g}, not {copy['mean']}")
    else:
        _check_fingerprint(table, copy.get("fingerprint", entry.get("fingerprint")))
    return table


def _typed(columns: pd.DataFrame, entry: Entry) -> Table:
    *features, labels = (column for _, column in columns.items())
    if (len(labels), len(features)) != (entry["rows"], entry["features"]):
        raise SourceError(
            f"{len(labels):,} rows of {len(features)} features, where the dataset has "
            f"{entry['rows']:,} of {entry['features']}"
        )
    nominal = entry.get("nominal", ())
    try:
        typed = {
            f"x{position}": as_nominal(column, _spell)
            if position in nominal
            else column.astype(float)
            for position, column in enumerate(features)
        }
    except ValueError as error:
        raise SourceError(f"text in a numeric column: {error}") from error
    return Table(pd.DataFrame(typed, copy=False), as_nominal(labels, _spell).rename("class"))


def _spell(level: str) -> str:
    """One spelling for a level that the sources write as 1, 1.0 or 1.000e+00."""
    try:
        return f"{float(level):.15g}"
    except ValueError:
        return level.strip()


def _with_catalog_classes(table: Table, entry: Entry) -> Table:
    """Name each class after the catalog's of the same size; equal sizes pair up in order."""
    theirs, ours = table.classes, entry["classes"]
    if sorted(theirs.values()) != sorted(ours.values()):
        return table
    by_size = (sorted(sizes, key=sizes.__getitem__) for sizes in (theirs, ours))
    names = dict(zip(*by_size, strict=True))
    return Table(table.features, as_nominal(table.labels, names.__getitem__))


def _check_classes(table: Table, entry: Entry) -> None:
    if table.classes != entry["classes"]:
        found = dict(list(table.classes.items())[: len(entry["classes"]) + 1])
        raise SourceError(f"class sizes {found}, where the dataset has {dict(entry['classes'])}")


def _check_fingerprint(table: Table, expected: str | None) -> None:
    if expected not in (None, table.fingerprint):
        raise SourceError(
            f"other values, or another row order: fingerprint {table.fingerprint}, not {expected}"
        )


Files = Sequence[IO[bytes]]


def read_delimited(files: Files, entry: Entry) -> pd.DataFrame:
    """Files of delimited rows, one after the other. Text is parsed a block at a time."""
    layout = entry["layout"]
    names = [str(position) for position in range(layout["columns"])]
    label = names[layout["label"]]
    unused = {label, *(names[position] for position in layout.get("drop", ()))}
    features = [name for name in names if name not in unused][: entry["features"]]
    text = {label, *(features[position] for position in entry.get("nominal", ()))}
    levels = pa.dictionary(pa.int32(), pa.string())
    options = {
        "read_options": csv.ReadOptions(
            column_names=names, skip_rows=int(layout.get("header", False)), use_threads=False
        ),
        "parse_options": csv.ParseOptions(delimiter=layout.get("delimiter", ",")),
        "convert_options": csv.ConvertOptions(
            column_types={name: levels if name in text else pa.float64() for name in names},
            include_columns=[*features, label],
            null_values=["?", " ?"],
            strings_can_be_null=True,
        ),
    }
    rows = pa.concat_tables(csv.read_csv(file, **options) for file in files)
    return rows.to_pandas(split_blocks=True, self_destruct=True, use_threads=False)


def read_class_sizes_first(files: Files, entry: Entry) -> pd.DataFrame:
    """A line of class sizes, then the rows of each class in turn, with no label column."""
    (file,) = files
    sizes = [int(size) for size in file.readline().split()]
    rows = pd.DataFrame(np.loadtxt(file, ndmin=2))
    if sum(sizes) != len(rows):
        raise ValueError(f"the first line announces {sum(sizes):,} rows, but {len(rows):,} follow")
    return rows.assign(label=np.repeat(entry["layout"]["class_order"], sizes))


def read_joined_labels(files: Files, entry: Entry) -> pd.DataFrame:
    """A table of readings, and a table that gives the label of each recording by its key."""
    key, label = entry["layout"]["key"], entry["layout"]["label_name"]
    readings_file, recordings_file = files
    # Not read_csv: older versions can be one bit off, which changes the fingerprint.
    names = readings_file.readline().decode().split()
    readings = pd.DataFrame(np.loadtxt(readings_file, ndmin=2), columns=names)
    recordings = pd.read_csv(recordings_file, sep=r"\s+")
    labels = readings.pop(key).map(recordings.set_index(key)[label])
    return readings.assign(label=labels)


READERS: dict[str, Callable[[Files, Entry], pd.DataFrame]] = {
    "delimited": read_delimited,
    "class_sizes_first": read_class_sizes_first,
    "joined_labels": read_joined_labels,
}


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
