"""An entry of the catalog: where its files are, how they are read, and what they must hold.

workflow/schemas/datasets.schema.yaml explains each field.
"""

import gzip
import math
import zlib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self, cast
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from occamlab.table import Table, as_nominal

# Rounding every value to six decimals moves the mean of any catalog dataset by less than this.
_MEAN_TOLERANCE = 1e-5


class SourceError(Exception):
    """One source cannot supply a dataset. Another may."""


@dataclass(frozen=True)
class SourceSettings:
    """``order`` lists the sources to try, from mirror, bundled, openml and uci."""

    order: Sequence[str]
    mirror: Path | None
    bundled: Path
    cache_dir: Path
    openml_server: str
    uci_server: str
    timeout_seconds: float  # The longest that a server may be silent.


@dataclass(frozen=True)
class Layout:
    reader: str = "delimited"
    members: Sequence[str] = ()
    columns: int = 0
    label: int = -1
    drop: Sequence[int] = ()
    delimiter: str = ","
    header: bool = False
    class_order: Sequence[str] = ()
    key: str = ""
    label_name: str = ""


@dataclass(frozen=True)
class OpenMLCopy:
    id: int
    label: str | None = None
    drop: Sequence[str] = ()
    keep_first: int | None = None
    caveat: str | None = None
    fingerprint: str | None = None
    mean: float | None = None


@dataclass(frozen=True)
class CatalogEntry:
    """``files`` and ``archive`` are UCI's. A dataset without files is only bundled."""

    rows: int
    features: int
    classes: Mapping[str, int]
    layout: Layout
    nominal: Sequence[int] = ()
    fingerprint: str | None = None
    files: Sequence[str] = ()
    archive: str | None = None
    openml: OpenMLCopy | None = None

    @classmethod
    def of(cls, entry: Mapping[str, Any]) -> Self:
        plain = {key: entry[key] for key in entry if key not in ("layout", "uci", "openml")}
        copy = OpenMLCopy(**entry["openml"]) if "openml" in entry else None
        layout = Layout(**entry.get("layout", {}))
        return cls(**plain, **entry.get("uci", {}), layout=layout, openml=copy)

    @property
    def file_names(self) -> Sequence[str]:
        """The names of the files that hold the dataset, unpacked."""
        downloads = [PurePosixPath(path).name.removesuffix(".gz") for path in self.files]
        return self.layout.members or downloads


# Checks


def checked_table(
    columns: pd.DataFrame, entry: CatalogEntry, copy: OpenMLCopy | None = None
) -> Table:
    """The table in ``columns`` (the features, then the label), if it is the catalog's.

    OpenML's ``copy`` renames the classes, and may be inexact.
    """
    table = _typed(columns, entry)
    if copy and sorted(table.classes.values()) == sorted(entry.classes.values()):
        # Each class is named after the catalog's of the same size. Equal sizes pair up in order.
        by_size = (sorted(sizes, key=sizes.__getitem__) for sizes in (table.classes, entry.classes))
        names = dict(zip(*by_size, strict=True))
        table = Table(table.features, as_nominal(table.labels, names.__getitem__))
    if table.classes != entry.classes:
        found = dict(list(table.classes.items())[: len(entry.classes) + 1])
        raise SourceError(f"class sizes {found}, where the dataset has {dict(entry.classes)}")
    expected = (copy and copy.fingerprint) or entry.fingerprint
    if copy and copy.mean is not None:
        mean = table.features.select_dtypes("number").mean().mean()
        if not math.isclose(mean, copy.mean, rel_tol=_MEAN_TOLERANCE):
            raise SourceError(f"other values: their mean is {mean:.7g}, not {copy.mean}")
    elif expected not in (None, table.fingerprint):
        raise SourceError(
            f"other values, or another row order: fingerprint {table.fingerprint}, not {expected}"
        )
    return table


def _typed(columns: pd.DataFrame, entry: CatalogEntry) -> Table:
    *features, labels = (column for _, column in columns.items())
    if (len(labels), len(features)) != (entry.rows, entry.features):
        raise SourceError(
            f"{len(labels):,} rows of {len(features)} features, where the dataset has "
            f"{entry.rows:,} of {entry.features}"
        )
    try:
        typed = {
            f"x{n}": as_nominal(column, _spell) if n in entry.nominal else column.astype(float)
            for n, column in enumerate(features)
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


# Files


def read_folder(folder: Path, entry: CatalogEntry) -> Table:
    """The checked table in files that are plain, gzipped or still in UCI's zip archives."""
    paths = [*entry.files, entry.archive or ""]
    archives = [PurePosixPath(path).name for path in paths if path.endswith(".zip")]
    try:
        with ExitStack() as stack:
            files = [_open(folder, name, archives, stack) for name in entry.file_names]
            columns = _READERS[entry.layout.reader](files, entry)
    except (OSError, EOFError, ValueError, KeyError, BadZipFile, zlib.error) as error:
        raise SourceError(f"cannot read {' and '.join(entry.file_names)}: {error}") from error
    return checked_table(columns, entry)


def _open(folder: Path, name: str, archives: list[str], stack: ExitStack) -> IO[bytes]:
    for path in filter(Path.is_file, map(folder.joinpath, (name, f"{name}.gz", *archives))):
        if file := _unpack(stack.enter_context(path.open("rb")), path.name, name, stack):
            return file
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


def _read_delimited(files: list[IO[bytes]], entry: CatalogEntry) -> pd.DataFrame:
    """Files of delimited rows, one after the other. Text is parsed a block at a time."""
    layout = entry.layout
    names = [str(position) for position in range(layout.columns)]
    label = names[layout.label]
    unused = {label, *(names[position] for position in layout.drop)}
    features = [name for name in names if name not in unused][: entry.features]
    text = {label, *(features[position] for position in entry.nominal)}
    levels = pa.dictionary(pa.int32(), pa.string())
    options = (
        csv.ReadOptions(column_names=names, skip_rows=int(layout.header), use_threads=False),
        csv.ParseOptions(delimiter=layout.delimiter),
        csv.ConvertOptions(
            column_types={name: levels if name in text else pa.float64() for name in names},
            include_columns=[*features, label],
            null_values=["?", " ?"],
            strings_can_be_null=True,
        ),
    )
    rows = pa.concat_tables(csv.read_csv(file, *options) for file in files)
    return rows.to_pandas(split_blocks=True, self_destruct=True, use_threads=False)


def _read_class_sizes_first(files: list[IO[bytes]], entry: CatalogEntry) -> pd.DataFrame:
    """A line of class sizes, then the rows of each class in turn, with no label column."""
    (file,) = files
    sizes = [int(size) for size in file.readline().split()]
    rows = pd.DataFrame(np.loadtxt(file, ndmin=2))
    if sum(sizes) != len(rows):
        raise ValueError(f"the first line announces {sum(sizes):,} rows, but {len(rows):,} follow")
    return rows.assign(label=np.repeat(entry.layout.class_order, sizes))


def _read_joined_labels(files: list[IO[bytes]], entry: CatalogEntry) -> pd.DataFrame:
    """A table of readings, and a table that gives the label of each recording by its key."""
    readings_file, recordings_file = files
    # Not read_csv: older versions can be one bit off, which changes the fingerprint.
    names = readings_file.readline().decode().split()
    readings = pd.DataFrame(np.loadtxt(readings_file, ndmin=2), columns=names)
    recordings = pd.read_csv(recordings_file, sep=r"\s+").set_index(entry.layout.key)
    labels = readings.pop(entry.layout.key).map(recordings[entry.layout.label_name])
    return readings.assign(label=labels)


_READERS = {
    "delimited": _read_delimited,
    "class_sizes_first": _read_class_sizes_first,
    "joined_labels": _read_joined_labels,
}
